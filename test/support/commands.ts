// For tests of the command line.
import { expect } from 'vitest';

/** Options under which the program believes that a person is at the terminal, and gets this answer. */
export function answering(answer) {
  return { input: `${answer}\n`, env: { NODE_OPTIONS: '--import=data:text/javascript,process.stdin.isTTY=true' } };
}

/** Runs a command with `-o json`, and gives its answer with the exit code as `code`. */
export async function answerOf(cluster, args, options) {
  const { code, stdout, stderr } = await cluster.kubehold([...args, '-o', 'json'], options);
  expect(stdout, stderr).not.toBe('');
  return { code, ...JSON.parse(stdout) };
}

/** A kubeconfig for a new ServiceAccount with these RBAC rules in its namespace, and these across the cluster. */
export async function userWith(cluster, namespace, name, { local = [], global = [] }) {
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  await cluster.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name } });
  for (const [kind, rules, metadata] of [
    ['Role', local, { namespace, name }],
    ['ClusterRole', global, { name: `${namespace}-${name}` }],
  ]) {
    await cluster.create({ apiVersion, kind, metadata, rules });
    await cluster.create({
      apiVersion,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind, name: metadata.name },
      subjects: [{ kind: 'ServiceAccount', namespace, name }],
    });
  }
  return cluster.kubeconfigOf(namespace, name);
}

export function configMap(namespace, name, metadata = {}) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name, ...metadata } };
}

export function namespaceNamed(name) {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
}

export function ownedBy(...owners) {
  const references = owners.map(({ apiVersion, kind, metadata: { name, uid } }) => ({ apiVersion, kind, name, uid }));
  return { ownerReferences: references.map((reference) => ({ ...reference, blockOwnerDeletion: true })) };
}

/** Gives Gadgets with the label `cleaned` a finalizer, whose one step is about the ConfigMaps labelled with their name. */
export function cleanupPolicy(name, action, spec = {}) {
  return {
    apiVersion: 'kubehold.io/v1alpha1',
    kind: 'FinalizerPolicy',
    metadata: { name },
    spec: {
      target: { apiVersion: 'example.com/v1', kind: 'Gadget', selector: { matchLabels: { cleaned: name } } },
      finalizer: `example.com/${name}`,
      cleanup: [{ apiVersion: 'v1', kind: 'ConfigMap', paths: ['metadata.labels.gadget'], action }],
      ...spec,
    },
  };
}
