import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../../src/sandbox/package-files.ts';
import { run } from '../../src/sandbox/run.ts';
import { crd, until, useCluster } from '../support/cluster.ts';
import {
  answering,
  answerOf,
  cleanupPolicy,
  configMap,
  namespaceNamed,
  ownedBy,
  userWith,
} from '../support/commands.ts';
import { deletionPolicy, GADGET, gadget, READ, recordOn, ref, rights, usage } from '../support/widgets.ts';
import { WIDGET, widget, WIDGET_CRDS } from '../support/widgets.ts';

const cluster = useCluster({ crds: [...WIDGET_CRDS, crd('Mouse', { names: { plural: 'mice', shortNames: ['ms'] } })] });
const ask = (args, options) => answerOf(cluster, args, options);
const labelled = (kind, label) => ({ ...kind, selector: { matchLabels: { [label]: 'true' } } });
const names = (entries) => entries.map(({ object }) => object.name);
let server;
let shell;

beforeAll(async () => {
  server = await cluster.serve({ args: ['--exclude-namespaces', 'kube-system,spared'] });
  await cluster.grant([rights(['widgets', 'gadgets']), rights(['configmaps'], undefined, '')]);
  const referencedBy = [
    { ...GADGET, paths: ['spec.widgets[*]'] },
    { ...WIDGET, paths: ['spec.needs'] },
  ];
  const policies = await cluster.apply([
    deletionPolicy('in-use', { target: WIDGET, referencedBy, replay: {}, reason: 'Gadgets need it.' }),
    deletionPolicy('locks', { target: labelled(GADGET, 'locked'), locked: true }),
    deletionPolicy('warns', { target: labelled(GADGET, 'warned'), locked: true, enforcement: 'Warn' }),
    cleanupPolicy('tidy', 'Delete'),
  ]);
  await Promise.all(policies.map((policy) => cluster.ready(policy)));

  const bin = cluster.plane.workspace.path('bin');
  mkdirSync(bin);
  symlinkSync(packageFile('dist/kubehold.js'), `${bin}/kubectl-hold`);
  symlinkSync(cluster.plane.binaries.kubectl, `${bin}/kubectl`);
  const env = { PATH: `${bin}:${dirname(process.execPath)}:/usr/bin:/bin`, KUBECONFIG: cluster.kubeconfig, HOME: bin };
  shell = (script) => run('bash', ['--norc', '-e', '-o', 'pipefail', '-c', script], { env, cwd: bin });
});

/** Gadget `lamp` holds Widget `bulb`, which holds Widget `wire`. */
async function chain() {
  const namespace = await cluster.namespace();
  const [wire, bulb, lamp] = await cluster.apply([
    widget(namespace, 'wire'),
    widget(namespace, 'bulb', {}, { needs: 'wire' }),
    gadget(namespace, 'lamp', ['bulb']),
  ]);
  return { namespace, wire, bulb, lamp };
}

async function ring() {
  const namespace = await cluster.namespace();
  const [hen, egg] = await cluster.apply([
    widget(namespace, 'hen', {}, { needs: 'egg' }),
    widget(namespace, 'egg', {}, { needs: 'hen' }),
  ]);
  return { namespace, hen, egg };
}

