// The bookmark barrier needs etcd 3.5: scripts/with-etcd35.sh. On an older one, these show that the LIST takes over.
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import pMap from 'p-map';
import { afterEach, beforeAll, describe, expect, it } from 'vitest';
import { BARRIER_SCOPE } from '../../src/views/live-reads.ts';
import { crd, until, useCluster } from '../support/cluster.ts';
import { etcdIsCurrent, isListOf } from '../support/counting.ts';
import { GADGET, gadget, rights, widget, WIDGET_CRDS, widgetPolicy } from '../support/widgets.ts';

const GIZMO = { apiVersion: 'example.com/v1', kind: 'Gizmo' };
const cluster = useCluster({ crds: [...WIDGET_CRDS, crd('Gizmo')] });
const createAll = (objects) => pMap(objects, (object) => cluster.create(object), { concurrency: 8 });
const LARGE = 'large';
let proxy;
let server;
let hasBarrier;

/** These Gadgets exist only in the list that fills the index. */
async function crowdTheIndex({ path, watch, forward }) {
  if (watch || path !== '/apis/example.com/v1/gadgets') return undefined;
  const { body } = await forward();
  const crowd = Array.from({ length: BARRIER_SCOPE }, (_, index) =>
    gadget(LARGE, `listed-${index}`, [], { uid: `uid-${index}`, resourceVersion: '1' }),
  );
  return { code: 200, body: { ...body, items: [...body.items, ...crowd] } };
}

beforeAll(async () => {
  hasBarrier = await etcdIsCurrent(cluster);
  await cluster.grant([rights(['widgets', 'gadgets', 'gizmos'])]);
  await cluster.namespace({ name: LARGE });
  await cluster.create(gadget(LARGE, 'indexed', ['freed']));
  proxy = await cluster.proxy();
  proxy.intercept(crowdTheIndex);
  const policy = await cluster.create(widgetPolicy(LARGE));
  server = await cluster.serve({ proxy });
  await cluster.ready(policy);
});
afterEach(() => proxy.reset());

describe('a large scope', () => {
  it('is warned of only where it has to be listed', async () => {
    const reason = async () => (await cluster.condition(widgetPolicy(LARGE))).reason;
    await until(() => proxy.count(({ path, query }) => path.endsWith('/namespaces') && query.resourceVersion === '0'));
    expect(await until(async () => (await reason()) === (hasBarrier ? 'Enforced' : 'LargeScope'))).toBe(true);
  });

  it('meets every change that the index has missed, without a LIST if the cluster has the barrier', async () => {
    const [freed, held, moved] = await cluster.apply(['freed', 'held', 'moved'].map((name) => widget(LARGE, name)));
    const codeOf = async (target) => (await cluster.delete(target, { dryRun: true })).code;
    proxy.silenceWatches(/gadgets/);
    proxy.requests.length = 0;
    const holder = await cluster.create(gadget(LARGE, 'late', ['held']));
    expect(await codeOf(held)).toBe(409);
    await cluster.patch(holder, { spec: { widgets: ['moved'] } });
    await cluster.delete(gadget(LARGE, 'indexed'));
    // The last write is of another kind, so only a bookmark can end the wait.
    await cluster.create(widget(LARGE, 'other'));
    expect(await Promise.all([freed, held, moved].map(codeOf))).toEqual([200, 200, 409]);
    expect(proxy.count(isListOf('gadgets')) === 0).toBe(hasBarrier);
  });

  it('is listed if the barrier ends without proof', async () => {
    const target = await cluster.create(widget(LARGE, 'unproved'));
    proxy.intercept(({ watch, query }) => (watch && query.timeoutSeconds === '3' ? { code: 410 } : undefined));
    await cluster.create(gadget(LARGE, 'unseen', ['unproved']));
    proxy.requests.length = 0;
    expect(await cluster.delete(target)).toMatchObject({ code: 409 });
    expect(proxy.count(isListOf('gadgets'))).toBe(1);
  });
});

