import pMap from 'p-map';
import { BLOCKED_LABEL, RECORD_ANNOTATION } from '../../api/names.ts';
import { BLOCKED_SELECTOR } from '../../api/record.ts';
import type { Hold } from '../../holds/hold.ts';
import { isAllowed } from '../../kube/access.ts';
import type { KubeClient } from '../../kube/client.ts';
import { messageOf, unless } from '../../kube/errors.ts';
import { isTerminating, qualifiedPlural, type KubeObject, type Resource } from '../../kube/objects.ts';
import { counted } from '../../reporting/text.ts';
import { titleOf } from '../terminal/names.ts';
import { EXIT, print, type Exit } from '../terminal/output.ts';
import { deleteInDryRun, holdsNamed } from './dry-run.ts';
import { AT_ONCE, type Found } from './inventory.ts';
import { queuedDeletion, type QueuedDeletion } from './queued-deletion.ts';
import type { Session } from './session.ts';

export interface QueueEntry extends Found {
  readonly queued: QueuedDeletion;
  readonly holds: readonly Hold[];
  /** The holds as a refusal names them, where the caller could not find them all. */
  readonly named?: readonly string[];
}

/**
 * The queued deletions in the session's scope, or that of `one` object. Unreadable rules only blur what each
 * waits for, which a dry run makes up for. Only a kind that is not listed can hide one: then it is not complete.
 */
export async function readQueue(
  session: Session,
  one?: Found,
): Promise<{ entries: QueueEntry[]; isComplete: boolean }> {
  const { client, scope } = session;
  const { notChecked } = session.caveats;
  const earlier = new Set(notChecked);
  const labelled = one ? [one] : await (scope ? withinReach(session, scope) : labelledAnywhere(session));
  const unlisted = [...notChecked].filter((gap) => !earlier.has(gap));
  let entries = await entriesAmong(session, labelled);
  if (notChecked.size > unlisted.length) {
    const ask = async (entry: QueueEntry): Promise<QueueEntry> => {
      const dryRun = await deleteInDryRun(client, entry);
      const named = dryRun ? holdsNamed(dryRun) : [];
      return named.length > 0 ? { ...entry, named } : entry;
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
function labelledAnywhere({ inventory }: Session): Promise<Found[]> {
  return inventory.search({ labelSelector: BLOCKED_SELECTOR });
}

export async function entriesAmong({ examiner }: Session, labelled: readonly Found[]): Promise<QueueEntry[]> {
  const entries = labelled.map(async ({ resource, object }) => {
    const queued = await queuedDeletion(examiner, object);
    return queued ? [{ resource, object, queued, holds: await examiner.holdsOnReplay(object) }] : [];
  });
  return (await Promise.all(entries)).flat();
}

/** Takes the label and the annotation off. Returns the object, or undefined if it is gone. */
export function removeRecord(client: KubeClient, { resource, object }: Found): Promise<KubeObject | undefined> {
  // With no resourceVersion, so that it wins against a record that has been renewed meanwhile.
  const metadata = { labels: { [BLOCKED_LABEL]: null }, annotations: { [RECORD_ANNOTATION]: null } };
  return unless([404], client.mergePatch(resource, object.metadata, { metadata }));
}

/** Says what came of it. */
export async function cancelOne(client: KubeClient, entry: QueueEntry): Promise<Exit> {
  const title = titleOf(entry.object);
  try {
    const stored = await removeRecord(client, entry);
    const isSaved = stored?.metadata.uid === entry.object.metadata.uid && !isTerminating(stored);
    print([isSaved ? `Cancelled the deletion of ${title}.` : tooLate(entry)]);
    return isSaved ? EXIT.fine : EXIT.no;
  } catch (error) {
    print([`error: the deletion of ${title} is still queued: ${messageOf(error)}`], process.stderr);
    return EXIT.couldNotAnswer;
  }
}

export function tooLate({ object }: Found): string {
  return `Too late: the deletion of ${titleOf(object)} has gone ahead. kubectl hold deleted shows whether there is a copy.`;
}
