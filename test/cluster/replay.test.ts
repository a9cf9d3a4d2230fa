import { afterEach, beforeAll, describe, expect, it } from 'vitest';
import { crd, until, useCluster } from '../support/cluster.ts';
import {
  auditLines,
  deletionPolicy,
  GADGET,
  gadget,
  inNamespace,
  LABEL,
  ownedBy,
  RECORD,
  recordOn,
  ref,
  rights,
  usage,
  WIDGET,
  widget,
  WIDGET_CRDS,
  widgetPolicy,
} from '../support/widgets.ts';

// Its stored version has a field that the older one lacks, and there is no conversion webhook.
const relic = crd('Relic', { versions: ['v2', 'v1'] });
relic.spec.versions[1].schema.openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object' } } };

const cluster = useCluster({ crds: [...WIDGET_CRDS, relic, crd('Mover', { versions: ['v2', 'v1'] })] });
const LINGERING = { finalizers: ['example.com/wait'] };
let proxy;
let server;

beforeAll(async () => {
  await cluster.grant([
    rights(['widgets', 'gadgets', 'relics', 'movers']),
    rights(['deployments', 'replicasets'], undefined, 'apps'),
  ]);
  proxy = await cluster.proxy();
  server = await cluster.serve({ proxy });
});
afterEach(() => proxy.reset());

/** A Widget that a Gadget holds, under a policy of its own. */
async function held({ replay = {}, metadata = {} } = {}) {
  const namespace = await cluster.namespace();
  const policy = await cluster.ready(await cluster.create(widgetPolicy(namespace, { replay })));
  const own = typeof metadata === 'function' ? await metadata(namespace) : metadata;
  const [target, holder] = await cluster.apply([widget(namespace, 'w', own), gadget(namespace, 'g', ['w'])]);
  return { namespace, policy, target, holder };
}

async function queued(options, deleteOptions) {
  const scene = await held(options);
  expect((await cluster.delete(scene.target, deleteOptions)).message).toContain('is queued');
  return { ...scene, recorded: await cluster.get(scene.target) };
}

const replayLine = (object, outcome) =>
  until(() => auditLines(server, 'replay', object).find((line) => line.outcome === outcome));
const eventReasons = async (namespace) =>
  (await cluster.list({ apiVersion: 'v1', kind: 'Event' }, { namespace })).map(({ reason }) => reason);

