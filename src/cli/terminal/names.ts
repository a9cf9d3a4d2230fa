import { describeObject, identityOf, type Identity, type KubeObject } from '../../kube/objects.ts';

/** How text names an object: `ConfigMap shop/prices`. */
export function titleOf(object: KubeObject): string {
  return describeObject(identityOf(object));
}

/** How `-o json|yaml` names an object. */
export function reference({ apiVersion, kind, namespace, name }: Identity): Identity {
  return { apiVersion, kind, ...(namespace && { namespace }), name };
}
