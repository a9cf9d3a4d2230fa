import { identityOf } from '../../kube/objects.ts';
import { allNamespacesOption, clusterOptions, outputOption, type OutputFlags, type Syntax } from '../flags.ts';
import { requireNamespace } from '../session/lookup.ts';
import { readQueue } from '../session/queue.ts';
import { openSession } from '../session/session.ts';
import { holdData } from '../terminal/hold-report.ts';
import { reference } from '../terminal/names.ts';
import { printAnswer, type Exit } from '../terminal/output.ts';
import { emptyQueue, queueTable } from '../terminal/queue-report.ts';

export const syntax: Syntax = {
  options: [allNamespacesOption(), ...clusterOptions(), outputOption()],
  examples: ['kubectl hold queue -A'],
};

export async function run(flags: OutputFlags): Promise<Exit> {
  const session = await openSession(flags);
  const { examiner, caveats, scope } = session;
  const { entries } = await readQueue(session);
  if (entries.length === 0) await requireNamespace(session, scope);
  const deletions = entries.map(({ object, queued, holds, named }) => ({
    object: reference(identityOf(object)),
    ...queued,
    holds: holds.map((hold) => holdData(examiner, hold)),
    dryRun: named ?? null,
  }));
  const text = entries.length > 0 ? queueTable(session, entries) : [emptyQueue(session)];
  return printAnswer(flags, caveats, { data: { deletions }, text });
}