/** Waits until the controller has dropped the record, and returns why. The object must have outlived it. */
async function dropped(object, outcome = 'void') {
  const { cause } = await replayLine(object, outcome);
  const { metadata } = await cluster.get(object);
  expect([metadata.labels?.[LABEL], metadata.annotations?.[RECORD], metadata.deletionTimestamp]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  return cause;
}

/** Returns once a deletion that was queued and freed after this call has been replayed. */
async function anotherReplay() {
  const { target, holder } = await queued();
  await cluster.delete(holder);
  await cluster.gone(target);
}

/** As `anotherReplay`, with no Gadget. */
async function anotherReplayOfUsage() {
  const target = await cluster.create(widget(await cluster.namespace(), 'w'));
  const spec = { of: ref(target), reason: 'x', replayDeletion: true };
  const protection = await cluster.ready(await cluster.create(usage(target.metadata.namespace, 'u', spec)));
  await cluster.delete(target);
  await cluster.delete(protection);
  await cluster.gone(target);
}

/** Makes the change and frees the object, while the controller hears only of the freeing. */
async function unheard(change, holder) {
  await anotherReplay();
  proxy.pauseWatches(/kubehold\.io|widgets|namespaces$|customresourcedefinitions/);
  await change();
  await cluster.delete(holder);
}

describe('nothing is deleted by', () => {
  it('a dry run', async () => {
    const { target, holder } = await held();
    await cluster.delete(target, { dryRun: true });
    await cluster.delete(holder);
    await anotherReplay();
    expect(await cluster.get(target)).toEqual(target);
  });

  it('a record written by somebody who may patch but not delete', async () => {
    const { namespace, recorded } = await queued();
    const victim = await cluster.create(widget(namespace, 'victim'));
    const [apiVersion, metadata] = ['rbac.authorization.k8s.io/v1', { namespace, name: 'patcher' }];
    await cluster.apply([
      { apiVersion, kind: 'Role', metadata, rules: [rights(['widgets'], ['patch'])] },
      {
        apiVersion,
        kind: 'RoleBinding',
        metadata,
        roleRef: { kind: 'Role', name: 'patcher' },
        subjects: [{ kind: 'User', name: 'patcher' }],
      },
    ]);
    const forged = JSON.stringify({ ...recordOn(recorded), uid: victim.metadata.uid });
    await until(() =>
      cluster.patch(
        victim,
        { metadata: { labels: { [LABEL]: 'true' }, annotations: { [RECORD]: forged } } },
        { as: 'patcher' },
      ),
    );
    expect(await dropped(victim)).toBe('Kubehold did not sign it');
  });

  it('a record that comes back with its object from a backup', async () => {
    const { target, holder, recorded } = await queued();
    await cluster.delete(holder);
    await cluster.gone(target);
    await cluster.create({
      ...recorded,
      metadata: { ...recorded.metadata, uid: undefined, resourceVersion: undefined },
    });
    expect(await dropped(target)).toBe('it was made for another object');
  });

  it('a replay that is on its way when a namesake takes the place of the object', async () => {
    const { namespace, target, holder } = await queued();
    let namesake;
    let answer;
    proxy.intercept(async ({ method, path, forward }) => {
      if (method !== 'DELETE' || !path.endsWith(`${namespace}/widgets/w`)) return;
      await cluster.delete(target);
      namesake = await cluster.create(widget(namespace, 'w'));
      answer = await forward();
    });
    await cluster.delete(holder);
    expect((await until(() => answer)).code).toBe(409);
    await anotherReplay();
    expect(await cluster.get(target)).toEqual(namesake);
  });

  it('a replay that is on its way when the deletion is cancelled', async () => {
    const { namespace, target, holder } = await queued();
    let answer;
    proxy.intercept(async ({ method, path, forward }) => {
      if (method !== 'DELETE' || !path.endsWith(`${namespace}/widgets/w`)) return;
      await cluster.patch(target, { metadata: { labels: { [LABEL]: null } } });
      answer = await forward();
    });
    await cluster.delete(holder);
    expect((await until(() => answer)).code).toBe(409);
    await anotherReplay();
    expect(await cluster.get(target)).toBeDefined();
  });

  it('a record whose annotation was removed, with late watches', async () => {
    const { target, holder } = await queued();
    await unheard(() => cluster.patch(target, { metadata: { annotations: { [RECORD]: null } } }), holder);
    await dropped(target, 'cancelled');
  });

  it('a record whose label was removed, with late watches', async () => {
    const { namespace, target, holder } = await queued();
    await unheard(async () => {
      await cluster.patch(target, { metadata: { labels: { [LABEL]: null } } });
      proxy.requests.length = 0;
    }, holder);
    await until(() => proxy.count(({ path }) => path.endsWith(`${namespace}/widgets/w`)));
    proxy.reset();
    await anotherReplay();
    expect(await cluster.get(target)).toBeDefined();
  });

  it('a record that expired while the watches were late', async () => {
    const { namespace, target, holder } = await queued({ replay: { within: '2s' } });
    proxy.pauseWatches(/gadgets/);
    await cluster.delete(holder);
    await dropped(target, 'expired');
    await until(async () => (await eventReasons(namespace)).includes('DeletionExpired'));
  });

  it.each([
    ['deleted', (policy) => cluster.delete(policy), 'was deleted'],
    [
      'deleted and made again',
      (policy) => cluster.delete(policy).then(() => cluster.create(deletionPolicy(policy.metadata.name, policy.spec))),
      'was deleted',
    ],
    [
      'edited',
      (policy) => cluster.patch(policy, { spec: { referencedBy: [{ ...GADGET, paths: ['spec.other'] }] } }),
      'was edited',
    ],
    ['switched to Audit', (policy) => cluster.patch(policy, { spec: { enforcement: 'Audit' } }), 'was edited'],
  ])('a policy that is %s, with late watches', async (_, change, cause) => {
    const { target, holder, policy } = await queued();
    await unheard(() => change(policy), holder);
    expect(await dropped(target)).toBe(`DeletionPolicy ${policy.metadata.name} ${cause}`);
  });

  it('removing a policy that began to hold after the deletion was queued', async () => {
    const { namespace, target, holder, recorded } = await queued();
    const { spec } = widgetPolicy(namespace, {
      replay: { within: '1h' },
      referencedBy: [{ ...GADGET, paths: ['spec.also'] }],
    });
    const later = await cluster.ready(await cluster.create(deletionPolicy(`${namespace}-later`, spec)));
    await cluster.create({ ...gadget(namespace, 'later'), spec: { also: 'w' } });
    const record = await until(async () => {
      const current = recordOn(await cluster.get(target));
      return current.rules.length === 2 && current;
    });
    expect(record).toMatchObject({ at: recordOn(recorded).at, user: recordOn(recorded).user });
    expect(Date.parse(record.expires) - Date.parse(record.at)).toBe(3_601_000);
    await cluster.delete(holder);
    await cluster.delete(later);
    expect(await dropped(target)).toBe(`DeletionPolicy ${namespace}-later was deleted`);
  });

  it('removing a later policy that cannot be evaluated for the object', async () => {
    const { namespace, target, holder, recorded } = await queued();
    const failing = { ...WIDGET, namespaceSelector: inNamespace(namespace), when: "object.spec.tier == 'gold'" };
    const lock = await cluster.ready(
      await cluster.create(deletionPolicy(`${namespace}-gold`, { target: failing, locked: true })),
    );
    await cluster.delete(holder);
    await until(async () => recordOn(await cluster.get(target)).rules.length === 2);
    expect(recordOn(await cluster.get(target)).expires).toBe(recordOn(recorded).expires);
    await cluster.delete(lock);
    expect(await dropped(target)).toBe(`DeletionPolicy ${namespace}-gold was deleted`);
  });

  it('a lock that is lifted unheard of, once it has refused a deletion', async () => {
    const { namespace, target, holder } = await queued();
    const selected = {
      ...WIDGET,
      namespaceSelector: inNamespace(namespace),
      selector: { matchLabels: { locked: 'yes' } },
    };
    await cluster.ready(await cluster.create(deletionPolicy(`${namespace}-lock`, { target: selected, locked: true })));
    await anotherReplay();
    proxy.pauseWatches();
    await cluster.patch(target, { metadata: { labels: { locked: 'yes' } } });
    await cluster.delete(holder);
    expect((await cluster.delete(target)).message).toContain('not queued: a lock never replays');
    expect(recordOn(await cluster.get(target))).toBeUndefined();
  });

  it('an object leaving its policy', async () => {
    const namespace = await cluster.namespace();
    const selected = {
      ...WIDGET,
      namespaceSelector: inNamespace(namespace),
      selector: { matchLabels: { guarded: 'yes' } },
    };
    await cluster.ready(await cluster.create(widgetPolicy(namespace, { replay: {}, target: selected })));
    const [target] = await cluster.apply([
      widget(namespace, 'w', { labels: { guarded: 'yes' } }),
      gadget(namespace, 'g', ['w']),
    ]);
    await cluster.delete(target);
    await cluster.patch(target, { metadata: { labels: { guarded: null } } });
    expect(await dropped(target)).toContain('no longer targets the object');
  });

  it('a lock that is lifted', async () => {
    const { namespace, target, holder } = await queued();
    const lock = await cluster.create(
      deletionPolicy(`${namespace}-lock`, {
        target: { ...WIDGET, namespaceSelector: inNamespace(namespace) },
        locked: true,
      }),
    );
    expect(await dropped(target)).toContain('a hold without replay has appeared: a lock');
    await cluster.delete(holder);
    await cluster.delete(lock);
    await anotherReplay();
    expect(await cluster.get(target)).toBeDefined();
  });

  it('a Usage without replayDeletion that comes and goes unheard of', async () => {
    const { namespace, target, holder } = await queued();
    await unheard(
      async () => cluster.delete(await cluster.create(usage(namespace, 'u', { of: ref(target), reason: 'keep' }))),
      holder,
    );
    expect(await dropped(target)).toContain('without replayDeletion');
  });

  it.each(['lost', 'changed'])(
    "the garbage collector's record on an object that has since %s its owner",
    async (how) => {
      let owner;
      const metadata = async (namespace) => ownedBy((owner = await cluster.create(gadget(namespace, 'owner'))));
      const { namespace, target, holder } = await held({ metadata });
      await cluster.delete(owner);
      expect(await until(async () => recordOn(await cluster.get(target)))).toMatchObject({
        user: expect.stringContaining('garbage-collector'),
        owners: [owner.metadata.uid],
      });
      const rescue =
        how === 'lost' ? { ownerReferences: null } : ownedBy(await cluster.create(gadget(namespace, 'heir')));
      await unheard(() => cluster.patch(target, { metadata: rescue }), holder);
      expect(await dropped(target)).toBe("the object's owners have changed");
    },
  );

  it.each(['annotation', 'label'])(
    "a Deployment's record, copied to its ReplicaSet and back by a rollback after its %s was removed",
    async (removed) => {
      const namespace = await cluster.namespace();
      const kinds = {
        Deployment: { apiVersion: 'apps/v1', kind: 'Deployment' },
        ReplicaSet: { apiVersion: 'apps/v1', kind: 'ReplicaSet' },
      };
      for (const [name, kind] of Object.entries(kinds)) {
        const policy = widgetPolicy(namespace, {
          replay: {},
          target: { ...kind, namespaceSelector: inNamespace(namespace) },
        });
        await cluster.ready(await cluster.create(deletionPolicy(`${namespace}-${name.toLowerCase()}`, policy.spec)));
      }
      const kubectl = async (...args) =>
        expect(await cluster.kubectl(['-n', namespace, ...args])).toMatchObject({ code: 0 });
      const replicaSets = () => cluster.list(kinds.ReplicaSet, { namespace });
      await kubectl('create', 'deployment', 'web', '--image=web:1', '--replicas=0');
      const target = { ...kinds.Deployment, metadata: { namespace, name: 'web' } };
      const holder = await cluster.create(gadget(namespace, 'g', ['web']));
      await cluster.delete(target);
      await until(async () => (await replicaSets())[0].metadata.annotations[RECORD]);
      await kubectl('set', 'image', 'deployment/web', 'web=web:2');
      await until(async () => (await replicaSets()).length === 2);

      await anotherReplay();
      proxy.pauseWatches(/deployments/);
      await kubectl(
        ...(removed === 'label'
          ? ['label', 'deployment/web', `${LABEL}-`]
          : ['annotate', 'deployment/web', `${RECORD}-`]),
      );
      await kubectl('rollout', 'undo', 'deployment/web');
      expect((await cluster.get(target)).metadata.annotations[RECORD]).toBeDefined();
      await cluster.delete(holder);
      proxy.reset();
      await anotherReplay();
      await until(async () => !recordOn(await cluster.get(target)));
      expect(await replicaSets()).toHaveLength(2);
    },
  );
});

describe('a queued deletion', () => {
  it('is reported in Events and in the audit log, under the name of whoever asked', async () => {
    const { namespace, target, holder, recorded } = await queued();
    await cluster.delete(holder);
    const { user, at } = recordOn(recorded);
    expect(await replayLine(target, 'deleted')).toMatchObject({
      user,
      requestedAt: at,
      object: { uid: target.metadata.uid },
    });
    expect(auditLines(server, 'decision', target)[0]).toMatchObject({
      outcome: 'refused',
      user,
      queued: true,
      holders: [`Gadget ${namespace}/g`],
    });
    await until(async () =>
      expect((await eventReasons(namespace)).toSorted()).toEqual([
        'DeletionQueued',
        'DeletionRefused',
        'DeletionReplayed',
      ]),
    );
  });

  it('is rewritten when the options change, and when half of its life has passed', async () => {
    const { target, recorded } = await queued({ replay: { within: '4s' } });
    await cluster.delete(target, { propagationPolicy: 'Orphan' });
    const second = recordOn(await cluster.get(target));
    expect([recordOn(recorded).options, second.options]).toEqual([{}, { propagationPolicy: 'Orphan' }]);
    const third = await until(async () => {
      await cluster.delete(target, { propagationPolicy: 'Orphan' });
      const record = recordOn(await cluster.get(target));
      return record.signature !== second.signature && record;
    });
    expect(Date.now()).toBeGreaterThanOrEqual((Date.parse(second.at) + Date.parse(second.expires)) / 2);
    expect(third.expires > second.expires).toBe(true);
  });

  it('takes the shortest within and the longest settle, and settles anew when a holder comes back', async () => {
    const { namespace, target, holder, policy } = await held({ replay: { within: '2h', settle: '1500ms' } });
    await cluster.ready(
      await cluster.create(deletionPolicy(`${namespace}-b`, { ...policy.spec, replay: { within: '1h' } })),
    );
    await cluster.delete(target);
    const { at, expires } = recordOn(await cluster.get(target));
    expect(Math.round((Date.parse(expires) - Date.parse(at)) / 60_000)).toBe(60);
    proxy.pauseWatches(/gadgets/);
    await cluster.delete(holder);
    const replacement = await cluster.create(gadget(namespace, 'replacement', ['w']));
    proxy.resumeWatches();
    await anotherReplay();
    const freedAt = Date.now();
    await cluster.delete(replacement);
    expect(Date.parse((await replayLine(target, 'deleted')).time) - freedAt).toBeGreaterThanOrEqual(1500);
  });

  it('is tried again when it fails, without being renewed', async () => {
    const { namespace, target, holder } = await queued();
    let failures = 0;
    proxy.intercept(({ method, path }) =>
      method === 'DELETE' && path.includes(namespace) && ++failures <= 3 ? { code: 500 } : undefined,
    );
    proxy.requests.length = 0;
    await cluster.delete(holder);
    await replayLine(target, 'deleted');
    expect(auditLines(server, 'replay', target).map(({ outcome }) => outcome)).toEqual([
      'failed',
      'failed',
      'failed',
      'deleted',
    ]);
    expect(proxy.count(({ method, path }) => method === 'PATCH' && path.includes(namespace))).toBe(0);
  });

  it('that keeps failing expires', async () => {
    const { namespace, target, holder } = await queued({ replay: { within: '4s' } });
    proxy.intercept(({ method, path }) =>
      method === 'DELETE' && path.includes(namespace) ? { code: 500 } : undefined,
    );
    await cluster.delete(holder);
    await replayLine(target, 'failed');
    await dropped(target, 'expired');
  });

  it('waits for a holder that the watch has not shown yet, even under Cached', async () => {
    const namespace = await cluster.namespace();
    await cluster.ready(await cluster.create(widgetPolicy(namespace, { replay: {}, consistency: 'Cached' })));
    const [target, holder] = await cluster.apply([widget(namespace, 'w'), gadget(namespace, 'g', ['w'])]);
    await until(async () => (await cluster.delete(target, { dryRun: true })).code === 409);
    await cluster.delete(target);
    await anotherReplay();
    let late;
    proxy.intercept(async ({ path }) => {
      if (late || !path.endsWith(`${namespace}/widgets/w`)) return;
      // The replay has been woken, and the index shows no holder.
      proxy.pauseWatches(/gadgets/);
      late = await cluster.create(gadget(namespace, 'late', ['w']));
    });
    proxy.requests.length = 0;
    await cluster.delete(holder);
    await until(() => proxy.count(({ path }) => path.endsWith(`${namespace}/gadgets`)) >= 2);
    expect(recordOn(await cluster.get(target))).toBeDefined();
    await cluster.delete(late);
    await cluster.gone(target);
  });

  it('happens although its holder came and went while the watch was broken', async () => {
    const { namespace, target, holder } = await held();
    await cluster.delete(holder);
    await anotherReplay();
    const isWatching = ({ path }) => path === '/apis/example.com/v1/gadgets';
    proxy.intercept((request) => (isWatching(request) ? { code: 500 } : undefined));
    proxy.requests.length = 0;
    proxy.cutWatches(/gadgets/);
    await until(() => proxy.count(isWatching) >= 2);
    await cluster.create(gadget(namespace, 'g', ['w']));
    expect((await cluster.delete(target)).message).toContain('is queued');
    await anotherReplayOfUsage();
    await cluster.delete(holder);
    proxy.reset();
    await cluster.gone(target);
  });

  it('happens after its kind has moved to another version', async () => {
    const namespace = await cluster.namespace();
    const mover = (version) => ({ apiVersion: `example.com/${version}`, kind: 'Mover' });
    const policy = await cluster.ready(
      await cluster.create(widgetPolicy(namespace, { replay: {}, target: mover('v1') })),
    );
    await cluster.ready(await cluster.patch(policy, { spec: { target: mover('v2') } }));
    await cluster.patch(crd('Mover'), [{ op: 'replace', path: '/spec/versions/1/served', value: false }]);
    await until(() =>
      cluster.list(mover('v1')).then(
        () => false,
        ({ code }) => code === 404,
      ),
    );
    proxy.cutWatches(/movers/);
    const [target, holder] = await cluster.apply([
      { ...mover('v2'), metadata: { namespace, name: 'w' } },
      gadget(namespace, 'g', ['w']),
    ]);
    expect((await cluster.delete(target)).message).toContain('is queued');
    await cluster.delete(holder);
    await cluster.gone(target);
  });

  it('unwinds a chain by itself', async () => {
    const namespace = await cluster.namespace();
    await cluster.ready(
      await cluster.create(
        widgetPolicy(namespace, { replay: {}, referencedBy: [{ ...WIDGET, paths: ['spec.needs'] }] }),
      ),
    );
    const chain = await cluster.apply([
      widget(namespace, 'a'),
      widget(namespace, 'b', {}, { needs: 'a' }),
      widget(namespace, 'c', {}, { needs: 'b' }),
    ]);
    const codes = [];
    for (const link of chain) codes.push((await cluster.delete(link)).code);
    expect(codes).toEqual([409, 409, 200]);
    await cluster.gone(chain[0]);
  });

  it('happens for each of 200 objects whose holders vanish at once', async () => {
    const { namespace } = await held();
    const names = Array.from({ length: 200 }, (_, index) => `w${index}`);
    const targets = await Promise.all(
      names.map((name) =>
        cluster.create(gadget(namespace, name, [name])).then(() => cluster.create(widget(namespace, name))),
      ),
    );
    for (let start = 0; start < names.length; start += 50) {
      for (const { message } of await Promise.all(
        targets.slice(start, start + 50).map((target) => cluster.delete(target)),
      ))
        expect(message).toContain('is queued');
    }
    await cluster.kubectl(['delete', '--raw', `/apis/example.com/v1/namespaces/${namespace}/gadgets`]);
    await until(async () => (await cluster.list(WIDGET, { namespace })).length === 1, { timeout: 60_000 });
    expect(await cluster.list(WIDGET, { namespace })).toMatchObject([{ metadata: { name: 'w' } }]);
  });

  it('erases no field of an object whose policy reads an older version', async () => {
    const namespace = await cluster.namespace();
    const older = { apiVersion: 'example.com/v1', kind: 'Relic' };
    await cluster.ready(await cluster.create(widgetPolicy(namespace, { replay: {}, target: older })));
    const target = await cluster.create({
      apiVersion: 'example.com/v2',
      kind: 'Relic',
      metadata: { namespace, name: 'w', ...LINGERING },
      spec: { added: 'later' },
    });
    const holder = await cluster.create(gadget(namespace, 'g', ['w']));
    expect((await cluster.delete(target)).message).toContain('is queued');
    await cluster.delete(holder);
    await replayLine(target, 'deleted');
    expect((await cluster.get(target)).spec).toEqual({ added: 'later' });
  });
});

describe('deleting the Usage CRD', () => {
  it('voids what its Usages had queued', async () => {
    const namespace = await cluster.namespace();
    const target = await cluster.create(widget(namespace, 'w'));
    await cluster.ready(
      await cluster.create(usage(namespace, 'u', { of: ref(target), reason: 'keep', replayDeletion: true })),
    );
    expect((await cluster.delete(target)).message).toContain('is queued');
    const definition = {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'usages.kubehold.io' },
    };
    const guard = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingAdmissionPolicyBinding' };
    await cluster.delete({ ...guard, metadata: { name: 'kubehold' } });
    await until(async () => (await cluster.delete(definition)).code === 200);
    await cluster.gone(definition);
    expect(await dropped(target)).toBe('the Usage CRD was deleted');
    await anotherReplay();
  });
});

