import { Option } from 'commander';
import type { Deletions } from '../../archive/deletions.ts';
import { carryOut } from '../../archive/restore/carry-out.ts';
import { planRestore } from '../../archive/restore/plan.ts';
import { select, type Selection } from '../../archive/restore/selection.ts';
import { describeObject, identityKey } from '../../kube/objects.ts';
import { counted } from '../../reporting/text.ts';
import {
  changeOptions,
  clusterOptions,
  durationOption,
  objectArguments,
  outputOption,
  type ChangeFlags,
  type OutputFlags,
  type Syntax,
} from '../flags.ts';
import { archiveOf, filterOptions, searchArchive, type FilterFlags } from '../session/archive.ts';
import { openSession, type Session } from '../session/session.ts';
import { withConsent } from '../terminal/consent.ts';
import { caveatLines, EXIT, paragraphs, print, printAnswer, printText, type Exit } from '../terminal/output.ts';
import { withProgress } from '../terminal/progress.ts';
import { isComplete, planLines, printManifests, restoreData, resultLines } from './restore/report.ts';
import { awaitGone } from './restore/terminating.ts';

interface RestoreFlags extends FilterFlags, ChangeFlags, OutputFlags {
  readonly print?: boolean;
  readonly timeout: number;
}

type Chosen = { readonly deletions: Deletions; readonly selection: Selection } | { readonly nothing: string };

export const syntax: Syntax = {
  arguments: objectArguments('[type/name]'),
  options: [
    ...filterOptions(),
    new Option('--print', 'print the manifests instead, and change nothing'),
    durationOption('--timeout', 'how long to wait for what is still terminating', '2m'),
    ...changeOptions(),
    ...clusterOptions(),
    outputOption(),
  ],
  examples: ['kubectl hold restore namespace/shop', 'kubectl hold restore -A --by alice --since 1h'],
};

export async function run(flags: RestoreFlags, words: readonly string[]): Promise<Exit> {
  if (flags.output && !(flags.yes || flags.dryRun || flags.print)) {
    throw new Error('with -o there is no plan to agree to, so add --yes, --dry-run or --print');
  }
  const session = await openSession(flags);
  const { caveats, rules } = session;
  let chosen = await choose(session, words, flags);
  const leaving = 'selection' in chosen ? [...chosen.selection.needed, ...chosen.selection.wanted] : [];
  if (!flags.dryRun && !flags.print && leaving.some(({ state }) => state === 'Terminating')) {
    const obstacles = await awaitGone(session, leaving, flags.timeout);
    // What went meanwhile may have left a later copy.
    chosen = obstacles ? { nothing: obstacles } : await choose(session, words, flags);
  }
  if ('nothing' in chosen) {
    print(paragraphs([chosen.nothing], caveatLines(caveats)), process.stderr);
    return EXIT.no;
  }

  const secrets = archiveOf(session);
  const plan = await planRestore(secrets, chosen.deletions, chosen.selection, rules);
  if (flags.print) return printManifests(plan, flags);
  const steps = plan.waves.flat();
  const apply = async (): Promise<Exit> => {
    let done = 0;
    if (!flags.dryRun) {
      await withProgress(
        () => `Restoring: ${done} of ${steps.length}`,
        carryOut(secrets, plan, () => done++),
      );
    }
    if (flags.output) await printAnswer(flags, caveats, { data: restoreData(plan), text: [] });
    else print(resultLines(plan));
    return isComplete(plan) ? EXIT.fine : EXIT.no;
  };
  if (flags.output) return apply();
  const toCreate = steps.filter(({ outcome }) => !outcome).length;
  if (toCreate === 0) {
    printText(caveats);
    return apply();
  }
  printText(caveats, planLines(plan, toCreate));
  return withConsent(session.client, flags, `Restore ${counted(toCreate, 'object')}?`, apply);
}

async function choose(session: Session, words: readonly string[], flags: RestoreFlags): Promise<Chosen> {
  const { deletions, matching, isSpecific, name, nothingFound } = await searchArchive(session, words, flags);
  if (!isSpecific) {
    throw new Error('give TYPE/NAME, or select with --since or --by; kubectl hold deleted lists what there is');
  }
  const [newest] = matching;
  if (!newest) return { nothing: nothingFound() };
  if (!name) return { deletions, selection: select(deletions.all, matching) };
  const rival = matching.find(({ entry }) => identityKey(entry) !== identityKey(newest.entry));
  if (rival)
    throw new Error(`that names ${describeObject(newest.entry)} and ${describeObject(rival.entry)}; choose with -n`);
  if (matching.length > 1) {
    session.caveats.warnings.add(
      `this is the newest of ${matching.length} deletions of that name; choose another with --uid.`,
    );
  }
  return { deletions, selection: select(deletions.all, [newest], newest) };
}
