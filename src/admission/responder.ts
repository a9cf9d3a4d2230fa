import type { Decision } from '../decisions/decision.ts';
import type { Route } from '../installation/hook-path.ts';
import type { Metrics } from '../reporting/metrics.ts';
import type { Call, Reporters, ReviewContext } from './backend.ts';
import { reportDecision } from './decision-report.ts';
import { verdictOn } from './deletion.ts';
import { undecided, type Verdict } from './verdict.ts';

/** What one sort of webhook makes of a decision, and of a review on which none could be made. */
export interface Responder {
  answer(call: Call, context: ReviewContext, decision: Decision, reporters: Reporters): Verdict | Promise<Verdict>;
  giveUp(problem: string, route: Route, metrics: Metrics): Verdict;
}

export const ENFORCING: Responder = {
  async answer(call, { cluster, authority }, decision, reporters) {
    const verdict = await verdictOn(call, cluster, decision);
    reportDecision(reporters, call, authority, decision);
    return verdict;
  },
  giveUp: (problem, route) =>
    undecided(`${problem} Nothing is ${route === 'validate' ? 'queued' : 'written'}. Try again.`),
};

/** For the rules under Warn and Audit. */
export const REPORTING: Responder = { ...ENFORCING, giveUp: (problem) => ({ allowed: true, warnings: [problem] }) };
