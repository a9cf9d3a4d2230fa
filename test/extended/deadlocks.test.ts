import { beforeAll, describe, expect, test } from 'vitest';
import { crd, until, useCluster } from '../support/cluster.ts';
import { answerOf, configMap, namespaceNamed } from '../support/commands.ts';
import {
  deletionPolicy,
  GADGET,
  gadget,
  ownedBy,
  recordOn,
  ref,
  rights,
  usage,
  WIDGET,
  widget,
  WIDGET_CRDS,
} from '../support/widgets.ts';

const cluster = useCluster({ crds: [...WIDGET_CRDS, crd('Tenant', { scope: 'Cluster' })] });
const ask = (...args) => answerOf(cluster, args);
const codeOf = async (object) => (await cluster.delete(object, { dryRun: true })).code;
const core = (kind) => ({ apiVersion: 'v1', kind });
const TENANT = { apiVersion: 'example.com/v1', kind: 'Tenant' };
const FINALIZED = { finalizers: ['example.com/children'] };
const CONTROLLED = { controller: true };
const LOCKED = { 'kubehold.io/locked': 'true' };
const STORAGE = { accessModes: ['ReadWriteOnce'], storageClassName: '' };
let server;

beforeAll(async () => {
  server = await cluster.serve();
  await cluster.grant([
    rights(['widgets', 'gadgets', 'tenants']),
    rights(['secrets', 'persistentvolumes', 'persistentvolumeclaims', 'pods'], undefined, ''),
  ]);
  const policies = await cluster.apply([
    deletionPolicy('widgets', {
      target: WIDGET,
      referencedBy: [
        { ...GADGET, paths: ['spec.widgets[*]'] },
        { ...TENANT, paths: ['spec.widget'] },
        { ...core('PersistentVolumeClaim'), paths: ['metadata.labels.widget'] },
        { ...core('Pod'), paths: ['metadata.labels.widget'] },
      ],
    }),
    deletionPolicy('secrets', {
      target: core('Secret'),
      referencedBy: [
        { ...core('PersistentVolume'), paths: ['spec.csi.nodeStageSecretRef'] },
        { ...GADGET, paths: ['metadata.labels.secret'] },
      ],
      replay: {},
    }),
    deletionPolicy('claims', {
      target: core('PersistentVolumeClaim'),
      referencedBy: [{ ...core('Secret'), paths: ['metadata.labels.claim'] }],
    }),
    deletionPolicy('locks', {
      target: { ...core('PersistentVolume'), selector: { matchLabels: LOCKED } },
      locked: true,
    }),
    {
      apiVersion: 'kubehold.io/v1alpha1',
      kind: 'FinalizerPolicy',
      metadata: { name: 'tenants' },
      spec: {
        target: { ...GADGET, selector: { matchLabels: { tenant: 'true' } } },
        finalizer: 'example.com/tenant',
        cleanup: [{ ...TENANT, paths: ['metadata.name'], action: 'Delete' }],
      },
    },
  ]);
  await Promise.all(policies.map((policy) => cluster.ready(policy)));
});

function claim(namespace, spec = {}, metadata = {}) {
  const resources = { requests: { storage: '1Gi' } };
  return {
    ...core('PersistentVolumeClaim'),
    metadata: { namespace, name: 'data', ...metadata },
    spec: { ...STORAGE, resources, ...spec },
  };
}

describe('a terminating owner', () => {
  async function family(flags, options = {}) {
    const namespace = await cluster.namespace();
    const parent = await cluster.create(gadget(namespace, 'parent', ['child', 'grandchild'], FINALIZED));
    const child = await cluster.create(widget(namespace, 'child', ownedBy(parent, flags)));
    const grandchild = await cluster.create(widget(namespace, 'grandchild', ownedBy(child, CONTROLLED)));
    expect(await codeOf(child)).toBe(409);
    await cluster.delete(parent, { propagationPolicy: 'Background', ...options });
    return { namespace, parent, child, grandchild };
  }

  test('does not hold what it controls, though others still do', async () => {
    const { namespace, child, grandchild } = await family(CONTROLLED);
    expect([await codeOf(child), await codeOf(grandchild)]).toEqual([200, 200]);
    await cluster.create(gadget(namespace, 'other', ['child']));
    expect(await codeOf(child)).toBe(409);
  });

  test('does not hold it through a Usage either', async () => {
    const namespace = await cluster.namespace();
    const parent = await cluster.create(gadget(namespace, 'parent', [], FINALIZED));
    const child = await cluster.create(widget(namespace, 'child', ownedBy(parent, CONTROLLED)));
    await cluster.ready(await cluster.create(usage(namespace, 'u', { of: ref(child), by: ref(parent) })));
    expect(await codeOf(child)).toBe(409);
    await cluster.delete(parent);
    expect(await codeOf(child)).toBe(200);
  });

  test('holds what it orphans', async () => {
    const { child } = await family(CONTROLLED, { propagationPolicy: 'Orphan' });
    // Not a dry run, which the API server does not review again when the garbage collector orphans the child meanwhile.
    expect((await cluster.delete(child)).code).toBe(409);
  });

  test('holds what it only owns, and stuck says so', async () => {
    const { namespace, child } = await family({});
    expect(await codeOf(child)).toBe(409);
    const [{ causes }] = (await ask('stuck', '-n', namespace)).objects;
    expect(causes).toEqual([expect.stringContaining(`it holds Widget ${namespace}/child, which it owns`)]);
  });
});

