import { formatDuration } from '../../api/duration.ts';
import { brakes } from '../../decisions/budgets/answers.ts';
import { describeObject, identityOf, isTerminating } from '../../kube/objects.ts';
import { skipsAdmission } from '../../policy/flaws.ts';
import { resumeCommand } from '../../reporting/budgets.ts';
import { restoreOutlook } from '../../reporting/restores.ts';
import { isExcluded } from '../../views/snapshot.ts';
import { clusterOptions, objectArguments, outputOption, type OutputFlags, type Syntax } from '../flags.ts';
import { copyOf, describeCopy } from '../session/copies.ts';
import { warnOfDeadWebhook } from '../session/dead-webhook.ts';
import { deleteInDryRun } from '../session/dry-run.ts';
import { finalizerBranch, finalizersOf } from '../session/finalizers.ts';
import { HoldGraph, type Node } from '../session/hold-graph.ts';
import { isSwitchedOff } from '../session/installation.ts';
import type { Found } from '../session/inventory.ts';
import { lookUp } from '../session/lookup.ts';
import { refusedCollection } from '../session/owners.ts';
import { describeQueued, queuedDeletion } from '../session/queued-deletion.ts';
import { openSession, type Session } from '../session/session.ts';
import { terminationBranches, Terminations, terminationTitle } from '../session/termination.ts';
import { budgetData, budgetLines, claimedQuorums, quorumData, quorumLine } from '../terminal/brake-report.ts';
import { graphData, holdBranches, reasonLines } from '../terminal/hold-report.ts';
import { treeLines } from '../terminal/layout.ts';
import { reference, titleOf } from '../terminal/names.ts';
import { paragraphs, printAnswer, section, type Answer, type Exit, type Line } from '../terminal/output.ts';
import { adviceLines, stepLines } from './why/advice.ts';
import { alternativesFor } from './why/alternatives.ts';
import { confirms, dryRunHeadline, dryRunLines, GENERAL_ADVICE } from './why/by-dry-run.ts';
import { warnOfFalseComfort } from './why/false-comfort.ts';
import { stepsToDelete, stepsToFinish } from './why/steps.ts';

export const syntax: Syntax = {
  arguments: objectArguments(),
  options: [...clusterOptions(), outputOption()],
  examples: ['kubectl hold why configmap/prices -n shop'],
};

export async function run(flags: OutputFlags, words: readonly string[]): Promise<Exit> {
  const session = await openSession(flags);
  const [found] = await Promise.all([lookUp(session, words), warnOfDeadWebhook(session)]);
  const answer = await (isTerminating(found.object) ? whyNotGone(session, found) : whyHeld(session, found));
  const data = { object: reference(identityOf(found.object)), ...answer.data };
  return printAnswer(flags, session.caveats, { ...answer, data });
}

async function whyNotGone(session: Session, found: Found): Promise<Answer> {
  const termination = await new Terminations(session).explain(found);
  const { finalizers, causes, remaining } = termination;
  const steps = stepsToFinish(session, termination);
  const text = paragraphs(
    [{ text: `${titleOf(found.object)} is being deleted, and has not gone yet.`, tone: 'bad' }],
    treeLines({ text: terminationTitle(termination), children: terminationBranches(termination) }),
    stepLines('To finish the deletion:', steps),
  );
  const data = { state: 'terminating', holds: [], queued: null, copy: null, finalizers, causes, remaining };
  // The deletion has been accepted, so nothing is left to say about the answer to it.
  const verdict = { budgets: [], approvals: [], waits: false, restoreAfter: null, dryRun: null, alternatives: [] };
  return { data: { ...data, ...verdict, steps }, text, isNo: true };
}

