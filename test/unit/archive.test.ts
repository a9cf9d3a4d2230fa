import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { deletionsAmong } from '../../src/archive/deletions.ts';
import { planEviction } from '../../src/archive/eviction.ts';
import { entryOf, parseStored, unpack } from '../../src/archive/format.ts';
import { prepare } from '../../src/archive/restore/manifest.ts';
import { inDependencyOrder, inWaves } from '../../src/archive/restore/order.ts';
import { holdBackIfBlocked } from '../../src/archive/restore/step.ts';
import { DATA_WENT, planBinding } from '../../src/archive/restore/volumes.ts';
import { asStored } from '../../src/manifests/stored.ts';
import { compileRule } from '../../src/policy/compile.ts';
import { FileView } from '../../src/views/file-view.ts';
import { objectsIn } from '../support/crds.ts';
import { secretPolicy, using } from '../support/deploys.ts';
import { ownedBy, widget, WIDGET_CRDS } from '../support/widgets.ts';
import { core } from '../support/workloads.ts';

describe('the stored format', () => {
  const [policy, ...secrets] = objectsIn(
    readFileSync(new URL('../fixtures/stored/archive-v1.yaml', import.meta.url), 'utf8'),
  );
  const stored = secrets.map(parseStored);

  it('opens whole', async () => {
    expect(compileRule(policy)).toMatchObject({ type: 'archive', keepMs: 7 * 86_400_000, failurePolicy: 'Ignore' });
    const deletions = deletionsAmong(stored, { found: new Map(), unread: new Map() });
    expect(deletions.map(({ entry, parent, state }) => [entry.name, parent?.entry.name, state])).toEqual([
      ['prices', 'shop', 'Deleted'],
      ['shop', undefined, 'Deleted'],
    ]);
    expect(await unpack(stored[1].index, [secrets[1]])).toMatchObject([{ kind: 'ConfigMap', data: { tea: '3' } }]);
  });

  it('counts contents only while their namespace has gone', () => {
    const {
      entries: [{ uid }],
    } = stored[0].index;
    const found = new Map([['/Namespace//shop', { metadata: { uid } }]]);
    expect(deletionsAmong(stored, { found, unread: new Map() })).toEqual([]);
    expect(deletionsAmong(stored.slice(1), { found: new Map(), unread: new Map() })).toEqual([]);
  });

  it.each([
    ['shop', 'prices'],
    ['other', undefined],
  ])('counts what namespace %s lost to the garbage collector as gone with %s', (namespace, parent) => {
    const owner = { ...stored[1], role: 'copy' };
    const [entry] = owner.index.entries;
    const entries = [{ ...entry, namespace, name: 'child', uid: 'child', owners: [entry.uid] }];
    const child = { ...owner, name: 'child', index: { ...owner.index, entries } };
    const deletions = deletionsAmong([owner, child], { found: new Map(), unread: new Map() });
    expect(deletions.find((each) => each.entry.name === 'child').parent?.entry.name).toBe(parent);
  });

  it.each([
    ['{', 'not JSON'],
    ['null', 'damaged'],
    ['{"v":1}', 'index.at: is required'],
    ['{"v":2}', 'format 2'],
    [JSON.stringify({ ...stored[0].index, expires: '2026-13-01T00:00:00Z' }), 'no such time'],
    [JSON.stringify({ ...stored[0].index, parts: ['kubehold-signing-key'] }), 'index.parts'],
  ])('names the fault of the index %s', (index, problem) => {
    const metadata = { ...secrets[0].metadata, annotations: { 'kubehold.io/archive-index': index } };
    expect(parseStored({ metadata })).toEqual({ name: metadata.name, problem: expect.stringContaining(problem) });
  });

  it('refuses a body that is not what the index names', async () => {
    await expect(unpack(stored[0].index, [secrets[1]])).rejects.toThrow('checksum');
    await expect(unpack({ ...stored[0].index, sha256: stored[1].index.sha256 }, [secrets[1]])).rejects.toThrow(
      'does not hold',
    );
  });
});

