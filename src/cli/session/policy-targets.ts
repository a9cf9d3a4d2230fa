import { finalizersCarried } from '../../cleanup/steps.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { FinalizerRule } from '../../policy/finalizer-rule.ts';
import { isExcluded } from '../../views/snapshot.ts';
import { titleOf } from '../terminal/names.ts';
import type { Examiner } from './examiner.ts';

export interface PolicyTarget {
  readonly rule: FinalizerRule;
  /** The object, as the rule reads it. */
  readonly target: KubeObject;
}

/** The FinalizerPolicies in force whose finalizer the object carries. */
export async function policyTargets(examiner: Examiner, object: KubeObject): Promise<PolicyTarget[]> {
  const { snapshot } = examiner;
  const { rules, view } = snapshot;
  if (!object.metadata.finalizers?.length || isExcluded(snapshot, object)) return [];
  const read = async (rule: FinalizerRule): Promise<PolicyTarget[]> => {
    const resource = rule.metadataOnly ? undefined : await view.resource(rule.target);
    const target = resource ? await view.get(resource, object.metadata) : object;
    return target && finalizersCarried(rule, target).length > 0 ? [{ rule, target }] : [];
  };
  const reads = rules
    .finalizerPoliciesFor(object)
    .filter(({ enforced }) => enforced)
    .map((rule) => examiner.attempt(`${rule.title}, for ${titleOf(object)}`, read(rule)));
  return (await Promise.all(reads)).flatMap((found) => found ?? []);
}
