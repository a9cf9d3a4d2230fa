import type { JsonPatchOperation } from './client.ts';
import type { KubeObject } from './objects.ts';

/** Sets these annotations, or with undefined removes them. However stale `object` is, no other annotation is lost. */
export function annotationPatch(
  { metadata: { annotations } }: KubeObject,
  wanted: Readonly<Record<string, string | undefined>>,
): JsonPatchOperation[] {
  const map = '/metadata/annotations';
  const changes = Object.entries(wanted)
    .filter(([key, value]) => annotations?.[key] !== value)
    .map(([key, value]): JsonPatchOperation => {
      const path = `${map}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`;
      return value === undefined ? { op: 'remove', path } : { op: 'add', path, value };
    });
  if (annotations || changes.length === 0) return changes;
  // Null stands for an absent field.
  return [{ op: 'test', path: map, value: null }, { op: 'add', path: map, value: {} }, ...changes];
}
