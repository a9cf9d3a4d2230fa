import { Option } from 'commander';
import type { Quorum } from '../../decisions/approvals.ts';
import type { Hold } from '../../holds/hold.ts';
import { describeObject, identityOf } from '../../kube/objects.ts';
import { isNamespace } from '../../kube/resources.ts';
import { counted } from '../../reporting/text.ts';
import { clusterOptions, filesOption, objectArguments, outputOption, type OutputFlags, type Syntax } from '../flags.ts';
import { lookUp, lookUpFiles } from '../session/lookup.ts';
import { openSession, type Session } from '../session/session.ts';
import { budgetData, budgetLines, claimedQuorums, quorumData, quorumLine } from '../terminal/brake-report.ts';
import { holdData, holdText } from '../terminal/hold-report.ts';
import { abridged, byText, treeLines, type Branch } from '../terminal/layout.ts';
import { reference, titleOf } from '../terminal/names.ts';
import { paragraphs, printAnswer, type Exit, type Line } from '../terminal/output.ts';
import { archivedAmong, isBraked, type Cascade, type Cause, type Removal } from './preview/removals.ts';
import { Simulation } from './preview/simulation.ts';

interface PreviewFlags extends OutputFlags {
  readonly filename?: readonly string[];
  readonly cascade: Cascade;
}

const CAUSES: Readonly<Record<Cause, string>> = {
  requested: '',
  owner: 'owns ',
  namespace: 'contains ',
  crd: 'defines ',
  cleanup: 'cleans up ',
  usage: 'ends ',
  queued: 'sets off the queued deletion of ',
  resumed: 'unblocks the earlier deletion of ',
};

/** The API server refuses to delete these namespaces. */
const PERMANENT = ['default', 'kube-system', 'kube-public'];

export const syntax: Syntax = {
  arguments: objectArguments('[type/name]'),
  options: [
    filesOption('the objects to delete'),
    new Option('--cascade [mode]', 'as for kubectl delete')
      .choices(['background', 'foreground', 'orphan'])
      .preset('background')
      .default('background'),
    ...clusterOptions(),
    outputOption(),
  ],
  examples: ['kubectl hold preview namespace/shop', 'kubectl hold preview -f app.yaml --cascade=foreground'],
};

export async function run(flags: PreviewFlags, words: readonly string[]): Promise<Exit> {
  if (!words[0] === !flags.filename) throw new Error('give either TYPE/NAME or -f PATH');
  const session = await openSession(flags);
  const { examiner, caveats } = session;
  const requested = flags.filename
    ? await lookUpFiles(session, flags.filename)
    : [(await lookUp(session, words)).object];
  const permanent = requested.filter((object) => isNamespace(object) && PERMANENT.includes(object.metadata.name));
  for (const { metadata } of permanent)
    caveats.warnings.add(`Kubernetes never deletes the namespace ${metadata.name}.`);
  const deletable = requested.filter((object) => !permanent.includes(object));
  const removals = await new Simulation(session).run(deletable, flags.cascade);
  const archived = await archivedAmong(examiner, removals);
  const roots = removals.filter(({ parent }) => !parent);
  const children = new Map<Removal | undefined, Removal[]>(removals.map((removal) => [removal, []]));
  for (const removal of removals.toSorted(byText(({ object }) => titleOf(object))))
    children.get(removal.parent)?.push(removal);
  const inOrder = (removal: Removal): Removal[] => [removal, ...(children.get(removal) ?? []).flatMap(inOrder)];

  const branchOf = (removal: Removal): Branch => ({
    text: `${CAUSES[removal.cause]}${titleOf(removal.object)}${fateOf(removal)}`,
    children: [
      ...abridged(holdsOf(removal).map((hold) => ({ text: holdText(examiner, hold) }))),
      ...[...quorumsFor(removal).map(quorumLine), ...budgetLines(removal.budgets, caveats)].map((text) => ({ text })),
      ...abridged(
        removal.awaited
          .filter(({ uid }) => !children.get(removal)?.some(({ object }) => object.metadata.uid === uid))
          .map((awaited) => ({ text: `waits for ${describeObject(awaited)}` })),
      ),
      ...(children.get(removal) ?? []).map(branchOf),
    ],
  });
  const objects = roots.flatMap(inOrder).map((removal) => ({
    object: reference(identityOf(removal.object)),
    cause: removal.cause,
    after: removal.parent ? reference(identityOf(removal.parent.object)) : null,
    outcome: removal.state === 'gone' ? 'removed' : removal.state,
    refused: isRefused(removal),
    archived: archived.has(removal),
    queued: removal.isQueued ?? false,
    waits: removal.isAwaited ?? false,
    restored: isRestored(removal),
    holds: holdsOf(removal).map((hold) => holdData(examiner, hold)),
    waitsFor: removal.awaited.map(reference),
    finalizers: removal.foreignFinalizers,
    budgets: removal.budgets?.answers.map(budgetData) ?? [],
    approvals: quorumsFor(removal).map(quorumData),
  }));
  const refused = permanent.length > 0 || objects.some((each) => each.refused);
  const trees = roots.map((root) => treeLines(branchOf(root)));
  const verdict = headline(session, removals, permanent.length);
  const text = paragraphs([verdict], ...trees, archiveLines(session, removals, archived));
  return printAnswer(flags, caveats, { data: { refused, objects }, text, isNo: refused });
}

