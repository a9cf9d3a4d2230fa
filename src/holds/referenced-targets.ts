import pMap from 'p-map';
import { isPathSegment } from '../kube/client.ts';
import { append, getOrInsert } from '../kube/maps.ts';
import { identityKey, identityOf, isNamespaceName, type Identity, type Resource } from '../kube/objects.ts';
import { isFailure, type Query } from '../policy/projection.ts';
import type { Relation } from '../policy/relation.ts';
import { MAX_GETS } from '../views/live-reads.ts';
import type { View } from '../views/view.ts';
import { queryIfKnown, type Reference } from './references.ts';

type TargetsByKey = ReadonlyMap<string, readonly { readonly target: Identity; readonly query: Query }[]>;
type ListsByNamespace = Map<string | undefined, Promise<TargetsByKey>>;

/** Finds the objects that one write's references would hold. Each list of targets is read and keyed once. */
export class ReferencedTargets {
  readonly #view: View;
  readonly #lists = new Map<Relation, ListsByNamespace>();

  constructor(view: View) {
    this.#view = view;
  }

  /** One without a UID has not been read, and may not exist. */
  async of({ seal: { relation, namesTarget }, resource, row, link, to }: Reference): Promise<Identity[]> {
    if (!resource || (to.namespace !== undefined && !isNamespaceName(to.namespace))) return [];
    const { apiVersion, kind, namespaced } = resource;
    if (namesTarget && (to.namespace || !namespaced))
      return isPathSegment(to.name) ? [{ apiVersion, kind, ...to }] : [];
    const lists = getOrInsert(this.#lists, relation, (): ListsByNamespace => new Map());
    const byKey = await getOrInsert(lists, to.namespace, () => this.#list(relation, resource, to.namespace));
    return (byKey.get(link.key) ?? []).filter(({ query }) => query.pick(row)).map(({ target }) => target);
  }

  /** How many different objects these would hold. Those that cannot be read are left for `of` to report. */
  async count(references: readonly Reference[]): Promise<number> {
    const known = references.filter(({ link }) => !isFailure(link));
    const found = await pMap(known, (reference) => this.of(reference).catch(() => []), { concurrency: MAX_GETS });
    return new Set(found.flat().map(identityKey)).size;
  }

  async #list(relation: Relation, resource: Resource, namespace: string | undefined): Promise<TargetsByKey> {
    const byKey = new Map<string, { target: Identity; query: Query }[]>();
    const { metadataOnly } = relation.targetKeys;
    for (const object of await this.#view.list(resource, { namespace, metadataOnly })) {
      const query = queryIfKnown(relation, object);
      if (query) for (const key of new Set(query.keys)) append(byKey, key, { target: identityOf(object), query });
    }
    return byKey;
  }
}
