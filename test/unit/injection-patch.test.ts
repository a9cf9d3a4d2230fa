import fc from 'fast-check';
import jsonPatch from 'fast-json-patch';
import { expect, it } from 'vitest';
import { injectionPatch } from '../../src/admission/injection.ts';

const NAMES = ['ours.io/a', 'ours.io/b', 'legacy', 'theirs.io/x', 'theirs.io/y'];

it("leaves exactly one of ours, no legacy name, and the others' entries as they were", () => {
  const present = fc.option(fc.array(fc.constantFrom(...NAMES), { maxLength: 6 }), { nil: undefined });
  const property = fc.property(
    present,
    fc.subarray(NAMES.slice(0, 2), { minLength: 1 }),
    fc.subarray(['legacy']),
    (finalizers, add, remove) => {
      const object = { metadata: { name: 'w', ...(finalizers && { finalizers }) }, spec: { kept: true } };
      const patched = jsonPatch.applyPatch(
        structuredClone(object),
        injectionPatch(object, add, remove),
        true,
      ).newDocument;
      const others = (names = []) => names.filter((name) => !add.includes(name) && !remove.includes(name));
      expect(patched.metadata.finalizers.toSorted()).toEqual([...others(finalizers), ...add].toSorted());
      expect(others(patched.metadata.finalizers)).toEqual(others(finalizers));
      expect(patched.spec).toEqual(object.spec);
      expect(injectionPatch(patched, add, remove)).toEqual([]);
    },
  );
  fc.assert(property, { seed: 20261225, numRuns: 500 });
});
