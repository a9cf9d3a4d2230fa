import { GROUP } from '../api/names.ts';
import { mayBeGarbageCollector } from '../kube/controller-users.ts';
import { identityKey, isTerminating, kindKey, type KubeObject } from '../kube/objects.ts';
import { isReadable, type Entry, type Stored, type Unreadable } from './format.ts';
import { readNamesakes, type Namesakes } from './namesakes.ts';
import type { ArchiveSecrets } from './secrets.ts';

/** On a restored object: the UID that it had. */
export const RESTORED_ANNOTATION = `${GROUP}/restored-from`;

/** `Unknown`: its kind could not be read, so it may never have gone. */
export type State = 'Deleted' | 'Terminating' | 'Restored' | 'NameTaken' | 'Unknown';

/** One object that went. */
export interface Deleted {
  readonly entry: Entry;
  /** The Secret with its latest copy. */
  readonly stored: Stored;
  readonly state: State;
  /** Whatever has its name now, itself included. */
  readonly namesake: KubeObject | undefined;
  /** The namespace, CRD or owner that took it along. */
  parent: Deleted | undefined;
  readonly children: Deleted[];
}

export interface Deletions {
  /** The newest first. */
  readonly all: readonly Deleted[];
  /** Every Secret of the archive, also those of deletions that did not happen. */
  readonly stored: readonly Stored[];
  readonly unreadable: readonly Unreadable[];
  /** The kinds that could not be checked against the cluster, each with its cause. */
  readonly unchecked: readonly string[];
}

/** What really went, from the archive's indexes and the cluster's metadata. It needs no running Kubehold. */
export async function readDeletions(secrets: ArchiveSecrets): Promise<Deletions> {
  const stored: Stored[] = [];
  const unreadable: Unreadable[] = [];
  for await (const secret of secrets.list()) {
    if (isReadable(secret)) stored.push(secret);
    else unreadable.push(secret);
  }
  const entries = stored.flatMap(({ index }) => index.entries);
  const namesakes = await readNamesakes(secrets.client, entries);
  return { all: deletionsAmong(stored, namesakes), stored, unreadable, unchecked: [...namesakes.unread.values()] };
}

export function deletionsAmong(stored: readonly Stored[], namesakes: Namesakes): Deleted[] {
  const copiesIn = (secret: Stored | undefined): Pick<Deleted, 'entry' | 'stored'>[] =>
    secret?.index.entries.map((entry) => ({ entry, stored: secret })) ?? [];
  const byName = new Map(stored.map((secret) => [secret.name, secret]));
  const reviewed = stored.filter(({ role }) => role === 'copy' || role === 'pending').flatMap(copiesIn);
  const went = reviewed.filter(({ entry }) => stateOf(entry, namesakes) !== 'alive');
  const contents = went.flatMap((copy) => copy.stored.index.contents?.secrets ?? []);

  const byUid = new Map<string, Deleted>();
  const latestFirst = [...went, ...contents.flatMap((name) => copiesIn(byName.get(name)))].sort(
    (a, b) => compare(b.stored.index.at, a.stored.index.at) || compare(identityKey(a.entry), identityKey(b.entry)),
  );
  for (const copy of latestFirst) {
    if (byUid.has(copy.entry.uid)) continue;
    const found = stateOf(copy.entry, namesakes);
    // Its namespace or CRD is terminating, and its turn will come.
    const state = found === 'alive' ? 'Terminating' : found;
    const namesake = namesakes.found.get(identityKey(copy.entry));
    byUid.set(copy.entry.uid, { ...copy, state, namesake, parent: undefined, children: [] });
  }
  for (const deleted of byUid.values()) {
    const parent = byUid.get(deleted.stored.index.with ?? '') ?? collectedWith(deleted, byUid);
    if (!parent || rootOf(parent) === deleted) continue;
    deleted.parent = parent;
    parent.children.push(deleted);
  }
  return [...byUid.values()];
}

/** The deletion that somebody asked for, and that this one followed from. */
function rootOf(deleted: Deleted): Deleted {
  let root = deleted;
  while (root.parent) root = root.parent;
  return root;
}

/** These, and all that went with them. */
export function withDescendants(roots: Iterable<Deleted>): Set<Deleted> {
  const all = new Set(roots);
  for (const { children } of all) for (const child of children) all.add(child);
  return all;
}

function stateOf(entry: Entry, { found, unread }: Namesakes): State | 'alive' {
  if (unread.has(kindKey(entry))) return 'Unknown';
  const namesake = found.get(identityKey(entry));
  if (!namesake) return 'Deleted';
  if (namesake.metadata.uid === entry.uid) return isTerminating(namesake) ? 'Terminating' : 'alive';
  return namesake.metadata.annotations?.[RESTORED_ANNOTATION] === entry.uid ? 'Restored' : 'NameTaken';
}

/** The last of its owners to go, if it went after that. Two replicas' clocks may differ, so the requester counts too. */
function collectedWith({ entry, stored }: Deleted, byUid: ReadonlyMap<string, Deleted>): Deleted | undefined {
  const { at, by } = stored.index;
  return (
    (entry.owners ?? [])
      .flatMap((uid) => byUid.get(uid) ?? [])
      // Anybody can write any UID into a reference, but Kubernetes honours none across namespaces.
      .filter((owner) => !owner.entry.namespace || owner.entry.namespace === entry.namespace)
      .filter((owner) => mayBeGarbageCollector(by) || owner.stored.index.at <= at)
      .sort((a, b) => compare(b.stored.index.at, a.stored.index.at))[0]
  );
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
