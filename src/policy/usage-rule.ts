import { digestOf } from '../api/digest.ts';
import { ClusterUsageSpec, UsageSpec, type UsageStatus } from '../api/usage.ts';
import { FieldError, validated, type FieldPath } from '../api/validation.ts';
import type { Kind, KubeObject } from '../kube/objects.ts';
import { checkEvictions } from './deletion-rule.ts';
import { linkKey, rowOf, type Link, type Projection, type Query } from './projection.ts';
import { DEFAULT_REPLAY, type RuleBase, type Terms } from './rule.ts';
import { checkSelector } from './selection.ts';

/** `spec.of` or `spec.by`. */
export interface Side extends Kind {
  /** Where the objects are if their kind is namespaced. Undefined in a ClusterUsage. */
  readonly namespace: string | undefined;
  /** Undefined for a selector. */
  readonly name: string | undefined;
  /** `ConfigMap/prices`, or `ConfigMap matching tier=db`. */
  readonly title: string;
  /** Finds the objects. Undefined where there can be none. */
  query(kindIsNamespaced: boolean): Query | undefined;
}

export interface UsageRule extends RuleBase, Terms {
  readonly type: 'usage';
  readonly of: Side;
  readonly by: Side | undefined;
  readonly status: UsageStatus;
  /** What `status.by.seen` is set to once `by` has matched an object. */
  readonly byDigest: string;
  readonly byWasSeen: boolean;
  /** What `matchControllerRef` last matched, by name. Orphaning them takes their controller away, yet they live on. */
  readonly formerUsers: readonly Side[];
}

/** Throws a `FieldError`. */
export function compileUsageRule(base: RuleBase): UsageRule {
  const { object } = base;
  const spec: UsageSpec = validated(object.kind === 'Usage' ? UsageSpec : ClusterUsageSpec, object['spec'], ['spec']);
  if (!spec.by && spec.reason === undefined) throw new FieldError(['spec'], 'give spec.by or spec.reason');
  if (!spec.by && (spec.of.resourceRef?.namespace ?? spec.of.resourceSelector?.namespace) !== undefined) {
    throw new FieldError(['spec', 'of'], 'may name a namespace only if spec.by is given');
  }
  checkEvictions(spec.evictions ?? false, spec.of);
  const status = (object['status'] ?? {}) as UsageStatus;
  const { by } = spec;
  const byDigest = digestOf(by);
  const byWasSeen = status.by?.seen === byDigest;
  const formerNames = byWasSeen && by?.resourceSelector?.matchControllerRef ? (status.by?.names ?? []) : [];
  return {
    ...base,
    type: 'usage',
    of: compileSide(spec.of, object, ['spec', 'of']),
    by: by && compileSide(by, object, ['spec', 'by']),
    status,
    byDigest,
    byWasSeen,
    formerUsers: by
      ? formerNames.map((name) => compileSide({ ...by, resourceRef: { name } }, object, ['status', 'by']))
      : [],
    enforcement: 'Deny',
    replay: spec.replayDeletion ? DEFAULT_REPLAY : undefined,
    reason: spec.reason || undefined,
    evictions: spec.evictions ?? false,
  };
}

/** Whether the object, which is of the side's kind, is one that the side names. */
export function covers(side: Side, object: KubeObject): boolean {
  const query = side.query(Boolean(object.metadata.namespace));
  return query?.pick(rowOf(query.projection, object)) !== undefined;
}

/** Makes every object of a kind findable by its name, its labels and its controller. */
export function metadataProjection({ apiVersion, kind }: Kind): Projection {
  return {
    id: `metadata ${apiVersion} ${kind}`,
    kind: { apiVersion, kind },
    metadataOnly: true,
    labelSelector: '',
    links: (object) => {
      const { namespace = '', name, labels } = object.metadata;
      return traits(name, labels, controllerOf(object))
        .concat(EVERY_OBJECT)
        .map((trait): Link => ({ key: linkKey(namespace, trait), via: '' }));
    },
  };
}

const EVERY_OBJECT = '*';

function traits(name: string | undefined, labels: object = {}, controller?: string): string[] {
  return [
    ...(name ? [`name:${name}:`] : []),
    ...Object.entries(labels).map(([key, value]) => `label:${key}=${value}`),
    ...(controller ? [`controller:${controller}:`] : []),
  ];
}

function controllerOf(object: KubeObject): string | undefined {
  return object.metadata.ownerReferences?.find((owner) => owner.controller)?.uid;
}

function compileSide(spec: UsageSpec['of'], usage: KubeObject, at: FieldPath): Side {
  const { apiVersion, kind, resourceRef, resourceSelector } = spec;
  const name = resourceRef?.name || undefined;
  const chosen = name ? resourceRef : resourceSelector;
  if (!chosen) throw new FieldError(at, 'give a resourceRef with a name, or a resourceSelector');
  const namespace = chosen.namespace || usage.metadata.namespace;
  if (namespace && !/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(namespace)) {
    throw new FieldError([...at, name ? 'resourceRef' : 'resourceSelector', 'namespace'], 'is not a namespace name');
  }
  const { matchLabels = {}, matchControllerRef = false } = (name ? undefined : resourceSelector) ?? {};
  checkSelector({ matchLabels }, [...at, 'resourceSelector']);

  const controller = matchControllerRef ? controllerOf(usage) : undefined;
  const required = traits(name, matchLabels, controller);
  const labels = Object.entries(matchLabels);
  const [label] = labels;
  const narrowing = name ? { values: [name] } : label && { label: label[0], values: [label[1]] };
  const projection = metadataProjection(spec);
  const conditions = [...labels.map((pair) => pair.join('=')), ...(matchControllerRef ? ['the same controller'] : [])];
  return {
    apiVersion,
    kind,
    namespace,
    name,
    title: name ? `${kind}/${name}` : conditions.length > 0 ? `${kind} with ${conditions.join(', ')}` : `every ${kind}`,
    query(kindIsNamespaced) {
      const scope = kindIsNamespaced ? namespace : '';
      if (scope === undefined || (matchControllerRef && !controller)) return undefined;
      const keys = [...required, EVERY_OBJECT].map((trait) => linkKey(scope, trait));
      const hasAll = (links: readonly Link[]): boolean => keys.every((key) => links.some((link) => link.key === key));
      return {
        projection,
        namespace: scope || undefined,
        keys: keys.slice(0, 1),
        narrowing,
        pick: ({ uid, links }) => (uid !== usage.metadata.uid && hasAll(links) ? links[0] : undefined),
      };
    },
  };
}
