import { beforeAll, describe, expect, it } from 'vitest';
import { crd, until, useCluster } from '../support/cluster.ts';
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

const cluster = useCluster({
  crds: [
    ...WIDGET_CRDS,
    crd('Planet', { scope: 'Cluster' }),
    crd('Twin', { versions: ['v1', 'v2'] }),
    crd('Stranger'),
    crd('Fickle'),
  ],
});
let server;

beforeAll(async () => {
  await cluster.grant([rights(['widgets', 'gadgets', 'planets', 'twins', 'phoenixes'])]);
  server = await cluster.serve();
});

async function guardedNamespace(spec) {
  const namespace = await cluster.namespace();
  await cluster.ready(await cluster.create(widgetPolicy(namespace, spec)));
  return namespace;
}

const codeOf = async (object) => (await cluster.delete(object, { dryRun: true })).code;
const notReady = (policy, reason) =>
  until(async () => {
    const condition = await cluster.condition(policy);
    return condition?.status === 'False' && condition.reason === reason && condition;
  });
const validating = () =>
  cluster.get({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'kubehold' },
  });
const registered = async () =>
  (await validating()).webhooks.flatMap(({ rules }) => rules.flatMap(({ resources }) => resources));

describe('a refusal', () => {
  it('names five holders, the total, the rule and the reason, and writes nothing without replay', async () => {
    const namespace = await guardedNamespace({ reason: 'Ask the\nplatform team. \u001b[2J' });
    const target = await cluster.create(widget(namespace, 'w'));
    await cluster.apply(Array.from({ length: 7 }, (_, index) => gadget(namespace, `g${index}`, ['w'])));
    const answer = await until(async () => {
      const each = await cluster.delete(target);
      return each.message.includes('7 holders') && each;
    });
    expect(answer).toMatchObject({ code: 409, reason: 'Conflict' });
    expect(answer.message.match(/- Gadget .*through spec.widgets\[\*\] \(DeletionPolicy test-\d+\)/g)).toHaveLength(5);
    expect(answer.message).toContain(
      'and 2 more\nReason: Ask the platform team. \\u001b[2J\nThe deletion is not queued',
    );
    expect((await cluster.get(target)).metadata.resourceVersion).toBe(target.metadata.resourceVersion);
  });

  it('is never queued for a lock, even with replay given', async () => {
    const namespace = await guardedNamespace({ referencedBy: undefined, locked: true, replay: {} });
    const target = await cluster.create(widget(namespace, 'w'));
    expect(await cluster.delete(target)).toMatchObject({ code: 409, message: expect.stringContaining('is locked') });
    expect(recordOn(await cluster.get(target))).toBeUndefined();
  });

  it('takes the name from the object in a collection delete', async () => {
    const namespace = await guardedNamespace({ replay: {} });
    const [, target] = await cluster.apply([
      widget(namespace, 'a'),
      widget(namespace, 'b'),
      gadget(namespace, 'g', ['b']),
    ]);
    const { stderr } = await cluster.kubectl([
      'delete',
      '--raw',
      `/apis/example.com/v1/namespaces/${namespace}/widgets`,
    ]);
    expect(stderr).toContain('A collection delete stops here');
    expect(recordOn(await cluster.get(target)).options).toEqual({});
  });
});

