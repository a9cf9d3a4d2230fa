import { expect, it } from 'vitest';
import { compileRule } from '../../src/policy/compile.ts';
import { holds } from '../support/preset-policies.ts';
import { deletionPolicy, GADGET, WIDGET } from '../support/widgets.ts';

function compiled(relation, target = WIDGET) {
  const policy = deletionPolicy('p', { target, referencedBy: [{ ...GADGET, scope: 'Cluster', ...relation }] });
  return compileRule({ ...policy, metadata: { name: 'p', uid: 'p' } });
}

const name = 'w';

it.each([
  [{ kind: 'Widget' }, { name }, true],
  [{ kind: 'Other' }, { name }, false],
  [{ kind: 'Other' }, { name, kind: '' }, false],
  [{ kind: 'Other' }, { name, kind: 'Widget' }, true],
  [{ kind: 'Other' }, name, false],
  [{ group: '' }, { name, kind: 'Widget' }, false],
  [{ group: '' }, { name, group: 'example.com' }, true],
  [{ group: '' }, { name, apiGroup: 'example.com' }, true],
  [{ group: '' }, { name, apiVersion: 'example.com/v2' }, true],
  [{ group: 'example.com' }, { name, group: '' }, true],
  [{ group: 'example.com' }, { name, apiVersion: 'v1' }, false],
  [{ kind: 'Widget' }, { name, group: '' }, false],
  [{ namespace: 'other' }, { name }, false],
  [{ namespace: 'other' }, name, false],
  [{ namespace: 'other' }, { name, namespace: 'shop' }, true],
  [{ namespace: 'shop' }, name, true],
  [{ kind: 'Widget' }, '', false],
])('with the defaults %j, %j names Widget shop/w: %s', (defaults, value, expected) => {
  const holder = { ...GADGET, metadata: { namespace: 'shop', name: 'g' }, spec: { value } };
  for (const source of [{ paths: ['spec.value'] }, { expression: 'object.spec.value' }]) {
    expect(holds(compiled({ ...source, defaults }), holder, { namespace: 'shop', name })).toBe(expected);
  }
});

it('takes an empty group for the core group too, whatever the default', () => {
  const defaults = { group: 'gateway.networking.k8s.io', kind: 'Gateway' };
  const rule = compiled({ paths: ['spec.value'], defaults }, { apiVersion: 'v1', kind: 'Service' });
  const naming = (value) => ({ ...GADGET, metadata: { namespace: 'shop', name: 'g' }, spec: { value } });
  const verdicts = [
    { name, kind: 'Service', group: '' },
    { name, kind: 'Service' },
  ].map((value) => holds(rule, naming(value), { namespace: 'shop', name }));
  expect(verdicts).toEqual([true, false]);
});

it('does not share an index between relations that differ only in their defaults', () => {
  const idOf = (defaults) => compiled({ paths: ['spec.value'], defaults }).relations[0].projection(true).id;
  expect(new Set([undefined, { kind: 'A' }, { kind: 'B' }].map(idOf)).size).toBe(3);
});