describe('why', () => {
  it('draws the chain through kubectl hold, and prints commands that work', async () => {
    const { namespace: n, wire } = await chain();
    const { code, stdout } = await shell(`kubectl hold why widget wire -n ${n}`);
    expect(stdout).toBe(`Widget ${n}/wire is held. Deleting it would be refused, and queued.

Widget ${n}/wire
└─ held by Widget ${n}/bulb, through spec.needs (DeletionPolicy in-use)
   └─ held by Gadget ${n}/lamp, through spec.widgets[*] (DeletionPolicy in-use)

DeletionPolicy in-use says: Gadgets need it.

To delete it, end the hold and keep the holder:
  kubectl edit widget.example.com/bulb -n ${n}
  kubectl delete widget.example.com/wire -n ${n}
In Widget ${n}/bulb, take out the reference to Widget ${n}/wire.

Or wait for its holders to go:
  kubectl delete widget.example.com/wire -n ${n}
This is refused, and queued: the object goes when its last holder does.

Or override the hold:
  kubectl hold override widget.example.com/wire -n ${n} --reason TEXT
Its holders stay, and may stop working.

Or delete what holds it, which cannot be undone, in this order:
  kubectl delete gadget.example.com/lamp -n ${n}
  kubectl delete widget.example.com/bulb -n ${n}
  kubectl delete widget.example.com/wire -n ${n}
`);
    expect(code).toBe(1);
    expect(await shell(stdout.split('order:\n')[1])).toMatchObject({ code: 0 });
    expect(await cluster.get(wire)).toBeUndefined();
  });

  it('marks a cycle, and breaks it with one override', async () => {
    const { namespace, hen, egg } = await ring();
    const { holds, steps } = await ask(['why', 'widgets.v1.example.com/hen', '-n', namespace]);
    expect(holds.map(({ cycle }) => cycle)).toEqual([true, true]);
    expect(await shell(`${steps[0].command} --yes\n${steps[1].command}`)).toMatchObject({ code: 0 });
    expect([await cluster.get(hen), await cluster.get(egg)]).toEqual([undefined, undefined]);
  });

  it('shows a queued deletion, and keeps the cluster flags in its commands', async () => {
    const { namespace, bulb } = await chain();
    await cluster.delete(bulb);
    const { queued, steps } = await ask(['why', 'Widget/bulb', '-n', namespace, '--kubeconfig', cluster.kubeconfig]);
    expect(queued).toMatchObject({
      state: 'queued',
      user: 'admin',
      expires: recordOn(await cluster.get(bulb)).expires,
    });
    expect(steps.at(-1).command).toBe(
      `kubectl wait --for=delete widget.example.com/bulb -n ${namespace} --kubeconfig=${cluster.kubeconfig}`,
    );
  });

  it('shows a hold that only warns, and exits 0', async () => {
    await cluster.create(gadget('default', 'loud', [], { labels: { warned: 'true' } }));
    expect(await cluster.kubehold(['why', 'gadget/loud'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('held by a lock (DeletionPolicy warns) [Warn only]'),
    });
  });

  it('learns the excluded namespaces from the cluster', async () => {
    await cluster.create(gadget(await cluster.namespace({ name: 'spared' }), 'g', [], { labels: { locked: 'true' } }));
    expect(await cluster.kubehold(['why', 'gadget/g', '-n', 'spared'])).toMatchObject({
      code: 0,
      stdout: 'Nothing holds Gadget spared/g: Kubehold excludes its namespace.\n',
    });
  });

  it('never takes what the caller may not read for nothing', async () => {
    const { namespace } = await chain();
    const local = [rights(['widgets'], READ), rights(['usages'], READ, 'kubehold.io')];
    const blind = await userWith(cluster, namespace, 'blind', { local });
    const partial = await userWith(cluster, namespace, 'partial', {
      local,
      global: [rights(['*'], READ, 'kubehold.io')],
    });
    const why = (name, kubeconfig) => ask(['why', `widget/${name}`, '-n', namespace], { kubeconfig });
    expect(await why('bulb', blind)).toMatchObject({
      code: 2,
      state: 'unknown',
      notChecked: expect.arrayContaining(['deletionpolicies.kubehold.io: you may not list them']),
    });
    expect(await why('bulb', partial)).toMatchObject({
      code: 2,
      notChecked: [expect.stringMatching(/^DeletionPolicy in-use: gadgets.example.com is forbidden/)],
    });
    await cluster.ready(
      await cluster.create(usage(namespace, 'pin', { of: ref(widget(namespace, 'wire')), reason: 'x' })),
    );
    expect(await why('wire', blind)).toMatchObject({ code: 1, holds: [{ holder: { kind: 'Usage', name: 'pin' } }] });
  });

  it.each([
    [['widgit/x'], 'the cluster has no type "widgit"; did you mean widget?'],
    [['ns/defualt'], 'there is no Namespace defualt; did you mean default?'],
    [['secret', 'kubehold-tls'], 'there is no Secret default/kubehold-tls; did you mean -n kubehold-system?'],
  ])('helps with the mistake in %j', async (args, message) => {
    expect(await cluster.kubehold(['why', ...args])).toMatchObject({
      code: 2,
      stdout: '',
      stderr: `error: ${message}\n`,
    });
  });
});

describe('rbac', () => {
  it('makes a rule Ready by the command in its status, and until then the rule holds nothing', async () => {
    const namespace = await cluster.namespace();
    const mouse = await cluster.create({
      apiVersion: 'example.com/v1',
      kind: 'Mouse',
      metadata: { namespace, name: 'm' },
    });
    const pin = await cluster.create(usage(namespace, 'pin', { of: ref(mouse), reason: 'pet' }));
    const { message } = await until(() => cluster.condition(pin));
    const why = ['why', 'ms/m', '-n', namespace];
    expect(await ask(why)).toMatchObject({ code: 0, holds: [{ inForce: false, refuses: false }] });
    expect(await shell(message.slice(message.indexOf('kubectl get')))).toMatchObject({ code: 0, stderr: '' });
    await cluster.ready(pin);
    expect(await ask(why)).toMatchObject({ code: 1, holds: [{ inForce: true, refuses: true }] });
  });
});

describe('graph', () => {
  it('marks cycles in every format', async () => {
    const { namespace: n } = await ring();
    const [tree, mermaid, dot, yaml] = await Promise.all(
      [[], ['-o', 'mermaid'], ['-o', 'dot'], ['-o', 'yaml']].map(
        async (format) => (await cluster.kubehold(['graph', '-n', n, ...format])).stdout,
      ),
    );
    expect(tree).toBe(`Widget ${n}/egg
└─ held by Widget ${n}/hen, through spec.needs (DeletionPolicy in-use) [cycle]
   └─ held by Widget ${n}/egg, through spec.needs (DeletionPolicy in-use) [cycle]
`);
    expect(mermaid).toContain('n0 -->|"spec.needs, DeletionPolicy in-use, cycle"| n1');
    expect(dot).toContain('n1 -> n0 [label="spec.needs, DeletionPolicy in-use, cycle", color=red];');
    expect(parse(yaml).holds).toMatchObject([{ cycle: true }, { cycle: true }]);
  });

  it('keeps hostile text as text, in drawings and in commands', async () => {
    const name = `x"]; $(touch owned) '<b>\u001B[2J\u202E\\`;
    const apiVersion = 'rbac.authorization.k8s.io/v1';
    await cluster.grant([rights(['roles'], READ, 'rbac.authorization.k8s.io')]);
    const namespace = await cluster.namespace();
    const [role, held] = await cluster.apply([
      { apiVersion, kind: 'Role', metadata: { namespace, name } },
      widget(namespace, 'w'),
    ]);
    await cluster.ready(await cluster.create(usage(namespace, 'u', { of: ref(held), by: ref(role) })));
    const [mermaid, dot, yaml, why] = await Promise.all(
      [
        ['graph', '-o', 'mermaid'],
        ['graph', '-o', 'dot'],
        ['graph', '-o', 'yaml'],
        ['why', 'widget/w'],
      ].map(async (args) => (await cluster.kubehold([...args, '-n', namespace])).stdout),
    );
    for (const output of [mermaid, dot, yaml, why]) expect(output.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202E]/u);
    expect(mermaid).toMatch(/^ {2}n0\["Role [\w /#;-]+"\]$/m);
    expect(dot).toContain(String.raw`/x\"]; $(touch owned) '<b>\\u001b[2J\\u202e\\"];`);
    expect(parse(yaml).holds[0].holder.name).toBe(name);
    const script = `export LC_ALL=C.UTF-8\n${why.split('order:\n')[1]}\ntest ! -e owned`;
    expect(await shell(script)).toMatchObject({ code: 0 });
    expect(await cluster.get(role)).toBeUndefined();
  });
});

