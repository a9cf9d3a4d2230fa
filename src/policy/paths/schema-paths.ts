import { nearestName } from '../../kube/nearest-name.ts';
import { fieldNames, formatPath, type Path, type Segment } from './path.ts';
import { fieldsOf, listOf, ShapeReader, type ResolveRef, type Shape } from './schema-shape.ts';

type Segments = readonly Segment[];

export interface KindSchema {
  readonly schema: unknown;
  readonly resolveRef: ResolveRef;
}

/** Where a path leaves the schema: `position` is the segment at fault, or the path's length if its end is. */
interface DeadEnd {
  readonly position: number;
  readonly shapes: readonly Shape[];
}

/** A suggestion further from what was written is a guess. */
const MAX_REPAIRS = 3;
/** Bounds the search for a suggestion in a large or recursive schema. A Pod's has about 1,500 fields. */
const MAX_SEARCH_STEPS = 20_000;
const SCHEMA_PREFIX = '#/components/schemas/';
const NO_SCHEMA: KindSchema = { schema: {}, resolveRef: () => undefined };

/** Finds a kind in a document served at /openapi/v3/api/v1 or /openapi/v3/apis/GROUP/VERSION. */
export function kindSchema(
  document: unknown,
  kind: { group: string; version: string; kind: string },
): KindSchema | undefined {
  const schemas = new Map(Object.entries(fieldsOf(fieldsOf(fieldsOf(document).components).schemas)));
  const schema = [...schemas.values()].find((candidate) =>
    listOf(fieldsOf(candidate)['x-kubernetes-group-version-kind'])
      .map(fieldsOf)
      .some(
        (served) => (served.group ?? '') === kind.group && served.version === kind.version && served.kind === kind.kind,
      ),
  );
  if (schema === undefined) return undefined;
  return { schema, resolveRef: (ref) => schemas.get(ref.replace(SCHEMA_PREFIX, '')) };
}

/**
 * Why no object of this schema can have a key, or a selector, at the path, with a whole corrected path if one is close.
 * In doubt the answer is undefined: a path that could hold a value is never flagged.
 */
export function unreachablePath(
  path: Path,
  found: KindSchema,
  isSelector = false,
): { problem: string; nearest?: string } | undefined {
  const walker = new SchemaWalker(found, isSelector);
  const deadEnd = walker.walk(path.segments);
  if (!deadEnd) return undefined;
  const problem = describe(path.segments, deadEnd);
  const repaired = walker.repair(path.segments);
  return repaired ? { problem, nearest: formatPath(repaired) } : { problem };
}

/**
 * For a path that the schema can contain: why its value is no key, and the fix, as the rest of a sentence about the
 * path. With no schema, only `metadata` is known.
 */
export function keylessValue(path: Path, found = NO_SCHEMA): string | undefined {
  const walker = new SchemaWalker(found);
  const values = walker.valuesAt(path.segments);
  if (values.length === 0 || values.some((shape) => walker.isKey(shape))) return undefined;
  if (values.every(({ isBoolean }) => isBoolean)) return 'is true or false, which is never a key. Use it in `when`';
  if (values.some(({ fields }) => fields.size > 0))
    return 'is an object with no string as its name. Name the field that has the key';
  const map = formatPath(path.segments);
  return `is a map, which is not a key and is read as a selector only by selectorPath and targetSelectorPath. Name one entry, as in ${map}['app'], or every value, with ${map}.*`;
}

/** As `keylessValue`, for a path that should lead to a label selector. */
export function selectorlessValue(path: Path, found = NO_SCHEMA): string | undefined {
  const walker = new SchemaWalker(found);
  const values = walker.valuesAt(path.segments);
  if (values.length === 0 || values.some((shape) => walker.isSelector(shape))) return undefined;
  return 'is neither a map of strings nor a LabelSelector. Name the field that has the selector';
}

/** The path of the reference that this path gives, or gives the name of, if that reference can name a namespace. */
export function carriesNamespace(path: Path, found: KindSchema): string | undefined {
  const walker = new SchemaWalker(found);
  const isReference = (segments: Segments): boolean =>
    walker.valuesAt(segments).some(({ fields }) => fields.has('name') && fields.has('namespace'));
  const fields = fieldNames(path);
  if (fields[0] === 'metadata') return undefined;
  if (isReference(path.segments)) return path.text;
  const parent = path.segments.slice(0, -1);
  return fields.at(-1) === 'name' && isReference(parent) ? formatPath(parent) : undefined;
}

function describe(segments: Segments, { position, shapes }: DeadEnd): string {
  const parent = position === 0 ? 'the object' : formatPath(segments.slice(0, position));
  const segment = segments[position];
  if (segment === undefined) return `${parent} gives an object with no name field, which can never be a key`;
  if (shapes.every(({ type }) => type === 'scalar')) return `${parent} is a single value with nothing inside it`;
  if (!('field' in segment)) return `${parent} is not a list`;
  if (shapes.every(({ type }) => type === 'array')) return `${parent} is a list, so [*] must follow it`;
  return `${parent} has no field ${JSON.stringify(segment.field)}`;
}

class SchemaWalker {
  readonly #reader: ShapeReader;
  readonly #root: Shape;
  readonly #endsAnywhere: boolean;
  #searchSteps = 0;

