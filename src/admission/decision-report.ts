import type { Approval } from '../decisions/approvals.ts';
import type { Decision } from '../decisions/decision.ts';
import { isNothing, rulesOf, type Finding } from '../holds/hold.ts';
import { describeObject } from '../kube/objects.ts';
import { budgetNotes } from '../reporting/budgets.ts';
import type { Events } from '../reporting/events.ts';
import { describeDoubt } from '../reporting/holds.ts';
import { HOLDERS_NAMED, summary } from '../reporting/refusal.ts';
import { restoreOutlook } from '../reporting/restores.ts';
import { secondsSpentOn, type Authority, type Call, type Reporters } from './backend.ts';
import { isDryRun, isEviction } from './review.ts';

const REASONS_LENGTH = 500;

/** A decision as the log and the metrics name it, with the holds that it is about. */
interface Report {
  readonly outcome:
    'allowed' | 'refused' | 'undecided' | 'warned' | 'overridden' | 'exempted' | 'restorable' | 'waiting';
  readonly finding: Finding;
  readonly reason?: string;
  readonly approvals?: readonly Approval[];
}

/** An audit line and a count for every decision, and an Event for one that a person would want to know of. */
export function reportDecision(
  { audit, metrics }: Reporters,
  call: Call,
  authority: Authority | undefined,
  decision: Decision,
): void {
  const { request } = call;
  const report = reportOn(decision);
  const { outcome, finding, reason } = report;
  const dryRun = isDryRun(request);
  audit.info(
    {
      audit: 'decision',
      outcome,
      operation: isEviction(request) ? 'EVICT' : 'DELETE',
      object: decision.object,
      user: request.userInfo.username,
      request: request.uid,
      authentic: authority !== undefined,
      dryRun: dryRun || undefined,
      rules: named(rulesOf(finding.holds), ({ title }) => title),
      holders: named(finding.holds, ({ holder }) => (holder ? describeObject(holder) : 'a lock')),
      doubts: named(finding.doubts, describeDoubt),
      queued: decision.queueing && decision.queueing.is === 'queued',
      reason,
      approvals: report.approvals?.length
        ? report.approvals.map(({ user, at, reason: why }) => ({ user, at, reason: why }))
        : undefined,
      budgets: named(budgetNotes(decision.budgets), (note) => note),
    },
    outcome,
  );
  metrics.decision(outcome, secondsSpentOn(call), dryRun);
  if (outcome !== 'allowed' && !dryRun && authority?.events.hasRoom)
    emitEvents(authority.events, request.userInfo.username ?? '', decision, report);
}

function reportOn(decision: Decision): Report {
  const { outcome, blocking, reported, override, exempted, restoring, queueing, budgets } = decision;
  if (queueing?.is === 'awaited') return { outcome: 'waiting', finding: blocking };
  if (outcome !== 'allow') return { outcome: outcome === 'refuse' ? 'refused' : outcome, finding: blocking };
  if (override?.is === 'granted')
    return { outcome: 'overridden', finding: override.passed, reason: override.reason, approvals: override.approvals };
  if (restoring?.is === 'pending') return { outcome: 'restorable', finding: restoring.passed };
  if (restoring) return { outcome: 'warned', finding: restoring.passed, reason: restoring.why };
  if (exempted) return { outcome: 'exempted', finding: exempted };
  return {
    outcome: isNothing(reported) && budgetNotes(budgets).length === 0 ? 'allowed' : 'warned',
    finding: reported,
  };
}

function named<T>(items: readonly T[], nameOf: (item: T) => string): string[] | undefined {
  return items.length > 0 ? items.slice(0, HOLDERS_NAMED).map(nameOf) : undefined;
}

function emitEvents(
  events: Events,
  user: string,
  { object, queueing, restoring, budgets }: Decision,
  report: Report,
): void {
  const { outcome, finding, reason = '', approvals = [] } = report;
  const what = [...budgetNotes(budgets), ...(isNothing(finding) ? [] : [summary(object, finding)])].join('; ');
  const people = [{ user, reason }, ...approvals];
  // An Event is cut at 1 KiB, which must not cost anybody's name.
  const share = approvals.length > 0 ? Math.floor(REASONS_LENGTH / people.length) : Infinity;
  const names = people.map((each) => `${each.user} (${each.reason.slice(0, share)})`).join(', approved by ');
  if (restoring && outcome !== 'refused' && outcome !== 'undecided') {
    const message = `Deleted by ${user}. ${restoreOutlook(object, restoring)} ${what}`;
    events.emit(object, 'Warning', restoring.is === 'pending' ? 'RestorePending' : 'NotRestored', message);
  } else if (outcome === 'exempted')
    events.emit(object, 'Normal', 'DeletionExempted', `Allowed for ${user}, who is exempt: ${what}`);
  else if (outcome === 'waiting')
    events.emit(object, 'Normal', 'DeletionWaiting', `${user} is waiting for holders that are leaving: ${what}`);
  else if (outcome === 'warned')
    events.emit(object, 'Warning', 'DeletionWouldBeRefused', `Allowed for ${user}, but ${what}`);
  else if (outcome === 'overridden')
    events.emit(object, 'Warning', 'HoldOverridden', `Overridden by ${names}: ${what}`);
  else events.emit(object, 'Warning', 'DeletionRefused', `Refused for ${user}: ${what}`);
  if (queueing?.is === 'queued' && queueing.isNew) {
    const message = `The deletion that ${user} asked for is queued until ${queueing.record.expires}.`;
    events.emit(object, 'Normal', 'DeletionQueued', message);
  }
}
