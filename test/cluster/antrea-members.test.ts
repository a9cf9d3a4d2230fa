import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { runMemberStatus } from '../../src/controllers/antrea/member-status.ts';
import { packageFile } from '../../src/sandbox/package-files.ts';
import { objectsIn, until, useCluster } from '../support/cluster.ts';
import { soon, watchContext } from '../support/in-process.ts';
import { connectAsKubehold } from '../support/service-account.ts';

const GROUP = 'multicluster.crd.antrea.io';
const NEVER = 600_000;
const cluster = useCluster();
const finalizerOf = (id) => `memberclusterannounce.finalizer.antrea.io/${id}`;
const isStatusWrite = ({ method, path }) => method === 'PATCH' && path.endsWith('/status');
let client;
let proxy;
let namespace;
let touches = 0;

beforeAll(async () => {
  ({ client, proxy } = await connectAsKubehold(cluster));
  const [role] = objectsIn(readFileSync(packageFile('manifests/presets/antrea-members.yaml'), 'utf8'));
  await cluster.grant(role.rules);
});

beforeEach(async () => {
  proxy.reset();
  proxy.requests.length = 0;
  namespace = await cluster.namespace();
});

function run(timeoutMs) {
  const context = watchContext(client);
  runMemberStatus(context, { timeoutMs });
  return () => context.stop();
}

function createSet(version = 'v1alpha1', spec = {}) {
  const metadata = { namespace, name: 'nordics' };
  const apiVersion = `${GROUP}/${version}`;
  return cluster.create({
    apiVersion,
    kind: 'ClusterSet',
    metadata,
    spec: { leaders: [{ clusterID: 'hub' }], ...spec },
  });
}

function announce(id, { finalizers, ...fields } = {}) {
  return cluster.create({
    apiVersion: `${GROUP}/v1alpha1`,
    kind: 'MemberClusterAnnounce',
    metadata: { namespace, name: `member-announce-from-${id}`, finalizers },
    clusterID: id,
    clusterSetID: 'nordics',
    leaderClusterID: 'hub',
    ...fields,
  });
}

/** From a member whose clock is decades behind. */
function touch(member) {
  return cluster.patch(member, { metadata: { annotations: { 'touch-ts': new Date(++touches * 1000).toISOString() } } });
}

function keepAlive(member) {
  const timer = setInterval(() => void touch(member), 200);
  onTestFinished(() => clearInterval(timer));
}

function reasonsIn(status) {
  return Object.fromEntries((status.clusterStatuses ?? []).map((each) => [each.clusterID, each.conditions[0].reason]));
}

function untilMembers(set, reasons) {
  return until(async () => {
    const { status } = await cluster.get(set);
    expect(reasonsIn(status)).toEqual(reasons);
    return status;
  });
}

function statusWrites() {
  const writes = proxy.requests.filter((request) => isStatusWrite(request) && request.path.includes(`/${namespace}/`));
  return writes.map(({ body }) => reasonsIn(body.status));
}

describe('on the CRDs of Antrea 1.8', () => {
  test('the controller waits for the CRDs, then follows members from arrival to deletion', async () => {
    run(NEVER);
    await soon(() => expect(proxy.count(({ path }) => path.endsWith('/memberclusterannounces'))).toBeGreaterThan(0));
    await cluster.installThirdPartyCrds('ClusterSet', 'MemberClusterAnnounce');
    const set = await createSet();
    await announce('stranger', { leaderClusterID: 'another-hub' });
    const oslo = await announce('oslo', { finalizers: ['example.com/theirs', finalizerOf('oslo')] });
    expect(await untilMembers(set, { oslo: 'Connected' })).toMatchObject({
      totalClusters: 1,
      readyClusters: 1,
      observedGeneration: 1,
      conditions: [{ type: 'Ready', status: 'True' }],
    });

    proxy.requests.length = 0;
    proxy.intercept((request) => (isStatusWrite(request) ? { code: 500 } : undefined));
    await cluster.delete(oslo);
    await soon(() => expect(statusWrites().length).toBeGreaterThan(2));
    expect((await cluster.get(oslo)).metadata.finalizers).toContain(finalizerOf('oslo'));
    proxy.reset();
    await soon(async () => expect((await cluster.get(oslo)).metadata.finalizers).toEqual(['example.com/theirs']));
    expect((await cluster.get(set)).status).toMatchObject({ clusterStatuses: [], totalClusters: 0, readyClusters: 0 });
  });
});

