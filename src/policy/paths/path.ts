import { exactValue } from '../../kube/json.ts';

export type Segment = { field: string } | { index: number } | { every: true };

export interface Path {
  /** The path as its author wrote it. */
  readonly text: string;
  readonly segments: readonly Segment[];
}

/** Room for three label keys of the greatest legal length (317 characters). */
export const MAX_PATH_LENGTH = 1024;

export class PathError extends Error {
  override readonly name = 'PathError';
  readonly code = 'invalid-path';
}

/** Characters that mean something in JSONPath, or that are more likely a slip than part of a field's name. */
const SPECIAL = /[\s\p{Cc}\p{Cf}.[\]{}()'"\\*?@,=!<>|&]/u;

/** Parses kubectl's JSONPath without filters, slices, unions and recursive descent. */
export function parsePath(text: string): Path {
  if (text.length > MAX_PATH_LENGTH) {
    throw new PathError(`the path has ${text.length} characters and the limit is ${MAX_PATH_LENGTH}`);
  }
  return { text, segments: new PathParser(text).parse() };
}

/** The plainest text that parses to these segments. */
export function formatPath(segments: readonly Segment[]): string {
  return segments
    .map((segment, position) => {
      if ('every' in segment) return '[*]';
      if ('index' in segment) return `[${segment.index}]`;
      if (/^[\w-]+$/.test(segment.field)) return position === 0 ? segment.field : `.${segment.field}`;
      return `['${segment.field.replace(/['\\]/g, '\\$&')}']`;
    })
    .join('');
}

/** The field names along a path, with undefined for an index or a wildcard. */
export function fieldNames(path: Path): (string | undefined)[] {
  return path.segments.map((segment) => ('field' in segment ? segment.field : undefined));
}

/** Every value at the path, in document order. What is missing, null or of another shape gives nothing. */
export function readPath(path: Path, value: unknown): unknown[] {
  const found: unknown[] = [];
  collect(path.segments, 0, value, found);
  return found;
}

function collect(segments: readonly Segment[], position: number, value: unknown, found: unknown[]): void {
  if (value === null || value === undefined) return;
  const segment = segments[position];
  if (segment === undefined) {
    found.push(value);
    return;
  }
  if (typeof value !== 'object') return;
  if ('field' in segment) {
    if (Array.isArray(value) || !Object.hasOwn(value, segment.field)) return;
    collect(segments, position + 1, exactValue(value, segment.field), found);
  } else if ('index' in segment) {
    if (Array.isArray(value)) collect(segments, position + 1, exactValue(value, segment.index), found);
  } else {
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value))
      collect(segments, position + 1, exactValue(value, key), found);
  }
}

class PathParser {
  readonly #text: string;
  #at = 0;
  #end: number;

  constructor(text: string) {
    this.#text = text;
    this.#end = text.trimEnd().length;
  }

  parse(): Segment[] {
    this.#skipPrefix();
    if (this.#peek() === '') this.#fail('the path is empty; name a field, such as spec.secretName');
    const segments = [this.#peek() === '[' ? this.#bracket() : this.#name()];
    while (this.#peek() !== '') {
      if (this.#peek() === '[') segments.push(this.#bracket());
      else if (this.#takeDot()) segments.push(this.#name());
      else this.#unexpected();
    }
    return segments;
  }

  #skipPrefix(): void {
    this.#skipSpaces();
    if (this.#peek() === '{') {
      if (this.#text[this.#end - 1] !== '}') this.#fail('"{" is not closed at the end of the path');
      this.#end = this.#text.slice(0, this.#end - 1).trimEnd().length;
      this.#at++;
      this.#skipSpaces();
    }
    if (this.#peek() === '$' && ['.', '[', ''].includes(this.#peek(1))) this.#at++;
    this.#takeDot();
  }

  #takeDot(): boolean {
    if (this.#peek() === '.' && this.#peek(1) === '.') {
      this.#fail('recursive descent ("..") is not supported; write each path in full');
    }
    return this.#take('.');
  }

  #name(): Segment {
    if (this.#take('*')) return { every: true };
    let field = '';
    while (this.#peek() === '\\' || (this.#peek() !== '' && !SPECIAL.test(this.#peek()))) field += this.#character();
    if (field !== '') return { field };
    if (this.#peek() === '' || this.#peek() === '[') this.#fail('a field name must follow "."');
    return this.#unexpected();
  }

  #bracket(): Segment {
    const opening = this.#at++;
    this.#skipSpaces();
    const segment = this.#subscript();
    this.#skipSpaces();
    if (this.#peek() === ':') this.#failSlice();
    if (this.#peek() === ',') this.#fail('unions are not supported; give one path for each');
    if (this.#peek() === '') this.#fail('"[" is not closed', opening);
    if (!this.#take(']')) this.#fail(`expected "]" but found ${JSON.stringify(this.#peek())}`);
    return segment;
  }

  #subscript(): Segment {
    const first = this.#peek();
    if (this.#take('*')) return { every: true };
    if (first === "'" || first === '"') return this.#quoted(first);
    if (first === '?' || first === '(') this.#fail('filters are not supported; use [*] or a CEL expression');
    if (first === ':') this.#failSlice();
    if (first === '-') this.#fail('negative indexes are not supported; use [*] or a CEL expression');
    const start = this.#at;
    while (/\d/.test(this.#peek())) this.#at++;
    if (this.#at === start) this.#fail(`"[" must be followed by *, an index or a quoted name such as ['a.b/c']`);
    const index = Number(this.#text.slice(start, this.#at));
    if (!Number.isSafeInteger(index)) this.#fail('the index is too large', start);
    return { index };
  }

  #quoted(quote: string): Segment {
    const opening = this.#at++;
    let field = '';
    while (!this.#take(quote)) {
      if (this.#peek() === '') this.#fail('the quote is not closed', opening);
      field += this.#character();
    }
    if (field === '') this.#fail('the field name is empty', opening);
    return { field };
  }

  #character(): string {
    if (this.#take('\\') && this.#peek() === '') this.#fail('a character must follow the backslash', this.#at - 1);
    return this.#text.charAt(this.#at++);
  }

  /** The character ahead, or '' past the end. */
  #peek(ahead = 0): string {
    return this.#at + ahead < this.#end ? this.#text.charAt(this.#at + ahead) : '';
  }

  #take(character: string): boolean {
    if (this.#peek() !== character) return false;
    this.#at++;
    return true;
  }

  #skipSpaces(): void {
    while (/\s/.test(this.#peek())) this.#at++;
  }

  #failSlice(): never {
    return this.#fail('slices are not supported; use [*] or one index');
  }

  #unexpected(): never {
    return this.#fail(`unexpected ${JSON.stringify(this.#peek())}; write an unusual field name as ['name']`);
  }

  #fail(cause: string, at = this.#at): never {
    throw new PathError(`column ${at + 1}: ${cause}`);
  }
}
