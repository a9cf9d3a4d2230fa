import { claimsOn, LONGEST_WRITE_MS } from '../api/claims.ts';
import { DELETION_POLICIES, INSTALLATION_NAME } from '../api/names.ts';
import { sealsOf } from '../api/seals.ts';
import { Listeners } from '../kube/listeners.ts';
import type { KubeObject, Resource } from '../kube/objects.ts';
import { MUTATING_WEBHOOKS, NAMESPACE_NAME_LABEL, NAMESPACES, VALIDATING_WEBHOOKS } from '../kube/resources.ts';
import { selectorKeys } from '../kube/selector.ts';
import type { DeletionRule } from '../policy/deletion-rule.ts';
import { rowOf, type Projection, type Query, type Row } from '../policy/projection.ts';
import type { RuleBook } from '../policy/rule-book.ts';
import { sealId, type Seal } from '../policy/sealed-terms.ts';
import type { IndexedRows } from './caught-up-index.ts';
import { MAX_GETS } from './live-reads.ts';
import type { Rows } from './row-table.ts';
import type { View } from './view.ts';

/** Each costs the API server one bookmark barrier for each relation. */
export const PROVE_EVERY_MS = 10_000;

/** Claims stay on a target for a minute after they expire. Half of that is for the proof, and half for the clocks. */
const PROOF_LASTS_MS = 30_000;

/** A scale subresource sets a number with no review, in whichever field its CRD chooses. */
const NUMBER = /^\d+$/;

export interface ProofSource {
  rules(): RuleBook;
  /** Its reads begin after this call. */
  live(): View;
  indexed(projection: Projection): IndexedRows | undefined;
  caughtUp(resource: Resource, projection: Projection, indexed: IndexedRows): Promise<Rows | undefined>;
  now(): number;
}

/** The two webhook configurations, where both are as Kubehold wrote them. */
interface Registration {
  /** Changes whenever the webhooks of `Sealed` may have. */
  readonly state: string;
  readonly seals: ReadonlySet<string>;
}

/** These rows have every referrer that was stored before `at`. */
interface Proof {
  readonly at: number;
  readonly rows: Rows;
  readonly table: IndexedRows['table'];
}

/**
 * Spares a `Sealed` deletion its strict read. The index is proved current every few seconds, in the background. A
 * referrer that was stored since then has left a claim on the target, provided that the webhook was in force and the
 * target existed when it was reviewed. Wherever one of these is in doubt, there is no answer, and the caller reads.
 */
export class SealedIndex {
  readonly #source: ProofSource;
  readonly #lookups = new Listeners<[source: 'index' | 'read']>();
  readonly onLookup = this.#lookups.add;
  #proofs = new Map<string, Proof>();
  #registration: (Registration & { readonly since: number }) | undefined;

  constructor(source: ProofSource) {
    this.#source = source;
  }

