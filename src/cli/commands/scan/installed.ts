import { GROUP, RULE_RESOURCES } from '../../../api/names.ts';
import { denies } from '../../../holds/hold.ts';
import type { KubeClient } from '../../../kube/client.ts';
import { identityOf } from '../../../kube/objects.ts';
import type { DeletionRule } from '../../../policy/deletion-rule.ts';
import { RuleBook } from '../../../policy/rule-book.ts';
import { covers } from '../../../policy/usage-rule.ts';
import { readableRules } from '../../session/session.ts';
import type { Caveats } from '../../terminal/output.ts';
import type { Namespaces } from './namespaces.ts';
import { selects, type Use } from './uses.ts';

/** The cluster's own rules, or undefined if it has no Kubehold. */
export async function installedRules(
  client: KubeClient,
  namespace: string,
  caveats: Caveats,
): Promise<RuleBook | undefined> {
  // Discovery is open to everybody, while a LIST of a kind that does not exist may well be forbidden.
  const served = new Set((await client.discovery.group(GROUP)).map(({ kind }) => kind));
  if (served.size === 0) return undefined;
  const resources = Object.values(RULE_RESOURCES).filter(({ kind }) => served.has(kind));
  const rules = await Promise.all(resources.map((resource) => readableRules(client, resource, namespace, caveats)));
  return new RuleBook(rules.flat());
}

/** Whether one of the cluster's rules in force would refuse its deletion or put it back. */
export function isGuarded({ object, heldUnder }: Use, installed: RuleBook, namespaces: Namespaces): boolean {
  const identity = identityOf(object);
  const isLockedBy = (rule: DeletionRule): boolean => {
    try {
      return rule.locked && rule.metadataOnly && selects(rule, object, namespaces);
    } catch {
      return false;
    }
  };
  return (
    installed
      .policiesFor(identity)
      .some((rule) => rule.enforced && denies(rule) && (heldUnder.has(rule) || isLockedBy(rule))) ||
    installed.usagesFor(identity).some((rule) => rule.enforced && covers(rule.of, object))
  );
}
