import type { RecordedOptions } from '../api/record.ts';
import type { Deletion } from '../decisions/decision.ts';
import { denies } from '../holds/hold.ts';
import type { Subject } from '../views/snapshot.ts';

/** For a deletion that lost to another write, which no watch of ours may report. */
export const CHANGED_RETRY_MS = 50;

/** A deletion that Kubehold is about to send, on a user's behalf or its own. Its own never orphan. */
export function ownDeletion(
  subject: Subject,
  options: RecordedOptions = { propagationPolicy: 'Background' },
  username = '',
): Deletion {
  return {
    ...subject,
    requester: { username },
    operation: 'DELETE',
    options,
    byKubehold: true,
    byUid: true,
    counts: denies,
  };
}
