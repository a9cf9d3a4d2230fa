import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { until, useCluster } from '../support/cluster.ts';
import { answerOf, configMap, namespaceNamed, ownedBy, userWith } from '../support/commands.ts';
import { READ, rights } from '../support/widgets.ts';

// Kubehold is not installed here.
const cluster = useCluster({ install: false });
const ask = (args, options) => answerOf(cluster, args, options);

async function terminating(namespace, name, finalizers, metadata = {}) {
  const object = await cluster.apply(configMap(namespace, name, { finalizers, ...metadata }));
  await cluster.delete(object);
  return object;
}

it('finds nothing in a fresh cluster, listing only metadata, in pages', async () => {
  const proxy = await cluster.proxy();
  await userWith(cluster, 'default', 'reader', { global: [rights(['*'], READ, '*')] });
  const token = await cluster.plane.serviceAccountToken('default', 'reader');
  const kubeconfig = cluster.plane.writeKubeconfig('proxied.kubeconfig', token, proxy.url);
  expect(await cluster.kubehold(['stuck'], { kubeconfig })).toMatchObject({
    code: 0,
    stdout: 'Nothing is terminating in the cluster.\n',
  });
  const lists = proxy.requests.filter(({ path, query }) => query.limit && !path.startsWith('/apis/kubehold.io/'));
  expect(lists.map(({ path }) => path)).toEqual(
    expect.arrayContaining(['/api/v1/secrets', '/apis/apps/v1/deployments']),
  );
  expect(lists.filter(({ headers }) => !headers.accept.includes('PartialObjectMetadataList'))).toEqual([]);
});

it('warns that releasing orphan deletes what was to be kept', async () => {
  const n = await cluster.namespace();
  const owner = await cluster.create(configMap(n, 'owner', { finalizers: ['orphan'] }));
  await cluster.create(configMap(n, 'kept', ownedBy(owner)));
  const { stdout } = await cluster.kubehold(['release', 'cm/owner', '-n', n, '--finalizer', 'orphan', '--dry-run']);
  expect(stdout).toMatch(/ConfigMap \S+\/kept[^]*will DELETE what it still owns/);
});

it('says whose finalizer it is and what it waits for, and releases only the one named', async () => {
  const n = await cluster.namespace();
  const owner = await cluster.create(configMap(n, 'owner'));
  const part = await terminating(n, 'part', ['example.com/backup', 'example.com/dns'], ownedBy(owner));
  await cluster.delete(owner, { propagationPolicy: 'Foreground' });
  const { code, stdout } = await cluster.kubehold(['stuck', '-n', n]);
  expect(stdout.replace(/for \d+s/g, 'for 1s')).toBe(`2 objects are terminating in namespace ${n}.

ConfigMap ${n}/owner, terminating for 1s
└─ finalizer foregroundDeletion (the garbage collector) waits for the objects that it owns to be deleted
   └─ ConfigMap ${n}/part

ConfigMap ${n}/part, terminating for 1s
├─ finalizer example.com/backup (added by test) waits for the controller of example.com to remove it
└─ finalizer example.com/dns (added by test) waits for the controller of example.com to remove it

If a finalizer's owner will not come back: kubectl hold release TYPE/NAME --finalizer NAME
`);
  expect(code).toBe(1);
  expect(await ask(['stuck', '--older-than', '5m'])).toMatchObject({ code: 0, objects: [] });
  expect(await ask(['why', 'cm/owner', '-n', n])).toMatchObject({
    code: 1,
    state: 'terminating',
    steps: [{ command: `kubectl hold why configmap/part -n ${n}` }],
  });

  const release = (name, ...flags) => cluster.kubehold(['release', 'cm/part', '-n', n, '--finalizer', name, ...flags]);
  expect((await release('example.com/bakup', '--yes')).stderr).toContain('did you mean example.com/backup?');
  expect(await release('example.com/backup')).toMatchObject({ code: 2 });
  expect((await release('example.com/backup', '--dry-run')).stdout).toContain('will still wait for example.com/dns');
  expect((await cluster.get(part)).metadata.finalizers).toHaveLength(2);
  expect(await release('example.com/backup', '--yes')).toMatchObject({ code: 0 });
  expect((await cluster.get(part)).metadata.finalizers).toEqual(['example.com/dns']);
  expect(await release('example.com/dns', '--yes')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('now gone'),
  });
  await cluster.gone(owner);
});

