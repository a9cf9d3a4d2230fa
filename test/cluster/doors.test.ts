import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { packageFile } from '../../src/sandbox/package-files.ts';
import { crd, until, useCluster } from '../support/cluster.ts';
import {
  deletionPolicy,
  GADGET,
  gadget,
  inNamespace,
  recordOn,
  ref,
  rights,
  usage,
  WIDGET,
  WIDGET_CRDS,
  widget,
  widgetPolicy,
} from '../support/widgets.ts';
import { core, namespaceNamed, POD, pod } from '../support/workloads.ts';

const DOOMED = ['Locked', 'Used', 'Reasoned', 'Chained', 'Slow'].map((kind) => crd(kind, { versions: ['v1', 'v2'] }));
const cluster = useCluster({ crds: [...WIDGET_CRDS, crd('Tower', { scope: 'Cluster' }), ...DOOMED] });
const TOWER = { apiVersion: 'example.com/v1', kind: 'Tower' };
let proxy;
let server;

beforeAll(async () => {
  await cluster.grant([rights(['*']), rights(['pods', 'configmaps'], undefined, '')]);
  proxy = await cluster.proxy();
  server = await cluster.serve({ proxy });
});

const enforce = async (rule) => cluster.ready(await cluster.create(rule));
const custom = (kind, namespace, name, spec = {}) => ({ ...widget(namespace, name, {}, spec), kind });
const crdOf = (kind) => DOOMED.find(({ spec }) => spec.names.kind === kind);
const lock = (namespace, target = {}) =>
  deletionPolicy(`lock-${namespace}`, {
    target: { ...WIDGET, namespaceSelector: inNamespace(namespace), ...target },
    locked: true,
  });

/** The container's deletion is refused, and neither it nor what is in it is written to. */
async function refusalOf(container, contents) {
  const versions = () =>
    Promise.all([container, ...contents].map(async (object) => (await cluster.get(object)).metadata.resourceVersion));
  const before = await versions();
  const { code, message } = await cluster.delete(container);
  expect({ code, message }).toMatchObject({ code: 409, message: expect.stringContaining('not queued') });
  expect(await versions()).toEqual(before);
  return message;
}

async function crowded() {
  const namespace = await cluster.namespace();
  const target = { apiVersion: 'example.com/v1', kind: 'Slow', namespaceSelector: inNamespace(namespace) };
  await enforce(deletionPolicy(namespace, { target, referencedBy: [{ ...TOWER, paths: ['spec.slow'] }] }));
  await Promise.all(Array.from({ length: 40 }, (_, index) => cluster.create(custom('Slow', namespace, `s${index}`))));
  return namespace;
}

it('reviews a namespace or a CRD with one read for each kind involved, however many objects there are', async () => {
  for (const container of [namespaceNamed(await crowded()), crdOf('Slow')]) {
    proxy.requests.length = 0;
    expect(await cluster.delete(container, { dryRun: true })).toMatchObject({ code: 200 });
    const reads = (pattern) => proxy.count(({ path, watch }) => !watch && pattern.test(path));
    expect([reads(/\/slows/), reads(/\/towers/), reads(/\/(configmaps|serviceaccounts)/)]).toEqual([1, 1, 0]);
  }
});

it.concurrent('could not decide on a namespace or a CRD when the API server does not answer in time', async () => {
  const namespace = await crowded();
  proxy.intercept(({ path, watch }) => (!watch && path.endsWith('/slows') ? new Promise(() => {}) : undefined));
  const answers = await Promise.all([cluster.delete(namespaceNamed(namespace)), cluster.delete(crdOf('Slow'))]);
  proxy.intercept(undefined);
  const undecided = { code: 503, message: expect.stringMatching(/could not decide.*DeletionPolicy.*in time/s) };
  expect(answers).toMatchObject([undecided, undecided]);
});

