import { append } from '../../kube/maps.ts';
import type { Segment } from '../../policy/paths/path.ts';

/** A longer list is compared whole. Going through it could exceed the API server's cost limit, and fail the write. */
const MOST_ITEMS = 100;

/** The API server parses neither a very long nor a very deep expression. Past these, more updates are reviewed. */
const DEEPEST_PATH = 16;
const LONGEST_CONDITION = 16_000;

type Segments = readonly Segment[];

/**
 * A match condition that is true of every write that gives one of these paths another value, and of few others.
 * It cannot fail on an object of an unexpected shape. Undefined if it would be true of every write.
 */
export function changeCondition(paths: readonly Segments[]): string | undefined {
  for (let depth = DEEPEST_PATH; depth > 0 && paths.every(({ length }) => length > 0); depth--) {
    const values = valuesAt(paths.map((segments) => segments.slice(0, depth)));
    // On CREATE, `oldObject` is null and has no values.
    const condition = `[[dyn(object), dyn(oldObject)].map(o, [o]${values})].exists(r, r[0] != r[1])`;
    if (condition.length <= LONGEST_CONDITION) return condition;
  }
  return undefined;
}

/** Calls that turn a list of values into what those have at the paths, leaving out the ones that have nothing. */
function valuesAt(paths: readonly Segments[]): string {
  if (paths.some(({ length }) => length === 0)) return '';
  const byStep = new Map<string | undefined, Segments[]>();
  for (const [first, ...rest] of paths) {
    const field = first && 'field' in first ? first.field : undefined;
    append(byStep, field, isIndex(first) ? [] : rest);
  }
  const branches = [...byStep].map(([field, rests]) => {
    const further = valuesAt(rests);
    if (field === undefined)
      return `.map(v, type(v) == list && size(v) <= ${MOST_ITEMS} ? dyn(v${further}) : v).filter(v, v != [])`;
    const key = JSON.stringify(field);
    return `.map(v, type(v) == map && ${key} in v, v[${key}])${further}`;
  });
  if (branches.length === 1) return branches.join();
  const each = branches.map((branch) => `dyn([v]${branch})`);
  return `.map(v, [${each.join(', ')}]).filter(v, v.exists(v, size(v) > 0))`;
}

/** Items that have nothing are left out, which would hide that the others have moved. */
function isIndex(segment: Segment | undefined): boolean {
  return segment !== undefined && 'index' in segment;
}
