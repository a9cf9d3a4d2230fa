import { expect, it } from 'vitest';
import { LiveReads } from '../../src/views/live-reads.ts';
import { LiveView } from '../../src/views/live-view.ts';
import { UnservedVersion } from '../../src/views/view.ts';

const SERVED = { apiVersion: 'example.com/v2', kind: 'Gadget', plural: 'gadgets', namespaced: true };
const WANTED = { apiVersion: 'example.com/v1', kind: 'Gadget' };

it.each([
  ['first', [true, false]],
  ['last', [false, true]],
])('gives another version only to the rule with ifServed, which asks %s', async (_, order) => {
  const view = new LiveView(
    new LiveReads({ discovery: { resolve: async () => undefined, refresh: async () => [SERVED] } }),
  );
  const answers = await Promise.all(
    order.map((ifServed) => view.resource({ ...WANTED, ifServed }).catch((error) => error)),
  );
  expect(answers).toEqual(order.map((ifServed) => (ifServed ? SERVED : expect.any(UnservedVersion))));
});
