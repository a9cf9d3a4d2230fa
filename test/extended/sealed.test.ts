import { mkdirSync, writeFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { storeServed } from '../../bench/etcd.ts';
import { CLAIMED_LABEL, CLAIMS_KEPT_MS, CLAIMS_PREFIX, formatClaims, openClaims } from '../../src/api/claims.ts';
import { CONFIG_MAP_PLACES, SECRET_PLACES } from '../../scripts/presets/pod-spec.js';
import { crd, until, useCluster } from '../support/cluster.ts';
import { answerOf } from '../support/commands.ts';
import { outcomeOf, startGate } from '../support/gate.ts';
import { MUTATING, ops, post, reviewOf } from '../support/reviews.ts';
import {
  deletionPolicy,
  GADGET,
  gadget,
  inNamespace,
  ownedBy,
  READ,
  recordOn,
  rights,
  WIDGET,
  widget,
  WIDGET_CRDS,
  widgetPolicy,
} from '../support/widgets.ts';

const TICKET = { apiVersion: 'example.com/v1', kind: 'Ticket' };
const tickets = crd('Ticket', { versions: ['v1', 'v2'] });
tickets.spec.versions[0].subresources = { status: {} };

const cluster = useCluster({ crds: [...WIDGET_CRDS, tickets] });
let proxy;
let server;
let gate;
let shared;

beforeAll(async () => {
  await cluster.grant([
    rights(['widgets']),
    rights(['gadgets', 'tickets'], READ),
    rights(['secrets', 'configmaps', 'pods'], [...READ, 'patch'], ''),
  ]);
  proxy = await cluster.proxy();
  server = await cluster.serve({ proxy });
  gate = await startGate(cluster);
  shared = await sealedNamespace({ replay: {} });
});
afterEach(() => {
  proxy.reset();
  gate.ask = () => true;
});
afterAll(() => gate?.close());

async function sealedNamespace(spec) {
  const namespace = await cluster.namespace();
  await cluster.ready(await cluster.create(widgetPolicy(namespace, { consistency: 'Sealed', ...spec })));
  return namespace;
}

const claimsOf = async (target) => openClaims(await cluster.get(target), Date.now()).map(({ name }) => name);
const isPatchOf = (name) => (request) => request.method === 'PATCH' && request.path.endsWith(`/${name}`);

/** Sends the write, and resolves once it has its claim and waits at the other webhook. `end` lets it pass, or not. */
async function inFlight(target, write) {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  gate.ask = () => opened;
  const outcome = outcomeOf(write());
  await until(async () => (await claimsOf(target)).length > 0);
  return (passes) => {
    open(passes);
    return outcome;
  };
}

async function reviewsDuring(work) {
  const count = async () =>
    Number(
      /route="validate"[^}]*answered"\} (\d+)|answered"[^}]*route="validate"\} (\d+)/
        .exec((await ops(server, '/metrics')).text)
        .slice(1)
        .join(''),
    );
  const before = await count();
  await work();
  return (await count()) - before;
}

