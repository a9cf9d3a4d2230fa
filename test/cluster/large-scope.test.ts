import { expect, it } from 'vitest';
import { LARGE_SCOPE } from '../../src/controllers/large-scopes.ts';
import { until, useCluster } from '../support/cluster.ts';
import { gadget, rights, widget, WIDGET_CRDS, widgetPolicy } from '../support/widgets.ts';

const cluster = useCluster({ crds: WIDGET_CRDS });

it('warns in the status when a scope grows large, before any deletion, and stays in force', async () => {
  await cluster.grant([rights(['widgets', 'gadgets'])]);
  const namespace = await cluster.namespace();
  // All but the last Gadget exist only in the list that fills the index.
  const items = Array.from({ length: LARGE_SCOPE - 1 }, (_, index) =>
    gadget(namespace, `listed-${index}`, [], { uid: `uid-${index}`, resourceVersion: '1' }),
  );
  const proxy = await cluster.proxy();
  proxy.intercept(async ({ path, watch, forward }) => {
    if (watch || path !== '/apis/example.com/v1/gadgets') return undefined;
    return { code: 200, body: { ...(await forward()).body, items } };
  });
  await cluster.serve({ proxy });
  const policy = await cluster.ready(await cluster.create(widgetPolicy(namespace)));
  await until(() => proxy.count(({ watch, path }) => watch && path.endsWith('/gadgets')));
  expect(await cluster.condition(policy)).toMatchObject({ reason: 'Enforced' });

  await cluster.create(gadget(namespace, 'last', ['held']));
  await until(async () => (await cluster.condition(policy)).reason === 'LargeScope');
  expect(await cluster.condition(policy)).toMatchObject({
    status: 'True',
    message: expect.stringMatching(/spec\.referencedBy\[0\].* every Gadget .*consistency: Cached/),
  });
  expect(await cluster.delete(await cluster.create(widget(namespace, 'held')))).toMatchObject({ code: 409 });

  await cluster.ready(await cluster.patch(policy, { spec: { consistency: 'Cached' } }));
  expect(await cluster.condition(policy)).toMatchObject({ reason: 'Enforced' });
});