it('names the Pod that keeps a claim, and the kubelet that keeps the Pod', async () => {
  const metadata = { namespace: await cluster.namespace(), name: 'db' };
  const storage = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'db' } }];
  const spec = { nodeName: 'lost', containers: [{ name: 'db', image: 'db' }], volumes };
  await cluster.create({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'lost' } });
  const objects = await cluster.apply([
    { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata, spec: storage },
    { apiVersion: 'v1', kind: 'Pod', metadata, spec },
  ]);
  for (const object of objects) await cluster.delete(object);
  expect((await ask(['stuck', '-n', metadata.namespace])).objects).toMatchObject([
    { finalizers: [{ name: 'kubernetes.io/pvc-protection', objects: [{ object: { kind: 'Pod', name: 'db' } }] }] },
    { object: { kind: 'Pod' }, causes: [expect.stringContaining('kubelet')] },
  ]);
});

it('exits 2 when it may not list everything and finds nothing', async () => {
  const namespace = await cluster.namespace();
  const kubeconfig = await userWith(cluster, namespace, 'dev', { local: [rights(['configmaps'], READ, '')] });
  expect(await ask(['stuck', '-n', namespace], { kubeconfig })).toMatchObject({
    code: 2,
    notChecked: expect.arrayContaining([expect.stringMatching(/^what you may not list in .* secrets/)]),
  });
});

it('names a dead webhook, without its path', async () => {
  const dead = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(dead, 'listening');
  onTestFinished(() => dead.close());
  const namespace = await cluster.namespace();
  const object = await terminating(namespace, 'hooked', ['example.com/x'], { labels: { hooked: 'true' } });
  await cluster.create({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'dead' },
    webhooks: [
      {
        name: 'dead.example.com',
        clientConfig: { url: `https://127.0.0.1:${dead.address().port}/secret-path` },
        rules: [{ operations: ['UPDATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'] }],
        objectSelector: { matchLabels: { hooked: 'true' } },
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
      },
    ],
  });
  await until(() =>
    cluster.patch(object, {}, { dryRun: true }).then(
      () => false,
      () => true,
    ),
  );
  const [{ causes }] = (await ask(['stuck', '-n', namespace])).objects;
  expect(causes).toEqual([expect.stringContaining('failed calling webhook "dead.example.com"')]);
  expect(causes[0]).not.toContain('secret-path');
});

it('shows what remains in a namespace and a dead API service, and can finalize the namespace', async () => {
  const name = await cluster.namespace();
  const service = await cluster.create({
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: 'v1.dead.example.com' },
    spec: {
      group: 'dead.example.com',
      version: 'v1',
      service: { namespace: 'default', name: 'absent' },
      groupPriorityMinimum: 100,
      versionPriority: 1,
    },
  });
  await until(async () => (await cluster.get(service)).status.conditions[0].status === 'False');
  await terminating(name, 'left', ['example.com/x']);
  await cluster.delete(namespaceNamed(name));
  const { objects } = await ask(['stuck']);
  const report = objects.find(({ object }) => object.name === name);
  expect(report.causes).toEqual([expect.stringMatching(/^APIService v1.dead.example.com is down \(service\/absent/)]);
  expect(report.remaining).toContainEqual(
    expect.objectContaining({ finalizers: [expect.objectContaining({ name: 'example.com/x' })] }),
  );
  expect(objects.map(({ object }) => object.name)).not.toContain('left');

  const { stdout } = await cluster.kubehold(['release', `ns/${name}`, '--finalizer', 'kubernetes', '--yes']);
  expect(stdout).toContain(`ConfigMap ${name}/left`);
  await cluster.gone(namespaceNamed(name));
});
