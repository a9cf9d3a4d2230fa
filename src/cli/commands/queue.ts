import pMap from 'p-map';
import { BLOCKED_SELECTOR } from '../../api/record.ts';
import type { Hold } from '../../holds/hold.ts';
import { isAllowed } from '../../kube/access.ts';
import { describeObject, identityOf, qualifiedPlural, type Resource } from '../../kube/objects.ts';
import { counted } from '../../reporting/text.ts';
import {
  allNamespacesOption,
  clusterOptions,
  outputOption,
  type ClusterFlags,
  type OutputFlags,
  type Syntax,
} from '../flags.ts';
import { deleteInDryRun, holdsNamed } from '../session/dry-run.ts';
import { AT_ONCE, type Found } from '../session/inventory.ts';
import { requireNamespace } from '../session/lookup.ts';
import { ageOf, queuedDeletion, timeUntil, type QueuedDeletion } from '../session/queued-deletion.ts';
import { describeScope, openSession, scopeOf, type Session } from '../session/session.ts';
import { holdData, reference } from '../terminal/hold-report.ts';
import { tableLines } from '../terminal/layout.ts';
import { exitFor, printAnswer, type Exit } from '../terminal/output.ts';

/** As many as fit on a line of the table. */
const HOLDERS_NAMED = 2;

export interface Entry extends Found {
  readonly queued: QueuedDeletion;
  readonly holds: readonly Hold[];
  /** The holds as a refusal names them, where the caller could not find them all. */
  readonly named?: readonly string[];
}

export const syntax: Syntax = {
  options: [allNamespacesOption(), ...clusterOptions(), outputOption()],
  examples: ['kubectl hold queue -A'],
};

export async function run(flags: ClusterFlags & OutputFlags): Promise<Exit> {
  const session = await openSession(flags);
  const { examiner, caveats } = session;
  const scope = scopeOf(session, flags);
  const { entries } = await readQueue(session, scope);
  if (entries.length === 0) await requireNamespace(session, scope);
  const deletions = entries.map(({ object, queued, holds, named }) => ({
    object: reference(identityOf(object)),
    ...queued,
    holds: holds.map((hold) => holdData(examiner, hold)),
    dryRun: named ?? null,
  }));
  const text = entries.length > 0 ? queueTable(session, entries) : [emptyQueue(session, scope)];
  await printAnswer(flags, caveats, { deletions }, text);
  return exitFor(false, caveats);
}

/**
 * The queued deletions in a namespace or the cluster, or that of `one` object. Unreadable rules only blur what each
 * waits for, which a dry run makes up for. Only a kind that is not listed can hide one: then it is not complete.
 */
export async function readQueue(
  session: Session,
  scope: string | undefined,
  one?: Found,
): Promise<{ entries: Entry[]; isComplete: boolean }> {
  const {
    client,
    caveats: { notChecked },
  } = session;
  const earlier = new Set(notChecked);
  const labelled = one ? [one] : await (scope ? withinReach(session, scope) : labelledIn(session, scope));
  const unlisted = [...notChecked].filter((gap) => !earlier.has(gap));
  let entries = await entriesAmong(session, labelled);
  if (notChecked.size > unlisted.length) {
    const ask = async (entry: Entry): Promise<Entry> => {
      const dryRun = await deleteInDryRun(client, entry);
      return dryRun?.outcome === 'held' ? { ...entry, named: holdsNamed(dryRun) } : entry;
    };
    entries = await pMap(entries, ask, { concurrency: AT_ONCE });
    if (entries.every(({ named }) => named))
      for (const gap of notChecked) if (!unlisted.includes(gap)) notChecked.delete(gap);
  }
  return { entries, isComplete: unlisted.length === 0 };
}

/** A kind that the caller may neither list nor delete has no deletion of theirs, so it only gets a warning. */
async function withinReach({ client, inventory, caveats }: Session, namespace: string): Promise<Found[]> {
  const foreign: string[] = [];
  const isExcused = async (resource: Resource): Promise<boolean> => {
    const mayDelete = await isAllowed(client, { verb: 'delete', resource, namespace }).catch(() => true);
    if (!mayDelete) foreign.push(qualifiedPlural(resource));
    return !mayDelete;
  };
  const found = await inventory.search({ namespace, labelSelector: BLOCKED_SELECTOR, isExcused });
  if (foreign.length > 0) {
    caveats.warnings.add(
      `this leaves out ${counted(foreign.length, 'kind')} that you may neither list nor delete: ${foreign.sort().join(', ')}.`,
    );
  }
  return found;
}

/** Of every kind, since a record outlives the Usage that made its kind a guarded one. */
export function labelledIn({ inventory }: Session, namespace: string | undefined): Promise<Found[]> {
  return inventory.search({ namespace, labelSelector: BLOCKED_SELECTOR });
}

export async function entriesAmong({ examiner }: Session, labelled: readonly Found[]): Promise<Entry[]> {
  const entries = labelled.map(async ({ resource, object }) => {
    const queued = await queuedDeletion(examiner, object);
    return queued ? [{ resource, object, queued, holds: await examiner.holdsOnReplay(object) }] : [];
  });
  return (await Promise.all(entries)).flat();
}

export function emptyQueue({ caveats }: Session, scope: string | undefined): string {
  const none = caveats.notChecked.size > 0 ? 'Cannot tell whether a deletion is queued' : 'No deletion is queued';
  return `${none} ${describeScope(scope)}.${scope ? ' -A looks everywhere.' : ''}`;
}

export function queueTable(session: Session, entries: readonly Entry[]): string[] {
  const rows = entries.map((entry) => {
    const { user, at, expires, state } = entry.queued;
    const left = state === 'queued' ? timeUntil(expires) : '-';
    return [describeObject(identityOf(entry.object)), user ?? '-', ageOf(at), left, waitText(session, entry)];
  });
  return tableLines(['OBJECT', 'ASKED BY', 'AGE', 'EXPIRES IN', 'WAITS FOR'], rows);
}

function waitText({ caveats }: Session, { queued, holds, named }: Entry): string {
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
