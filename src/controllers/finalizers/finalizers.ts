import { isTerminating } from '../../kube/objects.ts';
import { DONE, WorkQueue, type Outcome } from '../../kube/work-queue.ts';
import type { Rule } from '../../policy/compile.ts';
import { isSameGeneration } from '../../policy/rule.ts';
import type { ControllerContext } from '../context.ts';
import type { Registration } from '../registration/registration.ts';
import { runBackfill } from './backfill.ts';
import { runCleanup } from './cleanup.ts';
import { OwnNamespace } from './own-namespace.ts';
import { runPolicyRemoval } from './policy-removal.ts';
import { Progress } from './progress.ts';
import { Targets, type ActivePolicy } from './targets.ts';

/** Runs all that FinalizerPolicies do besides injection: backfill, renaming, cleanup, and their own removal. */
export function runFinalizers(context: ControllerContext, registration: Registration): void {
  const { cluster, signal } = context;
  const targets = new Targets(context);
  const progress = new Progress(context, targets);
  runBackfill(context, targets, progress);
  runCleanup({ ...context, targets, progress, ownNamespace: new OwnNamespace(context, targets) });
  runPolicyRemoval(context, registration);

  const plan = async (): Promise<Outcome> => {
    const view = cluster.live();
    const active = cluster.rules
      .book()
      .finalizerPolicies.filter((rule) => !isTerminating(rule.object) && registration.readinessOf(rule)?.usable);
    const resolved = await Promise.allSettled(
      active.map(async (rule): Promise<ActivePolicy[]> => {
        const resource = await view.resource(rule.target);
        return resource ? [{ rule, resource }] : [];
      }),
    );
    targets.follow(resolved.flatMap((each) => (each.status === 'fulfilled' ? each.value : [])));
    for (const each of resolved) if (each.status === 'rejected') throw each.reason;
    return DONE;
  };
  const planner = new WorkQueue({ ...context, name: 'finalizer-targets', reconcile: plan });
  const replan = (rule: Rule | undefined): void => {
    if (rule?.identity.kind === 'FinalizerPolicy') planner.add();
  };
  registration.onReadiness(replan);
  cluster.rules.onChange((now, before) => isSameGeneration(now, before) || replan(now ?? before), signal);
}
