import pMap from 'p-map';
import { isReadable, type Stored } from '../../../archive/format.ts';
import { hasCode } from '../../../kube/errors.ts';
import { archiveOf } from '../../session/archive.ts';
import { AT_ONCE } from '../../session/inventory.ts';
import type { Session } from '../../session/session.ts';

/** What is in the archive, which uninstalling leaves in place. */
export interface ArchiveContents {
  readonly copies: number;
  readonly pending: readonly Stored[];
}

/** Undefined if the caller may not list it, which is then noted as not checked. */
export async function readArchiveContents(session: Session): Promise<ArchiveContents | undefined> {
  const secrets = archiveOf(session);
  const contents = { copies: 0, pending: [] as Stored[] };
  try {
    for await (const secret of secrets.list()) {
      if (!isReadable(secret)) continue;
      contents.copies += secret.index.entries.length;
      if (secret.role === 'pending') contents.pending.push(secret);
    }
    return contents;
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    session.caveats.notChecked.add(`pending restores: you may not list the Secrets in ${secrets.namespace}`);
    return undefined;
  }
}

/** A later installation must not bring back what was deleted long before. The copies stay. Gives what was cancelled. */
export async function cancelPendingRestores(session: Session): Promise<readonly Stored[]> {
  const { pending = [] } = (await readArchiveContents(session)) ?? {};
  await pMap(pending, (stored) => archiveOf(session).settle(stored, { keep: true }), { concurrency: AT_ONCE });
  return pending;
}
