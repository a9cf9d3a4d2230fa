import { isContainer } from '../../holds/containment.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { CRDS, isNamespace, kindDefinedBy } from '../../kube/resources.ts';
import type { Found } from './inventory.ts';
import type { Session } from './session.ts';

/** What is in a Namespace, or the objects of a CRD's kind. Nothing for any other object. */
export async function contentsOf({ inventory, examiner, view }: Session, object: KubeObject): Promise<Found[]> {
  if (!isContainer(object)) return [];
  if (isNamespace(object)) return inventory.contents(object.metadata.name);
  const crd = await examiner.attempt(`the objects of ${object.metadata.name}`, view.get(CRDS, object.metadata));
  const resource =
    crd && (await examiner.attempt(crd.metadata.name, view.resource(kindDefinedBy(crd), { metadataOnly: true })));
  return resource ? inventory.search({ resources: [resource] }) : [];
}
