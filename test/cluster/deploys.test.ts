import { beforeAll, describe, expect, it } from 'vitest';
import { pack, parseStored, secretOf } from '../../src/archive/format.ts';
import { outputOf } from '../../src/sandbox/run.ts';
import { widgetBudget } from '../support/budgets.ts';
import { until, useCluster } from '../support/cluster.ts';
import { answerOf, ownedBy } from '../support/commands.ts';
import { pendingIn, secretPolicy, using, workload } from '../support/deploys.ts';
import { ops, post, registered, reviewOf } from '../support/reviews.ts';
import { auditLines, inNamespace, LABEL, RECORD, recordOn } from '../support/widgets.ts';
import { core, LINGER, namespaceNamed, pod, POD, release } from '../support/workloads.ts';

const cluster = useCluster();
const OPERATOR = [{ kind: 'User', name: 'operator' }];
const GARBAGE_COLLECTOR = 'system:serviceaccount:kube-system:generic-garbage-collector';
let proxy;
let server;

beforeAll(async () => {
  const read = ['get', 'list', 'watch'];
  await cluster.grant([
    { apiGroups: [''], resources: ['secrets', 'serviceaccounts'], verbs: [...read, 'create', 'patch', 'delete'] },
    { apiGroups: [''], resources: ['pods'], verbs: read },
    {
      apiGroups: ['apps'],
      resources: ['replicasets', 'deployments', 'statefulsets', 'controllerrevisions'],
      verbs: read,
    },
  ]);
  await cluster.create({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRoleBinding',
    metadata: { name: 'editors' },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'edit' },
    subjects: [...OPERATOR, { kind: 'User', name: 'alice' }],
  });
  proxy = await cluster.proxy();
  server = await cluster.serve({ proxy, args: ['--lease-duration', '6s'] });
  const policies = await cluster.apply([
    secretPolicy('waits', { waitForHolders: true }),
    secretPolicy('denies', {}),
    secretPolicy('exempts', { exempt: OPERATOR }),
    secretPolicy('replays', { replay: {} }),
    secretPolicy('restores', { enforcement: 'Restore', restoreAfter: '1s', exempt: OPERATOR }),
    // Its copies fall due only when a test says so.
    secretPolicy('restores-late', { enforcement: 'Restore', restoreAfter: '1h' }),
    secretPolicy('accounts', {
      enforcement: 'Restore',
      restoreAfter: '4s',
      target: { apiVersion: 'v1', kind: 'ServiceAccount', selector: { matchLabels: { accounts: 'true' } } },
      referencedBy: [{ apiVersion: 'v1', kind: 'Pod', paths: ['spec.serviceAccountName'] }],
    }),
    secretPolicy('lenient', { enforcement: 'Restore', restoreAfter: '1s', failurePolicy: 'Ignore' }),
  ]);
  await Promise.all(policies.map((policy) => cluster.ready(policy)));
});

function secret(namespace, policies, metadata = {}, fields = {}) {
  const labels = Object.fromEntries([policies].flat().map((name) => [name, 'true']));
  return core('Secret', namespace, 'db', { labels, ...metadata }, { data: { password: btoa('one') }, ...fields });
}

/** A Secret under these policies, and a Pod that uses it. */
async function held(policies, metadata, fields) {
  const namespace = await cluster.namespace();
  const target = await cluster.apply(secret(namespace, policies, metadata, fields));
  const holder = await cluster.create(pod(namespace, 'user', using('db'), { finalizers: [LINGER] }));
  return { namespace, target, holder };
}

/** The same with a workload, once its Pod exists. */
async function deployed(policies, kind = 'Deployment') {
  const namespace = await cluster.namespace();
  const [target, owner] = await cluster.apply([secret(namespace, policies), workload(kind, namespace, 'db')]);
  const holder = await until(async () => (await cluster.list(POD, { namespace }))[0]);
  return { namespace, target, owner, holder };
}