describe('queue and cancel', () => {
  it('lists a deletion, cancels it only when told to, and so saves the object', async () => {
    const { namespace, wire, bulb, lamp } = await chain();
    await cluster.delete(bulb);
    await cluster.delete(wire);
    const { stdout } = await cluster.kubehold(['queue', '-n', namespace]);
    expect(stdout).toMatch(
      new RegExp(`^Widget ${namespace}/bulb +admin +\\d+s +2[34]h +Gadget ${namespace}/lamp$`, 'm'),
    );

    const cancel = (args, options) => cluster.kubehold(['cancel', ...args, '-n', namespace], options);
    expect(await cancel(['widget/bulb'])).toMatchObject({ code: 2, stderr: expect.stringContaining('pass --yes') });
    expect(await cancel(['widget/bulb'], answering(''))).toMatchObject({ code: 1 });
    expect(await cancel(['--all', '--yes', '--dry-run'])).toMatchObject({ code: 0 });
    expect(recordOn(await cluster.get(bulb))).toBeDefined();

    expect(await cancel(['widget/bulb'], answering('y'))).toMatchObject({ code: 0 });
    expect(names((await ask(['queue', '-n', namespace])).deletions)).toEqual(['wire']);
    expect(await cancel(['--all', '--yes'])).toMatchObject({ code: 0 });
    await cluster.delete(lamp);
    for (const { metadata } of [await cluster.get(bulb), await cluster.get(wire)]) {
      expect([metadata.labels, metadata.annotations]).toEqual([undefined, undefined]);
    }
  });

  it('finishes its change, and keeps its exit code, when the reader of its output leaves', async () => {
    const { namespace, wire, bulb } = await chain();
    await cluster.delete(bulb);
    await cluster.delete(wire);
    expect((await shell(`kubectl hold cancel --all --yes -n ${namespace} | true`)).code).toBe(0);
    expect((await ask(['queue', '-n', namespace])).deletions).toEqual([]);
    expect((await shell(`kubectl hold cancel widget/nothing -n ${namespace} 2>&1 | true`)).code).toBe(2);
  });
});

