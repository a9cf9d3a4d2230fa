import { writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { crd, until, useCluster } from '../support/cluster.ts';
import { clientIdentity, ops, post, registered, reviewOf, VALIDATING } from '../support/reviews.ts';
import {
  deletionPolicy,
  gadget,
  GADGET,
  inNamespace,
  READ,
  recordOn,
  rights,
  WIDGET,
  widget,
  WIDGET_CRDS,
  widgetPolicy,
} from '../support/widgets.ts';

const cluster = useCluster({ crds: WIDGET_CRDS });
const tokens = new Set();
let server;
let proxy;
let namespace;
let retired;

async function current() {
  const now = await registered(cluster);
  tokens.add(now.token);
  return now;
}

const rotatedFrom = ({ token }) => until(async () => (await current()).token !== token, { what: 'the path rotates' });

async function held(name, metadata = {}) {
  await cluster.create(gadget(namespace, name, [name]));
  return cluster.create(widget(namespace, name, metadata));
}

beforeAll(async () => {
  proxy = await cluster.proxy();
  server = await cluster.serve({ proxy, args: ['--log-level', 'debug'] });
  namespace = await cluster.namespace();
  await cluster.grant([rights(['widgets']), rights(['gadgets'], READ)]);
  const selected = (labels) => ({ ...WIDGET, selector: { matchLabels: labels } });
  const policies = await cluster.apply([
    widgetPolicy(namespace, { replay: {} }),
    deletionPolicy('lock', { target: selected({ locked: 'yes' }), locked: true }),
    deletionPolicy('by-team', {
      target: { ...WIDGET, namespaceSelector: inNamespace(namespace) },
      referencedBy: [{ ...GADGET, paths: ['spec.widgets[*]'], targetPath: 'spec.team' }],
      replay: {},
    }),
  ]);
  for (const policy of policies) await cluster.ready(policy);
  retired = await current();
});

describe('the path', () => {
  it('changes when a replica starts', async () => {
    const before = await current();
    const second = await cluster.serve({ args: ['--role', 'webhook'] });
    await rotatedFrom(before);
    await second.stop();
  });

  it('changes after a call that got no answer', async () => {
    const object = await held('abandoned');
    const before = await current();
    const caller = new AbortController();
    proxy.intercept(({ path }) => {
      if (!path.includes('/gadgets')) return undefined;
      caller.abort();
      return rotatedFrom(before).then(() => undefined);
    });
    await expect(
      post(server, before.path, reviewOf('DELETE', object, { dryRun: true }), { signal: caller.signal }),
    ).rejects.toThrow('aborted');
    await rotatedFrom(before);
    proxy.reset();
  });
});

describe('a made-up review', () => {
  const writesSince = (start) =>
    proxy.requests
      .slice(start)
      .filter(({ method, path }) => method !== 'GET' && path.includes(`/namespaces/${namespace}/`));

  it.each([
    ['the bare route', 'bare', async () => '/validate'],
    ['a wrong token', 'wrong', async () => (await current()).path.replace(/[0-9a-f]{40}/, 'f'.repeat(40))],
    ['a part of the token', 'part', async () => (await current()).path.replace(/([0-9a-f]{39})[0-9a-f]/, '$1')],
    [
      'a token that was rotated out',
      'retired',
      async () => {
        const review = reviewOf('DELETE', widget(namespace, 'none', { uid: 'none' }), { uid: 'lapsed' });
        await until(
          async () => {
            await post(server, retired.path, review);
            return server.logs.some(({ request, authentic }) => request === 'lapsed' && authentic === false);
          },
          { interval: 250 },
        );
        return retired.path;
      },
    ],
  ])('on %s is answered, but writes nothing and deletes nothing', async (_, name, pathOf) => {
    const [path, object, witness] = [await pathOf(), await held(name), await held(`${name}-witness`)];
    const start = proxy.requests.length;
    const { response } = await post(server, path, reviewOf('DELETE', object));
    expect(response.status).toMatchObject({
      code: 409,
      message: expect.stringContaining('did not come from a cluster'),
    });

    // A real deletion goes the whole way meanwhile.
    await cluster.delete(witness);
    await cluster.delete(gadget(namespace, name));
    await cluster.delete(gadget(namespace, witness.metadata.name));
    await cluster.gone(witness);
    expect((await cluster.get(object)).metadata.resourceVersion).toBe(object.metadata.resourceVersion);
    const touched = writesSince(start).map(({ path: written, body }) => `${written} ${JSON.stringify(body)}`);
    expect(touched.filter((write) => write.includes(witness.metadata.uid))).not.toEqual([]);
    expect(touched.filter((write) => write.includes(object.metadata.uid))).toEqual([]);
  });

  it('with the right token is recorded if it tells the truth, which is why the token is a secret', async () => {
    const object = await held('truthful');
    await post(server, (await current()).path, reviewOf('DELETE', object));
    expect(recordOn(await cluster.get(object))).toMatchObject({ user: 'somebody' });
  });

  it.each([
    [
      'a free object is held',
      async () => {
        await cluster.create(gadget(namespace, 'team', ['blue']));
        return cluster.create(widget(namespace, 'free'));
      },
      (object) => ({ ...object, spec: { team: 'blue' } }),
    ],
    [
      'a locked object has no lock',
      () => held('locked', { labels: { locked: 'yes' } }),
      (object) => ({ ...object, metadata: { ...object.metadata, labels: {} } }),
    ],
    [
      'an object has another UID',
      () => held('other'),
      (object) => ({ ...object, metadata: { ...object.metadata, uid: 'x' } }),
    ],
  ])('with the right token queues nothing by claiming that %s', async (_, make, lie) => {
    const object = await make();
    const { response } = await post(server, (await current()).path, reviewOf('DELETE', lie(object)));
    expect(response.status).toMatchObject({ code: 409, message: expect.stringContaining('not queued') });
    expect((await cluster.get(object)).metadata.resourceVersion).toBe(object.metadata.resourceVersion);
  });
});

describe('a configuration whose generation has gone back, as after an etcd restore', () => {
  it('is believed', async () => {
    const { path, token } = await current();
    const restored = 'e'.repeat(40);
    proxy.intercept(async ({ method, path: asked, forward }) => {
      if (method !== 'GET' || !asked.endsWith('/validatingwebhookconfigurations/kubehold')) return undefined;
      const body = JSON.parse(JSON.stringify((await forward()).body).replaceAll(token, restored));
      return { code: 200, body: { ...body, metadata: { ...body.metadata, generation: 1 } } };
    });
    const { response } = await post(server, path.replace(token, restored), reviewOf('DELETE', await held('restored')));
    proxy.reset();
    expect(response.status.message).toContain('queued until');
  });
});

describe('through the API server', () => {
  it('takes a 1 MB ConfigMap of "<", and a __proto__ key', async () => {
    const target = { apiVersion: 'v1', kind: 'ConfigMap', namespaceSelector: inNamespace(namespace) };
    await cluster.grant([rights(['configmaps'], [...READ, 'patch'], '')]);
    const policies = await cluster.apply([
      deletionPolicy('maps', { target: { ...target, when: "'__proto__' in object.data" }, locked: true }),
      {
        ...deletionPolicy('maps', { target, finalizer: 'example.com/keep', failurePolicy: 'Fail' }),
        kind: 'FinalizerPolicy',
      },
    ]);
    for (const policy of policies) await cluster.ready(policy);
    const data = JSON.parse(`{"__proto__":"x","page":"${'<'.repeat(1_000_000)}"}`);
    const map = await cluster.create({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { namespace, name: 'large' },
      data,
    });
    expect(map.metadata.finalizers).toEqual(['example.com/keep']);
    // This review has the object twice.
    expect((await cluster.patch(map, { metadata: { finalizers: null } })).metadata.finalizers).toEqual([
      'example.com/keep',
    ]);
    expect(await cluster.delete(map)).toMatchObject({ code: 409 });
  });

  // Last: the server is left unreachable.
  it('is turned away by --client-ca, and the path in that failure is not repeated anywhere', async () => {
    const object = await held('unreachable');
    await cluster.delete(object);
    const policy = widgetPolicy(namespace, { replay: {} });
    const pending = await cluster.apply(
      deletionPolicy('pending', { target: { apiVersion: 'example.com/v1', kind: 'Late' }, locked: true }),
    );
    await cluster.ready(policy);
    await server.stop();

    const clients = await clientIdentity();
    const file = cluster.plane.workspace.path('clients.crt');
    writeFileSync(file, clients.cert);
    const guarded = await cluster.serve({ args: ['--client-ca', file, '--log-level', 'debug'] });
    const review = reviewOf('DELETE', object);
    for (const credentials of [{}, await clientIdentity()])
      await expect(post(guarded, '/validate', review, credentials)).rejects.toThrow(
        /certificate required|hang up|ECONNRESET|EPIPE/,
      );
    expect(await post(guarded, '/validate', review, clients)).toMatchObject({ code: 200 });

    await cluster.grant([rights(['lates'], READ)]);
    await cluster.installCrds(crd('Late'));
    await cluster.delete(gadget(namespace, 'unreachable'));
    await until(async () => (await cluster.condition(pending)).message.includes('failed calling webhook'));
    const events = () => cluster.list({ apiVersion: 'v1', kind: 'Event' });
    await until(async () => (await events()).some(({ message }) => message.includes('failed calling webhook')));
    await until(() => guarded.program.output().includes('failed calling webhook'));
    const { token } = await current();
    expect((await cluster.kubectl(['delete', 'widget', 'unreachable', '-n', namespace])).stderr).toContain(token);

    const told = [
      server.program.output(),
      guarded.program.output(),
      (await ops(guarded, '/metrics')).text,
      JSON.stringify([await events(), await cluster.list(policy), (await cluster.get(VALIDATING)).metadata]),
    ].join('\n');
    expect([...tokens].filter((each) => told.includes(each))).toEqual([]);
    expect(told).not.toMatch(/\/(validate|mutate)\/[0-9a-f]{8}/);
  });
});
