import { FINALIZER_POLICIES, POLICY_FINALIZER } from '../../api/names.ts';
import { finalizersCarried } from '../../cleanup/steps.ts';
import { hasCode, messageOf } from '../../kube/errors.ts';
import { changeFinalizers } from '../../kube/finalizer-patch.ts';
import { describeObject, identityOf, isTerminating } from '../../kube/objects.ts';
import { againAfter, DONE, WorkQueue, type Outcome } from '../../kube/work-queue.ts';
import type { Rule } from '../../policy/compile.ts';
import type { FinalizerClaim } from '../../policy/finalizer-rule.ts';
import { isExcluded } from '../../views/snapshot.ts';
import type { ControllerContext } from '../context.ts';
import type { Registration } from '../registration/registration.ts';
import { claimOf, disown } from './disown.ts';
import { brief } from './progress.ts';
import { patchStatus, POLICY_CHANGED, statusOf, unchangedPolicy } from './stored-policy.ts';

/**
 * A write that was given the finalizer just before the webhook rule went may not be stored yet, and a second API
 * server follows a moment later. Both take milliseconds. The last sweep begins at least this long after the rule went.
 */
const SETTLE_MS = 2_000;

/** Objects written side by side, which share one read of the policies. */
const BATCH = 16;

/** Keeps a policy whose finalizer Kubehold owns from going before that finalizer is off every object. */
export function runPolicyRemoval(context: ControllerContext, registration: Registration): void {
  const { cluster, signal } = context;
  /** Lost with the process, which only starts the settling again. */
  const settlesAt = new Map<string, number>();
  const reconcile = async (uid: string): Promise<Outcome> => {
    const book = cluster.rules.book();
    const rule = book.get(uid);
    const claim = rule && claimOf(rule);
    if (!rule || !claim) {
      settlesAt.delete(uid);
      return DONE;
    }
    const isGuarded = rule.object.metadata.finalizers?.includes(POLICY_FINALIZER) ?? false;
    const owns = claim.owned && !book.conflicts.has(uid);
    if (!isTerminating(rule.object)) return isGuarded === owns ? DONE : guard(context, rule, owns);
    if (!isGuarded) return DONE;
    if (!owns) return guard(context, rule, false);

    // There is a readiness for this generation once the API server has stopped calling for the policy.
    const readiness = registration.readinessOf(rule);
    if (!readiness) return DONE;
    // A policy that never worked gave the name to no object. Those that carry it have it from somebody else.
    if (!readiness.usable && !readiness.enforced && !statusOf(rule.object).backfill) return guard(context, rule, false);

    const began = performance.now();
    const settledAt = settlesAt.get(uid) ?? began + SETTLE_MS;
    settlesAt.set(uid, settledAt);
    try {
      if (!(await sweep(context, rule, claim))) return POLICY_CHANGED;
    } catch (error) {
      const removal = brief(`The finalizer is not yet off every object: ${messageOf(error)}`);
      if (removal !== statusOf(rule.object).removal) await patchStatus(context, rule, { removal });
      throw error;
    }
    return began < settledAt ? againAfter(Math.max(settledAt - performance.now(), 0) + 1) : guard(context, rule, false);
  };
  // Retries soon enough that a role that comes back is noticed within 5 s.
  const queue = new WorkQueue({ ...context, name: 'policy-removal', concurrency: 8, longestRetryMs: 4_000, reconcile });
  const wake = (rule: Rule | undefined): void => {
    if (rule?.identity.kind === 'FinalizerPolicy') queue.add(rule.identity.uid);
  };
  registration.onReadiness(wake);
  cluster.rules.onChange((now, before) => {
    // Our own report of a failure must not cut the back-off short.
    if (statusOf(now?.object).removal === statusOf(before?.object).removal || !now || !before) wake(now ?? before);
  }, signal);
  cluster.rules.book().all.forEach(wake);
}

async function guard(context: ControllerContext, rule: Rule, wanted: boolean): Promise<Outcome> {
  const stored = await unchangedPolicy(context, rule);
  if (!stored) return POLICY_CHANGED;
  const change = { [wanted ? 'add' : 'remove']: [POLICY_FINALIZER] };
  await changeFinalizers(context.client, FINALIZER_POLICIES, stored, change);
  return DONE;
}

/** One pass over a consistent list. False if the policy has changed. Carries on past failures, then throws the first. */
async function sweep(context: ControllerContext, rule: Rule, claim: FinalizerClaim): Promise<boolean> {
  const { cluster, client, boundaries } = context;
  const resource = await cluster.live().resource(claim.target, { metadataOnly: true });
  if (!resource) return true;
  const whole =
    rule.type === 'finalizer' &&
    rule.nameExpression !== undefined &&
    !rule.metadataOnly &&
    resource.apiVersion === rule.target.apiVersion;
  const failures: string[] = [];
  try {
    for await (const { items } of client.pages(resource, { metadataOnly: !whole })) {
      const carriers = items.filter(
        (object) => !isExcluded(boundaries, object) && finalizersCarried(claim, object).length > 0,
      );
      for (let start = 0; start < carriers.length; start += BATCH) {
        const attempts = carriers.slice(start, start + BATCH).map((object) =>
          disown(context, rule, resource, { object, whole }).catch((error: unknown) => {
            failures.push(`${describeObject(identityOf(object))}: ${messageOf(error)}`);
            return true;
          }),
        );
        if ((await Promise.all(attempts)).includes(false)) return false;
      }
    }
  } catch (error) {
    // The kind, or this version of it, has been withdrawn since discovery.
    if (hasCode(error, 404)) cluster.discovery.invalidate();
    throw error;
  }
  if (failures.length > 0) throw new Error(failures.sort()[0]);
  return true;
}
