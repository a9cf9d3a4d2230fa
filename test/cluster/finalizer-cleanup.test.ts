import { afterEach, beforeAll, describe, expect, it } from 'vitest';
import { crd, until, useCluster } from '../support/cluster.ts';
import { finalizerOf, finalizerPolicy, finalizerTools, gadgetStep, OTHER } from '../support/finalizers.ts';
import {
  auditLines,
  gadget,
  inNamespace,
  ownedBy,
  READ,
  recordOn,
  ref,
  rights,
  usage,
  WIDGET,
  widget,
  WIDGET_CRDS,
  widgetPolicy,
} from '../support/widgets.ts';

const cluster = useCluster({ crds: [...WIDGET_CRDS, crd('Gizmo'), crd('Relic'), crd('Trinket')] });
const { withPolicy, finalizersOn, setFinalizers, comesToCarry, eventually, isTerminating, reports, eventOn } =
  finalizerTools(cluster);
const cleanup = [gadgetStep()];
const chosen = { labels: { chosen: 'yes' } };
const target = { selector: { matchLabels: chosen.labels } };
const kept = { finalizers: [OTHER] };
const gizmo = (...args) => ({ ...gadget(...args), kind: 'Gizmo' });
let server, proxy;

beforeAll(async () => {
  await cluster.grant([rights(['widgets', 'gadgets', 'relics', 'trinkets']), rights(['gizmos'], READ)]);
  proxy = await cluster.proxy();
  server = await cluster.serve({ proxy });
});
afterEach(() => proxy.reset());

const create = (...objects) => Promise.all(objects.map((object) => cluster.create(object)));

/** Waits until Kubehold has asked for this policy by name, as it does before it acts, from now on. */
function policyIsRead({ metadata }) {
  const reads = () =>
    proxy.count(({ method, path }) => method === 'GET' && path.endsWith(`/finalizerpolicies/${metadata.name}`));
  const before = reads();
  return () => until(() => reads() > before + 1);
}