describe('override', () => {
  const override = (namespace, flags, options) =>
    cluster.kubehold(['override', 'widget/bulb', '-n', namespace, '--reason', 'burnt out', ...flags], options);

  it('changes nothing in a dry run, and then deletes with the reason in the log', async () => {
    const { namespace, bulb } = await chain();
    expect((await override(namespace, ['--dry-run'])).stdout).toContain(`held by Gadget ${namespace}/lamp`);
    expect((await cluster.get(bulb)).metadata.resourceVersion).toBe(bulb.metadata.resourceVersion);
    expect(await override(namespace, ['--yes'])).toMatchObject({ code: 0 });
    expect(await cluster.get(bulb)).toBeUndefined();
    await until(() => JSON.stringify(server.logs).includes('burnt out'));
  });

  it.each([
    ['before it writes, if it can see the rule', [rights(['*'], READ, 'kubehold.io')], 'you need the RBAC verb'],
    ['from the webhook otherwise', [], 'lacks the verb "override"'],
  ])('learns of a missing right %s, and leaves nothing behind', async (_, global, message) => {
    const { namespace, bulb } = await chain();
    const kubeconfig = await userWith(cluster, namespace, 'dev', { local: [rights(['*'])], global });
    expect(await override(namespace, ['--yes'], { kubeconfig })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(message),
    });
    const { metadata } = await cluster.get(bulb);
    expect([metadata.labels, metadata.annotations]).toEqual([undefined, undefined]);
  });
});

