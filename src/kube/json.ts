import { randomUUID } from 'node:crypto';
import { isRecord } from './objects.ts';

// Kubernetes' integers have 64 bits and JavaScript's numbers 53. A parsed object holds the nearest number, so that it
// stays plain JSON to every reader, and carries the integer itself under a symbol, which a spread copies along.
const EXACT = Symbol('exact integers');

type Container = Record<string, unknown> & { [EXACT]?: Map<string, bigint> };

/** 2^53 has 16 digits and 2^63 has 19. This may also match inside a string, which does no harm. */
const LONG_INTEGER = /(?<=[:,[\s])-?[1-9]\d{15,18}(?=[\s,\]}])/g;

/** Spelled out, V8 skips ahead by that many characters, and is seven times as quick as with `{16}`. */
const SIXTEEN_DIGITS = new RegExp('\\d'.repeat(16));

export function isInt64(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

/** A field or item of a parsed object: a bigint if it is an integer that a number cannot hold. */
export function exactValue(container: object, key: string | number): unknown {
  const value = (container as Container)[key];
  const exact = (container as Container)[EXACT]?.get(String(key));
  return exact !== undefined && Number(exact) === value ? exact : value;
}

/** Sets a field or item to an integer, for `exactValue` to read. */
export function setInteger(container: object, key: string, integer: bigint): void {
  const rounded = Number(integer);
  (container as Container)[key] = rounded;
  if (isInt64(integer) && BigInt(rounded) !== integer)
    ((container as Container)[EXACT] ??= new Map()).set(key, integer);
}

/** For a copy that was made key by key, which unlike a spread leaves the integers behind. */
export function withIntegersOf<Copy extends object>(original: object, copy: Copy): Copy {
  const integers = (original as Container)[EXACT];
  return integers ? Object.assign(copy, { [EXACT]: integers }) : copy;
}

/** `JSON.parse`, but `exactValue` can read the result. Node 20 does not show a reviver the source of a number. */
export function parseJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!SIXTEEN_DIGITS.test(text)) return value;

  // In a second copy, each such integer is replaced by its place in this list.
  const integers: bigint[] = [];
  const numbered = text.replace(LONG_INTEGER, (digits) =>
    Number.isSafeInteger(Number(digits)) ? digits : String(integers.push(BigInt(digits)) - 1),
  );
  const pending = integers.length > 0 ? [[value, JSON.parse(numbered)] as [Container, Container]] : [];
  for (let pair = pending.pop(); pair; pair = pending.pop()) {
    const [container, copy] = pair;
    if (typeof container !== 'object') continue;
    for (const [key, item] of Object.entries(container)) {
      const other = copy[key];
      const integer = typeof other === 'number' && other !== item ? integers[other] : undefined;
      if (integer !== undefined && Number(integer) === item) setInteger(container, key, integer);
      else if (typeof item === 'object' && item && other) pending.push([item as Container, other as Container]);
    }
  }
  return value;
}

/** `JSON.stringify`, but an integer that `parseJson` read is written with all its digits. */
export function stringifyJson(value: unknown): string {
  // A replacer cannot write a bare number, so it writes a string that no object can hold, and the quotes go afterwards.
  let mark: string | undefined;
  const text = JSON.stringify(value, function (this: object, key, item: unknown) {
    if (!Number.isInteger(item) || Number.isSafeInteger(item)) return item;
    const exact = BigInt(exactValue(this, key) as bigint | number);
    return isInt64(exact) ? `${(mark ??= randomUUID())}${exact}` : item;
  });
  return mark ? text.replace(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1') : text;
}

/** The fields of a JSON object, or none if the text is anything else. For text that anybody may have written. */
export function fieldsOfJson(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}