/** Nothing where there is no archive to speak of. */
function archiveLines({ rules }: Session, removals: readonly Removal[], archived: ReadonlySet<Removal>): Line[] {
  const removed = removals.filter(({ state }) => state === 'gone');
  if (removed.length === 0 || rules.ofType('archive').length === 0) return [];
  const lost = new Set(removed.filter((removal) => !archived.has(removal)).map(({ object }) => object.kind));
  const copied = removed.filter((removal) => archived.has(removal)).length;
  const rest = lost.size > 0 ? ` No copy is kept of the rest: ${[...lost].sort().join(', ')}.` : '';
  return [`The archive would get a copy of ${copied} of ${counted(removed.length, 'object')}.${rest}`];
}

function headline({ caveats }: Session, removals: readonly Removal[], permanent: number): Line {
  const removed = removals.filter(({ state }) => state === 'gone').length;
  const refused = permanent + removals.filter(isRefused).length;
  const requested = permanent + removals.filter(({ cause }) => cause === 'requested').length;
  const isSure = caveats.notChecked.size === 0;
  const restored = removals.filter(isRestored).length;
  const tally = `${counted(removed, 'object')} would be removed${restored > 0 ? ` (${restored} to be restored)` : ''}`;
  if (refused > 0) {
    const which = requested === 1 ? 'The deletion' : `${refused} of ${requested} deletions`;
    return { text: `${which} would be refused.${removed > 0 ? ` In the end ${tally}.` : ''}`, tone: 'bad' };
  }
  const rest = removals.length > removed ? `, and ${removals.length - removed} would be left waiting` : '';
  if (!isSure) return { text: `As far as could be checked, ${tally}${rest}.`, tone: 'unsure' };
  return { text: `${tally}${rest}.`, tone: rest ? 'unsure' : 'heading' };
}

function holdsOf({ holds, refusedBy, restoredFor }: Removal): readonly Hold[] {
  return refusedBy.length > 0 ? refusedBy : [...holds, ...restoredFor];
}

function isRestored({ state, restoredFor }: Removal): boolean {
  return state === 'gone' && restoredFor.length > 0;
}

function isRefused(removal: Removal): boolean {
  return removal.refusedBy.length > 0 || isBraked(removal);
}

function quorumsFor(removal: Removal): Quorum[] {
  return claimedQuorums(removal.object, holdsOf(removal));
}

function fateOf(removal: Removal): string {
  const { state, refusedBy, isQueued, foreignFinalizers } = removal;
  if (isBraked(removal)) return ' [refused by a budget]';
  if (refusedBy.length > 0) {
    if (removal.isAwaited) return ' [waits for its holders, and is refused if they outlast the wait]';
    if (!isQueued) return ' [refused]';
    return state === 'held' ? ' [refused, and queued]' : ' [refused and queued, then deleted]';
  }
  if (state !== 'gone') return state === 'held' ? ' [refused for as long as it is held]' : ' [stays terminating]';
  if (isRestored(removal)) return ' [deleted, then restored]';
  if (removal.isAwaited) return ' [once its holders have gone; the client waits]';
  return foreignFinalizers.length > 0 ? ` [once ${foreignFinalizers.join(', ')} is released]` : '';
}
