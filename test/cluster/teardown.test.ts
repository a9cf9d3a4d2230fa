import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { crd, until, useCluster } from '../support/cluster.ts';
import { watchRemovals } from '../support/removals.ts';
import { auditLines, deletionPolicy, READ, ref, rights, usage } from '../support/widgets.ts';
import { core, LINGER, namespaceGone, namespaceNamed, POD, pod, release } from '../support/workloads.ts';

// Each case waits 5 s for the namespace controller to begin, so all of them wait together.
vi.setConfig({ maxConcurrency: 40 });

/** Kubehold may delete Bolts and Nuts, and only read Rivets and Welds. Each holds what `spec.needs` names. */
const DELETABLE = ['Bolt', 'Nut'];
const READ_ONLY = ['Rivet', 'Weld'];
const KINDS = [...DELETABLE, ...READ_ONLY];
const SECRET = { apiVersion: 'v1', kind: 'Secret' };
const typeOf = (kind) => ({ apiVersion: 'example.com/v1', kind });

const cluster = useCluster({ crds: KINDS.map((kind) => crd(kind)) });
const watching = new AbortController();
let server;
let removals;

beforeAll(async () => {
  const all = [...READ, 'delete'];
  await cluster.grant([
    rights(['bolts', 'nuts'], all),
    rights(['rivets', 'welds'], READ),
    rights(['secrets', 'pods'], all, ''),
  ]);
  server = await cluster.serve();
  const referencedBy = KINDS.map((kind) => ({ ...typeOf(kind), expression: 'object.spec.needs' }));
  const policies = [
    ...KINDS.map((kind) => deletionPolicy(kind.toLowerCase(), { target: typeOf(kind), referencedBy })),
    deletionPolicy('secrets', {
      target: SECRET,
      referencedBy: [...referencedBy, { ...POD, paths: ['spec.imagePullSecrets[*]'] }],
    }),
  ];
  await Promise.all(policies.map(async (policy) => cluster.ready(await cluster.create(policy))));
  removals = await watchRemovals(cluster, [...KINDS.map(typeOf), SECRET, POD], watching.signal);
});

afterAll(() => watching.abort());

const part = (kind, namespace, name, needs = [], metadata = {}) =>
  cluster.create({ ...typeOf(kind), metadata: { namespace, name, ...metadata }, spec: { needs } });
const lingering = { finalizers: [LINGER] };
const terminating = (object) => until(async () => (await cluster.get(object)).metadata.deletionTimestamp);
const isUntouched = async (object) =>
  (await cluster.get(object))?.metadata.resourceVersion === object.metadata.resourceVersion;

async function startDeleting(namespace) {
  expect(await cluster.delete(namespaceNamed(namespace))).toMatchObject({ code: 200 });
}

const finished = (namespace) => namespaceGone(cluster, namespace);

async function tearDown(namespace) {
  await startDeleting(namespace);
  await finished(namespace);
}

const refusedByController = (object) =>
  until(() =>
    auditLines(server, 'decision', object).some(
      ({ user, outcome }) => outcome === 'refused' && user.endsWith('namespace-controller'),
    ),
  );

const deletedByKubehold = (object) => until(() => auditLines(server, 'teardown', object).length === 1);

