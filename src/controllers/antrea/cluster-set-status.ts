import { isDeepStrictEqual } from 'node:util';
import { append } from '../../kube/maps.ts';
import { isTerminating, type KubeObject } from '../../kube/objects.ts';
import { timestamp } from '../../kube/time.ts';
import type { Announce, Clock } from './announces.ts';

interface Condition {
  readonly type?: string;
  readonly status?: string;
  readonly reason?: string;
  readonly message?: string;
  readonly lastTransitionTime?: string;
}

interface ClusterStatus {
  readonly clusterID?: string;
  readonly conditions?: readonly Condition[];
}

export interface ClusterSetStatus {
  readonly clusterStatuses?: readonly ClusterStatus[];
  readonly conditions?: readonly Condition[];
  readonly totalClusters?: number;
  readonly readyClusters?: number;
  readonly observedGeneration?: number;
}

export interface ClusterSet extends KubeObject {
  readonly spec?: { readonly leaders?: readonly { readonly clusterID?: string }[] };
  readonly status?: ClusterSetStatus;
}

const CONNECTED = { status: 'True', reason: 'Connected', message: 'The member is updating its announce.' };
const DISCONNECTED = {
  status: 'False',
  reason: 'Disconnected',
  message: 'The member has stopped updating its announce.',
};
const ALL_READY = { status: 'True' };
/** Antrea gives this reason even when some members are ready. */
const NOT_ALL_READY = { status: 'False', reason: 'NoReadyCluster', message: 'At least one member is disconnected.' };

/** The status that the announces in its namespace give a ClusterSet, or undefined if it has that already. */
export function changedStatus(
  set: ClusterSet,
  announces: readonly Announce[],
  timeoutMs: number,
  now: Clock,
): ClusterSetStatus | undefined {
  const stored = set.status ?? {};
  const members = new Map<string, Announce[]>();
  for (const announce of announces) {
    const id = memberOf(set, announce.object);
    if (id) append(members, id, announce);
  }
  const storedConditions = new Map(stored.clusterStatuses?.map((entry) => [entry.clusterID, entry.conditions]));
  const clusterStatuses = [...members.keys()].sort().map((clusterID) => {
    const conditions = storedConditions.get(clusterID);
    const isAlive = members.get(clusterID)?.some((each) => isConnected(each, readyOf(conditions), timeoutMs, now));
    return { clusterID, conditions: withReady(conditions, isAlive ? CONNECTED : DISCONNECTED, now) };
  });
  const readyClusters = clusterStatuses.filter(({ conditions }) => readyOf(conditions)?.status === 'True').length;
  const status = {
    clusterStatuses,
    totalClusters: clusterStatuses.length,
    readyClusters,
    conditions: withReady(stored.conditions, readyClusters === clusterStatuses.length ? ALL_READY : NOT_ALL_READY, now),
    observedGeneration: set.metadata.generation,
  };
  const current = { clusterStatuses: [], totalClusters: 0, readyClusters: 0, ...stored };
  return isDeepStrictEqual({ ...current, ...status }, current) ? undefined : status;
}

function memberOf(set: ClusterSet, announce: KubeObject): string | undefined {
  const { clusterID, clusterSetID, leaderClusterID } = announce;
  const leader = set.spec?.leaders?.[0]?.clusterID;
  const belongs = clusterSetID === set.metadata.name && Boolean(leader) && leaderClusterID === leader;
  return belongs && !isTerminating(announce) && typeof clusterID === 'string' ? clusterID : undefined;
}

function isConnected(announce: Announce, stored: Condition | undefined, timeoutMs: number, now: Clock): boolean {
  if (now.monotonic - announce.heardAt >= timeoutMs) return false;
  if (!announce.inherited || stored?.status === 'True') return true;
  // An inferred time may keep a member connected. To bring one back takes a heartbeat after it was given up.
  const { writtenAt } = announce.inherited;
  return writtenAt !== undefined && writtenAt >= (Date.parse(stored?.lastTransitionTime ?? '') || 0);
}

function readyOf(conditions: readonly Condition[] | undefined): Condition | undefined {
  return conditions?.find(({ type }) => type === 'Ready');
}

/** Conditions of other types stay, and the transition time moves only with the status. */
function withReady(conditions: readonly Condition[] = [], state: Condition, now: Clock): Condition[] {
  const before = readyOf(conditions);
  const since = before?.status === state.status ? before?.lastTransitionTime : undefined;
  const ready = { type: 'Ready', ...state, lastTransitionTime: since ?? timestamp(now.wall) };
  return before ? conditions.map((each) => (each === before ? ready : each)) : [...conditions, ready];
}
