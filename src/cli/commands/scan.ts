import { Option } from 'commander';
import { KubeClient } from '../../kube/client.ts';
import { describeObject, identityOf, type Identity } from '../../kube/objects.ts';
import { loadValidManifests } from '../../manifests/load.ts';
import type { Rule } from '../../policy/compile.ts';
import type { DeletionRule } from '../../policy/deletion-rule.ts';
import { shellWord } from '../../reporting/text.ts';
import {
  clusterOptions,
  filesOption,
  forCopying,
  outputOption,
  type ClusterFlags,
  type OutputFlags,
  type Syntax,
} from '../flags.ts';
import { boundariesOf, isSwitchedOff, readInstallation } from '../session/installation.ts';
import { connect, explainLogin } from '../session/session.ts';
import { readManifests } from '../terminal/input.ts';
import { byText } from '../terminal/layout.ts';
import { noCaveats, printAnswer, type Caveats, type Exit } from '../terminal/output.ts';
import { danglingReferences } from './scan/dangling.ts';
import { installedRules, isGuarded } from './scan/installed.ts';
import { Listings } from './scan/listing.ts';
import { readNamespaces } from './scan/namespaces.ts';
import { servedPolicies } from './scan/plan.ts';
import { fittingPresets } from './scan/presets.ts';
import { findingsData, findingsText, type Findings } from './scan/report.ts';
import { isAccountedFor, usesOf } from './scan/uses.ts';

interface ScanFlags extends ClusterFlags, OutputFlags {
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
  const caveats = noCaveats();
  const given = flags.filename ? await policiesIn(flags.filename) : [];
  const findings = await survey(connect(flags), given, flags, caveats);
  const text = findingsText(findings, flags.all === true);
  return printAnswer(flags, caveats, { data: findingsData(findings), text, isNo: findings.dangling.length > 0 });
}

async function survey(
  client: KubeClient,
  given: readonly DeletionRule[],
  flags: ScanFlags,
  caveats: Caveats,
): Promise<Findings> {
  const namespace = flags.allNamespaces ? undefined : flags.namespace;
  const [namespaces, installation, installed] = await Promise.all([
    readNamespaces(client, namespace),
    readInstallation(client),
    installedRules(client, namespace ?? client.connection.namespace ?? 'default', caveats),
  ]).catch(explainLogin(client));
  const areRulesKnown = caveats.notChecked.size === 0;
  const presets = await fittingPresets(client.discovery);

  // The cluster's own policies tell what is in use and guarded. Nobody asked for their references to be judged.
  const judged = new Set([...withRelations(presets.flatMap(({ rules }) => rules)), ...given]);
  const inForce = withRelations(installed?.all ?? []).filter(({ enforced }) => enforced);
  const policies = await servedPolicies([...judged, ...inForce], client.discovery, caveats);
  for (const { title, target } of given.filter((rule) => !policies.some((served) => served.rule === rule))) {
    caveats.warnings.add(`${title} was left out: no ${target.kind} in ${target.apiVersion} could be read.`);
  }
  const listings = new Listings(policies);
  await listings.read(client, namespace, caveats);

  const toJudge = policies.filter(({ rule }) => judged.has(rule));
  const dangling = await danglingReferences(client, toJudge, listings, namespaces, caveats);
  const uses = usesOf(policies, listings, { boundaries: boundariesOf(flags, installation), namespaces }, caveats);
  const guarding = isSwitchedOff(installation) ? undefined : installed;
  const unguarded = uses.filter((use) => use.example && !(guarding && isGuarded(use, guarding, namespaces)));
  const unused = uses.filter((use) => !use.example && !use.isInDoubt && !isAccountedFor(use.object));
  const titles = new Set(installed?.all.map(({ title }) => title));
  return {
    namespace,
    objects: listings.objectCount,
    kinds: listings.kindCount,
    isComplete: caveats.notChecked.size === 0,
    isInstalled: installed !== undefined,
    areRulesKnown,
    dangling,
    unguarded: inOrder(
      unguarded.flatMap(({ object, example }) => (example ? [{ ...example, object: identityOf(object) }] : [])),
      ({ object }) => object,
    ),
    unused: inOrder(
      unused.map(({ object }) => identityOf(object)),
      (object) => object,
    ),
    presets: presets.map(({ name, file, rules }) => ({
      name,
      applied: rules.every(({ title }) => titles.has(title)),
      guards: unguarded.filter(({ heldUnder }) => [...heldUnder].some((rule) => rules.includes(rule))).length,
      command: forCopying(`kubectl apply -f ${shellWord(file)}`, flags),
    })),
  };
}

async function policiesIn(paths: readonly string[]): Promise<DeletionRule[]> {
  const policies = withRelations(loadValidManifests(await readManifests(paths)).rules.map(({ rule }) => rule));
  if (policies.length === 0) throw new Error(`there is no DeletionPolicy with referencedBy in ${paths.join(', ')}`);
  return policies;
}

function withRelations(rules: readonly Rule[]): DeletionRule[] {
  return rules.flatMap((rule) => (rule.type === 'deletion' && rule.relations.length > 0 ? [rule] : []));
}

function inOrder<T>(items: readonly T[], objectOf: (item: T) => Identity): T[] {
  return items.toSorted(byText((item) => describeObject(objectOf(item))));
}
