import { Option } from 'commander';
import { stringify } from 'yaml';
import { digestOf } from '../../api/digest.ts';
import { AGGREGATION_LABEL, INSTALLATION_NAME } from '../../api/names.ts';
import { CONTROLLER_REVISIONS, readsRevisions } from '../../holds/rollouts.ts';
import { KubeClient } from '../../kube/client.ts';
import { Connection } from '../../kube/connection.ts';
import type { Discovery } from '../../kube/discovery.ts';
import { groupOf, identityKey, kindKey, type Kind, type Resource } from '../../kube/objects.ts';
import { CLUSTER_ROLES } from '../../kube/resources.ts';
import { likelyPlural } from '../../manifests/built-in-kinds.ts';
import { loadValidManifests } from '../../manifests/load.ts';
import { copiesAnyCustomResource } from '../../policy/archive-rule.ts';
import type { Rule } from '../../policy/compile.ts';
import { needsOf } from '../../policy/needs.ts';
import { isWildcard } from '../../policy/target-set.ts';
import {
  connectionOptions,
  filesOption,
  namespaceOption,
  outputOption,
  type ClusterFlags,
  type OutputFlags,
  type Syntax,
} from '../flags.ts';
import { readManifests } from '../terminal/input.ts';
import { byText } from '../terminal/layout.ts';
import { EXIT, print, type Exit } from '../terminal/output.ts';

interface RbacFlags extends ClusterFlags, OutputFlags {
  readonly filename: readonly string[];
  readonly teardown?: boolean;
}

interface Grant {
  readonly kind: Kind;
  readonly verbs: Set<string>;
}

const VERB_ORDER = ['get', 'list', 'watch', 'create', 'patch', 'delete'];

/** What is usually between an owner and a Pod or a claim. A policy is Ready without them, and says if it misses one. */
const LINKS: readonly Kind[] = [
  ...['Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet'].map((kind) => ({ apiVersion: 'apps/v1', kind })),
  ...['CronJob', 'Job'].map((kind) => ({ apiVersion: 'batch/v1', kind })),
];

/** The cluster only spares a guess here, so one that is away must not hold the command up. */
const DISCOVERY_TIMEOUT_MS = 5_000;

/** Keeps the role's name short enough to read. */
const NAME_LENGTH = 40;

export const syntax: Syntax = {
  options: [
    filesOption('policies and Usages').makeOptionMandatory(),
    new Option('--teardown', 'add delete on targets and holders, so that Kubehold can empty a namespace in order'),
    namespaceOption('for Usages that name none; default: default'),
    ...connectionOptions(),
    outputOption(),
  ],
  examples: ['kubectl hold rbac -f policy.yaml | kubectl apply -f -'],
};

export async function run(flags: RbacFlags): Promise<Exit> {
  const { catalog, rules: found } = loadValidManifests(await readManifests(flags.filename), flags.namespace);
  const rules = found.map(({ rule }) => rule).sort(byText(({ title }) => title));

  const served = clusterKinds(flags);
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
    // Teardown deletes only what is in a namespace.
    if (flags.teardown && resource?.namespaced !== false && !wildcard) needed.add('delete');
    const verbs = VERB_ORDER.filter((verb) => needed.has(verb));
    const key = `${groupOf(kind.apiVersion)} ${verbs.join()}`;
    const entry = entries.get(key) ?? { apiGroups: [groupOf(kind.apiVersion)], resources: [], verbs };
    entries.set(key, entry);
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
  const comments = [...rules.map(({ title }) => `For ${title}`), ...cautions].map((text) => `# ${text}`);
  const yaml = stringify(role, { version: '1.1' }).trimEnd().split('\n');
  print(flags.output === 'json' ? JSON.stringify(role, undefined, 2).split('\n') : [...comments, ...yaml]);
  // In a pipe nobody sees the comments.
  if (!process.stdout.isTTY || flags.output === 'json')
    print(
      cautions.map((caution) => `Warning: ${caution}`),
      process.stderr,
    );
  return EXIT.fine;
}

/** RBAC cannot say "every custom resource". */
function whyListEverything(rule: Rule): string | undefined {
  if (rule.type === 'deletion' && rule.untilEmpty) return 'see whether a CRD has custom resources';
  const copies = rule.type === 'archive' && copiesAnyCustomResource(rule);
  return copies ? 'copy the custom resources of a namespace or a CRD' : undefined;
}

function grantsFor(rules: readonly Rule[]): Grant[] {
  const grants = new Map<string, Grant>();
  const followsOwners = rules.some((rule) => rule.type === 'deletion' && rule.owners.length > 0);
  const needs = [
    ...rules.flatMap(needsOf),
    ...(followsOwners ? LINKS.map((kind) => ({ kind, verbs: ['get'] })) : []),
    ...(rules.some(readsRevisions) ? [{ kind: CONTROLLER_REVISIONS, verbs: ['get'] }] : []),
  ];
  for (const { kind, verbs } of needs.filter((need) => need.verbs.length > 0)) {
    grants.set(kindKey(kind), { kind, verbs: new Set([...(grants.get(kindKey(kind))?.verbs ?? []), ...verbs]) });
  }
  return [...grants.values()].sort(byText(({ kind }) => kindKey(kind)));
}

/** The same for the same policies, however they are edited, and different for any others. */
function roleName(rules: readonly Rule[]): string {
  const identities = rules.map(({ identity }) => identityKey(identity));
  const hint = (rules[0]?.identity.name ?? '').replace(/[^a-z0-9]+/g, '-').slice(0, NAME_LENGTH);
  return `${INSTALLATION_NAME}-${hint}-${digestOf(identities).slice(0, 10)}`;
}

/** Looks kinds up in the cluster, if there is one. Only a cluster that was asked for by name has to answer. */
function clusterKinds(flags: RbacFlags): (kind: Kind) => Promise<Resource | undefined> {
  let discovery: Discovery | undefined;
  return async (kind) => {
    try {
      discovery ??= new KubeClient(new Connection(flags, process.env), AbortSignal.timeout(DISCOVERY_TIMEOUT_MS))
        .discovery;
      return (await discovery.group(groupOf(kind.apiVersion))).find((resource) => resource.kind === kind.kind);
    } catch (error) {
      if (flags.kubeconfig || flags.context) throw error;
      return undefined;
    }
  };
}
