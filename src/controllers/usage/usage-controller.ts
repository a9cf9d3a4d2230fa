import { isUsageKind, RULE_RESOURCES, USAGE_FINALIZER } from '../../api/names.ts';
import { BLOCKED_SELECTOR, queuedRecord } from '../../api/record.ts';
import type { UsageStatus } from '../../api/usage.ts';
import { isSignedWith } from '../../decisions/record.ts';
import { matchesOf, usageState, type Matches } from '../../holds/usage-holds.ts';
import { FOREGROUND_FINALIZER, owns } from '../../holds/waiting.ts';
import { deleteAsJudged } from '../../kube/delete-as-judged.ts';
import { hasCode, messageOf, unless } from '../../kube/errors.ts';
import { changeFinalizers } from '../../kube/finalizer-patch.ts';
import { identityOf, isTerminating, kindKey, type Kind, type ObjectMeta } from '../../kube/objects.ts';
import { againAfter, DONE, WorkQueue, type Outcome } from '../../kube/work-queue.ts';
import type { Rule } from '../../policy/compile.ts';
import { covers, type UsageRule } from '../../policy/usage-rule.ts';
import { snapshotOf } from '../../views/snapshot.ts';
import type { View } from '../../views/view.ts';
import { Wakeups } from '../../views/wakeups.ts';
import type { ControllerContext, Subscribe } from '../context.ts';
import type { Registration } from '../registration/registration.ts';
import type { Replay } from '../replay/replay.ts';
import { writeStatus } from '../status.ts';
import { firstLapse } from '../timed-holds.ts';
import { describeUsage } from './usage-status.ts';

interface UsageContext extends ControllerContext {
  readonly registration: Registration;
  readonly replay: Replay;
}

type Scope = Kind & { readonly namespace?: string | undefined };

/** Keeps each Usage's finalizer and status, removes it once its user is gone, and releases it after its replay. */
export function runUsages(context: UsageContext): void {
  const { cluster, registration, signal } = context;
  const reconcile = async (uid: string): Promise<Outcome> => {
    const rule = cluster.rules.get(uid);
    if (rule) return reconcileUsage(context, rule, wakeups.renew(uid));
    wakeups.forget(uid);
    return DONE;
  };
  const queue = new WorkQueue({ ...context, name: 'usage', concurrency: 32, longestRetryMs: 10_000, reconcile });
  const wakeups = new Wakeups(cluster, (uid) => queue.add(uid), signal);
  const wake = (rule: Rule | undefined): void => {
    if (rule && isUsageKind(rule.identity.kind)) queue.add(rule.identity.uid);
  };
  registration.onReadiness(wake);
  cluster.rules.onChange((now, before) => [now, before].forEach(wake), signal);
  cluster.rules.book().all.forEach(wake);
}

async function reconcileUsage(context: UsageContext, rule: Rule, subscribe: Subscribe): Promise<Outcome> {
  const { cluster, client, boundaries, registration } = context;
  const views = { live: cluster.live({ subscribe }), watched: cluster.watched({ subscribe }) };
  const { object, identity } = rule;
  const isDeleted = isTerminating(object);
  if (!object.metadata.finalizers?.includes(USAGE_FINALIZER)) {
    if (!isDeleted) await changeFinalizers(client, RULE_RESOURCES[identity.kind], object, { add: [USAGE_FINALIZER] });
    return DONE;
  }

  // The status is the only trace of an earlier spec.of, whose records the edit has made void.
  const { of: earlier } = (object['status'] ?? {}) as UsageStatus;
  const hasMoved =
    earlier &&
    (rule.type !== 'usage' ||
      kindKey(earlier) !== kindKey(rule.of) ||
      (earlier.namespace ?? rule.of.namespace) !== rule.of.namespace);
  if (hasMoved) await attemptQueued(context, rule, earlier);

  const readiness = registration.readinessOf(rule);
  // First, so that a Usage whose release is held up by the same problem says why.
  if (readiness && !readiness.usable) await writeStatus(client, rule, readiness, hasMoved ? { of: undefined } : {});
  if (rule.type !== 'usage') return isDeleted ? release(context, rule) : DONE;

  let outcome = DONE;
  if (isDeleted) {
    const state = await usageState(snapshotOf(boundaries, cluster.rules.book(), views.live), rule);
    if (state.holding !== 'users') return release(context, rule);
    const soonest = firstLapse(state.users);
    if (soonest < Infinity) outcome = againAfter(Math.max(soonest - Date.now(), 0) + 1);
  }
  if (!readiness?.usable) return outcome;
  const [targets, users] = await Promise.all([matchesOf(views.watched, rule.of), usersOf(rule, views)]).catch(
    async (error: unknown) => {
      const message = `Its objects cannot be listed, so Kubehold answers 503 where it cannot decide: ${messageOf(error)}`;
      const unavailable = { ...readiness, ready: false, reason: 'Unavailable', message };
      // A lost or busy API server is no fault of this Usage.
      if (!hasCode(error, 0, 429)) await writeStatus(client, rule, unavailable);
      throw error;
    },
  );
  if (rule.by?.wasSeen && users.rows.length === 0 && !isDeleted) return remove(context, rule);
  if (await stopBlockingOwners(context, rule, users, views.live)) return outcome;
  const described = describeUsage(rule, readiness, targets, users);
  await writeStatus(client, rule, described.readiness, described.fields);
  return outcome;
}

