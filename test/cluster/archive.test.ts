// What is stored, and what is not: the archive's webhook, its size bound and its sweep.
import { randomBytes, randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, it } from 'vitest';
import { SETTLED_AFTER_MS } from '../../src/archive/survey.ts';
import { sweep } from '../../src/archive/sweep.ts';
import { unless } from '../../src/kube/errors.ts';
import { archiveIn, archivePolicy, copiesOf, deletedIn, restore, storedIn } from '../support/archive.ts';
import { crd, until, useCluster } from '../support/cluster.ts';
import { answerOf } from '../support/commands.ts';
import { ops, post, registered, reviewOf, VALIDATING } from '../support/reviews.ts';
import {
  auditLines,
  deletionPolicy,
  gadget,
  READ,
  rights,
  widget,
  WIDGET,
  WIDGET_CRDS,
  widgetPolicy,
} from '../support/widgets.ts';
import { core, LINGER, namespaceNamed } from '../support/workloads.ts';

const SIZE = 512 * 1024;
const SECRET = { apiVersion: 'v1', kind: 'Secret' };
const NAMESPACE = { apiVersion: 'v1', kind: 'Namespace' };
const labelled = (kind, key) => ({ ...kind, selector: { matchExpressions: [{ key, operator: 'Exists' }] } });

const cluster = useCluster({ crds: WIDGET_CRDS });
let server;

const secret = (namespace, name, bytes = 24, labels = {}) =>
  cluster.create(core('Secret', namespace, name, { labels }, { data: { key: randomBytes(bytes).toString('base64') } }));

async function sample(series) {
  const line = (await ops(server, '/metrics')).text.split('\n').find((each) => each.startsWith(`${series} `));
  return Number(line.split(' ')[1]);
}

function amend({ name, index }, changes) {
  const annotations = { 'kubehold.io/archive-index': JSON.stringify({ ...index, ...changes }) };
  return unless([404], cluster.patch(core('Secret', 'kubehold-system', name), { metadata: { annotations } }));
}

beforeAll(async () => {
  server = await cluster.serve({ args: ['--archive-size=512Ki', '--log-level=debug'] });
  await cluster.grant([rights(['secrets'], READ, ''), rights(['widgets']), rights(['gadgets'], READ)]);
  const policies = await cluster.apply([
    archivePolicy('lenient', [SECRET, WIDGET, NAMESPACE]),
    archivePolicy('strict', [labelled(SECRET, 'strict'), labelled(NAMESPACE, 'strict')], {
      failurePolicy: 'Fail',
      keep: '30d',
    }),
    deletionPolicy('lock', { target: labelled(SECRET, 'locked'), locked: true }),
  ]);
  for (const policy of policies) await cluster.ready(policy);
});