describe.concurrent('deleting a namespace', () => {
  async function inhabited() {
    const name = await cluster.namespace();
    const contents = [await cluster.create(widget(name, 'w')), await cluster.create(core('Secret', name, 'neighbour'))];
    return { name, held: contents[0], refusal: () => refusalOf(namespaceNamed(name), contents) };
  }

  it('is refused for a lock inside, and accepted once nothing is locked', async () => {
    const { name, held, refusal } = await inhabited();
    await cluster.patch(held, { metadata: { labels: { keep: 'yes' } } });
    await enforce(lock(name, { selector: { matchLabels: { keep: 'yes' } } }));
    const { code, message } = await cluster.delete(namespaceNamed(name));
    expect(code).toBe(409);
    expect(message).toContain(`Widget ${name}/w, held by a lock (DeletionPolicy lock-${name})`);
    await refusal();
    await cluster.patch(held, { metadata: { labels: null } });
    expect(await cluster.delete(namespaceNamed(name))).toMatchObject({ code: 200 });
  });

  it('is refused for a Usage that has only a reason, although that is inside too', async () => {
    const { name, held, refusal } = await inhabited();
    await enforce(usage(name, 'audit', { of: ref(held), reason: 'kept for the audit', replayDeletion: true }));
    expect(await refusal()).toMatch(
      new RegExp(`Widget ${name}/w, held by Usage ${name}/audit.*kept for the audit`, 's'),
    );
  });

  it('is refused for a referrer in another namespace, and not queued although the policy has replay', async () => {
    const [{ name, refusal }, other] = await Promise.all([inhabited(), cluster.namespace()]);
    const referencedBy = [{ ...GADGET, paths: ['spec.widgets[*]'], scope: 'Cluster' }];
    await enforce(widgetPolicy(name, { referencedBy, replay: {} }));
    await cluster.create(gadget(name, 'inside', [{ name: 'w' }]));
    const outside = await cluster.create(gadget(other, 'outside', [{ namespace: name, name: 'w' }]));
    const message = await refusal();
    expect(message).toContain(`Widget ${name}/w, held by Gadget ${other}/outside`);
    expect(message).not.toContain('/inside');
    await cluster.delete(outside);
    expect(await cluster.delete(namespaceNamed(name))).toMatchObject({ code: 200 });
  });

  it('is refused for a cluster-scoped referrer', async () => {
    const { name, refusal } = await inhabited();
    await enforce(widgetPolicy(name, { referencedBy: [{ ...TOWER, paths: ['spec.widget'] }] }));
    await cluster.create({ ...TOWER, metadata: { name }, spec: { widget: { namespace: name, name: 'w' } } });
    expect(await refusal()).toContain(`held by Tower ${name}`);
  });

  it('is refused for a Usage whose user is cluster-scoped', async () => {
    const { name, held, refusal } = await inhabited();
    const tower = await cluster.create({ ...TOWER, metadata: { name } });
    await enforce(usage(name, 'u', { of: ref(held), by: ref(tower) }));
    expect(await refusal()).toContain(`held by Tower ${name}`);
  });

  it('is refused for a Usage in another namespace, whose own namespace may go', async () => {
    const [{ name, held, refusal }, other] = await Promise.all([inhabited(), cluster.namespace()]);
    const user = await cluster.create(gadget(other, 'user'));
    await enforce(usage(other, 'u', { of: ref(held, { namespace: name }), by: ref(user) }));
    expect(await refusal()).toContain(`held by Gadget ${other}/user`);
    expect(await cluster.delete(namespaceNamed(other))).toMatchObject({ code: 200 });
  });

  it('is accepted when every hold is internal', async () => {
    const { name, held } = await inhabited();
    const user = await cluster.create(gadget(name, 'user', ['w']));
    await cluster.create({ ...gadget(name, 'unreadable'), spec: {} });
    await Promise.all([
      enforce(widgetPolicy(name, { referencedBy: [{ ...GADGET, expression: 'object.spec.widgets' }] })),
      enforce(
        deletionPolicy(`far-${name}`, { ...widgetPolicy(name).spec, referencedBy: [{ ...TOWER, paths: ['x'] }] }),
      ),
      enforce(usage(name, 'u', { of: ref(held), by: ref(user) })),
    ]);
    expect(await cluster.delete(held)).toMatchObject({ code: 409 });
    expect(await cluster.delete(namespaceNamed(name))).toMatchObject({ code: 200 });
  });
});