describe('preview', () => {
  it('foretells exactly what then goes: owned, cleaned up, ended and queued', async () => {
    const { namespace, wire, bulb, lamp: plain } = await chain();
    const lamp = await cluster.patch(plain, { metadata: { labels: { cleaned: 'tidy' } } });
    const keeper = await cluster.create(configMap(namespace, 'keeper'));
    const others = await cluster.apply([
      configMap(namespace, 'owned', ownedBy(lamp)),
      configMap(namespace, 'shared', ownedBy(lamp, keeper)),
      configMap(namespace, 'notes', { labels: { gadget: 'lamp' } }),
      gadget(namespace, 'safe', [], { ...ownedBy(lamp), labels: { locked: 'true' } }),
      usage(namespace, 'uses', { of: ref(keeper), by: ref(lamp) }),
    ]);
    await cluster.ready(others.at(-1));
    await cluster.delete(bulb);
    await cluster.delete(wire);
    const { code, stdout } = await cluster.kubehold(['preview', 'gadget/lamp', '-n', namespace]);
    expect(stdout.replaceAll(`${namespace}/`, '')).toBe(`6 objects would be removed, and 1 would be left waiting.

Gadget lamp
├─ cleans up ConfigMap notes
├─ owns ConfigMap owned
├─ owns Gadget safe [refused for as long as it is held]
│  └─ held by a lock (DeletionPolicy locks)
├─ ends Usage uses
└─ sets off the queued deletion of Widget bulb
   └─ sets off the queued deletion of Widget wire
`);
    expect(code).toBe(0);
    const preview = (cascade) => ask(['preview', 'gadget/lamp', '-n', namespace, `--cascade=${cascade}`]);
    expect(names((await preview('orphan')).objects)).toEqual(['lamp', 'notes', 'uses', 'bulb', 'wire']);
    expect((await preview('foreground')).objects[0]).toMatchObject({
      outcome: 'terminating',
      waitsFor: [{ name: 'safe' }],
    });

    expect((await cluster.get(lamp)).metadata.resourceVersion).toBe(lamp.metadata.resourceVersion);
    await cluster.delete(lamp);
    const [owned, shared, notes, safe, uses] = others;
    for (const object of [lamp, owned, notes, uses, bulb, wire]) await cluster.gone(object);
    for (const object of [keeper, shared, safe]) expect(await cluster.get(object)).toBeDefined();
  });

  /** Compares the preview with the deletion itself. */
  async function expectToGo(requested, cascade, going, staying = []) {
    const { kind, metadata } = requested;
    const args = [kind, metadata.name, '-n', metadata.namespace, `--cascade=${cascade}`];
    const { objects, warnings } = await ask(['preview', ...args]);
    expect(warnings).toEqual([]);
    expect(names(objects.filter(({ outcome }) => outcome === 'removed')).sort()).toEqual(
      [requested, ...going].map((object) => object.metadata.name).sort(),
    );
    await cluster.kubectl(['delete', '--wait=false', ...args]);
    for (const object of [requested, ...going]) await cluster.gone(object);
    for (const object of staying) expect((await cluster.get(object)).metadata.deletionTimestamp).toBeUndefined();
  }

  it('follows earlier deletions that it unblocks', async () => {
    const namespace = await cluster.namespace();
    const [user, first, second] = await cluster.apply(
      ['user', 'first', 'second'].map((name) => configMap(namespace, name)),
    );
    const held = await cluster.apply([
      configMap(namespace, 'garbage', ownedBy(first)),
      configMap(namespace, 'awaited', ownedBy(second)),
    ]);
    const usages = await cluster.apply(
      held.map((of) => usage(namespace, `of-${of.metadata.name}`, { of: ref(of), by: ref(user) })),
    );
    await Promise.all(usages.map((each) => cluster.ready(each)));
    await cluster.delete(first);
    await cluster.kubectl(['delete', 'cm/second', '-n', namespace, '--cascade=foreground', '--wait=false']);
    const { objects } = await ask(['stuck', '-n', namespace]);
    expect(objects[0].finalizers[0].objects).toMatchObject([
      { object: { name: 'awaited' }, note: `held by ConfigMap ${namespace}/user (Usage ${namespace}/of-awaited)` },
    ]);
    await expectToGo(user, 'background', [second, ...held, ...usages]);
  });

  it('spares what a dependent orphans, and a queued object that its holder orphans', async () => {
    const namespace = await cluster.namespace();
    const top = await cluster.create(configMap(namespace, 'top'));
    const middle = await cluster.create(configMap(namespace, 'middle', { ...ownedBy(top), finalizers: ['orphan'] }));
    await expectToGo(top, 'background', [middle], [await cluster.create(configMap(namespace, 'low', ownedBy(middle)))]);

    const lamp = await cluster.create(gadget(namespace, 'lamp', ['bulb']));
    const bulb = await cluster.create(widget(namespace, 'bulb', ownedBy(lamp)));
    expect(await cluster.delete(bulb)).toMatchObject({ code: 409 });
    await expectToGo(lamp, 'orphan', [], [bulb]);
  });

  it('lets a user that owns its Usage go in the foreground', async () => {
    const namespace = await cluster.namespace();
    const [user, used] = await cluster.apply([configMap(namespace, 'user'), configMap(namespace, 'used')]);
    const uses = usage(namespace, 'uses', { of: ref(used), by: ref(user) });
    await cluster.ready(await cluster.create({ ...uses, metadata: { ...uses.metadata, ...ownedBy(user) } }));
    await expectToGo(user, 'foreground', [uses], [used]);
  });

  it('knows the namespaces that Kubernetes never deletes', async () => {
    for (const name of ['default', 'kube-public', 'kube-system']) {
      expect(await ask(['preview', `ns/${name}`])).toMatchObject({ code: 1, refused: true, objects: [] });
      expect(await cluster.delete(namespaceNamed(name))).toMatchObject({ code: 403 });
    }
  });

  it('takes a file in its order, and exits 1 on a refusal', async () => {
    const { namespace } = await chain();
    const [bulb, lamp] = [widget(undefined, 'bulb'), gadget(undefined, 'lamp')];
    const preview = (items) => ask(['preview', '-f', '-', '-n', namespace], { input: JSON.stringify(items) });
    expect(await preview([lamp, bulb])).toMatchObject({ code: 0, refused: false });
    expect(await preview([bulb, lamp])).toMatchObject({
      code: 1,
      objects: [{ refused: true, outcome: 'removed' }, {}],
    });
    expect(await preview([bulb])).toMatchObject({ code: 1, objects: [{ refused: true, outcome: 'held' }] });
  });

  it('empties a namespace, cycle and all, unless something in it is locked', async () => {
    const { namespace } = await ring();
    const { code, objects } = await ask(['preview', `ns/${namespace}`]);
    expect(names(objects)).toEqual(expect.arrayContaining([namespace, 'default', 'hen', 'egg']));
    expect([code, ...new Set(objects.map(({ outcome }) => outcome))]).toEqual([0, 'removed']);
    await cluster.create(gadget(namespace, 'safe', [], { labels: { locked: 'true' } }));
    expect(await ask(['preview', `ns/${namespace}`])).toMatchObject({
      code: 1,
      objects: [{ holds: [{ object: { name: 'safe' } }] }],
    });
    expect(await cluster.delete(namespaceNamed(namespace))).toMatchObject({ code: 409 });
  });

  it("lists a CRD's objects", async () => {
    await cluster.installCrds(crd('Sprocket'));
    await cluster.create({ apiVersion: 'example.com/v1', kind: 'Sprocket', metadata: { name: 's' } });
    const { objects } = await ask(['preview', 'crd/sprockets.example.com']);
    expect(objects).toMatchObject([
      { outcome: 'removed' },
      { object: { name: 's' }, cause: 'crd', outcome: 'removed' },
    ]);
  });
});

