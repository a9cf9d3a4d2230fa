import type { DeletionPolicySpec } from '../api/deletion-policy.ts';
import { digestOf } from '../api/digest.ts';
import type { RelationSpec } from '../api/relation.ts';
import { FieldError } from '../api/validation.ts';
import { kindKey, type Kind } from '../kube/objects.ts';
import { PODS } from '../kube/resources.ts';
import { selectorKeys } from '../kube/selector.ts';
import { compileExpression } from './cel/expression.ts';
import { fieldsOf } from './keys.ts';
import type { Segment } from './paths/path.ts';
import type { Relation } from './relation.ts';
import type { RuleBase } from './rule.ts';

/** A relation under `Sealed`. */
export interface Seal {
  readonly relation: Relation;
  /** A referrer's links depend on nothing but these fields, and its identity. */
  readonly reads: readonly (readonly Segment[])[];
  /** Whether an expression has a say, which may give a link where none of those fields is set. */
  readonly isComputed: boolean;
  /** Whether a reference gives its target's name, so that no LIST is needed to find it. */
  readonly namesTarget: boolean;
  /** False if a referrer may gain a link with no review of itself, as by being scaled, bound or deleted. */
  readonly seesEveryWrite: boolean;
}

/** The rest of the metadata is also written by the API server itself. */
const CLIENTS_METADATA = new Set(['name', 'namespace', 'labels', 'annotations', 'ownerReferences']);

/** None unless the policy is `Sealed`. Throws a `FieldError` for what that cannot be combined with. */
export function compileSeals(spec: DeletionPolicySpec, relations: readonly Relation[]): Seal[] {
  const { consistency, enforcement = 'Deny', failurePolicy, referencedBy = [] } = spec;
  if (consistency !== 'Sealed') return [];
  if (referencedBy.length === 0)
    throw new FieldError(['spec', 'consistency'], 'Sealed is about references, and needs referencedBy');
  if (enforcement !== 'Deny') {
    const problem = `${enforcement} lets a held object go, which Sealed never does. Use Deny, or consistency: Strict`;
    throw new FieldError(['spec', 'enforcement'], problem);
  }
  if (failurePolicy === 'Ignore') {
    const problem = 'Ignore lets requests pass unseen, which Sealed never does. Use Fail, or consistency: Strict';
    throw new FieldError(['spec', 'failurePolicy'], problem);
  }
  return relations.flatMap((relation, index) => (referencedBy[index] ? sealOf(referencedBy[index], relation) : []));
}

/** Names a relation of one generation of a policy, in the webhook configurations. */
export function sealId({ identity, object }: RuleBase, { relation }: Seal): string {
  return digestOf([identity.uid, object.metadata.generation, relation.field]).slice(0, 12);
}

function sealOf({ paths, expression, when, selector }: RelationSpec, relation: Relation): Seal {
  if (paths === undefined && expression === undefined) {
    const problem =
      'Sealed cannot cover a relation by selector, which names no target that has to exist. ' +
      'Move it to a policy with consistency: Strict';
    throw new FieldError(relation.field, problem);
  }

  const computed = [
    ...(when === undefined ? [] : compileExpression(when, 'boolean').fields),
    ...(expression === undefined ? [] : compileExpression(expression, 'keys').fields),
  ];
  const isComputed = when !== undefined || expression !== undefined;
  const { theirKeys, targetKeys, others } = relation;
  const labelFields = selectorKeys(selector).map((key) => ['metadata', 'labels', key]);
  const [targetKey, ...more] = targetKeys.paths;
  return {
    relation,
    reads: [
      // Not the `optional` beside a name: a reference that becomes required was there already.
      ...theirKeys.paths.map(({ path }) => path.segments),
      ...[...labelFields, ...computed].map((fields) => fields.map((field) => ({ field }))),
    ],
    isComputed,
    namesTarget: targetKey !== undefined && more.length === 0 && fieldsOf(targetKey.path).join('/') === 'metadata/name',
    // An expression may well read the replicas that a scale subresource writes, wherever a CRD keeps them.
    seesEveryWrite:
      !isComputed &&
      [...labelFields, ...theirKeys.paths.map(({ path }) => fieldsOf(path))].every((fields) =>
        isReviewed(others, fields),
      ),
  };
}

function isReviewed(kind: Kind, [top, part]: readonly (string | undefined)[]): boolean {
  if (top === undefined || part === 'replicas') return false;
  // A Binding sets a Pod's node, labels and annotations, and like an Eviction adds to its status.
  if (kindKey(kind) === kindKey(PODS)) return top === 'spec' && part !== undefined && part !== 'nodeName';
  return top !== 'metadata' || CLIENTS_METADATA.has(part ?? '');
}
