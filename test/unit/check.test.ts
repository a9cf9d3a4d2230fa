import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { afterAll, describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { packageFile } from '../../src/sandbox/package-files.ts';
import { Workspace } from '../../src/sandbox/workspace.ts';
import { kubehold } from '../support/cli.ts';
import { cleanupPolicy } from '../support/commands.ts';
import { crd } from '../support/crds.ts';
import { secretPolicy } from '../support/deploys.ts';
import { deletionPolicy, GADGET, READ, usage, WIDGET } from '../support/widgets.ts';

const workspace = new Workspace();
afterAll(() => workspace.close());

const yamlOf = (...objects) => objects.map((object) => stringify(object)).join('---\n');
const piped = (args, input) => kubehold([...args, '-f', '-'], { input });
const SECRET = { apiVersion: 'v1', kind: 'Secret' };

const POLICY = `apiVersion: kubehold.io/v1alpha1
kind: DeletionPolicy
metadata:
  name: in-use
spec:
  target: {apiVersion: v1, kind: Secret}
  referencedBy:
    - apiVersion: networking.k8s.io/v1
      kind: Ingress
      paths: ["spec.tls[*].secretName"]
  replay: {}
`;

const RENDERED = `---
# Source: shop/templates/secret.yaml
apiVersion: v1
kind: Secret
metadata:
  name: tls
  labels:
---
# Source: shop/templates/empty.yaml
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec: {tls: [{secretName: tls}]}
---
apiVersion: v1
kind: Secret
metadata: {name: tls, namespace: other}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
---
apiVersion: kubehold.io/v1alpha1
kind: Usage
metadata: {name: keep}
spec:
  of: {apiVersion: storage.k8s.io/v1, kind: StorageClass, resourceRef: {name: fast}}
  reason: shared
`;

describe.concurrent('check', () => {
  it('accepts every preset', async () => {
    expect(await kubehold(['check', '-f', packageFile('manifests/presets')])).toMatchObject({ code: 0, stderr: '' });
  });

  it.each(['SHOP', ' shop '])('warns of the namespace "%s", which would silently hold nothing', async (namespace) => {
    const secret = { ...SECRET, metadata: { name: 'tls', namespace } };
    const { code, stdout, stderr } = await piped(['check'], `${POLICY}---\n${yamlOf(secret)}`);
    expect(code).toBe(0);
    expect(stdout + stderr).toContain(`<stdin>:17:3: "${namespace}" cannot be the name of a namespace`);
  });

  it('shows what would be held in rendered templates, with a policy saved by PowerShell', async () => {
    const file = workspace.path('utf16.yaml');
    writeFileSync(file, `\uFEFF${POLICY.replaceAll('\n', '\r\n')}`, 'utf16le');
    expect(await kubehold(['check', '-f', file, '--objects', '-', '-n', 'shop'], { input: RENDERED })).toEqual({
      code: 0,
      stderr: '',
      stdout: `2 policies and Usages are valid.
2 of 4 objects would be held.

Secret shop/tls
└─ held by Ingress shop/web, through spec.tls[*].secretName (DeletionPolicy in-use)

StorageClass fast
└─ held by Usage shop/keep
`,
    });
  });

  it('does not pass an object in another version as free', async () => {
    const input = POLICY + RENDERED.replace('networking.k8s.io/v1', 'networking.k8s.io/v1beta1');
    const { code, stdout } = await piped(['check', '--objects', '-', '-o', 'json'], input);
    expect(JSON.parse(stdout).notChecked).toContainEqual(expect.stringMatching(/default\/tls.*v1beta1/));
    expect(code).toBe(2);
  });

  it('does not pass over an object whose kind is mistyped', async () => {
    expect(await piped(['check', '--objects', '-'], POLICY + RENDERED.replace('Ingress', 'ingress'))).toMatchObject({
      code: 2,
      stderr: 'error: <stdin>:23:1: no rule names the kind ingress; did you mean Ingress?\n',
    });
  });

  it('reports every faulty rule, each with its place and the nearest name', async () => {
    const widgets = crd('Gadget');
    const spec = { type: 'object', properties: { widgets: { type: 'string' } } };
    widgets.spec.versions[0].schema.openAPIV3Schema = { type: 'object', properties: { spec } };
    const slips = [
      ['referencedBy', 'referencedBi'],
      ['kind: DeletionPolicy', 'kind: DeletionPolicey'],
      ['kubehold.io', 'kubhold.io'],
      ['kind: Ingress', 'kind: Ingres'],
      ['spec:', 'specs:'],
    ].map(([right, wrong], index) => POLICY.replace(right, wrong).replace('in-use', `p${index}`));
    const others = yamlOf(
      widgets,
      deletionPolicy('dead', { target: WIDGET, referencedBy: [{ ...GADGET, paths: ['spec.widgtes'] }] }),
      cleanupPolicy('first', 'Wait'),
      cleanupPolicy('second', 'Wait', { finalizer: 'example.com/first' }),
      usage(undefined, 'wide', { of: { ...SECRET, resourceRef: { name: 's' } }, reason: 'x' }),
    );
    const { code, stdout } = await piped(['check'], [...slips, others].join('---\n'));
    expect(stdout.split('\n')).toEqual([
      '<stdin>:7:3: DeletionPolicy p0: spec.referencedBi: unknown field; did you mean referencedBy?',
      '<stdin>:14:1: DeletionPolicey p1: kind: unknown kind; did you mean DeletionPolicy?',
      '<stdin>:25:1: DeletionPolicy p2: apiVersion: must be kubehold.io/v1alpha1',
      '<stdin>:53:1: DeletionPolicy p4: specs: unknown field; did you mean spec?',
      expect.stringMatching(/^<stdin>:45:7: DeletionPolicy p3: .* did you mean Ingress\?$/),
      expect.stringMatching(/dead: .* Did you mean .*widgets\?$/),
      expect.stringContaining('second: FinalizerPolicy first claims the same finalizer'),
      expect.stringContaining('wide: spec.of: Secret is namespaced'),
      '8 problems.',
      '',
      'Warning: <stdin>:92:5: no CRD here defines Widget; did you mean Gadget?',
      '',
    ]);
    expect(code).toBe(1);
  });

  it.each(['check', 'rbac'])('%s refuses input with no rule', async (command) => {
    expect(await piped([command], yamlOf({ ...SECRET, metadata: { name: 's' } }))).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(/^error: the input has no policy and no Usage[^\n]*\n$/),
    });
  });
});

