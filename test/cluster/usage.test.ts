import { beforeAll, describe, expect, it } from 'vitest';
import { crd, until, useCluster } from '../support/cluster.ts';
import {
  GADGET,
  gadget,
  LABEL,
  ownedBy,
  READ,
  recordOn,
  ref,
  rights,
  usage,
  WIDGET,
  widget,
  WIDGET_CRDS,
} from '../support/widgets.ts';

const cluster = useCluster({
  crds: [...WIDGET_CRDS, crd('Planet', { scope: 'Cluster' }), crd('Stranger'), crd('Fickle'), crd('Readable')],
});
const LINGERING = { finalizers: ['example.com/wait'] };
const CONFIG_MAP = { apiVersion: 'v1', kind: 'ConfigMap' };

beforeAll(async () => {
  await cluster.grant([rights(['widgets', 'gadgets', 'planets']), rights(['configmaps'], undefined, '')]);
  await cluster.serve();
  await cluster.ready(
    await cluster.create(
      usage('default', 'first', { of: ref(await cluster.create(widget('default', 'first'))), reason: 'x' }),
    ),
  );
});

const planet = (name) => cluster.create({ apiVersion: 'example.com/v1', kind: 'Planet', metadata: { name } });
const ready = async (object) => cluster.ready(await cluster.create(object));
const codeOf = async (object) => (await cluster.delete(object, { dryRun: true })).code;
const finish = (object) => cluster.patch(object, { metadata: { finalizers: null } });
const reasonIs = (object, reason) =>
  until(async () => (await cluster.condition(object))?.reason === reason && cluster.condition(object));
const terminating = (object) => until(async () => (await cluster.get(object)).metadata.deletionTimestamp);

/** Returns once the grace of a Usage deleted before this call is over: one deleted later has been released. */
async function graceOver() {
  const namespace = await cluster.namespace();
  const [of, by] = await cluster.apply([widget(namespace, 'w'), gadget(namespace, 'g')]);
  const clock = await ready(usage(namespace, 'clock', { of: ref(of), by: ref(by) }));
  await cluster.delete(clock);
  await cluster.gone(clock);
}

