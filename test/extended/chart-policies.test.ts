// The policies of one release through its life, in this order. There is no kubelet, so the tests play its part.
import { writeFileSync } from 'node:fs';
import { beforeAll, expect, it } from 'vitest';
import { readInstallation } from '../../src/cli/session/installation.ts';
import { CRDS } from '../../src/kube/resources.ts';
import { packageFile } from '../../src/sandbox/package-files.ts';
import { outputOf } from '../../src/sandbox/run.ts';
import { RUNNING, setPods } from '../support/chart.ts';
import { KUBEHOLD_USER, until, useCluster } from '../support/cluster.ts';
import { core } from '../support/workloads.ts';

const cluster = useCluster({ install: false, crds: ['ResourceExport', 'ResourceImport'] });

const namespace = 'kubehold-system';
const named = (apiVersion, kind, name) => ({ apiVersion, kind, metadata: { namespace, name } });
const policy = (name, kind = 'DeletionPolicy') => named('kubehold.io/v1alpha1', kind, name);
const CONFIGURATION = named('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', 'kubehold');
const KARMADA = policy('karmada-resourcebinding', 'FinalizerPolicy');

const OWN_POLICY = {
  apiVersion: 'kubehold.io/v1alpha1',
  kind: 'DeletionPolicy',
  metadata: { name: 'own' },
  spec: { target: { apiVersion: 'v1', kind: 'ConfigMap', selector: { matchLabels: { own: 'yes' } } }, locked: true },
};
const PRESETS = { 'configmaps-in-use': true, karmada: true, 'antrea-resourceexport': true };

function helm(verb, values, ...args) {
  const file = cluster.plane.workspace.path('values.json');
  writeFileSync(file, JSON.stringify(values));
  return outputOf(
    cluster.helm([verb, 'kubehold', packageFile('manifests/chart'), '-n', namespace, '-f', file, ...args]),
  );
}

const installed = async () =>
  (await outputOf(cluster.kubectl(['get', 'kubehold', '-A', '-o', 'name']))).split('\n').filter(Boolean);

/** With `--wait`, as the manual says: a hook could otherwise run before its CRD is served. */
function install(values, ...args) {
  return Promise.all([helm('install', values, '--wait', ...args), setPods(cluster, 'webhook', 2, RUNNING)]);
}

let server;
let first;

beforeAll(async () => {
  await install({ presets: PRESETS, extraPolicies: [OWN_POLICY] }, '--create-namespace');
  server = await cluster.serve();
  await cluster.ready(OWN_POLICY);
  first = await installed();
});

it('waits quietly where the CRDs of a preset are absent', async () => {
  expect(await until(() => cluster.condition(KARMADA, 'Waiting'))).toMatchObject({
    status: 'True',
    reason: 'UnknownKind',
  });
  expect(await cluster.condition(KARMADA)).toBeUndefined();
  await until(async () => {
    const metrics = await (await fetch(`http://127.0.0.1:${server.opsPort}/metrics`)).text();
    expect(metrics).toContain('kubehold_rules{kind="FinalizerPolicy",ready="false"} 0');
    return true;
  });
});

it('upgrades with --wait to Deny and back, and removes an extra policy that was dropped', async () => {
  const twin = policy('configmaps-in-use-helm');
  const { metadata } = await cluster.get(twin);
  const waiting = ['--wait', '--timeout=45s'];
  await helm('upgrade', { presets: { ...PRESETS, 'configmaps-in-use': { enforcement: 'Deny' } } }, ...waiting);
  expect(await cluster.get(twin)).toMatchObject({ metadata: { uid: metadata.uid }, spec: { enforcement: 'Deny' } });
  expect(await cluster.get(OWN_POLICY)).toBeUndefined();
  await helm('upgrade', { presets: PRESETS }, ...waiting);
  expect((await cluster.get(twin)).spec.enforcement).toBe('Warn');
});