describe.concurrent('a terminating namespace', () => {
  it.each([
    ['within a kind', ['Bolt', 'Bolt', 'Bolt', 'Bolt']],
    ['across kinds', ['Nut', 'Bolt', 'Nut', 'Bolt']],
  ])('loses a chain %s in order, although each holder sorts after what it holds', async (_, kinds) => {
    const namespace = await cluster.namespace();
    const chain = await Promise.all(kinds.map((kind, at) => part(kind, namespace, `p${at}`, [`p${at - 1}`])));
    await tearDown(namespace);
    const inOrder = await Promise.all(chain.slice(1).map((holder, at) => removals.wentInOrder(holder, chain[at])));
    expect(inOrder).toEqual([true, true, true]);
  });

  it.each([
    ['may', 'Bolt'],
    ['may not', 'Rivet'],
  ])('keeps credentials until their terminating user, which Kubehold %s delete, is gone', async (_, kind) => {
    const namespace = await cluster.namespace();
    const credentials = await cluster.create(core('Secret', namespace, 'credentials'));
    const neighbour = await cluster.create(core('Secret', namespace, 'sorts-later'));
    const user = await part(kind, namespace, 'database', ['credentials'], lingering);
    if (kind === 'Rivet') await cluster.delete(user);
    await startDeleting(namespace);
    await refusedByController(credentials);
    await cluster.gone(neighbour);
    expect(await isUntouched(credentials)).toBe(true);
    await release(cluster, user);
    await finished(namespace);
    expect(await removals.wentInOrder(user, credentials)).toBe(true);
  });

  it('deletes freed credentials by itself, while the namespace controller still waits for another Pod', async () => {
    const namespace = await cluster.namespace();
    const credentials = await cluster.create(core('Secret', namespace, 'credentials'));
    const user = await cluster.create(
      pod(namespace, 'app', { imagePullSecrets: [{ name: 'credentials' }] }, lingering),
    );
    const slow = await cluster.create(pod(namespace, 'slow', {}, lingering));
    await startDeleting(namespace);
    await terminating(user);
    expect(await isUntouched(credentials)).toBe(true);
    await release(cluster, user);
    await deletedByKubehold(credentials);
    expect(await removals.wentInOrder(user, credentials)).toBe(true);
    await release(cluster, slow);
    await finished(namespace);
  });

  it('keeps what a Usage protects until its user is gone, although the Usage is deleted too', async () => {
    const namespace = await cluster.namespace();
    const credentials = await cluster.create(core('Secret', namespace, 'credentials'));
    const user = await part('Bolt', namespace, 'database', [], lingering);
    const rule = await cluster.ready(
      await cluster.create(usage(namespace, 'u', { of: ref(credentials), by: ref(user) })),
    );
    await startDeleting(namespace);
    await Promise.all([terminating(rule), refusedByController(credentials)]);
    expect(await isUntouched(credentials)).toBe(true);
    await release(cluster, user);
    await finished(namespace);
    expect(await removals.wentInOrder(user, credentials)).toBe(true);
  });

  it('gets past a Usage of a Pod whose user never came, and Usages that form a cycle', async () => {
    const namespace = await cluster.namespace();
    const [app, other] = await Promise.all(['app', 'other'].map((name) => cluster.create(pod(namespace, name))));
    const rules = [
      usage(namespace, 'waiting', { of: ref(app), by: ref(pod(namespace, 'absent')) }),
      usage(namespace, 'there', { of: ref(app), by: ref(other) }),
      usage(namespace, 'back', { of: ref(other), by: ref(app) }),
    ];
    await Promise.all(rules.map(async (rule) => cluster.ready(await cluster.create(rule))));
    await tearDown(namespace);
  });

  it("frees what a Pod's finalizer waits for, although the chain ends in a kind that Kubehold may not delete", async () => {
    const namespace = await cluster.namespace();
    const credentials = await cluster.create(core('Secret', namespace, 'credentials'));
    const link = await part('Bolt', namespace, 'link', ['credentials']);
    await part('Rivet', namespace, 'top', ['link']);
    const app = await cluster.create(pod(namespace, 'app', {}, lingering));
    await startDeleting(namespace);
    // As long as `finished` waits, since the namespace controller's first attempt may come after all the others'.
    await until(async () => !(await cluster.get(credentials)), { timeout: 100_000, interval: 250 });
    expect(await removals.wentInOrder(link, credentials)).toBe(true);
    await release(cluster, app);
    await finished(namespace);
  });

  it('breaks a cycle whose members all linger, and keeps what the cycle holds until then', async () => {
    const namespace = await cluster.namespace();
    const below = await part('Nut', namespace, 'below');
    const a = await part('Bolt', namespace, 'a', ['b', 'below'], lingering);
    const b = await part('Nut', namespace, 'b', ['a'], lingering);
    await startDeleting(namespace);
    await Promise.all([a, b].map(terminating));
    expect(await isUntouched(below)).toBe(true);
    await Promise.all([a, b].map((member) => release(cluster, member)));
    await finished(namespace);
    expect(await removals.wentInOrder(a, below)).toBe(true);
  });

  it.each(['Bolt', 'Rivet'])(
    'finishes when two %ss cannot be evaluated, and so might hold each other',
    async (kind) => {
      const namespace = await cluster.namespace();
      const unreadable = (name) => cluster.create({ ...typeOf(kind), metadata: { namespace, name }, spec: {} });
      const [first] = await Promise.all(['a', 'b'].map(unreadable));
      expect(await cluster.delete(first)).toMatchObject({ code: 503 });
      await tearDown(namespace);
    },
  );

  it('still honours a holder outside that came late, and finishes when that is gone', async () => {
    const [namespace, other] = await Promise.all([cluster.namespace(), cluster.namespace()]);
    const shared = await cluster.create(core('Secret', namespace, 'shared'));
    const inside = await part('Bolt', namespace, 'inside', ['shared'], lingering);
    const outside = await part('Rivet', other, 'outside');
    await startDeleting(namespace);
    await cluster.ready(await cluster.create(usage(other, 'u', { of: ref(shared, { namespace }), by: ref(outside) })));
    await terminating(inside);
    await release(cluster, inside);
    await refusedByController(shared);
    await cluster.delete(outside);
    await finished(namespace);
    expect(await removals.wentInOrder(outside, shared)).toBe(true);
  });
});