describe('a review', () => {
  it('lists nothing for a dry run, a refusal or a failed precondition, and the sweep drops what they left', async () => {
    const namespace = await cluster.namespace();
    const [free, locked, gone] = await Promise.all([
      secret(namespace, 'free'),
      secret(namespace, 'locked', 24, { locked: '' }),
      secret(namespace, 'gone'),
    ]);
    expect(await cluster.delete(free, { dryRun: true })).toMatchObject({ code: 200 });
    expect(await copiesOf(cluster, free)).toEqual([]);
    expect(await cluster.delete(free, { preconditions: { resourceVersion: '1' } })).toMatchObject({ code: 409 });
    expect(await cluster.delete(locked)).toMatchObject({ code: 409 });
    await cluster.delete(gone);
    expect((await deletedIn(cluster, '-n', namespace)).map(({ object }) => object.name)).toEqual(['gone']);

    await until(async () => (await copiesOf(cluster, locked)).length === 1);
    const hint = async (name) => (await cluster.kubehold(['deleted', `secret/${name}`])).stdout;
    expect(await hint('gone')).toContain(`did you mean Secret ${namespace}/gone?`);
    expect(await hint('locked')).not.toContain('did you mean');
    const options = { confirmedUpTo: 0, mayExpire: true, onExpired: () => undefined };
    await sweep(archiveIn(cluster), { ...options, now: Date.now() });
    expect(await copiesOf(cluster, locked)).toHaveLength(1);
    await sweep(archiveIn(cluster), { ...options, now: Date.now() + SETTLED_AFTER_MS });
    expect(await copiesOf(cluster, locked)).toEqual([]);
    await sweep(archiveIn(cluster), { ...options, mayExpire: false, now: Date.now() + 365 * 24 * 3_600_000 });
    expect(await copiesOf(cluster, gone)).toHaveLength(1);
  });

  it('stores one copy under two policies, for the longer time, and shows it to no log, Event or metric', async () => {
    const namespace = await cluster.namespace();
    const both = await secret(namespace, 'both', 24, { strict: '' });
    expect(await cluster.delete(both)).toMatchObject({ code: 200, warnings: [] });
    const [{ index }, ...others] = await copiesOf(cluster, both);
    expect([Date.parse(index.expires) - Date.parse(index.at), others]).toEqual([30 * 24 * 3_600_000, []]);
    await until(() => auditLines(server, 'copy', both).length === 2);
    const shown = [
      server.program.output(),
      (await ops(server, '/metrics')).text,
      await cluster.list(core('Event')),
      index,
    ];
    expect(JSON.stringify(shown)).not.toContain(both.data.key);
  });

  it("stores what the cluster holds, whatever the review says, and never the archive's own Secrets", async () => {
    const namespace = await cluster.namespace();
    const real = await secret(namespace, 'real');
    const planted = { ...real, metadata: { ...real.metadata, name: 'planted', uid: randomUUID() } };
    const path = (await registered(cluster)).path.replace(/[^/]+$/, 'archive');
    await post(server, path.replace(/validate\/[^/]+/, 'validate/guess'), reviewOf('DELETE', real));
    expect(await copiesOf(cluster, real)).toEqual([]);
    await post(server, path, reviewOf('DELETE', planted));
    await post(server, path, reviewOf('DELETE', { ...real, data: { key: 'Zm9yZ2Vk' } }));
    expect(await copiesOf(cluster, planted)).toEqual([]);
    const [{ name }] = await copiesOf(cluster, real);
    expect((await archiveIn(cluster).open(name)).objects).toMatchObject([{ data: real.data }]);
    expect(await deletedIn(cluster, '-n', namespace)).toEqual([]);

    const own = await cluster.get(core('Secret', 'kubehold-system', name));
    await post(server, path, reviewOf('DELETE', own));
    await cluster.delete(own);
    expect(await copiesOf(cluster, own)).toEqual([]);
  });

  it("keeps a namespace's copy when the review of an overlapping request finds only what is left", async () => {
    const namespace = await cluster.namespace();
    const [early] = await cluster.apply([
      gadget(namespace, 'early'),
      gadget(namespace, 'late', [], { finalizers: [LINGER] }),
    ]);
    const whole = await cluster.get(namespaceNamed(namespace));
    await cluster.delete(whole);
    await cluster.gone(early);
    const [copy] = await copiesOf(cluster, whole);
    const path = (await registered(cluster)).path.replace(/[^/]+$/, 'archive');
    expect((await post(server, path, reviewOf('DELETE', whole))).response.allowed).toBe(true);
    expect(await copiesOf(cluster, whole)).toEqual([copy]);
  });

  it('names whoever asked for a replayed deletion', async () => {
    const namespace = await cluster.namespace();
    await cluster.ready(await cluster.create(widgetPolicy(namespace, { replay: {} })));
    const [held, holder] = await cluster.apply([widget(namespace, 'held'), gadget(namespace, 'holder', ['held'])]);
    await cluster.delete(held);
    await cluster.delete(holder);
    await cluster.gone(held);
    expect(await copiesOf(cluster, held)).toMatchObject([{ index: { by: 'admin' } }]);
  });

  it('follows failurePolicy for custom resources that it may not list, and stores contents once', async () => {
    await cluster.installCrds(crd('Private', { group: 'private.example.com' }));
    const [lenient, strict] = await Promise.all([cluster.namespace(), cluster.namespace({ labels: { strict: '' } })]);
    const [usual, longer] = await Promise.all([
      secret(lenient, 'usual'),
      secret(lenient, 'longer', 24, { strict: '' }),
    ]);
    const cause = 'privates.private.example.com (Kubehold may not list them)';
    expect(await cluster.delete(namespaceNamed(strict))).toMatchObject({
      code: 503,
      message: expect.stringContaining(cause),
    });
    expect((await cluster.delete(namespaceNamed(lenient))).warnings.join()).toContain(cause);
    const { code, notCopied } = await answerOf(cluster, ['restore', `ns/${lenient}`, '--dry-run']);
    expect([code, notCopied.join()]).toEqual([1, expect.stringContaining(cause)]);

    // The namespace controller's deletions store again only what is to be kept for longer than the namespace.
    for (const object of [usual, longer]) await cluster.gone(object);
    const roles = async (object) => (await copiesOf(cluster, object)).map(({ role }) => role);
    expect([await roles(usual), await roles(longer)]).toEqual([['contents'], ['contents', 'copy']]);
  });
});