describe('a write that adds a reference', () => {
  it('is refused if the target is missing or terminating, and leaves no claim on the others', async () => {
    const there = await cluster.create(widget(shared, 'there'));
    await cluster.delete(await cluster.create(widget(shared, 'going', { finalizers: ['example.com/stay'] })));
    const { code, message } = await outcomeOf(cluster.create(gadget(shared, 'g', ['there', 'absent', 'going', 'a/b'])));
    expect(code).toBe(403);
    expect(message).toContain(
      `spec.widgets[*] names Widget ${shared}/absent, which does not exist (DeletionPolicy ${shared})`,
    );
    expect(message).toContain(`Widget ${shared}/going, which is being deleted`);
    expect(message).toContain(`Widget ${shared}/a/b, which does not exist`);
    expect(await cluster.delete(there)).toMatchObject({ code: 200 });
  });

  it('claims nothing in a dry run, or for a review that is not from the API server', async () => {
    const target = await cluster.create(widget(shared, 'dry'));
    const dry = (name) => outcomeOf(cluster.create(gadget(shared, 'dry', [name]), { dryRun: true }));
    expect([(await dry('dry')).code, (await dry('absent')).code]).toEqual([200, 403]);
    const review = reviewOf('CREATE', gadget(shared, 'forged', ['dry'], { uid: 'u' }));
    const { response } = await post(server, '/validate/guess/0/rules/references', review);
    expect(response).toMatchObject({ allowed: false, status: { code: 503 } });
    expect(await cluster.get(target)).toEqual(target);
  });

  it('passes where the reference dangled already, and reaches Kubehold only if it changes one', async () => {
    const namespace = await cluster.namespace();
    const [referrer] = await cluster.apply([gadget(namespace, 'g', ['lost']), widget(namespace, 'w')]);
    await cluster.ready(await cluster.create(widgetPolicy(namespace, { consistency: 'Sealed' })));
    const others = async () => {
      await cluster.patch(referrer, { metadata: { labels: { a: 'b' } }, spec: { size: 2 } });
      await cluster.create(gadget(namespace, 'plain'));
      await cluster.create(gadget('default', 'elsewhere', ['lost']));
    };
    expect(await reviewsDuring(others)).toBe(0);
    expect(await reviewsDuring(() => cluster.patch(referrer, { spec: { widgets: ['lost', 'w'] } }))).toBe(1);
    const patched = (widgets) => outcomeOf(cluster.patch(referrer, { spec: { widgets } }));
    expect(await patched(['lost', 'new'])).toMatchObject({ code: 403 });
    expect(await patched({ first: 'new' })).toMatchObject({ code: 403 });
    expect(await patched([...Array(300).fill('w'), 'new'])).toMatchObject({ code: 403 });
    expect(await patched('not a list')).toMatchObject({ code: 200 });
    const tooMany = await patched(Array.from({ length: 501 }, (_, index) => `w${index}`));
    expect(tooMany).toMatchObject({ code: 403, message: expect.stringContaining('the limit for one write is 500') });
  });

  it('is followed through a status, a selector, an expression and a key that is not the name', async () => {
    const namespace = await sealedNamespace({
      referencedBy: [
        { ...TICKET, paths: ['status.widget'] },
        { ...GADGET, paths: ['spec.widgets[*]'], selector: { matchLabels: { counts: 'yes' } } },
        { ...GADGET, when: 'object.spec.?on.orValue(false)', expression: "object.spec.?uses.orValue('usual')" },
        { ...GADGET, paths: ['spec.serial'], targetPath: 'spec.serial' },
        { ...GADGET, paths: ['spec.wish'], optional: true },
      ],
    });
    const [ticket, referrer, target] = await cluster.apply([
      { ...TICKET, metadata: { namespace, name: 't' } },
      gadget(namespace, 'g', ['absent']),
      widget(namespace, 'w', {}, { serial: 'x1' }),
    ]);
    const codeOf = async (...patch) => (await outcomeOf(cluster.patch(...patch))).code;
    expect(await codeOf(ticket, { status: { widget: 'absent' } }, { subresource: 'status' })).toBe(403);
    expect(await codeOf(referrer, { metadata: { labels: { counts: 'yes' } } })).toBe(403);
    expect(await codeOf(referrer, { spec: { on: true } })).toBe(403);
    expect(await codeOf(referrer, { spec: { on: 'no boolean' } })).toBe(403);
    expect(await codeOf(referrer, { spec: { serial: 'x2' } })).toBe(403);
    expect(await codeOf(referrer, { spec: { wish: 'absent' } })).toBe(200);
    const end = await inFlight(target, () => cluster.patch(referrer, { spec: { serial: 'x1' } }));
    expect(await end(true)).toMatchObject({ code: 200 });
  });

  it('may name its own key, and claims every object that shares a key, up to a limit', async () => {
    const namespace = await sealedNamespace({
      referencedBy: [{ ...WIDGET, paths: ['spec.parents[*]'], targetPath: 'spec.ids[*]' }],
    });
    const create = (name, spec) => outcomeOf(cluster.create(widget(namespace, name, {}, spec)));
    expect(await create('root', { ids: ['root'], parents: ['root'] })).toMatchObject({ code: 200 });
    expect(await create('orphan', { ids: ['orphan'], parents: ['absent'] })).toMatchObject({ code: 403 });

    const member = (index) => widget(namespace, `member-${index}`, {}, { ids: index < 2 ? ['all', 'two'] : ['all'] });
    await storeServed({ cluster }, 501, member);
    const isClaim = ({ method, path }) => method === 'PATCH' && path.includes('/member-');
    expect(await create('of-all', { parents: ['all'] })).toMatchObject({
      code: 403,
      message: expect.stringContaining('adds references to 501 objects'),
    });
    expect(proxy.count(isClaim)).toBe(0);
    expect(await create('of-two', { parents: ['two'] })).toMatchObject({ code: 200 });
    const claimed = (await cluster.list(WIDGET, { namespace })).filter(
      ({ metadata }) => metadata.labels?.[CLAIMED_LABEL],
    );
    expect(claimed.map(({ metadata }) => metadata.name)).toEqual(['member-0', 'member-1']);
  });

  it.each([
    ['kind', { ...TICKET, kind: 'Tickte' }],
    ['version', { ...TICKET, apiVersion: 'example.com/v9' }],
  ])('is not refused by a policy whose target has a misspelt %s', async (name, target) => {
    const referencedBy = [{ ...GADGET, paths: ['spec.widgets[*]'], targetPath: 'spec.serial' }];
    const policy = await cluster.create(deletionPolicy(name, { target, referencedBy, consistency: 'Sealed' }));
    onTestFinished(() => cluster.delete(policy));
    await until(async () => (await cluster.condition(policy))?.reason === 'UnknownKind');
    await cluster.create(widget(shared, name));
    expect(await outcomeOf(cluster.create(gadget(shared, name, [name])))).toMatchObject({ code: 200 });
  });

  it("is still reviewed, as is an owner's deletion, while the policy cannot be evaluated", async () => {
    const letters = crd('Letter', { group: 'post.example.com', versions: ['v1', 'v2'] });
    const LETTER = { apiVersion: 'post.example.com/v2', kind: 'Letter' };
    await cluster.create(letters);
    await cluster.grant([rights(['letters'], READ, 'post.example.com')]);
    const namespace = await sealedNamespace({
      referencedBy: [GADGET, LETTER].map((kind) => ({ ...kind, paths: ['spec.widgets[*]'] })),
      owners: [TICKET],
    });
    onTestFinished(() => cluster.delete(widgetPolicy(namespace)));
    const owner = await cluster.create({ ...TICKET, metadata: { namespace, name: 'owner' } });
    await cluster.apply([widget(namespace, 'w', ownedBy(owner)), gadget(namespace, 'g', ['w'])]);
    const failsWith = (reason) =>
      until(async () => (await cluster.condition(widgetPolicy(namespace))).reason === reason);
    const dangling = (kind) => outcomeOf(cluster.create({ ...gadget(namespace, 'dangling', ['absent']), ...kind }));

    proxy.intercept(({ path }) => (path === '/apis/post.example.com' ? { code: 500 } : undefined));
    await cluster.patch(letters, { spec: { names: { shortNames: ['lt'] } } });
    await failsWith('Unavailable');
    expect([(await dangling(GADGET)).code, (await dangling(LETTER)).code]).toEqual([403, 403]);

    proxy.reset();
    await cluster.patch(letters, [{ op: 'replace', path: '/spec/versions/1/served', value: false }]);
    await failsWith('UnknownKind');
    expect(await dangling(GADGET)).toMatchObject({ code: 403 });
    expect([409, 503]).toContain((await cluster.delete(owner)).code);
  });

  it('is not sealed if it is a change of scale, which the author of such a policy is told', async () => {
    const policy = deletionPolicy('scaled', {
      target: WIDGET,
      referencedBy: [{ ...TICKET, paths: ['spec.serial'], when: 'object.spec.replicas > 0' }],
      consistency: 'Sealed',
    });
    const applied = await cluster.kubectl(['apply', '--dry-run=server', '-f', '-'], { input: JSON.stringify(policy) });
    expect(applied).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/Warning: .*Ticket's scale .* is not sealed/),
    });
  });

  it('is checked in each version that a relation names, whichever it is written in', async () => {
    const versions = ['example.com/v1', 'example.com/v2'];
    const [v1, v2] = versions.map((apiVersion) => ({ ...TICKET, apiVersion, paths: ['spec.serial'] }));
    const namespace = await sealedNamespace({ referencedBy: [{ ...v1, targetPath: 'spec.serial' }, v2] });
    await cluster.apply([widget(namespace, 'by-name'), widget(namespace, 'w', {}, { serial: 'by-key' })]);
    for (const apiVersion of versions) {
      for (const serial of ['by-name', 'by-key']) {
        const ticket = { ...TICKET, apiVersion, metadata: { namespace, name: serial }, spec: { serial } };
        expect(await outcomeOf(cluster.create(ticket))).toMatchObject({ code: 403 });
      }
    }
  });

  it("follows a Pod's references, lets optional ones pass, and is not asked about a new image", async () => {
    const namespace = await cluster.namespace();
    for (const [kind, places] of Object.entries({ Secret: SECRET_PLACES, ConfigMap: CONFIG_MAP_PLACES })) {
      const policy = deletionPolicy(kind.toLowerCase(), {
        target: { apiVersion: 'v1', kind, namespaceSelector: inNamespace(namespace) },
        referencedBy: [{ apiVersion: 'v1', kind: 'Pod', paths: places.map((place) => `spec.${place}`) }],
        consistency: 'Sealed',
      });
      await cluster.ready(await cluster.create(policy));
    }
    const container = (name, secretRef) => ({ name, image: 'a', envFrom: [{ secretRef }] });
    const pod = (secretRef) => ({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { namespace, name: 'p' },
      spec: { containers: [container('c', secretRef)] },
    });
    expect(await outcomeOf(cluster.create(pod({ name: 's' })))).toMatchObject({ code: 403 });
    const created = await cluster.create(pod({ name: 's', optional: true }));
    const newImage = [{ op: 'replace', path: '/spec/containers/0/image', value: 'b' }];
    expect(await reviewsDuring(() => cluster.patch(created, newImage))).toBe(0);
    const debugging = { spec: { ephemeralContainers: [container('debug', { name: 'other' })] } };
    expect(await outcomeOf(cluster.patch(created, debugging, { subresource: 'ephemeralcontainers' }))).toMatchObject({
      code: 403,
    });
    const secret = await cluster.create({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name: 's' } });
    expect(await cluster.delete(secret)).toMatchObject({ code: 409 });
  });

  it('shares its patch with the others on the same target, and none of 100 fails', async () => {
    const target = await cluster.create(widget(shared, 'popular'));
    await Promise.all(
      Array.from({ length: 100 }, (_, index) => cluster.create(gadget(shared, `fan-${index}`, ['popular']))),
    );
    expect(proxy.count(isPatchOf('popular'))).toBeLessThan(100);
    await until(async () => (await claimsOf(target)).length === 0);
    expect(Object.keys((await cluster.get(target)).metadata.annotations)).toHaveLength(1);
  });

  it('is refused if its claim cannot be written', async () => {
    await cluster.create(widget(shared, 'unwritable'));
    proxy.intercept((request) => (isPatchOf('unwritable')(request) ? { code: 500 } : undefined));
    expect(await outcomeOf(cluster.create(gadget(shared, 'unwritten', ['unwritable'])))).toMatchObject({
      code: 503,
      message: expect.stringContaining('could not claim'),
    });
  });
});