  constructor({ schema, resolveRef }: KindSchema, endsAnywhere = false) {
    this.#endsAnywhere = endsAnywhere;
    this.#reader = new ShapeReader(resolveRef);
    this.#root = this.#reader.rootShapeOf(schema);
  }

  walk(segments: Segments): DeadEnd | undefined {
    const end = this.#follow(segments);
    return end.position === segments.length && end.shapes.some((shape) => this.#endsAnywhere || this.#canBeKey(shape))
      ? undefined
      : end;
  }

  /** The shapes of what the path gives, with a list taken as its items. None if it leaves the schema. */
  valuesAt(segments: Segments): Shape[] {
    const { position, shapes } = this.#follow(segments);
    return position < segments.length ? [] : shapes.map((shape) => this.#itemOf(shape));
  }

  /** A map of strings that happens to have the entry `name` would be read as a reference, but is not meant as one. */
  isKey({ type, fields, rest, isBoolean }: Shape): boolean {
    if (type !== 'object') return !isBoolean;
    const name = fields.get('name');
    if (name === undefined) return rest !== undefined && this.#reader.shapeOf(rest).type === 'any';
    return ['any', 'scalar'].includes(this.#reader.shapeOf(name).type);
  }

  isSelector({ type, fields, rest }: Shape): boolean {
    if (type !== 'object') return type === 'any';
    if (fields.has('matchLabels') || fields.has('matchExpressions')) return true;
    return rest !== undefined && ['any', 'scalar'].includes(this.#reader.shapeOf(rest).type);
  }

  #itemOf(shape: Shape): Shape {
    return shape.type === 'array' ? this.#reader.shapeOf(shape.rest) : shape;
  }

  #follow(segments: Segments): DeadEnd {
    let shapes = [this.#root];
    for (const [position, segment] of segments.entries()) {
      const schemas = new Set(shapes.flatMap((shape) => step(shape, segment)));
      if (schemas.size === 0) return { position, shapes };
      shapes = [...schemas].map((schema) => this.#reader.shapeOf(schema));
    }
    return { position: segments.length, shapes };
  }

  /** The working path that the fewest repairs lead to. */
  repair(segments: Segments): Segments | undefined {
    const queue = [{ segments, repairs: 0 }];
    for (const candidate of queue) {
      const deadEnd = this.walk(candidate.segments);
      if (!deadEnd) return candidate.segments;
      if (candidate.repairs === MAX_REPAIRS || ++this.#searchSteps > MAX_SEARCH_STEPS) continue;
      for (const repaired of this.#repairs(candidate.segments, deadEnd, candidate.repairs === 0)) {
        queue.push({ segments: repaired, repairs: candidate.repairs + 1 });
      }
    }
    return undefined;
  }

  #canBeKey(shape: Shape): boolean {
    const item = this.#itemOf(shape);
    return item.type !== 'object' || item.fields.has('name') || item.rest !== undefined;
  }

  /** Likeliest first. Only the first repair may move a field, or any path could be turned into any other. */
  *#repairs(segments: Segments, { position, shapes }: DeadEnd, mayMove: boolean): Generator<Segments> {
    const segment = segments[position];
    const names = shapes.flatMap(({ fields }) => [...fields.keys()]);
    if (shapes.some(({ type }) => type === 'array')) yield segments.toSpliced(position, 0, { every: true });
    if (segment === undefined) {
      const [only, another] = names.filter((name) => name.endsWith('Name'));
      if (only !== undefined && another === undefined) yield [...segments, { field: only }];
      return;
    }
    if (!('field' in segment)) {
      if (segments.length > 1) yield segments.toSpliced(position, 1);
      return;
    }
    const field = nearestName(segment.field, names);
    if (field !== undefined) yield segments.with(position, { field });
    if (!mayMove) return;
    for (const route of this.#routesTo(segment.field, shapes)) yield segments.toSpliced(position, 0, ...route);
    // Levels that this kind does not have, such as `template.spec` on a Pod.
    for (const [index, later] of segments.entries()) {
      if (index > position && 'field' in later && names.includes(later.field)) {
        yield segments.toSpliced(position, index - position);
      }
    }
    for (const route of this.#routesTo(segment.field, [this.#root])) yield [...route, ...segments.slice(position)];
  }

  /** The ways down from these shapes to an object that declares the field, shortest first. */
  *#routesTo(field: string, from: readonly Shape[]): Generator<Segments> {
    const routes = new Map<Shape, Segments>(from.map((shape) => [shape, []]));
    for (const [shape, route] of routes) {
      if (++this.#searchSteps > MAX_SEARCH_STEPS / 2) return;
      if (shape.fields.has(field)) yield route;
      const children = [...shape.fields].map(([name, schema]): [Segment, unknown] => [{ field: name }, schema]);
      if (shape.type === 'array') children.push([{ every: true }, shape.rest]);
      for (const [segment, schema] of children) {
        const child = this.#reader.shapeOf(schema);
        if (child.type !== 'scalar' && !routes.has(child)) routes.set(child, [...route, segment]);
      }
    }
  }
}

/** The schemas of what a segment can select. */
function step({ type, fields, rest }: Shape, segment: Segment): unknown[] {
  if (type === 'any') return [rest];
  if (type === 'scalar') return [];
  if (type === 'array') return 'field' in segment ? [] : [rest];
  if ('index' in segment) return [];
  const schemas = 'field' in segment ? [fields.get(segment.field) ?? rest] : [...fields.values(), rest];
  return schemas.filter((schema) => schema !== undefined);
}
