import { DeletionPolicySpec, ONE_WAY_TO_HOLD } from '../api/deletion-policy.ts';
import { FieldError, validated } from '../api/validation.ts';
import { kindKey, type Kind } from '../kube/objects.ts';
import { CRDS, PODS } from '../kube/resources.ts';
import { durationAt, withinAt } from './durations.ts';
import { Relation } from './relation.ts';
import { restoreDelayOf } from './restore-terms.ts';
import { DEFAULT_REPLAY, type Replay, type RuleBase, type Terms } from './rule.ts';
import { compileSeals, type Seal } from './sealed-terms.ts';
import { compileSelection, type Selection } from './selection.ts';
import { compileSubjects, type SubjectMatcher } from './subjects.ts';
import { isWildcard } from './target-set.ts';

export interface DeletionRule extends RuleBase, Terms {
  readonly type: 'deletion';
  readonly target: Selection;
  readonly locked: boolean;
  readonly untilEmpty: boolean;
  /** The kinds whose deletion is refused if its cascade would meet a hold of this rule. */
  readonly owners: readonly Kind[];
  readonly relations: readonly Relation[];
  /** Defined exactly under `Restore`. */
  readonly restoreAfterMs: number | undefined;
  readonly waitsForHolders: boolean;
  readonly exempts: SubjectMatcher;
  readonly cached: boolean;
  /** Under `Sealed`, one for each relation. Otherwise none. */
  readonly seals: readonly Seal[];
  readonly failurePolicy: 'Fail' | 'Ignore';
  /** Whether the target's metadata is all that the rule reads of it. */
  readonly metadataOnly: boolean;
}

/** Throws a `FieldError`. */
export function compileDeletionRule(base: RuleBase): DeletionRule {
  const spec = validated(DeletionPolicySpec, base.object['spec'], ['spec']);
  const { locked = false, untilEmpty = false, owners = [], referencedBy = [], evictions = false } = spec;
  if ([locked, untilEmpty, referencedBy.length > 0].filter(Boolean).length !== 1)
    throw new FieldError(['spec'], ONE_WAY_TO_HOLD);
  if (untilEmpty && kindKey(spec.target) !== kindKey(CRDS))
    throw new FieldError(['spec', 'untilEmpty'], `is for ${CRDS.kind} targets, and the target is ${spec.target.kind}`);
  if (isWildcard(spec.target) && owners.length > 0)
    throw new FieldError(['spec', 'owners'], 'needs a target of one kind, not "*"');
  if (isWildcard(spec.target) && !locked) {
    throw new FieldError(['spec', 'target', 'kind'], '"*" is for locks only: a reference is to an object of one kind');
  }
  checkEvictions(evictions, spec.target);
  const target = compileSelection(spec.target, ['spec', 'target']);
  const relations = referencedBy.map(
    (relation, index) => new Relation(relation, target, ['spec', 'referencedBy', index]),
  );
  const replay = spec.replay && compileReplay(spec.replay);
  const enforcement = spec.enforcement ?? 'Deny';
  // What is restored for the old Pods of a rollout is queued, whether or not the policy asks for replay.
  const replays = { Deny: replay, Restore: replay ?? DEFAULT_REPLAY, Warn: undefined, Audit: undefined };
  return {
    ...base,
    type: 'deletion',
    target,
    locked,
    untilEmpty,
    owners,
    relations,
    enforcement,
    evictions,
    replay: locked ? undefined : replays[enforcement],
    restoreAfterMs: restoreDelayOf(spec),
    waitsForHolders: spec.waitForHolders === true && enforcement === 'Deny',
    exempts: compileSubjects(spec.exempt, ['spec', 'exempt']),
    reason: spec.reason,
    cached: spec.consistency === 'Cached',
    seals: compileSeals(spec, relations),
    failurePolicy: spec.failurePolicy ?? 'Fail',
    metadataOnly: !untilEmpty && target.metadataOnly && relations.every(({ targetKeys }) => targetKeys.metadataOnly),
  };
}

export function checkEvictions(evictions: boolean, target: Kind): void {
  if (evictions && kindKey(target) !== kindKey(PODS)) {
    throw new FieldError(['spec', 'evictions'], `only Pods are evicted, and the target is ${target.kind}`);
  }
}

function compileReplay({ within, settle }: NonNullable<DeletionPolicySpec['replay']>): Replay {
  const at = ['spec', 'replay'];
  const withinMs = within === undefined ? DEFAULT_REPLAY.withinMs : withinAt([...at, 'within'], within);
  const settleMs = settle === undefined ? DEFAULT_REPLAY.settleMs : durationAt([...at, 'settle'], settle);
  if (settleMs >= withinMs) {
    throw new FieldError([...at, 'settle'], 'must be shorter than within, or the deletion would always expire first');
  }
  return { withinMs, settleMs };
}