describe('targets and relations', () => {
  it('reach across namespaces, an excluded one included, only under scope Cluster', async () => {
    const relation = { ...GADGET, paths: ['spec.widgets[*]'] };
    const [near, far] = [
      await guardedNamespace(),
      await guardedNamespace({ referencedBy: [{ ...relation, scope: 'Cluster' }] }),
    ];
    const targets = await cluster.apply([widget(near, 'shared'), widget(far, 'shared'), widget(far, 'elsewhere')]);
    await cluster.create(
      gadget(
        'kube-system',
        'g',
        [near, far].map((namespace) => ({ name: 'shared', namespace })).concat({ name: 'elsewhere' }),
      ),
    );
    expect(await Promise.all(targets.map(codeOf))).toEqual([200, 409, 200]);
  });

  it('never make a target of an object in an excluded namespace', async () => {
    await cluster.ready(
      await cluster.create(
        deletionPolicy('pinned', { target: { ...WIDGET, selector: { matchLabels: { pin: 'y' } } }, locked: true }),
      ),
    );
    const targets = await cluster.apply(
      ['default', 'kube-system', 'kubehold-system'].map((namespace) =>
        widget(namespace, 'pinned', { labels: { pin: 'y' } }),
      ),
    );
    expect(await Promise.all(targets.map(codeOf))).toEqual([409, 200, 200]);
  });

  it('hold a cluster-scoped target from any namespace', async () => {
    const planet = { apiVersion: 'example.com/v1', kind: 'Planet' };
    await cluster.ready(
      await cluster.create(
        deletionPolicy('planets', { target: planet, referencedBy: [{ ...GADGET, paths: ['spec.planet'] }] }),
      ),
    );
    const targets = await cluster.apply(['mars', 'venus'].map((name) => ({ ...planet, metadata: { name } })));
    await cluster.create({ ...gadget('default', 'rover'), spec: { planet: { name: 'mars', namespace: 'ignored' } } });
    expect(await Promise.all(targets.map(codeOf))).toEqual([409, 200]);
  });

  it('read fields in the version that the policy names, whichever a request used', async () => {
    const twin = (version, name, spec) => ({
      apiVersion: `example.com/${version}`,
      kind: 'Twin',
      metadata: { namespace: 'default', name },
      spec,
    });
    for (const version of ['v1', 'v2']) {
      const when = `object.apiVersion == 'example.com/${version}' && object.spec.lock == '${version}'`;
      await cluster.ready(
        await cluster.create(
          deletionPolicy(`twin-${version}`, {
            target: { apiVersion: `example.com/${version}`, kind: 'Twin', when },
            locked: true,
          }),
        ),
      );
    }
    await cluster.apply(['v1', 'v2', 'none'].map((lock) => twin('v1', lock, { lock })));
    const codes = ['v1', 'v2'].flatMap((version) => ['v1', 'v2', 'none'].map((name) => codeOf(twin(version, name))));
    expect(await Promise.all(codes)).toEqual([409, 409, 200, 409, 409, 200]);
  });

  it('hold for a terminating referrer, but not for one that waits in the foreground for the target', async () => {
    const namespace = await guardedNamespace();
    const [lingering, owner] = await cluster.apply([
      gadget(namespace, 'lingering', ['kept'], { finalizers: ['example.com/wait'] }),
      gadget(namespace, 'owner', ['owned']),
    ]);
    const blocking = { blockOwnerDeletion: true };
    const between = await cluster.create(gadget(namespace, 'between', [], ownedBy(owner, blocking)));
    const [kept, owned] = await cluster.apply([
      widget(namespace, 'kept'),
      widget(namespace, 'owned', ownedBy(between, blocking)),
    ]);
    await cluster.delete(lingering);
    expect(await cluster.delete(kept)).toMatchObject({
      code: 409,
      message: expect.stringContaining('which is terminating'),
    });
    await cluster.delete(owner, { propagationPolicy: 'Foreground' });
    await cluster.gone(owner);
    expect(await cluster.get(owned)).toBeUndefined();
  });

  it('cannot decide when CEL fails on one referrer, but only for targets that it could hold', async () => {
    const referencedBy = [{ ...GADGET, expression: "'w-' + object.spec.suffix" }];
    const [broken, sound] = [await guardedNamespace({ referencedBy }), await guardedNamespace({ referencedBy })];
    const [doubtful, free, held] = await cluster.apply([
      widget(broken, 'w-a'),
      widget(sound, 'w-a'),
      widget(sound, 'w-b'),
    ]);
    await cluster.apply([gadget(broken, 'no-suffix'), { ...gadget(sound, 'g'), spec: { suffix: 'b' } }]);
    expect(await cluster.delete(doubtful)).toMatchObject({
      code: 503,
      message: expect.stringContaining(`Gadget ${broken}/no-suffix: spec.referencedBy[0].expression`),
    });
    expect([await codeOf(free), await codeOf(held)]).toEqual([200, 409]);
  });

  it.each([
    ['fails', 'object.spec.missing == 1', {}],
    [
      'runs too long',
      'object.spec.n.all(a, object.spec.n.all(b, object.spec.n.all(c, a + b + c >= 0)))',
      { n: Array.from({ length: 200 }, (_, n) => n) },
    ],
  ])("cannot decide when the target's CEL %s", async (_, when, spec) => {
    const namespace = await cluster.namespace();
    await cluster.ready(
      await cluster.create(
        deletionPolicy(namespace, {
          target: { ...WIDGET, namespaceSelector: inNamespace(namespace), when },
          locked: true,
        }),
      ),
    );
    expect(await cluster.delete(await cluster.create(widget(namespace, 'w', {}, spec)))).toMatchObject({
      code: 503,
      message: expect.stringContaining('spec.target.when'),
    });
  });
});

