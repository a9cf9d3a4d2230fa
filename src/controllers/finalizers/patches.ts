import { annotationPatch } from '../../kube/annotation-patch.ts';
import type { JsonPatchOperation } from '../../kube/client.ts';
import { finalizerPatch } from '../../kube/finalizer-patch.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { supersededNames, type FinalizerClaim } from '../../policy/finalizer-rule.ts';

/**
 * Gives a live target the finalizer, once, in place of its earlier names; empty if it has it so. Never send it for a
 * later version of the object: on one that has begun terminating, a swap would be a release. `spared` names stay.
 */
export function backfillPatch(
  claim: FinalizerClaim,
  object: KubeObject,
  spared: readonly string[] = [],
): JsonPatchOperation[] {
  const name = claim.nameFor(object);
  const remove = supersededNames(claim, object, name).filter((earlier) => !spared.includes(earlier));
  const finalizers = finalizerPatch(object, { add: [name], remove });
  const note = claim.nameAnnotation ? annotationPatch(object, { [claim.nameAnnotation]: name }) : [];
  if (finalizers.length > 0 || note.length === 0) return [...finalizers, ...note];
  return [{ op: 'test', path: '/metadata/uid', value: object.metadata.uid }, ...note];
}