describe.concurrent("Crossplane's scenarios", () => {
  async function refusesThenReplays(used, using, protection) {
    expect(await cluster.delete(used)).toMatchObject({
      code: 409,
      message: expect.stringContaining(`${using.metadata.name} (${protection.kind} `),
    });
    await cluster.delete(using);
    await cluster.gone(protection);
    // No waiting: the replay comes before the Usage's finalizer goes.
    return cluster.get(used);
  }

  it.each([
    ['XE1: in its own namespace', false],
    ['XE2: in another namespace', true],
  ])('%s, a selected ConfigMap goes by itself after its user', async (_, elsewhere) => {
    const home = await cluster.namespace();
    const namespace = elsewhere ? await cluster.namespace() : home;
    const [used, using] = await cluster.apply([
      { ...CONFIG_MAP, metadata: { namespace, name: 'used', labels: { role: 'used' } } },
      gadget(home, 'using'),
    ]);
    const of = { ...CONFIG_MAP, resourceSelector: { matchLabels: { role: 'used' }, ...(elsewhere && { namespace }) } };
    const protection = await ready(usage(home, 'u', { of, by: ref(using), replayDeletion: true }));
    expect(protection.spec.of).toEqual(of);
    expect(protection.status.of).toEqual({
      ...CONFIG_MAP,
      namespace,
      count: 1,
      names: ['used'],
      seen: expect.any(String),
    });
    expect(await refusesThenReplays(used, using, protection)).toBeUndefined();
  });

  it('XE6: a ClusterUsage does the same', async () => {
    const [used, using] = [await planet('xe6-used'), await planet('xe6-using')];
    const protection = await ready(usage(undefined, 'xe6', { of: ref(used), by: ref(using), replayDeletion: true }));
    expect(await refusesThenReplays(used, using, protection)).toBeUndefined();
  });

  it.each([
    ['XE3: a Usage', 'default', () => cluster.create(widget('default', 'xe3'))],
    ['XE7: a ClusterUsage', undefined, () => planet('xe7')],
    ['a namespaced Usage of a cluster-scoped object', 'default', () => planet('from-a-namespace')],
  ])('%s with only a reason holds until it is deleted, and then deletes nothing', async (_, namespace, make) => {
    const used = await make();
    const protection = await ready(
      usage(namespace, used.metadata.name, { of: ref(used), reason: 'It holds live orders.' }),
    );
    expect(await cluster.delete(used)).toMatchObject({
      code: 409,
      message: expect.stringContaining('Reason: It holds live orders.'),
    });
    await cluster.delete(protection);
    await cluster.gone(protection);
    expect(await cluster.get(used)).toEqual(used);
    expect(await cluster.delete(used)).toMatchObject({ code: 200 });
  });

  it.each([
    [
      'XE4: a namespace in the reference, without by',
      { of: { ...WIDGET, resourceRef: { name: 'w', namespace: 'default' } }, reason: 'x' },
      'only if spec.by',
    ],
    [
      'XE5: a namespace in the selector, without by',
      { of: { ...WIDGET, resourceSelector: { namespace: 'other' } }, reason: 'x' },
      'only if spec.by',
    ],
    ['neither by nor reason', { of: { ...WIDGET, resourceRef: { name: 'w' } } }, 'spec.by or spec.reason'],
    ['neither reference nor selector', { of: WIDGET, reason: 'x' }, 'resourceRef or a resourceSelector'],
    [
      'a name that nothing can have',
      { of: { ...WIDGET, resourceRef: { name: 'a/b' } }, reason: 'x' },
      'spec.of.resourceRef.name',
    ],
    [
      'an empty name',
      { of: { ...WIDGET, resourceRef: { name: '' } }, reason: 'x' },
      'spec.of: give a resourceRef with a name',
    ],
  ])('%s is refused', async (_, spec, text) => {
    await expect(cluster.create(usage('default', 'bad', spec))).rejects.toThrow(text);
  });

  it('XE12 and XE13: when their owner is deleted, the used object stays until its terminating user is gone', async () => {
    const namespace = await cluster.namespace();
    const owner = await cluster.create(gadget(namespace, 'composite'));
    const owned = ownedBy(owner, { controller: true });
    const [used, using] = await cluster.apply([
      widget(namespace, 'used', owned),
      gadget(namespace, 'using', [], { ...owned, ...LINGERING }),
    ]);
    const bystander = await cluster.create(widget(namespace, 'bystander'));
    const sibling = { resourceSelector: { matchControllerRef: true } };
    const protection = await ready(
      usage(
        namespace,
        'u',
        { of: { ...WIDGET, ...sibling }, by: { ...GADGET, ...sibling }, replayDeletion: true },
        owned,
      ),
    );
    expect(await codeOf(bystander)).toBe(200);

    await cluster.delete(owner);
    await Promise.all([
      terminating(using),
      terminating(protection),
      until(async () => recordOn(await cluster.get(used))),
    ]);
    await graceOver();
    expect((await cluster.get(used)).metadata.deletionTimestamp).toBeUndefined();
    await finish(using);
    await Promise.all([used, using, protection].map((object) => cluster.gone(object)));
  });
});

