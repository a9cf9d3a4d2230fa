import pMap from 'p-map';
import { decide } from '../decisions/decide.ts';
import { allHolds } from '../holds/find.ts';
import { denies, isNothing, merged, NOTHING, type Doubt, type Finding, type Hold, type Holder } from '../holds/hold.ts';
import { withoutCycles } from '../holds/waivers.ts';
import { conditionStatus } from '../kube/conditions.ts';
import { deleteAsJudged } from '../kube/delete-as-judged.ts';
import { hasCode } from '../kube/errors.ts';
import { describeObject, identityOf, isTerminating, kindKey, type KubeObject, type Resource } from '../kube/objects.ts';
import { NAMESPACES } from '../kube/resources.ts';
import { againAfter, DONE, WorkQueue, type Outcome } from '../kube/work-queue.ts';
import { describeDoubt } from '../reporting/holds.ts';
import { readSubject, selectorsMatch, snapshotOf, type Snapshot, type Subject } from '../views/snapshot.ts';
import { topics, Wakeups } from '../views/wakeups.ts';
import { holdsDifferently } from '../views/watched-cluster.ts';
import type { ControllerContext, Subscribe } from './context.ts';
import { isFrozen } from './freeze.ts';
import { CHANGED_RETRY_MS, ownDeletion } from './own-deletion.ts';
import { firstLapse } from './timed-holds.ts';

/** The namespace controller's own first delay. A retry that a watch announces does not wait for it. */
const LONGEST_RETRY_MS = 5_000;

/** A right, or a field of a held object, can change with no event that we watch. Half the controller's longest back-off. */
const RECHECK_MS = 30_000;

/** As many as the namespace controller has workers. */
const DELETIONS_AT_ONCE = 10;

type Guarded = { readonly resource: Resource; readonly whole: boolean };

interface Examined {
  readonly resource: Resource;
  readonly object: KubeObject;
  /** Whether admission would let it go. */
  readonly isAllowed: boolean;
  /** What teardown waits for before it deletes the object. */
  readonly finding: Finding;
}

/**
 * Empties a terminating namespace in reference order. The namespace controller cannot: its collection delete stops at
 * the first refusal, so it may never reach the holder, and it backs off for up to a minute. Objects that have no part
 * in any hold are left to it, which keeps its own order: Pods first.
 */
export function runTeardown(context: ControllerContext): void {
  const { cluster, client, boundaries, signal } = context;
  /** By namespace, the UIDs of objects seen held. After a restart, the namespace's condition stands in for this. */
  const seenHeld = new Map<string, Set<string>>();
  const reconcile = async (name: string): Promise<Outcome> => {
    const subscribe = wakeups.renew(name);
    subscribe(topics.contentsOf(name));
    const namespace = await client.get(NAMESPACES, { name });
    if (!namespace || !isTerminating(namespace)) {
      wakeups.forget(name);
      seenHeld.delete(name);
      return DONE;
    }
    const wasHeld = seenHeld.get(name) ?? new Set<string>();
    seenHeld.set(name, wasHeld);
    return tearDown(context, namespace, wasHeld, subscribe);
  };
  const queue = new WorkQueue({
    ...context,
    name: 'teardown',
    concurrency: 4,
    longestRetryMs: LONGEST_RETRY_MS,
    reconcile,
  });
  const wakeups = new Wakeups(cluster, (name) => queue.add(name), signal);
  const wake = (namespace: { name: string; terminating: boolean } | undefined): void => {
    if (namespace?.terminating && !boundaries.excludedNamespaces.has(namespace.name)) queue.add(namespace.name);
  };
  cluster.namespaces.onChange((now, before) => wake(now ?? before), signal);
  cluster.namespaces.values().forEach(wake);
  cluster.rules.onChange((now, before) => {
    // Reading the rules may mark a Usage's status, which must not lead to reading them again.
    if (now?.type === 'usage' && !holdsDifferently(now, before)) return;
    const rule = now ?? before;
    // Its status changes with every deletion that it counts.
    if (rule?.type === 'budget') return;
    if (rule?.type === 'usage') wake(cluster.namespaces.get({ name: rule.of.namespace ?? '' }));
    else cluster.namespaces.values().forEach(wake);
  }, signal);
}