describe('a deletion that overlaps a write', () => {
  it.each([
    ['a creation', (name) => cluster.create(gadget(shared, `${name}-new`, [name]))],
    ['an update', (name) => cluster.patch(gadget(shared, name), { spec: { widgets: [name] } })],
  ])('is not allowed while %s is on its way, whatever is done to the target', async (what, write) => {
    const name = what.replace(' ', '-');
    const [target] = await cluster.apply([widget(shared, name), gadget(shared, name)]);
    const end = await inFlight(target, () => write(name));
    const file = cluster.plane.workspace.path(`${name}.json`);
    writeFileSync(file, JSON.stringify(widget(shared, name, {}, { replaced: true })));
    expect(await cluster.kubectl(['replace', '-f', file])).toMatchObject({ code: 0 });
    await cluster.patch(target, { metadata: { labels: null } });
    const [key] = Object.keys((await cluster.get(target)).metadata.annotations);
    await cluster.patch(target, { metadata: { annotations: { [key]: '{}', [`${CLAIMS_PREFIX}mine`]: '{}' } } });
    expect(Object.keys((await cluster.get(target)).metadata.annotations)).toEqual([key]);
    const [deletion, why] = await Promise.all([
      cluster.delete(target),
      cluster.kubehold(['why', '-n', shared, `widget/${name}`]),
    ]);
    expect(deletion).toMatchObject({ code: 503, message: expect.stringContaining('may yet be stored') });
    expect(why.stdout + why.stderr).toContain('may yet be stored');
    proxy.pauseWatches(/gadgets/);
    expect(await end(true)).toMatchObject({ code: 200 });
    expect(await cluster.delete(target)).toMatchObject({ code: 409 });
  });

  it('is reviewed again if the claim arrives after its read', async () => {
    const target = await cluster.create(widget(shared, 'raced'));
    let letGo;
    proxy.intercept(async (request) => {
      if (!request.path.endsWith(`${shared}/gadgets`) || letGo) return;
      await request.forward();
      await new Promise((resolve) => (letGo = resolve));
    });
    const deletion = cluster.delete(target);
    await until(() => letGo);
    await cluster.create(gadget(shared, 'racer', ['raced']));
    letGo();
    expect(await deletion).toMatchObject({ code: 409 });
  });

  it('is allowed as soon as the referrer has come and gone, with late watches', async () => {
    proxy.delayWatches(100, /gadgets/);
    const target = await cluster.create(widget(shared, 'brief'));
    await cluster.delete(await cluster.create(gadget(shared, 'brief', ['brief'])));
    expect(await cluster.delete(target)).toMatchObject({ code: 200 });
  });

  it('is allowed once an update that another webhook refused can no longer be stored', async () => {
    const [target, referrer] = await cluster.apply([widget(shared, 'shut'), gadget(shared, 'shut')]);
    const end = await inFlight(target, () => cluster.patch(referrer, { spec: { widgets: ['shut'] } }));
    expect(await end(false)).toMatchObject({ message: expect.stringContaining('the gate is shut') });
    gate.ask = () => true;
    await cluster.patch(referrer, { spec: { size: 1 } });
    expect(await cluster.delete(target)).toMatchObject({ code: 200 });
  });

  it('passes with an override', async () => {
    const target = await cluster.create(widget(shared, 'overridden'));
    const end = await inFlight(target, () => cluster.create(gadget(shared, 'overridden', ['overridden'])));
    const { stderr } = await cluster.kubehold([
      'override',
      '-n',
      shared,
      'widget/overridden',
      '--reason',
      'a test',
      '--yes',
    ]);
    expect(await cluster.get(target), stderr).toBeUndefined();
    await end(true);
  });
});

