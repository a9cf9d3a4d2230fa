import { Option } from 'commander';
import { withDescendants } from '../../archive/deletions.ts';
import { forget } from '../../archive/forget.ts';
import { describeObject } from '../../kube/objects.ts';
import { counted } from '../../reporting/text.ts';
import { changeOptions, clusterOptions, objectArguments, type ChangeFlags, type Syntax } from '../flags.ts';
import { archiveOf, filterOptions, searchArchive, type FilterFlags } from '../session/archive.ts';
import { openSession } from '../session/session.ts';
import { withConsent } from '../terminal/consent.ts';
import { abridged, treeLines } from '../terminal/layout.ts';
import { EXIT, print, printText, type Exit } from '../terminal/output.ts';

interface ForgetFlags extends FilterFlags, ChangeFlags {
  readonly all?: boolean;
}

export const syntax: Syntax = {
  arguments: objectArguments('[type/name]'),
  options: [
    new Option('--all', 'every copy in the namespace'),
    ...filterOptions(),
    ...changeOptions(),
    ...clusterOptions(),
  ],
  examples: ['kubectl hold forget secret/leaked -n shop', 'kubectl hold forget --all -A'],
};

export async function run(flags: ForgetFlags, words: readonly string[]): Promise<Exit> {
  const session = await openSession(flags);
  const { deletions, matching, matches, isSpecific, name, nothingFound } = await searchArchive(session, words, flags);
  if (!isSpecific && !flags.all) throw new Error('give TYPE/NAME, or select with --since, --by or --all');
  // Not only what is listed: the copy of a deletion that was refused has the same data in it.
  const copies = deletions.stored.flatMap((stored) => stored.index.entries.map((entry) => ({ entry, stored })));
  const chosen = [...copies.filter(matches), ...withDescendants(matching)];
  const entries = new Map(chosen.map(({ entry }) => [entry.uid, entry]));
  if (entries.size === 0) {
    printText(session.caveats, [nothingFound()]);
    return name ? EXIT.no : EXIT.fine;
  }
  const pending = new Set(chosen.flatMap(({ entry, stored }) => (stored.role === 'pending' ? entry.uid : [])));
  const children = [...entries.values()].map((entry) => ({
    text: `${describeObject(entry)} (${entry.uid})${pending.has(entry.uid) ? ', which Kubehold will then not put back' : ''}`,
  }));
  const count = counted(entries.size, 'object');
  const heading = `The copies of ${count} will be dropped, and cannot be restored after that:`;
  printText(session.caveats, treeLines({ text: heading, children: abridged(children) }));
  return withConsent(session.client, flags, `Forget ${count}?`, async () => {
    await forget(archiveOf(session), deletions.stored, new Set(entries.keys()));
    print([`Forgot ${count}.`]);
    return EXIT.fine;
  });
}