describe.concurrent('a Usage', () => {
  async function pair(spec = {}, userMetadata = {}) {
    const namespace = await cluster.namespace();
    const [used, using] = await cluster.apply([
      widget(namespace, 'used'),
      gadget(namespace, 'using', [], userMetadata),
    ]);
    return {
      namespace,
      used,
      using,
      protection: await ready(usage(namespace, 'u', { of: ref(used), by: ref(using), ...spec })),
    };
  }

  it('covers every match of its selectors, later ones too, until the last user is gone', async () => {
    const namespace = await cluster.namespace();
    const labels = { app: 'shop', tier: 'db' };
    const [first, other, user] = await cluster.apply([
      widget(namespace, 'a', { labels }),
      widget(namespace, 'half', { labels: { app: 'shop' } }),
      gadget(namespace, 'g1', [], { labels }),
    ]);
    const resourceSelector = { matchLabels: labels };
    const protection = await ready(
      usage(namespace, 'u', { of: { ...WIDGET, resourceSelector }, by: { ...GADGET, resourceSelector } }),
    );
    const [later, laterUser] = await cluster.apply([
      widget(namespace, 'b', { labels }),
      gadget(namespace, 'g2', [], { labels }),
    ]);
    await cluster.delete(user);
    expect(await Promise.all([first, later, other].map(codeOf))).toEqual([409, 409, 200]);
    await until(async () =>
      expect((await cluster.get(protection)).status).toMatchObject({
        of: { names: ['a', 'b'] },
        by: { names: ['g2'] },
      }),
    );
    await cluster.delete(laterUser);
    expect(await codeOf(first)).toBe(200);
    await cluster.gone(protection);
  });

  it('goes on holding when its owner orphans it, the target and the user', async () => {
    const namespace = await cluster.namespace();
    const owner = await cluster.create(gadget(namespace, 'composite'));
    const owned = ownedBy(owner, { controller: true });
    const [used, using] = await cluster.apply([
      widget(namespace, 'used', owned),
      gadget(namespace, 'using', [], owned),
    ]);
    const sibling = { resourceSelector: { matchControllerRef: true } };
    const protection = await ready(
      usage(namespace, 'u', { of: { ...WIDGET, ...sibling }, by: { ...GADGET, ...sibling } }, owned),
    );
    await cluster.delete(owner, { propagationPolicy: 'Orphan' });
    await cluster.gone(owner);
    expect((await cluster.delete(used)).message).toContain(`Gadget ${namespace}/using`);
    await cluster.delete(using);
    await cluster.gone(protection);
  });

  it('that is restored with its status before its user waits for that user', async () => {
    const { namespace, used, using, protection } = await pair();
    await cluster.delete(using);
    await cluster.gone(protection);
    const restored = await ready(usage(namespace, 'u', protection.spec));
    await cluster.patch(restored, { status: protection.status }, { subresource: 'status' });
    await reasonIs(restored, 'WaitingForUser');
    expect(await codeOf(used)).toBe(409);
  });

  it('that is deleted while its user cannot be read holds on, says why, and goes when the right is back', async () => {
    const namespace = await cluster.namespace();
    const role = await cluster.grant([rights(['fickles'])]);
    const [used, using] = await cluster.apply([
      widget(namespace, 'used'),
      { ...gadget(namespace, 'using'), kind: 'Fickle' },
    ]);
    const protection = await ready(usage(namespace, 'u', { of: ref(used), by: ref(using) }));
    await cluster.revoke(role);
    await cluster.delete(using);
    await cluster.delete(protection);
    await reasonIs(protection, 'MissingPermission');
    expect(await codeOf(used)).toBe(503);
    await cluster.grant(role.rules);
    await cluster.gone(protection);
  });

  it('is not stranded by a stray label that Kubehold may not remove', async () => {
    await cluster.grant([rights(['readables'], READ)]);
    const used = await cluster.create({ ...widget('default', 'r', { labels: { [LABEL]: 'true' } }), kind: 'Readable' });
    const protection = await ready(usage('default', 'readable', { of: ref(used), reason: 'x' }));
    await cluster.delete(protection);
    await cluster.gone(protection);
    expect(await cluster.get(used)).toEqual(used);
  });

  it('leaves namesakes in other namespaces alone', async () => {
    await pair();
    const { namespace } = await pair({ of: { ...WIDGET, resourceSelector: { matchLabels: { none: 'such' } } } });
    expect(await codeOf(widget(namespace, 'used'))).toBe(200);
  });

  it('holds whichever of the three is applied first, and says what is missing', async () => {
    const namespace = await cluster.namespace();
    const [used, using] = [widget(namespace, 'used'), gadget(namespace, 'using')];
    const protection = await cluster.create(usage(namespace, 'u', { of: ref(used), by: ref(using) }));
    expect(await reasonIs(protection, 'TargetNotFound')).toMatchObject({ status: 'False' });
    await cluster.create(used);
    expect(await cluster.delete(used)).toMatchObject({
      code: 409,
      message: expect.stringContaining('Gadget/using, which does not exist yet'),
    });
    expect(await reasonIs(protection, 'WaitingForUser')).toMatchObject({ status: 'True' });
    await cluster.create(using);
    await reasonIs(protection, 'Available');
    await cluster.delete(using, { propagationPolicy: 'Orphan' });
    await cluster.gone(protection);
    expect(await cluster.get(used)).toBeDefined();
  });

  it('is not Ready for an object that is terminating already', async () => {
    const used = await cluster.create(widget('default', 'going', LINGERING));
    await cluster.delete(used);
    expect(
      await reasonIs(
        await cluster.create(usage('default', 'going', { of: ref(used), reason: 'x' })),
        'TargetTerminating',
      ),
    ).toMatchObject({ status: 'False' });
  });

  it('when deleted, holds for at least 5 s while its user is alive, and then replays', async () => {
    const { used, protection } = await pair({ replayDeletion: true });
    const before = Date.now();
    await cluster.delete(protection);
    expect(await cluster.delete(used)).toMatchObject({ code: 409 });
    await cluster.gone(used);
    expect(Date.now() - before).toBeGreaterThanOrEqual(5000);
    await cluster.gone(protection);
  });

  it.each(['usages', 'objects'])(
    'keeps the order of a whole chain under kubectl delete -f, with the %s first',
    async (first) => {
      const namespace = await cluster.namespace();
      const chain = await cluster.apply([
        widget(namespace, 'a'),
        widget(namespace, 'b'),
        widget(namespace, 'c'),
        gadget(namespace, 'd', [], LINGERING),
      ]);
      const links = chain
        .slice(1)
        .map((by, index) =>
          ready(usage(namespace, `u${index}`, { of: ref(chain[index]), by: ref(by), replayDeletion: true })),
        );
      const usages = await Promise.all(links);
      const items = first === 'usages' ? [...usages, ...chain] : [...chain, ...usages];
      await cluster.kubectl(['delete', '--wait=false', '-f', '-'], {
        input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
      });
      await graceOver();
      const waiting = await cluster.list(WIDGET, { namespace });
      expect(waiting.map((object) => Boolean(recordOn(object)))).toEqual([true, true, true]);

      const order = [];
      const stop = new AbortController();
      const onEvent = ({ type, object }) => type === 'DELETED' && order.push(object.metadata.name);
      const from = {
        namespace,
        resourceVersion: String(Math.max(...waiting.map(({ metadata }) => metadata.resourceVersion))),
        seconds: 60,
      };
      const watching = cluster.client
        .until(stop.signal)
        .watch(await cluster.resource(WIDGET), from, { onOpen() {}, onEvent })
        .catch(() => {});
      await finish(chain[3]);
      await until(() => order.length === 3);
      stop.abort();
      await watching;
      expect(order).toEqual(['c', 'b', 'a']);
      await Promise.all(usages.map((each) => cluster.gone(each)));
    },
  );

  it("when deleted, holds while its user's deletion is queued, and ends once that is cancelled", async () => {
    const namespace = await cluster.namespace();
    const [used, user] = await cluster.apply([widget(namespace, 'used'), widget(namespace, 'user')]);
    await ready(usage(namespace, 'pin', { of: ref(user), reason: 'keep', replayDeletion: true }));
    const protection = await ready(usage(namespace, 'u', { of: ref(used), by: ref(user), replayDeletion: true }));
    for (const object of [user, used, protection]) await cluster.delete(object);
    await graceOver();
    expect(await codeOf(used)).toBe(409);
    await cluster.patch(user, { metadata: { labels: { [LABEL]: null } } });
    for (const object of [used, protection]) await cluster.gone(object);
  });

  it('when deleted with its namespace, holds an object elsewhere until the user is gone', async () => {
    const [home, away] = [await cluster.namespace(), await cluster.namespace()];
    const [used, using] = await cluster.apply([widget(away, 'used'), gadget(home, 'using', [], LINGERING)]);
    const protection = await ready(usage(home, 'u', { of: ref(used, { namespace: away }), by: ref(using) }));
    await cluster.delete(protection);
    await cluster.delete({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: home } });
    await graceOver();
    expect(await codeOf(used)).toBe(409);
    await finish(using);
    await cluster.gone(protection);
    expect(await codeOf(used)).toBe(200);
  });

  it('lets the foreground deletion of a user that owns it finish, and holds to the very end', async () => {
    const namespace = await cluster.namespace();
    const [used, using] = await cluster.apply([widget(namespace, 'used'), gadget(namespace, 'using', [], LINGERING)]);
    const protection = await ready(
      usage(namespace, 'u', { of: ref(used), by: ref(using) }, ownedBy(using, { blockOwnerDeletion: true })),
    );
    await cluster.delete(using, { propagationPolicy: 'Foreground' });
    await until(async () => expect((await cluster.get(using)).metadata.finalizers).toEqual(LINGERING.finalizers));
    expect(await codeOf(used)).toBe(409);
    await finish(using);
    await cluster.gone(protection);
  });

  it('replays after the last of several, and only if all allow it', async () => {
    const { namespace, used, using, protection } = await pair({ replayDeletion: true });
    const strict = await ready(usage(namespace, 'strict', { of: ref(used), reason: 'no replay' }));
    expect((await cluster.delete(used)).message).toContain(
      `not queued: Usage ${namespace}/strict has no replayDeletion`,
    );
    await cluster.delete(strict);
    await cluster.gone(strict);
    const last = await ready(usage(namespace, 'last', { of: ref(used), reason: 'replay', replayDeletion: true }));
    expect((await cluster.delete(used)).message).toContain('is queued');
    await cluster.delete(using);
    await cluster.gone(protection);
    expect(recordOn(await cluster.get(used))).toBeDefined();
    await cluster.delete(last);
    await cluster.gone(last);
    expect(await cluster.get(used)).toBeUndefined();
  });

  it('when pointed elsewhere and deleted at once, frees the old target and deletes nothing', async () => {
    const { namespace, used, protection } = await pair({ replayDeletion: true, by: undefined, reason: 'x' });
    await cluster.delete(used);
    await cluster.patch(protection, { spec: { of: ref(gadget(namespace, 'using')) } });
    await cluster.delete(protection);
    await cluster.gone(protection);
    expect(recordOn(await cluster.get(used))).toBeUndefined();
    expect(await codeOf(used)).toBe(200);
  });

  it('keeps its finalizer through kubectl replace', async () => {
    const { protection } = await pair();
    const input = JSON.stringify(usage(protection.metadata.namespace, 'u', protection.spec));
    const { stdout } = await until(async () => {
      const result = await cluster.kubectl(['replace', '-f', '-', '-o', 'json'], { input });
      return result.code === 0 && result;
    });
    expect(JSON.parse(stdout).metadata.finalizers).toEqual(['kubehold.io/usage']);
  });

  const stranger = { apiVersion: 'example.com/v1', kind: 'Stranger', resourceRef: { name: 's' } };
  it.each([
    ['MissingPermission', 'kubehold.io/aggregate-to-kubehold=true', 'default', { of: stranger }],
    [
      'MissingPermission',
      'may not get, list, watch strangers',
      'default',
      { of: ref(widget('default', 'w')), by: stranger },
    ],
    ['UnknownKind', 'does not serve Nothing', 'default', { of: { ...stranger, kind: 'Nothing' } }],
    ['WrongScope', 'Widget is namespaced', undefined, { of: ref(widget('default', 'w')) }],
    ['ExcludedNamespace', 'kube-system is excluded', 'kube-system', { of: ref(widget('kube-system', 'w')) }],
  ])('that cannot work says %s (%s), registers nothing and can be deleted', async (reason, text, namespace, spec) => {
    const protection = await cluster.create(
      usage(namespace, undefined, { reason: 'x', ...spec }, { generateName: 'broken-' }),
    );
    expect(await reasonIs(protection, reason)).toMatchObject({
      status: 'False',
      message: expect.stringContaining(text),
    });
    expect((await cluster.get(protection)).status.enforced).toBeUndefined();
    const { stdout } = await cluster.kubectl([
      'get',
      'validatingwebhookconfiguration',
      'kubehold',
      '-o',
      'jsonpath={..resources}',
    ]);
    expect(stdout).not.toContain('strangers');
    await cluster.delete(protection);
    await cluster.gone(protection);
  });

  it('pins nothing outside its namespace that its author may not update', async () => {
    const [home, away] = [await cluster.namespace(), await cluster.namespace()];
    const allow = (namespace, rules) => {
      const apiVersion = 'rbac.authorization.k8s.io/v1';
      const metadata = { namespace, name: 'tenant' };
      const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'tenant' };
      return cluster.apply([
        { apiVersion, kind: 'Role', metadata, rules },
        { apiVersion, kind: 'RoleBinding', metadata, roleRef, subjects: [{ kind: 'User', name: 'tenant' }] },
      ]);
    };
    await allow(away, [{ ...rights(['widgets'], ['update']), resourceNames: ['lent'] }]);
    await allow(home, [rights(['usages'], ['create', 'patch'], 'kubehold.io')]);
    const as = { as: 'tenant' };
    const by = ref(gadget(home, 'g'));
    const aiming = (of) => cluster.create(usage(home, undefined, { of, by }, { generateName: 'u-' }), as);
    const named = (name) => ref(widget(away, name), { namespace: away });
    await until(() => aiming(ref(widget(home, 'own'))));
    const lent = await aiming(named('lent'));

    await expect(aiming(named('theirs'))).rejects.toThrow(
      `tenant may not update widgets.example.com "theirs" in namespace ${away}`,
    );
    await expect(aiming({ ...WIDGET, resourceSelector: { namespace: away } })).rejects.toThrow(
      'may not update widgets',
    );
    await expect(aiming({ ...WIDGET, kind: 'Planet', resourceRef: { name: 'mars', namespace: home } })).rejects.toThrow(
      'may not update planets',
    );
    await expect(aiming({ ...WIDGET, kind: 'NotYet', resourceRef: { name: 'x' } })).rejects.toThrow(
      'does not serve NotYet',
    );
    await expect(cluster.patch(lent, { spec: { of: named('theirs') } }, as)).rejects.toThrow('may not update widgets');
  });
});
