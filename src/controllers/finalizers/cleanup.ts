import { cleanupProgress, finalizersCarried, type CleanupProgress } from '../../cleanup/steps.ts';
import { messageOf } from '../../kube/errors.ts';
import { changeFinalizers } from '../../kube/finalizer-patch.ts';
import { describeObject, identityOf, isTerminating, type KubeObject } from '../../kube/objects.ts';
import { backOff } from '../../kube/time.ts';
import { againAfter, DONE, WorkQueue, type Outcome } from '../../kube/work-queue.ts';
import type { FinalizerRule } from '../../policy/finalizer-rule.ts';
import { plainText } from '../../reporting/text.ts';
import { asTarget, snapshotOf, type Snapshot } from '../../views/snapshot.ts';
import { topics, Wakeups } from '../../views/wakeups.ts';
import type { ControllerContext } from '../context.ts';
import { isFrozen } from '../freeze.ts';
import { deleteDependents, describeLeftovers, describeWait, isIndexed, type Attempt } from './dependents.ts';
import { disown } from './disown.ts';
import type { OwnNamespace } from './own-namespace.ts';
import type { Progress } from './progress.ts';
import { POLICY_CHANGED, unchangedPolicy } from './stored-policy.ts';
import type { Targets } from './targets.ts';

/** Cleanups that run side by side share their reads, so this is also how many one LIST serves. */
const CONCURRENCY = 32;

/** As the other controllers' work queues. */
const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 30_000;

/** After an outage a cleanup may be overdue at its first attempt. One passing error must not then cost it. */
const FAILURES_BEFORE_GIVING_UP = 5;

/** A dependent that was written between its read and its DELETE is judged again at once, this often in one look. */
const MAX_RACES = 5;

/** When strict reads find a dependent that the index lacks, the watch cannot be relied on to report its end. */
const DISAGREEMENT_RETRY_MS = 1_000;

/** For a dependent that came and went while its watch was broken. Rare, so this can be too. */
const RECHECK_MS = 600_000;

const FROZEN = 'Waits while deletions are frozen. To end that: kubectl hold resume';

interface CleanupContext extends ControllerContext {
  readonly targets: Targets;
  readonly progress: Progress;
  readonly ownNamespace: OwnNamespace;
}

type StepResult =
  | { readonly is: 'finished'; readonly deferred: CleanupProgress['deferred'] }
  | { readonly is: 'waiting'; readonly message: string; readonly recheckMs: number }
  | { readonly is: 'failed'; readonly message: string }
  | { readonly is: 'unmatched' }
  | { readonly is: 'outdated' };

/** Runs the steps for terminating objects and releases them. It keeps no place in the steps: each look starts over. */
export function runCleanup(context: CleanupContext): void {
  const { cluster, targets, progress, metrics, signal } = context;
  const failures = new Map<string, number>();
  const reconcile = async (key: string): Promise<Outcome> => {
    const task = targets.task(key);
    if (task?.job !== 'clean up') {
      wakeups.forget(key);
      failures.delete(key);
      return DONE;
    }
    const subscribe = wakeups.renew(key);
    subscribe(topics.kinds);
    try {
      const object = await cluster.live().get(task.resource, task, task.rule);
      if (!object || !isTerminating(object) || finalizersCarried(task.rule, object).length === 0) return DONE;
      return await advance(context, { ...task, object, subscribe }, failures);
    } catch (error) {
      metrics.cleanup('failed');
      progress.note(task, `Will be tried again: ${messageOf(error)}`);
      throw error;
    }
  };
  const queue = new WorkQueue({ ...context, name: 'cleanup', concurrency: CONCURRENCY, reconcile });
  const wakeups = new Wakeups(cluster, (key) => queue.add(key), signal);
  targets.onTask((key, task) => {
    if (!task || task.job === 'clean up') queue.add(key);
  });
}

/** `failuresByKey` counts each task's failures in a row. */
async function advance(
  context: CleanupContext,
  attempt: Attempt,
  failuresByKey: Map<string, number>,
): Promise<Outcome> {
  const { key, rule, resource, object, subscribe } = attempt;
  const { progress, ownNamespace, events, metrics, log } = context;
  if (await isFrozen(context, subscribe)) {
    progress.note(attempt, FROZEN);
    events.emit(identityOf(object), 'Normal', 'CleanupWaiting', `${rule.title}: ${FROZEN}`);
    return DONE;
  }
  const result = await runSteps(context, attempt).catch((error: unknown): StepResult => ({
    is: 'failed',
    message: `Cannot tell what is left: ${messageOf(error)}`,
  }));
  const failures = result.is === 'failed' ? (failuresByKey.get(key) ?? 0) + 1 : 0;
  failuresByKey.set(key, failures);
  if (result.is === 'outdated') return POLICY_CHANGED;
  if (result.is === 'finished' && result.deferred) await ownNamespace.intend(rule, object, result.deferred);
  else await ownNamespace.withdraw(rule, object);
  if (result.is === 'finished') return release(context, attempt);
  const subject = { object, whole: !rule.metadataOnly };
  if (result.is === 'unmatched') return (await disown(context, rule, resource, subject)) ? DONE : POLICY_CHANGED;

  const patienceMs = patienceLeft(rule, object);
  if (patienceMs <= 0 && (result.is === 'waiting' || failures >= FAILURES_BEFORE_GIVING_UP)) {
    const isPatient = (other: FinalizerRule): boolean => patienceLeft(other, object) > 0;
    const shared = await sharedWait(liveSnapshot(context, attempt), rule, object, isPatient);
    if (shared) {
      progress.note(attempt, shared.message);
      return againAfter(shared.recheckMs);
    }
    const left = await describeLeftovers(liveSnapshot(context, attempt), rule, object).catch(() => undefined);
    return release(context, attempt, left ?? result.message);
  }
  progress.note(attempt, result.message);
  const message = plainText(`${rule.title}: ${result.message}`);
  if (result.is === 'waiting') {
    events.emit(identityOf(object), 'Normal', 'CleanupWaiting', message);
    return againAfter(Math.min(result.recheckMs, patienceMs));
  }
  metrics.cleanup('failed');
  events.emit(identityOf(object), 'Warning', 'CleanupFailed', message);
  log.warn({ controller: 'cleanup', object: identityOf(object), failures, cause: message }, 'will retry');
  const retryMs = backOff(failures, FIRST_RETRY_MS, LONGEST_RETRY_MS);
  return againAfter(patienceMs > 0 ? Math.min(retryMs, patienceMs) : retryMs);
}

