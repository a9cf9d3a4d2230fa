import { dependentsOf, isOutOfBounds, type CleanupProgress, type Dependent } from '../../cleanup/steps.ts';
import { decide } from '../../decisions/decide.ts';
import { deleteAsJudged, type Judged } from '../../kube/delete-as-judged.ts';
import { hasCode, messageOf } from '../../kube/errors.ts';
import { describeObject, identityOf, type KubeObject } from '../../kube/objects.ts';
import type { FinalizerRule } from '../../policy/finalizer-rule.ts';
import { HOLDERS_NAMED } from '../../reporting/refusal.ts';
import { readSubject, snapshotOf, type Snapshot } from '../../views/snapshot.ts';
import { topics } from '../../views/wakeups.ts';
import type { ControllerContext, Subscribe } from '../context.ts';
import { isFrozen } from '../freeze.ts';
import { ownDeletion } from '../own-deletion.ts';
import { unchangedPolicy } from './stored-policy.ts';
import type { Task } from './targets.ts';

/** Deletions sent side by side. The policy is read again before each batch. */
const BATCH = 16;

type Step = NonNullable<CleanupProgress['current']>;

/** One look at a terminating object that carries a policy's finalizer. */
export interface Attempt extends Task {
  readonly object: KubeObject;
  readonly subscribe: Subscribe;
}

/**
 * Carries on past failures, and returns one line for each, and whether a dependent has changed since it was read.
 * Undefined if the policy has changed meanwhile, or a freeze has begun.
 */
export async function deleteDependents(
  context: ControllerContext,
  { rule, object, subscribe }: Attempt,
  dependents: readonly Dependent[],
): Promise<{ failures: string[]; lostRace: boolean } | undefined> {
  const target = describeObject(identityOf(object));
  const failures: string[] = [];
  let lostRace = false;
  for (let start = 0; start < dependents.length; start += BATCH) {
    if (!(await unchangedPolicy(context, rule)) || (await isFrozen(context))) return undefined;
    const attempts = dependents.slice(start, start + BATCH).map(async (dependent) => {
      try {
        if ((await deleteDependent(context, rule, target, dependent)) === 'changed') lostRace = true;
      } catch (error) {
        failures.push(`${describeObject(dependent)}: ${messageOf(error)}`);
        if (hasCode(error, 409)) await followHolds(context, dependent, subscribe).catch(() => undefined);
      }
    });
    await Promise.all(attempts);
  }
  return { failures: failures.sort(), lostRace };
}

export async function deleteDependent(
  { client, audit }: ControllerContext,
  rule: FinalizerRule,
  target: string,
  { resource, ...judged }: Judged & Pick<Dependent, 'resource'>,
  // As kubectl. Some kinds, such as Job, would otherwise orphan what they own.
  propagationPolicy = 'Background',
): ReturnType<typeof deleteAsJudged> {
  const result = await deleteAsJudged(client, resource, judged, { propagationPolicy });
  if (result !== 'deleted') return result;
  const { namespace, name, uid } = judged;
  const object = { apiVersion: resource.apiVersion, kind: resource.kind, namespace, name, uid };
  const line = { audit: 'cleanup', outcome: 'deleted', object, policy: rule.identity.name, target };
  audit.info(line, `cleanup of ${target}: deleted ${describeObject(object)}`);
  return result;
}

/** Asks what holds a dependent only for the subscriptions, so that the retry need not wait out its back-off. */
async function followHolds(context: ControllerContext, dependent: Dependent, subscribe: Subscribe): Promise<void> {
  const { cluster, boundaries } = context;
  subscribe(topics.rulesFor(dependent));
  subscribe(topics.usagesOf(dependent));
  const snapshot = snapshotOf(boundaries, cluster.rules.book(), cluster.watched({ subscribe }));
  const subject = await readSubject(snapshot, dependent.resource, dependent);
  if (subject) await decide(snapshot, ownDeletion(subject));
}

/** Whether the watches know all that the step waits for, and so will report its end. */
export async function isIndexed(
  { cluster }: ControllerContext,
  { rule, object }: Attempt,
  step: Step,
): Promise<boolean> {
  const query = rule.cleanup[step.index]?.relation.query(object);
  const known = new Set((query ? await cluster.watched().find(query) : []).map(({ uid }) => uid));
  return step.dependents.every(({ uid }) => known.has(uid));
}

export function describeWait(snapshot: Snapshot, rule: FinalizerRule, { index, dependents }: Step): string {
  const isSpared = rule.cleanup[index]?.action === 'Delete' && dependents.some((each) => isOutOfBounds(snapshot, each));
  const note = isSpared ? ' Kubehold deletes nothing in an excluded namespace.' : '';
  return `Step ${index + 1} of ${rule.cleanup.length} waits for ${listed(dependents)} to go.${note}`;
}

/** What all the steps, those not yet reached included, have left. */
export async function describeLeftovers(
  snapshot: Snapshot,
  rule: FinalizerRule,
  target: KubeObject,
): Promise<string | undefined> {
  const left = (await Promise.all(rule.cleanup.map((step) => dependentsOf(snapshot, rule, step, target)))).flat();
  return left.length > 0 ? `Left behind: ${listed(left)}.` : undefined;
}

function listed(dependents: readonly Dependent[]): string {
  const names = [...new Set(dependents.map(describeObject))].sort();
  const rest = names.length > HOLDERS_NAMED ? ` and ${names.length - HOLDERS_NAMED} more` : '';
  return names.slice(0, HOLDERS_NAMED).join(', ') + rest;
}