describe('a holder outside a namespace', () => {
  /** A Secret that is held by the volume of a claim beside it. */
  async function bound({ policy = 'Delete', labels, secretLabels, claimIn } = {}) {
    const name = await cluster.namespace();
    const secret = await cluster.create({
      ...core('Secret'),
      metadata: { namespace: name, name: 'key', labels: secretLabels },
    });
    const data = await cluster.create(claim(claimIn ?? name, { volumeName: name }));
    const volume = await cluster.create({
      ...core('PersistentVolume'),
      metadata: { name, labels },
      spec: {
        ...STORAGE,
        capacity: { storage: '1Gi' },
        persistentVolumeReclaimPolicy: policy,
        claimRef: { namespace: data.metadata.namespace, name: 'data', uid: data.metadata.uid },
        csi: { driver: 'csi.example.com', volumeHandle: name, nodeStageSecretRef: { namespace: name, name: 'key' } },
      },
    });
    await until(async () => (await cluster.get(volume)).status.phase === 'Bound');
    return { namespace: namespaceNamed(name), secret, data, volume };
  }

  test('that goes with its claim lets the deletion begin, and holds until it is gone', async () => {
    const { namespace, secret, data, volume } = await bound();
    expect(await ask('why', `namespace/${namespace.metadata.name}`)).toMatchObject({ state: 'free' });
    expect(await cluster.delete(namespace)).toMatchObject({ code: 200 });
    await cluster.gone(data);
    expect(await codeOf(secret)).toBe(409);
    // As the driver's provisioner would.
    await cluster.delete(volume);
    await cluster.gone(secret);
  });

  test.each([
    ['is retained', { policy: 'Retain' }],
    ['is locked', { labels: LOCKED }],
    ['has its claim elsewhere', { claimIn: 'default' }],
    ['has a claim that waits for the held object', { secretLabels: { claim: 'data' } }],
  ])('refuses the namespace if it %s', async (_, options) => {
    expect(await codeOf((await bound(options)).namespace)).toBe(409);
  });

  async function tenant(metadata = () => ({})) {
    const name = await cluster.namespace();
    const held = await cluster.create(widget(name, 'w'));
    const own = metadata(await cluster.get(namespaceNamed(name)));
    const holder = await cluster.create({
      ...TENANT,
      metadata: { name, ...own },
      spec: { widget: { namespace: name, name: 'w' } },
    });
    return { name, held, holder };
  }

  test('that a cleanup inside deletes lets the deletion begin', async () => {
    const { name, held, holder } = await tenant();
    expect(await codeOf(namespaceNamed(name))).toBe(409);
    await cluster.create(gadget(name, name, [], { labels: { tenant: 'true' } }));
    expect(await cluster.delete(namespaceNamed(name))).toMatchObject({ code: 200 });
    await Promise.all([holder, held].map((object) => cluster.gone(object)));
  });

  test('that the Namespace owns refuses it, being collected only afterwards', async () => {
    expect(await codeOf(namespaceNamed((await tenant(ownedBy)).name))).toBe(409);
  });
});

