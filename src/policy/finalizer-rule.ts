import { digestOf } from '../api/digest.ts';
import { FinalizerPolicySpec } from '../api/finalizer-policy.ts';
import { GROUP, POLICY_FINALIZER, USAGE_FINALIZER } from '../api/names.ts';
import { atField, FieldError, validated } from '../api/validation.ts';
import type { Kind, KubeObject } from '../kube/objects.ts';
import { isLabelKey } from '../kube/selector.ts';
import { compileExpression } from './cel/expression.ts';
import { durationAt } from './durations.ts';
import { Relation } from './relation.ts';
import type { RuleBase } from './rule.ts';
import { compileSelection, type Selection } from './selection.ts';

export interface CleanupStep {
  readonly relation: Relation;
  readonly action: 'Delete' | 'Wait';
}

/** Which finalizers are a policy's. That much can be told even of one whose spec is broken. */
export interface FinalizerClaim {
  readonly target: Kind;
  readonly replaces: readonly string[];
  /** Whether the finalizer is Kubehold's own, and so may be taken off without cleanup. */
  readonly owned: boolean;
  /**
   * Set where Kubehold releases a computed name. An edit can change what the expression gives, so each object keeps
   * the name that it was given in this annotation.
   */
  readonly nameAnnotation: string | undefined;
  /** Throws if the expression fails or gives no valid name. */
  nameFor(object: KubeObject): string;
}

export interface FinalizerRule extends RuleBase, FinalizerClaim {
  readonly type: 'finalizer';
  readonly target: Selection;
  /** Exactly one of these two is defined. */
  readonly fixedName: string | undefined;
  readonly nameExpression: string | undefined;
  /** Empty for a policy that only injects. */
  readonly cleanup: readonly CleanupStep[];
  readonly giveUpAfterMs: number | undefined;
  readonly failurePolicy: 'Fail' | 'Ignore';
  /** Whether the target's metadata is all that the rule reads of it. */
  readonly metadataOnly: boolean;
}

/** The API server and the garbage collector act on these, so no policy may swap or release them. */
const RESERVED_NAMES = ['orphan', 'foregroundDeletion', 'kubernetes'];

const KUBEHOLD_NAMES = [POLICY_FINALIZER, USAGE_FINALIZER];

/** Throws a `FieldError`. */
export function compileFinalizerRule(base: RuleBase): FinalizerRule {
  const spec = validated(FinalizerPolicySpec, base.object['spec'], ['spec']);
  const { finalizer, finalizerExpression, replaces = [], giveUpAfter } = spec;
  if ((finalizer === undefined) === (finalizerExpression === undefined)) {
    throw new FieldError(['spec'], 'give exactly one of finalizer and finalizerExpression');
  }
  if (finalizer !== undefined) atField(['spec', 'finalizer'], () => checkedName(finalizer));
  const nameField = ['spec', 'finalizerExpression'];
  const expression =
    finalizerExpression === undefined
      ? undefined
      : atField(nameField, () => compileExpression(finalizerExpression, 'string'));
  for (const [index, name] of replaces.entries()) {
    const field = ['spec', 'replaces', index];
    if (name === finalizer) throw new FieldError(field, 'is the finalizer itself');
    if (RESERVED_NAMES.includes(name)) throw new FieldError(field, `${name} belongs to Kubernetes`);
    if (KUBEHOLD_NAMES.includes(name)) throw new FieldError(field, `${name} belongs to Kubehold`);
  }
  if (giveUpAfter !== undefined && !spec.cleanup) {
    throw new FieldError(['spec', 'giveUpAfter'], 'needs cleanup: without it, Kubehold never releases the finalizer');
  }
  const target = compileSelection(spec.target, ['spec', 'target']);
  const cleanup = (spec.cleanup ?? []).map(({ action, ...relation }, index) => ({
    action,
    relation: new Relation(relation, target, ['spec', 'cleanup', index]),
  }));
  return {
    ...base,
    type: 'finalizer',
    target,
    fixedName: finalizer,
    nameExpression: finalizerExpression,
    replaces,
    cleanup,
    giveUpAfterMs: giveUpAfter === undefined ? undefined : durationAt(['spec', 'giveUpAfter'], giveUpAfter),
    owned: cleanup.length > 0 && !spec.retain,
    nameAnnotation: nameAnnotationOf(spec),
    failurePolicy: spec.failurePolicy ?? 'Ignore',
    metadataOnly:
      target.metadataOnly &&
      (expression?.metadataOnly ?? true) &&
      cleanup.every(({ relation }) => relation.targetKeys.metadataOnly),
    nameFor: (object) => finalizer ?? atField(nameField, () => checkedName(String(expression?.evaluate(object)))),
  };
}

/** For a stored FinalizerPolicy that does not compile. The API server has still checked it against the schema. */
export function claimOfBroken({ object }: RuleBase): FinalizerClaim {
  const spec = object['spec'] as FinalizerPolicySpec;
  const { target, finalizer = '', replaces = [], cleanup, retain } = spec;
  return {
    target,
    replaces: replaces.filter((name) => !RESERVED_NAMES.includes(name) && !KUBEHOLD_NAMES.includes(name)),
    owned: cleanup !== undefined && !retain,
    nameAnnotation: nameAnnotationOf(spec),
    nameFor: () => checkedName(finalizer),
  };
}

/** The name that the object was last given, where the policy keeps it on the object. */
export function rememberedName({ nameAnnotation }: FinalizerClaim, object: KubeObject): string | undefined {
  const name = nameAnnotation && object.metadata.annotations?.[nameAnnotation];
  return name?.includes('/') && !KUBEHOLD_NAMES.includes(name) ? name : undefined;
}

/** The names that `name` takes the place of on a live object. */
export function supersededNames(claim: FinalizerClaim, object: KubeObject, name: string): string[] {
  return [...claim.replaces, rememberedName(claim, object) ?? name].filter((other) => other !== name);
}

/** Named after the expression, which is immutable, so that it outlives a policy that is deleted and made again. */
function nameAnnotationOf({ finalizerExpression, cleanup }: FinalizerPolicySpec): string | undefined {
  return finalizerExpression && cleanup && `${GROUP}/finalizer-${digestOf(finalizerExpression).slice(0, 12)}`;
}

function checkedName(name: string): string {
  if (KUBEHOLD_NAMES.includes(name)) throw new Error(`${name} belongs to Kubehold`);
  if (name.includes('/') && isLabelKey(name)) return name;
  throw new Error('must have the form domain/name, such as example.com/cleanup, with a name of at most 63 characters');
}