describe('a bad policy', () => {
  const relation = (fields) => widgetPolicy('bad', { referencedBy: [{ ...GADGET, ...fields }] });
  const finalizerPolicy = (spec) => ({
    ...deletionPolicy('bad', { target: WIDGET, ...spec }),
    kind: 'FinalizerPolicy',
  });

  it.each([
    ['spec.referencedBy[0].paths[1]: column', relation({ paths: ['spec.a', 'spec.b[?(@.c)]'] })],
    ['spec.referencedBy[0].expression: ', relation({ expression: 'object.spec.(' })],
    ['spec.referencedBy[0].when: ', relation({ paths: ['spec.a'], when: 'objekt.spec.on' })],
    ['exactly one of paths and expression', relation({ paths: ['spec.a'], expression: 'object.spec.a' })],
    ['spec.referencedBy[0].paths', relation({ paths: [] })],
    [
      'spec.target.selector: ',
      widgetPolicy('bad', { target: { ...WIDGET, selector: { matchLabels: { 'a b': 'c' } } } }),
    ],
    ['either referencedBy or locked', widgetPolicy('bad', { locked: true })],
    ['spec.replay.within', widgetPolicy('bad', { replay: { within: 'a day' } })],
    ['spec.replay.settle: must be shorter', widgetPolicy('bad', { replay: { within: '1m', settle: '2m' } })],
    ['spec.evictions: only Pods', widgetPolicy('bad', { evictions: true })],
    ['spec.finalizer must have the form domain/name', finalizerPolicy({ finalizer: 'no-slash' })],
    ['spec.finalizer: must have the form', finalizerPolicy({ finalizer: 'Bad Domain/name' })],
  ])('is refused at kubectl apply with "%s"', async (text, policy) => {
    expect(await cluster.kubectl(['apply', '-f', '-'], { input: JSON.stringify(policy) })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(text),
    });
  });
});

