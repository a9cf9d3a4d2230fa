import pMap from 'p-map';
import { stringifyJson } from '../kube/json.ts';
import { pack, type Stored } from './format.ts';
import type { ArchiveSecrets } from './secrets.ts';
import { REMOVALS_AT_ONCE } from './survey.ts';

/** Takes every copy of these objects out of the archive, pending ones too, and leaves the other copies as they are. */
export async function forget(
  secrets: ArchiveSecrets,
  stored: readonly Stored[],
  uids: ReadonlySet<string>,
): Promise<void> {
  const holding = stored.filter(
    ({ role, index }) =>
      index.entries.some(({ uid }) => uids.has(uid)) || (role === 'contents' && uids.has(index.with ?? '')),
  );
  const forgetIn = async ({ name, role, index }: Stored): Promise<void> => {
    // Contents stay, even if empty, for as long as their namespace or CRD does: a missing Secret reads as a loss.
    if (role === 'contents' && !uids.has(index.with ?? '')) await rewriteWithout(secrets, name, uids);
    else await secrets.remove({ name });
    for (const part of index.parts ?? []) await secrets.remove({ name: part });
  };
  // Contents first: if this is interrupted, the copy that names them is still there to be forgotten again.
  for (const isContents of [true, false]) {
    const turn = holding.filter(({ role }) => (role === 'contents') === isContents);
    await pMap(turn, forgetIn, { concurrency: REMOVALS_AT_ONCE });
  }
}

/** Only a Secret with a single object has parts, so what is left has none. */
async function rewriteWithout(secrets: ArchiveSecrets, name: string, uids: ReadonlySet<string>): Promise<void> {
  const { role, index, resourceVersion, objects } = await secrets.open(name);
  const { v: _v, bytes: _bytes, entries, ...heading } = index;
  const kept = entries.flatMap((entry, at) => (uids.has(entry.uid) ? [] : { entry, json: stringifyJson(objects[at]) }));
  for (const packed of await pack(name, role, heading, kept)) await secrets.rewrite(packed, resourceVersion);
}
