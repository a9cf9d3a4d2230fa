import { ArchivePolicySpec, DEFAULT_KEEP } from '../api/archive-policy.ts';
import { FieldError, validated } from '../api/validation.ts';
import { CRDS, NAMESPACES } from '../kube/resources.ts';
import { durationAt } from './durations.ts';
import type { RuleBase } from './rule.ts';
import { compileTargets, coversKind, type TargetSet } from './target-set.ts';

export interface ArchiveRule extends RuleBase, TargetSet {
  readonly type: 'archive';
  readonly keepMs: number;
  readonly failurePolicy: 'Fail' | 'Ignore';
}

/** Throws a `FieldError`. */
export function compileArchiveRule(base: RuleBase): ArchiveRule {
  const spec = validated(ArchivePolicySpec, base.object['spec'], ['spec']);
  const keepMs = durationAt(['spec', 'keep'], spec.keep ?? DEFAULT_KEEP);
  if (keepMs < 1000) throw new FieldError(['spec', 'keep'], 'must be at least 1s');
  return {
    ...base,
    type: 'archive',
    targets: compileTargets(spec.targets),
    keepMs,
    failurePolicy: spec.failurePolicy ?? 'Ignore',
  };
}

/** Whether it copies custom resources of kinds that it does not name, with their namespace or their CRD. */
export function copiesAnyCustomResource({ targets }: ArchiveRule): boolean {
  return targets.some((target) => coversKind(target, NAMESPACES) || coversKind(target, CRDS));
}
