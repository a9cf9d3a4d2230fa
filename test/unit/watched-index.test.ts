import fc from 'fast-check';
import { pino } from 'pino';
import { expect, it } from 'vitest';
import { KubeError } from '../../src/kube/errors.ts';
import { compileRule } from '../../src/policy/compile.ts';
import { tableIdOf } from '../../src/policy/projection.ts';
import { Relation } from '../../src/policy/relation.ts';
import { sharedProjections } from '../../src/policy/usage-rule.ts';
import { topics } from '../../src/views/wakeups.ts';
import { WatchedIndex } from '../../src/views/watched-index.ts';
import { until } from '../support/until.ts';
import { GADGET, gadget, usage, WIDGET, widget } from '../support/widgets.ts';

const NAMESPACES = ['a', 'b'];
const NAMES = ['x', 'y', 'a/x', '__proto__'];
const address = { namespace: fc.constantFrom(...NAMESPACES), name: fc.constantFrom('g1', 'g2', 'g3') };
const change = fc.record({
  ...address,
  widgets: fc.option(fc.array(fc.constantFrom(...NAMES), { maxLength: 3 }), { freq: 3 }),
});

// Each batch reaches the index either as watch events, or only through the list that follows a 410.
const history = fc.array(fc.record({ changes: fc.array(change, { maxLength: 5 }), isMissed: fc.boolean() }), {
  maxLength: 4,
});

class FakeGadgets {
  stored = new Map();
  version = 0;
  open;

  until() {
    return this;
  }

  async *pages() {
    for (const object of this.stored.values()) yield { items: [object], resourceVersion: String(this.version) };
    yield { items: [], resourceVersion: String(this.version) };
  }

  watch(_resource, _options, { onEvent }) {
    return new Promise((_, fail) => (this.open = { onEvent, fail }));
  }

  change({ namespace, name, widgets }, isMissed) {
    const key = `${namespace}/${name}`;
    const before = this.stored.get(key);
    const uid = before?.metadata.uid ?? `uid-${this.version}`;
    const object = gadget(namespace, name, widgets ?? [], { uid, resourceVersion: String(++this.version) });
    if (widgets) this.stored.set(key, object);
    else this.stored.delete(key);
    if (!isMissed && (widgets || before)) this.open.onEvent({ type: widgets ? 'MODIFIED' : 'DELETED', object });
  }
}

it('finds what a scan would, and announces every answer that changes', { timeout: 60_000 }, async () => {
  const property = fc.asyncProperty(history, fc.constantFrom('Namespace', 'Cluster'), async (batches, scope) => {
    const relation = new Relation({ ...GADGET, paths: ['spec.widgets[*]'], scope }, WIDGET, []);
    const projection = relation.projection(true);
    const client = new FakeGadgets();
    const announced = new Set();
    const stop = new AbortController();
    const index = new WatchedIndex(
      { client, log: pino({ level: 'silent' }), watchSeconds: 60, signal: stop.signal },
      (topic) => announced.add(topic),
    );
    index.setIndexes([{ resource: { ...GADGET, plural: 'gadgets', namespaced: true }, projection }]);
    await until(() => client.open, { interval: 1 });

    const targets = NAMESPACES.flatMap((namespace) => NAMES.map((name) => widget(namespace, name, { uid: 'target' })));
    const scan = ({ metadata: { namespace, name } }) =>
      [...client.stored.values()]
        .filter(
          ({ metadata, spec }) =>
            spec.widgets.includes(name) && (scope === 'Cluster' || metadata.namespace === namespace),
        )
        .map(({ metadata }) => metadata.uid)
        .toSorted();
    for (const { changes, isMissed } of batches) {
      const before = targets.map(scan);
      announced.clear();
      for (const each of changes) client.change(each, isMissed);
      if (isMissed) {
        client.open.fail(new KubeError(410, 'Expired', 'too old'));
        client.open = undefined;
        await until(() => client.open, { interval: 1 });
      }
      for (const [position, target] of targets.entries()) {
        const query = relation.query(target);
        expect(
          index
            .table(projection)
            .find(query)
            .map(({ uid }) => uid)
            .toSorted(),
        ).toEqual(scan(target));
        const wasAnnounced = query.keys.some((key) => announced.has(topics.key(projection.id, key)));
        expect(wasAnnounced || before[position].join() === scan(target).join()).toBe(true);
      }
    }
    stop.abort();
  });
  await fc.assert(property, { seed: 20261225, numRuns: 25 });
});

it("keeps one table for a kind's Usages, whichever versions they name", () => {
  const sides = ['v1', 'v2', 'v3'].map((apiVersion) => {
    const of = { apiVersion, kind: 'Pod', resourceRef: { name: 'p' } };
    return compileRule(usage('shop', apiVersion, { of, reason: 'keep' }, { uid: apiVersion })).of;
  });
  const tables = [...sharedProjections(sides), ...sides.map((side) => side.query(true).projection)].map(tableIdOf);
  expect(tables).toEqual(Array(4).fill(tables[0]));
});
