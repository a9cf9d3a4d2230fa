import type { TargetSpec } from '../api/targets.ts';
import { atField, FieldError, type FieldPath } from '../api/validation.ts';
import type { Kind, KubeObject } from '../kube/objects.ts';
import { matchesSelector, selectorProblem, type LabelSelector } from '../kube/selector.ts';
import { compileExpression, type Expression } from './cel/expression.ts';

/** Chooses objects of one kind. The caller checks `namespaceSelector`, which needs the cluster. */
export interface Selection extends Kind {
  readonly selector: LabelSelector | undefined;
  readonly namespaceSelector: LabelSelector | undefined;
  readonly when: Expression | undefined;
  readonly metadataOnly: boolean;
  /** Throws a `FieldError` if `when` cannot be evaluated. */
  matches(object: KubeObject): boolean;
}

export interface WantedKind extends Kind {
  /** The cluster need not serve it, and any version that it does serve will do. */
  readonly ifServed?: boolean | undefined;
}

export function checkSelector(selector: LabelSelector | undefined, at: FieldPath): void {
  const problem = selector && selectorProblem(selector);
  if (problem) throw new FieldError(at, problem);
}

export function compileSelection(spec: TargetSpec, at: FieldPath): Selection {
  const { apiVersion, kind, selector, namespaceSelector, when: source } = spec;
  checkSelector(selector, [...at, 'selector']);
  checkSelector(namespaceSelector, [...at, 'namespaceSelector']);
  const whenField = [...at, 'when'];
  const when = source === undefined ? undefined : atField(whenField, () => compileExpression(source, 'boolean'));
  return {
    apiVersion,
    kind,
    selector,
    namespaceSelector,
    when,
    metadataOnly: when?.metadataOnly ?? true,
    matches: (object) =>
      matchesSelector(selector, object.metadata.labels) &&
      (!when || atField(whenField, () => when.evaluate(object)) === true),
  };
}