describe.concurrent('deleting a CRD', () => {
  const target = (kind) => ({ apiVersion: 'example.com/v2', kind });

  it('is refused while one of its objects is locked', async () => {
    const held = await cluster.create(custom('Locked', await cluster.namespace(), 'x', { keep: true }));
    await enforce(
      deletionPolicy('locked', { target: { ...target('Locked'), when: 'object.spec.keep' }, locked: true }),
    );
    expect(await refusalOf(crdOf('Locked'), [held])).toContain(`Locked ${held.metadata.namespace}/x, held by a lock`);
    await cluster.patch(held, { spec: { keep: false } });
    expect(await cluster.delete(crdOf('Locked'))).toMatchObject({ code: 200 });
  });

  it('is refused while an object of another kind holds one, and is not queued', async () => {
    const [namespace, other] = await Promise.all([cluster.namespace(), cluster.namespace()]);
    const held = await cluster.create(custom('Used', namespace, 'used'));
    const user = await cluster.create(gadget(namespace, 'user', ['used']));
    await cluster.create(gadget(other, 'stranger', ['used']));
    const referencedBy = [{ ...GADGET, paths: ['spec.widgets[*]'] }];
    await enforce(deletionPolicy('used', { target: target('Used'), referencedBy, replay: {} }));
    expect(await refusalOf(crdOf('Used'), [held])).toContain(
      `Used ${namespace}/used, held by Gadget ${namespace}/user`,
    );
    await cluster.delete(user);
    expect(await cluster.delete(crdOf('Used'))).toMatchObject({ code: 200 });
  });

  it('is refused for a Usage', async () => {
    const namespace = await cluster.namespace();
    const held = await cluster.create(custom('Reasoned', namespace, 'x'));
    const rule = await enforce(usage(namespace, 'u', { of: ref(held), reason: 'needed' }));
    expect(await refusalOf(crdOf('Reasoned'), [held])).toContain(`held by Usage ${namespace}/u`);
    await cluster.delete(rule);
    expect(await cluster.delete(crdOf('Reasoned'))).toMatchObject({ code: 200 });
  });

  it('is accepted when its objects hold only each other', async () => {
    const namespace = await cluster.namespace();
    const held = await cluster.create(custom('Chained', namespace, 'a'));
    await cluster.create(custom('Chained', namespace, 'b', { next: 'a' }));
    const referencedBy = [{ ...target('Chained'), paths: ['spec.next'] }];
    await enforce(deletionPolicy('chained', { target: target('Chained'), referencedBy }));
    expect(await cluster.delete(held)).toMatchObject({ code: 409 });
    expect(await cluster.delete(crdOf('Chained'))).toMatchObject({ code: 200 });
    await cluster.gone(crdOf('Chained'));
  });
});

describe('a collection delete', () => {
  it('stops at the first held object, and says so', async () => {
    const namespace = await cluster.namespace();
    await enforce(widgetPolicy(namespace));
    for (const name of ['a', 'b', 'c']) await cluster.create(widget(namespace, name));
    await cluster.create(gadget(namespace, 'user', ['b']));
    const path = `/apis/example.com/v1/namespaces/${namespace}/widgets`;
    await expect(cluster.client.request({ method: 'DELETE', path })).rejects.toThrow('collection delete stops here');
    expect((await cluster.list(WIDGET, { namespace })).map(({ metadata }) => metadata.name)).toEqual(['b', 'c']);
  });
});

describe('taking a label off', () => {
  it('frees the object, unless the policy in the manual pins the label', async () => {
    const namespace = await cluster.namespace();
    const labels = { 'kubehold.io/locked': 'true' };
    await enforce(lock(namespace, { selector: { matchLabels: labels } }));
    const held = await cluster.create(widget(namespace, 'w', { labels }));
    const relabel = (value, options) =>
      cluster.patch(held, { metadata: { labels: { 'kubehold.io/locked': value } } }, options);
    const as = 'dev';
    const kubectl = (line) => cluster.kubectl(line.split(' '));
    await kubectl(`create role dev -n ${namespace} --verb=patch --resource=widgets`);
    await kubectl(`create rolebinding dev -n ${namespace} --role=dev --user=dev`);
    expect(await cluster.delete(held)).toMatchObject({ code: 409 });
    await until(() => relabel(null, { as }));
    expect(await cluster.delete(held, { dryRun: true })).toMatchObject({ code: 200 });
    await relabel('true', { as });

    const page = readFileSync(packageFile('docs/protection.md'), 'utf8');
    const [, pin] = /```yaml\n(apiVersion: admissionregistration.*?)```/s.exec(page);
    const claim = await cluster.create(
      core(
        'PersistentVolumeClaim',
        namespace,
        'data',
        { labels },
        { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } },
      ),
    );
    await cluster.patch(namespaceNamed(namespace), { metadata: { labels } });
    await kubectl('create clusterrole editor --verb=patch --resource=pvc,pvc/status,namespaces');
    await kubectl('create clusterrolebinding editor --clusterrole=editor --user=dev');
    await cluster.apply(pin);
    const attempt = (object, changed, options = {}) =>
      cluster.patch(object, { metadata: { labels: changed } }, { as, dryRun: true, ...options }).then(
        () => 'accepted',
        (error) => (error.message.includes('ValidatingAdmissionPolicy') ? 'pinned' : error.message),
      );
    await until(async () => (await attempt(claim, null)) === 'pinned');
    expect(await attempt(claim, { 'kubehold.io/locked': 'false' })).toBe('pinned');
    expect(await attempt(claim, null, { subresource: 'status' })).toBe('pinned');
    expect(await attempt(namespaceNamed(namespace), { 'kubehold.io/locked': null })).toBe('pinned');
    expect(await attempt(claim, { team: 'shop' })).toBe('accepted');
    expect(await attempt(claim, null, { as: undefined })).toBe('accepted');
  });
});

