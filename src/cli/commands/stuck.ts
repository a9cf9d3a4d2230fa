import { formatDuration } from '../../api/duration.ts';
import { queuedRecord } from '../../api/record.ts';
import { identityKey, identityOf, isTerminating, type KubeObject } from '../../kube/objects.ts';
import { NAMESPACES } from '../../kube/resources.ts';
import { counted } from '../../reporting/text.ts';
import {
  allNamespacesOption,
  clusterOptions,
  durationOption,
  forCopying,
  outputOption,
  type ClusterFlags,
  type OutputFlags,
  type Syntax,
} from '../flags.ts';
import { warnOfDeadWebhook } from '../session/dead-webhook.ts';
import type { Found } from '../session/inventory.ts';
import { requireNamespace } from '../session/lookup.ts';
import { describeScope, openSession, type Session } from '../session/session.ts';
import { terminationBranches, Terminations, terminationTitle } from '../session/termination.ts';
import { treeLines } from '../terminal/layout.ts';
import { exitFor, paragraphs, printAnswer, type Exit, type Line } from '../terminal/output.ts';
import { withProgress } from '../terminal/progress.ts';

interface StuckFlags extends ClusterFlags, OutputFlags {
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
  let headline: Line = {
    text: `${counted(found.length, 'object is', 'objects are')} terminating ${where}.`,
    tone: 'bad',
  };
  if (found.length === 0) {
    headline =
      caveats.notChecked.size > 0
        ? { text: `Cannot tell whether anything is terminating ${where}.`, tone: 'unsure' }
        : { text: `Nothing is terminating ${where}.`, tone: 'good' };
  }
  const collection: Line[] =
    refused > 0
      ? [{ text: `The garbage collector cannot delete ${counted(refused, 'held object')}.`, tone: 'bad' }]
      : [];
  const text = paragraphs(
    [headline, ...collection],
    ...objects.map((each) => treeLines({ text: terminationTitle(each), children: terminationBranches(each) })),
    found.length > 0
      ? [
          `If a finalizer's owner will not come back: ${forCopying('kubectl hold release TYPE/NAME --finalizer NAME', flags)}`,
        ]
      : [],
  );
  await printAnswer(flags, caveats, { objects }, text);
  return exitFor(found.length + refused > 0, caveats);
}

/**
 * One search finds the terminating objects, the contents of the terminating namespaces, and the guarded objects of
 * which it saw no live owner.
 */
async function candidatesIn(
  { inventory, examiner }: Session,
  scope: string | undefined,
): Promise<Record<'terminating' | 'ownerless', Found[]>> {
  const { view, rules } = examiner.snapshot;
  const own = scope && (await examiner.attempt(`namespace ${scope}`, view.get(NAMESPACES, { name: scope })));
  const namespaces = scope
    ? [own || []].flat().map((object) => ({ resource: NAMESPACES, object }))
    : await inventory.search({ resources: [NAMESPACES], keep: isTerminating });
  const going = namespaces.filter(({ object }) => isTerminating(object));
  const contents = new Map(going.map(({ object }): [string, Found[]] => [object.metadata.name, []]));
  const live = new Set<string>();
  const mayBeRefused = (object: KubeObject): boolean =>
    !isTerminating(object) && Boolean(object.metadata.ownerReferences?.length) && rules.guards(identityOf(object));
  const keep = (object: KubeObject): boolean => {
    if (!isTerminating(object)) live.add(object.metadata.uid);
    return isTerminating(object) || contents.has(object.metadata.namespace ?? '') || mayBeRefused(object);
  };
  const found = await inventory.search({ namespace: scope, keep });
  for (const each of found) contents.get(identityOf(each.object).namespace ?? '')?.push(each);
  for (const [name, objects] of contents) inventory.remember(name, objects);
  return {
    terminating: [...(scope ? going : []), ...found.filter(({ object }) => isTerminating(object))],
    ownerless: found.filter(
      ({ object }) => mayBeRefused(object) && !object.metadata.ownerReferences?.some(({ uid }) => live.has(uid)),
    ),
  };
}
