import { BLOCKED_LABEL, GROUP, POLICY_FINALIZER, RECORD_ANNOTATION, USAGE_FINALIZER } from '../../api/names.ts';
import type { Boundaries } from '../../controllers/context.ts';
import { finalizersCarried } from '../../holds/cleanup.ts';
import { isExcluded } from '../../holds/situation.ts';
import { messageOf } from '../../kube/errors.ts';
import { describeObject, groupOf, identityOf, kindKey, qualifiedPlural, type KubeObject } from '../../kube/objects.ts';
import type { FinalizerRule } from '../../policy/finalizer-rule.ts';
import { RuleBook } from '../../policy/rule-book.ts';
import { readRules } from '../../views/watched-rules.ts';
import { Inventory, type Found } from '../cluster/inventory.ts';
import type { Session } from '../cluster/session.ts';

export interface Finalized extends Found {
  readonly names: readonly string[];
}

/** What Kubehold has written on objects, in the order in which it is safe to remove. */
export interface Leftovers {
  readonly records: readonly Found[];
  readonly onTargets: readonly Finalized[];
  readonly onRules: readonly Finalized[];
  /** Where Kubehold is known to write, but the caller could not look. */
  readonly unseen: readonly string[];
}

/** From fresh reads each time. */
export async function findLeftovers(session: Session, boundaries: Boundaries): Promise<Leftovers> {
  const { client, discovery, caveats } = session;
  const rules = new RuleBook(await readRules(client));
  const owning = rules.finalizerPolicies.filter(({ owned, enforced }) => owned && enforced);
  const written = rules.all.flatMap((rule) =>
    rule.enforced && (rule.type === 'finalizer' ? rule.owned : rule.replay) ? [rule.enforced] : [],
  );
  for (const rule of rules.all) {
    if (rule.type === 'broken' && rule.enforced && rule.identity.kind === 'FinalizerPolicy') {
      caveats.notChecked.add(`the finalizers of ${rule.title}, which is invalid: ${rule.error.message}`);
    }
  }

  const inventory = new Inventory(client, discovery, caveats);
  const unread = new Set<string>();
  const found = await inventory.search({
    keep: (object) => hasRecord(object) || Boolean(object.metadata.finalizers?.length),
    onUnread: (resource) => unread.add(kindKey(resource)),
  });
  const silent = new Set((await inventory.served()).failures.map(({ group }) => group));
  const unseen = written
    .filter((resource) => unread.has(kindKey(resource)) || silent.has(groupOf(resource.apiVersion)))
    .map((resource) => `${qualifiedPlural(resource)} could not be listed`);

  const onTargets: Finalized[] = [];
  for (const each of found.filter(({ object }) => object.metadata.finalizers && !isExcluded(boundaries, object))) {
    const names: string[] = [];
    for (const rule of owning.filter(({ target }) => kindKey(target) === kindKey(each.resource))) {
      try {
        names.push(...(await carried(session, rule, each)));
      } catch (error) {
        unseen.push(`${rule.title}, for ${describeObject(identityOf(each.object))}: ${messageOf(error)}`);
      }
    }
    if (names.length > 0) onTargets.push({ ...each, names });
  }
  const onRules = found
    .filter(({ resource }) => groupOf(resource.apiVersion) === GROUP)
    .map((each) => ({ ...each, names: (each.object.metadata.finalizers ?? []).filter(isOnRules) }))
    .filter(({ names }) => names.length > 0);
  return { records: found.filter(({ object }) => hasRecord(object)), onTargets, onRules, unseen: [...new Set(unseen)] };
}

async function carried({ client, examiner }: Session, rule: FinalizerRule, { object }: Found): Promise<string[]> {
  const resource = rule.nameExpression && !rule.metadataOnly && (await examiner.situation.view.resource(rule.target));
  const target = resource ? await client.get(resource, object.metadata) : object;
  return target ? finalizersCarried(rule, target) : [];
}

function hasRecord({ metadata: { labels = {}, annotations = {} } }: KubeObject): boolean {
  return BLOCKED_LABEL in labels || RECORD_ANNOTATION in annotations;
}

function isOnRules(finalizer: string): boolean {
  return finalizer === USAGE_FINALIZER || finalizer === POLICY_FINALIZER;
}