describe('why and stuck', () => {
  test('say that the garbage collector is being refused, which it is', async () => {
    const namespace = await cluster.namespace();
    const owner = await cluster.create(configMap(namespace, 'owner'));
    const garbage = await cluster.create(widget(namespace, 'garbage', ownedBy(owner)));
    const holder = await cluster.create(gadget(namespace, 'user', ['garbage']));
    expect(await ask('stuck', '-n', namespace)).toMatchObject({ code: 0, objects: [] });
    await cluster.delete(owner);
    const causes = [
      expect.stringMatching(/garbage collector is being refused: .*owner is gone. Lifting the hold deletes/),
    ];
    expect(await ask('why', 'widget/garbage', '-n', namespace)).toMatchObject({ state: 'held', causes });
    expect(await ask('stuck', '-n', namespace)).toMatchObject({
      code: 1,
      objects: [{ object: { name: 'garbage' }, causes }],
    });
    await cluster.delete(holder);
    await cluster.gone(garbage, { timeout: 90_000 });
  });

  test('mark the deletion of a claim as a loss of data, and offer it last', async () => {
    const namespace = await cluster.namespace();
    await cluster.apply([widget(namespace, 'w'), claim(namespace, {}, { labels: { widget: 'w' } })]);
    const { stdout } = await cluster.kubehold(['why', 'widget/w', '-n', namespace]);
    expect(stdout).toMatch(
      /hold override[^]*kubectl delete persistentvolumeclaim[^]*Destroys data: PersistentVolumeClaim/,
    );
    const { steps } = await ask('why', 'widget/w', '-n', namespace);
    expect(steps.map(({ destroys }) => destroys)).toEqual([expect.stringContaining('takes its volume along'), null]);
  });

  test('advise editing the controller of a holder, and waiting for one that is terminating', async () => {
    const namespace = await cluster.namespace();
    const top = await cluster.create(gadget(namespace, 'top'));
    const metadata = { namespace, name: 'p', labels: { widget: 'w' }, ...ownedBy(top, CONTROLLED), ...FINALIZED };
    const spec = { containers: [{ name: 'c', image: 'c' }] };
    const [, pod] = await cluster.apply([widget(namespace, 'w'), { ...core('Pod'), metadata, spec }]);
    const first = async () => (await ask('why', 'widget/w', '-n', namespace)).alternatives[0];
    expect(await first()).toMatchObject({
      way: 'edit',
      steps: [{ command: `kubectl edit gadget.example.com/top -n ${namespace}` }, {}],
    });
    await cluster.delete(pod);
    expect(await first()).toMatchObject({
      way: 'wait',
      steps: [{ command: `kubectl wait --for=delete pod/p -n ${namespace}` }, {}],
    });
  });

  test('warn of a lock label that nothing goes by, and of a reference that the scope ignores', async () => {
    const namespace = await cluster.namespace();
    const object = await cluster.create(widget(namespace, 'w', { labels: LOCKED }));
    await cluster.create(gadget('default', 'far', [{ namespace, name: 'w' }]));
    expect(await codeOf(object)).toBe(200);
    expect((await ask('why', 'widget/w', '-n', namespace)).warnings).toEqual([
      expect.stringContaining('has the label kubehold.io/locked, but no lock covers it'),
      expect.stringContaining('Gadget default/far refers to it from another namespace'),
    ]);
  });
});

test('the token controller takes a refusal for "already gone", and a replay finishes its deletion', async () => {
  const namespace = await cluster.namespace();
  const account = await cluster.create({ ...core('ServiceAccount'), metadata: { namespace, name: 'robot' } });
  const holder = await cluster.create(gadget(namespace, 'user', [], { labels: { secret: 'token' } }));
  const annotations = { 'kubernetes.io/service-account.name': 'robot' };
  const type = 'kubernetes.io/service-account-token';
  const token = await cluster.create({ ...core('Secret'), type, metadata: { namespace, name: 'token', annotations } });
  await until(async () => (await cluster.get(token)).data?.token);
  await cluster.delete(account);
  expect((await until(async () => recordOn(await cluster.get(token)))).user).toBe('system:kube-controller-manager');
  await cluster.delete(holder);
  await cluster.gone(token);
});

test('why and stuck name a webhook that nothing answers, with a switch that works', async () => {
  const object = await cluster.create(widget('default', 'unreachable'));
  await server.kill();
  expect(await codeOf(object)).toBe(500);
  const warning = expect.stringMatching(/^nothing answers Kubehold's webhook .*emergency switch: kubectl delete/);
  const { warnings } = await ask('why', 'widget/unreachable');
  expect(warnings).toContainEqual(warning);
  expect((await ask('stuck', '-n', 'default')).warnings).toContainEqual(warning);
  const text = warnings.find((each) => each.startsWith('nothing answers'));
  expect(text).not.toMatch(/\/(mutate|validate)\//);
  await cluster.kubectl(text.split('switch: kubectl ')[1].split(' '));
  await until(async () => (await codeOf(object)) === 200);
});
