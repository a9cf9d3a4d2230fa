import { digestOf } from '../api/digest.ts';
import { withinLimit } from '../api/limits.ts';
import { ClusterUsageSpec, UsageSpec, type UsageStatus } from '../api/usage.ts';
import { FieldError, validated } from '../api/validation.ts';
import { controllerOf, isNamespaceName, kindKey, type Kind, type KubeObject } from '../kube/objects.ts';
import { checkEvictions } from './deletion-rule.ts';
import { linkKey, rowOf, type Link, type Projection, type Query, type Row } from './projection.ts';
import { DEFAULT_REPLAY, type RuleBase, type Terms } from './rule.ts';
import { checkSelector } from './selection.ts';

/** `spec.of` or `spec.by`. */
export interface Side extends Kind {
  /** Where the objects are if their kind is namespaced. Undefined in a ClusterUsage. */
  readonly namespace: string | undefined;
  /** Undefined for a selector. */
  readonly name: string | undefined;
  /** Its `sideKey`, with and without its namespace. */
  readonly keys: { readonly inNamespace: string; readonly anywhere: string };
  /** `ConfigMap/prices`, or `ConfigMap with tier=db`. */
  readonly title: string;
  /** What `seen` in the side's status is set to once it has matched an object. */
  readonly digest: string;
  readonly wasSeen: boolean;
  /** Whether it selects by controller. It then goes on matching what its status names, as orphaning ends no use. */
  readonly remembers: boolean;
  /** The labels that it selects by. */
  readonly labelKeys: readonly string[];
  /** Finds the objects. Undefined where there can be none. */
  query(kindIsNamespaced: boolean): Query | undefined;
}

export interface UsageRule extends RuleBase, Terms {
  readonly type: 'usage';
  readonly of: Side;
  readonly by: Side | undefined;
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
  return {
    type: 'usage',
    // Not first: V8 would then give each rule a hidden class of its own, and a pass over thousands takes ten times as long.
    ...base,
    of: compileSide(spec.of, object, 'of'),
    by: spec.by && compileSide(spec.by, object, 'by'),
    enforcement: 'Deny',
    replay: spec.replayDeletion ? DEFAULT_REPLAY : undefined,
    reason: spec.reason ? withinLimit(spec.reason) : undefined,
    evictions: spec.evictions ?? false,
  };
}

/** Equal for all sides that name an object of this kind and name; without a name, for all that select among the kind. */
export function sideKey(kind: Kind, name = '', namespace = ''): string {
  return `${kindKey(kind)}/${namespace}/${name}`;
}

/** Whether the object, which is of the side's kind, is one that the side names. */
export function covers(side: Side, object: KubeObject): boolean {
  const query = side.query(Boolean(object.metadata.namespace));
  return query?.pick(rowOf(query.projection, object)) !== undefined;
}

/** For each kind, the one projection that serves all of these sides. */
export function sharedProjections(sides: readonly Side[]): Projection[] {
  const kinds = new Map<string, { kind: Kind; keys: Set<string> }>();
  for (const side of sides) {
    const id = kindKey(side);
    const entry = kinds.get(id) ?? { kind: side, keys: new Set<string>() };
    for (const key of side.labelKeys) entry.keys.add(key);
    kinds.set(id, entry);
  }
  return [...kinds.values()].map(({ kind, keys }) => metadataProjection(kind, keys));
}

/** Makes every object of a kind findable by its name, its controller and these of its labels. */
function metadataProjection({ apiVersion, kind }: Kind, labelKeys: Iterable<string>): Projection {
  // All versions have the same metadata, and a tenant could have a table built for each one that it makes up.
  const family = `metadata ${kindKey({ apiVersion, kind })}`;
  const keys = new Set(labelKeys);
  return {
    id: keys.size > 0 ? `${family} ${digestOf([...keys].sort())}` : family,
    kind: { apiVersion, kind },
    metadataOnly: true,
    labelSelector: '',
    labels: { family, keys },
    links: (object) => {
      const { namespace = '', name, labels = {} } = object.metadata;
      const read = keys.size > 0 ? Object.entries(labels).filter(([key]) => keys.has(key)) : [];
      return traits(name, read, controllerOf(object)?.uid)
        .concat(EVERY_OBJECT)
        .map((trait): Link => ({ key: linkKey(namespace, trait), via: '' }));
    },
  };
}

