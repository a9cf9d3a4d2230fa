import { FIELD_MANAGER, type KubeClient } from '../../kube/client.ts';
import type { KubeObject, ManagedFieldsEntry, Resource } from '../../kube/objects.ts';
import { RESTORED_ANNOTATION } from '../deletions.ts';
import { fieldsAt, type Manifest } from './manifest.ts';

/** Creates the object, and never overwrites one: a namesake gives 409. */
export async function recreate(
  client: KubeClient,
  resource: Resource,
  manifest: Manifest,
  copy: KubeObject,
): Promise<KubeObject> {
  // Most objects have one manager, which did not use server-side apply. Under its name, one write does it all.
  const [only, ...others] = managersOf(copy);
  const isPlain = others.length === 0 && only?.operation === 'Update';
  const created = await client.create(resource, manifest, { fieldManager: isPlain ? only.manager : undefined });
  return returnFields(client, resource, created, copy);
}

/**
 * A creation makes its sender the manager of every field, with which the next server-side apply by Helm or kubectl
 * would conflict. This gives them back to the managers that they had. It does nothing once that has been done.
 */
export async function returnFields(
  client: KubeClient,
  resource: Resource,
  created: KubeObject,
  copy: KubeObject,
): Promise<KubeObject> {
  const managedFields = managersOf(copy);
  const isAsCreated = created.metadata.managedFields?.some(
    (entry) =>
      entry.manager === FIELD_MANAGER &&
      `f:${RESTORED_ANNOTATION}` in fieldsAt(entry.fieldsV1, 'f:metadata', 'f:annotations'),
  );
  if (managedFields.length === 0 || !isAsCreated) return created;
  // With no resourceVersion: its controller is busy with a new object, and takes its own fields again as it writes.
  return client.mergePatch(resource, created.metadata, { metadata: { uid: created.metadata.uid, managedFields } });
}

/** Without Kubehold's own entry, and those of the status, which is not restored. */
export function managersOf({ metadata }: KubeObject): ManagedFieldsEntry[] {
  const isOfStatus = (entry: object): boolean => 'subresource' in entry && entry.subresource === 'status';
  return (metadata.managedFields ?? []).filter((entry) => entry.manager !== FIELD_MANAGER && !isOfStatus(entry));
}