describe('claims', () => {
  it.each(['false', 'true'])('make no drift for kubectl diff, with --server-side=%s', async (serverSide) => {
    const target = widget(shared, `applied-${serverSide}`, {}, { size: 1 });
    const flags = ['-f', cluster.plane.workspace.path('applied.json'), `--server-side=${serverSide}`];
    writeFileSync(flags[1], JSON.stringify(target));
    await cluster.kubectl(['apply', ...flags]);
    await cluster.create(gadget(shared, target.metadata.name, [target.metadata.name]));
    await until(async () => (await claimsOf(target)).length === 0);
    const diff = await cluster.kubectl(['diff', ...flags], { env: { PATH: process.env.PATH } });
    expect(diff).toMatchObject({ code: 0, stdout: '' });
  });

  it('neither stop an upgrade by Helm, nor are lost in one', async () => {
    const chart = cluster.plane.workspace.path('chart');
    const target = widget(shared, 'charted', {}, { size: '{{ .Release.Revision }}' });
    mkdirSync(`${chart}/templates`, { recursive: true });
    writeFileSync(`${chart}/Chart.yaml`, 'apiVersion: v2\nname: app\nversion: 1.0.0\n');
    writeFileSync(`${chart}/templates/widget.yaml`, JSON.stringify(target));
    const upgrade = async (...flags) =>
      expect(await cluster.helm(['upgrade', '--install', 'app', chart, '-n', shared, ...flags])).toMatchObject({
        code: 0,
      });
    await upgrade();
    const end = await inFlight(target, () => cluster.create(gadget(shared, 'charted', ['charted'])));
    await upgrade();
    await upgrade('--force-replace', '--server-side=false');
    expect([(await cluster.get(target)).spec.size, await claimsOf(target)]).toEqual(['3', ['charted']]);
    await end(true);
  });

  it('leave a queued deletion as it is', async () => {
    const [target, first] = await cluster.apply([widget(shared, 'steady'), gadget(shared, 'first', ['steady'])]);
    await cluster.delete(target);
    const record = recordOn(await cluster.get(target));
    const second = await cluster.create(gadget(shared, 'second', ['steady']));
    expect(recordOn(await cluster.get(target))).toEqual({ ...record, uid: expect.any(String) });
    await Promise.all([cluster.delete(first), cluster.delete(second)]);
    await cluster.gone(target);
  });

  it('expire, and are swept off, when their writer is gone', async () => {
    const leftAt = (name, at) => {
      const claim = { kind: 'example.com/Gadget', namespace: shared, name: 'never', uid: 'u' };
      const annotations = { [`${CLAIMS_PREFIX}gone`]: formatClaims(at, [claim]) };
      return cluster.create(widget(shared, name, { labels: { [CLAIMED_LABEL]: 'true' }, annotations }));
    };
    expect(await cluster.delete(await leftAt('expired', Date.now() - 61_000))).toMatchObject({ code: 200 });
    for (const target of [
      await leftAt('old', Date.now() - CLAIMS_KEPT_MS + 500),
      await leftAt('future', Date.now() + 1e9),
    ])
      await until(async () =>
        Object.keys((await cluster.get(target)).metadata).every((key) => !/labels|annotations/.test(key)),
      );
  });

  it('are not archived, and a namespace comes back whole, with a reference that dangled', async () => {
    const namespace = await cluster.namespace();
    await cluster.create(gadget(namespace, 'dangling', ['lost']));
    await cluster.grant([rights(['*'], READ, '*')]);
    const targets = [{ apiVersion: 'v1', kind: 'Namespace', selector: inNamespace(namespace) }];
    const policies = [
      widgetPolicy(namespace, { consistency: 'Sealed' }),
      { ...deletionPolicy('undo', { targets }), kind: 'ArchivePolicy' },
    ];
    for (const policy of await cluster.apply(policies)) await cluster.ready(policy);
    await cluster.apply([widget(namespace, 'w'), gadget(namespace, 'g', ['w'])]);
    const whole = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } };
    await cluster.delete(whole);
    await cluster.gone(whole, { timeout: 90_000 });
    const printed = await cluster.kubehold(['restore', `namespace/${namespace}`, '--print']);
    expect(printed.stdout).toContain('Widget');
    expect(printed.stdout).not.toMatch(/claim/);
    expect(await cluster.kubehold(['restore', `namespace/${namespace}`, '--yes'])).toMatchObject({ code: 0 });
    expect(await cluster.list(GADGET, { namespace })).toHaveLength(2);
  });
});

