import type { FinalizerPolicyStatus } from '../../api/finalizer-policy.ts';
import { FINALIZER_POLICIES } from '../../api/names.ts';
import { unless } from '../../kube/errors.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { againAfter } from '../../kube/work-queue.ts';
import type { RuleBase } from '../../policy/rule.ts';
import type { ControllerContext } from '../context.ts';

/** For work that found its policy changed. The policy's watch event normally comes much sooner. */
export const POLICY_CHANGED = againAfter(2_000);

/** The policy's metadata as stored now, unless it has been edited or deleted since `rule` was seen. */
export async function unchangedPolicy(
  { cluster }: ControllerContext,
  { identity, object }: RuleBase,
): Promise<KubeObject | undefined> {
  const stored = await cluster.live().get(FINALIZER_POLICIES, identity, { metadataOnly: true });
  const isSame = stored?.metadata.uid === identity.uid && stored.metadata.generation === object.metadata.generation;
  return isSame ? stored : undefined;
}

export function statusOf(policy: KubeObject | undefined): FinalizerPolicyStatus {
  return (policy?.['status'] as FinalizerPolicyStatus | undefined) ?? {};
}

/** Merges in these fields alone, so that it cannot undo the Ready condition. Null removes a field. */
export async function patchStatus(
  { client }: ControllerContext,
  { identity }: RuleBase,
  status: Partial<Record<keyof FinalizerPolicyStatus, unknown>>,
): Promise<void> {
  await unless([404], client.mergePatch(FINALIZER_POLICIES, identity, { status }, { subresource: 'status' }));
}