async function tearDown(
  context: ControllerContext,
  namespace: KubeObject,
  wasHeld: Set<string>,
  subscribe: Subscribe,
): Promise<Outcome> {
  const { cluster, client, boundaries } = context;
  const { name } = namespace.metadata;
  const view = cluster.live({ subscribe });
  const watched = snapshotOf(boundaries, cluster.rules.book(), view);
  if ((await guardedResources(watched, namespace)).length === 0) return DONE;
  if (await isFrozen(context, subscribe)) return DONE;

  const snapshot = snapshotOf(boundaries, await cluster.rules.current(), view);
  const attempt = lastAttemptOn(namespace);
  const isStalled = attempt === 'refused';
  const { examined, holders } = await examine(snapshot, namespace);

  for (const { object, finding } of examined) if (!isNothing(finding)) wasHeld.add(object.metadata.uid);
  const hasPart = ({ metadata: { uid } }: KubeObject): boolean => isStalled || wasHeld.has(uid) || holders.has(uid);
  // A Pod's finalizer may be waiting for what a holder holds. While that Pod remains, the namespace controller
  // neither reaches that holder's own holders nor is refused, so waiting for it would be for ever.
  const isInTheWay = ({ object, isAllowed }: Examined): boolean =>
    attempt === 'accepted' && isAllowed && holders.has(object.metadata.uid);
  const free = examined.filter((each) => (isNothing(each.finding) && hasPart(each.object)) || isInTheWay(each));
  // Had the namespace been made anew since the first read, these would be the new one's objects.
  const isSame = free.length > 0 && (await client.get(NAMESPACES, { name }))?.metadata.uid === namespace.metadata.uid;
  const retryMs = isSame ? await deleteInOrder(context, snapshot, namespace, free, examined) : RECHECK_MS;

  const [doubt] = examined.flatMap(({ finding }) => finding.doubts);
  if (doubt) throw new Error(`cannot tell what holds ${describeObject(doubt.on)}: ${describeDoubt(doubt)}`);
  const holds = examined.flatMap(({ finding }) => finding.holds);
  return examined.length > 0 ? againAfter(Math.min(retryMs, firstLapse(holds, snapshot.now) - snapshot.now)) : DONE;
}

/**
 * Deletes the free objects, then what only they held, and so on, without examining the whole namespace for each link.
 * Returns how soon to look again. One may be held after all, as the rest of a cycle is once its first member has gone.
 */
async function deleteInOrder(
  context: ControllerContext,
  { view, rules }: Snapshot,
  namespace: KubeObject,
  free: readonly Examined[],
  examined: readonly Examined[],
): Promise<number> {
  const { client, cluster, boundaries, audit } = context;
  const held = new Set(examined.filter(({ finding }) => !isNothing(finding)));
  const gone = new Set<string>();
  const isGone = ({ holder }: Hold | Doubt): boolean => holder !== undefined && gone.has(holder.uid);
  const failures: unknown[] = [];
  let hasChanged = false;
  const remove = async ({ resource, object }: Examined): Promise<void> => {
    if (!(await view.kubeholdMayDelete(resource, namespace.metadata.name)) || (await isFrozen(context))) return;
    const result = await deleteAsJudged(client, resource, object.metadata, { propagationPolicy: 'Background' });
    hasChanged ||= result === 'changed';
    if (result !== 'changed') gone.add(object.metadata.uid);
    if (result !== 'deleted') return;
    const line = { audit: 'teardown', outcome: 'deleted', object: identityOf(object) };
    audit.info(line, `${describeObject(line.object)} deleted with its namespace`);
  };
  for (let wave = free; wave.length > 0;) {
    await pMap(wave, (each) => remove(each).catch((error: unknown) => void failures.push(error)), {
      concurrency: DELETIONS_AT_ONCE,
    });
    const now = snapshotOf(boundaries, rules, cluster.live());
    const freed = [...held].filter(({ finding }) => finding.holds.every(isGone) && finding.doubts.every(isGone));
    for (const each of freed) held.delete(each);
    const next = freed.map(async ({ resource, object: { metadata } }) => {
      const subject = await readSubject(now, resource, metadata);
      return subject?.object.metadata.uid === metadata.uid ? examineOne(now, namespace, resource, subject) : [];
    });
    wave = (await Promise.all(next)).flat().filter(({ finding }) => isNothing(finding));
  }
  for (const failure of failures) if (!hasCode(failure, 409)) throw failure;
  if (hasChanged) return CHANGED_RETRY_MS;
  return failures.length > 0 ? LONGEST_RETRY_MS : RECHECK_MS;
}