async function whyHeld(session: Session, found: Found): Promise<Answer> {
  const { examiner, caveats } = session;
  const { object } = found;
  const identity = identityOf(object);
  const [graph, queued, finalizers] = await Promise.all([
    HoldGraph.around(examiner, [{ object, whole: false }]),
    queuedDeletion(examiner, object),
    finalizersOf(session, object),
  ]);
  const root = graph.node(identity);
  const { blocking, budgets, queueing, restoring } = root.decision ?? {};
  const { user = '', answers = [] } = budgets ?? {};
  const dryRun = caveats.notChecked.size > 0 ? await deleteInDryRun(session.client, found) : undefined;
  // Steps that end only the holds which the caller can see would not be enough.
  const isHeld = Boolean(blocking?.holds.length) && (!dryRun || confirms(dryRun, root));
  const braking = isSwitchedOff(session.installation) ? [] : answers.filter(brakes);
  const spending = budgetLines(budgets, caveats);
  const quorums = claimedQuorums(object, blocking?.holds ?? []);
  const seen = isHeld ? 'held' : braking.length > 0 ? 'braked' : caveats.notChecked.size > 0 ? 'unknown' : 'free';
  const state = dryRun ? (dryRun.outcome === 'allowed' ? 'free' : dryRun.outcome) : seen;
  const steps = isHeld ? await stepsToDelete(session, graph, root) : [];
  const isQueued = queued?.state === 'queued';
  const ways = isHeld ? await alternativesFor(session, graph, root, isQueued) : [];
  // Holders that are leaving need no edit: the deletion by itself waits for them.
  const alternatives =
    queueing?.is === 'awaited'
      ? [{ way: 'wait' as const, steps: steps.slice(-1) }, ...ways.filter(({ way }) => way === 'override')]
      : ways;
  const causes = isHeld ? await refusedCollection(session.view, object) : [];
  await warnOfFalseComfort(session, object, root);
  const copy = await copyOf(examiner, object);
  if (dryRun) caveats.notChecked.clear();
  const headline = isHeld ? heldHeadline(session, root, isQueued) : unheldHeadline(session, root, seen === 'braked');
  const children = [...holdBranches(graph, root), ...finalizers.map(finalizerBranch)];
  const text = paragraphs(
    [dryRun ? dryRunHeadline(dryRun, root, isQueued) : headline],
    children.length > 0 ? treeLines({ text: describeObject(identity), children }) : [],
    dryRun ? dryRunLines(dryRun, isQueued) : [],
    causes.map((cause): Line => ({ text: `Warning: ${cause}.`, tone: 'unsure' })),
    reasonLines(graph),
    quorums.map(quorumLine),
    section('Budgets:', spending),
    section('Once it has tripped, a person has to resume:', [
      ...new Set(braking.map((each) => session.forCopying(resumeCommand(each, user)))),
    ]),
    queued
      ? [describeQueued(queued), ...(isQueued ? [`To cancel: ${session.kubectl('hold cancel', identity)}`] : [])]
      : [],
    state === 'held' && !isHeld && !dryRun?.waits ? [GENERAL_ADVICE] : adviceLines(alternatives, steps),
    copy ? [describeCopy(copy)] : [],
  );
  const data = {
    state,
    copy,
    holds: graphData(graph),
    queued: queued ?? null,
    finalizers,
    causes,
    remaining: [],
    budgets: answers.map(budgetData),
    approvals: quorums.map(quorumData),
    dryRun: dryRun?.message ?? null,
    waits: dryRun?.waits ?? queueing?.is === 'awaited',
    restoreAfter: restoring?.is === 'pending' ? formatDuration(restoring.afterMs) : null,
    alternatives,
    steps,
  };
  return { data, text, isNo: state === 'held' || state === 'braked' };
}

function heldHeadline({ installation }: Session, { identity, decision }: Node, isQueued: boolean): Line {
  const held = `${describeObject(identity)} is held`;
  if (isSwitchedOff(installation) || skipsAdmission(identity))
    return { text: `${held}, but nothing would refuse its deletion.`, tone: 'unsure' };
  if (isQueued) return { text: `${held}. It will be deleted once nothing holds it.`, tone: 'bad' };
  if (decision?.queueing?.is === 'awaited')
    return { text: `${held}. Every holder is leaving, so a deletion would wait for them.`, tone: 'unsure' };
  const replays = decision?.queueing?.is === 'queueable';
  return { text: `${held}. Deleting it would be refused${replays ? ', and queued' : ''}.`, tone: 'bad' };
}

function unheldHeadline(
  { examiner, caveats, installation }: Session,
  { identity, object, holds, decision }: Node,
  isBraked: boolean,
): Line {
  const title = describeObject(identity);
  if (isBraked) return { text: `Nothing holds ${title}, but a budget would refuse its deletion.`, tone: 'bad' };
  if (caveats.notChecked.size > 0) return { text: `Cannot tell whether ${title} is held.`, tone: 'unsure' };
  if (decision?.restoring && !isSwitchedOff(installation)) {
    const outlook = restoreOutlook(identity, decision.restoring);
    return { text: `${title} is in use, but deleting it would be allowed. ${outlook}`, tone: 'unsure' };
  }
  if (holds.length > 0) return { text: `Deleting ${title} would be allowed: no hold on it refuses.`, tone: 'good' };
  let because = '';
  if (object && isExcluded(examiner.snapshot, object)) because = ': Kubehold excludes its namespace';
  else if (installation.webhook === 'missing') because = ": Kubehold's webhook configuration is missing";
  return { text: `Nothing holds ${title}${because}.`, tone: 'good' };
}
