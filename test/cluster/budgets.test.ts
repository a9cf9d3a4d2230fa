import { afterEach, beforeAll, describe, expect, it } from 'vitest';
import { createWidgets, permit, widgetBudget } from '../support/budgets.ts';
import { until, useCluster } from '../support/cluster.ts';
import { answerOf, cleanupPolicy, configMap, namespaceNamed, userWith } from '../support/commands.ts';
import { ops } from '../support/reviews.ts';
import { gadget, ownedBy, READ, recordOn, rights, widget, WIDGET, WIDGET_CRDS } from '../support/widgets.ts';
import { widgetPolicy } from '../support/widgets.ts';

const cluster = useCluster({ crds: WIDGET_CRDS });
const OWN_NAMESPACE = namespaceNamed('kubehold-system');
let server;

beforeAll(async () => {
  await permit(cluster, 'deleters', ['system:authenticated'], [rights(['widgets'], ['delete', 'deletecollection'])]);
  await cluster.grant([rights(['widgets', 'gadgets']), rights(['configmaps'], [...READ, 'delete'], '')]);
  server = await cluster.serve({ args: ['--lease-duration', '4s'] });
});

async function setUp(spec, count = 4) {
  const namespace = await cluster.namespace();
  const budget = await cluster.ready(await cluster.create(widgetBudget(namespace, spec)));
  return { namespace, budget, widgets: await createWidgets(cluster, namespace, count) };
}

async function codesOf(objects, options) {
  const codes = [];
  for (const object of objects) codes.push((await cluster.delete(object, options)).code);
  return codes;
}

const statusOf = async (budget) => (await cluster.get(budget)).status;
const metrics = async () => (await ops(server, '/metrics')).text;
const eventOn = ({ metadata }, reason) =>
  until(async () => {
    const fieldSelector = `involvedObject.uid=${metadata.uid},reason=${reason}`;
    return (await cluster.list({ apiVersion: 'v1', kind: 'Event' }, { fieldSelector }))[0];
  });

