import pMap from 'p-map';
import { claimFor, LONGEST_WRITE_MS, type Claim } from '../api/claims.ts';
import { RESTORED_ANNOTATION } from '../archive/deletions.ts';
import { neverWorked } from '../holds/hold.ts';
import { ReferencedTargets } from '../holds/referenced-targets.ts';
import { addedReferences, type Reference } from '../holds/references.ts';
import { messageOf } from '../kube/errors.ts';
import { describeObject, identityKey, identityOf, isTerminating, type Identity } from '../kube/objects.ts';
import type { KubeObject, Resource } from '../kube/objects.ts';
import { before } from '../kube/time.ts';
import { isFailure } from '../policy/projection.ts';
import { HOLDERS_NAMED } from '../reporting/refusal.ts';
import { plainText } from '../reporting/text.ts';
import { MAX_GETS } from '../views/live-reads.ts';
import type { Call, ReviewContext } from './backend.ts';
import { TooManyClaims, type Claimer } from './claimer.ts';
import { ALLOWED, forbidden, heldForNow, undecided, type Verdict } from './verdict.ts';

/** Limits their targets too, which take a write each, all within one review's time. A large Pod has a few dozen. */
export const MAX_ADDED_REFERENCES = 500;

/** A reference that the write may not add, and why. */
interface Objection {
  readonly reference: Reference;
  readonly target: string;
  readonly is: 'missing' | 'terminating' | 'unreadable' | 'busy' | 'unknown';
  readonly cause?: string;
}

/** Under `Sealed`: lets a write add a reference only once it has claimed the target. A dry run only looks. */
export async function reviewReferences(call: Call, context: ReviewContext, sent: KubeObject): Promise<Verdict> {
  const { request, deadline } = call;
  const { cluster, authority } = context;
  const stored = request.oldObject ?? undefined;
  const references = await addedReferences(cluster, sent, stored);
  if (references.length === 0) return ALLOWED;
  const title = plainText(describeObject(identityOf(sent)));
  if (references.length > MAX_ADDED_REFERENCES) {
    return forbidden(
      `${title} adds ${references.length} references under Sealed, and the limit for one write is ${MAX_ADDED_REFERENCES}. Add them in several updates.`,
    );
  }
  // The API server may be behind with the path, so this cannot be allowed; nor may just anybody have claims written.
  if (!authority && !request.dryRun)
    return undecided(`Kubehold claims what ${title} refers to only for a review from the API server. Try again.`);

  const targets = new ReferencedTargets(cluster.view);
  const count = await targets.count(references);
  if (count > MAX_ADDED_REFERENCES) {
    return forbidden(
      `${title} adds references to ${count} objects under Sealed, and the limit for one write is ${MAX_ADDED_REFERENCES}. ` +
        'A name with no namespace, or a key that objects share, refers to all that have it.',
    );
  }
  const claims = new ClaimsOfWrite(context, request.dryRun ? undefined : authority?.claimer, claimFor(sent, stored));
  const judged = await pMap(references, (reference) => objectionTo(reference, targets, claims, deadline), {
    concurrency: MAX_GETS,
  });
  // What is brought back may have dangled before, or refer to what comes back later.
  const isRestored = !stored && sent.metadata.annotations?.[RESTORED_ANNOTATION] !== undefined;
  const isExcused = ({ is, reference }: Objection): boolean =>
    (is === 'missing' || is === 'terminating') && (isRestored || reference.isOptional);
  const all = judged.filter((objection) => objection !== undefined);
  const objections = all.filter((objection) => !isExcused(objection));
  if (objections.length > 0) {
    await before(deadline, claims.withdraw()).catch(() => undefined);
    return refusal(title, objections);
  }
  const dangling = all.filter(({ reference }) => !reference.isOptional).slice(0, HOLDERS_NAMED);
  return dangling.length > 0
    ? { allowed: true, warnings: dangling.map((each) => `${title}: ${describe(each)}`) }
    : ALLOWED;
}

