import { unless } from '../../kube/errors.ts';
import { changeFinalizers } from '../../kube/finalizer-patch.ts';
import { Informer } from '../../kube/informer.ts';
import type { WatchContext } from '../../kube/list-watch.ts';
import { addressKey, isTerminating, type KubeObject, type Resource } from '../../kube/objects.ts';
import { againAfter, DONE, WorkQueue, type Outcome } from '../../kube/work-queue.ts';
import { hear, type Announce, type Clock } from './announces.ts';
import { changedStatus, type ClusterSet, type ClusterSetStatus } from './cluster-set-status.ts';

const GROUP = 'multicluster.crd.antrea.io';

/** Old and new releases of Antrea both serve this version. */
const NAMESPACED = { apiVersion: `${GROUP}/v1alpha1`, namespaced: true };
const CLUSTER_SETS: Resource = { ...NAMESPACED, kind: 'ClusterSet', plural: 'clustersets' };
const ANNOUNCES: Resource = { ...NAMESPACED, kind: 'MemberClusterAnnounce', plural: 'memberclusterannounces' };

const FINALIZER_PREFIX = 'memberclusterannounce.finalizer.antrea.io/';

/** A leader cluster has one namespace per ClusterSet, and few of them. */
const CONCURRENCY = 4;

/** A failed write must not leave a status wrong for long next to the 30 s in which a member is given up. */
const LONGEST_RETRY_MS = 5_000;

interface MemberContext extends WatchContext {
  readonly timeoutMs: number;
  readonly sets: Informer<ClusterSet>;
  readonly announces: Informer<Announce>;
}

/**
 * Keeps each ClusterSet's status in step with its members' announces, and releases the finalizer of a deleted
 * announce once its entry is gone. Runs until the context's signal aborts. The CRDs need not exist.
 */
export function runMemberStatus(term: WatchContext, { timeoutMs }: { readonly timeoutMs: number }): void {
  let atStart = true;
  const sets = new Informer<ClusterSet>(term, CLUSTER_SETS, {}, (set) => set).start();
  const announces = new Informer<Announce>(term, ANNOUNCES, {}, (now, before) =>
    hear(now, before, atStart, readClock()),
  );
  const queue = new WorkQueue({
    ...term,
    name: 'antrea-member-status',
    concurrency: CONCURRENCY,
    longestRetryMs: LONGEST_RETRY_MS,
    reconcile: (namespace) => reconcile({ ...term, timeoutMs, sets, announces }, namespace),
  });
  const wake = (object: KubeObject | undefined): void => object && queue.add(object.metadata.namespace ?? '');
  // Half a list of announces would take the other members out of the status.
  void announces.start().synced.then(() => {
    atStart = false;
    sets.onChange((now, before) => wake(now ?? before));
    announces.onChange((now, before) => wake((now ?? before)?.object));
    for (const set of sets.values()) wake(set);
    for (const { object } of announces.values()) wake(object);
  });
}

async function reconcile(context: MemberContext, namespace: string): Promise<Outcome> {
  // Members are judged as of now: a read that takes long says nothing of the time it took.
  const began = readClock();
  // The watches only say whether to write. What is written comes from fresh reads, so that a late watch
  // cannot disconnect a live member.
  if (hasWork(context, namespace, began)) {
    await context.announces.watch.relist();
    await write(context, namespace, began);
  }
  const deadlines = announcesIn(context, namespace).map(({ heardAt }) => heardAt + context.timeoutMs);
  const next = Math.min(...deadlines.filter((deadline) => deadline > began.monotonic));
  return next === Infinity ? DONE : againAfter(Math.max(1, next - performance.now()));
}

function hasWork(context: MemberContext, namespace: string, now: Clock): boolean {
  const announces = announcesIn(context, namespace);
  const isStale = (set: ClusterSet): boolean =>
    set.metadata.namespace === namespace && Boolean(changedStatus(set, announces, context.timeoutMs, now));
  return announces.some(({ object }) => dueForRelease(object).length > 0) || context.sets.values().some(isStale);
}

async function write(context: MemberContext, namespace: string, now: Clock): Promise<void> {
  const { client } = context;
  const announces = announcesIn(context, namespace);
  for (const set of (await unless([404], client.list(CLUSTER_SETS, { namespace }))) ?? []) {
    const status = changedStatus(set, announces, context.timeoutMs, now);
    if (status) await writeStatus(context, set, status);
  }
  const releases = announces.map(({ object }) =>
    changeFinalizers(client, ANNOUNCES, object, { remove: dueForRelease(object) }),
  );
  await Promise.all(releases);
}

async function writeStatus({ client, log }: WatchContext, set: ClusterSet, status: ClusterSetStatus): Promise<void> {
  // Antrea has no conversion webhook, so any write through v1alpha1, even of the status, would erase
  // `spec.clusterID` from a v1alpha2 object. The status is the same in both.
  const served = await client.discovery.refresh(GROUP);
  const preferred = served.find(({ kind }) => kind === CLUSTER_SETS.kind);
  if (!preferred) throw new Error(`the cluster does not list ${CLUSTER_SETS.plural}.${GROUP} among its resources`);
  const patch = { metadata: { resourceVersion: set.metadata.resourceVersion }, status };
  await unless([404], client.mergePatch(preferred, set.metadata, patch, { subresource: 'status' }));
  const { readyClusters, totalClusters } = status;
  log.info({ clusterSet: addressKey(set.metadata), readyClusters, totalClusters }, 'member status changed');
}

function announcesIn(context: MemberContext, namespace: string): Announce[] {
  return context.announces.values().filter(({ object }) => object.metadata.namespace === namespace);
}

/** By prefix: old releases let `clusterID` change, which leaves the finalizer of the earlier ID. */
function dueForRelease(announce: KubeObject): string[] {
  const finalizers = isTerminating(announce) ? (announce.metadata.finalizers ?? []) : [];
  return finalizers.filter((name) => name.startsWith(FINALIZER_PREFIX));
}

function readClock(): Clock {
  return { wall: Date.now(), monotonic: performance.now() };
}
