import { append } from '../kube/maps.ts';
import { isTerminating, kindKey, type Identity, type Kind } from '../kube/objects.ts';
import type { BudgetRule } from './budget-rule.ts';
import { hasTargets, type BrokenRule, type Rule, type TargetSetRule } from './compile.ts';
import type { DeletionRule } from './deletion-rule.ts';
import type { FinalizerRule } from './finalizer-rule.ts';
import { coversKind, isWildcard, narrowedTo } from './target-set.ts';
import { sideKey, type UsageRule } from './usage-rule.ts';

/** A DeletionPolicy or a budget that was in force for a kind, and whose spec no longer says which objects may go. */
export type LapsedRule = (BrokenRule | DeletionRule) & { readonly enforced: NonNullable<Rule['enforced']> };

const NONE: readonly never[] = [];

/** All policies and Usages at one moment, looked up by what they aim at. */
export class RuleBook {
  readonly #all: Rule[];
  /** Without the locks on `*`. */
  readonly policies: DeletionRule[] = [];
  readonly wildcardLocks: DeletionRule[] = [];
  readonly usages: UsageRule[] = [];
  readonly broken: BrokenRule[] = [];
  readonly lapsed: LapsedRule[] = [];
  /** Without those that lost a conflict, but with those being deleted. */
  readonly finalizerPolicies: FinalizerRule[] = [];
  /** For each FinalizerPolicy that claims another's finalizer, by UID: the earlier one. */
  readonly conflicts = new Map<string, FinalizerRule>();
  readonly #targetSets: TargetSetRule[] = [];
  readonly #byUid = new Map<string, Rule>();
  readonly #policiesByKind = new Map<string, DeletionRule[]>();
  readonly #policiesByOwner = new Map<string, DeletionRule[]>();
  readonly #finalizersByKind = new Map<string, FinalizerRule[]>();
  readonly #usagesByName = new Map<string, UsageRule[]>();