describe.concurrent('rbac', () => {
  const roleFor = async (input, ...flags) => parse((await piped(['rbac', ...flags], input)).stdout);

  it('grants the least, and delete on holders only for teardown', async () => {
    const [least, teardown] = await Promise.all([roleFor(POLICY), roleFor(POLICY, '--teardown')]);
    expect(least.metadata.labels).toEqual({ 'kubehold.io/aggregate-to-kubehold': 'true' });
    expect(least.rules).toEqual([
      { apiGroups: [''], resources: ['secrets'], verbs: [...READ, 'patch', 'delete'] },
      { apiGroups: ['networking.k8s.io'], resources: ['ingresses'], verbs: READ },
    ]);
    expect(teardown.rules[1].verbs).toEqual([...READ, 'delete']);
  });

  it('grants no delete for teardown on what Kubehold only looks up', async () => {
    const policy = secretPolicy('p', { owners: [{ apiVersion: 'apps/v1', kind: 'Deployment' }] });
    const { rules } = await roleFor(yamlOf(policy), '--teardown');
    const owner = rules.find(({ resources }) => resources.includes('jobs'));
    expect(owner.verbs).toEqual(['get']);
  });

  it('grants what a restore needs, and the revisions of a StatefulSet', async () => {
    expect((await roleFor(yamlOf(secretPolicy('p', { enforcement: 'Restore' })))).rules).toEqual(
      expect.arrayContaining([
        { apiGroups: [''], resources: ['secrets'], verbs: [...READ, 'create', 'patch', 'delete'] },
        { apiGroups: ['apps'], resources: ['controllerrevisions'], verbs: ['get'] },
      ]),
    );
  });

  it('takes a plural from a CRD, flags a guess, and names roles apart', async () => {
    const lock = (name) => deletionPolicy(name, { target: { ...WIDGET, kind: 'Mouse' }, locked: true });
    const [known, guessed] = await Promise.all([
      piped(['rbac'], yamlOf(lock('a.b'), crd('Mouse', { names: { plural: 'mice' } }))),
      piped(['rbac'], yamlOf(lock('a-b'))),
    ]);
    expect([parse(known.stdout).rules[0].resources, known.stderr]).toEqual([['mice'], '']);
    expect(guessed.stdout).toContain('# "mouses" is a guess');
    expect(guessed.stderr).toContain('"mouses" is a guess');
    expect(parse(known.stdout).metadata.name).not.toBe(parse(guessed.stdout).metadata.name);
  });
});

describe.concurrent('every command', () => {
  it.each('why preview graph queue cancel override stuck release check rbac uninstall'.split(' '))(
    '%s has an example in its help',
    async (command) => {
      expect((await kubehold([command, '--help'])).stdout).toMatch(
        new RegExp(`Example:\n  kube\\w+( hold)? ${command} `),
      );
    },
  );

  it('names a server that cannot be reached, in one line', async () => {
    const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const url = `https://127.0.0.1:${server.address().port}`;
    const file = workspace.path('dead.kubeconfig');
    const contexts = [{ name: 'c', context: { cluster: 'c' } }];
    writeFileSync(
      file,
      stringify({ clusters: [{ name: 'c', cluster: { server: url } }], contexts, 'current-context': 'c' }),
    );
    const { code, stderr } = await kubehold(['why', 'cm/x', '--kubeconfig', file]).finally(() => server.close());
    expect(stderr).toMatch(new RegExp(`^error: cannot reach the API server at ${url}: [^\n]*\n$`));
    expect(code).toBe(2);
  });
});
