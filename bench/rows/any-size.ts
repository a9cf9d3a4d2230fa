import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { BARRIER_SCOPE } from '../../src/views/live-reads.ts';
import { seeded } from '../../test/faults/workload.ts';
import { crd } from '../../test/support/crds.ts';
import { etcdIsCurrent, isCall, pathsSettled } from '../../test/support/counting.ts';
import { ops } from '../../test/support/reviews.ts';
import { until } from '../../test/support/until.ts';
import { deletionPolicy, gadget, rights, WIDGET, widget } from '../../test/support/widgets.ts';
import { store } from '../etcd.ts';
import { createNamespaces, generatingProxy, registeredPath, reviewsOf } from '../generated.ts';
import {
  interleave,
  median,
  medianOf,
  millisecondsOf,
  range,
  residentMemory,
  shown,
  threadSeconds,
} from '../measure.ts';
import { gadgetsHoldWidgets, Stage } from '../stage.ts';
import { loadOn } from './cached.ts';

const CROWD = { apiVersion: 'example.com/v1', kind: 'Crowd' };

/** As `stage.serve`, for an index that may take longer to fill than a server is otherwise given to start. */
async function serveLarge(stage, options) {
  const server = await stage.serve({ ...options, ready: false });
  const isSettled = async () => !server.program.running || (await ops(server, '/readyz')).code === 200;
  await until(isSettled, { timeout: 240_000, interval: 100 });
  assert.ok(server.program.running, server.program.tail());
  return server;
}

/** An allowed `Strict` DELETE in a scope that takes the bookmark barrier, against one that takes a LIST. */
export async function barrier(shared) {
  if (!(await etcdIsCurrent(shared.cluster))) return shared.note('skipped: it needs scripts/with-etcd35.sh');
  // A control plane of its own, without the garbage collector, which would spend longer than this on listing them.
  const stage = new Stage(shared.size(false, true));
  shared.atEnd(() => stage.cluster.stop());
  await stage.open();
  const { cluster } = stage;
  const sizes = { small: stage.size(1_000, 50), large: stage.size(100_000, BARRIER_SCOPE) };
  for (const name of Object.keys(sizes)) await cluster.namespace({ name });
  await cluster.grant([rights(['crowds'])]);
  await cluster.plane.stopControllers();
  const { managedFields } = (await cluster.create(gadget('small', 'sample', ['held']))).metadata;
  for (const [namespace, count] of Object.entries(sizes))
    await store(stage, count, (index) => ({
      ...gadget(namespace, `c${index}`, [`held-${index}`], { managedFields }),
      ...CROWD,
    }));
  await cluster.apply(crd('Crowd'));
  await until(
    async () =>
      cluster.client.page(await cluster.resource(CROWD), { fieldSelector: 'metadata.name=none', fromCache: true }),
    {
      timeout: 120_000,
      interval: 500,
    },
  );
  const policy = await cluster.create(
    deletionPolicy('crowds', { target: WIDGET, referencedBy: [{ ...CROWD, paths: ['spec.widgets[*]'] }] }),
  );
  await serveLarge(stage);
  await cluster.ready(policy);
  await stage.expectDelete(await cluster.create(widget('large', 'held-7')), 409);

  const costOf = async (work) => {
    const before = threadSeconds(cluster.plane.apiServerPid);
    const ms = await millisecondsOf(work);
    return { ms, cpuMs: 1000 * (threadSeconds(cluster.plane.apiServerPid) - before) };
  };
  const deleteIn = (namespace) => async () => {
    const free = await cluster.create(widget(namespace, 'free'));
    return costOf(() => stage.expectDelete(free, 200));
  };
  const contenders = {
    small: deleteIn('small'),
    large: deleteIn('large'),
    idle: () => costOf(() => delay(stage.size(500, 50))),
  };
  const rounds = await interleave(stage.size(7, 1), contenders);
  const [small, large] = Object.entries(sizes).map(([name, count]) => {
    const times = rounds.map((round) => round[name].ms);
    const cpuMs = medianOf(rounds, (round) => round[name].cpuMs);
    stage.note(
      `${shown(count)} referrers: p50 ${shown(median(times))} ms, slowest ${shown(Math.max(...times))} ms; ` +
        `API server CPU ${shown(cpuMs)} ms`,
    );
    return { slowest: Math.max(...times), cpuMs };
  });
  const idle = medianOf(rounds, (round) => (1000 * round.idle.cpuMs) / round.idle.ms);
  stage.note(`that includes what the API server takes when idle: ${shown(idle)} ms a second`);
  shared.target('slowest in the large scope', large.slowest, ' ms', { most: 2_500 });
  shared.target("the API server's CPU, to the small scope", large.cpuMs / small.cpuMs, 'x', { most: 2 });
}

