import assert from 'node:assert/strict';
import { setTimeout as delay } from 'node:timers/promises';
import { seeded } from '../../test/faults/workload.ts';
import { Balancer } from '../../test/support/balancer.ts';
import { etcdIsCurrent, pathsSettled } from '../../test/support/counting.ts';
import { startGate } from '../../test/support/gate.ts';
import { faultsOf, overlapPairs } from '../../test/support/overlaps.ts';
import { MUTATING, VALIDATING } from '../../test/support/reviews.ts';
import { until } from '../../test/support/until.ts';
import { gadget, WIDGET, widget } from '../../test/support/widgets.ts';
import { erase, storeServed } from '../etcd.ts';
import { interleave, median, medianOf, metric, millisecondsOf, range, shown } from '../measure.ts';
import { gadgetsHoldWidgets, TRINKET } from '../stage.ts';
import { namespaceWith, register, trinket } from './strict.ts';

/** Call once the servers run. They must outlast the policy's webhooks, or the next benchmark could write no Gadget. */
async function seal(stage) {
  await stage.enforce(gadgetsHoldWidgets({ consistency: 'Sealed' }));
  const dangling = gadget('default', 'dangling', ['missing']);
  stage.atEnd(async () => {
    const isRegistered = async (configuration) =>
      (await stage.cluster.get(configuration)).webhooks.some(({ name }) => /^(references|claims)/.test(name));
    await until(async () => !(await isRegistered(VALIDATING)) && !(await isRegistered(MUTATING)));
    await until(() => stage.cluster.create(dangling, { dryRun: true }));
  });
}

/** Its Widgets go when the benchmark ends, or their claims would be swept off in the middle of a later one. */
async function namespaceForClaims(stage) {
  const namespace = await stage.cluster.namespace();
  stage.atEnd(() => erase(stage, WIDGET, namespace));
  return namespace;
}

/** Creations that overlap their targets' deletions, on two replicas whose watches are 150 ms late. */
export async function overlap(stage) {
  const { cluster } = stage;
  const [balancer, proxy] = await Promise.all([Balancer.start(), cluster.proxy()]);
  stage.atEnd(() => balancer.close());
  const serve = () => stage.serve({ proxy, url: balancer.url, args: ['--lease-duration=4s'] });
  const replicas = await Promise.all([serve(), serve()]);
  for (const replica of replicas) await balancer.add(replica);
  await seal(stage);
  const gate = await startGate(cluster);
  stage.atEnd(gate.remove);
  proxy.delayWatches(150, /example\.com/);

  const random = seeded(1);
  // About three in four overlap.
  const count = stage.size(1_400, 30);
  const report = (title, { dangling, created, deleted, neither, overlapped, failed }) => {
    stage.note(
      `${title}: ${created} created, ${deleted} deleted, ${neither} neither; ` +
        `${overlapped} overlapped, ${failed} requests failed`,
    );
    assert.equal(dangling, 0, 'a creation and the deletion of its target both succeeded');
    stage.target(`dangling, ${title}`, dangling, '', { most: 0 });
  };
  const calm = await overlapPairs(cluster, { namespace: await namespaceForClaims(stage), count, gate, random });
  report(`${shown(count)} pairs`, calm);
  stage.target('one side succeeds', (100 * (calm.created + calm.deleted)) / count, '%', { least: 99 });

  // Each fault has its share of the pairs, and the next share waits until it is over.
  const faults = Object.values(faultsOf({ replicas, balancer, proxy, random })).slice(stage.size(0, -1));
  const total = { dangling: 0, created: 0, deleted: 0, neither: 0, overlapped: 0, failed: 0 };
  for (const [turn, fault] of faults.entries()) {
    const share = Math.floor((count + turn) / faults.length);
    let over = Promise.resolve();
    const onPair = (index) => index === Math.floor(share / 2) && (over = fault());
    const counts = await overlapPairs(cluster, {
      namespace: await namespaceForClaims(stage),
      count: share,
      gate,
      random,
      onPair,
    });
    await over;
    for (const key of Object.keys(total)) total[key] += counts[key];
  }
  report('under faults', total);
}