describe('on the latest CRDs', () => {
  beforeAll(() => cluster.installThirdPartyCrds('ClusterSet v1alpha2', 'MemberClusterAnnounce latest'));

  test('writing the status keeps the fields that only v1alpha2 has', async () => {
    const set = await createSet('v1alpha2', { clusterID: 'hub' });
    await announce('oslo');
    run(NEVER);
    await untilMembers(set, { oslo: 'Connected' });
    expect((await cluster.get(set)).spec).toEqual(set.spec);

    // Why the controller avoids v1alpha1 for writing, and the preset has no replay.
    await cluster.patch({ ...set, apiVersion: `${GROUP}/v1alpha1` }, { metadata: { labels: { any: 'write' } } });
    expect((await cluster.get(set)).spec.clusterID).toBeUndefined();
  });

  test('a finalizer is released when there is no ClusterSet', async () => {
    const oslo = await announce('oslo', { finalizers: [finalizerOf('oslo')] });
    await cluster.delete(oslo);
    run(NEVER);
    await cluster.gone(oslo);
    expect(statusWrites()).toEqual([]);
  });

  test('only silence disconnects, not a late watch or a restart, and only an update reconnects', async () => {
    const set = await createSet();
    const [live, dead] = [await announce('live'), await announce('dead')];
    keepAlive(live);
    let stop = run(3_000);
    await untilMembers(set, { dead: 'Connected', live: 'Connected' });
    proxy.requests.length = 0;
    proxy.pauseWatches(/memberclusterannounces/);
    const status = await untilMembers(set, { dead: 'Disconnected', live: 'Connected' });
    expect(status).toMatchObject({ totalClusters: 2, readyClusters: 1, conditions: [{ status: 'False' }] });
    proxy.resumeWatches();

    stop();
    await cluster.patch(dead, { metadata: { finalizers: [finalizerOf('dead')] } });
    stop = run(3_000);
    keepAlive(await announce('new'));
    await untilMembers(set, { dead: 'Disconnected', live: 'Connected', new: 'Connected' });
    expect(new Set(statusWrites().map((reasons) => `${reasons.dead} ${reasons.live}`))).toEqual(
      new Set(['Disconnected Connected']),
    );

    keepAlive(dead);
    await untilMembers(set, { dead: 'Connected', live: 'Connected', new: 'Connected' });
    stop();
  });

  test('a read that outlasts the timeout is not taken for silence', async () => {
    const set = await createSet();
    run(1_000);
    await untilMembers(set, {});
    proxy.requests.length = 0;
    proxy.intercept(async ({ path, watch, forward }) => {
      if (!watch && path.endsWith('/memberclusterannounces')) await forward().then(() => delay(1_100));
    });
    await announce('oslo');
    await soon(() => expect(statusWrites()).not.toEqual([]));
    expect(statusWrites()[0]).toEqual({ oslo: 'Connected' });
  });

  test('heartbeats cause no write', async () => {
    const set = await createSet();
    const oslo = await announce('oslo');
    run(NEVER);
    await untilMembers(set, { oslo: 'Connected' });
    proxy.requests.length = 0;
    for (let count = 0; count < 20; count++) await touch(oslo);
    await announce('bergen');
    await untilMembers(set, { bergen: 'Connected', oslo: 'Connected' });
    expect(statusWrites()).toEqual([{ bergen: 'Connected', oslo: 'Connected' }]);
  });
});

describe('the preset, through kubehold serve', () => {
  beforeAll(async () => {
    await cluster.installThirdPartyCrds('ClusterSet v1alpha2', 'MemberClusterAnnounce latest');
    await cluster.serve({ args: ['--antrea-member-status'] });
    await cluster.applyPreset('antrea-members');
  });

  test('a ClusterSet is held, untouched, until its last member has left', async () => {
    const set = await createSet('v1alpha2', { clusterID: 'hub' });
    const oslo = await announce('oslo');
    expect(oslo.metadata.finalizers).toEqual([finalizerOf('oslo')]);
    await untilMembers(set, { oslo: 'Connected' });

    const message = expect.stringContaining('member-announce-from-oslo');
    expect(await cluster.delete(set)).toMatchObject({ code: 409, message });
    const { spec, metadata } = await cluster.get(set);
    expect([spec, metadata.labels]).toEqual([set.spec, undefined]);

    await cluster.delete(oslo);
    await cluster.gone(oslo);
    expect((await cluster.get(set)).status.totalClusters).toBe(0);
    // The earlier tests' announces, in other namespaces, are still there.
    expect(await cluster.delete(set)).toMatchObject({ code: 200 });
  });

  test('an announce without a cluster ID gets no finalizer, but holds', async () => {
    const set = await createSet();
    for (const [name, clusterID] of Object.entries({ absent: undefined, empty: '' })) {
      expect((await announce(name, { clusterID })).metadata.finalizers).toBeUndefined();
    }
    expect(await cluster.delete(set)).toMatchObject({ code: 409 });
  });
});
