import { isDeepStrictEqual } from 'node:util';
import { queuedRecord, type DeletionRecord, type RecordedOptions } from '../api/record.ts';
import { allowsReplay, denies, rulesOf, type Finding } from '../holds/hold.ts';
import { areAllLeaving } from '../holds/leaving.ts';
import { messageOf } from '../kube/errors.ts';
import { isRecord, kindKey } from '../kube/objects.ts';
import { PODS } from '../kube/resources.ts';
import { withEffect, type Cluster, type Decision, type Deletion, type Step } from './decision.ts';
import { MAX_RECORDED_RULES, unrecordedRules } from './record.ts';
import { judgeRecord } from './record-validity.ts';

/** Says whether a refused deletion is queued, and what must be written for that. */
export const planQueueing: Step = async (cluster, deletion, decision) => {
  if (decision.outcome !== 'refuse' || decision.queueing) return decision;
  const { blocking } = decision;
  const { object, dryRun } = deletion;
  if (deletion.operation === 'EVICT') return notQueued(decision, 'an eviction never is');
  const obstacle = obstacleIn(blocking);
  if (obstacle) {
    // The controller would drop it too, but may be down or late, and the requester is about to be told "not queued".
    const voidsRecord = !dryRun && queuedRecord(object) && !blocking.holds.every(allowsReplay);
    return notQueued(voidsRecord ? withEffect(decision, { type: 'drop record' }) : decision, obstacle);
  }
  const queueable: Decision = { ...decision, queueing: { is: 'queueable' } };
  // Kubehold would try, since the rule's status may only be late, but nobody may be promised that it has the rights.
  const unready = cluster.webhookFinds && blocking.holds.find(({ rule }) => !rule.enforced);
  if (dryRun) return unready ? notQueued(decision, `${unready.rule.title} is not in force`) : queueable;
  if (deletion.byKubehold) return notQueued(decision, "it is Kubehold's own, and will be tried again");
  if (!cluster.signingKey)
    return notQueued(decision, 'the review did not come from a cluster, on the current webhook path');
  const options = optionsToReplay(deletion);
  // The replay will also wait for holds that this requester has passed.
  const awaited = decision.found.holds.filter(({ rule }) => denies(rule));
  const leaving = blocking.doubts.length === 0 && (await areAllLeaving(cluster, deletion, awaited));
  try {
    // Our own write makes the API server review the request again, and people repeat themselves.
    const record = await sufficientRecord(cluster, deletion, blocking, options);
    if (record && Boolean(record.leaving) === leaving)
      return { ...decision, queueing: { is: 'queued', record, isNew: false } };
  } catch (error) {
    return { ...decision, queueing: { is: 'unknown', why: messageOf(error) } };
  }
  return withEffect(queueable, {
    type: 'queue',
    rules: rulesOf([...blocking.holds, ...blocking.doubts]),
    options,
    leaving,
  });
};

export function notQueued(decision: Decision, why: string): Decision {
  return { ...decision, queueing: { is: 'not queued', why } };
}

function obstacleIn({ holds, doubts }: Finding): string | undefined {
  const all = [...holds, ...doubts];
  const { rule, contained } = all.find((each) => !allowsReplay(each)) ?? {};
  if (contained) return 'a deletion that would take held objects with it never is';
  if (rule?.type === 'deletion' && rule.locked) return 'a lock never replays';
  if (rule) return `${rule.title} has no ${rule.type === 'usage' ? 'replayDeletion' : 'replay'}`;
  return rulesOf(all).length > MAX_RECORDED_RULES ? `more than ${MAX_RECORDED_RULES} rules hold the object` : undefined;
}

/** The API server sets no grace for a Pod that has no node yet. Replayed once it runs, that would kill it outright. */
function optionsToReplay({ object, options }: Deletion): RecordedOptions {
  const { gracePeriodSeconds: _, ...others } = options;
  const isUnscheduledPod = kindKey(object) === kindKey(PODS) && isRecord(object['spec']) && !object['spec']['nodeName'];
  return isUnscheduledPod ? others : options;
}

/** The object's record, if that is valid, names the rules, has the same options, and more than half of its life left. */
async function sufficientRecord(
  cluster: Cluster,
  deletion: Deletion,
  blocking: Finding,
  options: RecordedOptions,
): Promise<DeletionRecord | undefined> {
  const state = await judgeRecord(cluster, deletion, cluster.signingKey);
  if (state.is !== 'valid' || unrecordedRules(state.record, blocking.holds).length > 0) return undefined;
  const { record } = state;
  const halfLife = (Date.parse(record.at) + Date.parse(record.expires)) / 2;
  return cluster.now < halfLife && isDeepStrictEqual(record.options, options) ? record : undefined;
}