describe('eviction', () => {
  const share = fc.constantFrom('a', 'b', 'c');
  const bytes = fc.integer({ min: 1, max: 30 });
  const summary = fc.record({
    share,
    bytes,
    at: fc.nat(1_000),
    role: fc.constantFrom('copy', 'copy', 'copy', 'pending'),
  });
  const total = (secrets) => secrets.reduce((sum, each) => sum + each.bytes, 0);

  it('makes room or takes nothing, spares what is pending, and takes the oldest of whoever uses most', () => {
    const property = (secrets, demand) => {
      const marks = { full: total(secrets), roomy: total(secrets) };
      const { victims, refused } = planEviction({ secrets, bytes: total(secrets) }, [demand], marks, 2_000);
      if (refused.size > 0) expect(victims).toEqual([]);
      else expect(total(victims)).toBeGreaterThanOrEqual(demand.bytes);
      let left = secrets.filter(({ role }) => role !== 'pending');
      for (const victim of victims) {
        const of = (name) => left.filter((each) => each.share === name);
        expect(victim.role).toBe('copy');
        expect(victim.at).toBe(Math.min(...of(victim.share).map(({ at }) => at)));
        if (victim.share !== demand.share)
          expect(total(of(victim.share))).toBeGreaterThanOrEqual(total(of(demand.share)) + demand.bytes);
        left = left.filter((each) => each !== victim);
      }
    };
    fc.assert(fc.property(fc.array(summary, { maxLength: 30 }), fc.record({ share, bytes }), property), {
      seed: 1,
      numRuns: 500,
    });
  });

  it("spares recent copies unless a write is waiting, and takes a namespace's own copy after its contents", () => {
    const secrets = ['copy', 'contents'].map((role) => ({ role, share: 'a', bytes: 10, at: 0 }));
    const victims = (now) => planEviction({ secrets, bytes: 20 }, [], { full: 20, roomy: 10 }, now).victims;
    expect([victims(1_000), victims(1_000_000)]).toEqual([[], [secrets[1]]]);
  });
});

