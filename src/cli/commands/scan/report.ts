import { groupBy } from '../../../kube/maps.ts';
import { describeObject, kindKey, type Identity } from '../../../kube/objects.ts';
import { counted } from '../../../reporting/text.ts';
import { describeScope } from '../../session/session.ts';
import { MAX_LISTED, shortened, tableLines, treeLines } from '../../terminal/layout.ts';
import { reference } from '../../terminal/names.ts';
import { paragraphs, section, type Line } from '../../terminal/output.ts';
import type { Findings } from './survey.ts';

/** For each missing object, and for each kind in the short form of a list. */
const EXAMPLES = 3;

export function findingsData({ objects, isInstalled, dangling, unguarded, unused, presets }: Findings): object {
  return {
    objects,
    installed: isInstalled,
    dangling: dangling.flatMap(({ missing, references }) =>
      references.map(({ holder, via }) => ({ missing: reference(missing), holder: reference(holder), via })),
    ),
    unguarded: unguarded.map(({ object, holder, via }) => ({
      object: reference(object),
      holder: reference(holder),
      via,
    })),
    unused: unused.map(reference),
    presets,
  };
}

/** With `all`, nothing is abridged. */
export function findingsText(findings: Findings, all: boolean): Line[] {
  const { namespace, objects, kinds, unguarded, unused, dangling } = findings;
  const isAbridged =
    !all &&
    (unguarded.length + unused.length > 0 ||
      dangling.length > MAX_LISTED ||
      dangling.some(({ references }) => references.length > EXAMPLES));
  return paragraphs(
    [`Read ${counted(objects, 'object')} of ${counted(kinds, 'kind')} ${describeScope(namespace)}.`],
    danglingLines(findings, all),
    unguardedLines(findings, all),
    unusedLines(findings, all),
    presetLines(findings),
    isAbridged ? ['--all lists every object.'] : [],
  );
}

function danglingLines({ dangling, isComplete }: Findings, all: boolean): Line[] {
  if (dangling.length === 0) {
    return [
      isComplete
        ? { text: 'No reference dangles.', tone: 'good' }
        : { text: 'No reference dangles among what could be read.', tone: 'unsure' },
    ];
  }
  const trees = dangling.map(({ missing, references }) => {
    const users = references.map(({ holder, via }) => `named by ${describeObject(holder)}, in ${via}`);
    const children = shortened(users, all ? Infinity : EXAMPLES).map((text) => ({ text }));
    return treeLines({ text: describeObject(missing), children });
  });
  const shown = all ? trees : trees.slice(0, MAX_LISTED);
  const more = trees.length > shown.length ? [`and ${trees.length - shown.length} more`] : [];
  const heading = `Dangling: ${counted(dangling.length, 'object is named but does', 'objects are named but do')} not exist.`;
  return [
    { text: heading, tone: 'bad' },
    ...[...shown.flat(), ...more].map((line) => `  ${line}`),
    'What runs now may not start again.',
  ];
}

function unguardedLines({ unguarded, areRulesKnown, isInstalled, isComplete }: Findings, all: boolean): Line[] {
  if (unguarded.length === 0 && isInstalled && isComplete)
    return [{ text: 'What is known to be in use is guarded.', tone: 'good' }];
  const usedBy = ({ object, holder }: Findings['unguarded'][number]): string =>
    `${addressOf(object)}, used by ${describeObject(holder)}`;
  const rows = [...groupBy(unguarded, ({ object }) => kindKey(object)).values()].map((group) => [
    group[0].object.kind,
    String(group.length),
    usedBy(group[0]),
  ]);
  const lines = all ? unguarded.map((each) => `${each.object.kind} ${usedBy(each)}`) : kindTable(rows);
  const state = areRulesKnown ? 'but unguarded' : 'and not guarded by a rule that you may read';
  return section(`In use, ${state}: ${counted(unguarded.length, 'object')}.`, lines);
}

function unusedLines({ unused }: Findings, all: boolean): Line[] {
  if (unused.length === 0) return [];
  const rows = [...groupBy(unused, kindKey).values()].map((group) => [
    group[0].kind,
    String(group.length),
    group.slice(0, EXAMPLES).map(addressOf).join(', '),
  ]);
  const lines = all ? unused.map(describeObject) : kindTable(rows);
  return [
    ...section(`No known use: ${counted(unused.length, 'object')}.`, lines),
    'They may still be needed: a program can read them through the API, and a rollback can want them again.',
  ];
}

function presetLines({ presets, isInstalled, areRulesKnown }: Findings): Line[] {
  const commands = presets.flatMap(({ applied, command }) => (applied ? [] : command));
  const rows = presets.map(({ name, applied, guards }) => [
    name,
    applied ? 'applied' : `would guard ${counted(guards, 'object')} now`,
  ]);
  const proviso = areRulesKnown ? '' : ', if they are not among the rules that you may not read';
  const how = `To apply them${isInstalled ? proviso : ', once Kubehold is installed'}`;
  return [
    ...section('Presets that fit:', tableLines(['', ''], rows).slice(1)),
    ...section(`${how} (with the chart: --set presets.NAME=true):`, commands),
  ];
}

function kindTable(rows: readonly string[][]): string[] {
  return rows.length > 0 ? tableLines(['KIND', 'COUNT', 'SUCH AS'], rows) : [];
}

function addressOf({ namespace, name }: Identity): string {
  return namespace ? `${namespace}/${name}` : name;
}
