import { until } from './until.ts';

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

/**
 * Waits until a terminating namespace is gone. After a refusal the namespace controller backs off for up to a minute, but it
 * comes back within 5 s of any change to the Namespace, so this keeps changing it. More attempts cannot end a deadlock.
 */
export function namespaceGone(cluster, name) {
  const check = async () => {
    if (!(await cluster.get(namespaceNamed(name)))) return true;
    await cluster.patch(namespaceNamed(name), {
      metadata: { annotations: { 'example.com/seen': String(Date.now()) } },
    });
    return false;
  };
  return until(check, { timeout: 100_000, interval: 2_000, what: `namespace ${name} is gone` });
}
