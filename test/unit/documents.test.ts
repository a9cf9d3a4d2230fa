import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { stringifyJson } from '../../src/kube/json.ts';
import { readDocuments } from '../../src/manifests/documents.ts';
import { DocumentError } from '../../src/manifests/source-text.ts';
import { asStored } from '../../src/manifests/stored.ts';
import { MAX_YAML_CHARACTERS, MAX_YAML_ENTRIES } from '../../src/manifests/yaml-values.ts';

const object = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
const yaml = (name: string) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n`;
const json = (name: string) => JSON.stringify(object(name));
const read = (content: string | Uint8Array) => readDocuments(['-'], Readable.from([Buffer.from(content)]));
const objectsIn = async (content: string | Uint8Array) => (await read(content)).map((document) => document.object);

describe('forms of a file', () => {
  const clean = `${yaml('a')}---\n${yaml('é')}`;
  const both = [object('a'), object('é')];

  test.each([
    ['clean', clean],
    ['a BOM', `\uFEFF${clean}`],
    ['a BOM in each joined file', `\uFEFF${yaml('a')}---\n\uFEFF${yaml('é')}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['UTF-16 LE', Buffer.from(`\uFEFF${clean}`, 'utf16le')],
    ['UTF-16 BE', Buffer.from(`\uFEFF${clean}`, 'utf16le').swap16()],
    ['empty documents', `%YAML 1.1\n---\n# Source: x\n---\n${yaml('a')}...\n---\n--- # next\n${yaml('é')}---`],
    ['concatenated JSON', `${json('a')}${json('é')}\n`],
    ['JSON documents in YAML', `${json('a')}\n---\n${json('é')}`],
    ['a JSON array', JSON.stringify(both, null, '\t')],
    ['a List', stringify({ apiVersion: 'v1', items: both, kind: 'List', metadata: { resourceVersion: '' } })],
    ['an empty List', `kind: List\nitems:\n---\n${clean}`],
    ['a typed list', 'apiVersion: v1\nkind: ConfigMapList\nitems: [metadata: {name: a}, metadata: {name: é}]'],
    ['anchors', `kind: List\nitems:\n- &a ${json('a')}\n- <<: *a\n  metadata: {name: é}`],
  ])('%s', async (_name, content) => {
    expect(await objectsIn(content)).toEqual(both);
  });

  test('a byte that is not UTF-8 reads as in kubectl', async () => {
    expect(await objectsIn(Buffer.from(yaml('aéb'), 'latin1'))).toEqual([object('a\uFFFDb')]);
  });

  test('a named object whose kind ends in List is no list', async () => {
    const allowList = { ...object('a'), kind: 'AllowList', items: ['x'] };
    expect(await objectsIn(stringify(allowList))).toEqual([allowList]);
  });

  test.each([
    ['[yes, On, y, N, off, "yes", yEs, ~, Null]', [true, true, true, false, false, 'yes', 'yEs', null, null]],
    ['[0644, 0o17, -0x1F, 0b11, 1_000, 089, 1e3, .5, 1.10]', [420, 15, -31, 3, 1000, 89, 1000, 0.5, 1.1]],
    ['[2024-01-02, 2024-01-02T03:04:05Z, 12:30, 1.2.3]', ['2024-01-02', '2024-01-02T03:04:05Z', '12:30', '1.2.3']],
    ['[123e456, 1e-3, 0_7, +1, 1., e3, ., _1]', ['123e456', 0.001, 7, 1, 1, 'e3', '.', '_1']],
    ['[!!str 1, !!int "2", !!binary aGk=, !other 3]', ['1', 2, 'hi', '3']],
    ['{on: a, 010: b, "<<": c}', { true: 'a', 8: 'b', '<<': 'c' }],
    ['{a: 0, <<: [{a: 1, b: 1, c: 1}, {b: 2, d: 2}], c: 3}', { a: 1, b: 1, c: 3, d: 2 }],
    ['[\n"a",\nb\n]\nnext: |\n  c', ['a', 'b']],
    ['\n  a: {\n  b: [\n1]\n}\n  c:\n  - |\n    d\n  - e\n    f', { a: { b: [1] }, c: ['d\n', 'e f'] }],
    [`\n  a: '{\n    "b": 1\n}'\n  "c": |\n    d\n  e: "f\n  g"`, { a: '{ "b": 1 }', c: 'd\n', e: 'f g' }],
    ['["a"#b\n]#c', ['a']],
    ['{__proto__: {a: 1}}', JSON.parse('{"__proto__": {"a": 1}}')],
  ])('%s reads as in kubectl', async (text, expected) => {
    expect((await objectsIn(`${yaml('a')}value: ${text}`))[0].value).toEqual(expected);
  });

  test.each([
    `${yaml('a')}value: {id: 9007199254740993, ids: [0x20000000000001], none: null}`,
    `${yaml('a')}base: &base {id: &id 9007199254740993}\nvalue: {<<: *base, ids: [*id]}`,
    `${json('a').slice(0, -1)}, "value": {"id": 9007199254740993, "ids": [9007199254740993]}}`,
  ])('an integer past 2^53 is stored with all its digits (%#)', async (text) => {
    const [document] = await read(text);
    expect(stringifyJson(asStored(document).value)).toBe('{"id":9007199254740993,"ids":[9007199254740993]}');
  });

  test('any JSON value survives being written as JSON or as YAML', async () => {
    await fc.assert(
      fc.asyncProperty(fc.json({ maxDepth: 4 }), async (text) => {
        const written = { ...object('a'), value: JSON.parse(text) };
        expect(await objectsIn(JSON.stringify(written, null, 1))).toEqual([written]);
        expect(await objectsIn(stringify(written, { defaultStringType: 'QUOTE_DOUBLE' }))).toEqual([written]);
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});

describe('places', () => {
  test.each([
    [`${yaml('a')}---\n# note\n${yaml('b')}list:\n- x\n- k: v\n`, ['7:1', '10:3', '9:1', '13:3']],
    [
      `${json('a')}\n{"apiVersion": "v1", "kind": "A",\n "metadata": {"name": "b"},\n "list": [1, {"k": 2}]}`,
      ['2:1', '3:15', '3:2', '4:15'],
    ],
    [
      `kind: List\nitems:\n- ${json('a')}\n- apiVersion: v1\n  kind: A\n  metadata:\n    name: b`,
      ['4:3', '7:5', '6:3', '4:3'],
    ],
    [`${yaml('a')}---\nlist: [1,\n{k: "v\n"}]\n${yaml('b')}`, ['6:1', '12:3', '11:1', '7:2']],
  ])('fields are located %#', async (content, places) => {
    const [, document] = await read(content);
    const paths = [[], ['metadata', 'name'], ['metadata', 'nope', 'name'], ['list', 1, 'k']];
    expect(paths.map((path) => document.locate(path))).toEqual(places.map((place) => `<stdin>:${place}`));
  });

  const laughs = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`);

  test.each([
    [`${yaml('a')}${yaml('b')}`, /:5:1: the key "apiVersion" appears twice/],
    ['{"a": 1,\n "\\u0061": 2}', /:2:2: the key "a" appears twice/],
    ['{"a": 1\n "b": 2}', /:2:2: not valid JSON: comma expected/],
    ['{"a": [', /:1:8: not valid JSON: close bracket expected/],
    ['a:\n\tb: c', /:2:1: .*Tabs/],
    ['{"a": 1,}\n{}', /:1:9: not valid JSON: property name expected/],
    ['// note\n{"a": 1}', /:1:1: not valid JSON: .*comment/],
    ['```yaml\na: b\n```', /:1:1: .*Markdown fence/],
    ['a:\u00A0b\nc: d', /:1:1: .*no-break space/],
    ['a:\n\u00A0\u00A0b: c', /:2:1: .*no-break space/],
    ['a: 1\n---\nb: "c\nd: "e"\nf: g', /:3:6: not valid YAML: Missing closing/],
    ['a: [b\nc: d\ne: f', /:2:1: not valid YAML/],
    ['a: b: c', /:1:4: not valid YAML/],
    ['a: {{ .Values.a }}', /:1:5: .*template/],
    ['a: &a [*a]', /:1:8: no anchor &a/],
    ['a: .inf', /:1:4: .*quote it/],
    ['a: {<<: 1}', /:1:5: a merge key/],
    ['just words', /:1:1: expected a Kubernetes object/],
    ['kind: List', /needs a list named items/],
    ['kind: A\napiversion: v1', /:2:1: the object has no apiVersion; change "apiversion"/],
    ['apiVersion: v1\nkind: A', /:1:1: the object has no metadata.name/],
    [yaml('no'), /:4:3: metadata.name must be a string, but reads as a boolean/],
    [`${yaml('a')}  labels: {"v\\e": 1.0}`, /:5:12: metadata.labels.v\? must be a string/],
    [Buffer.from(yaml('a'), 'utf16le'), /:1:2: .*save the file as plain UTF-8/],
    [`${yaml('a')}\0`, /:5:1: a control character/],
    [`a0: &a0 x\n${laughs.join('\n')}`, /aliases expand to more than/],
    ['['.repeat(100_000), /nested more than/],
    [`a: ${'['.repeat(100_000)}`, /nested more than/],
    ['- '.repeat(100_000), /nested more than/],
    [`a: b\n${'\n'.repeat(MAX_YAML_ENTRIES)}`, /limited to 400000 lines/],
    ['#'.repeat(MAX_YAML_CHARACTERS + 1), /limited to 16 MiB/],
  ])('refusal %#', async (content, message) => {
    const error = await read(content).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(DocumentError);
    expect(error.message).toMatch(message);
  });

  test('endless input is refused at the size limit', async () => {
    const chunk = Buffer.alloc(2 ** 20);
    async function* endless() {
      for (;;) yield chunk;
    }
    await expect(readDocuments(['-'], endless())).rejects.toThrow(/limit of 128 MiB/);
  });

  test('any damage gives objects or a one-line error with a place', async () => {
    const sample = fc.constantFrom(`${yaml('&n a')}list:\n- *n\n- {b: "c"}\n`, `${json('a')}\n[${json('b')}]`);
    const noise = fc.string({ unit: fc.constantFrom(...'{}[]:,"\'\\&*!|>-?#%\n\t 1a'.split('')), maxLength: 4 });
    await fc.assert(
      fc.asyncProperty(sample, fc.nat(130), fc.nat(3), noise, (text, at, cut, inserted) =>
        read(text.slice(0, at) + inserted + text.slice(at + cut)).then(
          (documents) => documents.every((document) => /^<stdin>:\d+:\d+$/.test(document.locate(['list', 1, 'b']))),
          (error) => error instanceof DocumentError && /^<stdin>:[1-9]\d*:[1-9]\d*: .+$/.test(error.message),
        ),
      ),
      { seed: 2, numRuns: 1500 },
    );
  });
});

describe('folders', () => {
  async function folderWith(files: Record<string, string>, links: Record<string, string> = {}) {
    const folder = await mkdtemp(join(tmpdir(), 'kubehold-documents-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    for (const [name, content] of Object.entries(files)) {
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await writeFile(join(folder, name), content);
    }
    for (const [name, target] of Object.entries(links)) await symlink(target, join(folder, name));
    return folder;
  }

  test('manifests are read once and in order, and other files are passed over', async () => {
    const folder = await folderWith(
      {
        'b/deep.JSON': json('b'),
        'a.YML': yaml('a'),
        '..2024_01_02/c.yaml': yaml('c'),
        'README.md': '{ not: [yaml',
        '._a.yaml': '\0\x05',
        '.vscode/settings.json': '{ // comment\n}',
        'empty.yaml': '',
        'values.yaml': 'kind: Deployment\nreplicas: 2',
        'Chart.yaml': 'apiVersion: v2\nname: chart',
        'kustomization.yaml': 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization',
        'kubeconfig.yaml': 'apiVersion: v1\nkind: Config',
        'package.json': '{"name": "x"}',
      },
      { '..data': '..2024_01_02', 'c.yaml': '..data/c.yaml', 'b/up': '..', 'same.yaml': 'a.YML', self: 'self' },
    );
    const documents = await readDocuments([folder, join(folder, 'a.YML')]);
    expect(documents.map(({ file }) => relative(folder, file))).toEqual(['a.YML', 'b/deep.JSON', 'c.yaml']);
    await expect(readDocuments([folder, join(folder, 'values.yaml')])).rejects.toThrow(/values.yaml:1:1: /);
  });

  test.each([
    ['broken', 'a: [', /x.yaml:1:\d+: not valid YAML/],
    ['without a kind', 'apiVersion: v1\nmetadata: {name: a}', /x.yaml:1:1: the object has no kind/],
    ['without metadata', 'apiVersion: v1\nkind: ConfigMap', /no metadata.name/],
    ['cut in two', `${yaml('a')}---\ndata: {}`, /x.yaml:6:1: the object has no kind/],
  ])('a file that is %s is an error', async (_name, content, message) => {
    await expect(readDocuments([await folderWith({ 'x.yaml': content })])).rejects.toThrow(message);
  });

  test('a missing path and a dangling link to a manifest are errors', async () => {
    const folder = await folderWith({}, { 'x.yaml': 'gone.yaml' });
    await expect(readDocuments([join(folder, 'nope')])).rejects.toThrow(/nope: no such file or folder/);
    await expect(readDocuments([folder])).rejects.toThrow(/x.yaml: no such file or folder/);
  });
});