/** The same in a rollout to another Secret, which only the old Pod still uses. */
async function rollingOut(policies, kind = 'Deployment') {
  const scene = await deployed(policies, kind);
  await cluster.apply(workload(kind, scene.namespace, 'other'));
  return scene;
}

/** The webhook's own answer, with no client in between that would obey a 429. */
async function answerTo(target, more) {
  const review = reviewOf('DELETE', await cluster.get(target), more);
  return (await post(server, (await registered(cluster)).path, review)).response;
}

const eventIn = (namespace, reason) =>
  until(async () =>
    (await cluster.list({ apiVersion: 'v1', kind: 'Event' }, { namespace })).find((each) => each.reason === reason),
  );
const restoreOutcome = async (object) =>
  (await until(() => auditLines(server, 'restore', object).find(({ outcome }) => outcome !== 'failed'))).outcome;
const settled = (namespace) => until(async () => (await pendingIn(cluster, namespace)).length === 0);
const restored = async (object) => {
  await settled(object.metadata.namespace);
  const back = await cluster.get(object);
  expect(back?.metadata.annotations['kubehold.io/restored-from']).toBe(object.metadata.uid);
  return back;
};

describe.concurrent('waitForHolders', () => {
  it('has kubectl wait for a terminating Pod, and never lets the object go before it', async () => {
    const { namespace, target, holder } = await held('waits');
    expect((await cluster.delete(target)).code).toBe(409);
    await cluster.delete(holder);
    const deleting = cluster.kubectl(['delete', 'secret', 'db', '-n', namespace]);
    await eventIn(namespace, 'DeletionWaiting');
    expect((await cluster.get(target)).metadata.uid).toBe(target.metadata.uid);
    expect((await answerTo(target)).status).toMatchObject({ code: 429, details: { retryAfterSeconds: 5 } });
    expect((await answerTo(target, { userInfo: { username: GARBAGE_COLLECTOR } })).status.code).toBe(409);
    await release(cluster, holder);
    expect((await deleting).code).toBe(0);
  });

  it('refuses where another policy does not wait', async () => {
    const { target, holder } = await held(['waits', 'denies']);
    await cluster.delete(holder);
    expect((await cluster.delete(target)).code).toBe(409);
  });

  it.each(['Deployment', 'StatefulSet'])('takes the old Pods of a %s for leaving, until a rollback', async (kind) => {
    const { namespace, target } = await rollingOut('waits', kind);
    expect((await answerTo(target)).status.code).toBe(429);
    await cluster.apply(workload(kind, namespace, 'db'));
    await until(async () => (await answerTo(target)).status.code === 409);
  });

  it.each([
    ['Background', 429],
    ['Orphan', 409],
  ])('answers for the Pod of an owner that is being deleted with %s: %i', async (propagationPolicy, code) => {
    const { target, owner } = await deployed('waits');
    await cluster.patch(owner, { metadata: { finalizers: [LINGER] } });
    await cluster.delete(owner, { propagationPolicy });
    expect((await answerTo(target)).status.code).toBe(code);
  });

  it('takes a Pod to stay whose reference was injected, or whose owner cannot be read', async () => {
    const namespace = await cluster.namespace();
    const set = workload('StatefulSet', namespace, 'other');
    const [target, owner, unreadable] = await cluster.apply([
      secret(namespace, 'waits'),
      set,
      core('ConfigMap', namespace, 'operator'),
    ]);
    const made = await until(async () => (await cluster.list(POD, { namespace }))[0]);
    for (const [name, controller] of Object.entries({ injected: owner, operated: unreadable })) {
      const ownerReferences = [{ ...ownedBy(controller).ownerReferences[0], controller: true }];
      const labels = { 'controller-revision-hash': made.metadata.labels['controller-revision-hash'] };
      const holder = await cluster.create(pod(namespace, name, using('db'), { labels, ownerReferences }));
      expect((await answerTo(target)).status.code, name).toBe(409);
      await cluster.delete(holder);
    }
  });

  it('is known to why and preview', async () => {
    const { namespace, target } = await rollingOut('waits');
    const why = await cluster.kubehold(['why', 'secret/db', '-n', namespace]);
    expect(why.stdout).toContain('Every holder is leaving, so a deletion would wait');
    const input = [workload('Deployment', namespace, 'other'), target]
      .map((each) => JSON.stringify(each))
      .join('\n---\n');
    expect(await answerOf(cluster, ['preview', '-f', '-'], { input })).toMatchObject({ code: 0, refused: false });
  });
});