describe('the archive', () => {
  it('names and passes over what is damaged or of a later format', async () => {
    const namespace = await cluster.namespace();
    const objects = await Promise.all(['later', 'torn', 'whole'].map((name) => secret(namespace, name)));
    for (const object of objects) await cluster.delete(object);
    const [later, torn] = await Promise.all(
      objects.map(async (each) => core('Secret', 'kubehold-system', (await copiesOf(cluster, each))[0].name)),
    );
    await cluster.patch(later, { metadata: { annotations: { 'kubehold.io/archive-index': '{"v":2}' } } });
    await cluster.patch(torn, { data: { 'objects.json.gz': 'AAAA' } });
    const { code, outcomes, notes, warnings } = await restore(cluster, '-n', namespace, '--since=1h');
    expect([code, outcomes]).toEqual([1, { 'Secret/torn': 'failed', 'Secret/whole': 'restored' }]);
    expect(notes['Secret/torn']).toContain(`${torn.metadata.name} cannot be read`);
    expect(warnings.join()).toContain(`${later.metadata.name} was passed over: it is in format 2`);
    await cluster.delete(later);
  });

  it('makes room at the cost of namespaces whose deletion was refused, before that of one that went', async () => {
    const went = await secret(await cluster.namespace(), 'went', 150_000);
    await cluster.delete(namespaceNamed(went.metadata.namespace));
    const refused = [];
    for (const name of ['first', 'second', 'third']) {
      const namespace = await cluster.namespace();
      refused.push(await secret(namespace, name, 120_000, { locked: '' }));
      expect(await cluster.delete(namespaceNamed(namespace))).toMatchObject({ code: 409 });
      await until(async () => (await copiesOf(cluster, await cluster.get(namespaceNamed(namespace)))).length === 1);
      if (name === 'third') break;
      for (const stored of (await storedIn(cluster)).filter(({ index }) => index.share === namespace))
        await amend(stored, { at: new Date(Date.now() - 10_000).toISOString() });
    }
    const counts = await Promise.all([went, refused[0]].map(async (each) => (await copiesOf(cluster, each)).length));
    expect(counts).toEqual([1, 0]);
    for (const { metadata } of [went, ...refused])
      expect((await cluster.kubehold(['forget', '--all', '-n', metadata.namespace, '--yes'])).code).toBe(0);
  });

  it("stays within its size under a flood, at the flooding namespace's cost alone", async () => {
    const [quiet, noisy] = await Promise.all([cluster.namespace(), cluster.namespace()]);
    const kept = await secret(quiet, 'kept', 20_000);
    await cluster.delete(kept);
    const flood = await Promise.all(
      Array.from({ length: 60 }, (_, index) => secret(noisy, `s${index}`, 20_000, { strict: '' })),
    );
    const waiting = flood.values();
    const worker = async () => {
      for (const object of waiting) {
        expect(await cluster.delete(object)).toMatchObject({ code: 200, warnings: [] });
        expect((await storedIn(cluster)).reduce((sum, { index }) => sum + index.bytes, 0)).toBeLessThanOrEqual(SIZE);
      }
    };
    await Promise.all([worker(), worker(), worker()]);
    const counts = await Promise.all(
      [kept, flood[0], flood.at(-1)].map(async (each) => (await copiesOf(cluster, each)).length),
    );
    expect(counts).toEqual([1, 0, 1]);
    expect(await sample('kubehold_archive_removals_total{cause="evicted"}')).toBeGreaterThan(30);
  });

  it('follows failurePolicy for an object that cannot fit', async () => {
    const namespace = await cluster.namespace();
    const missed = await sample('kubehold_archive_copies_total{outcome="missed"}');
    const { code, warnings } = await cluster.delete(await secret(namespace, 'lenient', SIZE));
    expect([code, warnings.join()]).toEqual([200, expect.stringContaining('too large for the archive')]);
    expect(await sample('kubehold_archive_copies_total{outcome="missed"}')).toBe(missed + 1);
    expect(await cluster.delete(await secret(namespace, 'strict', SIZE, { strict: '' }))).toMatchObject({ code: 503 });
  });
});

