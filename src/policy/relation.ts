import { digestOf } from '../api/digest.ts';
import { ONE_WAY_TO_JOIN, type RelationSpec } from '../api/relation.ts';
import { FieldError, type FieldPath } from '../api/validation.ts';
import { messageOf } from '../kube/errors.ts';
import { kindKey, type Kind, type KubeObject } from '../kube/objects.ts';
import { selectorText } from '../kube/selector.ts';
import { keysAtPaths, keysOfExpression, type KeySource } from './keys.ts';
import { fieldNames } from './paths/path.ts';
import { linkKey, type Link, type Projection, type Query, type Row } from './projection.ts';
import { compileSelection, type Selection, type WantedKind } from './selection.ts';
import { selectorJoinOf, type Search, type SelectorJoin } from './selector-join.ts';

const NO_LINKS: readonly Link[] = [];

/** Joins objects of another kind to a target by equal keys, or by a label selector. */
export class Relation {
  readonly field: FieldPath;
  readonly others: Selection & WantedKind;
  readonly theirKeys: KeySource;
  readonly targetKeys: KeySource;
  readonly crossesNamespaces: boolean;
  /** Whether every reference is optional, whatever it says itself. */
  readonly isOptional: boolean;
  readonly #target: Kind;
  readonly #join: SelectorJoin | undefined;
  readonly #forNamespacedTarget: Projection;
  readonly #forClusterTarget: Projection;
  /** Set when the others' only key is their name or one label, which the API server can filter by. */
  readonly #narrowsBy: { readonly label?: string } | undefined;

  /** Throws a `FieldError`. */
  constructor(spec: RelationSpec, target: Kind, at: FieldPath) {
    const { paths, expression, targetPath, targetExpression, defaults, ifServed } = spec;
    const ways = [paths, expression, spec.selectorPath, spec.targetSelectorPath];
    if (ways.filter((way) => way !== undefined).length !== 1) throw new FieldError(at, ONE_WAY_TO_JOIN);
    if (targetPath !== undefined && targetExpression !== undefined) {
      throw new FieldError(at, 'give at most one of targetPath and targetExpression');
    }
    this.field = at;
    this.others = { ...compileSelection(spec, at), ifServed };
    this.#join = selectorJoinOf(spec, target, at);
    this.theirKeys =
      this.#join?.theirKeys ??
      (expression === undefined
        ? keysAtPaths(
            (paths ?? []).map((text, index) => ({ text, field: [...at, 'paths', index] })),
            defaults,
          )
        : keysOfExpression(expression, [...at, 'expression'], defaults));
    this.targetKeys =
      this.#join?.targetKeys ??
      (targetExpression === undefined
        ? keysAtPaths([{ text: targetPath ?? 'metadata.name', field: [...at, 'targetPath'] }])
        : keysOfExpression(targetExpression, [...at, 'targetExpression']));
    this.crossesNamespaces = spec.scope === 'Cluster';
    this.isOptional = spec.optional === true;
    this.#target = target;
    this.#narrowsBy = this.#join ? undefined : narrowingOf(this.theirKeys);
    this.#forNamespacedTarget = this.#project(spec, true);
    this.#forClusterTarget = this.#project(spec, false);
  }

  /** Whether the others' only key is their name, so that a GET finds them. */
  get isByName(): boolean {
    return this.#narrowsBy !== undefined && this.#narrowsBy.label === undefined;
  }

  get isBySelector(): boolean {
    return this.#join !== undefined;
  }

  projection(targetIsNamespaced: boolean): Projection {
    return targetIsNamespaced ? this.#forNamespacedTarget : this.#forClusterTarget;
  }

