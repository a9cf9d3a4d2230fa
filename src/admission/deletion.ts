import { stops } from '../decisions/budgets/answers.ts';
import { decide } from '../decisions/decide.ts';
import { blockedBy, type Cluster, type Decision, type Deletion } from '../decisions/decision.ts';
import { recordedOptions } from '../decisions/record.ts';
import { cycleThrough } from '../holds/cycles.ts';
import { denies, filtered, isNothing, NOTHING, rulesOf, type Finding } from '../holds/hold.ts';
import type { Identity } from '../kube/objects.ts';
import { isNamespace, PODS } from '../kube/resources.ts';
import { budgetNotes, budgetRefusal } from '../reporting/budgets.ts';
import { HOLDERS_NAMED, refusalMessage, summary, undecidedMessage } from '../reporting/refusal.ts';
import { restoreWarnings } from '../reporting/restores.ts';
import { readSubject } from '../views/snapshot.ts';
import { isByUid, isOwnDeletion, type Call, type ReviewContext } from './backend.ts';
import { carryOut } from './effects/carry-out.ts';
import { isDryRun, isEviction } from './review.ts';
import { ALLOWED, held, heldForNow, heldFromEviction, undecided, type Verdict } from './verdict.ts';

/** Naming a cycle is a courtesy, and must not make a refusal slow. */
const CYCLE_SEARCH_LIMIT = 100;

const CONTENTS_STAY_HELD =
  'The held objects inside are not overridden. The namespace stays Terminating until each is free or overridden too.';

/** Decides on a DELETE or an eviction and, if the review is the API server's, carries out the effects. */
export async function reviewDeletion(call: Call, { cluster, authority }: ReviewContext): Promise<Decision> {
  const { request, path, deadline } = call;
  const { oldObject, namespace, name = '' } = request;
  // The review of an eviction has no Pod in it, so that is read.
  const subject = oldObject
    ? { object: oldObject, whole: true }
    : await readSubject(cluster, PODS, { namespace, name });
  if (!subject) {
    const object = { apiVersion: PODS.apiVersion, kind: PODS.kind, namespace, name };
    return { ...blockedBy(NOTHING), object, found: NOTHING, reported: NOTHING, effects: [] };
  }
  const deletion: Deletion = {
    object: subject.object,
    whole: subject.whole,
    requester: request.userInfo,
    operation: oldObject ? 'DELETE' : 'EVICT',
    options: recordedOptions(request.options),
    dryRun: isDryRun(request),
    byUid: isByUid(request),
    webhook: path?.scope,
    webhookNumber: path?.number,
    byKubehold: authority && isOwnDeletion(request, authority),
    counts: (rule) => !path || path.scope === (denies(rule) ? 'enforce' : 'report'),
  };
  const decision = await decide(cluster, deletion);
  if (!authority || decision.effects.length === 0) return decision;
  return carryOut({ ...authority, cluster, deletion, deadline }, decision);
}

export async function verdictOn({ request }: Call, cluster: Cluster, decision: Decision): Promise<Verdict> {
  const inCollection = request.name === undefined;
  const { object, budgets, outcome } = decision;
  if (budgets?.answers.some(stops))
    return (outcome === 'refuse' ? held : undecided)(budgetRefusal(object, budgets, inCollection));
  switch (decision.outcome) {
    case 'allow':
      return withBudgetNotes(permission(decision), decision);
    case 'undecided':
      return undecided(undecidedMessage(decision, { inCollection }));
    case 'refuse':
      if (isEviction(request)) return heldFromEviction(refusalMessage(decision, {}));
      if (decision.queueing?.is === 'awaited')
        return heldForNow(refusalMessage(decision, { inCollection }), decision.queueing.retryAfterSeconds);
      return held(refusalMessage(decision, { inCollection, cycle: await cycleIn(cluster, decision.blocking) }));
  }
}

function permission(decision: Decision): Verdict {
  const { object, exempted, restoring } = decision;
  const verdict = despiteHolds(decision);
  if (!exempted && !restoring) return verdict;
  const warnings = [...(restoring ? restoreWarnings(decision, restoring) : []), ...(verdict.warnings ?? [])];
  const auditAnnotations = {
    ...verdict.auditAnnotations,
    ...(exempted && { exempt: summary(object, exempted) }),
    ...(restoring && { restore: restoring.is }),
  };
  return { ...verdict, warnings, auditAnnotations };
}

function despiteHolds({ object, override, reported }: Decision): Verdict {
  if (override?.is === 'granted') {
    const { passed, reason } = override;
    const leavesHeldContents = isNamespace(object) && passed.holds.some(({ contained, owned }) => contained && !owned);
    const warnings = [`Overridden: ${summary(object, passed)}`, ...(leavesHeldContents ? [CONTENTS_STAY_HELD] : [])];
    return { allowed: true, warnings, auditAnnotations: { override: reason } };
  }
  if (isNothing(reported)) return ALLOWED;
  const warned = filtered(reported, ({ rule }) => rule.enforcement === 'Warn');
  const rules = rulesOf([...reported.holds, ...reported.doubts]).map(({ title }) => title);
  return {
    allowed: true,
    warnings: isNothing(warned)
      ? undefined
      : [`With enforcement: Deny, this would be refused. ${summary(object, warned)}`],
    auditAnnotations: { 'would-refuse': summary(object, reported), rules: rules.join(', ') },
  };
}

function withBudgetNotes(verdict: Verdict, { budgets }: Decision): Verdict {
  const notes = budgetNotes(budgets);
  if (notes.length === 0) return verdict;
  return {
    ...verdict,
    warnings: [...(verdict.warnings ?? []), ...budgetNotes(budgets, ['Deny', 'Warn'])],
    auditAnnotations: { ...verdict.auditAnnotations, budgets: notes.join('; ') },
  };
}

async function cycleIn(cluster: Cluster, { holds }: Finding): Promise<Identity[] | undefined> {
  for (const hold of holds.slice(0, HOLDERS_NAMED)) {
    if (hold.contained || !hold.holder || !cluster.rules.guards(hold.holder)) continue;
    const cycle = await cycleThrough(cluster, hold, { limit: CYCLE_SEARCH_LIMIT }).catch(() => undefined);
    // One that has a terminating member is about to end by itself.
    if (cycle?.every(({ terminating }) => !terminating)) return cycle;
  }
  return undefined;
}
