import type { ReferenceDefaults } from '../api/relation.ts';
import { atField, type FieldPath } from '../api/validation.ts';
import { exactValue } from '../kube/json.ts';
import { groupOf, isRecord, type Kind, type KubeObject } from '../kube/objects.ts';
import { compileExpression, type Expression } from './cel/expression.ts';
import { fieldNames, parsePath, readPath, type Path } from './paths/path.ts';

export interface Key {
  readonly value: string;
  /** Where a reference points: its own `namespace`, or else that of the object. Undefined for a plain string. */
  readonly namespace: string | undefined;
  readonly via: string;
  /** Set where the reference, or the map that has the name, says `optional: true`, as in a Pod. */
  readonly optional?: true;
}

export interface FieldedPath {
  readonly path: Path;
  /** Where the policy gives it. */
  readonly field: FieldPath;
  /** Set if it leads to a label selector, not to a key. */
  readonly isSelector?: true;
}

/** One side of a relation. */
export interface KeySource {
  readonly metadataOnly: boolean;
  /** None for an expression. */
  readonly paths: readonly FieldedPath[];
  readonly expression?: Expression;
  /** Leaves out references to kinds other than `pointingAt`. Throws a `FieldError` if an expression fails. */
  read(object: KubeObject, pointingAt: Kind): Key[];
}

const OPTIONAL = { optional: true } as const;

export function keysAtPaths(
  given: readonly { readonly text: string; readonly field: FieldPath }[],
  defaults?: ReferenceDefaults,
): KeySource {
  const paths = given.map(({ text, field }) => ({ path: atField(field, () => parsePath(text)), field }));
  const split = paths.map(({ path }) => ({
    path,
    parent: { ...path, segments: path.segments.slice(0, -1) },
    last: { ...path, segments: path.segments.slice(-1) },
  }));
  return {
    paths,
    metadataOnly: paths.every(({ path }) => fieldNames(path)[0] === 'metadata'),
    read(object, pointingAt) {
      const keys: Key[] = [];
      for (const { path, parent, last } of split) {
        for (const around of readPath(parent, object)) {
          collect(keys, readPath(last, around), path.text, object, pointingAt, defaults, saysOptional(around));
        }
      }
      return keys;
    },
  };
}

export function keysOfExpression(source: string, field: FieldPath, defaults?: ReferenceDefaults): KeySource {
  const expression = atField(field, () => compileExpression(source, 'keys'));
  return {
    paths: [],
    expression,
    metadataOnly: expression.metadataOnly,
    read: (object, pointingAt) =>
      atField(field, () => {
        const result = expression.evaluate(object);
        const values = [result].flat(Infinity);
        if (values.some((value) => typeof value === 'boolean')) throw new Error('gives a boolean, which is not a key');
        const keys: Key[] = [];
        collect(keys, values, 'an expression', object, pointingAt, defaults);
        return keys;
      }),
  };
}

function collect(
  keys: Key[],
  values: readonly unknown[],
  via: string,
  object: KubeObject,
  pointingAt: Kind,
  defaults: ReferenceDefaults | undefined,
  isBesideOptional = false,
): void {
  for (const given of flattened(values)) {
    const value = defaults ? withDefaults(given, defaults, pointingAt) : given;
    const mark = (isRecord(given) ? saysOptional(given) : isBesideOptional) ? OPTIONAL : undefined;
    if (typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint') {
      // A number past 2^53 prints with zeros for its last digits.
      const text = String(Number.isInteger(value) ? BigInt(value) : value);
      if (text !== '') keys.push({ value: text, namespace: undefined, via, ...mark });
    } else if (isRecord(value) && isText(value['name']) && fits(value, pointingAt)) {
      const namespace = isText(value['namespace']) ? value['namespace'] : object.metadata.namespace;
      if (!namespace?.includes('/')) keys.push({ value: value['name'], namespace, via, ...mark });
    }
  }
}

function saysOptional(value: unknown): boolean {
  return isRecord(value) && value['optional'] === true;
}

function flattened(list: readonly unknown[]): unknown[] {
  return list.flatMap((item, index) => (Array.isArray(item) ? flattened(item) : exactValue(list, index)));
}

/** A name is a reference that leaves out all the rest. */
function withDefaults(value: unknown, { group, kind, namespace }: ReferenceDefaults, target: Kind): unknown {
  const reference = typeof value === 'string' ? { name: value } : value;
  if (!isRecord(reference)) return value;
  const lacks = (...fields: string[]): boolean => !fields.some((field) => isText(reference[field]));
  // Some APIs mean their default by an empty group, and others the core group. It holds a target in either.
  const namesCore = reference['group'] === '' && groupOf(target.apiVersion) === '';
  return {
    ...reference,
    ...(group !== undefined && !namesCore && lacks('group', 'apiGroup', 'apiVersion') && { group }),
    ...(kind !== undefined && lacks('kind') && { kind }),
    ...(namespace !== undefined && lacks('namespace') && { namespace }),
  };
}

/** An empty `kind` or `apiVersion` is one that was not given, but an empty group is the core group. */
function fits({ kind, group, apiGroup, apiVersion }: Record<string, unknown>, target: Kind): boolean {
  if (isText(kind) && kind !== target.kind) return false;
  const given = [group, apiGroup, isText(apiVersion) ? groupOf(apiVersion) : undefined].filter(
    (g) => typeof g === 'string',
  );
  const wanted = groupOf(target.apiVersion);
  return given.length === 0 || given.some((name) => name === wanted || (name === 'core' && wanted === ''));
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== '';
}
