import { DeletionBudgetSpec } from '../api/deletion-budget.ts';
import { validated } from '../api/validation.ts';
import { withinAt } from './durations.ts';
import type { RuleBase } from './rule.ts';
import { compileSubjects, type SubjectMatcher } from './subjects.ts';
import { compileTargets, type TargetSet } from './target-set.ts';

export interface BudgetRule extends RuleBase, TargetSet {
  readonly type: 'budget';
  readonly max: number;
  readonly withinMs: number;
  /** The same, as the spec has it. */
  readonly within: string;
  readonly per: 'User' | 'Cluster';
  readonly isExempt: SubjectMatcher;
  readonly enforcement: 'Deny' | 'Warn' | 'Audit';
  readonly failurePolicy: 'Fail' | 'Ignore';
}

/** Throws a `FieldError`. */
export function compileBudgetRule(base: RuleBase): BudgetRule {
  const spec = validated(DeletionBudgetSpec, base.object['spec'], ['spec']);
  const withinMs = withinAt(['spec', 'within'], spec.within);
  return {
    ...base,
    type: 'budget',
    targets: compileTargets(spec.targets),
    max: spec.max,
    withinMs,
    within: spec.within,
    per: spec.per ?? 'User',
    isExempt: compileSubjects(spec.exempt, ['spec', 'exempt']),
    enforcement: spec.enforcement ?? 'Deny',
    failurePolicy: spec.failurePolicy ?? 'Fail',
  };
}
