import { describe, expect, it } from 'vitest';
import { Claimer, TooManyClaims } from '../../src/admission/claimer.ts';
import { CLAIMED_LABEL, formatClaims, openClaims, withoutClaims } from '../../src/api/claims.ts';
import { nextSeals, SEALS_ANNOTATION } from '../../src/api/seals.ts';
import { KubeError } from '../../src/kube/errors.ts';
import { compileRule } from '../../src/policy/compile.ts';
import { cautionsAbout, flawsOf } from '../../src/policy/flaws.ts';
import { needsOf } from '../../src/policy/needs.ts';
import { RuleBook } from '../../src/policy/rule-book.ts';
import { sealId } from '../../src/policy/sealed-terms.ts';
import { RowTable } from '../../src/views/row-table.ts';
import { SealedIndex } from '../../src/views/sealed-index.ts';
import { GADGET, WIDGET, widget, widgetPolicy } from '../support/widgets.ts';

const ruleWith = (spec) => compileRule(widgetPolicy('n', { consistency: 'Sealed', ...spec }));
const relation = (more) => ({ referencedBy: [{ ...GADGET, paths: ['spec.widget'], ...more }] });
const claimed = (text) => ({
  labels: { [CLAIMED_LABEL]: 'true' },
  annotations: { 'claims.kubehold.io/0a1b2c3d4e5f': text },
});

