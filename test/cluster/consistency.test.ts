import { afterEach, beforeAll, describe, expect, it } from 'vitest';
import { crd, until, useCluster } from '../support/cluster.ts';
import {
  deletionPolicy,
  GADGET,
  gadget,
  inNamespace,
  ref,
  rights,
  usage,
  WIDGET,
  widget,
  WIDGET_CRDS,
  widgetPolicy,
} from '../support/widgets.ts';

const cluster = useCluster({ crds: [...WIDGET_CRDS, crd('Mover', { versions: ['v2', 'v1'] })] });
const ROUNDS = 100;
let proxy;
let follower;

// The API server calls only the follower, whose watches are late. The leader's are not, so it says Ready early.
beforeAll(async () => {
  await cluster.grant([rights(['widgets', 'gadgets', 'latecomers', 'movers', 'defaulters'])]);
  proxy = await cluster.proxy();
  follower = await cluster.serve({ proxy, args: ['--role', 'webhook'] });
  await cluster.serve({ url: `https://127.0.0.1:${follower.port}`, args: ['--role', 'controller'] });
});
afterEach(() => proxy.reset());

async function guardedNamespace(spec) {
  const namespace = await cluster.namespace();
  await cluster.ready(await cluster.create(widgetPolicy(namespace, spec)));
  return namespace;
}

async function tally(round) {
  const codes = {};
  for (let index = 0; index < ROUNDS; index++) {
    const { code } = await round(index);
    codes[code] = (codes[code] ?? 0) + 1;
  }
  return codes;
}

/** Waits until the follower's index is seen to have the holder: only then does it refuse without a LIST. */
async function indexed(target) {
  await until(async () => {
    proxy.requests.length = 0;
    const { code } = await cluster.delete(target, { dryRun: true });
    return code === 409 && proxy.count(({ path, watch }) => path.endsWith('/gadgets') && !watch) === 0;
  });
}

