import { beforeAll, describe, expect, it } from 'vitest';
import { permit } from '../support/budgets.ts';
import { crd, until, useCluster } from '../support/cluster.ts';
import { answerOf, configMap, namespaceNamed, ownedBy, userWith } from '../support/commands.ts';
import { auditLines, deletionPolicy, GADGET, gadget, inNamespace, READ, rights, WIDGET } from '../support/widgets.ts';
import { recordOn, widget, WIDGET_CRDS, widgetPolicy } from '../support/widgets.ts';

const cluster = useCluster({ crds: [...WIDGET_CRDS, crd('Database'), crd('Hidden'), crd('Sprocket')] });
const DATABASE = { apiVersion: 'example.com/v1', kind: 'Database' };
const CRD = { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition' };
const APPROVALS = 'kubehold.io/approvals';
const definition = (name) => ({ ...CRD, metadata: { name } });
const enforce = async (policy) => cluster.ready(await cluster.create(policy));
const lockIn = (namespace, spec) =>
  deletionPolicy(namespace, {
    target: { ...WIDGET, namespaceSelector: inNamespace(namespace) },
    locked: true,
    ...spec,
  });
let server;

describe('Kubehold, with no policy and no server', () => {
  it('keeps its namespace and its CRDs, and nothing else', async () => {
    const own = [namespaceNamed('kubehold-system'), definition('deletionbudgets.kubehold.io')];
    await until(async () => (await cluster.delete(own[0], { dryRun: true })).code === 403);
    for (const object of own)
      expect(await cluster.delete(object)).toMatchObject({
        code: 403,
        message: expect.stringContaining('kubehold uninstall'),
      });
    const collection = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
    const query = { fieldSelector: 'metadata.name=usages.kubehold.io' };
    await expect(cluster.client.request({ method: 'DELETE', path: collection, query })).rejects.toThrow('uninstall');
    expect((await cluster.delete(namespaceNamed(await cluster.namespace()))).code).toBe(200);
    expect((await cluster.delete(definition('widgets.example.com'), { dryRun: true })).code).toBe(200);
  });
});

describe('with a server', () => {
  beforeAll(async () => {
    await cluster.grant([rights(['widgets', 'gadgets', 'databases']), rights(['configmaps'], READ, '')]);
    server = await cluster.serve({ args: ['--lease-duration', '3s'] });
  });

  describe('approvals', () => {
    async function setUp(approvals) {
      const namespace = await cluster.namespace();
      await enforce(lockIn(namespace, { approvals }));
      const person = async (name, ...verbs) => {
        const global = [rights(['deletionpolicies'], ['list', ...verbs], 'kubehold.io'), rights(['widgets'])];
        const kubeconfig = await userWith(cluster, namespace, name, { global });
        return (verb, object, ...more) =>
          cluster.kubehold(
            [verb, `widget/${object.metadata.name}`, '-n', namespace, '--yes', '--reason', `says ${name}`, ...more],
            { kubeconfig },
          );
      };
      return { namespace, person, object: await cluster.create(widget(namespace, 'root-ca')) };
    }

    it('leave a queued deletion alone, unless the same update shows that the object is wanted again', async () => {
      const namespace = await cluster.namespace();
      await enforce(widgetPolicy(namespace, { replay: {}, approvals: 1 }));
      const [object] = await cluster.apply([widget(namespace, 'w'), gadget(namespace, 'g', ['w'])]);
      await cluster.delete(object);
      const approve = (reason, more) =>
        cluster.patch(object, {
          metadata: { annotations: { 'kubehold.io/approve': JSON.stringify({ uid: object.metadata.uid, reason }) } },
          ...more,
        });
      const approved = await approve('fine');
      expect(approved.metadata.annotations).toHaveProperty([APPROVALS]);
      expect(recordOn(approved)).toBeDefined();
      expect(recordOn(await approve('still fine', { spec: { edited: true } }))).toBeUndefined();
    });

    it('take other people with the verb, and name them all', async () => {
      const { namespace, person, object } = await setUp(2);
      const ada = await person('ada', 'override', 'approve');
      const [bob, cy, dee] = [await person('bob', 'approve'), await person('cy', 'approve'), await person('dee')];
      expect((await cluster.delete(object)).message).toContain('kubectl hold approve');
      expect(await dee('approve', object)).toMatchObject({
        code: 1,
        stdout: expect.stringContaining('lacks the verb'),
      });
      for (const approver of [ada, bob, bob]) expect(await approver('approve', object)).toMatchObject({ code: 0 });
      await cy('approve', object, '--dry-run');
      expect(await ada('override', object)).toMatchObject({ code: 1, stdout: expect.stringContaining('has 1 of 2') });
      const why = await answerOf(cluster, ['why', 'widget/root-ca', '-n', namespace]);
      expect(why.approvals).toMatchObject([{ policy: namespace, needed: 2, given: [{}, { reason: 'says bob' }] }]);

      await cy('approve', object);
      expect(await ada('override', object)).toMatchObject({ code: 0 });
      const [line] = await until(() => {
        const lines = auditLines(server, 'decision', object).filter(
          (each) => each.outcome === 'overridden' && !each.dryRun,
        );
        return lines.length > 0 && lines;
      });
      const nameOf = (name) => `system:serviceaccount:${namespace}:${name}`;
      expect(line).toMatchObject({
        user: nameOf('ada'),
        reason: 'says ada',
        approvals: ['bob', 'cy'].map((name) => ({ user: nameOf(name), reason: `says ${name}` })),
      });
      const events = () =>
        cluster.list({ apiVersion: 'v1', kind: 'Event' }, { namespace, fieldSelector: 'reason=HoldOverridden' });
      expect((await until(async () => (await events())[0])).message).toMatch(
        /ada.*says ada.*bob.*says bob.*cy.*says cy/,
      );
    });

    it('count for nothing if forged, copied or rehearsed', async () => {
      const { namespace, person, object } = await setUp(1);
      const [ada, bob] = [await person('ada', 'override', 'approve'), await person('bob', 'approve')];
      const other = await cluster.create(widget(namespace, 'other'));
      await bob('approve', other);
      await ada('approve', object);
      const approvalOn = async (each) => JSON.parse((await cluster.get(each)).metadata.annotations[APPROVALS])[0];
      const [bobs, adas] = [await approvalOn(other), await approvalOn(object)];
      const forgeries = [bobs, { ...bobs, uid: object.metadata.uid }, { ...adas, user: bobs.user }];
      for (const forgery of forgeries) {
        await cluster.patch(object, { metadata: { annotations: { [APPROVALS]: JSON.stringify([forgery]) } } });
        expect(await ada('override', object)).toMatchObject({ code: 1, stdout: expect.stringContaining('has 0 of 1') });
      }
      const annotations = { [APPROVALS]: null, 'kubehold.io/approve': JSON.stringify({ uid: adas.uid, reason: 'x' }) };
      expect(
        (await cluster.patch(object, { metadata: { annotations } }, { dryRun: true })).metadata.annotations ?? {},
      ).toEqual({});
    });

    it('are needed to override what contains the object too', async () => {
      const { namespace } = await setUp(1);
      await permit(cluster, 'approver', ['bob'], [rights(['*'], ['*'], '*')]);
      const override = () => cluster.kubehold(['override', `namespace/${namespace}`, '--yes', '--reason', 'x']);
      expect(await override()).toMatchObject({ code: 1, stdout: expect.stringContaining('has 0 of 1') });
      const stored = await cluster.get(namespaceNamed(namespace));
      const annotations = { 'kubehold.io/approve': JSON.stringify({ uid: stored.metadata.uid, reason: 'agreed' }) };
      await cluster.patch(stored, { metadata: { annotations } }, { as: 'bob' });
      expect(await override()).toMatchObject({ code: 0 });
    });
  });

  describe('owners', () => {
    const database = (namespace, name) => cluster.create({ ...DATABASE, metadata: { namespace, name } });

    it('are refused through any depth, unless the deletion orphans or another owner stays', async () => {
      const namespace = await cluster.namespace();
      await enforce(lockIn(namespace, { owners: [DATABASE] }));
      const [deep, shared, stays, bare] = await Promise.all(
        ['deep', 'shared', 'stays', 'bare'].map((name) => database(namespace, name)),
      );
      let owner = deep;
      for (const name of ['a', 'b', 'c']) owner = await cluster.create(configMap(namespace, name, ownedBy(owner)));
      const claim = await cluster.create(widget(namespace, 'claim', ownedBy(owner)));
      await cluster.create(widget(namespace, 'joint', ownedBy(shared, stays)));

      for (const propagationPolicy of [undefined, 'Background', 'Foreground'])
        expect(await cluster.delete(deep, { propagationPolicy })).toMatchObject({
          code: 409,
          message: expect.stringMatching(/Widget .*\/claim, held by a lock[^]*--cascade=orphan/),
        });
      for (const command of ['why', 'preview']) {
        const { code, stdout } = await cluster.kubehold([command, 'database/deep', '-n', namespace]);
        expect([code, stdout]).toEqual([1, expect.stringContaining(`Widget ${namespace}/claim`)]);
      }
      expect((await cluster.kubehold(['preview', 'database/deep', '-n', namespace, '--cascade=orphan'])).code).toBe(0);
      expect((await cluster.delete(bare)).code).toBe(200);
      expect((await cluster.delete(shared)).code).toBe(200);
      expect((await cluster.delete(stays)).code).toBe(409);
      expect((await cluster.delete(deep, { propagationPolicy: 'Orphan' })).code).toBe(200);
      await cluster.gone(deep);
      expect(await cluster.get(claim)).toBeDefined();
    });

    it('go if the holders go with them, and stay if a link cannot be read', async () => {
      const namespace = await cluster.namespace();
      await enforce(widgetPolicy(namespace, { owners: [DATABASE], replay: {} }));
      const owner = await database(namespace, 'db');
      await cluster.create(widget(namespace, 'claim', ownedBy(owner)));
      await cluster.create(gadget(namespace, 'own', ['claim'], ownedBy(owner)));
      const stranger = await cluster.create(gadget(namespace, 'stranger', ['claim']));
      const { code, message } = await cluster.delete(owner);
      expect([code, message]).toEqual([409, expect.stringMatching(/stranger[^]*not queued/)]);
      expect(message).not.toContain(`${namespace}/own`);

      const hidden = await cluster.create({ ...gadget(namespace, 'link', [], ownedBy(owner)), kind: 'Hidden' });
      await cluster.patch(stranger, { metadata: ownedBy(hidden) });
      expect(await cluster.delete(owner)).toMatchObject({
        code: 503,
        message: expect.stringContaining(`Hidden ${namespace}/link, which could not be read`),
      });
      await cluster.delete(stranger);
      expect((await cluster.delete(owner)).code).toBe(200);
    });

    it("go although the policy cannot be evaluated for another owner's object", async () => {
      const namespace = await cluster.namespace();
      const target = { ...WIDGET, namespaceSelector: inNamespace(namespace), when: "object.spec.tier == 'gold'" };
      await enforce(lockIn(namespace, { target, owners: [DATABASE] }));
      const [owner, bare] = await Promise.all(['owner', 'bare'].map((name) => database(namespace, name)));
      await cluster.create(widget(namespace, 'no-tier', ownedBy(owner)));
      expect([(await cluster.delete(owner)).code, (await cluster.delete(bare)).code]).toEqual([503, 200]);
    });

    it('are judged by why as kubectl deletes them, although a Job orphans by default', async () => {
      const namespace = await cluster.namespace();
      const JOB = { apiVersion: 'batch/v1', kind: 'Job' };
      await cluster.grant([rights(['jobs'], READ, 'batch')]);
      await enforce(lockIn(namespace, { owners: [JOB] }));
      const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'c', image: 'c' }] } };
      const job = await cluster.create({
        ...JOB,
        metadata: { namespace, name: 'j' },
        spec: { suspend: true, template },
      });
      await cluster.create(widget(namespace, 'result', ownedBy(job)));
      expect((await cluster.kubehold(['why', 'job/j', '-n', namespace])).code).toBe(1);
      expect((await cluster.kubectl(['delete', 'job/j', '-n', namespace])).stderr).toContain('held by a lock');
    });

    it("leave garbage that preview shows as held, although the owner's deleter is exempt", async () => {
      const namespace = await cluster.namespace();
      await enforce(lockIn(namespace, { exempt: [{ kind: 'Group', name: 'system:masters' }] }));
      const garbage = await cluster.create(widget(namespace, 'w', ownedBy(await database(namespace, 'db'))));
      expect((await cluster.delete(garbage, { dryRun: true })).code).toBe(200);
      const { objects } = await answerOf(cluster, ['preview', 'database/db', '-n', namespace]);
      expect(objects.map(({ outcome }) => outcome)).toEqual(['removed', 'held']);
    });

    it('must be of a kind that is served', async () => {
      const policy = await cluster.create(lockIn('typo', { owners: [{ ...GADGET, kind: 'Gadgit' }] }));
      expect(await until(() => cluster.condition(policy))).toMatchObject({
        status: 'False',
        message: expect.stringMatching(/spec.owners\[0\].*Did you mean Gadget/),
      });
    });
  });

  describe('untilEmpty', () => {
    it('holds a CRD while its kind has objects, and replays once it has none', async () => {
      const sprockets = definition('sprockets.example.com');
      const policy = await enforce(deletionPolicy('crds', { target: CRD, untilEmpty: true }));
      expect(await cluster.delete(sprockets)).toMatchObject({
        code: 503,
        message: expect.stringContaining('listing sprockets.example.com is forbidden'),
      });
      const replaying = deletionPolicy('crds', { ...policy.spec, replay: {} });
      const { stdout } = await cluster.kubehold(['rbac', '-f', '-'], { input: JSON.stringify(replaying) });
      await cluster.apply(stdout);
      await cluster.ready(await cluster.apply(replaying));
      const object = await cluster.create({ ...widget('default', 'last'), kind: 'Sprocket' });
      await until(async () => (await cluster.delete(sprockets, { dryRun: true })).code === 409);
      const advice = await answerOf(cluster, ['why', 'crd/sprockets.example.com']);
      expect(advice.alternatives.map(({ way }) => way)).toEqual(['wait', 'override']);
      expect(JSON.stringify(advice)).not.toContain('holders stay');
      expect((await cluster.delete(sprockets)).message).toMatch(/Sprocket default\/last[^]*is queued/);
      await cluster.delete(object);
      await cluster.gone(sprockets);
      await expect(cluster.create(deletionPolicy('wrong', { target: WIDGET, untilEmpty: true }))).rejects.toThrow(
        'CustomResourceDefinition',
      );
    });
  });

  it('lets its namespace and CRDs go once it is uninstalled, dead as it is', async () => {
    await server.kill();
    await cluster.kubehold(['freeze', '--reason', 'an incident', '--yes']);
    expect(await cluster.kubehold(['uninstall', '--yes'])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/The freeze stays[^]*an incident[^]*kubehold-system\s+kubehold.io\/frozen-/),
    });
    const removal = ['delete', '--ignore-not-found', '--wait=false', '-f', 'manifests/install.yaml'];
    expect(await cluster.kubectl(removal, { cwd: process.cwd() })).toMatchObject({ code: 0, stderr: '' });
    await cluster.gone(definition('deletionpolicies.kubehold.io'));
  });
});
