import { canonicalJson } from '../../api/digest.ts';
import { DELETION_POLICIES, isUsageKind, RULE_RESOURCES } from '../../api/names.ts';
import { groupOf, qualifiedPlural } from '../../kube/objects.ts';
import { CRDS, NAMESPACE_NAME_LABEL, NAMESPACES, PODS } from '../../kube/resources.ts';
import type { Rule } from '../../policy/compile.ts';
import { combined, NOT_TERMINATING, ruleFor, without, WRITES, type Hook, type Registered } from './webhooks.ts';

/** Hooks that differ only in a name that they match, by all the rest of them. */
type Gathered = Map<string, { readonly hook: Hook; readonly names: Set<string> }>;

export function validatingHooks(registered: readonly Registered[], excluded: ReadonlySet<string>): Hook[] {
  const hooks: Hook[] = [];
  const crdNames: Gathered = new Map();
  const usageNamespaces: Gathered = new Map();

  for (const { rule, enforced, outlastsNamespace, owners = [] } of registered) {
    if (rule.identity.kind === 'FinalizerPolicy') continue;
    const { name, crds, ...terms } = termsOf(rule);
    const deletions = { ...terms, name, condition: NOT_TERMINATING };
    const own: Hook[] = [{ ...deletions, rules: [ruleFor(enforced, ['DELETE'])], objectSelector: enforced.selector }];
    if (enforced.namespaced && outlastsNamespace && canHold(rule))
      own.push({ ...deletions, rules: [ruleFor(NAMESPACES, ['DELETE'])] });
    for (const owner of owners) {
      // A Namespace can own what is in any other.
      const namespaceSelector = without(excluded, owner.namespaced ? enforced.namespaceSelector : undefined);
      hooks.push({ ...deletions, rules: [ruleFor(owner, ['DELETE'])], namespaceSelector });
    }
    // An objectSelector would be matched against the Eviction, which has none of the Pod's labels.
    if ('evictions' in rule && rule.evictions)
      own.push({ ...terms, name: 'evictions', rules: [ruleFor({ ...PODS, plural: 'pods/eviction' }, ['CREATE'])] });

    const usageNamespace = rule.type === 'usage' && enforced.namespaceSelector?.matchLabels?.[NAMESPACE_NAME_LABEL];
    for (const hook of own) {
      if (usageNamespace) gather(usageNamespaces, hook, usageNamespace);
      else hooks.push({ ...hook, namespaceSelector: without(excluded, enforced.namespaceSelector) });
    }
    if (crds && groupOf(enforced.apiVersion).includes('.'))
      gather(crdNames, { ...terms, name: crds, rules: [ruleFor(CRDS, ['DELETE'])] }, qualifiedPlural(enforced));
  }

  for (const { hook, names } of usageNamespaces.values()) {
    const matchExpressions = [{ key: NAMESPACE_NAME_LABEL, operator: 'In' as const, values: [...names].sort() }];
    hooks.push({ ...hook, namespaceSelector: { matchExpressions } });
  }
  for (const { hook, names } of crdNames.values()) {
    const condition = `${NOT_TERMINATING} && oldObject.metadata.name in ${JSON.stringify([...names].sort())}`;
    hooks.push({ ...hook, condition });
  }
  const rules = Object.values(RULE_RESOURCES).map((resource) => ruleFor(resource, WRITES));
  const condition = "request.operation == 'CREATE' || object.spec != oldObject.spec";
  const ruleWrites: Hook = { name: 'rules', scope: 'enforce', failurePolicy: 'Fail', rules, condition };
  return combined([...withoutCovered(hooks, excluded), ruleWrites]);
}

/** Every review is judged by all rules, so a hook that only narrows another would have the same deletion judged twice. */
function withoutCovered(hooks: readonly Hook[], excluded: ReadonlySet<string>): Hook[] {
  const all = new Set(hooks.map((hook) => canonicalJson(hook)));
  return hooks.filter((hook) => {
    const widest = { ...hook, namespaceSelector: without(excluded), objectSelector: undefined };
    const covering = [widest, { ...widest, failurePolicy: 'Fail' }].map(canonicalJson);
    return covering.every((other) => other === canonicalJson(hook) || !all.has(other));
  });
}

/**
 * It reads the spec as stored, which may be invalid. `crds` names a second hook, if the CRDs of the rule's targets are
 * to be reviewed too.
 */
function termsOf(rule: Rule): Pick<Hook, 'name' | 'scope' | 'failurePolicy'> & { readonly crds: string | undefined } {
  const { failurePolicy } = rule.object['spec'] as Record<string, unknown>;
  if (rule.identity.kind === 'ArchivePolicy') {
    const names = { name: 'archive', crds: 'archive-crds' };
    if (failurePolicy === 'Fail') return { ...names, scope: 'must-archive', failurePolicy };
    return { ...names, scope: 'archive', failurePolicy: 'Ignore' };
  }
  const names = { name: 'holds', crds: canHold(rule) ? 'crds' : undefined };
  if ('enforcement' in rule && (rule.enforcement === 'Warn' || rule.enforcement === 'Audit'))
    return { ...names, scope: 'report', failurePolicy: 'Ignore' };
  return { ...names, scope: 'enforce', failurePolicy: failurePolicy === 'Ignore' ? 'Ignore' : 'Fail' };
}

function canHold({ identity: { kind } }: Rule): boolean {
  return kind === DELETION_POLICIES.kind || isUsageKind(kind);
}

function gather(gathered: Gathered, hook: Hook, name: string): void {
  const key = JSON.stringify(hook);
  gathered.set(key, { hook, names: (gathered.get(key)?.names ?? new Set<string>()).add(name) });
}