describe.concurrent('cleanup', () => {
  it('runs its steps in order, across namespaces, and says what it waits for', async () => {
    const { namespace, policy } = await withPolicy({
      cleanup: [
        gadgetStep('Wait', { kind: 'Gizmo' }),
        gadgetStep('Delete', { scope: 'Cluster', selector: target.selector }),
        gadgetStep(),
      ],
    });
    const [object, awaited, far, near, unrelated] = await create(
      widget(namespace, 'ordered', kept),
      gizmo(namespace, 'awaited', ['ordered']),
      gadget('default', 'far', ['ordered'], { ...chosen, ...kept }),
      gadget(namespace, 'near', ['ordered']),
      gadget(namespace, 'unrelated', ['another', '']),
    );
    await cluster.delete(object);
    const first = `Step 1 of 3 waits for Gizmo ${namespace}/awaited to go.`;
    expect(await reports(policy, first)).toMatchObject({ object: `Widget ${namespace}/ordered` });
    expect((await eventOn(object, 'CleanupWaiting')).message).toContain(first);
    expect([await isTerminating(awaited), await isTerminating(far)]).toEqual([false, false]);
    // Each neighbour's new policy has the Widgets listed again, and the gauge is 0 meanwhile.
    await eventually(async () => {
      const metrics = await (await fetch(`http://127.0.0.1:${server.opsPort}/metrics`)).text();
      expect(metrics).toMatch(/^kubehold_terminating_objects [1-9]/m);
    });

    await cluster.delete(awaited);
    await reports(policy, 'Step 2 of 3 waits for Gadget default/far');
    expect([await isTerminating(far), await isTerminating(near)]).toEqual([true, false]);
    await setFinalizers(far, null);
    await comesToCarry(object, [OTHER]);
    expect(await cluster.get(near)).toBeUndefined();
    expect(await isTerminating(unrelated)).toBe(false);
    await eventually(async () => expect((await cluster.get(policy)).status.cleanup).toBeUndefined());
    expect(auditLines(server, 'cleanup', near)).toMatchObject([{ outcome: 'deleted', policy: namespace }]);
    expect(auditLines(server, 'cleanup', object)).toMatchObject([{ outcome: 'released' }]);
  });

  it.each(['its cleanup', 'a foreground deletion'])(
    'is not held up by a holder that waits for it through %s',
    async (how) => {
      const isOwner = how === 'a foreground deletion';
      const { namespace } = await withPolicy({
        target: { kind: 'Gadget' },
        cleanup: [gadgetStep('Delete', { kind: 'Trinket' })],
      });
      const held = { ...WIDGET, kind: 'Trinket', namespaceSelector: inNamespace(namespace) };
      const rules = [
        widgetPolicy(namespace, { target: held, referencedBy: [{ ...WIDGET, paths: ['spec.trinket'] }] }),
        ...(isOwner ? [] : [finalizerPolicy(namespace, { cleanup }, `${namespace}-outer`)]),
      ];
      await Promise.all((await create(...rules)).map((rule) => cluster.ready(rule)));
      const holder = await cluster.create(widget(namespace, 'outer', {}, { trinket: 'trinket' }));
      const [, trinket] = await create(
        gadget(namespace, 'inner', ['outer'], isOwner ? ownedBy(holder, { blockOwnerDeletion: true }) : {}),
        { ...gadget(namespace, 'trinket', ['inner']), kind: 'Trinket' },
      );
      expect(await cluster.delete(trinket)).toMatchObject({ code: 409 });
      await cluster.delete(holder, isOwner ? { propagationPolicy: 'Foreground' } : {});
      await cluster.gone(holder);
      expect(await cluster.get(trinket)).toBeUndefined();
    },
  );

  it('releases nothing while a step has only paths that cannot exist', async () => {
    const { namespace, policy, ours } = await withPolicy({ cleanup });
    const [object, dependent] = await create(widget(namespace, 'w'), gadget(namespace, 'g', ['w']));
    await cluster.patch(policy, { spec: { cleanup: [gadgetStep('Delete', { paths: ['metadata.lables.widget'] })] } });
    const { message } = await until(
      async () => (await cluster.condition(policy))?.reason === 'UnknownField' && cluster.condition(policy),
    );
    expect(message).toContain('Did you mean metadata.labels.widget? Nothing is cleaned up');
    await cluster.delete(object);
    const neighbour = await cluster.create(widget((await withPolicy({ cleanup })).namespace, 'w'));
    await cluster.delete(neighbour);
    await cluster.gone(neighbour);
    expect(await finalizersOn(object)).toEqual([ours]);
    await cluster.patch(policy, { spec: { cleanup } });
    await cluster.gone(object);
    expect(await cluster.get(dependent)).toBeUndefined();
  });

  it('leaves a shared dependent to the last one out, even if the last two go together', async () => {
    const { namespace } = await withPolicy({ cleanup });
    const [a, b, c, shared] = await create(
      ...['a', 'b', 'c'].map((name) => widget(namespace, name)),
      gadget(namespace, 'shared', ['a', 'b', 'c']),
    );
    await cluster.delete(a);
    await cluster.gone(a);
    expect(await isTerminating(shared)).toBe(false);
    await Promise.all([b, c].map((each) => cluster.delete(each).then(() => cluster.gone(each))));
    expect(await cluster.get(shared)).toBeUndefined();
  });

  it('leaves a dependent that another target names through another step', async () => {
    const named = (targetPath) => gadgetStep('Delete', { paths: ['metadata.name'], targetPath });
    const { namespace } = await withPolicy({ cleanup: [named('spec.first[*]'), named('spec.second')] });
    const [a, b, shared, own] = await create(
      widget(namespace, 'a', {}, { first: ['shared', 'own'] }),
      widget(namespace, 'b', {}, { second: 'shared' }),
      gadget(namespace, 'shared'),
      gadget(namespace, 'own'),
    );
    await cluster.delete(a);
    await cluster.gone(a);
    expect([await cluster.get(shared), await cluster.get(own)]).toEqual([shared, undefined]);
    await cluster.delete(b);
    await cluster.gone(b);
    expect(await cluster.get(shared)).toBeUndefined();
  });

  it('matches nothing by an empty key', async () => {
    const { namespace } = await withPolicy({ cleanup: [gadgetStep('Delete', { targetPath: 'spec.id' })] });
    const [object, blank] = await create(widget(namespace, 'w', {}, { id: '' }), gadget(namespace, 'blank', ['']));
    await cluster.delete(object);
    await cluster.gone(object);
    expect(await isTerminating(blank)).toBe(false);
  });

  it('cleans up for a policy that comes late, by any of its names, and releases them together', async () => {
    const namespace = await cluster.namespace();
    const [legacy, both, bare, ...gadgets] = await create(
      widget(namespace, 'legacy', { finalizers: ['late', OTHER] }),
      widget(namespace, 'both', { finalizers: ['late', OTHER, finalizerOf(namespace), 'late'] }),
      widget(namespace, 'bare', kept),
      ...['legacy', 'both', 'bare'].map((name) => gadget(namespace, name, [name])),
    );
    for (const each of [legacy, both, bare]) await cluster.delete(each);
    await cluster.create(finalizerPolicy(namespace, { cleanup, replaces: ['late'] }));
    for (const each of [legacy, both, bare]) await comesToCarry(each, [OTHER]);
    expect(await Promise.all(gadgets.map((each) => cluster.get(each)))).toEqual([undefined, undefined, gadgets[2]]);
  });

  it('follows a computed name that changes, before and after the deletion began', async () => {
    const { namespace } = await withPolicy({ finalizerExpression: "'id.example.com/' + object.spec.id", cleanup });
    const [object, slow] = await create(widget(namespace, 'w', kept, { id: 'a' }), gadget(namespace, 'g', ['w'], kept));
    expect(object.metadata.finalizers).toEqual([OTHER, 'id.example.com/a']);
    await cluster.patch(object, { spec: { id: 'b' } });
    await comesToCarry(object, [OTHER, 'id.example.com/b']);
    await cluster.delete(object);
    await cluster.patch(object, { spec: { id: null } });
    await until(() => isTerminating(slow));
    await setFinalizers(slow, null);
    await comesToCarry(object, [OTHER]);
  });

  it('holds a name that two policies compute until both have finished', async () => {
    const { namespace, policy, ours } = await withPolicy({ cleanup });
    const spec = { finalizerExpression: `'${ours}'`, cleanup: [gadgetStep('Wait', { kind: 'Gizmo' })] };
    await cluster.ready(await cluster.create(finalizerPolicy(namespace, spec, `${namespace}-too`)));
    const [object, awaited] = await create(widget(namespace, 'w'), gizmo(namespace, 'g', ['w']));
    await cluster.delete(object);
    await reports(policy, `Waits for FinalizerPolicy ${namespace}-too`);
    await cluster.delete(awaited);
    await cluster.gone(object);
  });

  it('does not give up a shared name for the policy that still waits', async () => {
    const { namespace } = await withPolicy({
      finalizerExpression: "'id.example.com/' + object.metadata.name",
      cleanup: [gadgetStep('Wait')],
    });
    const spec = {
      finalizer: 'id.example.com/hasty',
      giveUpAfter: '1s',
      cleanup: [gadgetStep('Wait', { kind: 'Gizmo' })],
    };
    const hasty = await cluster.ready(await cluster.create(finalizerPolicy(namespace, spec, 'hasty')));
    const [object, awaited] = await create(
      widget(namespace, 'hasty'),
      gadget(namespace, 'g', ['hasty']),
      gizmo(namespace, 'abandoned', ['hasty']),
    );
    await cluster.delete(object);
    await reports(hasty, 'which has the same finalizer');
    expect(await isTerminating(object)).toBe(true);
    await cluster.delete(awaited);
    await cluster.gone(object);
  });

  it('carries on past a held dependent, does not queue it, and retries', async () => {
    const { namespace, policy } = await withPolicy({ cleanup });
    const [object, held, free] = await create(
      widget(namespace, 'w'),
      gadget(namespace, 'held', ['w']),
      gadget(namespace, 'loose', ['w']),
    );
    const hold = await cluster.ready(
      await cluster.create(usage(namespace, 'u', { of: ref(held), reason: 'audit', replayDeletion: true })),
    );
    await cluster.delete(object);
    expect((await reports(policy, `will try again to delete Gadget ${namespace}/held`)).message).toContain(
      `Usage ${namespace}/u`,
    );
    expect(await cluster.get(free)).toBeUndefined();
    expect(recordOn(await cluster.get(held))).toBeUndefined();
    await cluster.delete(hold);
    await cluster.gone(object);
    expect(await cluster.get(held)).toBeUndefined();
  });

  it('neither cleans up nor releases while an expression fails', async () => {
    const { namespace, policy, ours } = await withPolicy({ target: { when: 'object.spec.on' }, cleanup });
    const [object, dependent] = await create(widget(namespace, 'w', {}, { on: true }), gadget(namespace, 'g', ['w']));
    await cluster.patch(object, { spec: { on: null } });
    await until(async () => (await cluster.get(policy)).status.backfill.problems);
    await cluster.delete(object);
    await reports(policy, 'spec.target.when');
    expect([await finalizersOn(object), await isTerminating(dependent)]).toEqual([[ours], false]);
    await cluster.patch(object, { spec: { on: true } });
    await cluster.gone(object);
    expect(await cluster.get(dependent)).toBeUndefined();
  });

  it('gives up with a warning that lists what every step left', async () => {
    const { namespace } = await withPolicy({
      cleanup: [gadgetStep('Wait', { kind: 'Gizmo' }), ...cleanup],
      giveUpAfter: '2s',
    });
    const [object, , unreached] = await create(
      widget(namespace, 'w'),
      gizmo(namespace, 'a', ['w']),
      gadget(namespace, 'b', ['w']),
    );
    await cluster.delete(object);
    await cluster.gone(object);
    const event = await eventOn(object, 'CleanupAbandoned');
    expect(event.type).toBe('Warning');
    expect(event.message).toContain(`Left behind: Gadget ${namespace}/b, Gizmo ${namespace}/a.`);
    expect(await isTerminating(unreached)).toBe(false);
  });

  it('still runs the steps of a cleanup that is overdue at the first look', async () => {
    const namespace = await cluster.namespace();
    const [object, dependent] = await create(
      widget(namespace, 'w', { finalizers: [finalizerOf(namespace)] }),
      gadget(namespace, 'g', ['w']),
    );
    await cluster.delete(object);
    const { deletionTimestamp } = (await cluster.get(object)).metadata;
    await until(() => Date.now() > Date.parse(deletionTimestamp) + 1_000);
    await cluster.create(finalizerPolicy(namespace, { cleanup, giveUpAfter: '1s' }));
    await eventOn(object, 'CleanupFinished');
    expect(await cluster.get(dependent)).toBeUndefined();
  });

  it('in a terminating namespace, deletes what it would wait for, or skips it without the right', async () => {
    const { namespace } = await withPolicy({ cleanup: [gadgetStep('Wait'), gadgetStep('Wait', { kind: 'Gizmo' })] });
    const spec = { containers: [{ name: 'c', image: 'none' }] };
    const [object, deletable, skipped] = await create(
      widget(namespace, 'w'),
      gadget(namespace, 'g', ['w']),
      gizmo(namespace, 'g', ['w']),
      { apiVersion: 'v1', kind: 'Pod', metadata: { namespace, name: 'stuck', ...kept }, spec },
    );
    await cluster.delete(object);
    await eventOn(object, 'CleanupWaiting');
    await cluster.delete({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
    await cluster.gone(object);
    await until(() => auditLines(server, 'cleanup', deletable).length === 1);
    expect(await isTerminating(skipped)).toBe(false);
  });

  it('touches nothing in an excluded namespace', async () => {
    const spared = await cluster.create(widget('kube-system', 'spared', { finalizers: ['example.com/bounds'] }));
    const { namespace, policy } = await withPolicy({
      finalizer: 'example.com/bounds',
      cleanup: [gadgetStep('Delete', { scope: 'Cluster' })],
    });
    const [object, dependent] = await create(widget(namespace, 'bounds'), gadget('kube-system', 'g', ['bounds']));
    await cluster.delete(object);
    await reports(policy, 'Kubehold deletes nothing in an excluded namespace');
    await cluster.delete(policy);
    await cluster.gone(policy);
    expect([await cluster.get(spared), await cluster.get(dependent)]).toEqual([spared, dependent]);
  });
});

describe.concurrent('without cleanup', () => {
  it('an owned finalizer comes off an object that stops matching', async () => {
    const namespace = await cluster.namespace({ labels: { finalize: 'yes' } });
    const namespaceSelector = { matchLabels: { finalize: 'yes' } };
    await cluster.ready(
      await cluster.create(finalizerPolicy(namespace, { target: { ...target, namespaceSelector }, cleanup })),
    );
    const [a, b, dependent] = await create(
      ...['a', 'b'].map((name) => widget(namespace, name, { ...chosen, ...kept })),
      gadget(namespace, 'g', ['a', 'b']),
    );
    await cluster.patch(a, { metadata: { labels: null } });
    await comesToCarry(a, [OTHER]);
    expect(await finalizersOn(b)).toEqual([OTHER, finalizerOf(namespace)]);
    await cluster.patch(
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
      { metadata: { labels: { finalize: null } } },
    );
    await comesToCarry(b, [OTHER]);
    expect(await cluster.get(dependent)).toEqual(dependent);
  });

  it('a deleted policy takes its finalizer off live and terminating objects before it goes', async () => {
    const { namespace, policy } = await withPolicy({ cleanup: [gadgetStep('Wait', { kind: 'Gizmo' }), ...cleanup] });
    const [live, going, dependent] = await create(
      widget(namespace, 'live', kept),
      widget(namespace, 'going'),
      gadget(namespace, 'g', ['going']),
      gizmo(namespace, 'g', ['going']),
    );
    await cluster.delete(going);
    await reports(policy, 'Step 1');
    await cluster.delete(policy);
    await cluster.gone(policy);
    expect([await finalizersOn(live), await cluster.get(going), await cluster.get(dependent)]).toEqual([
      [OTHER],
      undefined,
      dependent,
    ]);
    await eventOn(going, 'CleanupSkipped');
  });

  it.each([{ cleanup, retain: true }, {}])('a finalizer that is not owned stays: %j', async (spec) => {
    const { namespace, policy, ours } = await withPolicy({ target, ...spec });
    const object = await cluster.create(widget(namespace, 'w', chosen));
    await cluster.patch(object, { metadata: { labels: null } });
    await cluster.delete(object);
    await cluster.delete(policy);
    await cluster.gone(policy);
    expect(await finalizersOn(object)).toEqual([ours]);
  });

  it('the loser of a conflict does nothing, and inherits the finalizer where it matches', async () => {
    const { namespace, policy, ours } = await withPolicy({ cleanup });
    const [first, heir] = await create(
      ...['x', 'y'].map((suffix) => finalizerPolicy(namespace, { target, cleanup }, `${namespace}-${suffix}`)),
    );
    const [inherited, other] = await create(widget(namespace, 'a', chosen), widget(namespace, 'b'));
    await eventually(async () =>
      expect(await cluster.condition(first)).toMatchObject({ status: 'False', reason: 'Conflict' }),
    );
    await cluster.delete(first);
    await cluster.gone(first);
    expect(await finalizersOn(other)).toEqual([ours]);
    await cluster.delete(policy);
    await cluster.gone(policy);
    expect([await cluster.get(inherited), await finalizersOn(other)]).toEqual([inherited, []]);
    await cluster.ready(heir);
  });

  it('a policy that has never worked adds nothing, although another has its objects reviewed', async () => {
    const { namespace, ours } = await withPolicy({ cleanup });
    const spec = {
      finalizer: 'example.com/never',
      replaces: [OTHER],
      cleanup: [gadgetStep('Delete', { kind: 'Gizmo' })],
    };
    const idle = await cluster.create(finalizerPolicy(namespace, spec, `${namespace}-idle`));
    await until(async () => (await cluster.condition(idle))?.reason === 'MissingPermission');
    expect((await cluster.create(widget(namespace, 'w', kept))).metadata.finalizers).toEqual([OTHER, ours]);
    await cluster.delete(idle);
  });

  it('a policy is not stranded by a deleted CRD, an unknown kind or a right that it never had', async () => {
    const { namespace, policy } = await withPolicy({ target: { kind: 'Relic' }, cleanup });
    const foreign = await cluster.create(gizmo(namespace, 'foreign', [], { finalizers: [finalizerOf(namespace)] }));
    const others = await create(
      ...['Unheard', 'Gizmo'].map((kind) =>
        finalizerPolicy(namespace, { target: { kind }, cleanup }, kind.toLowerCase()),
      ),
    );
    await cluster.delete(crd('Relic'));
    for (const each of [policy, ...others]) {
      await until(async () => (await cluster.condition(each)).status === 'False');
      await comesToCarry(each, ['kubehold.io/policy']);
      await cluster.delete(each);
      await cluster.gone(each);
    }
    expect(await cluster.get(foreign)).toEqual(foreign);
  });
});

it('sends no request while an object waits', async () => {
  const { namespace, policy } = await withPolicy({ cleanup: [gadgetStep('Wait')] });
  const [object] = await create(widget(namespace, 'w'), gadget(namespace, 'g', ['w']));
  await cluster.delete(object);
  await reports(policy, 'Step 1');
  // The Lease is the clock: nothing else from one renewal to the next.
  await until(() => {
    const latest = proxy.requests.filter(({ watch }) => !watch).slice(-2);
    return latest.every(({ method, path }) => method === 'PUT' && path.includes('/leases/'));
  });
});

describe('with late watches and lost races', () => {
  it('finds a dependent that no watch has reported', async () => {
    const { namespace } = await withPolicy({ cleanup });
    proxy.pauseWatches(/gadgets/);
    const [object, dependent] = await create(widget(namespace, 'w'), gadget(namespace, 'g', ['w']));
    await cluster.delete(object);
    await cluster.gone(object);
    expect(await cluster.get(dependent)).toBeUndefined();
  });

  it.each([
    ['deleted', (policy) => cluster.delete(policy)],
    ['edited', (policy) => cluster.patch(policy, { spec: { cleanup: [gadgetStep('Wait', { kind: 'Gizmo' })] } })],
  ])('runs no cleanup for a policy that was %s', async (_, change) => {
    const { namespace, policy, ours } = await withPolicy({ cleanup });
    const [object, dependent] = await create(widget(namespace, 'w'), gadget(namespace, 'g', ['w']));
    await comesToCarry(policy, ['kubehold.io/policy']);
    await until(async () => (await cluster.get(policy)).status.backfill);
    proxy.pauseWatches(/finalizerpolicies/);
    await change(policy);
    const hasLookedTwice = policyIsRead(policy);
    await cluster.delete(object);
    await hasLookedTwice();
    expect(await finalizersOn(object)).toEqual([ours]);
    proxy.resumeWatches();
    await cluster.gone(object);
    expect(await cluster.get(dependent)).toEqual(dependent);
  });

  it('cleans up for an object that matches again and is deleted just as its finalizer is being taken off', async () => {
    const { namespace } = await withPolicy({ target, cleanup });
    const [object, dependent] = await create(
      widget(namespace, 'flapping', chosen),
      gadget(namespace, 'g', ['flapping']),
    );
    proxy.intercept(async ({ method, path }) => {
      if (method !== 'PATCH' || !path.endsWith('/flapping')) return;
      proxy.intercept();
      await cluster.patch(object, { metadata: chosen });
      await cluster.delete(object);
    });
    await cluster.patch(object, { metadata: { labels: null } });
    await cluster.gone(object);
    expect(await cluster.get(dependent)).toBeUndefined();
  });

  it('releases an object that somebody writes to before each of its patches', async () => {
    const { namespace } = await withPolicy({ cleanup });
    const object = await cluster.create(widget(namespace, 'busy', kept));
    let writes = 0;
    proxy.intercept(async ({ method, path }) => {
      if (method === 'PATCH' && path.endsWith('/busy')) await cluster.patch(object, { spec: { writes: ++writes } });
    });
    await cluster.delete(object);
    await comesToCarry(object, [OTHER]);
    expect(writes).toBe(1);
  });

  it('spares an object that has taken the name of a dependent', async () => {
    const { namespace } = await withPolicy({ cleanup });
    const [object, dependent] = await create(widget(namespace, 'w'), gadget(namespace, 'reborn', ['w']));
    proxy.intercept(async ({ method, path }) => {
      if (method !== 'DELETE' || !path.endsWith('/reborn')) return;
      proxy.intercept();
      await cluster.delete(dependent);
      await cluster.create(gadget(namespace, 'reborn', ['another']));
    });
    await cluster.delete(object);
    await cluster.gone(object);
    expect((await cluster.get(dependent)).spec.widgets).toEqual(['another']);
  });

  it('spares a dependent that is given to another target between its read and its DELETE', async () => {
    const { namespace } = await withPolicy({ cleanup });
    const [object, moved, touched] = await create(
      widget(namespace, 'w'),
      gadget(namespace, 'moved', ['w']),
      gadget(namespace, 'touched', ['w']),
    );
    const writes = new Map([
      ['moved', () => cluster.patch(moved, { spec: { widgets: ['another'] } })],
      ['touched', () => cluster.patch(touched, { spec: { note: 'still its dependent' } })],
    ]);
    proxy.intercept(async ({ method, path }) => {
      const name = path.split('/').at(-1);
      const write = method === 'DELETE' && writes.get(name);
      if (write && writes.delete(name)) await write();
    });
    await cluster.delete(object);
    await cluster.gone(object);
    expect(writes.size).toBe(0);
    expect((await cluster.get(moved)).spec.widgets).toEqual(['another']);
    expect(await cluster.get(touched)).toBeUndefined();
  });

  it('keeps a deleted policy while a write fails, says why, and sweeps again', async () => {
    const { namespace, policy, ours } = await withPolicy({ cleanup });
    const object = await cluster.create(widget(namespace, 'stubborn'));
    await comesToCarry(policy, ['kubehold.io/policy']);
    proxy.intercept(({ method, path }) =>
      method === 'PATCH' && path.endsWith('/stubborn') ? { code: 403 } : undefined,
    );
    await cluster.delete(policy);
    expect(await until(async () => (await cluster.get(policy)).status.removal)).toContain(
      `Widget ${namespace}/stubborn`,
    );
    const straggler = await cluster.create(widget(namespace, 'straggler', { finalizers: [ours] }));
    proxy.intercept();
    await cluster.gone(policy);
    expect([await finalizersOn(object), await finalizersOn(straggler)]).toEqual([[], []]);
  });

  it('is not undone by a replica that has not seen the policy go', async () => {
    // These two need the same webhook rule, so the rules do not change when one goes.
    const { namespace, policy } = await withPolicy({ finalizerExpression: "'example.com/going'", cleanup });
    await cluster.ready(
      await cluster.create(finalizerPolicy(namespace, { finalizerExpression: "'example.com/staying'" }, 'staying')),
    );
    await server.stop();
    const late = await cluster.serve({ proxy, args: ['--role', 'webhook'] });
    await cluster.serve({ url: `https://127.0.0.1:${late.port}`, args: ['--role', 'controller'] });
    const injected = async () => (await cluster.create(widget(namespace, 'w'), { dryRun: true })).metadata.finalizers;
    await until(async () => (await injected()).length === 2);
    proxy.pauseWatches(/finalizerpolicies/);
    await cluster.delete(policy);
    await cluster.gone(policy);
    expect(await injected()).toEqual(['example.com/staying']);
  });

  it('removes a policy whose spec was broken while the webhook was off', async () => {
    const { namespace, policy } = await withPolicy({
      finalizerExpression: "'broken.example.com/' + object.spec.id",
      cleanup,
    });
    const object = await cluster.create(widget(namespace, 'w', {}, { id: 'a' }));
    await cluster.delete({
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'ValidatingWebhookConfiguration',
      metadata: { name: 'kubehold' },
    });
    await until(() => cluster.patch(policy, { spec: { target: { when: 'object.(' } } }));
    await until(async () => (await cluster.condition(policy)).status === 'False');
    await cluster.delete(policy);
    await cluster.gone(policy);
    const { metadata } = await cluster.get(object);
    expect([metadata.finalizers, metadata.annotations]).toEqual([undefined, undefined]);
  });
});