it('has its first policies again after a rollback to the first revision, made anew', async () => {
  const twin = await cluster.get(policy('configmaps-in-use-helm'));
  await outputOf(cluster.helm(['rollback', 'kubehold', '1', '-n', namespace]));
  expect(await installed()).toEqual(first);
  expect((await cluster.get(twin)).metadata.uid).not.toBe(twin.metadata.uid);
  await cluster.ready(OWN_POLICY);
});

it('backs off from a platform that keeps rewriting its selectors, reports that, and goes on guarding', async () => {
  expect((await cluster.get(CONFIGURATION)).metadata.annotations['admissions.enforcer/disabled']).toBe('true');
  const term = { key: 'kubernetes.azure.com/managedby', operator: 'NotIn', values: ['aks'] };
  const isEnforced = ({ namespaceSelector }) => namespaceSelector.matchExpressions?.at(-1).key === term.key;
  let edits = 0;
  const enforce = async () => {
    const { metadata, webhooks } = await cluster.get(CONFIGURATION);
    if (webhooks.every(isEnforced)) return;
    for (const { namespaceSelector } of webhooks) (namespaceSelector.matchExpressions ??= []).push(term);
    await cluster.patch(CONFIGURATION, { metadata: { resourceVersion: metadata.resourceVersion }, webhooks });
    edits++;
    expect((await readInstallation(cluster.client)).excludedNamespaces).toContain('kube-system');
  };
  const events = { apiVersion: 'v1', kind: 'Event' };
  const fieldSelector = 'reason=ConfigurationContested';
  const started = performance.now();
  const event = await until(async () => {
    await enforce();
    return edits >= 6 && (await cluster.list(events, { fieldSelector }))[0];
  });
  expect(event.message).toContain('Something keeps changing ValidatingWebhookConfiguration kubehold');
  // The fifth and sixth edits each follow a rewrite that had to wait, for 1 s and 2 s.
  expect(performance.now() - started).toBeGreaterThan(3000);
  await until(async () => (await readInstallation(cluster.client)).excludedNamespaces.includes('kube-system'));
  const locked = await cluster.create(core('ConfigMap', 'default', 'locked', { labels: { own: 'yes' } }));
  expect(await cluster.delete(locked)).toMatchObject({ code: 409 });
});

it('uninstalls at the first try, and leaves no policy that no upgrade had adopted', async () => {
  const uninstalled = cluster.helm(['uninstall', 'kubehold', '-n', namespace, '--timeout=60s']);
  const job = await until(() => cluster.get(named('batch/v1', 'Job', 'kubehold-uninstall')));
  const { serviceAccountName, containers } = job.spec.template.spec;
  const kubeconfig = await cluster.kubeconfigOf(namespace, serviceAccountName);
  await until(async () => (await cluster.delete(CONFIGURATION, { as: KUBEHOLD_USER, dryRun: true })).code === 200);
  const command = cluster.kubehold(containers[0].args, { kubeconfig });
  await until(async () => (await cluster.get(named('apps/v1', 'Deployment', 'kubehold'))).spec.replicas === 0);
  await server.stop();
  await outputOf(command);
  await setPods(cluster, 'uninstall', 1, { phase: 'Succeeded' });
  await outputOf(uninstalled);
  expect(await installed()).toEqual([]);
});

it('changes a policy in the upgrade that adopts it, also with the client-side apply of Helm 3', async () => {
  const definitions = await cluster.list(CRDS);
  for (const each of definitions.filter(({ spec }) => spec.group === 'kubehold.io')) {
    await cluster.delete(each);
    await cluster.gone(each);
  }
  await install({ presets: { 'configmaps-in-use': true, 'lock-by-label': true } }, '--server-side=false');
  const lock = await cluster.get(policy('lock-by-label-crds'));
  expect(lock.metadata.annotations).toHaveProperty(['helm.sh/hook']);
  await helm('upgrade', { presets: { 'configmaps-in-use': { enforcement: 'Deny' }, 'lock-by-label': true } });
  expect((await cluster.get(policy('configmaps-in-use-helm'))).spec.enforcement).toBe('Deny');
  expect((await cluster.get(lock)).metadata.uid).toBe(lock.metadata.uid);
});
