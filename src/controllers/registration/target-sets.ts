import type { Enforced } from '../../api/fields.ts';
import { fieldText } from '../../api/validation.ts';
import { groupOf, kindKey, type Resource } from '../../kube/objects.ts';
import { copiesAnyCustomResource } from '../../policy/archive-rule.ts';
import type { Rule } from '../../policy/compile.ts';
import { flawsOf } from '../../policy/flaws.ts';
import { needsOf } from '../../policy/needs.ts';
import type { Selection } from '../../policy/selection.ts';
import { coversKind, expandWildcard, isWildcard } from '../../policy/target-set.ts';
import { chooseVersion } from '../../views/view.ts';
import { enforcedOn, unknownKind, type Assessment, type Checks, type Problem } from './assessment.ts';
import { missingRights } from './rights.ts';

const EVERY_RESOURCE: Resource = { apiVersion: '*/*', kind: '*', plural: '*', namespaced: false };

/** For a rule with several targets or `*`. One that cannot work does not keep the others from being enforced. */
export async function assessTargets(checks: Checks, rule: Rule, selections: readonly Selection[]): Promise<Assessment> {
  const unserved: string[] = [];
  const found: { enforced: Enforced; verbs: readonly string[] }[] = [];
  // The needs of its targets come first, in their order.
  for (const [index, need] of needsOf(rule).entries()) {
    const target = selections[index];
    if (!target) continue;
    const [field, group] = [fieldText(need.field), groupOf(target.apiVersion)];
    const served = await checks.cluster.discovery.group(group);
    const chosen = isWildcard(target) ? expandWildcard(target, served) : [chooseVersion(served, target, target)];
    const resources = chosen.flatMap((resource) => (resource?.verbs.includes('delete') ? resource : []));
    for (const resource of resources) found.push({ enforced: enforcedOn(resource, target), verbs: need.verbs });
    if (resources.length > 0) continue;
    if (isWildcard(target))
      unserved.push(`${field}: the cluster serves no deletable kind in ${group}. Install its CRDs.`);
    else unserved.push(chosen[0] ? `${field}: a ${target.kind} cannot be deleted.` : unknownKind(need, served));
  }
  const lacking = await Promise.all(found.map(({ enforced, verbs }) => checks.rights.lacking(enforced, verbs)));
  const allowed = found.flatMap(({ enforced }, index) => (lacking[index] ? [] : enforced));
  const denied = found.flatMap(({ enforced }, index) => (lacking[index] ? enforced : []));
  const assessment = { targets: { allowed, denied }, outlastsNamespace: rule.type === 'deletion' };
  if (denied.length + unserved.length === 0) {
    return {
      ...assessment,
      note: await noteOnContents(checks, rule),
      problem: await unmatchable(checks, rule, allowed),
    };
  }
  const rest = allowed.length > 0 ? ['The other targets are in force.'] : [];
  const message = [...unserved, ...rest, ...(denied.length > 0 ? [missingRights(rule, lacking)] : [])].join(' ');
  const reason = denied.length > 0 ? 'MissingPermission' : 'UnknownKind';
  return { ...assessment, mayRecover: true, problem: { reason, message } };
}

/** `resources` are all of the rule's targets, as they are registered. */
async function unmatchable(checks: Checks, rule: Rule, resources: readonly Resource[]): Promise<Problem | undefined> {
  const flaws = flawsOf(rule, {
    excludedNamespaces: checks.boundaries.excludedNamespaces,
    resource: (kind) => ({ namespaced: resources.every((each) => each.namespaced || !coversKind(kind, each)) }),
  });
  if (flaws[0]) return { reason: flaws[0].reason, message: flaws.map(({ message }) => message).join(' ') };
  const unproven = await Promise.all(resources.map((resource) => checks.aggregation.problemOf(resource, rule.object)));
  return unproven.find((problem) => problem !== undefined);
}

async function noteOnContents({ rights }: Checks, rule: Rule): Promise<string | undefined> {
  if (rule.type !== 'archive' || !copiesAnyCustomResource(rule)) return undefined;
  if (!(await rights.lacking(EVERY_RESOURCE, ['list']))) return undefined;
  return " Of a namespace's or a CRD's custom resources, only those are copied that Kubehold may list; kubectl hold rbac grants it all.";
}

/** A resource that was in force stays so when a right is lost, or its rule can no longer be evaluated. */
export function targetsToRegister(
  { targets }: Assessment,
  last?: readonly Enforced[],
): readonly Enforced[] | undefined {
  if (!targets) return last;
  const wereInForce = new Set(last?.map(kindKey));
  return [...targets.allowed, ...targets.denied.filter((resource) => wereInForce.has(kindKey(resource)))];
}
