import { digestOf } from '../../../api/digest.ts';
import { AGGREGATION_LABEL, INSTALLATION_NAME } from '../../../api/names.ts';
import { CONTROLLER_REVISIONS, readsRevisions } from '../../../holds/rollouts.ts';
import { getOrInsert, groupBy } from '../../../kube/maps.ts';
import { groupOf, identityKey, kindKey, type Kind, type Resource } from '../../../kube/objects.ts';
import { CLUSTER_ROLES } from '../../../kube/resources.ts';
import { likelyPlural } from '../../../manifests/built-in-kinds.ts';
import type { Catalog } from '../../../manifests/catalog.ts';
import { copiesAnyCustomResource } from '../../../policy/archive-rule.ts';
import type { Rule } from '../../../policy/compile.ts';
import { needsOf } from '../../../policy/needs.ts';
import { isWildcard } from '../../../policy/target-set.ts';
import { byText } from '../../terminal/layout.ts';

const VERB_ORDER = ['get', 'list', 'watch', 'create', 'patch', 'delete'];

/** What is usually between an owner and a Pod or a claim. A policy is Ready without them, and says if it misses one. */
const LINKS: readonly Kind[] = [
  ...['Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet'].map((kind) => ({ apiVersion: 'apps/v1', kind })),
  ...['CronJob', 'Job'].map((kind) => ({ apiVersion: 'batch/v1', kind })),
];

/** Keeps the role's name short enough to read. */
const NAME_LENGTH = 40;

export type KindLookup = (kind: Kind) => Promise<Resource | undefined>;

/** The ClusterRole that these rules need, and what to know before applying it. */
export async function leastRole(
  rules: readonly Rule[],
  catalog: Catalog,
  served: KindLookup,
  withTeardown = false,
): Promise<{ role: object; cautions: string[] }> {
  const cautions: string[] = [];
  const entries = new Map<string, { apiGroups: string[]; resources: string[]; verbs: string[] }>();
  for (const { kind, verbs: needed } of grantsFor(rules)) {
    // RBAC's own wildcard covers the kinds that arrive later too.
    const wildcard = isWildcard(kind) ? { plural: '*', namespaced: undefined } : undefined;
    const resource = wildcard ?? (await served(kind)) ?? catalog.resource(kind);
    const plural = resource?.plural ?? likelyPlural(kind);
    if (!resource) {
      const nearest = catalog.nearest(kind);
      const fix = nearest ? `Did you mean ${nearest}?` : 'Check it, or add the CRD to the files.';
      cautions.push(
        `"${plural}" is a guess: no cluster or CRD at hand knows ${kind.kind} in ${kind.apiVersion}. ${fix}`,
      );
    }
    // Teardown deletes only targets and holders, which are what is watched, and only in a namespace.
    if (withTeardown && needed.has('watch') && resource?.namespaced !== false && !wildcard) needed.add('delete');
    const verbs = VERB_ORDER.filter((verb) => needed.has(verb));
    const group = groupOf(kind.apiVersion);
    const entry = getOrInsert(entries, `${group} ${verbs.join()}`, () => ({
      apiGroups: [group],
      resources: [],
      verbs,
    }));
    entry.resources.push(plural);
  }
  for (const rule of rules) {
    const purpose = whyListEverything(rule);
    if (!purpose) continue;
    entries.set('*', { apiGroups: ['*'], resources: ['*'], verbs: ['list'] });
    cautions.push(
      `list on * lets Kubehold read every object, Secrets included. ${rule.title} needs it to ${purpose}; ` +
        'you may name their API groups instead.',
    );
  }
  const role = {
    apiVersion: CLUSTER_ROLES.apiVersion,
    kind: CLUSTER_ROLES.kind,
    metadata: { name: roleName(rules), labels: { [AGGREGATION_LABEL]: 'true' } },
    rules: [...entries.values()],
  };
  return { role, cautions };
}

/** RBAC cannot say "every custom resource". */
function whyListEverything(rule: Rule): string | undefined {
  if (rule.type === 'deletion' && rule.untilEmpty) return 'see whether a CRD has custom resources';
  const copies = rule.type === 'archive' && copiesAnyCustomResource(rule);
  return copies ? 'copy the custom resources of a namespace or a CRD' : undefined;
}

function grantsFor(rules: readonly Rule[]): { kind: Kind; verbs: Set<string> }[] {
  const followsOwners = rules.some((rule) => rule.type === 'deletion' && rule.owners.length > 0);
  const needs = [
    ...rules.flatMap(needsOf),
    ...(followsOwners ? LINKS.map((kind) => ({ kind, verbs: ['get'] })) : []),
    ...(rules.some(readsRevisions) ? [{ kind: CONTROLLER_REVISIONS, verbs: ['get'] }] : []),
  ];
  const byKind = groupBy(
    needs.filter(({ verbs }) => verbs.length > 0),
    ({ kind }) => kindKey(kind),
  );
  return [...byKind.values()]
    .map((ofKind) => ({ kind: ofKind[0].kind, verbs: new Set(ofKind.flatMap(({ verbs }) => verbs)) }))
    .sort(byText(({ kind }) => kindKey(kind)));
}

/** The same for the same policies, however they are edited, and different for any others. */
function roleName(rules: readonly Rule[]): string {
  const identities = rules.map(({ identity }) => identityKey(identity));
  const hint = (rules[0]?.identity.name ?? '').replace(/[^a-z0-9]+/g, '-').slice(0, NAME_LENGTH);
  return `${INSTALLATION_NAME}-${hint}-${digestOf(identities).slice(0, 10)}`;
}