  /**
   * Finds the objects related to this target, and those whose keys are unknown; never the target itself.
   * Undefined if the target has no key. Throws a `FieldError` if its key cannot be evaluated.
   */
  query(target: KubeObject): Query | undefined {
    const { namespace, uid } = target.metadata;
    const scopes = namespace ? [namespace, ''] : [''];
    const search = this.#join ? this.#join.search(target, scopes) : this.#searchByKeys(target, scopes);
    if (!search) return undefined;
    const { keys, fewestKeys, narrowing } = search;
    const failureKeys = scopes.map((scope) => linkKey(scope, ''));
    return {
      projection: this.projection(Boolean(namespace)),
      namespace: this.crossesNamespaces ? undefined : namespace,
      keys: [...keys, ...failureKeys],
      fewestKeys: fewestKeys && ((rowsWith) => [...fewestKeys(rowsWith), ...failureKeys]),
      narrowing,
      pick: (row) =>
        row.uid === uid ? undefined : (search.pick(row) ?? row.links.find(({ key }) => failureKeys.includes(key))),
    };
  }

  #searchByKeys(target: KubeObject, scopes: readonly string[]): Search | undefined {
    const own = this.targetKeys.read(target, this.others);
    if (own.length === 0) return undefined;
    const wanted: { key: string; within: string | undefined }[] = [];
    for (const key of own) {
      for (const scope of scopes) wanted.push({ key: linkKey(scope, key.value), within: key.namespace });
    }
    const fits = (link: Link, row: Row): boolean =>
      wanted.some(({ key, within }) => key === link.key && (!within || !row.namespace || within === row.namespace));
    return {
      keys: wanted.map(({ key }) => key),
      narrowing: this.#narrowsBy && { label: this.#narrowsBy.label, values: own.map(({ value }) => value) },
      pick: (row) => row.links.find((link) => fits(link, row)),
    };
  }

  #project(spec: RelationSpec, targetIsNamespaced: boolean): Projection {
    const { apiVersion, kind, selector, when, paths, expression, defaults, ifServed } = spec;
    const inputs = [apiVersion, kind, selector, when, paths, expression, this.crossesNamespaces, kindKey(this.#target)];
    if (this.#join) inputs.push(spec.selectorPath, spec.targetSelectorPath);
    const wanted: WantedKind = { apiVersion, kind, ifServed };
    return {
      id: digestOf([...inputs, defaults, ifServed, this.isOptional, targetIsNamespaced]).slice(0, 16),
      kind: wanted,
      metadataOnly: this.others.metadataOnly && this.theirKeys.metadataOnly,
      labelSelector: selectorText(selector),
      links: (object) => this.#links(object, targetIsNamespaced),
    };
  }

  #links(object: KubeObject, targetIsNamespaced: boolean): readonly Link[] {
    const confinedTo = targetIsNamespaced && !this.crossesNamespaces ? object.metadata.namespace : undefined;
    try {
      if (!this.others.matches(object)) return NO_LINKS;
      if (this.#join) return this.#join.links(object, confinedTo ?? '');
      const links = new Map<string, Link>();
      for (const { value, namespace, via, optional = this.isOptional } of this.theirKeys.read(object, this.#target)) {
        const pointsAt = targetIsNamespaced ? (namespace ?? confinedTo) : undefined;
        const key = linkKey(pointsAt ?? '', value);
        const isNew = !links.has(key) || (links.get(key)?.optional && !optional);
        if ((!confinedTo || pointsAt === confinedTo) && isNew)
          links.set(key, optional ? { key, via, optional } : { key, via });
      }
      return links.size > 0 ? Array.from(links.values()) : NO_LINKS;
    } catch (error) {
      return [{ key: linkKey(confinedTo ?? '', ''), via: messageOf(error) }];
    }
  }
}

function narrowingOf({ paths }: KeySource): { readonly label?: string } | undefined {
  const [only, ...more] = paths;
  if (!only || more.length > 0) return undefined;
  const fields = fieldNames(only.path);
  const [top, part, label] = fields;
  if (top !== 'metadata') return undefined;
  if (part === 'name' && fields.length === 2) return {};
  return part === 'labels' && fields.length === 3 && label !== undefined ? { label } : undefined;
}
