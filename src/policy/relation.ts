import { digestOf } from '../api/digest.ts';
import { ONE_WAY_TO_JOIN, type RelationSpec } from '../api/relation.ts';
import { FieldError, type FieldPath } from '../api/validation.ts';
import { messageOf } from '../kube/errors.ts';
import { kindKey, type Kind, type KubeObject } from '../kube/objects.ts';
import { selectorText } from '../kube/selector.ts';
import { keyJoinOf, type Join } from './join.ts';
import type { KeySource } from './keys.ts';
import { linkKey, type Link, type Projection, type Query } from './projection.ts';
import { compileSelection, type Selection, type WantedKind } from './selection.ts';
import { selectorJoinOf } from './selector-join.ts';

const NO_LINKS: readonly Link[] = [];

/** Joins objects of another kind to a target by equal keys, or by a label selector. */
export class Relation {
  readonly field: FieldPath;
  readonly others: Selection & WantedKind;
  readonly theirKeys: KeySource;
  readonly targetKeys: KeySource;
  readonly crossesNamespaces: boolean;
  readonly isByName: boolean;
  readonly isBySelector: boolean;
  readonly #join: Join;
  readonly #forNamespacedTarget: Projection;
  readonly #forClusterTarget: Projection;

  /** Throws a `FieldError`. */
  constructor(spec: RelationSpec, target: Kind, at: FieldPath) {
    const { paths, expression, targetPath, targetExpression, ifServed } = spec;
    const ways = [paths, expression, spec.selectorPath, spec.targetSelectorPath];
    if (ways.filter((way) => way !== undefined).length !== 1) throw new FieldError(at, ONE_WAY_TO_JOIN);
    if (targetPath !== undefined && targetExpression !== undefined) {
      throw new FieldError(at, 'give at most one of targetPath and targetExpression');
    }
    this.field = at;
    this.others = { ...compileSelection(spec, at), ifServed };
    this.#join = selectorJoinOf(spec, target, at) ?? keyJoinOf(spec, target, at);
    this.theirKeys = this.#join.theirKeys;
    this.targetKeys = this.#join.targetKeys;
    this.crossesNamespaces = spec.scope === 'Cluster';
    this.isByName = this.#join.isByName === true;
    this.isBySelector = (paths ?? expression) === undefined;
    this.#forNamespacedTarget = this.#project(spec, target, true);
    this.#forClusterTarget = this.#project(spec, target, false);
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
    const search = this.#join.search(target, scopes);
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

  #project(spec: RelationSpec, target: Kind, targetIsNamespaced: boolean): Projection {
    const { apiVersion, kind, selector, when, paths, expression, defaults, ifServed } = spec;
    const inputs = [apiVersion, kind, selector, when, paths, expression, this.crossesNamespaces, kindKey(target)];
    if (this.isBySelector) inputs.push(spec.selectorPath, spec.targetSelectorPath);
    const wanted: WantedKind = { apiVersion, kind, ifServed };
    return {
      id: digestOf([...inputs, defaults, ifServed, spec.optional === true, targetIsNamespaced]).slice(0, 16),
      kind: wanted,
      metadataOnly: this.others.metadataOnly && this.theirKeys.metadataOnly,
      labelSelector: selectorText(selector),
      links: (object) => this.#links(object, targetIsNamespaced),
    };
  }

  #links(object: KubeObject, targetIsNamespaced: boolean): readonly Link[] {
    const scope = targetIsNamespaced && !this.crossesNamespaces ? (object.metadata.namespace ?? '') : '';
    try {
      const links = this.others.matches(object) ? this.#join.links(object, scope, targetIsNamespaced) : NO_LINKS;
      return links.length > 0 ? links : NO_LINKS;
    } catch (error) {
      return [{ key: linkKey(scope, ''), via: messageOf(error) }];
    }
  }
}