describe('with late watches', () => {
  it('refuses every deletion that follows the creation of a referrer', async () => {
    const namespace = await guardedNamespace();
    proxy.delayWatches(50);
    const codes = await tally(async (round) => {
      const target = await cluster.create(widget(namespace, `w${round}`));
      await cluster.create(gadget(namespace, `g${round}`, [`w${round}`]));
      return cluster.delete(target);
    });
    expect(codes).toEqual({ 409: ROUNDS });
  });

  it('allows every deletion that follows that of the last referrer', async () => {
    const namespace = await guardedNamespace();
    const pairs = [];
    for (let round = 0; round < ROUNDS; round++) {
      pairs.push([
        await cluster.create(widget(namespace, `w${round}`)),
        await cluster.create(gadget(namespace, `g${round}`, [`w${round}`])),
      ]);
    }
    await indexed(pairs.at(-1)[0]);
    proxy.delayWatches(50);
    const codes = await tally(async (round) => {
      await cluster.delete(pairs[round][1]);
      return cluster.delete(pairs[round][0]);
    });
    expect(codes).toEqual({ 200: ROUNDS });
  });

  it('follows a referrer that is pointed elsewhere', async () => {
    const namespace = await guardedNamespace();
    const [old, next] = await cluster.apply([widget(namespace, 'old'), widget(namespace, 'next')]);
    const holder = await cluster.create(gadget(namespace, 'g', ['old']));
    await indexed(old);
    proxy.pauseWatches();
    await cluster.patch(holder, { spec: { widgets: ['next'] } });
    expect([(await cluster.delete(next)).code, (await cluster.delete(old)).code]).toEqual([409, 200]);
  });

  it('misses the referrer under Cached, which makes no call, and so shows that the watches are really late', async () => {
    const namespace = await guardedNamespace({ consistency: 'Cached' });
    const [held, missed] = await cluster.apply([widget(namespace, 'held'), widget(namespace, 'missed')]);
    await cluster.create(gadget(namespace, 'early', ['held']));
    await until(async () => {
      proxy.requests.length = 0;
      return (await cluster.delete(held, { dryRun: true })).code === 409 && proxy.count(({ watch }) => !watch) === 0;
    });
    proxy.pauseWatches();
    await cluster.create(gadget(namespace, 'late', ['missed']));
    expect(await cluster.delete(missed)).toMatchObject({ code: 200 });
  });

  it('meets a policy, an edit of it and a Usage with the very next request after Ready', async () => {
    const namespace = await cluster.namespace();
    const [first, second, third] = await cluster.apply(
      ['a', 'b', 'c'].map((name) => widget(namespace, name, { labels: { name } })),
    );
    proxy.pauseWatches();
    const target = (name) => ({
      ...WIDGET,
      namespaceSelector: inNamespace(namespace),
      when: `object.metadata.name == '${name}'`,
    });
    const lock = await cluster.ready(
      await cluster.create(deletionPolicy(namespace, { target: target('a'), locked: true })),
    );
    expect(await cluster.delete(first)).toMatchObject({ code: 409 });
    await cluster.ready(await cluster.patch(lock, { spec: { target: target('b') } }));
    expect([(await cluster.delete(second)).code, (await cluster.delete(first)).code]).toEqual([409, 200]);
    await cluster.ready(await cluster.create(usage(namespace, 'keep', { of: ref(third), reason: 'needed' })));
    expect(await cluster.delete(third)).toMatchObject({ code: 409 });
  });

  it('counts a referrer whose kind has only just arrived', async () => {
    const late = { apiVersion: 'example.com/v1', kind: 'Latecomer' };
    const namespace = await cluster.namespace();
    const policy = await cluster.create(
      widgetPolicy(namespace, { referencedBy: [{ ...late, paths: ['spec.widget'] }] }),
    );
    await until(async () => (await cluster.condition(policy))?.reason === 'UnknownKind');
    const target = await cluster.create(widget(namespace, 'w'));
    expect(await cluster.delete(target, { dryRun: true })).toMatchObject({ code: 200 });
    proxy.pauseWatches();
    await cluster.installCrds(crd('Latecomer'));
    await cluster.create({ ...late, metadata: { namespace, name: 'l' }, spec: { widget: 'w' } });
    expect(await cluster.delete(target)).toMatchObject({ code: 409 });
  });

  it("judges a namespaceSelector by the namespace's labels as they are now", async () => {
    const namespace = await cluster.namespace();
    const target = { ...WIDGET, namespaceSelector: { matchLabels: { frozen: 'yes' } } };
    await cluster.ready(await cluster.create(deletionPolicy('frozen', { target, locked: true })));
    await cluster.ready(await cluster.create(widgetPolicy(namespace)));
    const object = await cluster.create(widget(namespace, 'w'));
    proxy.pauseWatches();
    await cluster.patch(
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
      { metadata: { labels: { frozen: 'yes' } } },
    );
    expect(await cluster.delete(object)).toMatchObject({ code: 409 });
  });
});

describe('when the referrers cannot be read', () => {
  it('does not take a 404 for a withdrawn version as "no such referrer"', async () => {
    const mover = { apiVersion: 'example.com/v1', kind: 'Mover' };
    const namespace = await guardedNamespace({ referencedBy: [{ ...mover, paths: ['metadata.name'] }] });
    const [target] = await cluster.apply([widget(namespace, 'w'), { ...mover, metadata: { namespace, name: 'w' } }]);
    expect(await cluster.delete(target)).toMatchObject({ code: 409 });
    proxy.pauseWatches();
    await cluster.patch(crd('Mover'), [{ op: 'replace', path: '/spec/versions/1/served', value: false }]);
    await until(() =>
      cluster.list(mover).then(
        () => false,
        ({ code }) => code === 404,
      ),
    );
    expect((await cluster.delete(target)).code).toBeOneOf([409, 503]);
  });

  it('does not take the word of an API server that has not listed its CRDs yet', async () => {
    const namespace = await guardedNamespace();
    const [target] = await cluster.apply([widget(namespace, 'w'), gadget(namespace, 'g', ['w'])]);
    proxy.intercept(({ path, watch }) => (path.startsWith('/apis/example.com') && !watch ? { code: 404 } : undefined));
    expect(await cluster.delete(target)).toMatchObject({
      code: 503,
      message: expect.stringContaining('does not serve it yet'),
    });
  });

  it.each([500, 503, 429])('answers 503 for a %i, and never allows', async (code) => {
    const namespace = await guardedNamespace();
    const target = await cluster.create(widget(namespace, 'w'));
    proxy.intercept(({ path, watch }) => (path.endsWith(`${namespace}/gadgets`) && !watch ? { code } : undefined));
    expect(await cluster.delete(target)).toMatchObject({
      code: 503,
      message: expect.stringContaining(`could not decide whether Widget ${namespace}/w`),
    });
    proxy.reset();
    expect(await cluster.delete(target)).toMatchObject({ code: 200 });
  });

  it('answers 503 before the API server gives up on a read that hangs, even under failurePolicy Ignore', async () => {
    const namespace = await guardedNamespace({ failurePolicy: 'Ignore' });
    const target = await cluster.create(widget(namespace, 'w'));
    proxy.intercept(({ path }) => (path.endsWith(`${namespace}/gadgets`) ? new Promise(() => {}) : undefined));
    expect(await cluster.delete(target)).toMatchObject({
      code: 503,
      message: expect.stringContaining('did not answer in time'),
    });
  });
});

