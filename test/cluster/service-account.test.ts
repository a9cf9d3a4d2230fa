// The modules that keep Kubehold's own objects (Lease, Secrets, Events) and patch finalizers, called directly
// with the shipped ServiceAccount's rights.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import tls from 'node:tls';
import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { encodeKeyring } from '../../src/installation/certificates/keyring.ts';
import { openManagedCertificates } from '../../src/installation/certificates/managed.ts';
import { chainsTo, covers, parseCertificates } from '../../src/installation/certificates/pem.ts';
import { repair } from '../../src/installation/certificates/renewal.ts';
import { openSigningKey } from '../../src/installation/signing-key.ts';
import { changeFinalizers, finalizerPatch } from '../../src/kube/finalizer-patch.ts';
import { leadWhileElected } from '../../src/kube/lease.ts';
import { identityOf } from '../../src/kube/objects.ts';
import { Events } from '../../src/reporting/events.ts';
import { crd, until, useCluster } from '../support/cluster.ts';
import { recordingLog, soon, testLifetime, watchContext } from '../support/in-process.ts';
import { connectAsKubehold } from '../support/service-account.ts';

const namespace = 'kubehold-system';
const DAY = 86_400_000;
const cluster = useCluster({ crds: [crd('Widget')] });
const secret = (name) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name } });
const base64 = (value) => Buffer.from(value).toString('base64');
let client;
let proxy;

beforeAll(async () => {
  ({ client, proxy } = await connectAsKubehold(cluster));
});

beforeEach(() => {
  proxy.reset();
  proxy.requests.length = 0;
});

describe('the Lease', () => {
  const lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { namespace, name: 'kubehold' } };
  beforeEach(() => cluster.delete(lease));

  function join(history, identity, durationMs, through = client) {
    const lifetime = testLifetime();
    const options = { namespace, name: 'kubehold', identity, durationMs, log: recordingLog().log };
    const done = leadWhileElected({ ...options, client: through, signal: lifetime.signal }, async (term) => {
      history.push(`${identity} leads`);
      await once(term, 'abort');
      history.push(`${identity} ends`);
    });
    const stop = () => {
      lifetime.abort();
      return done;
    };
    onTestFinished(stop);
    return stop;
  }

  test('goes to one of those who start together, and is handed on at shutdown', async () => {
    const history = [];
    const stops = { a: join(history, 'a', 600_000), b: join(history, 'b', 600_000) };
    const [first] = await until(() => history[0]);
    const second = first === 'a' ? 'b' : 'a';
    await stops[first]();
    await soon(() => expect(history).toEqual([`${first} leads`, `${first} ends`, `${second} leads`]));
    const { spec } = await cluster.get(lease);
    expect(spec).toMatchObject({ holderIdentity: second, leaseDurationSeconds: 600, leaseTransitions: 1 });
  });

  test('is taken at once by a restarted holder', async () => {
    await cluster.create({ ...lease, spec: { holderIdentity: 'a', leaseDurationSeconds: 600 } });
    const history = [];
    join(history, 'a', 600_000);
    await soon(() => expect(history).toEqual(['a leads']));
  });

  test('is lost by a leader whose renewals hang, before its rival leads', async () => {
    const history = [];
    join(history, 'a', 2_000);
    await soon(() => expect(proxy.count(({ method }) => method === 'PUT')).toBeGreaterThan(0));
    proxy.intercept(() => new Promise(() => undefined));
    join(history, 'b', 600_000, cluster.client);
    await soon(() => expect(history.slice(-2)).toEqual(['a ends', 'b leads']));
    proxy.reset();
  });
});

