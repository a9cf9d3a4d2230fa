import { Option } from 'commander';
import type { Document } from '../../manifests/documents.ts';
import { loadManifests } from '../../manifests/load.ts';
import { counted } from '../../reporting/text.ts';
import {
  connectionOptions,
  excludeOption,
  filesOption,
  namespaceOption,
  outputOption,
  type OutputFlags,
  type Syntax,
} from '../flags.ts';
import { boundariesOf } from '../session/installation.ts';
import { openSession } from '../session/session.ts';
import { readManifests } from '../terminal/input.ts';
import { reference } from '../terminal/names.ts';
import { noCaveats, printAnswer, type Exit, type Line } from '../terminal/output.ts';
import { liveSurroundings, tryLive } from './check/live.ts';
import { tryOnFiles } from './check/objects.ts';
import { problemsIn, surroundingsIn } from './check/problems.ts';

interface CheckFlags extends OutputFlags {
  readonly filename: readonly string[];
  readonly objects?: readonly string[];
  readonly live?: boolean;
}

export const syntax: Syntax = {
  options: [
    filesOption('policies and Usages').makeOptionMandatory(),
    new Option('--objects <path...>', 'also show which of these objects would be held, and by what'),
    new Option('--live', 'also show what they would hold in the cluster now, and which paths match nothing').conflicts(
      'objects',
    ),
    namespaceOption('for objects that name none (default: default); with --live, look only there'),
    ...connectionOptions(),
    excludeOption('default: kube-system,kube-node-lease'),
    outputOption(),
  ],
  examples: [
    'kubectl hold check -f policies/',
    'kubectl hold check -f policies/ --live',
    'helm template ./shop | kubectl hold check -f policies/ --objects -',
  ],
};

export async function run(flags: CheckFlags): Promise<Exit> {
  const { policies, objects } = await readBoth(flags);
  // The cluster's own rules play no part.
  const session = flags.live ? await openSession(flags, { withRules: false }) : undefined;
  const boundaries = boundariesOf(flags, session?.installation);
  const caveats = session?.caveats ?? noCaveats();
  const loaded = loadManifests([...new Set([...policies, ...objects])], session?.namespace ?? flags.namespace);
  const { catalog, rules } = loaded;
  for (const warning of loaded.warnings) caveats.warnings.add(warning);
  const offline = surroundingsIn(catalog, boundaries.excludedNamespaces);
  const problems = problemsIn(loaded, session ? await liveSurroundings(session, rules, offline) : offline, caveats);
  const data = {
    valid: problems.size === 0,
    rules: rules.map(({ rule }) => reference(rule.identity)),
    problems: [...problems.values()],
    holds: null,
  };
  if (!data.valid) {
    const summary: Line = { text: `${counted(problems.size, 'problem')}.`, tone: 'bad' };
    return printAnswer(flags, caveats, { data, text: [...problems.keys(), summary], isNo: true });
  }
  if (flags.objects && objects.length === 0) throw new Error(`there is no object in ${flags.objects.join(', ')}`);
  const trial = session
    ? await tryLive(session, rules, flags.namespace)
    : flags.objects && (await tryOnFiles(loaded, new Set(objects), boundaries, caveats));
  const valid = `${counted(rules.length, 'policy or Usage is', 'policies and Usages are')} valid.`;
  const text: Line[] = [{ text: valid, tone: 'good' }, ...(trial?.text ?? [])];
  return printAnswer(flags, caveats, { data: { ...data, ...trial?.data }, text });
}

/** Standard input can be read only once, and may be given for both. */
async function readBoth({ filename, objects = [] }: CheckFlags): Promise<Record<'policies' | 'objects', Document[]>> {
  const policies = await readManifests(filename);
  if (!filename.includes('-') || !objects.includes('-')) return { policies, objects: await readManifests(objects) };
  const piped = policies.filter(({ file }) => file === '<stdin>');
  return { policies, objects: [...piped, ...(await readManifests(objects.filter((path) => path !== '-')))] };
}
