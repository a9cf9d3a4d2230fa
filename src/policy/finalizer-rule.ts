import { parseDuration } from '../api/duration.ts';
import { FinalizerPolicySpec } from '../api/finalizer-policy.ts';
import { FieldError, validated } from '../api/validation.ts';
import type { KubeObject } from '../kube/objects.ts';
import { isLabelKey } from '../kube/selector.ts';
import { compileExpression } from './cel.ts';
import { Relation } from './relation.ts';
import type { RuleBase } from './rule.ts';
import { atField, compileSelection, type Selection } from './selection.ts';

export interface CleanupStep {
  readonly relation: Relation;
  readonly action: 'Delete' | 'Wait';
}

export interface FinalizerRule extends RuleBase {
  readonly type: 'finalizer';
  readonly target: Selection;
  /** Exactly one of these two is defined. */
  readonly fixedName: string | undefined;
  readonly nameExpression: string | undefined;
  readonly replaces: readonly string[];
  /** Empty for a policy that only injects. */
  readonly cleanup: readonly CleanupStep[];
  readonly giveUpAfterMs: number | undefined;
  /** Whether the finalizer is Kubehold's own, and so may be taken off without cleanup. */
  readonly owned: boolean;
  readonly failurePolicy: 'Fail' | 'Ignore';
  /** Whether the target's metadata is all that the rule reads of it. */
  readonly metadataOnly: boolean;
  /** Throws a `FieldError` if the expression fails or gives no valid name. */
  nameFor(object: KubeObject): string;
}

/** The API server and the garbage collector act on these, so no policy may swap or release them. */
const RESERVED_NAMES = ['orphan', 'foregroundDeletion', 'kubernetes'];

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
    if (name === finalizer) throw new FieldError(['spec', 'replaces', index], 'is the finalizer itself');
    if (RESERVED_NAMES.includes(name))
      throw new FieldError(['spec', 'replaces', index], `${name} belongs to Kubernetes`);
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
    giveUpAfterMs:
      giveUpAfter === undefined ? undefined : atField(['spec', 'giveUpAfter'], () => parseDuration(giveUpAfter)),
    owned: cleanup.length > 0 && !spec.retain,
    failurePolicy: spec.failurePolicy ?? 'Ignore',
    metadataOnly:
      target.metadataOnly &&
      (expression?.metadataOnly ?? true) &&
      cleanup.every(({ relation }) => relation.targetKeys.metadataOnly),
    nameFor: (object) => finalizer ?? atField(nameField, () => checkedName(String(expression?.evaluate(object)))),
  };
}

function checkedName(name: string): string {
  if (name.includes('/') && isLabelKey(name)) return name;
  throw new Error('must have the form domain/name, such as example.com/cleanup, with a name of at most 63 characters');
}