it.each(['graph', 'queue', 'stuck', 'cancel --all', 'preview -f -'])(
  '%s gives no all-clear for a typo',
  async (line) => {
    const input = JSON.stringify(configMap(undefined, 'kube-root-ca.crt'));
    expect(await cluster.kubehold([...line.split(' '), '-n', 'defualt'], { input })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/no Namespace defualt; did you mean default|is defualt the right namespace/),
    });
  },
);

describe('the same cluster and user as kubectl', () => {
  it('impersonates, repeats that in commands to copy, and names the context before a change', async () => {
    const { namespace, bulb } = await chain();
    await cluster.delete(bulb);
    const as = ['--as=ann', '--as-group=system:masters', '--as-group=ops'];
    const object = ['widget/bulb', '-n', namespace];
    expect(await cluster.kubehold(['why', ...object, '--as', 'ann'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('User "ann" cannot get'),
    });
    const { steps } = await ask(['why', ...object, ...as]);
    expect(steps[0].command).toBe(`kubectl delete gadget.example.com/lamp -n ${namespace} ${as.join(' ')}`);

    const where = `context sandbox (${cluster.plane.url}) as ann`;
    const cancel = (flags, options) => cluster.kubehold(['cancel', ...object, ...as, ...flags], options);
    expect((await cancel([])).stderr).toContain(`nothing was changed in ${where}`);
    expect((await cancel([], answering('n'))).stderr).toContain(`In ${where}: Cancel 1 queued deletion? [y/N]`);
    expect((await cancel(['--dry-run'])).stdout).toContain(`In ${where}.\nDry run`);
    expect((await cancel(['--yes'])).stdout).toContain(`In ${where}.\nCancelled`);
  });
});

// Last, since it leaves the cluster with no server and no webhook.
describe('with the server down', () => {
  it('still answers, names what a cleanup has left, and says when the webhook is gone', async () => {
    const { namespace, lamp } = await chain();
    await cluster.patch(lamp, { metadata: { labels: { cleaned: 'tidy' } } });
    await cluster.create(configMap(namespace, 'notes', { labels: { gadget: 'lamp' } }));
    await server.stop();
    await cluster.delete(lamp);
    const { objects } = await ask(['stuck', '-n', namespace]);
    expect(objects[0].finalizers).toMatchObject([
      {
        name: 'example.com/tidy',
        owner: 'Kubehold, for FinalizerPolicy tidy',
        objects: [{ object: { name: 'notes' } }],
      },
    ]);
    const why = ['why', 'widget/bulb', '-n', namespace];
    expect(await ask(why)).toMatchObject({ code: 1, warnings: [expect.stringContaining('no replica')] });
    await cluster.kubectl(['delete', 'validatingwebhookconfiguration', 'kubehold']);
    expect((await ask(why)).warnings).toEqual([expect.stringContaining('is missing')]);
  });
});
