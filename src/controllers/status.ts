import { isDeepStrictEqual } from 'node:util';
import type { RuleStatus } from '../api/fields.ts';
import { isUsageKind, RULE_RESOURCES, WAIT_FOR_CRDS_ANNOTATION } from '../api/names.ts';
import type { KubeClient } from '../kube/client.ts';
import { unless } from '../kube/errors.ts';
import { timestamp } from '../kube/time.ts';
import { againAfter, DONE, WorkQueue, type Outcome } from '../kube/work-queue.ts';
import type { Rule } from '../policy/compile.ts';
import type { ControllerContext } from './context.ts';
import { barrierCheck, withScopeWarning } from './large-scopes.ts';
import type { Readiness } from './registration/readiness.ts';
import type { Registration } from './registration/registration.ts';

/** Scopes grow without any change to a policy. Looking costs no API call, only a pass over the index's namespaces. */
const RECOUNT_MS = 5_000;

/**
 * Writes the readiness, and any other fields given, unless the status says all that already. The write is for this
 * version of the rule only: if there is a later one, its watch event brings the caller back.
 */
export async function writeStatus(client: KubeClient, rule: Rule, readiness: Readiness, fields = {}): Promise<void> {
  const stored = rule.object['status'] as RuleStatus | undefined;
  const observedGeneration = rule.object.metadata.generation ?? 0;
  const { ready, reason, message, enforced, enforcedTargets } = readiness;
  // Helm and Flux wait for a Ready that is not True, and `kubectl wait` for one that is absent.
  const waits = readiness.awaitsCrd && rule.object.metadata.annotations?.[WAIT_FOR_CRDS_ANNOTATION] === 'true';
  const type = waits ? 'Waiting' : 'Ready';
  const met = ready || waits ? 'True' : 'False';
  const before = stored?.conditions?.find((each) => each.type === type);
  const lastTransitionTime = before?.status === met ? before.lastTransitionTime : timestamp(Date.now());
  const condition = { type, status: met, reason, message, observedGeneration, lastTransitionTime };
  const status: unknown = JSON.parse(
    JSON.stringify({ ...stored, ...fields, observedGeneration, enforced, enforcedTargets, conditions: [condition] }),
  );
  if (isDeepStrictEqual(status, stored)) return;
  const resource = RULE_RESOURCES[rule.identity.kind];
  // Not a PUT: the rule may have been kept without its labels, whose field manager would then lose them.
  const patch = [
    { op: 'replace', path: '/metadata/resourceVersion', value: rule.object.metadata.resourceVersion },
    { op: 'add', path: '/status', value: status },
  ] as const;
  await unless([404, 409], client.jsonPatch(resource, rule.identity, patch, { subresource: 'status' }));
}

/** Keeps the Ready condition of every policy. Usages have a controller of their own. */
export function runPolicyStatus(context: ControllerContext, registration: Registration): void {
  const { cluster, client, boundaries, signal } = context;
  const sizes = { hints: cluster.hints, excludedNamespaces: boundaries.excludedNamespaces };
  const hasBarrier = barrierCheck(client);
  const reconcile = async (uid: string): Promise<Outcome> => {
    const rule = cluster.rules.book().get(uid);
    const readiness = rule && registration.readinessOf(rule);
    if (!rule || !readiness) return DONE;
    const warned = withScopeWarning(sizes, rule, readiness);
    await writeStatus(client, rule, warned === readiness || (await hasBarrier()) ? readiness : warned);
    return rule.type === 'deletion' && !rule.cached ? againAfter(RECOUNT_MS) : DONE;
  };
  const queue = new WorkQueue({ ...context, name: 'status', concurrency: 8, reconcile });
  const wake = (rule: Rule | undefined): void => {
    if (rule && !isUsageKind(rule.identity.kind)) queue.add(rule.identity.uid);
  };
  registration.onReadiness(wake);
  cluster.rules.onChange(wake, signal);
}