describe('a budget', () => {
  it('trips for one requester, says so everywhere, and is resumed by somebody with the right', async () => {
    const { namespace, budget, widgets } = await setUp({}, 6);
    const ada = { as: "ada o'hara" };
    expect(await codesOf(widgets, { ...ada, dryRun: true })).not.toContain(409);
    expect(await codesOf(widgets.slice(0, 2), ada)).toEqual([200, 200]);
    expect((await cluster.delete(widgets[2], { ...ada, dryRun: true })).code).toBe(409);
    expect((await statusOf(budget)).tripped).toBeUndefined();

    const { code, message } = await cluster.delete(widgets[2], ada);
    expect(code).toBe(409);
    expect(message).toContain(
      `DeletionBudget ${namespace} allows 2 deletions within 1h per user, and this is number 3`,
    );
    expect(message).toContain(`kubectl hold deleted -A --by 'ada o'\\''hara'`);
    expect(message).toContain(`deletionbudgets.kubehold.io/status can run: kubectl hold resume ${namespace} --user`);
    expect((await cluster.kubectl(['get', 'deletionbudgets', namespace])).stdout).toContain(ada.as);
    expect((await eventOn(budget, 'BudgetTripped')).message).toContain(ada.as);
    await until(async () => (await metrics()).includes(`kubehold_budget_trips{budget="${namespace}"} 1`));
    expect((await cluster.delete(widgets[5], { as: 'bob' })).code).toBe(200);

    await server.kill();
    await server.restart();
    await until(async () => (await cluster.delete(widgets[3], ada)).message.includes('tripped it at'));

    const reader = [rights(['deletionbudgets'], READ, 'kubehold.io')];
    const resumeAs = async (name, global) =>
      cluster.kubehold(['resume', namespace, '--user', ada.as, '--yes'], {
        kubeconfig: await userWith(cluster, namespace, name, { global }),
      });
    expect(await resumeAs('reader', reader)).toMatchObject({ code: 1, stdout: expect.stringContaining('/status') });
    const resumer = [...reader, rights(['deletionbudgets/status'], ['patch'], 'kubehold.io')];
    expect(await resumeAs('blind', resumer)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('widgets.example.com could not be listed'),
    });
    expect(await resumeAs('resumer', [...resumer, rights(['widgets'], ['list'])])).toMatchObject({ code: 0 });
    expect(await codesOf(widgets.slice(2, 5), ada)).toEqual([200, 200, 409]);
    expect((await cluster.condition(budget)).status).toBe('True');
  });

  it('lets exactly max through of many at once, and spends nothing on the others', async () => {
    const { namespace, budget, widgets } = await setUp({ max: 7, per: 'Cluster' }, 40);
    const others = await cluster.apply([
      widgetBudget(namespace, { max: 20 }, `a-${namespace}`),
      widgetBudget(namespace, { max: 1, enforcement: 'Audit' }, `b-${namespace}`),
    ]);
    for (const other of others) await cluster.ready(other);
    const answers = await Promise.all(widgets.map((each) => cluster.delete(each, { as: 'ada' })));
    expect(answers.filter(({ code }) => code === 200)).toHaveLength(7);
    expect(answers.filter(({ code }) => code === 409)).toHaveLength(33);
    for (const each of [budget, ...others]) expect((await statusOf(each)).highest.count).toBe(7);
    expect((await statusOf(others[0])).tripped).toBeUndefined();
    const [left] = await cluster.list(WIDGET, { namespace });
    expect((await cluster.delete(left, { as: 'bob' })).message).toContain('ada tripped it');
  });

  it('under Warn counts what went, and not what a hold refused', async () => {
    const { namespace, budget, widgets } = await setUp({ max: 1, enforcement: 'Warn' });
    await cluster.ready(await cluster.create(widgetPolicy(namespace)));
    await cluster.create(gadget(namespace, 'holder', ['w-0']));
    expect(await codesOf(widgets.slice(0, 3))).toEqual([409, 200, 200]);
    expect((await cluster.delete(widgets[3])).warnings.join()).toContain('this is number 3');
    expect(await statusOf(budget)).toMatchObject({ highest: { count: 3 } });
  });

  it('spares exempt subjects, garbage and the contents of a terminating namespace, but no lookalike', async () => {
    const exempt = [{ kind: 'User', name: 'operator' }];
    const { namespace, budget, widgets } = await setUp({ max: 0, per: 'Cluster', exempt });
    expect(await codesOf(widgets.slice(0, 2), { as: 'operator' })).toEqual([200, 200]);
    const owners = await cluster.apply(['a', 'b', 'alive'].map((name) => gadget(namespace, name)));
    for (const [index, propagationPolicy] of ['Background', 'Foreground'].entries()) {
      const owned = await createWidgets(
        cluster,
        namespace,
        2,
        'owned',
        ownedBy(owners[index], { blockOwnerDeletion: true }),
      );
      await cluster.delete(owners[index], { propagationPolicy });
      for (const each of owned) await cluster.gone(each);
    }
    expect((await statusOf(budget)).ledger).toBeUndefined();

    const unserved = { ...owners[2], kind: 'Nothing' };
    for (const [index, owner] of [owners[2], unserved].entries()) {
      const lookalike = await cluster.create(widget(namespace, `lookalike-${index}`, ownedBy(owner)));
      const preconditions = { uid: lookalike.metadata.uid };
      expect((await cluster.delete(lookalike, { as: 'mallory', preconditions })).code).toBe(409);
    }
    await cluster.delete(namespaceNamed(namespace));
    await cluster.gone(widgets[3]);
  });

  it('counts a replay against whoever asked, and resume cancels those that wait', async () => {
    const { namespace, budget, widgets } = await setUp({ max: 1 }, 5);
    await cluster.ready(await cluster.create(widgetPolicy(namespace, { replay: {} })));
    const holders = await cluster.apply(widgets.map(({ metadata: { name } }) => gadget(namespace, name, [name])));
    for (const each of widgets.slice(0, 3))
      expect((await cluster.delete(each, { as: 'ada' })).message).toContain('is queued');
    await cluster.delete(holders[0]);
    await cluster.gone(widgets[0]);
    await cluster.delete(holders[1]);
    await until(async () => (await statusOf(budget)).trippedBy === 'ada');
    expect((await cluster.delete(widgets[3], { as: 'ada' })).message).toContain('is not queued');
    expect(recordOn(await cluster.get(widgets[3]))).toBeUndefined();
    expect((await cluster.delete(widgets[4], { as: 'bob' })).message).toContain('is queued');

    expect(await cluster.kubehold(['resume', namespace, '--keep-queued', '--yes'])).toMatchObject({ code: 0 });
    await cluster.gone(widgets[1]);
    await cluster.delete(holders[2]);
    await until(async () => (await statusOf(budget)).trippedBy === 'ada');
    const { stdout } = await cluster.kubehold(['resume', namespace, '--yes']);
    expect(stdout).toContain(`Cancelled the deletion of Widget ${namespace}/w-2`);
    expect(recordOn(await cluster.get(widgets[2]))).toBeUndefined();
    expect(recordOn(await cluster.get(widgets[4]))).toBeDefined();
  });

  it('for the whole cluster is resumed by --user only for whoever tripped it', async () => {
    const { widgets } = await setUp({ max: 0, per: 'Cluster' }, 1);
    await cluster.delete(widgets[0], { as: 'pruner' });
    const resume = async (user) => (await cluster.kubehold(['resume', '--user', user, '--yes'])).stdout;
    expect(await resume('bystander')).toMatch(/^(?![^]*is resumed)[^]*tripped by pruner/);
    expect(await resume('pruner')).toContain('is resumed');
  });

  it('with a damaged ledger refuses until it is resumed', async () => {
    const { namespace, budget, widgets } = await setUp();
    await cluster.patch(budget, { status: { ledger: 'nonsense' } }, { subresource: 'status' });
    expect(await cluster.delete(widgets[0])).toMatchObject({ code: 503, message: expect.stringContaining('damaged') });
    await cluster.kubehold(['resume', namespace, '--yes']);
    expect((await cluster.delete(widgets[0])).code).toBe(200);
  });

  it('is told of by why and preview before it is met', async () => {
    const { namespace, widgets } = await setUp();
    const why = (name) => answerOf(cluster, ['why', `widget/${name}`, '-n', namespace]);
    const name = namespace;
    expect(await why('w-0')).toMatchObject({ code: 0, budgets: [{ name, state: 'within', count: 1, max: 2 }] });
    const input = widgets.map(({ metadata }) => JSON.stringify(widget(namespace, metadata.name))).join('\n');
    const preview = await cluster.kubehold(['preview', '-f', '-'], { input });
    expect(preview.code).toBe(1);
    expect(preview.stdout).toMatch(/w-2.*\n?.*this is number 3/);
    await codesOf(widgets.slice(0, 3));
    expect(await why('w-3')).toMatchObject({ code: 1, budgets: [{ name, state: 'tripped' }] });
    const { stdout } = await cluster.kubehold(['why', 'widget/w-3', '-n', namespace]);
    expect(stdout).toContain(`kubectl hold resume ${namespace} --user`);
  });
});