describe('a policy that cannot work', () => {
  it('says which kind is unknown, and follows the CRD as it comes, goes and comes again', async () => {
    const phoenix = { apiVersion: 'example.com/v1', kind: 'Phoenix', metadata: { name: 'p' } };
    const definition = crd('Phoenix', { names: { plural: 'phoenixes' } });
    const policy = await cluster.create(
      deletionPolicy('phoenix', {
        target: { apiVersion: phoenix.apiVersion, kind: 'Phoenix', when: "object.metadata.name == 'p'" },
        locked: true,
      }),
    );
    expect((await notReady(policy, 'UnknownKind')).message).toContain(
      'spec.target: the cluster does not serve Phoenix in example.com/v1',
    );
    expect(await registered()).not.toContain('phoenixes');
    await cluster.installCrds(definition);
    await cluster.ready(policy);

    await cluster.delete(definition);
    await notReady(policy, 'UnknownKind');
    await cluster.gone(definition);
    await cluster.installCrds(definition);
    expect(await codeOf(await cluster.create(phoenix))).toBe(409);
    await cluster.ready(policy);
  });

  it('suggests the nearest kind', async () => {
    const policy = await cluster.create(
      deletionPolicy('typo', { target: { ...WIDGET, kind: 'Wigdet' }, locked: true }),
    );
    expect((await notReady(policy, 'UnknownKind')).message).toContain('Did you mean Widget?');
  });

  it.each([
    [
      'a right',
      'MissingPermission',
      { apiVersion: 'example.com/v1', kind: 'Stranger' },
      'may not get, list, watch strangers.example.com',
    ],
    [
      'a version',
      'UnknownKind',
      { ...GADGET, apiVersion: 'example.com/v9' },
      'serves Gadget as example.com/v1, not as example.com/v9',
    ],
  ])('for lack of %s harms no other policy on the same kind', async (_, reason, referrer, text) => {
    const namespace = await guardedNamespace();
    const policy = await cluster.create({
      ...widgetPolicy(namespace, { referencedBy: [{ ...referrer, paths: ['spec.a'] }] }),
      metadata: { name: `${namespace}-b` },
    });
    expect((await notReady(policy, reason)).message).toContain(text);
    const targets = await cluster.apply([widget(namespace, 'free'), widget(namespace, 'held')]);
    await cluster.create(gadget(namespace, 'g', ['held']));
    expect(await Promise.all(targets.map(codeOf))).toEqual([200, 409]);
  });

  it('becomes Ready when its role arrives, and answers 503 once that is withdrawn', async () => {
    const namespace = await cluster.namespace();
    const policy = await cluster.create(
      widgetPolicy(namespace, { referencedBy: [{ apiVersion: 'example.com/v1', kind: 'Fickle', paths: ['spec.a'] }] }),
    );
    await notReady(policy, 'MissingPermission');
    const role = await cluster.grant([rights(['fickles'], READ)]);
    await cluster.ready(policy);
    const target = await cluster.create(widget(namespace, 'w'));
    expect(await codeOf(target)).toBe(200);

    await cluster.revoke(role);
    expect((await notReady(policy, 'MissingPermission')).message).toContain('stays registered');
    expect(await codeOf(target)).toBe(503);
    await server.restart();
    expect(await codeOf(target)).toBe(503);
    await cluster.delete(policy);
    await until(async () => (await codeOf(target)) === 200);
  });

  it('after a bad edit goes on answering 503 for what it guarded', async () => {
    const namespace = await guardedNamespace();
    const target = await cluster.create(widget(namespace, 'w'));
    const policy = await cluster.patch(widgetPolicy(namespace), { spec: { target: { kind: 'Wigdet' } } });
    await notReady(policy, 'UnknownKind');
    expect(await codeOf(target)).toBe(503);
    await cluster.ready(await cluster.patch(policy, { spec: { target: { kind: 'Widget' } } }));
    expect(await codeOf(target)).toBe(200);
  });
});

describe('during an outage', () => {
  it('only guarded deletions under Fail are stopped', async () => {
    const [closed, open] = [await guardedNamespace(), await guardedNamespace({ failurePolicy: 'Ignore' })];
    const lingering = { finalizers: ['example.com/wait'] };
    const objects = await cluster.apply([
      widget(closed, 'w'),
      widget(open, 'w'),
      widget(closed, 'terminating', lingering),
      gadget(closed, 'unguarded'),
    ]);
    await cluster.delete(objects[2]);
    expect(await registered()).not.toContain('*');
    await server.stop();
    expect(await Promise.all(objects.map(codeOf))).toEqual([500, 200, 200, 200]);
  });
});