describe.concurrent('exempt', () => {
  it('lets only its subjects pass, and reports them', async () => {
    const { namespace, target } = await held('exempts');
    expect((await cluster.delete(target, { as: 'alice' })).code).toBe(409);
    expect((await cluster.delete(target, { as: 'operator' })).code).toBe(200);
    expect((await eventIn(namespace, 'DeletionExempted')).message).toMatch(/operator.*Pod \S+\/user/);
    await until(() => auditLines(server, 'decision', target).some(({ outcome }) => outcome === 'exempted'));
  });

  it('lifts no other policy, and promises no replay that the exemption would be needed for', async () => {
    const { target } = await held(['exempts', 'replays']);
    const { code, message } = await cluster.delete(target, { as: 'operator' });
    expect(code).toBe(409);
    expect(message).toContain('(DeletionPolicy replays)');
    expect(message).toContain('not queued: a replay would not be exempt from DeletionPolicy exempts');
  });
});

describe.concurrent('a queued object that is wanted again', () => {
  async function queued() {
    const scene = await held('replays');
    expect((await cluster.delete(scene.target)).message).toContain('is queued');
    return scene;
  }
  const annotate = (namespace, ...flags) =>
    cluster.kubectl(['annotate', 'secret', 'db', '-n', namespace, 'a=b', ...flags]);

  it.each([
    ['its data changes', ({ target }) => cluster.patch(target, { data: { password: btoa('two') } })],
    ['it is applied unchanged', ({ namespace }) => cluster.apply(secret(namespace, 'replays'))],
    ['the manager of its data annotates it', ({ namespace }) => annotate(namespace, '--field-manager=test')],
  ])('loses its record when %s', async (_, update) => {
    const scene = await queued();
    await update(scene);
    const { labels, annotations } = (await cluster.get(scene.target)).metadata;
    expect([labels[LABEL], annotations?.[RECORD]]).toEqual([undefined, undefined]);
    expect((await eventIn(scene.namespace, 'DeletionVoided')).message).toContain('wants the object again');
  });

  it("keeps it through a dry run and somebody else's annotation", async () => {
    const { namespace, target, holder } = await queued();
    await cluster.apply(secret(namespace, 'replays'), { dryRun: true });
    expect((await annotate(namespace)).code).toBe(0);
    await cluster.delete(await release(cluster, holder));
    await cluster.gone(target);
  });

  it('loses it to a rollback that does not touch the object', async () => {
    const { namespace, target } = await rollingOut('replays');
    await cluster.delete(target);
    expect(recordOn(await cluster.get(target)).leaving).toBe(true);
    await cluster.apply(workload('Deployment', namespace, 'db'));
    expect((await eventIn(namespace, 'DeletionVoided')).message).toContain('it is wanted again');
    expect((await cluster.get(target)).metadata.labels[LABEL]).toBeUndefined();
  });
});

