import { describeObject, identityOf, type Identity } from '../../../kube/objects.ts';
import type { Rule } from '../../../policy/compile.ts';
import type { DeletionRule } from '../../../policy/deletion-rule.ts';
import { shellWord } from '../../../reporting/text.ts';
import { forCopying, type ClusterFlags } from '../../flags.ts';
import { boundariesOf, isSwitchedOff, readInstallation } from '../../session/installation.ts';
import { connect, explainLogin } from '../../session/session.ts';
import { byText } from '../../terminal/layout.ts';
import type { Caveats } from '../../terminal/output.ts';
import { danglingReferences, type Dangling, type Reference } from './dangling.ts';
import { installedRules, isGuarded } from './installed.ts';
import { Listings } from './listing.ts';
import { readNamespaces } from './namespaces.ts';
import { servedPolicies } from './plan.ts';
import { fittingPresets } from './presets.ts';
import { isAccountedFor, usesOf } from './uses.ts';

export interface Findings {
  readonly namespace: string | undefined;
  readonly objects: number;
  readonly kinds: number;
  readonly isComplete: boolean;
  readonly isInstalled: boolean;
  readonly dangling: readonly Dangling[];
  readonly unguarded: readonly (Reference & { readonly object: Identity })[];
  /** Whether the cluster's own rules could be read. If not, some of `unguarded` may be guarded. */
  readonly areRulesKnown: boolean;
  readonly unused: readonly Identity[];
  readonly presets: readonly Offer[];
}

interface Offer {
  readonly name: string;
  readonly applied: boolean;
  /** How many of the unguarded objects it would guard. */
  readonly guards: number;
  readonly command: string;
}

/** `given` are judged beside the presets' policies. */
export async function survey(flags: ClusterFlags, given: readonly DeletionRule[], caveats: Caveats): Promise<Findings> {
  const client = connect(flags);
  const namespace = flags.allNamespaces ? undefined : flags.namespace;
  const [namespaces, installation, installed] = await Promise.all([
    readNamespaces(client, namespace),
    readInstallation(client),
    installedRules(client, namespace ?? client.connection.namespace ?? 'default', caveats),
  ]).catch(explainLogin(client));
  const areRulesKnown = caveats.notChecked.size === 0;
  const presets = await fittingPresets(client.discovery, caveats);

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
  const uses = usesOf(policies, listings, boundariesOf(flags, installation), namespaces, caveats);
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
    unguarded: unguarded
      .flatMap(({ object, example }) => (example ? [{ ...example, object: identityOf(object) }] : []))
      .sort(byText(({ object }) => describeObject(object))),
    unused: unused.map(({ object }) => identityOf(object)).sort(byText(describeObject)),
    presets: presets.map(({ name, file, rules }) => ({
      name,
      applied: rules.every(({ title }) => titles.has(title)),
      guards: unguarded.filter(({ heldUnder }) => [...heldUnder].some((rule) => rules.includes(rule))).length,
      command: forCopying(`kubectl apply -f ${shellWord(file)}`, flags),
    })),
  };
}

export function withRelations(rules: readonly Rule[]): DeletionRule[] {
  return rules.flatMap((rule) => (rule.type === 'deletion' && rule.relations.length > 0 ? [rule] : []));
}