describe('a Sealed policy', () => {
  it.each([
    [{ enforcement: 'Restore' }, 'spec.enforcement: Restore'],
    [{ enforcement: 'Warn' }, 'spec.enforcement: Warn'],
    [{ enforcement: 'Audit' }, 'spec.enforcement: Audit'],
    [{ failurePolicy: 'Ignore' }, 'spec.failurePolicy: Ignore'],
    [{ referencedBy: undefined, locked: true }, 'spec.consistency: Sealed is about references'],
  ])('cannot be combined with %j', (spec, message) => {
    expect(ruleWith(spec).error.message).toContain(message);
  });

  it('cannot have referrers that skip admission', () => {
    const rule = ruleWith(
      relation({ apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration' }),
    );
    expect(flawsOf(rule, { excludedNamespaces: new Set(), resource() {} })).toMatchObject([
      { reason: 'NeverAdmitted' },
    ]);
  });

  it('says which of its references can be made with no review', () => {
    const cautions = (more) => cautionsAbout(ruleWith(relation(more)), { resource() {} }).map(({ message }) => message);
    const pod = { apiVersion: 'v1', kind: 'Pod' };
    expect(cautions({ when: 'object.spec.replicas > 0' })).toEqual([expect.stringContaining("Gadget's scale")]);
    expect(cautions({ ...pod, paths: ['spec.nodeName'] })).toEqual([expect.stringContaining("Pod's binding")]);
    expect([...cautions(pod), ...cautions({ when: 'object.spec.on' })]).toEqual([]);
  });

  it('needs the right to patch its target, and no more', () => {
    expect(needsOf(ruleWith()).map(({ verbs }) => verbs.join())).toEqual(['get,list,watch,patch', 'get,list,watch']);
  });
});

describe('stored claims', () => {
  const stored =
    '{"at":"2026-12-26T08:00:00.000Z","open":["example.com/Gadget/shop/g/6ad9e700/","/Node//n1/0ae8847d/412"]}';
  const at = Date.parse('2026-12-26T08:00:00Z');

  it('open, are written the same way, and last a minute', () => {
    const claims = openClaims(widget('n', 'w', claimed(stored)), at + 59_999);
    expect(claims).toEqual([
      { kind: 'example.com/Gadget', namespace: 'shop', name: 'g', uid: '6ad9e700' },
      { kind: '/Node', name: 'n1', uid: '0ae8847d', replaces: '412' },
    ]);
    expect(formatClaims(at, claims)).toBe(stored);
    expect(openClaims(widget('n', 'w', claimed(stored)), at + 60_000)).toEqual([]);
    expect(withoutClaims(widget('n', 'w', claimed(stored)))).toEqual(widget('n', 'w'));
  });

  it.each([
    '',
    'null',
    '[]',
    '{"at":1,"open":[]}',
    stored.replace('2026', '2036'),
    stored.replace(/\[.*\]/, '[1,"/"]'),
  ])('hold nothing if they are %j', (text) => expect(openClaims(widget('n', 'w', claimed(text)), at)).toEqual([]));
});

describe('the claimer', () => {
  const claimOf = (name) => ({ kind: 'example.com/Gadget', namespace: 'n', name, uid: 'u'.repeat(36), replaces: '1' });

  function claimerWith(fail = () => {}) {
    const patches = [];
    const mergePatch = async (_resource, _address, { metadata }) => {
      fail(patches.push(metadata.annotations));
      return widget('n', 'w', { ...metadata, uid: 'w' });
    };
    const stopped = new AbortController();
    const claimer = new Claimer({ mergePatch }, { isOver: () => false }, stopped.signal);
    const on = [WIDGET, { namespace: 'n', name: 'w' }];
    return {
      patches,
      claim: (claim) => claimer.claim(...on, claim),
      withdraw: (claim) => claimer.withdraw(...on, claim),
    };
  }

  it('stays within its share of the annotations', async () => {
    const { claim, patches } = claimerWith();
    const results = await Promise.allSettled(
      Array.from({ length: 1_200 }, (_, index) => claim(claimOf(`gadget-${index}`))),
    );
    expect(results[600].status).toBe('fulfilled');
    expect(results.at(-1).reason).toBeInstanceOf(TooManyClaims);
    expect(patches).toHaveLength(1);
    expect(Object.values(patches[0])[0].length).toBeLessThanOrEqual(64 * 1024);
  });

  it("does not withdraw another review's equal claim", async () => {
    const { claim, withdraw, patches } = claimerWith();
    const refused = claimOf('g');
    await Promise.all([claim(refused), claim(claimOf('g'))]);
    await withdraw(refused);
    expect(JSON.stringify(patches.at(-1))).toContain('Gadget/n/g/');
  });

  it('leaves an annotation to a patch that may still arrive', async () => {
    const { claim, patches } = claimerWith((count) => {
      if (count === 1) throw new KubeError(504, 'Timeout', 'no answer');
    });
    await expect(claim(claimOf('first'))).rejects.toThrow('no answer');
    await claim(claimOf('second'));
    expect(new Set(patches.flatMap(Object.keys)).size).toBe(2);
  });
});

describe('the index spares the strict read', () => {
  const START = Date.parse('2026-12-26T08:00:00Z');
  const ago = (seconds) => START + 60_000 - seconds * 1000;

  function rewrite(world, { edits = 0, hooks = 'hooks' }) {
    const stored = { generation: world.generation + edits, annotations: { [SEALS_ANNOTATION]: world.seals } };
    world.seals = nextSeals(stored, [hooks, world.seals.split(' ').at(-1)]);
    world.generation = stored.generation + 1;
  }

  function editPolicy(world, metadata) {
    world.policy = { metadata: { ...world.policy.metadata, ...metadata } };
  }

  /** Proves at the start and `provedAfter` it, then lets `change` happen, and asks. */
  async function isSpared({ spec, metadata, provedAfter = 60_000, clusterScoped = [], change = () => {}, ...more }) {
    const rule = ruleWith(spec);
    const [seal] = rule.seals;
    const world = {
      now: START,
      generation: 7,
      seals: `7 7 hooks ${sealId(rule, seal)}`,
      table: new RowTable(),
      version: '5',
      policy: rule.object,
      ...more,
    };
    const view = {
      resource: async ({ apiVersion, kind }) => ({ apiVersion, kind, namespaced: !clusterScoped.includes(kind) }),
      get: async ({ kind }) =>
        kind === 'DeletionPolicy'
          ? world.policy
          : { metadata: { uid: 'c', generation: world.generation, annotations: { [SEALS_ANNOTATION]: world.seals } } },
    };
    const index = new SealedIndex({
      rules: () => new RuleBook([rule]),
      live: () => view,
      indexed: () => ({ table: world.table, version: () => world.version }),
      caughtUp: async () => (world.hasNoBarrier ? undefined : world.table),
      now: () => world.now,
    });
    await index.prove();
    world.now += provedAfter;
    await index.prove();
    change(world);
    const namespace = clusterScoped.includes('Widget') ? undefined : 'n';
    const target = widget(
      namespace,
      'w',
      { creationTimestamp: new Date(ago(120)).toISOString(), ...metadata },
      { key: 'k' },
    );
    return (await index.find(view, rule, seal, seal.relation.query(target), target)) !== undefined;
  }

  it.each([
    ['for an old, unclaimed target', {}],
    ['for a claim that is older than the proof by a minute', { metadata: claimed(formatClaims(ago(60), [])) }],
    ['after the path was rotated', { change: (world) => rewrite(world, {}) }],
    ['where both kinds are cluster-scoped', { clusterScoped: ['Widget', 'Gadget'] }],
  ])('%s', async (_, circumstances) => expect(await isSpared(circumstances)).toBe(true));

  it.each([
    ["in the policy's first minute", { provedAfter: 59_999, metadata: { creationTimestamp: '2020-01-01T00:00:00Z' } }],
    ['for a young target', { metadata: { creationTimestamp: new Date(ago(119)).toISOString() } }],
    ['for a target of unknown age', { metadata: { creationTimestamp: undefined } }],
    ['for a recent claim that has ended', { metadata: claimed(formatClaims(ago(59), [])) }],
    ['for a target that a scale subresource can name', { metadata: { name: '3' } }],
    ['with an old proof', { change: (world) => (world.now += 30_000) }],
    ['after the clock went back', { change: (world) => (world.now -= 1) }],
    ['with no proof', { hasNoBarrier: true }],
    ['after the index was replaced', { change: (world) => (world.table = new RowTable()) }],
    ['while the kind is listed again', { change: (world) => (world.version = undefined) }],
    ['after an edit was undone', { change: (world) => rewrite(world, { edits: 1 }) }],
    ['after its webhooks changed', { change: (world) => rewrite(world, { hooks: 'others' }) }],
    [
      'after an edit of the policy that no watch has shown',
      { change: (world) => editPolicy(world, { generation: 2 }) },
    ],
    ['after the policy was replaced', { change: (world) => editPolicy(world, { uid: 'namesake' }) }],
    ['after the policy was deleted', { change: (world) => (world.policy = undefined) }],
    ['with a configuration that somebody edited', { generation: 8 }],
    ['with a configuration for another policy', { seals: '7 7 hooks other' }],
    ['across namespaces', { spec: relation({ scope: 'Cluster' }) }],
    ['for a cluster-scoped target of namespaced referrers', { clusterScoped: ['Widget'] }],
    ['with when', { spec: relation({ when: 'object.spec.replicas > 0' }) }],
    ['with a key that can change', { spec: relation({ targetPath: 'spec.key' }) }],
    ["for a Pod's node", { spec: relation({ apiVersion: 'v1', kind: 'Pod', paths: ['spec.nodeName'] }) }],
    ['for finalizers', { spec: relation({ paths: ['metadata.finalizers[*]'] }) }],
    ["by a namespace's label", { spec: { target: { ...WIDGET, namespaceSelector: { matchLabels: { a: 'b' } } } } }],
  ])('but not %s', async (_, circumstances) => expect(await isSpared(circumstances)).toBe(false));
});