describe.concurrent('enforcement: Restore', () => {
  it('warns, brings the object back for good, and says who deleted it and who needed it', async () => {
    const { namespace, target } = await held('restores');
    expect((await cluster.delete(target, { dryRun: true })).warnings.join()).toContain('will restore');
    expect(await pendingIn(cluster, namespace)).toEqual([]);
    const { code, warnings } = await cluster.delete(target, { as: 'alice' });
    expect(code).toBe(200);
    expect(warnings[0]).toMatch(/will restore Secret \S+\/db in 1s if it is still needed.*kubectl hold override/);
    const back = await restored(target);
    expect(back.data).toEqual(target.data);
    expect(back.metadata.labels).toEqual(target.metadata.labels);
    expect(back.metadata.managedFields.map(({ manager }) => manager)).toEqual(['test']);
    expect((await eventIn(namespace, 'Restored')).message).toMatch(/alice deleted it.*Pod \S+\/user/);
    expect((await ops(server, '/metrics')).text).toMatch(
      /kubehold_automatic_restores_total\{outcome="restored"\} [1-9]/,
    );
  });

  it('queues it for the old Pods of a rollout, and it goes with them', async () => {
    const { namespace, target, owner } = await rollingOut('restores');
    await cluster.delete(target, { as: 'alice' });
    const back = await restored(target);
    expect(recordOn(back)).toMatchObject({ uid: back.metadata.uid, user: 'alice', leaving: true });
    await cluster.create(core('ServiceAccount', namespace, 'developer'));
    await cluster.kubectl([
      'create',
      'rolebinding',
      'edit',
      '--clusterrole=edit',
      `--serviceaccount=${namespace}:developer`,
      '-n',
      namespace,
    ]);
    const kubeconfig = await cluster.kubeconfigOf(namespace, 'developer');
    await until(
      async () =>
        (await cluster.kubectl(['get', 'secret/db', '-n', namespace], { env: { KUBECONFIG: kubeconfig } })).code === 0,
    );
    expect(await answerOf(cluster, ['queue', '-n', namespace], { kubeconfig })).toMatchObject({
      code: 0,
      deletions: [{ dryRun: expect.arrayContaining([expect.stringMatching(/^Pod /)]) }],
    });
    await cluster.delete(owner);
    await cluster.gone(target);
  });

  it('counts such a deletion against a budget once, and not again at its replay', async () => {
    const { namespace, target, owner } = await rollingOut('restores');
    const targets = [{ apiVersion: 'v1', kind: 'Secret', namespaceSelector: inNamespace(namespace) }];
    await cluster.ready(await cluster.create(widgetBudget(namespace, { targets, max: 1 })));
    await cluster.delete(target, { as: 'alice' });
    expect(recordOn(await restored(target))).toMatchObject({ user: 'alice' });
    await cluster.delete(owner);
    await cluster.gone(target);
  });

  it('leaves that replay waiting while the budget is tripped', async () => {
    const { namespace, target, owner, holder } = await rollingOut('restores');
    const targets = [{ apiVersion: 'v1', kind: 'Secret', namespaceSelector: inNamespace(namespace) }];
    await cluster.ready(await cluster.create(widgetBudget(namespace, { targets, max: 1 })));
    await cluster.delete(target, { as: 'alice' });
    const back = await restored(target);
    const next = await cluster.create(core('Secret', namespace, 'next'));
    expect(await cluster.delete(next, { as: 'alice' })).toMatchObject({ code: 409 });
    await cluster.delete(owner);
    await cluster.gone(holder);
    expect((await cluster.kubehold(['resume', namespace, '--yes'])).stdout).toContain(
      'Cancelled the deletion of Secret',
    );
    expect((await cluster.get(target)).metadata.uid).toBe(back.metadata.uid);
  });

  it('does nothing for a holder that is terminating', async () => {
    const { target, holder } = await held('restores');
    await cluster.delete(holder);
    await cluster.delete(target);
    expect(await restoreOutcome(target)).toBe('unneeded');
    expect(await cluster.get(target)).toBeUndefined();
  });

  it('waits for finalizers, and never overwrites a successor', async () => {
    const { target } = await held('restores', { finalizers: [LINGER] });
    await cluster.delete(target);
    await until(
      () => proxy.requests.filter(({ path }) => path.endsWith(`/${target.metadata.namespace}/secrets/db`)).length > 2,
    );
    await release(cluster, target);
    await restored(target);

    const other = await held('restores-late');
    await cluster.delete(other.target);
    const successor = await cluster.create(
      secret(other.namespace, 'restores', {}, { data: { password: btoa('two') } }),
    );
    await cluster.delete(successor);
    expect((await restored(successor)).data).toEqual(successor.data);
  });

  it('is not turned into a refusal by an override that was left days ago', async () => {
    const { target } = await held('restores');
    const override = JSON.stringify({ uid: target.metadata.uid, at: '2020-01-01T00:00:00Z', reason: 'left' });
    await cluster.patch(target, { metadata: { annotations: { 'kubehold.io/override': override } } });
    expect(await cluster.delete(target, { dryRun: true })).toMatchObject({ code: 200 });
  });

  it('does not revive a token, nor undo an exempt or overridden deletion', async () => {
    const annotations = { 'kubernetes.io/service-account.name': 'default' };
    const token = await held('restores-late', { annotations }, { type: 'kubernetes.io/service-account-token' });
    expect((await cluster.delete(token.target)).warnings[0]).toContain('would revive a revoked token');

    const exempt = await held('restores');
    expect(await cluster.delete(exempt.target, { as: 'operator' })).toMatchObject({ code: 200, warnings: [] });

    // The pending copy of its predecessor must not come back in its place.
    const overridden = await held('restores-late');
    await cluster.delete(overridden.target);
    await cluster.create(secret(overridden.namespace, 'restores-late'));
    const args = ['override', 'secret/db', '-n', overridden.namespace, '--reason', 'leaked', '--yes'];
    expect((await cluster.kubehold(args)).stdout).toContain('/db deleted.');

    for (const { namespace, target } of [token, exempt, overridden])
      expect([await pendingIn(cluster, namespace), await cluster.get(target)]).toEqual([[], undefined]);
  });

  it.each([
    [0, 'alice lacks the verb "override"'],
    [120_000, 'it is dated in the future'],
    [-360_000, 'it is more than five minutes old'],
  ])('refuses an override that does not count, rather than undo it, by a clock %i ms ahead', async (skew, why) => {
    const { target } = await held('restores');
    const override = JSON.stringify({ uid: target.metadata.uid, at: new Date(Date.now() + skew), reason: 'leaked' });
    await cluster.patch(target, { metadata: { annotations: { 'kubehold.io/override': override } } });
    const { code, message } = await cluster.delete(target, { as: 'alice' });
    expect([code, message]).toEqual([409, expect.stringContaining(why)]);
  });

  it('is cancelled by forget, and known to why, preview and uninstall', async () => {
    const { namespace, target } = await held('restores-late');
    const named = ['secret/db', '-n', namespace];
    expect((await cluster.kubehold(['why', ...named])).stdout).toContain(`will restore Secret ${namespace}/db in 60m`);
    expect(await answerOf(cluster, ['preview', ...named])).toMatchObject({
      refused: false,
      objects: [{ restored: true }],
    });
    await cluster.delete(target);
    expect((await cluster.kubehold(['uninstall', '--dry-run'])).stdout).toContain(`Secret ${namespace}/db`);
    expect((await cluster.kubehold(['forget', ...named, '--yes'])).code).toBe(0);
    expect(await pendingIn(cluster, namespace)).toEqual([]);
  });

  it('leaves a terminating namespace alone', async () => {
    const { namespace, target } = await held('restores', { finalizers: [LINGER] });
    await cluster.delete(target);
    await cluster.delete(namespaceNamed(namespace));
    await release(cluster, target);
    expect(await restoreOutcome(target)).toBe('unneeded');
  });

  it('drops the copy of a deletion that never happened, and acts on no forged review', async () => {
    const { namespace, target } = await held('restores');
    const forged = { ...target, data: { password: btoa('forged') } };
    const { response } = await post(server, '/validate', reviewOf('DELETE', forged));
    expect(response.status.message).toContain('No copy could be stored');
    const absent = { ...forged, metadata: { ...forged.metadata, uid: 'made-up' } };
    await post(server, (await registered(cluster)).path, reviewOf('DELETE', absent));
    expect(await pendingIn(cluster, namespace)).toEqual([]);

    expect((await answerTo(target)).allowed).toBe(true);
    expect(await pendingIn(cluster, namespace)).toHaveLength(1);
    await cluster.patch(target, { data: { password: btoa('two') } });
    expect(await restoreOutcome(target)).toBe('not_deleted');
  });

  it('acts on no pending copy that it did not sign', async () => {
    const { namespace, target } = await held('restores-late');
    await cluster.delete(target);
    const [genuine] = await pendingIn(cluster, namespace);
    const { name, index } = parseStored(genuine);
    const heading = { ...index, pending: { ...index.pending, due: new Date().toISOString() } };
    const json = JSON.stringify({ ...target, data: { password: btoa('planted') } });
    const [packed] = await pack(`${name}-planted`, 'pending', heading, [{ entry: index.entries[0], json }]);
    await cluster.create(secretOf(packed, 'kubehold-system'));
    await until(() => server.logs.some(({ outcome, secret: which }) => outcome === 'invalid' && which === packed.name));
    expect(await cluster.get(target)).toBeUndefined();
  });

  it('brings back what the garbage collector took without its dead owner', async () => {
    const { namespace, target } = await held('restores');
    const owner = await cluster.create(core('ConfigMap', namespace, 'owner'));
    await cluster.patch(target, { metadata: ownedBy(owner) });
    await cluster.delete(owner);
    expect(await restoreOutcome(target)).toBe('restored');
    expect((await restored(target)).metadata.ownerReferences).toBeUndefined();
  });

  it("names a ServiceAccount's Pods, and restores the pull Secret that was deleted with it", async () => {
    const namespace = await cluster.namespace();
    const [target, account] = await cluster.apply([
      secret(namespace, 'restores'),
      core(
        'ServiceAccount',
        namespace,
        'app',
        { labels: { accounts: 'true' } },
        { imagePullSecrets: [{ name: 'db' }] },
      ),
    ]);
    await until(() => cluster.create(pod(namespace, 'user', { serviceAccountName: 'app' })));
    await cluster.delete(target);
    expect((await cluster.delete(account)).warnings.join()).toContain('must restart');
    await Promise.all([restored(target), restored(account)]);
    const events = () => cluster.list({ apiVersion: 'v1', kind: 'Event' }, { namespace });
    await until(async () =>
      (await events()).some(({ message }) => message.includes('must restart, because their tokens are void: user.')),
    );
  });

  it('slows down for a tool that keeps deleting the object, and reports it', async () => {
    const { namespace, target } = await held('restores');
    const delays = [];
    for (let current = target; delays.length < 3; current = await restored(current)) {
      delays.push(/ in (\w+) if/.exec((await cluster.delete(current, { as: 'alice' })).warnings[0])[1]);
    }
    expect(delays).toEqual(['1s', '1s', '2s']);
    expect((await eventIn(namespace, 'RestoreContested')).message).toContain('3 times in a row, last after alice');
  });
});

