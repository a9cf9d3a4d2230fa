import type { DeletionPolicySpec } from '../api/deletion-policy.ts';
import { digestOf } from '../api/digest.ts';
import { FieldError } from '../api/validation.ts';
import { kindKey, type Kind } from '../kube/objects.ts';
import { PODS } from '../kube/resources.ts';
import { selectorKeys } from '../kube/selector.ts';
import { fieldNames, type Segment } from './paths/path.ts';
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
  /** A field that the relation names and that a subresource is known to set, of which its author should hear. */
  readonly gap: { readonly field: string; readonly setBy: string } | undefined;
}

/** The rest of the metadata is also written by the API server itself. */
const CLIENTS_METADATA = new Set(['name', 'namespace', 'labels', 'annotations', 'ownerReferences']);

const SCALE = { field: 'spec.replicas', setBy: 'scale subresource, if it has one,' };
const BINDING = { field: 'spec.nodeName', setBy: 'binding' };

/** None unless the policy is `Sealed`. Throws a `FieldError` for what that cannot be combined with. */
export function compileSeals(spec: DeletionPolicySpec, relations: readonly Relation[]): Seal[] {
  const { consistency, enforcement = 'Deny', failurePolicy } = spec;
  if (consistency !== 'Sealed') return [];
  if (relations.length === 0)
    throw new FieldError(['spec', 'consistency'], 'Sealed is about references, and needs referencedBy');
  if (enforcement !== 'Deny') {
    const problem = `${enforcement} lets a held object go, which Sealed never does. Use Deny, or consistency: Strict`;
    throw new FieldError(['spec', 'enforcement'], problem);
  }
  if (failurePolicy === 'Ignore') {
    const problem = 'Ignore lets requests pass unseen, which Sealed never does. Use Fail, or consistency: Strict';
    throw new FieldError(['spec', 'failurePolicy'], problem);
  }
  return relations.map(sealOf);
}

/** Names a relation of one generation of a policy, in the webhook configurations. */
export function sealId({ identity, object }: RuleBase, { relation }: Seal): string {
  return digestOf([identity.uid, object.metadata.generation, relation.field]).slice(0, 12);
}

function sealOf(relation: Relation): Seal {
  if (relation.isBySelector) {
    const problem =
      'Sealed cannot cover a relation by selector, which names no target that has to exist. ' +
      'Move it to a policy with consistency: Strict';
    throw new FieldError(relation.field, problem);
  }

  const { theirKeys, targetKeys, others } = relation;
  const expressions = [others.when, theirKeys.expression].filter((expression) => expression !== undefined);
  const computed = expressions.flatMap(({ fields }) => fields);
  const isComputed = expressions.length > 0;
  const labelFields = selectorKeys(others.selector).map((key) => ['metadata', 'labels', key]);
  const followed = [...labelFields, ...theirKeys.paths.map(({ path }) => fieldNames(path))];
  const gap = kindKey(others) === kindKey(PODS) ? BINDING : SCALE;
  return {
    relation,
    reads: [
      // Not the `optional` beside a name: a reference that becomes required was there already.
      ...theirKeys.paths.map(({ path }) => path.segments),
      ...[...labelFields, ...computed].map((fields) => fields.map((field) => ({ field }))),
    ],
    isComputed,
    namesTarget: targetKeys.paths.some(({ path }) => fieldNames(path).join('/') === 'metadata/name'),
    // An expression may well read the replicas that a scale subresource writes, wherever a CRD keeps them.
    seesEveryWrite: !isComputed && followed.every((fields) => isReviewed(others, fields)),
    gap: [...followed, ...computed].some((fields) => fields.join('.') === gap.field) ? gap : undefined,
  };
}

function isReviewed(kind: Kind, [top, part]: readonly (string | undefined)[]): boolean {
  if (top === undefined || part === 'replicas') return false;
  // A Binding sets a Pod's node, labels and annotations, and like an Eviction adds to its status.
  if (kindKey(kind) === kindKey(PODS)) return top === 'spec' && part !== undefined && part !== 'nodeName';
  return top !== 'metadata' || CLIENTS_METADATA.has(part ?? '');
}
