import pMap from 'p-map';
import type { KubeClient } from '../../kube/client.ts';
import type { Discovery } from '../../kube/discovery.ts';
import { hasCode, messageOf } from '../../kube/errors.ts';
import { getOrInsert } from '../../kube/maps.ts';
import { qualifiedPlural, type KubeObject, type Resource } from '../../kube/objects.ts';
import { byText } from '../terminal/layout.ts';
import { titleOf } from '../terminal/names.ts';
import type { Caveats } from '../terminal/output.ts';
import { withProgress } from '../terminal/progress.ts';

/** Lists or writes side by side: few enough to be polite to an API server that may be in trouble already. */
export const AT_ONCE = 8;

export interface Found {
  readonly resource: Resource;
  readonly object: KubeObject;
}

export interface Search {
  /** Absent: every namespace, and the cluster-scoped kinds. */
  readonly namespace?: string | undefined;
  readonly labelSelector?: string;
  /** Default: every kind whose objects can be listed and deleted. */
  readonly resources?: readonly Resource[];
  readonly keep?: (object: KubeObject) => boolean;
  /** For a kind that may not be listed: whether that leaves no gap in the answer. */
  readonly isExcused?: (resource: Resource) => Promise<boolean>;
  readonly onUnread?: (resource: Resource) => void;
}

/** Finds objects of any kind. It lists metadata only, a page at a time, and notes what it could not list. */
export class Inventory {
  readonly #client: KubeClient;
  readonly #caveats: Caveats;
  readonly #contents = new Map<string | undefined, Promise<Found[]>>();
  readonly #byOwner = new Map<string | undefined, Promise<Map<string, Found[]>>>();
  #served: ReturnType<Discovery['all']> | undefined;

  constructor(client: KubeClient, caveats: Caveats) {
    this.#client = client;
    this.#caveats = caveats;
  }

  served(): ReturnType<Discovery['all']> {
    return (this.#served ??= this.#client.discovery.all());
  }

  async search({ namespace, labelSelector, resources, keep, isExcused, onUnread }: Search): Promise<Found[]> {
    const kinds = (resources ?? (await this.#storedKinds())).filter(({ namespaced }) => namespaced || !namespace);
    // By UID, since Events are served in two groups.
    const found = new Map<string, Found>();
    const forbidden: string[] = [];
    const count = { kinds: 0, objects: 0 };
    const list = async (resource: Resource): Promise<void> => {
      try {
        for await (const { items } of this.#client.pages(resource, { namespace, labelSelector, metadataOnly: true })) {
          count.objects += items.length;
          for (const object of keep ? items.filter(keep) : items) found.set(object.metadata.uid, { resource, object });
        }
      } catch (error) {
        if (hasCode(error, 404) || (hasCode(error, 403) && (await isExcused?.(resource)))) return;
        onUnread?.(resource);
        if (hasCode(error, 403)) forbidden.push(qualifiedPlural(resource));
        else this.#caveats.notChecked.add(`${qualifiedPlural(resource)}: ${messageOf(error)}`);
      } finally {
        count.kinds++;
      }
    };
    await withProgress(
      () => `Listed ${count.kinds} of ${kinds.length} kinds, ${count.objects} objects`,
      pMap(kinds, list, { concurrency: AT_ONCE }),
    );
    if (forbidden.length > 0) {
      const where = namespace ? `in ${namespace}` : 'across the cluster';
      this.#caveats.notChecked.add(`what you may not list ${where}: ${forbidden.sort().join(', ')}`);
    }
    return [...found.values()].sort(byText(({ object }) => titleOf(object)));
  }

  /** Everything in the namespace or, without one, in the cluster. Read once. */
  contents(namespace: string | undefined): Promise<Found[]> {
    return getOrInsert(this.#contents, namespace, () => this.search({ namespace }));
  }

  /** Saves `contents` its search, for a caller whose own has found everything in the namespace. */
  remember(namespace: string, contents: Found[]): void {
    this.#contents.set(namespace, Promise.resolve(contents));
  }

  /** The objects that name this one as an owner. */
  async ownedBy({ metadata: { namespace, uid } }: KubeObject): Promise<Found[]> {
    const index = await getOrInsert(this.#byOwner, namespace, () => this.contents(namespace).then(indexByOwner));
    return index.get(uid) ?? [];
  }

  async #storedKinds(): Promise<Resource[]> {
    const { resources, failures } = await this.served();
    for (const { group, cause } of failures) this.#caveats.notChecked.add(`the API group ${group}: ${cause}`);
    return resources.filter(({ verbs }) => verbs.includes('list') && verbs.includes('delete'));
  }
}

function indexByOwner(contents: readonly Found[]): Map<string, Found[]> {
  const index = new Map<string, Found[]>();
  for (const found of contents) {
    for (const { uid } of found.object.metadata.ownerReferences ?? []) getOrInsert(index, uid, () => []).push(found);
  }
  return index;
}