it('is woken by a holder whose kind has come with no CRD event, as through an APIService', async () => {
  const group = 'late.example.com';
  const LATE = { apiVersion: `${group}/v1`, kind: 'Latecomer' };
  const isDiscovery = ({ path }) => path === `/apis/${group}`;
  await cluster.grant([rights(['latecomers'], undefined, group)]);
  proxy.intercept((request) => (isDiscovery(request) ? { code: 404 } : undefined));
  // With the watch paused, its CRD is never heard of.
  proxy.pauseWatches(/customresourcedefinitions/);
  await cluster.installCrds(crd('Latecomer', { group }));
  const namespace = await cluster.namespace();
  const referencedBy = [{ ...LATE, paths: ['spec.widget'] }];
  const policy = await cluster.create(widgetPolicy(namespace, { referencedBy, replay: {} }));
  await until(async () => (await cluster.condition(policy))?.reason === 'UnknownKind');
  proxy.intercept(undefined);
  await cluster.ready(policy);
  const [target, holder] = await cluster.apply([
    widget(namespace, 'w'),
    { ...LATE, metadata: { namespace, name: 'l' }, spec: { widget: 'w' } },
  ]);
  expect((await cluster.delete(target)).message).toContain('is queued');
  await until(() => proxy.requests.some(({ path, query }) => path.endsWith('/latecomers') && query.watch));
  await cluster.delete(holder);
  await cluster.gone(target);
});

it('outlasts a failed read of what the object owns', async () => {
  const { namespace, target, holder } = await queued();
  const locked = { ...GADGET, namespaceSelector: inNamespace(namespace), selector: { matchLabels: { locked: 'yes' } } };
  const keeper = await cluster.create(gadget(namespace, 'keeper'));
  await cluster.create(gadget(namespace, 'elsewhere', [], { labels: { locked: 'yes' }, ...ownedBy(keeper) }));
  await cluster.ready(
    await cluster.create(deletionPolicy(`${namespace}-owned`, { target: locked, locked: true, owners: [WIDGET] })),
  );
  const isOwnerRead = ({ path }) => path.endsWith(`/${namespace}/gadgets/elsewhere`);
  proxy.intercept((request) => (isOwnerRead(request) ? { code: 500 } : undefined));
  await cluster.delete(holder);
  await until(() => server.logs.some(({ cause }) => cause?.includes('chain of owners')));
  proxy.intercept(undefined);
  await cluster.gone(target);
});
