import { Option } from 'commander';
import { BLOCKED_LABEL, RECORD_ANNOTATION } from '../../api/names.ts';
import type { KubeClient } from '../../kube/client.ts';
import { messageOf, unless } from '../../kube/errors.ts';
import { describeObject, identityOf, isTerminating, type KubeObject } from '../../kube/objects.ts';
import { counted } from '../../reporting/text.ts';
import {
  allNamespacesOption,
  changeOptions,
  clusterOptions,
  objectArguments,
  type ChangeFlags,
  type ClusterFlags,
  type Syntax,
} from '../flags.ts';
import type { Found } from '../session/inventory.ts';
import { lookUp, requireNamespace } from '../session/lookup.ts';
import { openSession, scopeOf } from '../session/session.ts';
import { withConsent } from '../terminal/consent.ts';
import { caveatLines, EXIT, paragraphs, print, type Exit } from '../terminal/output.ts';
import { emptyQueue, queueTable, readQueue, type Entry } from './queue.ts';

interface CancelFlags extends ClusterFlags, ChangeFlags {
  readonly all?: boolean;
}

export const syntax: Syntax = {
  arguments: objectArguments('[type/name]'),
  options: [
    new Option('--all', 'every queued deletion in the namespace'),
    allNamespacesOption(),
    ...changeOptions(),
    ...clusterOptions(),
  ],
  examples: ['kubectl hold cancel configmap/prices -n shop', 'kubectl hold cancel --all -A'],
};

export async function run(flags: CancelFlags, words: readonly string[]): Promise<Exit> {
  const [type] = words;
  if (!type === !flags.all) throw new Error('give either TYPE/NAME or --all');
  if (type && flags.allNamespaces) throw new Error('-A goes with --all; for one object, give its namespace with -n');
  const session = await openSession(flags);
  const { client, caveats } = session;
  const scope = scopeOf(session, flags);
  const one = type ? await lookUp(session, words) : undefined;
  if (one && isTerminating(one.object)) {
    print([tooLate(one)]);
    return EXIT.no;
  }
  const { entries, isComplete } = await readQueue(session, scope, one);
  const whenDone = isComplete ? EXIT.fine : EXIT.couldNotAnswer;
  if (entries.length === 0) {
    if (!one) await requireNamespace(session, scope);
    const none = one
      ? `No deletion of ${describeObject(identityOf(one.object))} is queued.`
      : emptyQueue(session, scope);
    print(paragraphs([none], one ? [] : caveatLines(caveats)));
    return whenDone;
  }
  print(paragraphs(queueTable(session, entries), caveatLines(caveats)));
  return withConsent(client, flags, `Cancel ${counted(entries.length, 'queued deletion')}?`, async () => {
    let worst: Exit = whenDone;
    for (const entry of entries) {
      const exit = await cancelOne(client, entry);
      if (exit > worst) worst = exit;
    }
    return worst;
  });
}

/** Takes the label and the annotation off. Returns the object, or undefined if it is gone. */
export function removeRecord(client: KubeClient, { resource, object }: Found): Promise<KubeObject | undefined> {
  // With no resourceVersion, so that it wins against a record that has been renewed meanwhile.
  const metadata = { labels: { [BLOCKED_LABEL]: null }, annotations: { [RECORD_ANNOTATION]: null } };
  return unless([404], client.mergePatch(resource, object.metadata, { metadata }));
}

export async function cancelOne(client: KubeClient, entry: Entry): Promise<Exit> {
  const title = describeObject(identityOf(entry.object));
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

function tooLate({ object }: Found): string {
  return `Too late: the deletion of ${describeObject(identityOf(object))} has gone ahead, and cannot be undone.`;
}
