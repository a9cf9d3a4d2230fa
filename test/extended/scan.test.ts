// scan and check --live, on a cluster that has no Kubehold until the last tests.
import { writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { installKubehold } from '../../src/sandbox/installation.ts';
import { crd, until, useCluster } from '../support/cluster.ts';
import { answerOf, userWith } from '../support/commands.ts';
import { crdsOfPreset } from '../support/ecosystem-crds.ts';
import { core, LINGER, pod, podSpec, POD } from '../support/workloads.ts';

const cluster = useCluster({
  install: false,
  crds: [...['gateway-api', 'cert-manager'].flatMap(crdsOfPreset), crd('Gadget')],
});
const GATEWAY_API = 'gateway.networking.k8s.io/v1';
const GADGET = { apiVersion: 'example.com/v1', kind: 'Gadget' };

const title = ({ kind, namespace, name }) => `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
const danglingIn = ({ dangling }) => dangling.map(({ missing, holder }) => `${title(missing)} <- ${title(holder)}`);
const scan = (args = [], options = {}) => answerOf(cluster, ['scan', ...args], options);
const secretVolume = (secretName, optional) => ({ name: secretName, secret: { secretName, optional } });
const mounting = (name) => ({ volumes: [{ name: 'config', configMap: { name } }] });
const storage = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };

function object(apiVersion, kind, namespace, name, spec, metadata = {}) {
  return { apiVersion, kind, metadata: { namespace, name, ...metadata }, spec };
}

function workload(kind, name, spec, more = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: podSpec(spec) };
  return object('apps/v1', kind, 'shop', name, { selector: { matchLabels: labels }, template, ...more });
}

function policyFile(name, target, ...referencedBy) {
  const file = cluster.plane.workspace.path(`${name}.json`);
  const policy = object('kubehold.io/v1alpha1', 'DeletionPolicy', undefined, name, {
    target: { apiVersion: 'v1', ...target },
    referencedBy,
  });
  writeFileSync(file, JSON.stringify(policy, undefined, 2));
  return file;
}

beforeAll(async () => {
  for (const name of ['shop', 'edge', 'tidy']) await cluster.namespace({ name });
  const ephemeral = { name: 'scratch', ephemeral: { volumeClaimTemplate: { spec: storage } } };
  const routeTo = (...backendRefs) => ({ rules: [{ backendRefs: backendRefs.map((ref) => ({ port: 80, ...ref })) }] });
  await cluster.apply([
    core('Secret', 'shop', 'db', {}, { stringData: { password: 'hunter2' } }),
    core('Secret', 'shop', 'forgotten'),
    core('Secret', 'shop', 'sh.helm.release.v1.shop.v1', { labels: { owner: 'helm' } }),
    core('ConfigMap', 'shop', 'prices'),
    core('ConfigMap', 'tidy', 'settings'),
    core('ConfigMap', 'kube-system', 'spare'),
    core('Service', 'shop', 'web', {}, { spec: { clusterIP: 'None' } }),
    core('Service', 'shop', 'internal', {}, { spec: { clusterIP: 'None' } }),
    workload(
      'Deployment',
      'checkout',
      { volumes: [secretVolume('db'), secretVolume('tls'), secretVolume('extra', true)] },
      { replicas: 2 },
    ),
    workload('Deployment', 'web', mounting('old-prices'), { strategy: { type: 'Recreate' } }),
    workload(
      'StatefulSet',
      'db',
      { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'placeholder' } }] },
      { replicas: 0, volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: storage }] },
    ),
    pod('shop', 'done', mounting('of-a-finished-pod')),
    pod('shop', 'going', mounting('of-a-terminating-pod'), { finalizers: [LINGER] }),
    pod('shop', 'scratch', { volumes: [ephemeral] }),
    pod('tidy', 'app', mounting('settings')),
    core(
      'PersistentVolume',
      undefined,
      'disk',
      {},
      {
        spec: {
          accessModes: storage.accessModes,
          capacity: { storage: '1Gi' },
          storageClassName: 'manual',
          hostPath: { path: '/disk' },
        },
      },
    ),
    core(
      'PersistentVolumeClaim',
      'shop',
      'disk',
      {},
      { spec: { ...storage, storageClassName: 'manual', volumeName: 'disk' } },
    ),
    object(
      'networking.k8s.io/v1',
      'Ingress',
      'shop',
      'web',
      { defaultBackend: { service: { name: 'web', port: { number: 80 } } } },
      { annotations: { 'kubernetes.io/ingress.class': 'gce' } },
    ),
    object(
      GATEWAY_API,
      'HTTPRoute',
      'edge',
      'shop',
      routeTo({ name: 'web', namespace: 'shop' }, { name: 'api', namespace: 'shop' }),
    ),
    object('cert-manager.io/v1', 'ClusterIssuer', undefined, 'root', { ca: { secretName: 'root' } }),
    object(GADGET.apiVersion, 'Gadget', 'shop', 'lamp', { secret: 'forgotten', config: 'lamp-config' }),
  ]);
  await cluster.patch(pod('shop', 'done'), { status: { phase: 'Succeeded' } }, { subresource: 'status' });
  await cluster.delete(pod('shop', 'going'));
  const podsOf = (app) => cluster.list(POD, { namespace: 'shop', labelSelector: `app=${app}` });
  await until(async () => (await podsOf('checkout')).length === 2 && (await podsOf('web')).length === 1);
  // The rollout leaves a ReplicaSet that is scaled down and names what does not exist.
  await cluster.apply(workload('Deployment', 'web', mounting('prices'), { strategy: { type: 'Recreate' } }));
  await until(async () => {
    const pods = await podsOf('web');
    return pods.length === 1 && pods[0].spec.volumes[0].configMap.name === 'prices';
  });
});

describe('scan', () => {
  it('finds what dangles, what is unguarded, what has no known use, and the presets that fit', async () => {
    const answer = await scan();
    expect(answer).toMatchObject({ code: 1, installed: false, notChecked: [] });
    expect(answer.warnings).toEqual([
      expect.stringMatching(/ClusterIssuer's Secrets in cert-manager, which does not exist/),
    ]);
    expect(danglingIn(answer)).toEqual([
      'Secret shop/tls <- Deployment shop/checkout',
      'Service shop/api <- HTTPRoute edge/shop',
    ]);
    expect(answer.unguarded.map((each) => `${title(each.object)} <- ${title(each.holder)}`)).toEqual(
      expect.arrayContaining([
        'ConfigMap shop/prices <- Deployment shop/web',
        'PersistentVolume disk <- PersistentVolumeClaim shop/disk',
        'Secret shop/db <- Deployment shop/checkout',
        'Service shop/web <- HTTPRoute edge/shop',
      ]),
    );
    expect(answer.unused.map(title)).toEqual([
      'ClusterIssuer root',
      'PersistentVolumeClaim shop/disk',
      'Secret shop/forgotten',
    ]);
    expect(answer.presets).toMatchObject([
      { name: 'recommended', applied: false, guards: answer.unguarded.length - 1 },
      { name: 'cert-manager', applied: false, guards: 0 },
      { name: 'gateway-api', applied: false, guards: 1 },
    ]);
  });

  it('is short, and calls nothing safe to delete', async () => {
    const { stdout } = await cluster.kubehold(['scan']);
    expect(stdout.split('\n').length).toBeLessThan(45);
    expect(stdout).toContain(
      '└─ named by Deployment shop/checkout, in spec.template.spec.volumes[*].secret.secretName',
    );
    expect(stdout).toContain('They may still be needed');
    expect(stdout).toMatch(/kubectl apply -f \S+presets\/recommended.yaml/);
    expect(stdout).not.toMatch(/safe/i);
  });

  it('keeps to one namespace, but follows references into it and out of it', async () => {
    expect(await scan(['-n', 'tidy'])).toMatchObject({ code: 0, dangling: [], unused: [] });
    expect(danglingIn(await scan(['-n', 'edge']))).toEqual(['Service shop/api <- HTTPRoute edge/shop']);
    const shop = await scan(['-n', 'shop']);
    expect(danglingIn(shop)).toEqual(['Secret shop/tls <- Deployment shop/checkout']);
    expect(shop.unguarded.map((each) => title(each.object))).toContain('Service shop/web');
    expect(await cluster.kubehold(['scan', '-n', 'shpo'])).toMatchObject({
      code: 2,
      stderr: 'error: there is no Namespace shpo\n',
    });
  });

  it('takes more relations from files, but none that reads the data of a Secret', async () => {
    const files = [
      policyFile('secrets', { kind: 'Secret' }, { ...GADGET, paths: ['spec.secret'] }),
      policyFile('configs', { kind: 'ConfigMap' }, { ...GADGET, paths: ['spec.config'] }),
      policyFile('nosy', { kind: 'Secret' }, { ...GADGET, paths: ['spec.secret'], targetPath: 'data.password' }),
    ];
    const answer = await scan(['-f', ...files]);
    expect(danglingIn(answer)).toContain('ConfigMap shop/lamp-config <- Gadget shop/lamp');
    expect(answer.unused.map(title)).not.toContain('Secret shop/forgotten');
    expect(answer.notChecked).toEqual([expect.stringMatching(/^DeletionPolicy nosy: it reads more of a Secret than/)]);
  });

  it('reports a missing class unless a volume or the annotation does without it', async () => {
    const namespace = await cluster.namespace();
    onTestFinished(() => cluster.delete(core('Namespace', undefined, namespace)));
    const claim = (storageClassName) => ({
      metadata: { name: storageClassName },
      spec: { ...storage, storageClassName },
    });
    const set = workload('StatefulSet', 'db', {}, { replicas: 0, volumeClaimTemplates: [claim('manual')] });
    const defaultBackend = { resource: { apiGroup: 'example.com', kind: 'Bucket', name: 'site' } };
    await cluster.apply([
      core('PersistentVolumeClaim', namespace, 'pending', {}, { spec: claim('typo').spec }),
      { ...set, metadata: { namespace, name: 'db' } },
      object('networking.k8s.io/v1', 'Ingress', namespace, 'web', { ingressClassName: 'ngnix', defaultBackend }),
    ]);
    expect(danglingIn(await scan(['-n', namespace]))).toEqual([
      `IngressClass ngnix <- Ingress ${namespace}/web`,
      `StorageClass typo <- PersistentVolumeClaim ${namespace}/pending`,
    ]);
  });

  it('finds what dangles under any selector, and names a failing expression once, with or without targets', async () => {
    const selector = { matchExpressions: [{ key: 'tier', operator: 'In', values: ['a'] }] };
    const files = [
      policyFile('selected', { kind: 'ConfigMap', selector }, { ...GADGET, paths: ['spec.config'] }),
      policyFile('failing', { kind: 'LimitRange' }, { ...POD, expression: 'object.spec.no.such' }),
    ];
    const answer = await scan(['-n', 'shop', '-f', ...files]);
    expect(danglingIn(answer)).toContain('ConfigMap shop/lamp-config <- Gadget shop/lamp');
    expect(answer.notChecked).toEqual([
      expect.stringMatching(/^DeletionPolicy failing, for Pod shop\/\S+ and \d+ more: /),
    ]);
  });

  it('only reads, and asks for no more of a Secret than its metadata', async () => {
    const proxy = await cluster.proxy();
    const kubeconfig = await cluster.plane.writeKubeconfig('proxied.kubeconfig', await reader(), proxy.url);
    expect(await scan([], { kubeconfig })).toMatchObject({ code: 1, notChecked: [] });
    expect(proxy.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
    const forSecrets = proxy.requests.filter(({ path }) => path.includes('/secrets'));
    expect(forSecrets.length).toBeGreaterThan(0);
    for (const { headers } of forSecrets) expect(headers.accept).toContain('as=PartialObjectMetadata');
  });

  it('does not report what a deploy has mended between two lists', async () => {
    const proxy = await cluster.proxy();
    const token = await cluster.plane.serviceAccountToken('kube-system', 'reader');
    const kubeconfig = cluster.plane.writeKubeconfig('late.kubeconfig', token, proxy.url);
    // As if the ConfigMap had been made after its kind was listed, and before the Pods were.
    proxy.intercept(({ path }) =>
      path.endsWith('/configmaps') ? { code: 200, body: { metadata: {}, items: [] } } : undefined,
    );
    expect(await scan(['-n', 'tidy'], { kubeconfig })).toMatchObject({ code: 0, dangling: [] });
    expect(proxy.count(({ path }) => path.endsWith('/configmaps/settings'))).toBe(1);
  });

  async function reader() {
    await userWith(cluster, 'kube-system', 'reader', {
      global: [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list'] }],
    });
    return cluster.plane.serviceAccountToken('kube-system', 'reader');
  }

  it('names the kinds that it may not list, and concludes nothing from them', async () => {
    const global = [{ apiGroups: [''], resources: ['pods', 'configmaps'], verbs: ['list'] }];
    const answer = await scan([], { kubeconfig: await userWith(cluster, 'kube-system', 'limited', { global }) });
    expect(answer).toMatchObject({ code: 2, dangling: [], unused: [] });
    expect(answer.notChecked).toEqual([
      expect.stringMatching(/^what you may not list across the cluster: .*deployments.apps.*secrets/),
    ]);
  });
});

describe('check --live', () => {
  const check = (file, ...more) => answerOf(cluster, ['check', '-f', file, '--live', ...more]);

  it('shows what the files would hold, and the paths that match nothing', async () => {
    const file = policyFile(
      'live',
      { kind: 'Secret' },
      { ...GADGET, paths: ['spec.secret', 'spec.secrte'] },
      { apiVersion: 'apps/v1', kind: 'DaemonSet', paths: ['spec.template.spec.volumes[*].secret.secretName'] },
      { apiVersion: 'example.com/v1', kind: 'Gizmo', paths: ['spec.secret'] },
    );
    const answer = await check(file);
    expect(answer).toMatchObject({
      code: 0,
      holds: [{ object: { name: 'forgotten' }, holder: { name: 'lamp' }, refuses: true }],
      unmatched: [
        { path: 'spec.secrte', kind: 'Gadget', objects: 1, place: expect.stringMatching(/live.json:\d+:\d+$/) },
        { kind: 'DaemonSet', objects: 0 },
      ],
      warnings: [expect.stringContaining('the cluster does not serve Gizmo in example.com/v1')],
    });
    expect(await check(file, '-n', 'tidy')).toMatchObject({ code: 0, holds: [] });
  });

  it('tries a path in other namespaces too if it holds across them', async () => {
    const file = policyFile('across', { kind: 'Secret' }, { ...GADGET, paths: ['spec.secret'], scope: 'Cluster' });
    expect(await check(file, '-n', 'tidy')).toMatchObject({ code: 0, unmatched: [] });
  });

  it('counts apart what a policy under Warn would hold', async () => {
    const policy = object('kubehold.io/v1alpha1', 'DeletionPolicy', undefined, 'trial', {
      target: { apiVersion: 'v1', kind: 'Secret' },
      referencedBy: [{ ...GADGET, paths: ['spec.secret'] }],
      enforcement: 'Warn',
    });
    const { stdout } = await cluster.kubehold(['check', '-f', '-', '--live'], { input: JSON.stringify(policy) });
    expect(stdout).toMatch(/0 objects .* would be held now.\n1 more would be, but for Warn or Audit./);
  });

  it("checks paths into built-in kinds against the cluster's schema", async () => {
    const file = policyFile('slip', { kind: 'Secret' }, { ...POD, paths: ['spec.volumes[*].secret.name'] });
    expect(await check(file)).toMatchObject({
      code: 1,
      problems: [{ message: expect.stringContaining('spec.volumes[*].secret') }],
    });
  });
});

it('no longer calls unguarded what the offered command has guarded', async () => {
  const before = await scan();
  await installKubehold(cluster.plane);
  await cluster.serve();
  await until(async () => (await cluster.kubectl(before.presets[0].command.split(' ').slice(1))).code === 0);
  await cluster.applyPreset('recommended');
  const after = await scan();
  expect(after).toMatchObject({
    installed: true,
    presets: [{ applied: true }, { applied: false }, { applied: false, guards: 1 }],
  });
  expect(after.unguarded.map((each) => title(each.object))).toEqual(['Service shop/web']);

  const global = [{ apiGroups: [''], resources: ['pods'], verbs: ['list'] }];
  const kubeconfig = await userWith(cluster, 'kube-system', 'unaware', { global });
  expect((await cluster.kubehold(['scan'], { kubeconfig })).stdout).toContain('rules that you may not read');
});

it('uses a preset although one of its kinds is served only in an older version', async () => {
  const group = 'source.toolkit.fluxcd.io';
  await cluster.installCrds([
    crd('GitRepository', { group, names: { plural: 'gitrepositories' } }),
    crd('OCIRepository', { group, names: { plural: 'ocirepositories' }, versions: ['v1beta2'] }),
  ]);
  await cluster.create(object(`${group}/v1`, 'GitRepository', 'tidy', 'app', { secretRef: { name: 'git' } }));
  expect(danglingIn(await scan(['-n', 'tidy']))).toEqual(['Secret tidy/git <- GitRepository tidy/app']);
});
