import { formatDuration } from '../../api/duration.ts';
import { queuedRecord } from '../../api/record.ts';
import { identityKey } from '../../kube/objects.ts';
import { counted } from '../../reporting/text.ts';
import {
  allNamespacesOption,
  clusterOptions,
  durationOption,
  outputOption,
  type OutputFlags,
  type Syntax,
} from '../flags.ts';
import { warnOfDeadWebhook } from '../session/dead-webhook.ts';
import type { Found } from '../session/inventory.ts';
import { requireNamespace } from '../session/lookup.ts';
import { describeScope, openSession } from '../session/session.ts';
import { terminationBranches, Terminations, terminationTitle } from '../session/termination.ts';
import { treeLines } from '../terminal/layout.ts';
import { paragraphs, printAnswer, type Caveats, type Exit, type Line } from '../terminal/output.ts';
import { withProgress } from '../terminal/progress.ts';
import { candidatesIn } from './stuck/candidates.ts';

interface StuckFlags extends OutputFlags {
  readonly olderThan: number;
}

export const syntax: Syntax = {
  options: [
    durationOption('--older-than', 'only what has been terminating for this long', '0s'),
    allNamespacesOption(),
    ...clusterOptions('only this namespace; default: the whole cluster'),
    outputOption(),
  ],
  examples: ['kubectl hold stuck --older-than 5m'],
};

export async function run(flags: StuckFlags): Promise<Exit> {
  const session = await openSession(flags);
  const { caveats } = session;
  const scope = flags.allNamespaces ? undefined : flags.namespace;
  // A Pod's deletionTimestamp is the end of its grace period, and so can be in the future.
  const isOld = ({ object }: Found): boolean => {
    // Nothing but a queued deletion tells when an owner went. Its object is older still.
    const since = object.metadata.deletionTimestamp ?? queuedRecord(object)?.at ?? object.metadata.creationTimestamp;
    return Math.max(Date.now() - Date.parse(since ?? ''), 0) >= flags.olderThan;
  };
  const [{ terminating, ownerless }] = await Promise.all([candidatesIn(session, scope), warnOfDeadWebhook(session)]);
  const found = terminating.filter(isOld);
  if (found.length === 0) await requireNamespace(session, scope);
  const terminations = new Terminations(session);
  const explained = await withProgress(
    () => `Finding the causes for ${counted(found.length, 'object')}`,
    Promise.all([...found, ...ownerless.filter(isOld)].map((each) => terminations.explain(each))),
  );
  const contained = new Set(explained.flatMap(({ remaining }) => remaining.map(({ object }) => identityKey(object))));
  const objects = explained.filter(
    ({ object, since, causes }) => !contained.has(identityKey(object)) && (since !== null || causes.length > 0),
  );
  const refused = objects.filter(({ since }) => since === null).length;

  const where = `${flags.olderThan > 0 ? `for ${formatDuration(flags.olderThan)} or more ` : ''}${describeScope(scope)}`;
  const release = session.forCopying('kubectl hold release TYPE/NAME --finalizer NAME');
  const collection: Line = {
    text: `The garbage collector cannot delete ${counted(refused, 'held object')}.`,
    tone: 'bad',
  };
  const text = paragraphs(
    [headline(found.length, where, caveats), ...(refused > 0 ? [collection] : [])],
    ...objects.map((each) => treeLines({ text: terminationTitle(each), children: terminationBranches(each) })),
    found.length > 0 ? [`If a finalizer's owner will not come back: ${release}`] : [],
  );
  return printAnswer(flags, caveats, { data: { objects }, text, isNo: found.length + refused > 0 });
}

function headline(count: number, where: string, { notChecked }: Caveats): Line {
  if (count > 0) return { text: `${counted(count, 'object is', 'objects are')} terminating ${where}.`, tone: 'bad' };
  if (notChecked.size > 0) return { text: `Cannot tell whether anything is terminating ${where}.`, tone: 'unsure' };
  return { text: `Nothing is terminating ${where}.`, tone: 'good' };
}