/** What a claim adds to a referrer's creation, against a webhook that allows everything. */
export async function claims(stage) {
  const { cluster } = stage;
  const namespace = await namespaceForClaims(stage);
  await stage.serve();
  await seal(stage);
  await register(stage, await stage.nodeRival('allow'), ['CREATE', 'DELETE']);
  await pathsSettled(cluster);
  await assert.rejects(cluster.create(gadget(namespace, 'dangling', ['missing'])), { code: 403 });

  const turns = stage.size(300, 3);
  await stage.createAll(range(turns).map((index) => widget(namespace, `used-${index}`)));
  let made = 0;
  const create = (kind, target) => cluster.create({ ...gadget(namespace, `referrer-${made++}`, [target]), ...kind });
  const compare = async (what, count, work, others) => {
    const timed = (kind) => (round) => millisecondsOf(() => work(kind, `used-${round}`));
    // The first third warms up.
    const rounds = (await interleave(count, { sealed: timed({}), baseline: timed(TRINKET), ...others })).slice(
      count / 3,
    );
    const [claiming, baseline] = ['sealed', 'baseline'].map((name) => medianOf(rounds, (round) => round[name]));
    stage.note(`${what}: p50 ${shown(claiming)} ms, ${shown(baseline)} always-allow`);
    stage.target(`${what}, to always-allow`, claiming / baseline, 'x', { most: 2 });
    return rounds;
  };
  // A claim is one more write, so it cannot cost less than this.
  const unguarded = await cluster.create(trinket(namespace, 'patched'));
  const patch = (round) =>
    millisecondsOf(() => cluster.patch(unguarded, { metadata: { annotations: { round: `${round}` } } }));
  const rounds = await compare('one CREATE', turns, create, { patch });
  stage.note(`a PATCH that calls no webhook: p50 ${shown(medianOf(rounds, (round) => round.patch))} ms`);
  await compare('100 at once on one target', stage.size(6, 1), (kind, target) =>
    Promise.all(range(100).map(() => create(kind, target))),
  );
}

/** An allowed DELETE among 10 and among 10,000 referrers, against a webhook that allows everything. */
export async function sealed(stage) {
  const { cluster } = stage;
  const many = stage.size(10_000, 50);
  const [small, large] = [await namespaceWith(stage, 10), await namespaceWith(stage, many)];
  const server = await stage.serve();
  await seal(stage);
  await register(stage, await stage.nodeRival('allow'));

  // Stored with a creation time long past: a target that is less than two minutes old takes the strict read.
  const [turns, run] = [stage.size(30, 2), stage.size(40, 2)];
  const places = { small: [widget, small], large: [widget, large], baseline: [trinket, large] };
  for (const [make, namespace] of Object.values(places))
    await storeServed(stage, turns + 3 * run, (index) => make(namespace, `aged-${index}`));
  const held = await cluster.apply(widget(large, 'held-5'));
  await stage.expectDelete(held, 409);
  const young = [];
  while (young.length < stage.size(5, 1)) {
    const object = await cluster.create(widget(large, 'young'));
    young.push(await millisecondsOf(() => stage.expectDelete(object, 200)));
  }
  stage.note(`a target just created, among ${shown(many)} referrers: ${shown(median(young))} ms`);

  const spared = () => metric(server, 'kubehold_sealed_lookups_total{source="index"}');
  if (stage.size(await etcdIsCurrent(cluster), false)) {
    // A policy's first minute takes the strict read too.
    const isSpared = async () => {
      // This warms both servers up.
      for (const [make, namespace] of Object.values(places))
        await stage.expectDelete(make(namespace, 'aged-0'), 200, { dryRun: true });
      return (await spared()) > 0;
    };
    await until(isSpared, { timeout: 150_000, interval: 200 });
  }
  const contenders = (work) =>
    Object.fromEntries(
      Object.entries(places).map(([name, [make, namespace]]) => {
        const timeDelete = (index) => millisecondsOf(() => stage.expectDelete(make(namespace, `aged-${index}`), 200));
        return [name, (round) => work(timeDelete, round)];
      }),
    );
  const alone = async (timeDelete, round) => {
    // Longer than the API server waits between two requests for etcd's progress.
    await delay(110);
    return timeDelete(round);
  };
  const backToBack = async (timeDelete, round) => {
    const times = [];
    for (const index of range(run)) times.push(await timeDelete(turns + round * run + index));
    return median(times);
  };
  // Where every deletion reads, a few show that as well as many.
  const sparedBefore = await spared();
  const isFlat = sparedBefore > 0;
  const results = {
    alone: await interleave(isFlat ? turns : 2, contenders(alone)),
    'back to back': await interleave(isFlat ? 3 : 1, contenders(backToBack)),
  };
  const deletions = 2 * (results.alone.length + run * results['back to back'].length);
  stage.note(`the index spared ${(await spared()) - sparedBefore} of ${deletions} deletions their strict read`);
  for (const [how, rounds] of Object.entries(results)) {
    const [few, crowded, baseline] = Object.keys(places).map((name) => medianOf(rounds, (round) => round[name]));
    stage.note(
      `${how}: p50 ${shown(crowded)} ms at ${shown(many)} referrers, ${shown(few)} at 10, ${shown(baseline)} always-allow`,
    );
    stage.target(`${how}, to 10 referrers`, crowded / few, 'x', { most: 2 });
    stage.target(`${how}, to always-allow`, crowded / baseline, 'x', { most: 3 });
  }
}