describe('evicting a Pod', () => {
  const evict = ({ metadata: { namespace, name } }, deleteOptions) =>
    cluster.client
      .request({
        method: 'POST',
        path: `/api/v1/namespaces/${namespace}/pods/${name}/eviction`,
        body: { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { namespace, name }, deleteOptions },
      })
      .then(
        () => ({ code: 201 }),
        ({ code, message }) => ({ code, message }),
      );

  async function guardedPod(terms, spec = {}) {
    const namespace = await cluster.namespace();
    const labels = { role: 'primary' };
    const policy = await enforce(
      deletionPolicy(namespace, {
        target: { ...POD, selector: { matchLabels: labels }, namespaceSelector: inNamespace(namespace) },
        referencedBy: [{ ...GADGET, paths: ['spec.widgets[*]'] }],
        ...terms,
      }),
    );
    const user = await cluster.create(gadget(namespace, 'backup', ['db', 'other']));
    return { namespace, policy, user, held: await cluster.create(pod(namespace, 'db', spec, { labels })) };
  }

  it.concurrent("is answered with 429 by the Pod's labels, and never queued", async () => {
    const { namespace, policy, held } = await guardedPod({ evictions: true, replay: {} });
    expect((await cluster.condition(policy)).message).not.toContain('not covered');
    expect(await evict(held)).toMatchObject({
      code: 429,
      message: expect.stringContaining(`Gadget ${namespace}/backup`),
    });
    expect(recordOn(await cluster.get(held))).toBeUndefined();
    expect(await evict(await cluster.create(pod(namespace, 'other')))).toEqual({ code: 201 });
    expect(await evict(pod(namespace, 'absent'))).toMatchObject({ code: 404 });
  });

  it.concurrent('makes kubectl drain wait until the holder is gone', async () => {
    await cluster.create(core('Node', undefined, 'worker'));
    const { user, held } = await guardedPod({ evictions: true }, { nodeName: 'worker' });
    const drain = cluster.kubectl(['drain', 'worker', '--force', '--grace-period=0', '--timeout=60s']);
    await until(() => server.logs.some((line) => line.operation === 'EVICT' && line.object.uid === held.metadata.uid));
    expect((await cluster.get(held)).metadata.deletionTimestamp).toBeUndefined();
    await cluster.delete(user);
    expect(await drain).toMatchObject({ code: 0, stderr: expect.stringContaining('will retry') });
    expect(await cluster.get(held)).toBeUndefined();
  });

  it.concurrent('goes past a policy without evictions, whose status says so', async () => {
    const { policy, held } = await guardedPod({});
    expect((await cluster.condition(policy)).message).toContain('Evictions are not covered');
    expect(await cluster.delete(held)).toMatchObject({ code: 409 });
    expect(await evict(held)).toEqual({ code: 201 });
    expect(await cluster.get(held)).toBeUndefined();
  });

  it.concurrent('is refused by a Usage with evictions, and by no other', async () => {
    const namespace = await cluster.namespace();
    const [kept, loose] = await Promise.all(['kept', 'loose'].map((name) => cluster.create(pod(namespace, name))));
    await enforce(usage(namespace, 'kept', { of: ref(kept), reason: 'a migration runs', evictions: true }));
    const plain = await enforce(usage(namespace, 'loose', { of: ref(loose), reason: 'a migration runs' }));
    expect((await cluster.condition(plain)).message).toContain('Evictions are not covered');
    expect(await evict(kept)).toMatchObject({ code: 429, message: expect.stringContaining('a migration runs') });
    expect(await evict(loose)).toEqual({ code: 201 });
  });

  it('fails during an outage for every Pod in the guarded namespaces, and only there', async () => {
    const [{ namespace }, elsewhere] = await Promise.all([guardedPod({ evictions: true }), cluster.namespace()]);
    const pods = await Promise.all([namespace, elsewhere].map((home) => cluster.create(pod(home, 'unlabelled'))));
    await server.kill();
    expect(await Promise.all(pods.map((each) => evict(each)))).toMatchObject([{ code: 500 }, { code: 201 }]);
  });
});