describe('strict reads', () => {
  it('never share a LIST that began before the review arrived', async () => {
    const namespace = await guardedNamespace();
    const [free, held] = await cluster.apply([widget(namespace, 'free'), widget(namespace, 'held')]);
    proxy.pauseWatches(/gadgets/);
    let letGo;
    const isList = ({ path, watch }) => path.endsWith(`${namespace}/gadgets`) && !watch;
    proxy.intercept(async (request) => {
      if (!isList(request) || letGo) return;
      await request.forward();
      await new Promise((resolve) => (letGo = resolve));
    });
    const first = cluster.delete(free);
    await until(() => letGo);
    await cluster.create(gadget(namespace, 'g', ['held']));
    const second = cluster.delete(held);
    const metrics = async () => (await fetch(`http://127.0.0.1:${follower.opsPort}/metrics`)).text();
    await until(async () => /^kubehold_\w*waiting\w* 2$/m.test(await metrics()));
    letGo();
    expect([(await first).code, (await second).code]).toEqual([200, 409]);
  });

  it.each([
    [
      'a label selector when the key is a label',
      "metadata.labels['for']",
      { labels: { for: 'w' } },
      { query: { labelSelector: 'for in (w)' } },
    ],
    ['a GET when the key is the name', 'metadata.name', { name: 'w' }, { path: expect.stringMatching(/gadgets\/w$/) }],
  ])('use %s', async (_, path, metadata, request) => {
    proxy.requests.length = 0;
    const namespace = await guardedNamespace({ referencedBy: [{ ...GADGET, paths: [path] }] });
    // The new relation has the kind listed again. Were the holder in that list, a GET would confirm it.
    await until(() => proxy.count((each) => each.watch && each.path.endsWith('/gadgets')));
    const target = await cluster.create(widget(namespace, 'w'));
    proxy.pauseWatches(/gadgets/);
    await cluster.create(gadget(namespace, 'g', [], metadata));
    proxy.requests.length = 0;
    expect(await cluster.delete(target)).toMatchObject({ code: 409 });
    expect(proxy.requests.filter((each) => each.path.includes(`${namespace}/gadgets`))).toMatchObject([request]);
  });
});

it("counts a reference that a CRD's new default gives to a referrer which is not written", async () => {
  const definition = crd('Defaulter');
  await cluster.installCrds(definition);
  const DEFAULTER = { apiVersion: 'example.com/v1', kind: 'Defaulter' };
  const namespace = await guardedNamespace({ referencedBy: [{ ...DEFAULTER, paths: ['spec.widget'] }] });
  const [target] = await cluster.apply([
    widget(namespace, 'w'),
    { ...DEFAULTER, metadata: { namespace, name: 'd' }, spec: {} },
  ]);
  const codeOf = async () => (await cluster.delete(target, { dryRun: true })).code;
  await until(() => proxy.requests.some(({ path, query }) => path.endsWith('/defaulters') && query.watch));
  expect(await codeOf()).toBe(200);
  const spec = { type: 'object', properties: { widget: { type: 'string', default: 'w' } } };
  await cluster.patch(definition, [
    { op: 'add', path: '/spec/versions/0/schema/openAPIV3Schema/properties', value: { spec } },
  ]);
  await until(async () => (await codeOf()) === 409);
});
