import fc from 'fast-check';
import jsonPatch from 'fast-json-patch';
import { expect, test } from 'vitest';
import { KubeError } from '../../src/kube/errors.ts';
import { changeFinalizers, finalizerPatch } from '../../src/kube/finalizer-patch.ts';
import { PODS } from '../../src/kube/resources.ts';

const OURS = ['ours/new', 'ours/old'];
const list = fc.array(fc.constantFrom(...OURS, 'theirs/a', 'theirs/b'), { maxLength: 5 });
const change = fc.constantFrom({ add: ['ours/new'] }, { remove: OURS }, { add: ['ours/new'], remove: ['ours/old'] });
const theirs = (names = []) => names.filter((name) => !OURS.includes(name));
let writeCount = 0;
const objectWith = (finalizers, metadata = {}) => ({
  metadata: {
    name: 'a',
    uid: '1',
    resourceVersion: String(++writeCount),
    ...(finalizers.length > 0 && { finalizers }),
    ...metadata,
  },
});

/** As the API server, where a `test` for null passes on an absent field (see test/cluster/service-account.test.ts). */
function apply(object, patch) {
  const document = { metadata: { finalizers: null, ...structuredClone(object.metadata) } };
  try {
    const { metadata } = jsonPatch.applyPatch(document, structuredClone(patch), true).newDocument;
    return objectWith(metadata.finalizers ?? [], { uid: metadata.uid });
  } catch {
    return undefined;
  }
}

test("a patch from any stale list fails, or leaves the others' entries exactly as they are", () => {
  let applied = 0;
  const property = fc.property(list, list, change, (seen, stored, wanted) => {
    const patch = finalizerPatch(objectWith(seen), wanted);
    const result = patch.length > 0 && apply(objectWith(stored), patch);
    if (!result) return;
    applied++;
    expect(theirs(result.metadata.finalizers)).toEqual(theirs(stored));
    expect(apply(objectWith(stored, { uid: 'namesake' }), patch)).toBeUndefined();
  });
  fc.assert(property, { seed: 5, numRuns: 2_000 });
  expect(applied).toBeGreaterThan(100);
});

test('the change is made in the end, whatever others write between a read and a patch', async () => {
  const property = fc.asyncProperty(list, fc.array(list, { maxLength: 6 }), change, async (first, writes, wanted) => {
    const pending = [...writes];
    let stored = objectWith(first);
    let othersWrote = theirs(first);
    const client = {
      get: async () => stored,
      jsonPatch: async (_resource, _address, patch) => {
        const next = pending.shift();
        if (next) [stored, othersWrote] = [objectWith(next), theirs(next)];
        const result = apply(stored, patch);
        if (!result) throw new KubeError(422, 'Invalid', 'test failed');
        return (stored = result);
      },
    };
    expect(await changeFinalizers(client, PODS, stored, wanted)).toEqual(stored);
    const { finalizers = [] } = stored.metadata;
    expect(theirs(finalizers)).toEqual(othersWrote);
    expect(finalizers.filter((name) => wanted.remove?.includes(name))).toEqual([]);
    expect(finalizers.filter((name) => wanted.add?.includes(name))).toEqual(wanted.add ?? []);
  });
  await fc.assert(property, { seed: 5, numRuns: 500 });
});

test('nothing is added to a terminating object', () => {
  expect(finalizerPatch(objectWith(['theirs/a'], { deletionTimestamp: 'now' }), { add: ['ours/new'] })).toEqual([]);
});
