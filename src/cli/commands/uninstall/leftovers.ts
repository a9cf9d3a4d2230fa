import { hasClaims } from '../../../api/claims.ts';
import {
  BLOCKED_LABEL,
  FINALIZER_POLICIES,
  GROUP,
  POLICY_FINALIZER,
  RECORD_ANNOTATION,
  USAGE_FINALIZER,
} from '../../../api/names.ts';
import { finalizersCarried } from '../../../cleanup/steps.ts';
import { claimOf } from '../../../controllers/finalizers/disown.ts';
import { statusOf } from '../../../controllers/finalizers/stored-policy.ts';
import { messageOf } from '../../../kube/errors.ts';
import { groupOf, kindKey, type KubeObject } from '../../../kube/objects.ts';
import type { Rule } from '../../../policy/compile.ts';
import type { FinalizerClaim } from '../../../policy/finalizer-rule.ts';
import { RuleBook } from '../../../policy/rule-book.ts';
import { isExcluded, type Boundaries } from '../../../views/snapshot.ts';
import { readRules } from '../../../views/watched-rules.ts';
import { Inventory, type Found } from '../../session/inventory.ts';
import type { Session } from '../../session/session.ts';
import { titleOf } from '../../terminal/names.ts';

export interface Finalized extends Found {
  readonly names: readonly string[];
  /** Those in which the object remembers a computed name. */
  readonly annotations: readonly string[];
}

/** What Kubehold has written on objects, in the order in which it is safe to remove. */
export interface Leftovers {
  readonly records: readonly Found[];
  readonly claimed: readonly Found[];
  /** FinalizerPolicies whose status asks for the deletion of Kubehold's own namespace. */
  readonly intents: readonly Found[];
  readonly onTargets: readonly Finalized[];
  readonly onRules: readonly Finalized[];
  /** Where Kubehold is known to write, but the caller could not look. */
  readonly unseen: readonly string[];
}

interface Claimant {
  readonly rule: Rule;
  readonly claim: FinalizerClaim;
}

/** From fresh reads each time. */
export async function findLeftovers(session: Session, boundaries: Boundaries): Promise<Leftovers> {
  const { client, caveats } = session;
  const rules = new RuleBook(await readRules(client));
  // A policy that never worked gave its name to no object. Those that carry it have it from somebody else.
  const claimants = rules.all.flatMap((rule): Claimant[] => {
    const claim = claimOf(rule);
    const hasWorked = rule.enforced ?? statusOf(rule.object).backfill;
    return claim && hasWorked && !rules.conflicts.has(rule.identity.uid) ? [{ rule, claim }] : [];
  });
  const written = [
    ...claimants.flatMap(({ claim }) => (claim.owned ? [claim.target] : [])),
    ...rules.all.flatMap((rule) => ('replay' in rule && rule.replay && rule.enforced) || []),
    ...rules.policies.flatMap(({ seals, enforced }) => (seals.length > 0 && enforced) || []),
  ];

  const inventory = new Inventory(client, caveats);
  const unread = new Set<string>();
  const found = await inventory.search({
    keep: (object) => hasRecord(object) || hasClaims(object) || Boolean(object.metadata.finalizers?.length),
    onUnread: (resource) => unread.add(kindKey(resource)),
  });
  const silent = new Set((await inventory.served()).failures.map(({ group }) => group));
  const unseen = written
    .filter((kind) => unread.has(kindKey(kind)) || silent.has(groupOf(kind.apiVersion)))
    .map(({ kind }) => `${kind} objects could not be listed`);

  const onTargets: Finalized[] = [];
  for (const each of found.filter(({ object }) => object.metadata.finalizers && !isExcluded(boundaries, object))) {
    const ofKind = claimants.filter(({ claim }) => kindKey(claim.target) === kindKey(each.resource));
    if (!ofKind.some(({ claim }) => claim.owned)) continue;
    try {
      const finalized = await ownedOn(session, each, ofKind);
      if (finalized.names.length > 0) onTargets.push(finalized);
    } catch (error) {
      unseen.push(`${titleOf(each.object)} could not be read: ${messageOf(error)}`);
    }
  }
  const onRules = found
    .filter(({ resource }) => groupOf(resource.apiVersion) === GROUP)
    .map((each) => ({ ...each, names: (each.object.metadata.finalizers ?? []).filter(isOnRules), annotations: [] }))
    .filter(({ names }) => names.length > 0);
  return {
    records: found.filter(({ object }) => hasRecord(object)),
    claimed: found.filter(({ object }) => hasClaims(object)),
    intents: rules.all.flatMap(({ object }) =>
      statusOf(object).ownNamespace ? [{ resource: FINALIZER_POLICIES, object }] : [],
    ),
    onTargets,
    onRules,
    unseen: [...new Set(unseen)],
  };
}

/** A name that another policy wants kept is not Kubehold's to take off. */
async function ownedOn({ client, view }: Session, found: Found, claimants: readonly Claimant[]): Promise<Finalized> {
  const reads = claimants.map(async ({ rule, claim }) => {
    const needsFields = rule.type === 'finalizer' && rule.nameExpression && !rule.metadataOnly;
    const resource = needsFields ? await view.resource(claim.target) : undefined;
    const target = resource ? await client.get(resource, found.object.metadata) : found.object;
    return { claim, names: target ? finalizersCarried(claim, target) : [] };
  });
  const carried = await Promise.all(reads);
  const kept = carried.flatMap(({ claim, names }) => (claim.owned ? [] : names));
  const owned = carried.filter(({ claim }) => claim.owned);
  return {
    ...found,
    names: owned.flatMap(({ names }) => names).filter((name) => !kept.includes(name)),
    annotations: owned.flatMap(({ claim }) => claim.nameAnnotation ?? []),
  };
}

function hasRecord({ metadata: { labels = {}, annotations = {} } }: KubeObject): boolean {
  return BLOCKED_LABEL in labels || RECORD_ANNOTATION in annotations;
}

function isOnRules(finalizer: string): boolean {
  return finalizer === USAGE_FINALIZER || finalizer === POLICY_FINALIZER;
}
