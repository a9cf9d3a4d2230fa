import { kindKey } from '../kube/objects.ts';
import { bytesOf, isReadable, type Entry, type Index, type Role } from './format.ts';
import { isAlive, readNamesakes } from './namesakes.ts';
import type { ArchiveSecrets } from './secrets.ts';

/** The API server gives a request 60 s. Twice that after its review, a deletion has happened or never will. */
export const SETTLED_AFTER_MS = 120_000;

/** The server reads the archive in light pages, and keeps of each Secret only a `Summary`, and only meanwhile. */
export const LIGHT_PAGES = { pageSize: 100, pageBytes: 512 * 1024 };

/** Side by side, so that removing keeps up with a flood of deletions. */
export const REMOVALS_AT_ONCE = 16;

export interface Summary {
  readonly name: string;
  readonly resourceVersion: string;
  readonly role: Role;
  readonly share: string;
  readonly at: number;
  readonly expires: number;
  /** With its parts'. */
  bytes: number;
  /** They are removed with it. */
  readonly parts: Summary[];
  /** Contents or a part that no copy names: still being written, or left over. */
  isOrphan: boolean;
  /** Of a namespace's or a CRD's copy: the Secrets that hold its contents. */
  readonly contents: readonly string[] | undefined;
  /** Set on a copy that was checked against the cluster, unless its object went. `unknown`: its kind cannot be read. */
  object?: 'alive' | 'unknown';
}

export interface Survey {
  /** Without the parts that belong to one of these. */
  readonly secrets: readonly Summary[];
  readonly bytes: number;
}

/** What the archive holds now, with the copies that `isChecked` picks compared with the cluster. */
export async function survey(secrets: ArchiveSecrets, isChecked: (index: Index) => boolean): Promise<Survey> {
  const byName = new Map<string, Summary>();
  const named: [namer: Summary, name: string][] = [];
  const checked = new Map<Summary, Entry>();
  let total = 0;
  for await (const secret of secrets.list(LIGHT_PAGES)) {
    total += bytesOf(secret);
    if (!isReadable(secret)) continue;
    const { name, resourceVersion, role, index } = secret;
    const { share, bytes, parts = [], entries } = index;
    const contents = index.contents?.secrets;
    const times = { at: Date.parse(index.at), expires: Date.parse(index.expires) };
    const isOrphan = role === 'contents' || role === 'part';
    const summary = { name, resourceVersion, role, share, bytes, ...times, parts: [], isOrphan, contents };
    byName.set(name, summary);
    if (role === 'copy' && entries[0] && isChecked(index)) checked.set(summary, entries[0]);
    for (const other of [...parts, ...(contents ?? [])]) named.push([summary, other]);
  }
  for (const [namer, name] of named) {
    const summary = byName.get(name);
    if (summary) summary.isOrphan = false;
    if (summary?.role !== 'part') continue;
    byName.delete(name);
    namer.parts.push(summary);
    namer.bytes += summary.bytes;
  }
  const namesakes = await readNamesakes(secrets.client, checked.values());
  for (const [summary, entry] of checked) {
    if (isAlive(entry, namesakes)) summary.object = 'alive';
    else if (namesakes.unread.has(kindKey(entry))) summary.object = 'unknown';
  }
  return { secrets: [...byName.values()], bytes: total };
}

/** Says whether this call removed it. */
export async function removeWithParts(secrets: ArchiveSecrets, summary: Summary): Promise<boolean> {
  if (!(await secrets.remove(summary))) return false;
  for (const part of summary.parts) await secrets.remove(part);
  return true;
}