describe('managed certificates', () => {
  const stored = secret('kubehold-tls');
  const terms = { namespace, hosts: ['localhost'], lifetimeMs: 90 * DAY, caLifetimeMs: 3_650 * DAY };
  const open = (options, context = watchContext(client)) => openManagedCertificates(context, { ...terms, ...options });
  const bundleOf = (source) => parseCertificates(source.current().caBundle, 'bundle');
  const ask = (value) => cluster.patch(stored, { metadata: { annotations: { 'kubehold.io/renew': value } } });
  const lead = (source, isTrusted) => {
    const term = testLifetime();
    source.renewWhileLeader(term.signal, isTrusted);
    return term;
  };
  beforeEach(() => cluster.delete(stored));

  test('replicas that start together agree on one CA and on a certificate for all their hosts', async () => {
    const hosts = ['kubehold.kubehold-system.svc', '127.0.0.1', 'localhost'];
    const replicas = await Promise.all(hosts.map((host) => open({ hosts: [host] })));
    expect(new Set(replicas.map((replica) => replica.current().caBundle)).size).toBe(1);
    await soon(() => expect(new Set(replicas.map((replica) => replica.current().cert)).size).toBe(1));
    const { cert, key, caBundle } = replicas[0].current();
    expect(covers(parseCertificates(cert, 'cert')[0], hosts)).toBe(true);

    const server = tls.createServer({ cert, key }, (socket) => socket.end());
    onTestFinished(() => void server.close());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const socket = tls.connect({ host: '127.0.0.1', port: server.address().port, ca: caBundle });
    await once(socket.resume(), 'secureConnect');
    expect(socket.authorized).toBe(true);
  });

  test('a deleted or damaged Secret comes back as it was, and what is served never changes', async () => {
    const replicas = await Promise.all([open(), open()]);
    const { data } = await cluster.get(stored);
    let changes = 0;
    for (const replica of replicas) replica.onChange(() => changes++);
    for (const harm of [
      () => cluster.delete(stored),
      () => cluster.patch(stored, { data: { 'signer.key': base64('junk') } }),
      () => cluster.patch(stored, { data: { 'tls.crt': null } }),
      () => cluster.patch(stored, { data: { 'ca.crt': base64('junk') } }),
    ]) {
      await harm();
      await soon(async () => expect((await cluster.get(stored))?.data).toEqual(data));
    }
    expect(changes).toBe(0);
  });

  test('an expired pair is replaced before the start completes', async () => {
    await cluster.create({ ...stored, data: encodeKeyring(await repair(undefined, terms, Date.now() - 4_000 * DAY)) });
    const source = await open();
    expect(source.current().expiresAt).toBeGreaterThan(Date.now() + 89 * DAY);
    expect((await cluster.get(stored)).data['tls.crt']).toBe(base64(source.current().cert));
  });

  test('annotations force a renewal and a rotation, which waits for trust and outlives its leader', async () => {
    const [first, second] = await Promise.all([open(), open()]);
    const original = first.current();
    let questions = 0;
    const term = lead(first, () => ++questions < 0);

    await ask('everything');
    await soon(async () => expect((await cluster.get(stored)).metadata.annotations).toBeUndefined());
    expect(first.current()).toBe(original);
    await ask('certificate');
    await soon(() => expect(second.current().cert).not.toBe(original.cert));
    expect(second.current().caBundle).toBe(original.caBundle);

    const { cert } = second.current();
    await ask('ca');
    await soon(() => expect([bundleOf(first).length, bundleOf(second).length]).toEqual([2, 2]));
    const [, next] = bundleOf(second);
    const waitForQuestions = (count) => soon(() => expect(questions).toBeGreaterThanOrEqual(count));
    await waitForQuestions(questions + 3);
    proxy.requests.length = 0;
    await waitForQuestions(questions + 3);
    expect([second.current().cert, proxy.requests]).toEqual([cert, []]);

    term.abort();
    lead(await open({ lifetimeMs: 3_000 }), (bundle) => bundle.includes(next.toString()));
    await soon(() => expect(second.current().caBundle).toBe(next.toString()));
    expect(chainsTo(second.current(), [next])).toBe(true);
  });

  test('with lifetimes of seconds, a replica always serves what the registered bundle accepts', async () => {
    const short = { lifetimeMs: 3_000, caLifetimeMs: 6_000 };
    const [leader, follower] = await Promise.all([open(short), open(short)]);
    const original = leader.current().caBundle;
    const states = [];
    for (const replica of [leader, follower]) {
      replica.onChange(() =>
        states.push([follower.current(), leader.current()].map((each) => chainsTo(each, bundleOf(leader)))),
      );
    }
    lead(leader, () => true);
    await soon(() => expect(follower.current().caBundle).not.toContain(original));
    expect(states.length).toBeGreaterThanOrEqual(4);
    expect(states.flat()).not.toContain(false);
  });

  test('a namespace without rights gives an error that names the Secret', async () => {
    await expect(open({ namespace: 'default' })).rejects.toThrow(
      /cannot use Secret default\/kubehold-tls: .*forbidden/,
    );
  });
});