/** Absent until the namespace controller has made an attempt. One that ends at the Pods reports nothing amiss. */
function lastAttemptOn(namespace: KubeObject): 'refused' | 'accepted' | undefined {
  const failure = conditionStatus(namespace, 'NamespaceDeletionContentFailure');
  return failure === undefined ? undefined : failure === 'True' ? 'refused' : 'accepted';
}

/** The kinds that can be held in the namespace, each with whether its policies read more than metadata. */
async function guardedResources({ rules, view }: Snapshot, namespace: KubeObject): Promise<Guarded[]> {
  const kinds = new Map<string, Guarded>();
  for (const rule of [...rules.usages, ...rules.policies]) {
    const resource = rule.enforced;
    if (!resource?.namespaced || !denies(rule)) continue;
    if (!(await selectorsMatch(view, { namespaceSelector: resource.namespaceSelector }, namespace))) continue;
    const whole = rule.type === 'deletion' && !rule.metadataOnly;
    if (whole || !kinds.has(kindKey(resource))) kinds.set(kindKey(resource), { resource, whole });
  }
  return [...kinds.values()];
}

/** Every live object of a guarded kind in the namespace, and every live holder of one that is there too. */
async function examine(
  snapshot: Snapshot,
  namespace: KubeObject,
): Promise<{ examined: Examined[]; holders: Map<string, Holder> }> {
  const { name } = namespace.metadata;
  const perKind = (await guardedResources(snapshot, namespace)).map(async ({ resource: registered, whole }) => {
    const resource = await snapshot.view.resource(registered, { metadataOnly: !whole });
    const objects = resource ? await snapshot.view.list(resource, { namespace: name, metadataOnly: !whole }) : [];
    return Promise.all(objects.map((object) => examineOne(snapshot, namespace, resource, { object, whole })));
  });
  const targets = (await Promise.all(perKind)).flat(2);
  const inside = targets.flatMap(({ finding }) =>
    [...finding.holds, ...finding.doubts].flatMap(({ holder }) => (holder?.namespace === name ? [holder] : [])),
  );
  const holders = new Map(inside.map((holder) => [holder.uid, holder]));
  const known = new Set(targets.map(({ object }) => object.metadata.uid));
  const others = [...holders.values()]
    .filter(({ uid, terminating }) => !terminating && !known.has(uid))
    .map(async (holder) => {
      const resource = await snapshot.view.resource(holder, { metadataOnly: true });
      return examineOne(snapshot, namespace, resource, resource && (await readSubject(snapshot, resource, holder)));
    });
  return { examined: [...targets, ...(await Promise.all(others)).flat()], holders };
}

/** Nothing for an object that is gone or terminating. */
async function examineOne(
  snapshot: Snapshot,
  namespace: KubeObject,
  resource: Resource | undefined,
  subject: Subject | undefined,
): Promise<Examined[]> {
  if (!resource || !subject || isTerminating(subject.object)) return [];
  const { outcome, blocking, found } = await decide(snapshot, ownDeletion(subject), allHolds);
  // Until the namespace controller has been refused, it may yet reach a holder that Kubehold may not delete.
  const awaited = lastAttemptOn(namespace) === 'refused' ? undefined : found.undeletable;
  const finding = merged([blocking, await withoutCycles(snapshot, awaited ?? NOTHING)]);
  return [{ resource, object: subject.object, isAllowed: outcome === 'allow', finding }];
}