/** "It has existed" and "it is gone" together end a Usage, so neither is taken from a watch. */
async function usersOf(usage: UsageRule, { live, watched }: { live: View; watched: View }): Promise<Matches> {
  const hinted = usage.by?.wasSeen ? await matchesOf(watched, usage.by) : undefined;
  return hinted && hinted.rows.length > 0 ? hinted : matchesOf(live, usage.by);
}

async function remove({ client, audit }: UsageContext, { identity, object, title, by }: UsageRule): Promise<Outcome> {
  // If it has changed, its watch event brings us back.
  if ((await deleteAsJudged(client, RULE_RESOURCES[identity.kind], object.metadata)) !== 'deleted') return DONE;
  audit.info(
    { audit: 'usage', outcome: 'deleted', object: identity },
    `${title} removed, because ${by?.title} is gone`,
  );
  return DONE;
}

/**
 * A user that is deleted in the foreground waits for the Usage that it owns, which waits for the user.
 * Letting the user go first keeps the target held to the end, which releasing the Usage would not.
 */
async function stopBlockingOwners(context: UsageContext, rule: Rule, users: Matches, view: View): Promise<boolean> {
  const { ownerReferences = [] } = rule.object.metadata;
  if (!ownerReferences.some((owner) => owner.blockOwnerDeletion)) return false;
  const waiting = users.rows.filter(({ pendingFinalizers }) => pendingFinalizers?.includes(FOREGROUND_FINALIZER));
  // If an owner in between cannot be read, finishing the deletion matters more than its order.
  const owning = await Promise.all(waiting.map((row) => owns(view, row.uid, rule.object).catch(() => true)));
  if (!owning.includes(true)) return false;
  const unblocking = ownerReferences.map((owner) => ({ ...owner, blockOwnerDeletion: false }));
  await patchAsJudged(context, rule, { ownerReferences: unblocking });
  return true;
}

async function release(context: UsageContext, rule: Rule): Promise<Outcome> {
  const settledAt = rule.type === 'usage' ? await attemptQueued(context, rule, rule.of) : undefined;
  if (settledAt !== undefined) return againAfter(Math.max(settledAt - Date.now(), 0));
  const finalizers = rule.object.metadata.finalizers?.filter((name) => name !== USAGE_FINALIZER);
  await patchAsJudged(context, rule, { finalizers });
  return DONE;
}

/** A Usage can be edited even while it terminates, so this changes only the version that was judged. */
async function patchAsJudged(
  { client }: UsageContext,
  { identity, object }: Rule,
  change: Partial<ObjectMeta>,
): Promise<void> {
  const metadata = { uid: identity.uid, resourceVersion: object.metadata.resourceVersion, ...change };
  await unless([404, 409], client.mergePatch(RULE_RESOURCES[identity.kind], identity, { metadata }));
}

/** Replays or voids the queued deletions that the Usage has a part in. Returns when to look again, if one is settling. */
async function attemptQueued(context: UsageContext, rule: Rule, scope: Scope): Promise<number | undefined> {
  const { cluster, signingKey, replay } = context;
  const view = cluster.live();
  const resource = await view.resource(scope, { metadataOnly: true });
  if (!resource) return undefined;
  const namespace = resource.namespaced ? scope.namespace : undefined;
  const options = { namespace, labelSelector: BLOCKED_SELECTOR, metadataOnly: true };
  // With no right to the kind there is nothing to be done about it, and the finalizer must not be stranded.
  const labelled = (await unless([403, 405], view.list(resource, options))) ?? [];
  // Only a record that could still lead to a deletion is worth keeping the Usage for.
  const involved = labelled.filter((object) => {
    const record = queuedRecord(object);
    if (!record || Date.parse(record.expires) <= Date.now() || !isSignedWith(record, signingKey.current()))
      return false;
    const isTarget = rule.type === 'usage' && kindKey(rule.of) === kindKey(object) && covers(rule.of, object);
    return isTarget || record.rules.some(({ uid }) => uid === rule.identity.uid);
  });
  const results = await Promise.all(
    involved.map((object) => replay.attempt({ resource, identity: identityOf(object) })),
  );
  const settling = results.flatMap((progress) => (progress.is === 'settling' ? [progress.checkAt] : []));
  return settling.length > 0 ? Math.min(...settling) : undefined;
}