/** Nodes in name order, each with the indexes of those that it holds. */
const graphs = (kinds) =>
  fc.integer({ min: 6, max: 12 }).chain((size) => {
    const needs = fc.uniqueArray(fc.nat(size - 1), { maxLength: 2 });
    const lingers = fc.nat(3).map((draw) => draw === 0);
    return fc.array(fc.record({ kind: fc.constantFrom(...kinds), needs, lingers }), {
      minLength: size,
      maxLength: size,
    });
  });

function reaches(nodes, from, to) {
  const seen = new Set(nodes[from].needs);
  for (const at of seen) for (const next of nodes[at].needs) seen.add(next);
  return seen.has(to);
}

const RANDOM_CASES = [
  ['one kind that Kubehold may delete', ['Bolt']],
  ['kinds that Kubehold may delete', DELETABLE],
  ['one kind that Kubehold may not delete', ['Rivet']],
  ['kinds that Kubehold may not delete', READ_ONLY],
  ['kinds of both sorts', KINDS],
].flatMap(([what, kinds], index) =>
  fc.sample(graphs(kinds), { seed: 500 + index, numRuns: 2, unbiased: true }).map((nodes, run) => [run, what, nodes]),
);

describe.concurrent('random reference graphs', () => {
  it('include cycles, and holders that sort after what they hold', () => {
    const edges = RANDOM_CASES.flatMap(([, , nodes]) =>
      nodes.flatMap(({ needs }, from) => needs.map((to) => ({ from, to, inCycle: reaches(nodes, to, from) }))),
    );
    expect(edges.filter(({ from, to, inCycle }) => inCycle && from !== to).length).toBeGreaterThan(10);
    expect(edges.filter(({ from, to, inCycle }) => !inCycle && from > to).length).toBeGreaterThan(10);
  });

  it.each(RANDOM_CASES)('finish in order: graph %i of %s', async (_, __, nodes) => {
    const namespace = await cluster.namespace();
    const nameOf = (at) => `n${String(at).padStart(2, '0')}`;
    const objects = await Promise.all(
      nodes.map(({ kind, needs, lingers }, at) =>
        part(kind, namespace, nameOf(at), needs.map(nameOf), lingers ? lingering : {}),
      ),
    );
    await startDeleting(namespace);
    const finalizing = objects
      .filter((_object, at) => nodes[at].lingers)
      .map(async (object) => {
        await until(async () => (await cluster.get(object)).metadata.deletionTimestamp, {
          timeout: 100_000,
          interval: 250,
        });
        await release(cluster, object);
      });
    await Promise.all([...finalizing, finished(namespace)]);

    const early = [];
    for (const [from, { kind, needs }] of nodes.entries()) {
      for (const to of needs.filter((at) => !reaches(nodes, at, from))) {
        const [holder, held] = [objects[from], objects[to]];
        // A holder that Kubehold may not delete counts only once it is terminating. That is judged where the namespace
        // controller deletes both, one after the other: Kubehold's request could be in flight at the same moment.
        const isEarly = DELETABLE.includes(kind)
          ? !(await removals.wentInOrder(holder, held))
          : READ_ONLY.includes(held.kind) && (await removals.wentWhileTerminating(holder, held));
        if (isEarly) early.push(`${nameOf(to)} before ${nameOf(from)}`);
      }
    }
    expect(early).toEqual([]);
  });
});

describe('after a crash', () => {
  it('carries on with a teardown that had begun', async () => {
    const namespace = await cluster.namespace();
    const bottom = await part('Bolt', namespace, 'a');
    const middle = await part('Bolt', namespace, 'b', ['a']);
    const top = await part('Nut', namespace, 'c', ['b'], lingering);
    await startDeleting(namespace);
    await terminating(top);
    await server.kill();
    await release(cluster, top);
    await server.restart();
    await finished(namespace);
    expect(await removals.wentInOrder(middle, bottom)).toBe(true);
  });
});