describe('a restore', () => {
  const item = (uid, apiVersion, kind, more) => ({ uid, kind: { apiVersion, kind }, needed: [], held: [], ...more });
  const order = (items) => inWaves(items).map((wave) => wave.map(({ uid }) => uid).join());

  it('creates containers first, owners before what they own, and what is held before its holders', () => {
    const items = [
      item('app', 'apps/v1', 'Deployment'),
      item('password', 'v1', 'Secret', { needed: ['database'] }),
      item('database', 'example.com/v1', 'Database', { held: ['server', 'password'] }),
      item('server', 'example.com/v1', 'Server'),
      item('shop', 'v1', 'Namespace'),
    ];
    expect(order(items)).toEqual(['shop', 'server', 'app', 'database', 'password']);
    expect(order([item('a', 'v1', 'Secret', { needed: ['b'] }), item('b', 'v1', 'Secret', { needed: ['a'] })])).toEqual(
      ['a,b'],
    );
  });

  const stored = (object) =>
    asStored({ object: { ...object, metadata: { uid: object.metadata.name, ...object.metadata } } });
  const stepFor = (copy) => ({ deleted: { entry: entryOf({}, copy), state: 'Deleted' }, copy, ...prepare(copy) });

  it.each([
    ['failed', 'Deleted', [], 'failed'],
    ['failed', 'NameTaken', [], undefined],
    ['failed', 'Deleted', [DATA_WENT], undefined],
    ['name taken', 'NameTaken', [], undefined],
  ])(
    'of an object that ends %s from %s %j leaves its holder and what that owns %s',
    async (outcome, state, notes, then) => {
      const secret = stepFor(stored(core('Secret', 'shop', 'db', { labels: { guard: 'true' } })));
      Object.assign(secret, { outcome, notes, deleted: { ...secret.deleted, state } });
      const pod = stepFor(stored(core('Pod', 'shop', 'app', {}, { spec: using('db') })));
      const owned = stepFor(stored(core('ConfigMap', 'shop', 'owned', ownedBy(pod.copy))));
      const { rules } = new FileView([stored(secretPolicy('guard'))]);
      (await inDependencyOrder([owned, pod, secret], rules)).flat().forEach(holdBackIfBlocked);
      expect([pod.outcome, owned.outcome]).toEqual([then, then]);
    },
  );

  it.each([
    ['volume', 'failed', 'failed'],
    ['claim', 'failed', 'failed'],
    ['claim', 'name taken', 'failed'],
    ['claim', 'already there', undefined],
  ])('whose %s ends %s leaves the owner of the claim %s', async (which, outcome, then) => {
    const owner = stepFor(stored(widget('shop', 'database')));
    const spec = { volumeName: 'disk' };
    const claim = stepFor(stored(core('PersistentVolumeClaim', 'shop', 'data', ownedBy(owner.copy), { spec })));
    const volume = stepFor(stored(core('PersistentVolume', undefined, 'disk', {}, { spec: {} })));
    ({ claim, volume })[which].outcome = outcome;
    const steps = (await inDependencyOrder([claim, owner, volume], new FileView([]).rules)).flat();
    steps.forEach(holdBackIfBlocked);
    expect([steps, owner.outcome]).toEqual([[volume, owner, claim], then]);
  });

  it('creates a holder after what it holds, although the owner of that holds it too', async () => {
    const [owner, other] = ['owner', 'other'].map((name) =>
      stored(core('Pod', 'shop', name, {}, { spec: using('db') })),
    );
    const secret = stored(core('Secret', 'shop', 'db', { labels: { guard: 'true' }, ...ownedBy(owner) }));
    const { rules } = new FileView([stored(secretPolicy('guard'))]);
    const waves = await inDependencyOrder([other, owner, secret].map(stepFor), rules);
    expect(waves.map((wave) => wave.map(({ copy }) => copy))).toEqual([[owner], [secret], [other]]);
  });

  it.each(['Tenant', 'Namespace'])(
    'creates a namespace before the claims of a StatefulSet that a %s owns',
    async (kind) => {
      const tenant = stored({ apiVersion: 'example.com/v1', kind: 'Tenant', metadata: { name: 'tenant' } });
      const namespace = stored(core('Namespace', undefined, 'shop', ownedBy(tenant)));
      const owner = kind === 'Tenant' ? tenant : namespace;
      const spec = { volumeClaimTemplates: [{ metadata: { name: 'data' } }] };
      const set = stored({ ...core('StatefulSet', 'shop', 'db', ownedBy(owner), { spec }), apiVersion: 'apps/v1' });
      const claim = stored(core('PersistentVolumeClaim', 'shop', 'data-db-0', {}, { spec: {} }));
      const waves = await inDependencyOrder([set, claim, namespace, tenant].map(stepFor), new FileView([]).rules);
      expect(waves.flat().map(({ copy }) => copy.kind)).toEqual(
        [tenant, namespace, claim, set].map((each) => each.kind),
      );
    },
  );

  it('creates a CRD that has an owner before its objects', async () => {
    const owner = stored({ apiVersion: 'example.org/v1', kind: 'Package', metadata: { name: 'widgets' } });
    const definition = stored({ ...WIDGET_CRDS[0], metadata: { name: 'widgets.example.com', ...ownedBy(owner) } });
    const steps = [stored(widget('shop', 'w')), definition, owner].map(stepFor);
    steps[0].deleted.entry.plural = 'widgets';
    const waves = await inDependencyOrder(steps, new FileView([]).rules);
    expect(waves.map((wave) => wave.map(({ copy }) => copy.kind))).toEqual([
      [owner.kind],
      [definition.kind],
      ['Widget'],
    ]);
  });

  it("drops Kubehold's records, but not what people have said about a rule", () => {
    const said = { 'kubehold.io/admission-verified': 'true', 'kubehold.io/wait-for-crds': 'true' };
    const annotations = { ...said, 'kubehold.io/override': '{}', 'kubehold.io/blocked-deletion': '{}' };
    const { manifest } = prepare({ ...secretPolicy('guard'), metadata: { name: 'guard', uid: '1', annotations } });
    expect(manifest.metadata.annotations).toEqual({ ...said, 'kubehold.io/restored-from': '1' });
  });

  it('does not run a finished Job again', () => {
    const job = {
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata: { name: 'migrate', uid: '1' },
      spec: { suspend: false },
    };
    expect(prepare(job).manifest.spec).toEqual({ suspend: false });
    const { manifest, notes } = prepare({ ...job, status: { conditions: [{ type: 'Complete', status: 'True' }] } });
    expect([manifest.spec, manifest.status, notes.length]).toEqual([{ suspend: true }, undefined, 1]);
  });

  it.each([
    ['Retain', { namespace: 'shop', name: 'data', uid: '1' }, 'disk'],
    ['Retain', { namespace: 'shop', name: 'data' }, 'disk'],
    ['Retain', { namespace: 'shop', name: 'data', uid: '2' }, undefined],
    ['Retain', { namespace: 'other', name: 'data' }, undefined],
    ['Delete', { namespace: 'shop', name: 'data', uid: '1' }, undefined],
  ])('under %s, with the volume claimed by %j, binds to %s', (persistentVolumeReclaimPolicy, claimRef, volumeName) => {
    const metadata = { namespace: 'shop', name: 'data', uid: '1' };
    const claim = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata, spec: { volumeName: 'disk' } };
    const { manifest } = prepare(claim);
    planBinding(manifest, claim, { metadata: {}, spec: { persistentVolumeReclaimPolicy, claimRef } });
    expect(manifest.spec.volumeName).toBe(volumeName);
  });
});
