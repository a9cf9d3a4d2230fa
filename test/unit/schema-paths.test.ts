import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatPath, parsePath, readPath } from '../../src/policy/paths/path.ts';
import { kindSchema, unreachablePath } from '../../src/policy/paths/schema-paths.ts';

const text = { type: 'string' };
const objectOf = (properties, more = {}) => ({ type: 'object', properties, ...more });
const listOf = (items) => ({ type: 'array', items });
const ref = (name) => ({ allOf: [{ $ref: `#/components/schemas/${name}` }] });
const widget = { group: 'example.com', version: 'v1', kind: 'Widget' };

const schemas = {
  Volume: objectOf({ name: text, secret: objectOf({ secretName: text }) }),
  Tree: objectOf({ id: text, children: listOf(ref('Tree')) }),
  Loop: ref('Loop'),
  Widget: objectOf(
    {
      metadata: objectOf({ name: text }),
      spec: objectOf({
        template: objectOf({ spec: objectOf({ volumes: listOf(ref('Volume')) }) }),
        hosts: listOf(text),
        labels: { type: 'object', additionalProperties: text },
        port: { 'x-kubernetes-int-or-string': true },
        size: { oneOf: [text, { type: 'number' }] },
        raw: { type: 'object' },
        open: objectOf({ known: text }, { 'x-kubernetes-preserve-unknown-fields': true }),
        embedded: objectOf({ data: text }, { 'x-kubernetes-embedded-resource': true }),
        either: objectOf({ a: text }, { oneOf: [objectOf({ b: text })] }),
        both: { allOf: [objectOf({ a: text }), objectOf({ b: text })] },
        tree: ref('Tree'),
        loop: ref('Loop'),
        dangling: ref('Nothing'),
      }),
    },
    { 'x-kubernetes-group-version-kind': [widget] },
  ),
};
const { schema, resolveRef } = kindSchema({ components: { schemas } }, widget);
const judge = (path: string) => unreachablePath(parsePath(path), { schema, resolveRef });

test('a kind is found only by its group, version and name', () => {
  expect(schema).toBe(schemas.Widget);
  expect(kindSchema({ components: { schemas } }, { ...widget, version: 'v2' })).toBeUndefined();
  expect(kindSchema(null, widget)).toBeUndefined();
});

test.each([
  'kind',
  "metadata.labels['a.b/c']",
  'spec.template.spec.volumes',
  'spec.template.spec.volumes[0].secret.secretName',
  'spec.hosts',
  'spec.labels',
  'spec.labels.*',
  'spec.port',
  'spec.raw.a[0].b',
  'spec.open.a.b',
  'spec.embedded.metadata.name',
  'spec.either.b',
  'spec.both.b',
  'spec.*.id',
  'spec.tree.children[*].children[*].id',
  'spec.loop.a',
  'spec.dangling.a',
])('%s can hold a key', (path) => {
  expect(judge(path)).toBeUndefined();
});

test.each([
  ['spec.host', 'spec has no field "host"', 'spec.hosts'],
  ['spce.host[*]', 'the object has no field "spce"', 'spec.hosts[*]'],
  ['spec.volumes[*].name', 'spec has no field "volumes"', 'spec.template.spec.volumes[*].name'],
  ['spec.volumes.name', 'spec has no field "volumes"', 'spec.template.spec.volumes[*].name'],
  ['spec.tree.hosts', 'spec.tree has no field "hosts"', 'spec.hosts'],
  ['spec.job.spec.hosts', 'spec has no field "job"', 'spec.hosts'],
  ['spec.tree.children.id', 'spec.tree.children is a list, so [*] must follow it', 'spec.tree.children[*].id'],
  ['spec.tree[0].id', 'spec.tree is not a list', 'spec.tree.id'],
  ['spec.port[*]', 'spec.port is a single value', 'spec.port'],
  ['spec.size.x', 'spec.size is a single value', undefined],
  ['spec.open.known.x', 'spec.open.known is a single value', undefined],
  ['spec.template.spec.volumes[*].secret', 'no name field', 'spec.template.spec.volumes[*].secret.secretName'],
  ['spec.tree.children', 'no name field', undefined],
  ['metadata.label.app', 'metadata has no field "label"', 'metadata.labels.app'],
  ['spec.constructor', 'spec has no field "constructor"', undefined],
])('%s cannot', (path, problem, nearest) => {
  expect(judge(path)).toEqual({ problem: expect.stringContaining(problem), nearest });
});

test('a path that finds a string in a valid object is never flagged, and every suggestion passes', () => {
  const tree = { id: 'x', children: [{ id: 'x', children: [{ id: 'x' }] }] };
  const spec = { tree, hosts: ['x'], labels: { id: 'x' }, raw: tree, open: { known: 'x', tree }, port: 'x' };
  const segment = fc.constantFrom(
    ...[...Object.keys(spec), 'id', 'children', '[*]', '[0]'].map((name) => parsePath(name).segments[0]),
  );
  let found = 0;
  fc.assert(
    fc.property(fc.array(segment, { maxLength: 4 }), (segments) => {
      const path = formatPath([{ field: 'spec' }, ...segments]);
      const verdict = judge(path);
      if (!readPath(parsePath(path), { spec }).includes('x')) return !verdict?.nearest || !judge(verdict.nearest);
      found++;
      return verdict === undefined;
    }),
    { seed: 1, numRuns: 1000 },
  );
  expect(found).toBeGreaterThan(50);
});