describe('the kind "*"', () => {
  const group = 'wild.example.com';
  const wildcard = { apiVersion: `${group}/v1`, kind: '*' };
  const thing = (kind, namespace, labels) => ({ ...wildcard, kind, metadata: { namespace, name: 'thing', labels } });
  const inForce = (policy, plurals) =>
    until(async () => {
      expect((await cluster.ready(policy)).status.enforcedTargets.map(({ plural }) => plural)).toEqual(plurals);
      return true;
    });

  it('is registered by name, picks up a later CRD, locks, and lets a copy expire', async () => {
    const policies = await cluster.apply([
      archivePolicy('wild', [wildcard], { keep: '2s' }),
      deletionPolicy('wild', { target: labelled(wildcard, 'locked'), locked: true }),
    ]);
    await until(async () => (await cluster.condition(policies[0]))?.message.includes(`no deletable kind in ${group}`));
    await cluster.installCrds(crd('Early', { group }));
    await until(async () => (await cluster.condition(policies[0])).reason === 'MissingPermission');
    const { stdout } = await cluster.kubehold(['rbac', '-f', '-'], {
      input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items: policies }),
    });
    await cluster.apply(stdout);
    for (const policy of policies) await inForce(policy, ['earlys']);
    const late = crd('Late', { group, versions: ['v2'] });
    await cluster.installCrds(late);
    for (const policy of policies) await inForce(policy, ['earlys', 'lates']);
    const { webhooks } = await cluster.get(VALIDATING);
    expect(
      JSON.stringify(webhooks.flatMap(({ rules }) => rules.map((rule) => ({ ...rule, scope: undefined })))),
    ).not.toContain('*');

    const namespace = await cluster.namespace();
    const locked = await cluster.create({ ...thing('Late', namespace, { locked: '' }), apiVersion: `${group}/v2` });
    for (const object of [locked, namespaceNamed(namespace), late]) {
      expect(await cluster.delete(object, { dryRun: true })).toMatchObject({
        code: 409,
        message: expect.stringContaining('DeletionPolicy wild'),
      });
    }
    const free = await cluster.create(thing('Early', namespace));
    await cluster.delete(free);
    await until(() => auditLines(server, 'copy', free).some(({ outcome }) => outcome === 'stored'));
    await until(async () => (await sample('kubehold_archive_removals_total{cause="expired"}')) === 1, {
      timeout: 100_000,
    });
    expect(await copiesOf(cluster, free)).toEqual([]);
  });

  it('has the objects of a CRD copied, although CRDs are no target', async () => {
    const definition = crd('Late', { group });
    await cluster.ready(await cluster.apply(archivePolicy('wild', [wildcard])));
    await cluster.delete(deletionPolicy('wild'));
    await until(async () => (await cluster.delete(definition)).code === 200);
    expect(await deletedIn(cluster, 'crd')).toMatchObject([{ contents: [{ kind: 'Late', name: 'thing' }] }]);
  });

  it('is refused where it would be a reference', async () => {
    const policy = deletionPolicy('bad', { target: wildcard, referencedBy: [{ ...WIDGET, paths: ['spec.name'] }] });
    await expect(cluster.create(policy)).rejects.toThrow('"*" is for locks only');
  });
});

describe('a freeze', () => {
  it('keeps a copy that has expired, which goes when the freeze ends', async () => {
    const namespace = await cluster.namespace();
    const [expired, refused] = await Promise.all([secret(namespace, 'a'), secret(namespace, 'b', 24, { locked: '' })]);
    for (const object of [expired, refused]) await cluster.delete(object);
    expect((await cluster.kubehold(['freeze', '--reason', 'a drill', '--yes'])).code).toBe(0);
    const past = new Date(Date.now() - SETTLED_AFTER_MS).toISOString();
    await amend((await copiesOf(cluster, expired))[0], { expires: past });
    // The loss of the other copy shows that a sweep has run. A new leader checks every copy.
    await amend(await until(async () => (await copiesOf(cluster, refused))[0]), { at: past });
    await server.restart();
    await until(async () => (await copiesOf(cluster, refused)).length === 0);
    expect(await copiesOf(cluster, expired)).toHaveLength(1);
    expect((await cluster.kubehold(['resume', '--yes'])).code).toBe(0);
    await until(async () => (await copiesOf(cluster, expired)).length === 0);
  });
});

describe('a policy whose stored spec has become invalid', () => {
  it('says so, and goes on copying what it last had in force', async () => {
    const namespace = await cluster.namespace();
    const gadgets = archivePolicy('gadgets', [{ ...WIDGET, kind: 'Gadget' }]);
    await cluster.ready(await cluster.create(gadgets));
    await server.stop();
    await cluster.delete(VALIDATING);
    await until(() => cluster.patch(gadgets, { spec: { targets: [{ ...gadgets.spec.targets[0], when: '(' }] } }));
    await cluster.apply(VALIDATING);
    await server.restart();
    await until(async () => (await cluster.condition(gadgets)).reason === 'InvalidSpec');
    await cluster.ready(await until(() => cluster.create(archivePolicy('later', [WIDGET]))));
    const object = await cluster.create(gadget(namespace, 'copied', []));
    expect(await cluster.delete(object)).toMatchObject({ code: 200, warnings: [] });
    expect(await copiesOf(cluster, object)).toHaveLength(1);
  });
});