const EVERY_OBJECT = '*';

function traits(
  name: string | undefined,
  labels: readonly (readonly [string, string])[],
  controller?: string,
): string[] {
  return [
    ...(name ? [`name:${name}:`] : []),
    ...labels.map(([key, value]) => `label:${key}=${value}`),
    ...(controller ? [`controller:${controller}:`] : []),
  ];
}

function compileSide(spec: UsageSpec['of'], usage: KubeObject, which: 'of' | 'by'): Side {
  const at = ['spec', which];
  const { apiVersion, kind, resourceRef, resourceSelector } = spec;
  const name = resourceRef?.name || undefined;
  const chosen = name ? resourceRef : resourceSelector;
  if (!chosen) throw new FieldError(at, 'give a resourceRef with a name, or a resourceSelector');
  if (name && /[/%]/.test(name)) throw new FieldError([...at, 'resourceRef', 'name'], 'no name contains / or %');
  const namespace = chosen.namespace || usage.metadata.namespace;
  if (namespace && !isNamespaceName(namespace)) {
    throw new FieldError([...at, name ? 'resourceRef' : 'resourceSelector', 'namespace'], 'is not a namespace name');
  }
  const { matchLabels = {}, matchControllerRef = false } = (name ? undefined : resourceSelector) ?? {};
  checkSelector({ matchLabels }, [...at, 'resourceSelector']);

  // With the UID, a status that is restored onto a new Usage counts for nothing.
  const digest = digestOf([usage.metadata.uid, spec]);
  const resolved = (usage['status'] as UsageStatus | undefined)?.[which];
  const wasSeen = resolved?.seen === digest;
  const remembered = new Set(matchControllerRef && wasSeen ? resolved.names : []);
  const controller = controllerOf(usage)?.uid;
  const labels = Object.entries(matchLabels);
  const required = [...traits(name, labels), EVERY_OBJECT];
  const [label] = labels;
  const narrowing = name ? { values: [name] } : label && { label: label[0], values: [label[1]] };
  const labelKeys = Object.keys(matchLabels);
  const projection = metadataProjection(spec, labelKeys);
  const conditions = [...labels.map((pair) => pair.join('=')), ...(matchControllerRef ? ['the same controller'] : [])];
  return {
    apiVersion,
    kind,
    namespace,
    name,
    keys: { inNamespace: sideKey(spec, name, namespace), anywhere: sideKey(spec, name) },
    title: name
      ? `${kind}/${name}`
      : conditions.length > 0
        ? withinLimit(`${kind} with ${conditions.join(', ')}`)
        : `every ${kind}`,
    digest,
    wasSeen,
    remembers: matchControllerRef,
    labelKeys,
    query(kindIsNamespaced) {
      const scope = kindIsNamespaced ? namespace : '';
      if (scope === undefined) return undefined;
      const matches = ({ uid, name: own, links }: Row): boolean => {
        if (uid === usage.metadata.uid) return false;
        const keys = new Set(links.map(({ key }) => key));
        const has = (trait: string): boolean => keys.has(linkKey(scope, trait));
        return (
          required.every(has) &&
          (!matchControllerRef || remembered.has(own) || traits(undefined, [], controller).some(has))
        );
      };
      return {
        projection,
        namespace: scope || undefined,
        keys: required.slice(0, 1).map((trait) => linkKey(scope, trait)),
        narrowing,
        pick: (row) => (matches(row) ? row.links[0] : undefined),
      };
    },
  };
}