describe('a small scope', () => {
  /** As on a current etcd, where a LIST waits for the watch cache. */
  const slowLists = () => proxy.intercept((call) => (isListOf('gadgets')(call) ? delay(40) : undefined));

  it('is read in one page, together with the other scopes of the review', async () => {
    const namespace = await cluster.namespace();
    const referencedBy = [GADGET, GIZMO].map((kind) => ({ ...kind, paths: ['spec.widgets[*]'] }));
    await cluster.ready(await cluster.create(widgetPolicy(namespace, { referencedBy })));
    const target = await cluster.create(widget(namespace, 'w'));
    const lists = () => proxy.requests.filter(({ path, watch }) => !watch && path.includes(`/${namespace}/g`));
    proxy.intercept(async ({ path }) => {
      if (path.includes(`/${namespace}/g`)) await until(() => lists().length >= 2, { interval: 5 });
    });
    await until(async () => {
      proxy.requests.length = 0;
      expect(await cluster.delete(target, { dryRun: true })).toMatchObject({ code: 200 });
      expect(lists().map(({ query }) => query)).toEqual([{}, {}]);
      return true;
    });
  });

  it('is not read again for each object of a collection delete', async () => {
    const namespace = await cluster.namespace();
    await cluster.ready(await cluster.create(widgetPolicy(namespace)));
    await createAll(Array.from({ length: 100 }, (_, index) => widget(namespace, `free-${index}`)));
    await cluster.apply([widget(namespace, 'held'), gadget(namespace, 'g', ['held'])]);
    slowLists();
    proxy.requests.length = 0;
    const path = `/apis/example.com/v1/namespaces/${namespace}/widgets`;
    await expect(cluster.client.request({ method: 'DELETE', path, timeoutMs: 60_000 })).rejects.toThrow(/held/);
    expect((await cluster.list(widget(), { namespace })).map(({ metadata }) => metadata.name)).toEqual(['held']);
    expect(proxy.count(isListOf('gadgets'))).toBeLessThan(50);
  });

  async function runOf(count) {
    const namespace = await cluster.namespace();
    await cluster.ready(await cluster.create(widgetPolicy(namespace)));
    const targets = await createAll(Array.from({ length: count }, (_, index) => widget(namespace, `w${index}`)));
    proxy.pauseWatches();
    proxy.requests.length = 0;
    return { namespace, targets };
  }

  it('is not read again for what was written while the read waited', async () => {
    const { namespace, targets } = await runOf(40);
    let writes = 0;
    proxy.intercept(async (call) => {
      if (isListOf('gadgets')(call))
        await Promise.all([delay(40), cluster.create(gadget(namespace, `g${writes++}`, []))]);
    });
    for (const target of targets) expect(await cluster.delete(target)).toMatchObject({ code: 200 });
    expect(proxy.count(isListOf('gadgets'))).toBeLessThan(targets.length / 2);
  });

  it('meets a referrer that is written just after the read', async () => {
    const { namespace, targets } = await runOf(12);
    const held = new Set();
    let next;
    proxy.intercept(async (call) => {
      if (!isListOf('gadgets')(call)) return undefined;
      const [answer] = await Promise.all([call.forward(), delay(40)]);
      await cluster.apply(gadget(namespace, next, [next]));
      held.add(next);
      return answer;
    });
    for (const [index, target] of targets.entries()) {
      next = `w${index + 1}`;
      const code = held.has(target.metadata.name) ? 409 : 200;
      expect(await cluster.delete(target)).toMatchObject({ code });
    }
    expect(held.size).toBeGreaterThanOrEqual(targets.length / 2);
  });

  it('meets a referrer that is written between two deletions of a run, whatever became of the first', async () => {
    const namespace = await cluster.namespace();
    await cluster.ready(await cluster.create(widgetPolicy(namespace)));
    const kinds = ['free', 'free', 'free', 'free', 'dry run', 'finalizer', 'held', 'held'];
    const steps = fc.sample(fc.constantFrom(...kinds), { seed: 20261226, numRuns: 80 });
    const targets = await createAll(
      steps.map((step, index) => widget(namespace, `w${index}`, step === 'finalizer' ? { finalizers: ['a.b/c'] } : {})),
    );
    proxy.pauseWatches();
    slowLists();
    proxy.requests.length = 0;
    const codes = [];
    for (const [index, step] of steps.entries()) {
      if (step === 'held') await cluster.create(gadget(namespace, `g${index}`, [`w${index}`]));
      codes.push((await cluster.delete(targets[index], { dryRun: step === 'dry run' })).code);
    }
    expect(codes).toEqual(steps.map((step) => (step === 'held' ? 409 : 200)));
    expect(proxy.count(isListOf('gadgets'))).toBeLessThan(steps.length);
  });
});

describe('a collection delete on a busy cluster', () => {
  /** Each object takes a read of 400 ms, since something else is written meanwhile. */
  async function slowCollection(count) {
    const namespace = await cluster.namespace();
    await cluster.ready(await cluster.create(widgetPolicy(namespace)));
    await createAll(Array.from({ length: count }, (_, index) => widget(namespace, `free-${index}`)));
    const noise = await cluster.create(widget(await cluster.namespace(), 'noise'));
    let writes = 0;
    proxy.intercept(async (call) => {
      if (!isListOf('gadgets')(call)) return undefined;
      const [answer] = await Promise.all([call.forward(), delay(400)]);
      await cluster.patch(noise, { spec: { n: ++writes } });
      return answer;
    });
    return { namespace, path: `/apis/example.com/v1/namespaces/${namespace}/widgets` };
  }

  it('is told to go on in a new request before it times out', async () => {
    const { namespace, path } = await slowCollection(30);
    const send = () =>
      cluster.client.request({ method: 'DELETE', path, query: { timeout: '11s' }, retries: 0, timeoutMs: 20_000 });
    await expect(send()).rejects.toMatchObject({
      code: 429,
      message: expect.stringMatching(/Send it again for the rest/),
    });
    expect((await cluster.list(widget(), { namespace })).length).toBeLessThan(30);
    await until(() =>
      server.logs.some(({ outcome, object }) => outcome === 'waiting' && object.namespace === namespace),
    );
    await send();
    expect(await cluster.list(widget(), { namespace })).toEqual([]);
  });

  it('is not interrupted if it never had more than a moment', async () => {
    const { namespace, path } = await slowCollection(1);
    await cluster.client.request({ method: 'DELETE', path, query: { timeout: '2s' }, retries: 0 });
    expect(await cluster.list(widget(), { namespace })).toEqual([]);
  });
});
