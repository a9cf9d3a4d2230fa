import { Option } from 'commander';
import { stringify } from 'yaml';
import type { Discovery } from '../../kube/discovery.ts';
import { groupOf } from '../../kube/objects.ts';
import { loadValidManifests } from '../../manifests/load.ts';
import {
  connectionOptions,
  filesOption,
  namespaceOption,
  outputOption,
  type OutputFlags,
  type Syntax,
} from '../flags.ts';
import { connect } from '../session/session.ts';
import { readManifests } from '../terminal/input.ts';
import { byText } from '../terminal/layout.ts';
import { EXIT, print, type Exit } from '../terminal/output.ts';
import { leastRole, type KindLookup } from './rbac/role.ts';

interface RbacFlags extends OutputFlags {
  readonly filename: readonly string[];
  readonly teardown?: boolean;
}

/** The cluster only spares a guess here, so one that is away must not hold the command up. */
const DISCOVERY_TIMEOUT_MS = 5_000;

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
  const { role, cautions } = await leastRole(rules, catalog, clusterKinds(flags), flags.teardown);
  const comments = [...rules.map(({ title }) => `For ${title}`), ...cautions].map((text) => `# ${text}`);
  const yaml = stringify(role, { version: '1.1' }).trimEnd().split('\n');
  print(flags.output === 'json' ? JSON.stringify(role, undefined, 2).split('\n') : [...comments, ...yaml]);
  const warnings = cautions.map((caution) => `Warning: ${caution}`);
  // In a pipe nobody sees the comments.
  if (!process.stdout.isTTY || flags.output === 'json') print(warnings, process.stderr);
  return EXIT.fine;
}

/** Looks kinds up in the cluster, if there is one. Only a cluster that was asked for by name has to answer. */
function clusterKinds(flags: RbacFlags): KindLookup {
  let discovery: Discovery | undefined;
  return async (kind) => {
    try {
      discovery ??= connect(flags, AbortSignal.timeout(DISCOVERY_TIMEOUT_MS)).discovery;
      return (await discovery.group(groupOf(kind.apiVersion))).find((resource) => resource.kind === kind.kind);
    } catch (error) {
      if (flags.kubeconfig || flags.context) throw error;
      return undefined;
    }
  };
}
