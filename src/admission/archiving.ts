import type { Decision } from '../decisions/decision.ts';
import { describeObject } from '../kube/objects.ts';
import { plainText } from '../reporting/text.ts';
import type { Call, Reporters, ReviewContext } from './backend.ts';
import { ENFORCING, type Responder } from './responder.ts';
import { ALLOWED, undecided, type Verdict } from './verdict.ts';

/** For the ArchivePolicies under Ignore. */
export const ARCHIVING: Responder = {
  answer,
  giveUp(problem, _route, metrics) {
    metrics.copy('missed');
    return { allowed: true, warnings: [`${problem} No copy is stored.`] };
  },
};

/** For those under Fail. */
export const MUST_ARCHIVE: Responder = {
  answer,
  giveUp(problem, route, metrics) {
    metrics.copy('refused');
    return ENFORCING.giveUp(problem, route, metrics);
  },
};

/** This is no verdict on the deletion, which another webhook may be refusing, so it is not logged or counted as one. */
function answer(
  { request }: Call,
  { authority }: ReviewContext,
  { object, archiving }: Decision,
  { audit, metrics }: Reporters,
): Verdict {
  if (!archiving || request.dryRun) return ALLOWED;
  const { rules, isRequired } = archiving;
  const { missed = [`${describeObject(object)} (the review did not come on the current webhook path)`] } = archiving;
  const outcome = missed.length === 0 ? 'stored' : isRequired ? 'refused' : 'missed';
  const titles = rules.map(({ title }) => title);
  metrics.copy(outcome);
  audit.info(
    {
      audit: 'copy',
      outcome,
      object,
      user: request.userInfo.username,
      request: request.uid,
      authentic: authority !== undefined,
      rules: titles,
      missed: missed.length > 0 ? missed : undefined,
    },
    `copy ${outcome}`,
  );
  if (outcome === 'stored') return ALLOWED;

  const problem = plainText(`Kubehold could not store a copy of ${missed.join('; ')}.`);
  authority?.events.emit(object, 'Warning', isRequired ? 'DeletionRefused' : 'CopyMissed', problem);
  if (outcome === 'missed') {
    const warnings = [`${problem} What has no copy cannot be restored.`];
    return { allowed: true, warnings, auditAnnotations: { 'copy-missed': problem } };
  }
  return undecided(
    `${problem}\n${plainText(`Under ${titles.join(', ')}, ${describeObject(object)} is not deleted without one.`)}\n` +
      'The deletion is not queued. Mend the cause and try again, or set failurePolicy: Ignore.',
  );
}
