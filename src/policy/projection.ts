import { getOrInsert } from '../kube/maps.ts';
import type { Address, Identity, Kind, KubeObject } from '../kube/objects.ts';
import type { LabelSelector } from '../kube/selector.ts';

/** One key of an object, and the field that it came from. */
export interface Link {
  readonly key: string;
  /** The field or, for a failure link, the cause. */
  readonly via: string;
  /** Set if the object may do without the target. It holds one that exists all the same. */
  readonly optional?: true;
  /** Set if the key is a label that this selector requires. The target must match the whole of it. */
  readonly selector?: LabelSelector & { readonly digest: string };
  /** Which of the selector's requirements the label meets. */
  readonly requirement?: number;
}

/** All that is kept of an object. */
export interface Row extends Address {
  readonly uid: string;
  readonly resourceVersion: string;
  /** Defined exactly when the object is terminating. */
  readonly pendingFinalizers: readonly string[] | undefined;
  readonly links: readonly Link[];
}

/** Reduces objects of one kind to their keys. */
export interface Projection {
  /** Equal for projections that give equal links. */
  readonly id: string;
  readonly kind: Kind;
  readonly metadataOnly: boolean;
  /** Objects that do not match this have no links. */
  readonly labelSelector: string;
  /**
   * Set if there is a link for each of these labels. Projections of one family differ in nothing else, and one table of
   * the index serves them all.
   */
  readonly labels?: { readonly family: string; readonly keys: ReadonlySet<string> };
  /** Never throws: an object that cannot be evaluated gets a failure link. */
  links(object: KubeObject): readonly Link[];
}

/** Names the projection's table in the index, and its topics. */
export function tableIdOf({ id, labels }: Projection): string {
  return labels?.family ?? id;
}

/** Lets a live read skip objects: only those with one of these values, as their name or in the label, can match. */
export interface Narrowing {
  readonly label?: string;
  readonly values: readonly string[];
}

/** How many rows an index has under a key. */
export type RowCount = (key: string) => number;

export interface Query {
  readonly projection: Projection;
  /** Only objects in this namespace can match, if their kind is namespaced. */
  readonly namespace: string | undefined;
  /** Only objects with one of these keys can match. */
  readonly keys: readonly string[];
  /** Those of `keys` that find every match among the fewest rows. Absent: all are needed. */
  readonly fewestKeys?: (rowsWith: RowCount) => readonly string[];
  readonly narrowing?: Narrowing | undefined;
  /** The link through which the row matches, if it does. */
  pick(row: Row): Link | undefined;
}

/** A key that fits only targets in `namespace`; '' fits any. A namespace has no slash, so keys cannot collide. */
export function linkKey(namespace: string, value: string): string {
  return `${namespace}/${value}`;
}

/** An empty value matches nothing, so that key is free to mean "the keys of this object are unknown". */
export function isFailure({ key }: Pick<Link, 'key'>): boolean {
  return key.indexOf('/') === key.length - 1;
}

/** The group of keys that has the fewest rows. */
export function rarest(groups: readonly (readonly string[])[], rowsWith: RowCount): readonly string[] {
  const sized = groups.map((keys) => ({ keys, rows: keys.reduce((sum, key) => sum + rowsWith(key), 0) }));
  return sized.reduce((best, group) => (group.rows < best.rows ? group : best)).keys;
}

/**
 * The keys to index a row under. Any one requirement finds a selector, so the rarest is taken: a label that all
 * selectors share then does not lead to all of them.
 */
export function keysToIndex({ links }: Row, rowsWith: RowCount): readonly string[] {
  if (!links[0]?.selector) return links.map(({ key }) => key);
  const bySelector = new Map<unknown, string[][]>();
  for (const { key, selector, requirement = 0 } of links) {
    const groups = getOrInsert(bySelector, selector, () => []);
    (groups[requirement] ??= []).push(key);
  }
  return [...new Set([...bySelector.values()].flatMap((groups) => rarest(groups, rowsWith)))];
}

export function rowOf(projection: Projection, object: KubeObject): Row {
  const { namespace, name, uid, resourceVersion, deletionTimestamp, finalizers = [] } = object.metadata;
  const pendingFinalizers = deletionTimestamp ? finalizers : undefined;
  return { namespace, name, uid, resourceVersion, pendingFinalizers, links: projection.links(object) };
}

/** An object that exists. */
export interface RowIdentity extends Identity {
  readonly uid: string;
  readonly terminating: boolean;
}

export function identityOfRow(
  { apiVersion, kind }: Kind,
  { namespace, name, uid, pendingFinalizers }: Row,
): RowIdentity {
  return { apiVersion, kind, namespace, name, uid, terminating: pendingFinalizers !== undefined };
}
