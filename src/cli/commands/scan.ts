import { Option } from 'commander';
import { loadValidManifests } from '../../manifests/load.ts';
import type { DeletionRule } from '../../policy/deletion-rule.ts';
import { keepHeapSmall } from '../../server/heap.ts';
import { clusterOptions, filesOption, outputOption, type OutputFlags, type Syntax } from '../flags.ts';
import { readManifests } from '../terminal/input.ts';
import { noCaveats, printAnswer, type Exit } from '../terminal/output.ts';
import { findingsData, findingsText } from './scan/report.ts';
import { survey, withRelations } from './scan/survey.ts';

interface ScanFlags extends OutputFlags {
  readonly filename?: readonly string[];
  readonly all?: boolean;
}

export const syntax: Syntax = {
  options: [
    filesOption('DeletionPolicies, whose relations are used beside those of the presets'),
    new Option('--all', 'list every object, not a few of each kind'),
    ...clusterOptions('default: the whole cluster'),
    // As with kubectl, people type it out of habit.
    new Option('-A, --all-namespaces').hideHelp(),
    outputOption(),
  ],
  examples: ['kubectl hold scan', 'kubectl hold scan -n shop -f policies/ --all'],
};

export async function run(flags: ScanFlags): Promise<Exit> {
  keepHeapSmall();
  const caveats = noCaveats();
  const given = flags.filename ? await policiesIn(flags.filename) : [];
  const findings = await survey(flags, given, caveats);
  const text = findingsText(findings, flags.all === true);
  return printAnswer(flags, caveats, { data: findingsData(findings), text, isNo: findings.dangling.length > 0 });
}

async function policiesIn(paths: readonly string[]): Promise<DeletionRule[]> {
  const policies = withRelations(loadValidManifests(await readManifests(paths)).rules.map(({ rule }) => rule));
  if (policies.length === 0) throw new Error(`there is no DeletionPolicy with referencedBy in ${paths.join(', ')}`);
  return policies;
}