describe('a freeze', () => {
  afterEach(() => cluster.patch(OWN_NAMESPACE, { metadata: { annotations: { 'kubehold.io/frozen': null } } }));

  it('stops every budget that denies, and pauses replay, cleanup and teardown until it ends', async () => {
    const { budget, widgets } = await setUp({ max: 100, exempt: [{ kind: 'User', name: 'operator' }] });
    const [quiet, going] = [await cluster.namespace(), await cluster.namespace()];
    const rules = [
      widgetBudget(quiet, { enforcement: 'Warn', max: 100 }),
      widgetPolicy(quiet, { replay: {} }),
      widgetPolicy(going),
      cleanupPolicy(quiet, 'Delete', { giveUpAfter: '1s' }),
    ];
    for (const rule of await cluster.apply(rules)) await cluster.ready(rule);
    const [queued, free, holder, dependent, tornDown] = await cluster.apply([
      widget(quiet, 'queued'),
      widget(quiet, 'free'),
      gadget(quiet, 'holder', ['queued']),
      configMap(quiet, 'dependent', { labels: { gadget: 'cleaned' } }),
      widget(going, 'held'),
      gadget(going, 'holder', ['held']),
    ]);
    const cleaned = await cluster.create(gadget(quiet, 'cleaned', [], { labels: { cleaned: quiet } }));
    await cluster.delete(queued);

    await cluster.kubehold(['freeze', '--reason', 'a rehearsal', '--dry-run']);
    expect((await cluster.delete(widgets[0])).code).toBe(200);
    expect(await cluster.kubehold(['freeze', '--reason', 'the pruner\u001B[2J', '--yes'])).toMatchObject({ code: 0 });
    expect(await cluster.delete(widgets[1], { as: 'bob' })).toMatchObject({
      code: 409,
      message: expect.stringContaining('is frozen: the pruner\\u001b[2J ('),
    });
    expect((await cluster.delete(widgets[2], { as: 'operator' })).code).toBe(200);
    expect(await codesOf([free, holder, cleaned, namespaceNamed(going)])).toEqual([200, 200, 200, 200]);
    await until(async () => (await statusOf(budget)).frozen);
    await until(async () => (await metrics()).includes('kubehold_frozen 1'));
    expect((await eventOn(cleaned, 'CleanupWaiting')).message).toContain('frozen');
    // The namespace controller takes five seconds to begin. Teardown and replay would have been long before it.
    await cluster.gone(tornDown, { timeout: 60_000 });
    expect(server.logs.filter(({ audit, object }) => audit === 'teardown' && object.namespace === going)).toEqual([]);
    for (const object of [queued, dependent, cleaned]) expect(await cluster.get(object)).toBeDefined();

    expect(await cluster.kubehold(['resume', '--yes'])).toMatchObject({ code: 0 });
    expect((await cluster.delete(widgets[1], { as: 'bob' })).code).toBe(200);
    for (const object of [queued, dependent, cleaned]) await cluster.gone(object);
    await until(async () => !(await statusOf(budget)).frozen);
  });

  it("names Kubehold's namespace in the command that ends it, if the caller did", async () => {
    const { stdout } = await cluster.kubehold(['freeze', '--reason', 'x', '--yes', '--kubehold-namespace', 'default']);
    const [, command] = /To end that: kubectl hold (.*)/.exec(stdout);
    expect((await cluster.kubehold([...command.split(' '), '--yes'])).stdout).toContain('The freeze has ended.');
  });

  it('is ended by one resume and a trip by the next, while Kubehold is down', async () => {
    const { budget, widgets } = await setUp({ max: 0 }, 1);
    expect(await codesOf(widgets)).toEqual([409]);
    await cluster.kubehold(['freeze', '--reason', 'an incident', '--yes']);
    await until(async () => (await statusOf(budget)).frozen);
    await server.kill();
    try {
      expect((await cluster.kubehold(['resume', '--yes'])).stdout).toContain('The freeze has ended.');
      expect((await cluster.kubehold(['resume', '--yes'])).stdout).toContain(`${budget.metadata.name} is resumed`);
    } finally {
      await server.restart();
    }
  });
});

