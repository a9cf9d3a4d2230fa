import type { Enforced } from '../../api/fields.ts';
import { INSTALLATION_NAME } from '../../api/names.ts';
import type { Route } from '../../installation/hook-path.ts';
import { kindKey } from '../../kube/objects.ts';
import { PODS } from '../../kube/resources.ts';
import type { Rule } from '../../policy/compile.ts';
import type { Assessment, Problem } from './assessment.ts';
import { CONFIGURATIONS } from './publisher.ts';

/** Whether a rule is in force, as its status should say. */
export interface Readiness extends Problem {
  readonly ready: boolean;
  readonly enforced: Enforced | undefined;
  readonly enforcedTargets?: readonly Enforced[] | undefined;
  /** Whether Kubehold has all that it needs to act on the rule, even if the webhook is off. */
  readonly usable: boolean;
}

/** A rule, and what is registered for it. */
export interface Entry {
  readonly rule: Rule;
  readonly assessment: Assessment;
  readonly enforced?: Enforced | undefined;
  readonly enforcedTargets?: readonly Enforced[] | undefined;
}

/** Once the configurations of these routes have been seen in force. */
export function confirmedReadiness(entry: Entry, routes: readonly Route[]): Readiness {
  const { rule, assessment, enforced, enforcedTargets } = entry;
  const base = { enforced, enforcedTargets, usable: Boolean(assessment.usable) };
  const route = rule.identity.kind === 'FinalizerPolicy' ? 'mutate' : 'validate';
  const needed: Route[] = assessment.seals?.length ? [route, 'mutate'] : [route];
  const missing = needed.find((each) => !routes.includes(each));
  if (missing) {
    const message = `${CONFIGURATIONS[missing].kind} ${INSTALLATION_NAME} does not exist, so Kubehold is switched off. Install Kubehold again to switch it on.`;
    return { ...base, ready: false, reason: 'SwitchedOff', message };
  }
  if (assessment.problem) {
    const failsClosed = enforced && !assessment.usable && route === 'validate';
    const prefix = failsClosed ? 'It stays registered, and answers 503 where it cannot decide. ' : '';
    return { ...base, ready: false, ...assessment.problem, message: prefix + assessment.problem.message };
  }
  const leavesEvictions = 'evictions' in rule && !rule.evictions && enforced && kindKey(enforced) === kindKey(PODS);
  const note = leavesEvictions ? ' Evictions are not covered: set spec.evictions to refuse them too.' : '';
  return { ...base, ready: true, reason: 'Enforced', message: `In force.${note}${assessment.note ?? ''}` };
}