it('is known to check, rbac and preview', async () => {
  const [target, owner] = await cluster.apply([widget(shared, 'asked'), gadget(shared, 'asked', ['asked'])]);
  await cluster.patch(target, { metadata: ownedBy(owner) });
  await until(async () => (await claimsOf(target)).length === 0);
  const file = cluster.plane.workspace.path('policy.json');
  writeFileSync(file, JSON.stringify(widgetPolicy(shared, { consistency: 'Sealed' })));
  expect(await answerOf(cluster, ['check', '-f', file, '--live', '-n', shared])).toMatchObject({
    code: 0,
    holds: expect.arrayContaining([expect.objectContaining({ holder: expect.objectContaining({ name: 'asked' }) })]),
  });
  expect((await cluster.kubehold(['rbac', '-f', file])).stdout).toMatch(/- widgets\s+verbs:[-a-z\s]+- patch/);
  const preview = (object) => answerOf(cluster, ['preview', '-n', shared, object]);
  expect(await preview('widget/asked')).toMatchObject({ code: 1 });
  expect(await preview('gadget/asked')).toMatchObject({
    code: 0,
    objects: [{ outcome: 'removed' }, { outcome: 'removed' }],
  });
});

it('is not Ready without the webhook that keeps claims, and uninstall takes them off', async () => {
  // It goes in the middle of a rewrite: after its own patch, and before the other's.
  const { generation } = (await cluster.get(MUTATING)).metadata;
  proxy.intercept(async ({ method, path }) => {
    if (method !== 'PATCH' || !path.includes('/validatingwebhookconfigurations/')) return;
    await until(async () => (await cluster.get(MUTATING))?.metadata.generation !== generation);
    await cluster.delete(MUTATING);
    await cluster.gone(MUTATING);
  });
  await cluster.create(widgetPolicy(await cluster.namespace()));
  await until(async () => (await cluster.condition(widgetPolicy(shared)))?.reason === 'SwitchedOff');
  await cluster.apply([widget(shared, 'last'), gadget(shared, 'last', ['last'])]);
  await server.stop();
  const { stdout } = await cluster.kubehold(['uninstall', '--yes']);
  expect(stdout).toContain('take the claims of Sealed off');
  expect(
    JSON.stringify((await cluster.list(WIDGET)).map(({ metadata }) => [metadata.labels, metadata.annotations])),
  ).not.toMatch(/claim/);
});
