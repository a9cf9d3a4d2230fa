import { isRecord, kindKey, type Kind, type KubeObject, type Resource } from './objects.ts';

export function resource<const K extends string>(
  apiVersion: string,
  kind: K,
  plural: string,
  scope: 'Namespaced' | 'Cluster',
): Resource & { readonly kind: K } {
  return { apiVersion, kind, plural, namespaced: scope === 'Namespaced' };
}

/** Built-in resources that every supported cluster serves, so that using them needs no discovery. */

export const NAMESPACES = resource('v1', 'Namespace', 'namespaces', 'Cluster');
export const PODS = resource('v1', 'Pod', 'pods', 'Namespaced');
export const SECRETS = resource('v1', 'Secret', 'secrets', 'Namespaced');
export const SERVICE_ACCOUNTS = resource('v1', 'ServiceAccount', 'serviceaccounts', 'Namespaced');
export const EVENTS = resource('v1', 'Event', 'events', 'Namespaced');
export const LEASES = resource('coordination.k8s.io/v1', 'Lease', 'leases', 'Namespaced');
export const CLUSTER_ROLES = resource('rbac.authorization.k8s.io/v1', 'ClusterRole', 'clusterroles', 'Cluster');
export const API_SERVICES = resource('apiregistration.k8s.io/v1', 'APIService', 'apiservices', 'Cluster');
export const CRDS = resource(
  'apiextensions.k8s.io/v1',
  'CustomResourceDefinition',
  'customresourcedefinitions',
  'Cluster',
);
export const VALIDATING_WEBHOOKS = resource(
  'admissionregistration.k8s.io/v1',
  'ValidatingWebhookConfiguration',
  'validatingwebhookconfigurations',
  'Cluster',
);
export const MUTATING_WEBHOOKS = resource(
  'admissionregistration.k8s.io/v1',
  'MutatingWebhookConfiguration',
  'mutatingwebhookconfigurations',
  'Cluster',
);

export const NAMESPACE_NAME_LABEL = 'kubernetes.io/metadata.name';

/** The kind that a whole CRD defines, in no particular version. */
export function kindDefinedBy(crd: KubeObject): Kind {
  const { group, names } = isRecord(crd['spec']) ? crd['spec'] : {};
  return { apiVersion: `${String(group)}/*`, kind: String(isRecord(names) && names['kind']) };
}

export function isNamespace(kind: Kind): boolean {
  return kindKey(kind) === kindKey(NAMESPACES);
}

/** The API group in the name of a CRD or an APIService. */
export function groupInName(name: string): string {
  return name.slice(name.indexOf('.') + 1);
}

/** Unlike `kindKey`, it differs between the versions of a kind. */
export function versionedKindKey({ apiVersion, kind }: Kind): string {
  return `${apiVersion} ${kind}`;
}