describe('in a failure', () => {
  it('refuses under Restore when no copy can be stored', async () => {
    const { target } = await held('restores');
    proxy.intercept(
      ({ method, path }) => method === 'POST' && path.endsWith('/kubehold-system/secrets') && { code: 500 },
    );
    const { code, message } = await cluster.delete(target);
    proxy.reset();
    expect([code, message]).toEqual([409, expect.stringContaining('No copy could be stored')]);
  });

  it('fails closed for updates of queued objects alone, lets a record be removed, and restores after the crash', async () => {
    const [queued, other, deleted] = await Promise.all([
      held('replays'),
      held('replays'),
      held('restores', { finalizers: [LINGER] }),
    ]);
    await cluster.delete(queued.target);
    await cluster.delete(deleted.target);
    await server.kill();
    await release(cluster, deleted.target);

    const change = { data: { password: btoa('two') } };
    await expect(cluster.patch(queued.target, change)).rejects.toThrow('failed calling webhook "queued.kubehold.io"');
    await cluster.patch(other.target, change);
    await cluster.patch(queued.target, { metadata: { labels: { [LABEL]: null } } });

    await server.restart();
    await restored(deleted.target);
  });

  it('reports a restore that fails, and tries again', async () => {
    const { namespace, target } = await held('restores');
    proxy.intercept(({ method, path }) => method === 'POST' && path.endsWith(`/${namespace}/secrets`) && { code: 403 });
    await cluster.delete(target);
    expect((await eventIn(namespace, 'RestoreFailed')).message).toContain('will be tried again');
    expect([await pendingIn(cluster, namespace), await cluster.get(target)]).toEqual([[expect.anything()], undefined]);
    proxy.reset();
    expect((await restored(target)).data).toEqual(target.data);
  });

  it('leaves an object for good, and to its field managers, if it was created and then not queued', async () => {
    const { namespace, target } = await rollingOut('restores');
    const path = `/${namespace}/secrets/db`;
    const isQueueing = (request) => request.method === 'PATCH' && request.path.endsWith(path);
    proxy.intercept((request) => isQueueing(request) && new Promise(() => {}));
    await cluster.delete(target);
    await until(() => proxy.count(isQueueing) > 0);
    await server.kill();
    proxy.reset();
    await server.restart();
    const { labels, managedFields } = (await restored(target)).metadata;
    expect([labels, managedFields.map(({ manager }) => manager)]).toEqual([target.metadata.labels, ['test']]);
  });

  it('lets what it restored be updated while it is down, under Ignore, and replays only what was not', async () => {
    await cluster.delete(secretPolicy('replays'));
    for (const name of ['restores', 'restores-late'])
      await cluster.ready(await cluster.patch(secretPolicy(name), { spec: { failurePolicy: 'Ignore' } }));
    const updates = {
      applied: ({ namespace }) => cluster.apply(secret(namespace, 'lenient')),
      changed: ({ target }) => cluster.patch(target, { data: { password: btoa('two') } }),
      emptied: ({ target }) => cluster.patch(target, { data: null }),
      annotated: ({ namespace }) => outputOf(cluster.kubectl(['annotate', 'secret/db', '-n', namespace, 'a=b'])),
    };
    const scenes = await Promise.all(
      Object.entries(updates).map(async ([name, update]) => {
        const scene = await rollingOut('lenient');
        await cluster.delete(scene.target);
        expect(recordOn(await restored(scene.target))).toBeDefined();
        return { ...scene, name, update };
      }),
    );
    await server.stop();
    for (const scene of scenes) {
      await scene.update(scene);
      await cluster.delete(scene.owner);
    }
    for (const { holder } of scenes) await cluster.gone(holder);

    await server.restart();
    for (const { name, target } of scenes) {
      await until(async () => !(await cluster.get(target))?.metadata.labels[LABEL]);
      expect(Boolean(await cluster.get(target)), name).toBe(name !== 'annotated');
    }
  });
});

it('has uninstall cancel a pending restore, and keep the copy', async () => {
  const { namespace, target } = await held('restores-late');
  await cluster.delete(target);
  await server.stop();
  expect(await outputOf(cluster.kubehold(['uninstall', '--yes']))).toMatch(
    new RegExp(`will not come back by themselves[^]*Secret ${namespace}/db`),
  );
  expect(await pendingIn(cluster, namespace)).toEqual([]);
  await outputOf(cluster.kubehold(['restore', 'secret/db', '-n', namespace, '--yes']));
  expect((await cluster.get(target)).data).toEqual(target.data);
});