/** Free Secrets under the preset, deleted as a collection and one by one, on a quiet cluster and while others write. */
export async function runs(stage) {
  const { cluster } = stage;
  const proxy = await cluster.proxy();
  await stage.serve({ proxy });
  const policies = await until(() => cluster.applyPreset('secrets-in-use'));
  stage.atEnd(() => Promise.all(policies.map((policy) => stage.expectDelete(policy, 200))));
  await pathsSettled(cluster);
  const namespace = await cluster.namespace();
  const secret = (name) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name } });
  const measure = async (title, count, work) => {
    const secrets = range(count).map((index) => secret(`free-${index}`));
    await stage.createAll(secrets);
    proxy.requests.length = 0;
    const ms = await millisecondsOf(() => work(secrets));
    assert.deepEqual(await cluster.list(secret(), { namespace }), []);
    const scopes = proxy.count((call) => isCall(call) && !call.query.fieldSelector);
    stage.note(
      `${title}, ${shown(count)} Secrets: ${shown(ms / 1000)} s, ${shown(ms / count)} ms each; ` +
        `${shown(proxy.count(isCall) - scopes)} reads of one Secret, ${shown(scopes)} other calls`,
    );
    return ms;
  };
  const oneByOne = async (secrets) => {
    for (const each of secrets) await stage.expectDelete(each, 200);
  };

  const path = `/api/v1/namespaces/${namespace}/secrets`;
  // One call, which fails on the API server's 504 and waits out a 429, as client-go's does.
  const deleteAll = () => cluster.client.request({ method: 'DELETE', path, timeoutMs: 180_000 });
  await measure('a collection delete', stage.size(1_000, 20), deleteAll);
  await measure('back to back', stage.size(200, 10), oneByOne);

  const noise = await cluster.create(widget(namespace, 'noise'));
  const random = seeded(1);
  for (const perSecond of stage.size([20, 200], [50])) {
    let writes = 0;
    const ms = await measure('a collection delete while others write', stage.size(1_000, 10), async () => {
      const over = new AbortController();
      // At random moments, as the many writers of a cluster do.
      const write = async () => {
        for (let due = performance.now(); !over.signal.aborted; due -= (1000 * Math.log(1 - random())) / perSecond) {
          await delay(due - performance.now());
          await cluster.patch(noise, { spec: { perSecond, count: ++writes } });
        }
      };
      await Promise.all([deleteAll().finally(() => over.abort()), write()]);
    });
    stage.note(`the others wrote ${shown((1000 * writes) / ms)} times a second`);
  }
}

/** The index with a million referrers: its memory, and `Cached` decisions against an index of a hundredth the size. */
export async function million(stage) {
  const references = stage.size(1_000_000, 5_000);
  await createNamespaces(stage);
  const installer = await stage.serve();
  await stage.enforce(gadgetsHoldWidgets({ consistency: 'Cached' }));
  await installer.stop();
  const servers = {};
  const loads = {};
  for (const [name, count] of Object.entries({ large: references, small: references / 100 })) {
    const gadgets = await generatingProxy(stage, count);
    const ms = await millisecondsOf(async () => (servers[name] = await serveLarge(stage, gadgets)));
    stage.note(`${shown(count)} referrers: ready after ${shown(ms / 1000)} s`);
    loads[name] = await loadOn(stage, servers[name], reviewsOf(stage.size(2_000, 100), count), () =>
      registeredPath(stage),
    );
  }
  const rounds = await interleave(stage.size(5, 1), loads);
  const rate = (name) => shown(medianOf(rounds, (round) => round[name].perCpuSecond));
  stage.note(`decisions a CPU-second: ${rate('large')} and ${rate('small')}`);
  stage.target('peak memory', residentMemory(servers.large.program.pid).peak, ' MB', { most: 1_000 });
  const ratio = medianOf(rounds, ({ large, small }) => small.perCpuSecond / large.perCpuSecond);
  stage.target("a decision's CPU time, to a hundredth of the referrers", ratio, 'x', { most: 1.15 });
}
