import { FOREGROUND_FINALIZER } from '../../holds/waiting.ts';
import { isTerminating, type KubeObject, type OwnerReference } from '../../kube/objects.ts';
import type { View } from '../../views/view.ts';

/** The garbage collector does not take an owner that it cannot look up for gone. */
export async function ownerOf(
  view: View,
  { metadata: { namespace } }: KubeObject,
  reference: OwnerReference,
): Promise<KubeObject | 'gone' | 'unresolvable'> {
  const resource = await view.resource(reference, { metadataOnly: true });
  if (!resource || (resource.namespaced && !namespace)) return 'unresolvable';
  const owner = await view.get(resource, { namespace, name: reference.name }, { metadataOnly: true });
  return owner?.metadata.uid === reference.uid ? owner : 'gone';
}

/** For a held object: that the garbage collector is trying to delete it, if that is certain. */
export async function refusedCollection(view: View, object: KubeObject): Promise<string[]> {
  const reads = (object.metadata.ownerReferences ?? []).map(async (reference) => {
    const owner = await ownerOf(view, object, reference).catch(() => 'unresolvable' as const);
    const title = `its owner ${reference.kind} ${reference.name}`;
    if (owner === 'gone') return `${title} is gone`;
    const waits =
      owner !== 'unresolvable' && isTerminating(owner) && owner.metadata.finalizers?.includes(FOREGROUND_FINALIZER);
    return waits ? `${title} is being deleted` : undefined;
  });
  const states = await Promise.all(reads);
  if (states.length === 0 || states.includes(undefined)) return [];
  return [
    `the garbage collector is being refused: ${states.join(', and ')}. Lifting the hold deletes the object; ` +
      'to keep it, first remove its metadata.ownerReferences',
  ];
}