  constructor(rules: readonly Rule[]) {
    this.#all = [...rules];
    const claims: FinalizerRule[] = [];
    for (const rule of rules) {
      this.#byUid.set(rule.identity.uid, rule);
      // First, since there may be thousands, and every change to one makes a new book.
      if (rule.type === 'usage') {
        this.usages.push(rule);
        append(this.#usagesByName, rule.of.keys.anywhere, rule);
        if (rule.of.namespace) append(this.#usagesByName, rule.of.keys.inNamespace, rule);
        continue;
      }
      const inForce: Rule[] = rule.enforcedTargets?.map((enforced) => ({ ...rule, enforced })) ?? [rule];
      this.lapsed.push(...inForce.filter(hasLapsed));
      if (rule.type === 'broken') this.broken.push(rule);
      if (hasTargets(rule)) {
        this.#targetSets.push(rule);
      } else if (rule.type === 'deletion' && isWildcard(rule.target)) {
        this.wildcardLocks.push(rule);
      } else if (rule.type === 'deletion') {
        this.policies.push(rule);
        append(this.#policiesByKind, kindKey(rule.target), rule);
        for (const owner of new Set(rule.owners.map(kindKey))) append(this.#policiesByOwner, owner, rule);
      } else if (rule.type === 'finalizer') {
        claims.push(rule);
      }
    }
    for (const rule of claims.sort(earlierFirst)) {
      const rival = this.finalizerPoliciesFor(rule.target).find((earlier) => claimTheSame(earlier, rule));
      if (rival) {
        this.conflicts.set(rule.identity.uid, rival);
      } else {
        this.finalizerPolicies.push(rule);
        append(this.#finalizersByKind, kindKey(rule.target), rule);
      }
    }
  }

  get all(): readonly Rule[] {
    return this.#all;
  }

  /** Takes in a budget's new status, which changes with every counted deletion and bears on no lookup here. */
  refresh(before: BudgetRule, now: BudgetRule): void {
    this.#all[this.#all.indexOf(before)] = now;
    this.#targetSets[this.#targetSets.indexOf(before)] = now;
    this.#byUid.set(now.identity.uid, now);
  }

  get(uid: string): Rule | undefined {
    return this.#byUid.get(uid);
  }

  policiesFor(kind: Kind): readonly DeletionRule[] {
    const named = this.#policiesByKind.get(kindKey(kind)) ?? NONE;
    if (this.wildcardLocks.length === 0) return named;
    const covering = this.wildcardLocks.filter(({ target }) => coversKind(target, kind));
    return [...named, ...covering.map((lock) => lockOnKind(lock, kind))];
  }

  /** Those that list this kind among their `owners`. */
  policiesForOwner(kind: Kind): readonly DeletionRule[] {
    return this.#policiesByOwner.get(kindKey(kind)) ?? NONE;
  }

  ofType<Type extends TargetSetRule['type']>(type: Type): Extract<TargetSetRule, { type: Type }>[] {
    return this.#targetSets.filter((rule): rule is Extract<TargetSetRule, { type: Type }> => rule.type === type);
  }

  /** Those with a target of this kind; whether it selects an object is left to `isTargeted`. */
  aimedAt<Type extends TargetSetRule['type']>(type: Type, kind: Kind): Extract<TargetSetRule, { type: Type }>[] {
    return this.ofType(type).filter(({ targets }) => targets.some((target) => coversKind(target, kind)));
  }

  lapsedFor(kind: Kind): readonly LapsedRule[] {
    return this.lapsed.filter(({ enforced }) => kindKey(enforced) === kindKey(kind));
  }

  finalizerPoliciesFor(kind: Kind): readonly FinalizerRule[] {
    return this.#finalizersByKind.get(kindKey(kind)) ?? NONE;
  }

  /** The Usages that may cover this object; whether a selector matches is left to `covers`. */
  usagesFor(object: Identity): readonly UsageRule[] {
    if (this.usages.length === 0) return NONE;
    const named = this.#usagesByName.get(sideKey(object, object.name, object.namespace)) ?? NONE;
    const selecting = this.#usagesByName.get(sideKey(object, '', object.namespace)) ?? NONE;
    return [...named, ...selecting];
  }

  /** False if nothing can hold this object, whatever its fields are. */
  guards(object: Identity): boolean {
    return this.policiesFor(object).length + this.usagesFor(object).length + this.lapsedFor(object).length > 0;
  }
}

function hasLapsed(rule: Rule): rule is LapsedRule {
  if (!rule.enforced || !['DeletionPolicy', 'DeletionBudget'].includes(rule.identity.kind)) return false;
  return rule.type === 'broken' || (rule.type === 'deletion' && !coversKind(rule.target, rule.enforced));
}

/** A lock on `*`, as if it had been written for this one kind. */
export function lockOnKind(lock: DeletionRule, kind: Kind): DeletionRule {
  const enforced = [lock.enforced, ...(lock.enforcedTargets ?? [])].find((each) => each && coversKind(each, kind));
  return { ...lock, target: narrowedTo(lock.target, kind), enforced };
}

/** The one in force wins, so that neither an edit nor a tie in the same second takes a finalizer away from it. */
function earlierFirst(a: FinalizerRule, b: FinalizerRule): number {
  const rank = ({ enforced, object }: FinalizerRule): string =>
    `${enforced || isTerminating(object) ? 0 : 1} ${object.metadata.creationTimestamp} ${object.metadata.name}`;
  return rank(a) < rank(b) ? -1 : 1;
}

function claimTheSame(a: FinalizerRule, b: FinalizerRule): boolean {
  const names = ({ fixedName, nameExpression, replaces }: FinalizerRule): unknown[] => [
    fixedName ?? nameExpression,
    ...replaces,
  ];
  return names(a).some((name) => names(b).includes(name));
}
