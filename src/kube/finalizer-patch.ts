import type { JsonPatchOperation, KubeClient } from './client.ts';
import { hasCode, unless } from './errors.ts';
import { isTerminating, type KubeObject, type Resource } from './objects.ts';

export interface FinalizerChange {
  /** Each ends up present exactly once. Ignored on a terminating object, which cannot take a new finalizer. */
  readonly add?: readonly string[];
  /** Every copy of each is removed. */
  readonly remove?: readonly string[];
}

/** Each attempt loses only to another write of the finalizer list itself, so a few are plenty. */
const MAX_ATTEMPTS = 10;

/** The list after the change: the other entries keep their order. */
export function changedFinalizers(object: KubeObject, { add = [], remove = [] }: FinalizerChange): string[] {
  const kept = (object.metadata.finalizers ?? []).filter(
    (name, index, all) => !remove.includes(name) && !(add.includes(name) && all.indexOf(name) < index),
  );
  return isTerminating(object) ? kept : [...kept, ...new Set(add.filter((name) => !kept.includes(name)))];
}

/**
 * A patch that makes the change, or none if it is made already. However stale `object` is, the patch either fails
 * a `test` or leaves the others' entries as they are, and writes to other fields do not make it fail.
 */
export function finalizerPatch(object: KubeObject, change: FinalizerChange): JsonPatchOperation[] {
  const path = '/metadata/finalizers';
  const present = object.metadata.finalizers ?? [];
  const wanted = changedFinalizers(object, change);
  const added = wanted.filter((name) => !present.includes(name));
  const operations: JsonPatchOperation[] = [];
  if (added.length > 0) {
    // Only the whole list proves that nobody has added the name since. Null stands for an absent field.
    operations.push(
      { op: 'test', path, value: present.length > 0 ? present : null },
      { op: 'add', path, value: wanted },
    );
  } else {
    for (const [index, name] of [...present.entries()].reverse()) {
      const isSurplus = !wanted.includes(name) || (change.add?.includes(name) && present.indexOf(name) < index);
      if (isSurplus)
        operations.push(
          { op: 'test', path: `${path}/${index}`, value: name },
          { op: 'remove', path: `${path}/${index}` },
        );
    }
  }
  return operations.length > 0
    ? [{ op: 'test', path: '/metadata/uid', value: object.metadata.uid }, ...operations]
    : [];
}

/** Makes the change on the stored object with this UID. Returns it, or undefined if it is gone. */
export async function changeFinalizers(
  client: KubeClient,
  resource: Resource,
  object: KubeObject,
  change: FinalizerChange,
): Promise<KubeObject | undefined> {
  let current: KubeObject | undefined = object;
  for (let attempt = 1; current?.metadata.uid === object.metadata.uid; attempt++) {
    const patch = finalizerPatch(current, change);
    if (patch.length === 0) return current;
    try {
      const sentFor: string = current.metadata.resourceVersion;
      current = await unless([404], client.jsonPatch(resource, current.metadata, patch));
      // A removal passes although one of these names was added since we looked, so the answer is checked too.
      // If nothing was stored, a webhook has undone the change and would do so again.
      if (current?.metadata.resourceVersion === sentFor || attempt === MAX_ATTEMPTS) return current;
    } catch (error) {
      if (!hasCode(error, 422, 409) || attempt === MAX_ATTEMPTS) throw error;
      current = await client.get(resource, object.metadata, { metadataOnly: true });
    }
  }
  return undefined;
}