describe('the signing key', () => {
  const stored = secret('kubehold-signing-key');
  beforeEach(() => cluster.delete(stored));

  test('is agreed on, put back when deleted, replaced by an operator, and never made short', async () => {
    const contexts = [1, 2, 3].map(() => watchContext(client));
    const replicas = await Promise.all(contexts.map((context) => openSigningKey(context, namespace)));
    const expectAll = (key) => expect(replicas.map((replica) => replica.current())).toEqual([key, key, key]);
    const original = replicas[0].current();
    expect(original).toHaveLength(32);
    expectAll(original);

    await cluster.delete(stored);
    await soon(async () => expect((await cluster.get(stored))?.data).toEqual({ key: base64(original) }));

    const replacement = randomBytes(48);
    await cluster.patch(stored, { data: { key: base64(replacement) } });
    await soon(() => expectAll(replacement));

    await cluster.patch(stored, { data: { key: base64('short') } });
    await soon(() => expect(contexts.every(({ lines }) => lines.some(({ level }) => level === 50))).toBe(true));
    expectAll(replacement);
    await expect(openSigningKey(watchContext(client), namespace)).rejects.toThrow('"key" has 5 bytes');
  });

  test('is read from a Secret in the stored format, without a write', async () => {
    const key = randomBytes(32);
    await cluster.create({ ...stored, type: 'Opaque', data: { key: base64(key) } });
    expect((await openSigningKey(watchContext(client), namespace)).current()).toEqual(key);
    expect(proxy.count(({ method }) => method !== 'GET')).toBe(0);
  });
});

describe('Events', () => {
  test.each([
    ['v1', 'ConfigMap', `${'a'.repeat(199)}.${'b'.repeat(53)}`],
    ['rbac.authorization.k8s.io/v1', 'Role', 'Shop:Reader'],
    ['v1', 'Node', 'cluster-scoped'],
    ['example.com/v1', 'Widget', 'custom'],
  ])('on a %s %s take one request and can be found', async (apiVersion, kind, name) => {
    const object = await cluster.create({ apiVersion, kind, metadata: { name } });
    const events = new Events(client, recordingLog().log);
    for (let review = 0; review < 2; review++) events.emit(identityOf(object), 'Warning', 'Refused', 'é'.repeat(2_000));
    const fieldSelector = `involvedObject.uid=${object.metadata.uid},reason=Refused`;
    await until(async () => (await cluster.list({ apiVersion: 'v1', kind: 'Event' }, { fieldSelector })).length);
    // kubectl describes a Role without its Events.
    const command = kind === 'Role' ? ['events', '--for', `role/${name}`] : ['describe', kind, name];
    expect((await cluster.kubectl(command)).stdout).toMatch(/Warning +Refused .*é\.\.\./);
    expect(proxy.requests).toHaveLength(1);
  });

  test('in a terminating namespace are dropped without a warning', async () => {
    const doomed = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'doomed', finalizers: ['example.com/a'] } };
    await cluster.delete(await cluster.create(doomed));
    const { log, lines } = recordingLog();
    const events = new Events(client, log);
    let attempt = 0;
    // The API server learns of the deletion through a cache of its own.
    await until(() => {
      events.emit(
        { apiVersion: 'v1', kind: 'Pod', namespace: 'doomed', name: `p${attempt++}` },
        'Normal',
        'Queued',
        '',
      );
      return lines.length > 0;
    });
    expect(lines[0]).toMatchObject({ level: 20, cause: expect.stringContaining('being terminated') });
  });
});

describe.each([
  ['v1', 'ConfigMap', ''],
  ['example.com/v1', 'Widget', 'example.com'],
])('finalizer patches on a %s %s', (apiVersion, kind, group) => {
  const ours = 'kubehold.io/ours';
  const theirs = 'example.com/theirs';
  const create = (name) => cluster.create({ apiVersion, kind, metadata: { name } });
  let resource;
  beforeAll(async () => {
    resource = await cluster.resource({ apiVersion, kind });
    await cluster.grant([{ apiGroups: [group], resources: [resource.plural], verbs: ['get', 'patch'] }]);
  });

  test('the test of an absent list passes only while it is absent', async () => {
    const object = await create('absent');
    const patch = finalizerPatch(object, { add: [ours] });
    await cluster.patch(object, { metadata: { finalizers: [theirs] } });
    await expect(client.jsonPatch(resource, object.metadata, patch)).rejects.toMatchObject({ code: 422 });
    await cluster.patch(object, [{ op: 'remove', path: '/metadata/finalizers/0' }]);
    expect((await client.jsonPatch(resource, object.metadata, patch)).metadata.finalizers).toEqual([ours]);
  });

  test('a stale copy still adds and releases, and a namesake is left alone', async () => {
    const stale = await create('stale');
    await cluster.patch(stale, { metadata: { finalizers: [theirs] } });
    const added = await changeFinalizers(client, resource, stale, { add: [ours] });
    expect(added.metadata.finalizers).toEqual([theirs, ours]);
    await cluster.delete(stale);
    await cluster.patch(stale, { metadata: { finalizers: [ours] } });
    await changeFinalizers(client, resource, added, { remove: [ours] });
    expect(await cluster.get(stale)).toBeUndefined();

    const namesake = await create('stale');
    expect(await changeFinalizers(client, resource, stale, { add: [ours] })).toBeUndefined();
    expect(await cluster.get(stale)).toEqual(namesake);
  });
});
