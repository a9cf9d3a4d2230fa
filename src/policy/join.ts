import type { RelationSpec } from '../api/relation.ts';
import type { FieldPath } from '../api/validation.ts';
import { append } from '../kube/maps.ts';
import type { Kind, KubeObject } from '../kube/objects.ts';
import { keysAtPaths, keysOfExpression, type KeySource } from './keys.ts';
import { fieldNames } from './paths/path.ts';
import { linkKey, type Link, type Query, type Row } from './projection.ts';

/** How a relation's two sides meet: by equal keys, or by a label selector on one and labels on the other. */
export interface Join {
  readonly theirKeys: KeySource;
  readonly targetKeys: KeySource;
  /** Whether the others' only key is their name, so that a GET finds them. */
  readonly isByName?: boolean;
  /** The links of another object to the targets in `scope`, which is a namespace or ''. Throws a `FieldError`. */
  links(other: KubeObject, scope: string, targetIsNamespaced: boolean): Link[];
  /** Leaves out the objects whose keys are unknown. Undefined if nothing can match. Throws a `FieldError`. */
  search(target: KubeObject, scopes: readonly string[]): Omit<Query, 'projection' | 'namespace'> | undefined;
}

/** Throws a `FieldError`. */
export function keyJoinOf(spec: RelationSpec, targetKind: Kind, at: FieldPath): Join {
  const { paths = [], expression, targetPath = 'metadata.name', targetExpression, defaults } = spec;
  const fielded = paths.map((text, index) => ({ text, field: [...at, 'paths', index] }));
  const theirKeys =
    expression === undefined
      ? keysAtPaths(fielded, defaults)
      : keysOfExpression(expression, [...at, 'expression'], defaults);
  const targetKeys =
    targetExpression === undefined
      ? keysAtPaths([{ text: targetPath, field: [...at, 'targetPath'] }])
      : keysOfExpression(targetExpression, [...at, 'targetExpression']);
  const narrowsBy = narrowingOf(theirKeys);
  return {
    theirKeys,
    targetKeys,
    isByName: narrowsBy !== undefined && narrowsBy.label === undefined,
    links(other, scope, targetIsNamespaced) {
      const links = new Map<string, Link>();
      for (const { value, namespace, via, optional = spec.optional } of theirKeys.read(other, targetKind)) {
        const pointsAt = targetIsNamespaced ? (namespace ?? scope) : '';
        const key = linkKey(pointsAt, value);
        const isNew = !links.has(key) || (links.get(key)?.optional && !optional);
        if ((!scope || pointsAt === scope) && isNew) links.set(key, optional ? { key, via, optional } : { key, via });
      }
      return Array.from(links.values());
    },
    search(target, scopes) {
      const own = targetKeys.read(target, spec);
      if (own.length === 0) return undefined;
      // For each key, the namespaces that a referrer may be in. Undefined stands for any.
      const wanted = new Map<string, (string | undefined)[]>();
      for (const { value, namespace } of own)
        for (const scope of scopes) append(wanted, linkKey(scope, value), namespace);
      const fits = (link: Link, row: Row): boolean | undefined =>
        wanted.get(link.key)?.some((within) => !within || !row.namespace || within === row.namespace);
      return {
        keys: [...wanted.keys()],
        narrowing: narrowsBy && { label: narrowsBy.label, values: own.map(({ value }) => value) },
        pick: (row) => row.links.find((link) => fits(link, row)),
      };
    },
  };
}

/** Defined when the only key is the object's name or one label, which the API server can filter by. */
function narrowingOf({ paths }: KeySource): { readonly label?: string } | undefined {
  const [only, ...more] = paths;
  if (!only || more.length > 0) return undefined;
  const fields = fieldNames(only.path);
  const [top, part, label] = fields;
  if (top !== 'metadata') return undefined;
  if (part === 'name' && fields.length === 2) return {};
  return part === 'labels' && fields.length === 3 && label !== undefined ? { label } : undefined;
}