/** The claims of one review, one for each target however many rules and fields lead to it. */
class ClaimsOfWrite {
  readonly #context: ReviewContext;
  readonly #claimer: Claimer | undefined;
  readonly #claim: Claim;
  readonly #made = new Map<string, { resource: Resource; target: Identity; stored: Promise<KubeObject | undefined> }>();

  constructor(context: ReviewContext, claimer: Claimer | undefined, claim: Claim) {
    this.#context = context;
    this.#claimer = claimer;
    this.#claim = claim;
  }

  on(resource: Resource, target: Identity): Promise<KubeObject | undefined> {
    if (!this.#claimer) return this.#context.cluster.view.get(resource, target, { metadataOnly: true });
    const key = identityKey(target);
    const made = this.#made.get(key) ?? {
      resource,
      target,
      stored: this.#claimer.claim(resource, target, this.#claim),
    };
    this.#made.set(key, made);
    return made.stored;
  }

  withdraw(): Promise<unknown> {
    const made = [...this.#made.values()];
    return Promise.all(
      made.map(async ({ resource, target }) => this.#claimer?.withdraw(resource, target, this.#claim)),
    );
  }
}

async function objectionTo(
  reference: Reference,
  targets: ReferencedTargets,
  claims: ClaimsOfWrite,
  deadline: number,
): Promise<Objection | undefined> {
  const { rule, link, resource, title: target } = reference;
  if (isFailure(link)) return { reference, target, is: 'unreadable' };
  if (!resource) return { reference, target, is: 'missing' };
  try {
    const candidates = await targets.of(reference);
    const claim = async (candidate: Identity): Promise<KubeObject[]> => {
      if (performance.now() > deadline) throw new Error('there was no time left to claim it');
      const object = await claims.on(resource, candidate);
      return object && object.metadata.uid === (candidate.uid ?? object.metadata.uid) ? [object] : [];
    };
    const found = (await before(deadline, pMap(candidates, claim, { concurrency: MAX_GETS }))).flat();
    if (found.some((object) => !isTerminating(object))) return undefined;
    return { reference, target, is: found.length > 0 ? 'terminating' : 'missing' };
  } catch (error) {
    if (neverWorked({ rule, cause: error })) return undefined;
    return { reference, target, is: error instanceof TooManyClaims ? 'busy' : 'unknown', cause: messageOf(error) };
  }
}

function refusal(title: string, objections: readonly Objection[]): Verdict {
  const certain = objections.filter(({ is }) => is !== 'busy' && is !== 'unknown');
  const shown = certain.length > 0 ? certain : objections;
  const lines = [
    ...shown.slice(0, HOLDERS_NAMED).map((objection) => `  - ${describe(objection)}`),
    ...(shown.length > HOLDERS_NAMED ? [`  - and ${shown.length - HOLDERS_NAMED} more`] : []),
  ];
  if (certain.length > 0) {
    const fix = 'Create what it refers to first, or correct the reference.';
    return forbidden([`${title} would have a dangling reference, so it is not written:`, ...lines, fix].join('\n'));
  }
  const advice = `Try again. A claim lasts ${LONGEST_WRITE_MS / 1000} s at most.`;
  const headline = `Kubehold could not claim what ${title} refers to, so it is not written:`;
  return objections.every(({ is }) => is === 'busy')
    ? heldForNow([headline, ...lines, advice].join('\n'))
    : undecided([headline, ...lines, "Try again; if this goes on, see the rule's status."].join('\n'));
}

function describe({ reference: { link, rule }, target, is, cause }: Objection): string {
  const text = {
    unreadable: `its references cannot be told: ${link.via}`,
    missing: `${link.via} names ${target}, which does not exist`,
    terminating: `${link.via} names ${target}, which is being deleted`,
    busy: `${target}: ${cause}`,
    unknown: `${target}: ${cause}`,
  }[is];
  return plainText(`${text} (${rule.title})`);
}
