import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nearestName } from '../../src/kube/nearest-name.ts';

test.each([
  ['configmap', 'ConfigMap'],
  ['Secrets', 'Secret'],
  ['Pdo', 'Pod'],
  ['Deplyomnet', 'Deployment'],
  ['Nod', 'Node'],
  ['Job', undefined],
  ['Ingress', undefined],
  ['', undefined],
])('%s is nearest to %s', (name, expected) => {
  const kinds = ['Pod', 'Node', 'Secret', 'Service', 'ConfigMap', 'Deployment'];
  expect(nearestName(name, kinds)).toBe(expected);
  expect(nearestName(name, kinds.toReversed())).toBe(expected);
});

test('a name with one letter left out is found', () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[a-zA-Z]{4,20}$/), fc.nat(), (name, at) => {
      const slip = name.split('').toSpliced(at % name.length, 1);
      return nearestName(slip.join(''), new Set(['0000', name])) === name;
    }),
    { seed: 1 },
  );
});
