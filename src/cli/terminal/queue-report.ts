import { describeObject } from '../../kube/objects.ts';
import type { QueueEntry } from '../session/queue.ts';
import { ageOf, timeUntil } from '../session/queued-deletion.ts';
import { describeScope, type Session } from '../session/session.ts';
import { tableLines } from './layout.ts';
import { titleOf } from './names.ts';

/** As many as fit on a line of the table. */
const HOLDERS_NAMED = 2;

export function emptyQueue({ caveats, scope }: Session): string {
  const none = caveats.notChecked.size > 0 ? 'Cannot tell whether a deletion is queued' : 'No deletion is queued';
  return `${none} ${describeScope(scope)}.${scope ? ' -A looks everywhere.' : ''}`;
}

export function queueTable(session: Session, entries: readonly QueueEntry[]): string[] {
  const rows = entries.map((entry) => {
    const { user, at, expires, state } = entry.queued;
    const left = state === 'queued' ? timeUntil(expires) : '-';
    return [titleOf(entry.object), user ?? '-', ageOf(at), left, waitText(session, entry)];
  });
  return tableLines(['OBJECT', 'ASKED BY', 'AGE', 'EXPIRES IN', 'WAITS FOR'], rows);
}

function waitText({ caveats }: Session, { queued, holds, named }: QueueEntry): string {
  if (queued.state !== 'queued') return queued.why ? `(void: ${queued.why})` : '(expired)';
  if (named) {
    // A refusal says "and 3 more" after the fifth.
    const shown = named.slice(0, HOLDERS_NAMED).map((hold) => hold.replace(/(, through | \().*/, ''));
    return shown.join(', ') + (named.length > HOLDERS_NAMED ? ' and more' : '');
  }
  const holders = [...new Set(holds.map(({ holder, rule }) => describeObject(holder ?? rule.identity)))];
  if (holders.length === 0) return caveats.notChecked.size > 0 ? '(not checked)' : 'Kubehold: nothing holds it now';
  const more = holders.length > HOLDERS_NAMED ? ` and ${holders.length - HOLDERS_NAMED} more` : '';
  return holders.slice(0, HOLDERS_NAMED).join(', ') + more;
}