describe('the preset mass-deletion', () => {
  it('holds a CRD that has objects, and counts a volume unless its driver only follows the claim', async () => {
    const rules = await cluster.applyPreset('mass-deletion');
    const widgets = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };
    await cluster.apply(widget('default', 'last'));
    const { message } = await cluster.delete({ ...widgets, metadata: { name: 'widgets.example.com' } });
    expect(message).toContain('(DeletionPolicy mass-deletion-crds)');

    for (const persistentVolumeReclaimPolicy of ['Delete', 'Retain']) {
      const volume = await cluster.create({
        apiVersion: 'v1',
        kind: 'PersistentVolume',
        metadata: { name: persistentVolumeReclaimPolicy.toLowerCase() },
        spec: {
          persistentVolumeReclaimPolicy,
          capacity: { storage: '1Gi' },
          accessModes: ['ReadWriteOnce'],
          csi: { driver: 'example.com', volumeHandle: persistentVolumeReclaimPolicy },
          claimRef: { namespace: 'default', name: 'gone', uid: 'gone' },
        },
      });
      await cluster.patch(volume, { status: { phase: 'Released' } }, { subresource: 'status' });
      expect((await cluster.delete(volume)).code).toBe(200);
    }
    const budget = rules.find(({ metadata }) => metadata.name === 'mass-deletion-volumes');
    expect((await statusOf(budget)).highest.count).toBe(1);
  });
});
