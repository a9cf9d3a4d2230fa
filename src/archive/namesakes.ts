import pMap from 'p-map';
import type { KubeClient } from '../kube/client.ts';
import { messageOf } from '../kube/errors.ts';
import { groupBy } from '../kube/maps.ts';
import {
  groupOf,
  identityKey,
  identityOf,
  isTerminating,
  kindKey,
  qualifiedPlural,
  type KubeObject,
} from '../kube/objects.ts';
import { MAX_GETS } from '../views/live-reads.ts';
import { resourceOf, type Entry } from './format.ts';

/** What has the copies' names now. An allowed review is not yet a deletion, and only this tells the two apart. */
export interface Namesakes {
  /** Their metadata, by `identityKey`. */
  readonly found: ReadonlyMap<string, KubeObject>;
  /** Each kind that could not be read, by `kindKey`, with the cause. */
  readonly unread: ReadonlyMap<string, string>;
}

type OfOneKind = [Entry, ...Entry[]];

const KINDS_AT_ONCE = 4;

export async function readNamesakes(client: KubeClient, entries: Iterable<Entry>): Promise<Namesakes> {
  const found = new Map<string, KubeObject>();
  const unread = new Map<string, string>();
  const read = async ([kind, ofKind]: [string, OfOneKind]): Promise<void> => {
    const wanted = new Set(ofKind.map(identityKey));
    const see = (object: KubeObject): void => {
      const key = identityKey(identityOf(object));
      if (wanted.has(key)) found.set(key, object);
    };
    await readKind(client, ofKind, see).catch((error: unknown) =>
      unread.set(kind, `${qualifiedPlural(resourceOf(ofKind[0]))}: ${messageOf(error)}`),
    );
  };
  await pMap(groupBy(entries, kindKey), read, { concurrency: KINDS_AT_ONCE });
  return { found, unread };
}

/** Whether the copied object itself was seen, and is not being deleted. */
export function isAlive(entry: Entry, { found }: Namesakes): boolean {
  const object = found.get(identityKey(entry));
  return object?.metadata.uid === entry.uid && !isTerminating(object);
}

async function readKind(client: KubeClient, entries: OfOneKind, see: (object: KubeObject) => void): Promise<void> {
  const [{ apiVersion, kind }] = entries;
  const resource = (await client.discovery.group(groupOf(apiVersion))).find((served) => served.kind === kind);
  if (!resource) return;
  if (entries.length <= MAX_GETS) {
    const objects = await Promise.all(entries.map((entry) => client.get(resource, entry, { metadataOnly: true })));
    for (const object of objects) if (object) see(object);
    return;
  }
  const namespaces = new Set(entries.map(({ namespace }) => namespace));
  const list = async (namespace: string | undefined): Promise<void> => {
    for await (const { items } of client.pages(resource, { namespace, metadataOnly: true })) items.forEach(see);
  };
  await Promise.all((namespaces.size <= MAX_GETS ? [...namespaces] : [undefined]).map(list));
}
