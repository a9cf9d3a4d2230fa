import { ARCHIVE_POLICIES, INSTALLATION_NAME, RULE_RESOURCES } from '../../api/names.ts';
import type { Cluster } from '../../decisions/decision.ts';
import { currentUser, isAllowed } from '../../kube/access.ts';
import { KubeClient } from '../../kube/client.ts';
import { Connection } from '../../kube/connection.ts';
import { hasCode, unless } from '../../kube/errors.ts';
import { qualifiedPlural, type Identity, type Resource } from '../../kube/objects.ts';
import { compileRule, type Rule } from '../../policy/compile.ts';
import { RuleBook } from '../../policy/rule-book.ts';
import { kubectlAddress } from '../../reporting/text.ts';
import { LiveReads } from '../../views/live-reads.ts';
import { LiveView } from '../../views/live-view.ts';
import { snapshotOf } from '../../views/snapshot.ts';
import type { View } from '../../views/view.ts';
import { readRules } from '../../views/watched-rules.ts';
import { forCopying, type ClusterFlags } from '../flags.ts';
import { noCaveats, type Caveats } from '../terminal/output.ts';
import { Examiner } from './examiner.ts';
import { boundariesOf, isLeaderless, isSwitchedOff, readInstallation, type Installation } from './installation.ts';
import { Inventory } from './inventory.ts';
import { rightsOfKubehold, webhookReach } from './webhook-reach.ts';

export const LEADERLESS =
  'no replica of Kubehold leads, so nothing is replayed or cleaned up. If none runs, guarded deletions fail.';

/** One command's dealings with a cluster, under the caller's own credentials. */
export interface Session {
  readonly client: KubeClient;
  /** From `-n`, else the context, else `default`. */
  readonly namespace: string;
  /** That namespace or, under `-A`, undefined for the whole cluster. */
  readonly scope: string | undefined;
  readonly installation: Installation;
  readonly view: View;
  /** Those that the caller may read. */
  readonly rules: RuleBook;
  readonly examiner: Examiner;
  readonly inventory: Inventory;
  readonly caveats: Caveats;
  /** A command to copy. It names the cluster and the user as the caller did, so that it cannot reach another. */
  readonly forCopying: (command: string, changes?: ClusterFlags) => string;
  /** The same, for a kubectl command about an object. */
  readonly kubectl: (verb: string, object: Identity, ...flags: string[]) => string;
}

export function connect(flags: ClusterFlags, signal?: AbortSignal): KubeClient {
  return new KubeClient(new Connection(flags, process.env), signal);
}

export async function openSession(flags: ClusterFlags, { withRules = true } = {}): Promise<Session> {
  const client = connect(flags);
  const namespace = flags.namespace ?? client.connection.namespace ?? 'default';
  const caveats = noCaveats();
  const [caller, installation, ...readable] = await Promise.all([
    unless([403], currentUser(client)),
    readInstallation(client),
    ...(withRules ? Object.values(RULE_RESOURCES) : []).map((resource) =>
      readableRules(client, resource, namespace, caveats),
    ),
  ]).catch(explainLogin(client));
  const boundaries = boundariesOf(flags, installation);
  const kubeholdMay = rightsOfKubehold(client, boundaries.ownNamespace);
  const kubeholdMayDelete = async (resource: Resource, within: string): Promise<boolean> =>
    (await kubeholdMay({ verb: 'delete', resource, namespace: within })) ?? true;
  const view = new LiveView(new LiveReads({ client, discovery: client.discovery, kubeholdMayDelete }));
  const rules = new RuleBook(readable.flat());
  if (isSwitchedOff(installation) && rules.all.length > 0) {
    const state = installation.webhook === 'missing' ? 'is missing' : 'has no rules';
    caveats.warnings.add(`the ValidatingWebhookConfiguration ${INSTALLATION_NAME} ${state}, so no hold is enforced.`);
  } else if (rules.all.length > 0 && (await isLeaderless(client, boundaries.ownNamespace))) {
    caveats.warnings.add(LEADERLESS);
  }
  const snapshot: Cluster = {
    ...snapshotOf(boundaries, rules, view),
    isAllowed: (action) => isAllowed(client, action),
    webhookFinds: webhookReach(view, installation, kubeholdMay, caveats),
  };
  return {
    client,
    namespace,
    scope: flags.allNamespaces ? undefined : namespace,
    installation,
    view,
    rules,
    caveats,
    examiner: new Examiner(snapshot, caveats, caller ?? { username: '' }),
    inventory: new Inventory(client, caveats),
    forCopying: (command, changes) => forCopying(command, { ...flags, ...changes }),
    kubectl: (verb, object, ...more) => forCopying(['kubectl', verb, kubectlAddress(object), ...more].join(' '), flags),
  };
}

/** For the `catch` of a command's first requests. */
export function explainLogin(client: KubeClient): (cause: unknown) => never {
  return (cause) => {
    if (!hasCode(cause, 401)) throw cause;
    throw new Error(`${client.connection.server.origin} does not accept your credentials; log in again`, { cause });
  };
}

export function describeScope(namespace: string | undefined): string {
  return namespace ? `in namespace ${namespace}` : 'in the cluster';
}

/** Of one kind: all, else those in the namespace, else none. */
export async function readableRules(
  client: KubeClient,
  kind: Resource,
  namespace: string,
  caveats: Caveats,
): Promise<Rule[]> {
  const everywhere = await unless([403], readRules(client, [kind]));
  if (everywhere) return everywhere;
  // These hold nothing, so an answer is complete without them.
  if (kind === ARCHIVE_POLICIES) return [];
  const nearby = kind.namespaced ? await unless([403], client.list(kind, { namespace })) : undefined;
  caveats.notChecked.add(`${qualifiedPlural(kind)}${nearby ? ` outside ${namespace}` : ''}: you may not list them`);
  return (nearby ?? []).map((object) => compileRule(object));
}
