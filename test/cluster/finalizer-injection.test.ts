import { mkdirSync, writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { crd, until, useCluster } from '../support/cluster.ts';
import { finalizerOf, finalizerPolicy, finalizerTools, gadgetStep, OTHER } from '../support/finalizers.ts';
import { rights, WIDGET, widget, WIDGET_CRDS } from '../support/widgets.ts';

const cluster = useCluster({ crds: [...WIDGET_CRDS, crd('Ticket', { versions: ['v1', 'v2'] })] });
const { withPolicy, finalizersOn, setFinalizers, comesToCarry, eventually } = finalizerTools(cluster);
const LEGACY = 'legacy.example.com';
let server;

beforeAll(async () => {
  await cluster.grant([rights(['widgets', 'gadgets', 'tickets'])]);
  server = await cluster.serve({ args: ['--lease-duration', '4s'] });
});

describe('injection', () => {
  let namespace, policy, ours;
  beforeAll(async () => ({ namespace, policy, ours } = await withPolicy({ replaces: [LEGACY] })));

  it('leaves exactly one copy, after the others, on creation and on update', async () => {
    for (const [index, [sent, stored]] of [
      [undefined, [ours]],
      [[OTHER], [OTHER, ours]],
      [
        [ours, OTHER, ours],
        [ours, OTHER],
      ],
      [
        [LEGACY, OTHER],
        [OTHER, ours],
      ],
    ].entries()) {
      const created = await cluster.create(widget(namespace, `copy-${index}`, { finalizers: sent }));
      expect(created.metadata.finalizers).toEqual(stored);
      expect((await setFinalizers(created, sent ?? null)).metadata.finalizers).toEqual(stored);
    }
  });

  it('serves generateName and a dry run, and no other namespace', async () => {
    const generated = await cluster.create(widget(namespace, undefined, { generateName: 'w-' }));
    expect(generated.metadata.finalizers).toEqual([ours]);
    expect((await cluster.create(widget(namespace, 'dry'), { dryRun: true })).metadata.finalizers).toEqual([ours]);
    expect((await cluster.create(widget('default', 'elsewhere'))).metadata.finalizers).toBeUndefined();
  });

  it('leaves the release to another controller, and adds nothing to a terminating object', async () => {
    const object = await cluster.create(widget(namespace, 'going', { finalizers: [OTHER] }));
    await cluster.delete(object);
    expect(await finalizersOn(object)).toEqual([OTHER, ours]);
    expect((await setFinalizers(object, [OTHER])).metadata.finalizers).toEqual([OTHER]);
    expect((await cluster.patch(object, { spec: { size: 2 } })).metadata.finalizers).toEqual([OTHER]);
  });

  it('lets kubectl replace a terminating object, which keeps the finalizer only if it still has it', async () => {
    const manifest = widget(namespace, 'replaced-late', { finalizers: [OTHER] });
    const replace = () => cluster.kubectl(['replace', '-f', '-'], { input: JSON.stringify(manifest) });
    const object = await cluster.create(manifest);
    await cluster.delete(object);
    expect(await replace()).toMatchObject({ code: 0 });
    expect(await finalizersOn(object)).toEqual([OTHER, ours]);
    await setFinalizers(object, [OTHER]);
    expect(await replace()).toMatchObject({ code: 0 });
    expect(await finalizersOn(object)).toEqual([OTHER]);
  });

  it.each([[['replace']], [['apply']], [['apply', '--server-side']]])(
    'keeps one copy through kubectl %j',
    async (verb) => {
      const object = widget(namespace, verb.join('').replaceAll('-', ''), {}, { size: 1 });
      const kubectl = async (args) => {
        const result = await cluster.kubectl([...args, '-f', '-'], {
          input: JSON.stringify(object),
          env: { PATH: process.env.PATH },
        });
        expect(result, args.join(' ')).toMatchObject({ code: 0 });
      };
      await kubectl(verb[0] === 'replace' ? ['create'] : verb);
      object.spec.size = 2;
      await kubectl(verb);
      const stored = await cluster.get(object);
      expect(stored).toMatchObject({ metadata: { finalizers: [ours] }, spec: { size: 2 } });
      await kubectl(['diff', ...verb.slice(1)]);
      await kubectl(verb);
      expect(await cluster.get(object)).toEqual(stored);
    },
  );

  it('keeps one copy through helm upgrade', async () => {
    const chart = cluster.plane.workspace.path('chart');
    const object = widget(namespace, 'charted', {}, { size: '{{ .Values.size }}' });
    mkdirSync(`${chart}/templates`, { recursive: true });
    writeFileSync(`${chart}/Chart.yaml`, 'apiVersion: v2\nname: widget\nversion: 1.0.0\n');
    writeFileSync(`${chart}/templates/widget.yaml`, JSON.stringify(object));
    const upgrade = async (size) => {
      const result = await cluster.helm(['upgrade', '--install', 'w', chart, '-n', namespace, '--set', `size=${size}`]);
      expect(result).toMatchObject({ code: 0 });
      return cluster.get(object);
    };
    await upgrade(1);
    const stored = await upgrade(2);
    expect(stored).toMatchObject({ metadata: { finalizers: [ours] }, spec: { size: '2' } });
    expect(await upgrade(2)).toEqual(stored);
  });

  it.each([
    [{ finalizer: 'example.com/new' }, 'spec.finalizer is immutable'],
    [{ target: { kind: 'Gadget' } }, 'group and kind are immutable'],
    [{ target: { apiVersion: 'example.org/v1' } }, 'group and kind are immutable'],
    [{ replaces: ['foregroundDeletion'] }, 'spec.replaces[0]'],
    [{ replaces: ['kubehold.io/usage'] }, 'belongs to Kubehold'],
    [{ giveUpAfter: '1h' }, 'spec.giveUpAfter'],
  ])('refuses the edit %j', async (spec, message) => {
    await expect(cluster.patch(policy, { spec })).rejects.toThrow(message);
  });

  it('refuses a name without a slash', async () => {
    const bad = finalizerPolicy('bad', { finalizer: 'plain' });
    await expect(cluster.create(bad)).rejects.toThrow('spec.finalizer must have the form domain/name');
  });

  it('renames the finalizer on existing objects', async () => {
    const object = await cluster.create(widget(namespace, 'renamed', { finalizers: [OTHER] }));
    await cluster.patch(policy, { spec: { finalizer: 'example.com/renamed', replaces: [ours] } });
    await comesToCarry(object, [OTHER, 'example.com/renamed']);
  });
});

it('adds the finalizer of a policy for each version, whichever an object is written in', async () => {
  const namespace = await cluster.namespace();
  const versions = ['v1', 'v2'];
  for (const version of versions) {
    const policy = finalizerPolicy(
      namespace,
      { finalizerExpression: `'${version}.example.com/' + object.spec.id` },
      version,
    );
    Object.assign(policy.spec.target, { apiVersion: `example.com/${version}`, kind: 'Ticket' });
    await cluster.ready(await cluster.create(policy));
  }
  for (const version of versions) {
    const ticket = {
      ...widget(namespace, version, {}, { id: 'a' }),
      apiVersion: `example.com/${version}`,
      kind: 'Ticket',
    };
    const { finalizers } = (await cluster.create(ticket)).metadata;
    expect(finalizers.toSorted()).toEqual(['v1.example.com/a', 'v2.example.com/a']);
  }
});

describe('a legacy name that another policy computes', () => {
  it('stays, and is reported instead of fought over', async () => {
    const { namespace } = await withPolicy({ finalizerExpression: "'id.example.com/' + object.metadata.name" });
    const spec = { finalizer: 'example.com/rival', replaces: ['id.example.com/a'] };
    const rival = await cluster.ready(await cluster.create(finalizerPolicy(namespace, spec, 'rival')));
    const object = await cluster.create(widget(namespace, 'a'));
    const problems = await until(async () => (await cluster.get(rival)).status.backfill.problems);
    expect(problems).toEqual([expect.stringContaining('id.example.com/a is not replaced')]);
    expect(await cluster.get(object)).toEqual(object);
  });
});

describe('failurePolicy', () => {
  it('decides what an expression that fails does to the write', async () => {
    const { namespace, policy } = await withPolicy({ finalizerExpression: "'example.com/' + object.spec.id" });
    expect((await cluster.create(widget(namespace, 'a', {}, { id: 'a' }))).metadata.finalizers).toEqual([
      'example.com/a',
    ]);
    expect((await cluster.create(widget(namespace, 'b'))).metadata.finalizers).toBeUndefined();
    const problems = await until(async () => (await cluster.get(policy)).status.backfill.problems);
    expect(problems).toEqual([expect.stringContaining(`Widget ${namespace}/b: spec.finalizerExpression`)]);
    await cluster.ready(await cluster.patch(policy, { spec: { failurePolicy: 'Fail' } }));
    await expect(cluster.create(widget(namespace, 'c'))).rejects.toMatchObject({ code: 503 });
  });

  it('decides what an outage does, which writes that keep the finalizer never notice', async () => {
    const [strict, lenient] = await Promise.all([withPolicy({ failurePolicy: 'Fail' }), withPolicy()]);
    const equipped = await cluster.create(widget(strict.namespace, 'equipped'));
    await server.stop();
    await expect(cluster.create(widget(strict.namespace, 'new'))).rejects.toThrow('failed calling webhook');
    await expect(setFinalizers(equipped, null)).rejects.toThrow('failed calling webhook');
    expect((await cluster.patch(equipped, { spec: { size: 2 } })).spec.size).toBe(2);
    await cluster.delete(equipped);
    await setFinalizers(equipped, null);
    expect(await cluster.get(equipped)).toBeUndefined();

    const missed = await cluster.create(widget(lenient.namespace, 'missed'));
    expect(missed.metadata.finalizers).toBeUndefined();
    await server.restart();
    await comesToCarry(missed, [lenient.ours]);
  });
});

/** Runs `work` for 0 to count - 1, `width` at a time. */
async function inLanes(count, width, work) {
  let next = 0;
  await Promise.all(
    Array.from({ length: width }, async () => {
      while (next < count) await work(next++);
    }),
  );
}

describe('among other writers', () => {
  it('loses no finalizer and brings none back in 200 rounds', async () => {
    const selector = { matchLabels: { chosen: 'yes' } };
    const { namespace, ours } = await withPolicy({ target: { selector }, cleanup: [gadgetStep()] });
    // Without the webhook, it is the controller's own patches that race with the others.
    const hooks = {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: 'MutatingWebhookConfiguration',
      metadata: { name: 'kubehold' },
    };
    await cluster.delete(hooks);
    const resource = await cluster.resource(WIDGET);
    const edit = async (object, change) => {
      for (;;) {
        const { resourceVersion, finalizers } = (await cluster.get(object)).metadata;
        const metadata = { resourceVersion, finalizers: change(finalizers) };
        try {
          return await cluster.client.mergePatch(resource, object.metadata, { metadata });
        } catch (error) {
          if (error.code !== 409) throw error;
        }
      }
    };
    const add = (object, name) => edit(object, (names) => [name, ...names]);
    const remove = (object, name) => edit(object, (names) => names.filter((each) => each !== name));
    const [a, b, c] = ['a', 'b', 'c'].map((name) => `other.example.com/${name}`);

    await inLanes(200, 8, async (round) => {
      const object = await cluster.create(
        widget(namespace, `w-${round}`, { labels: selector.matchLabels, finalizers: [a, b, OTHER] }),
      );
      expect(object.metadata.finalizers).not.toContain(ours);
      await Promise.all([remove(object, a), add(object, c)]);
      await until(async () => (await finalizersOn(object)).includes(ours));
      expect(await finalizersOn(object)).toEqual([c, b, OTHER, ours]);
      await Promise.all([cluster.delete(object), remove(object, b), remove(object, c)]);
      await until(async () => !(await finalizersOn(object)).includes(ours));
      expect(await finalizersOn(object)).toEqual([OTHER]);
    });
  });
});

describe('backfill', () => {
  it('reaches 2,000 objects, with a crash in the middle and with the webhook off', async () => {
    const namespace = await cluster.namespace();
    const target = { kind: 'Gadget' };
    const kind = { ...WIDGET, ...target };
    await inLanes(2_000, 16, (index) => cluster.create({ ...kind, metadata: { namespace, name: `g-${index}` } }));
    const policy = await cluster.create(finalizerPolicy(namespace, { target }));
    const pending = async () => (await cluster.get(policy)).status.backfill.pending;
    const count = async (finalizers) =>
      (await cluster.list(kind, { namespace })).filter(({ metadata }) => String(metadata.finalizers) === finalizers)
        .length;

    await until(async () => (await pending()) < 1_500);
    await server.kill();
    expect(await count(finalizerOf(namespace))).toSatisfy((done) => done >= 500 && done < 2_000);
    await server.restart();
    await until(async () => (await pending()) === 0, { timeout: 90_000, interval: 250 });
    await eventually(async () => expect(await count(finalizerOf(namespace))).toBe(2_000));
  });
});