/** Goes as far as it can without waiting. Each step's deletions are sent once, whatever comes back in their place. */
async function runSteps(context: CleanupContext, attempt: Attempt): Promise<StepResult> {
  const { rule, object } = attempt;
  if (!(await asTarget(liveSnapshot(context, attempt).view, rule, { object, whole: true }))) return { is: 'unmatched' };
  for (let attempted = -1, races = 0; ;) {
    const snapshot = liveSnapshot(context, attempt);
    const { current: step, deferred } = await cleanupProgress(snapshot, rule, object);
    if (!step) return (await sharedWait(snapshot, rule, object)) ?? { is: 'finished', deferred };
    const due = step.dependents.filter(({ action, terminating }) => action === 'Delete' && !terminating);
    if (due.length === 0 || step.index <= attempted) {
      const isWatched = due.length === 0 && (await isIndexed(context, attempt, step));
      const recheckMs = isWatched ? RECHECK_MS : DISAGREEMENT_RETRY_MS;
      return { is: 'waiting', message: describeWait(snapshot, rule, step), recheckMs };
    }
    const sent = await deleteDependents(context, attempt, due);
    if (!sent) return { is: 'outdated' };
    const { failures: refusals, lostRace } = sent;
    if (!lostRace || ++races >= MAX_RACES) attempted = step.index;
    if (refusals.length > 0) {
      const more = refusals.length > 1 ? ` (and ${refusals.length - 1} more)` : '';
      const which = `Step ${step.index + 1} of ${rule.cleanup.length}`;
      return { is: 'failed', message: `${which} will try again${more} to delete ${refusals[0]}` };
    }
  }
}

/** `left` is given when giving up. */
async function release(context: CleanupContext, { rule, resource, object }: Attempt, left?: string): Promise<Outcome> {
  const { client, audit, events, metrics } = context;
  if (!(await unchangedPolicy(context, rule))) return POLICY_CHANGED;
  const finalizers = finalizersCarried(rule, object);
  const after = await changeFinalizers(client, resource, object, { remove: finalizers });
  // The answer to a patch that lets the object go is the object as it was.
  const isKept = (stored: KubeObject | undefined): boolean =>
    stored?.metadata.uid === object.metadata.uid &&
    finalizers.some((name) => stored.metadata.finalizers?.includes(name));
  if (isKept(after) && isKept(await client.get(resource, object.metadata, { metadataOnly: true })))
    throw new Error('the finalizer is still there: another admission webhook undoes its removal');

  const identity = identityOf(object);
  const outcome = left === undefined ? 'released' : 'gave_up';
  metrics.cleanup(outcome);
  const line = { audit: 'cleanup', outcome, object: identity, policy: rule.identity.name, finalizers, left };
  audit.info(line, `cleanup of ${describeObject(identity)}: ${outcome}`);
  if (left === undefined) {
    events.emit(identity, 'Normal', 'CleanupFinished', `${rule.title} finished its cleanup and released the object.`);
  } else {
    // On the policy too: the object's Events go with its namespace, which may be what was being deleted.
    const message = plainText(`${rule.title} gave up and released ${describeObject(identity)}. ${left}`);
    for (const about of [identity, rule.identity]) events.emit(about, 'Warning', 'CleanupAbandoned', message);
  }
  context.ownNamespace.wake(rule.identity.uid);
  return DONE;
}

function liveSnapshot({ boundaries, cluster }: ControllerContext, { subscribe }: Attempt): Snapshot {
  return snapshotOf(boundaries, cluster.rules.book(), cluster.live({ subscribe }));
}

function patienceLeft({ giveUpAfterMs = Infinity }: FinalizerRule, { metadata }: KubeObject): number {
  return Date.parse(metadata.deletionTimestamp ?? '') + giveUpAfterMs - Date.now();
}

/** Two expressions can give one name, which no conflict check foresees. That name then waits for both cleanups. */
async function sharedWait(
  snapshot: Snapshot,
  rule: FinalizerRule,
  object: KubeObject,
  counts: (other: FinalizerRule) => boolean = () => true,
): Promise<Extract<StepResult, { is: 'waiting' }> | undefined> {
  const names = finalizersCarried(rule, object);
  for (const other of snapshot.rules.finalizerPoliciesFor(object)) {
    if (other.identity.uid === rule.identity.uid || other.cleanup.length === 0 || isTerminating(other.object)) continue;
    if ((rule.fixedName !== undefined && other.fixedName !== undefined) || !counts(other)) continue;
    const subject = { object, whole: !rule.metadataOnly };
    const target = await asTarget(snapshot.view, other, subject).catch(() => object);
    if (!target || !finalizersCarried(other, target).some((name) => names.includes(name))) continue;
    const { current } = await cleanupProgress(snapshot, other, target);
    const message = `Waits for ${other.title}, which has the same finalizer.`;
    if (current) return { is: 'waiting', message, recheckMs: RECHECK_MS };
  }
  return undefined;
}
