import { Option } from 'commander';
import { isTerminating } from '../../kube/objects.ts';
import { counted } from '../../reporting/text.ts';
import {
  allNamespacesOption,
  changeOptions,
  clusterOptions,
  objectArguments,
  type ChangeFlags,
  type Syntax,
} from '../flags.ts';
import { lookUp, requireNamespace } from '../session/lookup.ts';
import { cancelOne, readQueue, tooLate } from '../session/queue.ts';
import { openSession } from '../session/session.ts';
import { withConsent } from '../terminal/consent.ts';
import { titleOf } from '../terminal/names.ts';
import { EXIT, print, printText, type Exit } from '../terminal/output.ts';
import { emptyQueue, queueTable } from '../terminal/queue-report.ts';

interface CancelFlags extends ChangeFlags {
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
  const { client, caveats, scope } = session;
  const one = type ? await lookUp(session, words) : undefined;
  if (one && isTerminating(one.object)) {
    print([tooLate(one)]);
    return EXIT.no;
  }
  const { entries, isComplete } = await readQueue(session, one);
  const whenDone = isComplete ? EXIT.fine : EXIT.couldNotAnswer;
  if (entries.length === 0) {
    if (one) {
      print([`No deletion of ${titleOf(one.object)} is queued.`]);
    } else {
      await requireNamespace(session, scope);
      printText(caveats, [emptyQueue(session)]);
    }
    return whenDone;
  }
  printText(caveats, queueTable(session, entries));
  return withConsent(client, flags, `Cancel ${counted(entries.length, 'queued deletion')}?`, async () => {
    let worst: Exit = whenDone;
    for (const entry of entries) {
      const exit = await cancelOne(client, entry);
      if (exit > worst) worst = exit;
    }
    return worst;
  });
}
