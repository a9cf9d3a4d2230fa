import { hasCode } from '../kube/errors.ts';
import type { Identity } from '../kube/objects.ts';
import type { BrokenRule } from '../policy/compile.ts';
import type { DeletionRule } from '../policy/deletion-rule.ts';
import type { RowIdentity } from '../policy/projection.ts';
import type { UsageRule } from '../policy/usage-rule.ts';
import { UnservedVersion } from '../views/view.ts';

export type HoldingRule = DeletionRule | UsageRule | BrokenRule;

export type Holder = RowIdentity;

interface HoldBase {
  readonly rule: HoldingRule;
  /** The object that was asked about or, if `contained`, one that would be deleted with it. */
  readonly on: Identity;
  /** Set where that is something inside the Namespace or CRD that was asked about, or that the object owns. */
  readonly contained?: boolean;
  /** Set for the latter. */
  readonly owned?: boolean;
}

export interface Hold extends HoldBase {
  /** Absent for a lock. The Usage itself where it has only a reason, or its `by` does not exist yet. */
  readonly holder?: Holder;
  /** The holder's field that refers to the object. */
  readonly via?: string;
  /** When the hold may end although no object changes, in epoch milliseconds. */
  readonly until?: number;
}

/** A rule that may hold the object, but could not be evaluated. */
export interface Doubt extends HoldBase {
  readonly cause: unknown;
  /** Set where all that is unknown is whether this one object refers to it. */
  readonly holder?: Holder;
}

/** The answer to "what holds this object?". Only an answer with no hold and no doubt means "nothing". */
export interface Finding {
  readonly holds: readonly Hold[];
  readonly doubts: readonly Doubt[];
}

export type RuleFilter = (rule: HoldingRule) => boolean;

/** What a source of holds is asked. */
export interface Search {
  /** The rules to go by. */
  readonly counts: RuleFilter;
  /** With `any`, one certain holder is enough, and the others that are named may be out of date. */
  readonly holders: 'any' | 'all';
}

export const NOTHING: Finding = { holds: [], doubts: [] };

export function merged(findings: readonly Finding[]): Finding {
  const some = findings.filter((finding) => !isNothing(finding));
  if (some.length <= 1) return some[0] ?? NOTHING;
  return { holds: some.flatMap(({ holds }) => holds), doubts: some.flatMap(({ doubts }) => doubts) };
}

/** Whatever keeps the rule from being evaluated is a doubt. */
export function orDoubt(rule: HoldingRule, on: Identity, finding: Promise<Finding>): Promise<Finding> {
  return finding.catch((cause: unknown) => ({ holds: [], doubts: [{ rule, on, cause }] }));
}

export function isNothing({ holds, doubts }: Finding): boolean {
  return holds.length === 0 && doubts.length === 0;
}

export function filtered({ holds, doubts }: Finding, keep: (each: Hold | Doubt) => boolean): Finding {
  return { holds: holds.filter(keep), doubts: doubts.filter(keep) };
}

/** Whether a rule's holds stand in the way of a deletion, rather than only being reported. */
export function denies(rule: HoldingRule): boolean {
  return rule.enforcement === 'Deny' || rule.enforcement === 'Restore';
}

/**
 * A rule that has never been in force has no webhook of its own, but counts in a review that another rule brings about:
 * its status may only be late. If it lacks a right or a version, it must not turn that rule's answers into 503s.
 */
export function neverWorked({ rule, cause }: Pick<Doubt, 'rule' | 'cause'>): boolean {
  return !rule.enforced && (hasCode(cause, 403) || cause instanceof UnservedVersion);
}

export function allowsReplay({ rule, contained }: Hold | Doubt): boolean {
  return rule.replay !== undefined && !contained;
}

/** The rules behind these holds and doubts, each once. */
export function rulesOf(found: readonly (Hold | Doubt)[]): HoldingRule[] {
  return [...new Map(found.map(({ rule }) => [rule.identity.uid, rule])).values()];
}