  /** Call every `PROVE_EVERY_MS`, one call at a time. */
  async prove(): Promise<void> {
    const source = this.#source;
    const rules = source.rules().policies.filter(({ seals }) => seals.length > 0);
    const view = source.live();
    const registration = rules.length > 0 ? await readRegistration(view) : undefined;
    if (registration?.state !== this.#registration?.state)
      this.#registration = registration && { ...registration, since: source.now() };
    const wanted = new Map<string, { projection: Projection; resource: Resource }>();
    for (const rule of rules) {
      for (const seal of rule.seals.filter((each) => registration?.seals.has(sealId(rule, each)))) {
        const target = await view.resource(rule.target, { metadataOnly: true });
        const resource = await view.resource(seal.relation.others);
        if (!target || !resource || !isAlwaysClaimed(rule, seal, target, resource)) continue;
        const projection = seal.relation.projection(target.namespaced);
        wanted.set(projection.id, { projection, resource });
      }
    }
    const proofs = new Map<string, Proof>();
    const proveOne = async ({
      projection,
      resource,
    }: {
      projection: Projection;
      resource: Resource;
    }): Promise<void> => {
      const at = source.now();
      const indexed = source.indexed(projection);
      const rows = indexed && (await source.caughtUp(resource, projection, indexed));
      const proof = rows ? { at, rows, table: indexed.table } : this.#proofs.get(projection.id);
      if (proof) proofs.set(projection.id, proof);
    };
    await Promise.all([...wanted.values()].map(proveOne));
    this.#proofs = proofs;
  }

  /** What a strict read would give, if that can be told without one. `target` was read after the deletion was sent. */
  async find(view: View, rule: DeletionRule, seal: Seal, query: Query, target: KubeObject): Promise<Row[] | undefined> {
    const rows = await this.#findProved(view, rule, seal, query, target);
    this.#lookups.emit(rows ? 'index' : 'read');
    return rows;
  }

  async #findProved(
    view: View,
    rule: DeletionRule,
    seal: Seal,
    query: Query,
    target: KubeObject,
  ): Promise<Row[] | undefined> {
    const { projection } = query;
    const proof = this.#proofs.get(projection.id);
    const registration = this.#registration;
    if (!proof || !registration?.seals.has(sealId(rule, seal))) return undefined;
    if (NUMBER.test(target.metadata.name)) return undefined;
    const now = this.#source.now();
    const unclaimedUntil = Math.max(
      registration.since,
      // Its creation may itself have taken that long, and until then there was nothing to claim.
      Date.parse(target.metadata.creationTimestamp ?? '') + LONGEST_WRITE_MS,
      ...claimsOn(target, now).map(({ at }) => at),
    );
    const indexed = this.#source.indexed(projection);
    const isProved =
      proof.at >= unclaimedUntil + LONGEST_WRITE_MS &&
      proof.at <= now &&
      now < proof.at + PROOF_LASTS_MS &&
      indexed?.table === proof.table &&
      indexed.version() !== undefined;
    const named = isProved ? proof.rows.find(query) : undefined;
    if (!named || named.length > MAX_GETS) return undefined;

    const [resource, own] = await Promise.all([view.resource(projection.kind, projection), view.resource(target)]);
    if (!resource || !own || !isAlwaysClaimed(rule, seal, own, resource)) return undefined;
    const [current, isUnchanged, ...objects] = await Promise.all([
      readRegistration(view),
      isStored(view, rule),
      ...named.map((row) => view.get(resource, row, projection)),
    ]);
    if (current?.state !== registration.state || !isUnchanged) return undefined;
    const rows = objects.flatMap((object) => (object ? [rowOf(projection, object)] : []));
    return rows.filter((row) => query.pick(row));
  }
}

/** Whether no referrer can gain a link to an existing target without the webhook's claiming that. */
function isAlwaysClaimed({ target }: DeletionRule, seal: Seal, targets: Resource, referrers: Resource): boolean {
  const keys = selectorKeys(target.namespaceSelector);
  // The webhook is not called in excluded namespaces, nor in one that has yet to get its label.
  const staysInNamespace = targets.namespaced && !seal.relation.crossesNamespaces;
  const avoidsExcluded = referrers.namespaced ? staysInNamespace : referrers.kind !== NAMESPACES.kind;
  return seal.namesTarget && seal.seesEveryWrite && avoidsExcluded && keys.every((key) => key === NAMESPACE_NAME_LABEL);
}

/** A replica that has seen an edit of the policy may have stopped claiming, before the webhooks show that. */
async function isStored(view: View, { object: { metadata } }: DeletionRule): Promise<boolean> {
  const stored = await view.get(DELETION_POLICIES, metadata, { metadataOnly: true });
  return (
    stored !== undefined && stored.metadata.uid === metadata.uid && stored.metadata.generation === metadata.generation
  );
}

async function readRegistration(view: View): Promise<Registration | undefined> {
  const configurations = await Promise.all(
    [VALIDATING_WEBHOOKS, MUTATING_WEBHOOKS].map((resource) =>
      view.get(resource, { name: INSTALLATION_NAME }, { metadataOnly: true }),
    ),
  );
  const [validating, mutating] = configurations.map((configuration) => {
    const seals = configuration && sealsOf(configuration.metadata);
    return seals && { state: `${configuration.metadata.uid} ${seals.since}`, seals: seals.ids };
  });
  if (!validating || !mutating) return undefined;
  return {
    state: `${validating.state} ${mutating.state}`,
    seals: new Set(validating.seals.filter((id) => mutating.seals.includes(id))),
  };
}
