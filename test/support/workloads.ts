export const POD = { apiVersion: 'v1', kind: 'Pod' };

/** Keeps an object terminating until `release`. On a Pod it stands in for the kubelet's grace period. */
export const LINGER = 'example.com/linger';

export function core(kind, namespace, name, metadata = {}, fields = {}) {
  return { apiVersion: 'v1', kind, metadata: { namespace, name, ...metadata }, ...fields };
}

export function namespaceNamed(name) {
  return core('Namespace', undefined, name);
}

export function podSpec(spec = {}) {
  return { containers: [{ name: 'main', image: 'example.com/app' }], ...spec };
}

export function pod(namespace, name, spec = {}, metadata = {}) {
  return core('Pod', namespace, name, metadata, { spec: podSpec(spec) });
}

export function release(cluster, object) {
  return cluster.patch(object, { metadata: { finalizers: null } });
}
