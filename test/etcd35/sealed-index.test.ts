// When a Sealed deletion needs no strict read. That takes a current etcd, and begins a minute after the policy,
// however often the path changes meanwhile.
import { afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { storeServed } from '../../bench/etcd.ts';
import { metric } from '../../bench/measure.ts';
import { until, useCluster } from '../support/cluster.ts';
import { etcdIsCurrent, isListOf } from '../support/counting.ts';
import { VALIDATING } from '../support/reviews.ts';
import { gadget, rights, widget, WIDGET_CRDS, widgetPolicy } from '../support/widgets.ts';

const cluster = useCluster({ crds: WIDGET_CRDS });
const aged = (index, namespace = 'default') => widget(namespace, `aged-${index}`);
let proxy;
let server;

async function deletion(target, options) {
  const spared = () => metric(server, 'kubehold_sealed_lookups_total{source="index"}');
  const before = await spared();
  proxy.requests.length = 0;
  const { code } = await cluster.delete(target, options);
  const by = (await spared()) > before ? 'index' : 'read';
  if (by === 'index') expect(proxy.count(isListOf('gadgets'))).toBe(0);
  return { code, by };
}

beforeAll(async () => {
  if (!(await etcdIsCurrent(cluster))) return;
  await cluster.grant([rights(['widgets', 'gadgets'])]);
  await storeServed({ cluster }, 10, aged);
  await cluster.namespace({ name: 'edited' });
  await storeServed({ cluster }, 1, (index) => aged(index, 'edited'));
  await cluster.create(gadget('default', 'old', ['aged-1']));
  proxy = await cluster.proxy();
  server = await cluster.serve({ proxy, args: ['--path-rotation=20s'] });
  for (const namespace of ['edited', 'default'])
    await cluster.ready(await cluster.create(widgetPolicy(namespace, { consistency: 'Sealed' })));
  expect(await deletion(aged(0), { dryRun: true })).toEqual({ code: 200, by: 'read' });
  await until(async () => (await deletion(aged(0), { dryRun: true })).by === 'index', {
    timeout: 150_000,
    interval: 500,
  });
}, 240_000);
beforeEach(({ skip }) => {
  skip(!proxy, 'needs a current etcd: see scripts/with-etcd35.sh');
  proxy.pauseWatches(/gadgets/);
});
afterEach(() => proxy?.reset());

it('follows a referrer from before the policy, and its end, with no LIST and no watch', async () => {
  expect(await deletion(aged(1))).toEqual({ code: 409, by: 'index' });
  await cluster.delete(gadget('default', 'old'));
  expect(await deletion(aged(1))).toEqual({ code: 200, by: 'index' });
});

it('reads for a target that has just been claimed', async () => {
  await cluster.create(gadget('default', 'new', ['aged-2']));
  expect(await deletion(aged(2))).toEqual({ code: 409, by: 'read' });
});

it('reads for the namesake of a target that was overridden', async () => {
  await cluster.create(gadget('default', 'survivor', ['aged-3']));
  await cluster.kubehold(['override', 'widget/aged-3', '--reason', 'a test', '--yes']);
  expect(await deletion(await cluster.create(aged(3)))).toEqual({ code: 409, by: 'read' });
});

// One test, since each of the two ends the index's use for a minute once the watches show it.
it('reads after an edit of the policy that no watch has shown, and after a write that no webhook saw', async () => {
  for (const target of [aged(0, 'edited'), aged(4)])
    expect(await deletion(target, { dryRun: true })).toEqual({ code: 200, by: 'index' });
  proxy.pauseWatches();
  await cluster.patch(widgetPolicy('edited'), { spec: { consistency: 'Strict' } });
  expect(await deletion(aged(0, 'edited'))).toEqual({ code: 200, by: 'read' });

  const { webhooks } = await cluster.get(VALIDATING);
  await cluster.patch(VALIDATING, { webhooks: webhooks.filter(({ name }) => !name.startsWith('references')) });
  await until(() => cluster.create(gadget('default', 'unseen', ['aged-4', 'missing'])));
  await cluster.patch(VALIDATING, { webhooks });
  expect(await deletion(aged(4))).toEqual({ code: 409, by: 'read' });
});
