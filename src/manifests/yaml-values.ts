import {
  Composer,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  Parser,
  type Document,
  type ParsedNode,
  type ScalarTag,
  type Tags,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import type { FieldPath } from '../api/validation.ts';
import { exactValue, setInteger } from '../kube/json.ts';
import { isRecord } from '../kube/objects.ts';
import { MAX_NESTING, TOO_DEEP, type ParsedValue, type SourceText } from './source-text.ts';

type Entry = [key: string, value: unknown];

/** The parser reads about 1 MB a second. */
export const MAX_YAML_CHARACTERS = 16 * 1024 * 1024;

/** Lines and commas in one document. Each can begin an entry, which takes the parser about 2 KB until the document ends. */
export const MAX_YAML_ENTRIES = 400_000;

/** Values that the aliases of one file may expand to: a block of 100 values used 2,500 times. */
const MAX_ALIAS_VALUES = 250_000;

/** A long string counts as several values, since each copy of it is written out in full. */
const CHARACTERS_PER_VALUE = 100;

const NO_BREAK_SPACE = 'this line has a no-break space, as text copied from a web page does; use ordinary spaces';

/** kubectl reads YAML 1.1 (`yes`, `0644`, `1_000`), but dates and `12:30` stay strings, and `1e3` is a number. */
const KUBECTL_TAGS: Tags = [
  'null',
  tag('bool', /^(?:y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/, () => true),
  tag('bool', /^(?:n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/, () => false),
  tag('int', /^[-+]?(?:0x[\da-f_]{1,16}|0b[01_]+|0o?[0-7_]{1,22}|[1-9][\d_]*)$/i, numberOf),
  tag('float', /^[-+]?(?:\.\d[\d_]*|\d[\d_]*(?:\.[\d_]*)?)(?:e[-+]?\d+)?$/i, numberOf),
  tag('float', /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/, (text, onError) =>
    onError(`${text} is not a number that Kubernetes can store; quote it`),
  ),
  { tag: 'tag:yaml.org,2002:binary', resolve: (text: string) => Buffer.from(text, 'base64').toString() },
];

const OPTIONS = {
  schema: 'failsafe',
  customTags: KUBECTL_TAGS,
  resolveKnownTags: false,
  merge: false,
  // kubectl asks for no space before a comment.
  strict: false,
  // The library's own check takes quadratic time.
  uniqueKeys: false,
};

function tag(name: string, test: RegExp, resolve: ScalarTag['resolve']): ScalarTag {
  return { tag: `tag:yaml.org,2002:${name}`, default: true, test, resolve };
}

/** What overflows, such as the commit `123e456`, stays a string. */
function numberOf(text: string): number | bigint | string {
  const digits = text.replace(/^[-+]|_/g, '').replace(/^0(?=[0-7]+$)/, '0o');
  const magnitude = Number(digits);
  if (!Number.isFinite(magnitude)) return text;
  if (magnitude >= 2 ** 53 && /^(\d+$|0[xob])/i.test(digits)) return BigInt(digits) * (text.startsWith('-') ? -1n : 1n);
  return text.startsWith('-') ? 0 - magnitude : magnitude;
}

/** Each document of a YAML stream; an empty one gives null. */
export function parseYamlValues(source: SourceText): ParsedValue[] {
  checkSizeAndCharacters(source);
  const valueOf = converter(source);
  return Array.from(documentsIn(source, kubectlLexer(), 0), ({ errors: [found], contents, range: [start, , end] }) => {
    if (found) {
      // The library's own lexer stops where a quote or a bracket was left open, which is the line to show.
      const [strict] = documentsIn(source, new Lexer(), start, end);
      const error = strict?.errors[0] ?? found;
      source.fail(error.pos[0], `not valid YAML: ${causeOf(error, source.text)}`);
    }
    return { value: valueOf(contents), offsetOf: locator(source, start, end) };
  });
}

/**
 * kubectl lets what is in brackets or quotes go on at any indentation. The library has no option for that, so this
 * leans on the inside of its lexer. The package is pinned, and both steps have a test.
 */
function kubectlLexer(): Lexer {
  const lexer = new Lexer();
  const steps = ['parseFlowCollection', 'parseQuotedScalar'] as const;
  const inside = lexer as unknown as Record<(typeof steps)[number], () => unknown> & { indentNext: number };
  for (const step of steps) {
    const parse = inside[step].bind(lexer);
    inside[step] = () => {
      inside.indentNext = 0;
      return parse();
    };
  }
  return lexer;
}

/** Those from the line that has `start`, one at a time. Their places count from the beginning of the file. */
function* documentsIn(source: SourceText, lexer: Lexer, start: number, end?: number): Generator<Document.Parsed> {
  const [parser, composer] = [new Parser(), new Composer(OPTIONS)];
  parser.offset = source.text.slice(0, start).lastIndexOf('\n') + 1;
  for (const lexeme of lexer.lex(source.text.slice(parser.offset, end))) {
    for (const token of parser.next(lexeme)) yield* composer.next(token);
    if (parser.stack.length > MAX_NESTING) source.fail(parser.offset, TOO_DEEP);
  }
  yield* composer.compose(parser.end());
}

function causeOf({ pos: [start, end], message }: YAMLError, text: string): string {
  if (text.startsWith('```', start)) return 'remove the Markdown fence (```) around the text';
  if (text.slice(start, end).includes('\u00A0')) return NO_BREAK_SPACE;
  // What follows a colon is quoted from the file, which may hold a Secret.
  return message.replace(/: .*/s, '');
}

function checkSizeAndCharacters(source: SourceText): void {
  if (source.text.length > MAX_YAML_CHARACTERS) {
    source.fail(0, `YAML is limited to ${MAX_YAML_CHARACTERS / 2 ** 20} MiB a file; split it, or use JSON`);
  }
  let entries = 0;
  // oxlint-disable-next-line no-control-regex -- YAML forbids these, but the library lets them through
  for (const { 0: mark, 1: control, index } of source.text.matchAll(/\n---(?=\s)|[\n,]|([\0-\x08\x0b-\x1f])/g)) {
    if (control) source.fail(index, 'a control character is not allowed; save the file as plain UTF-8 text');
    entries = mark.length > 1 ? 0 : entries + 1;
    if (entries > MAX_YAML_ENTRIES) {
      source.fail(index, `one YAML document is limited to ${MAX_YAML_ENTRIES} lines and commas; split it, or use JSON`);
    }
  }
}

/** Parses the one document again when asked, so that no syntax tree is kept for documents without a fault. */
function locator(source: SourceText, start: number, end: number): ParsedValue['offsetOf'] {
  let document: Document.Parsed | undefined;
  return (fieldPath) => {
    if (!document) [document] = documentsIn(source, kubectlLexer(), start, end);
    return offsetIn(document?.contents, fieldPath) ?? document?.contents?.range[0] ?? start;
  };
}

function offsetIn(node: ParsedNode | null | undefined, [key, ...rest]: FieldPath): number | undefined {
  if (key === undefined) return undefined;
  if (isSeq(node)) return offsetIn(node.items[Number(key)], rest) ?? node.items[Number(key)]?.range[0];
  const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.source === String(key)) : null;
  return pair ? (offsetIn(pair.value, rest) ?? pair.key.range[0]) : undefined;
}

/**
 * Not the library's `toJS`, which merges in another order than kubectl, takes quadratic time over aliases, and limits
 * how often they are used instead of what they expand to.
 */
function converter(source: SourceText): (root: ParsedNode | null) => unknown {
  const anchors = new Map<string, { value: unknown; size: number }>();
  let seen = 0;
  let copied = 0;

  function fail(node: ParsedNode, problem: string): never {
    return source.fail(node.range[0], problem);
  }

  function valueOf(node: ParsedNode | null): unknown {
    if (node === null) return null;
    if (isAlias(node)) {
      const anchored = anchors.get(node.source);
      if (!anchored) fail(node, `no anchor &${node.source} ends before this alias; quote a value that starts with *`);
      seen += anchored.size;
      copied += anchored.size;
      if (copied > MAX_ALIAS_VALUES) fail(node, `aliases expand to more than the limit of ${MAX_ALIAS_VALUES} values`);
      return anchored.value;
    }
    const before = seen;
    seen += 1 + (isScalar(node) ? Math.floor(node.source.length / CHARACTERS_PER_VALUE) : 0);
    const value = isScalar(node) ? node.value : isMap(node) ? fieldsOf(node) : node.items.map(valueOf);
    if (!isScalar(node))
      for (const [key, item] of Object.entries(value as object))
        if (typeof item === 'bigint') setInteger(value as object, key, item);
    if (node.anchor) anchors.set(node.anchor, { value, size: seen - before });
    return value;
  }

  /** Entries apply in the order written: a merge overrides the keys above it. */
  function fieldsOf(map: YAMLMap.Parsed): Record<string, unknown> {
    const written = new Set<string>();
    const entries = map.items.flatMap(({ key, value }): Entry[] => {
      const plain = isScalar(key) && key.type === 'PLAIN' ? key.source : '';
      if (plain === '<<') {
        const merged: unknown[] = [valueOf(value)].flat().reverse();
        if (!merged.every(isRecord)) fail(key, 'a merge key (<<) needs a map or a list of maps');
        return merged.flatMap((fields) => Object.keys(fields).map((name): Entry => [name, exactValue(fields, name)]));
      }
      // Meant as indentation, it would silently move the field to another level under another name.
      if (plain.startsWith('\u00A0')) fail(key, NO_BREAK_SPACE);
      const given = valueOf(key) as object | string | number | boolean | null;
      if (typeof given === 'object') fail(key, 'a key must be a string; if this is a template, render it first');
      const name = String(given);
      if (written.has(name)) fail(key, `the key "${name}" appears twice; remove one, or put --- between two objects`);
      written.add(name);
      return [[name, valueOf(value)]];
    });
    return Object.fromEntries(entries);
  }

  return (root) => {
    anchors.clear();
    return valueOf(root);
  };
}
