import { POLICY_FINALIZER } from '../../api/names.ts';
import { hasCode, messageOf, unless } from '../../kube/errors.ts';
import { isTerminating } from '../../kube/objects.ts';
import { pause } from '../../kube/time.ts';
import { againAfter, DONE, WorkQueue, type Outcome } from '../../kube/work-queue.ts';
import { asTarget, snapshotOf } from '../../views/snapshot.ts';
import type { ControllerContext } from '../context.ts';
import { claimedByOthers, disown } from './disown.ts';
import { backfillPatch } from './patches.ts';
import type { Progress } from './progress.ts';
import { POLICY_CHANGED, unchangedPolicy } from './stored-policy.ts';
import type { Targets, Task } from './targets.ts';

/** Backfills 10,000 objects in under a minute, with a small part of the writes that one etcd can take. */
const OBJECTS_PER_SECOND = 200;

/** Enough to reach that rate with 40 ms of round trips for each object. */
const CONCURRENCY = 8;

/** A patch that loses to another writer is no failure until it has lost this often in a row. */
const MAX_ATTEMPTS = 5;

/** The policy's own finalizer is one write away. */
const UNGUARDED_POLICY = againAfter(250);

/** Keeps the finalizer on the live objects that a policy targets and, if it is owned, off those that it does not. */
export function runBackfill(context: ControllerContext, targets: Targets, progress: Progress): void {
  let nextTurn = 0;
  const awaitTurn = async (): Promise<void> => {
    const now = performance.now();
    const turn = Math.max(nextTurn, now);
    nextTurn = turn + 1000 / OBJECTS_PER_SECOND;
    if (turn > now) await pause(turn - now, context.signal);
  };
  const reconcile = async (key: string): Promise<Outcome> => {
    if (targets.task(key)) await awaitTurn();
    for (let attempt = 1; ; attempt++) {
      const task = targets.task(key);
      if (!task) return DONE;
      try {
        return await backfill(context, progress, task);
      } catch (error) {
        if (hasCode(error, 409, 422) && attempt < MAX_ATTEMPTS) continue;
        progress.note(task, messageOf(error));
        throw error;
      }
    }
  };
  const queue = new WorkQueue({ ...context, name: 'backfill', concurrency: CONCURRENCY, reconcile });
  targets.onTask((key, task) => {
    if (task?.job === 'inject' || task?.job === 'disown') queue.add(key);
  });
}

async function backfill(context: ControllerContext, progress: Progress, task: Task): Promise<Outcome> {
  const { rule, resource } = task;
  const { boundaries, cluster, client } = context;
  const view = cluster.live();
  const object = await view.get(resource, task, rule);
  if (!object || isTerminating(object)) return DONE;
  const subject = { object, whole: !rule.metadataOnly };
  if (!(await asTarget(view, rule, subject)))
    return (await disown(context, rule, resource, subject)) ? DONE : POLICY_CHANGED;

  // Another policy may compute a name that this one replaces. It would put the name back, again and again.
  const theirs = await claimedByOthers(snapshotOf(boundaries, cluster.rules.book(), view), rule, subject);
  const contested = rule.replaces.find((name) => theirs.includes(name));
  if (contested) progress.note(task, `${contested} is not replaced, because another policy wants it there`);
  const patch = backfillPatch(rule, object, theirs);
  if (patch.length === 0) return DONE;
  const policy = await unchangedPolicy(context, rule);
  if (!policy) return POLICY_CHANGED;
  if (rule.owned && !policy.metadata.finalizers?.includes(POLICY_FINALIZER)) return UNGUARDED_POLICY;
  const written = await unless([404], client.jsonPatch(resource, task, patch));
  if (written?.metadata.resourceVersion === object.metadata.resourceVersion)
    throw new Error('the finalizer was not stored: another admission webhook undoes the change');
  return DONE;
}
