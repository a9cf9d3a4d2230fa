import type { FieldPath } from '../api/validation.ts';
import { hasTargets, type Rule } from './compile.ts';
import type { DeletionRule } from './deletion-rule.ts';
import type { WantedKind } from './selection.ts';

/** A kind that a rule involves, which may be `*`, and the verbs that Kubehold must have on it. */
export interface Need {
  readonly kind: WantedKind;
  readonly field: FieldPath;
  readonly verbs: readonly string[];
}

const READ = ['get', 'list', 'watch'];

/** The target comes first. The right to delete holders makes teardown quicker, but is not needed. */
export function needsOf(rule: Rule): Need[] {
  if (hasTargets(rule)) {
    // A review has all that a budget reads of its targets.
    const verbs = rule.type === 'archive' ? ['get', 'list'] : [];
    return rule.targets.map((kind, index) => ({ kind, field: ['spec', 'targets', index], verbs }));
  }
  const target = ['spec', 'target'];
  switch (rule.type) {
    case 'deletion':
      return [
        { kind: rule.target, field: target, verbs: verbsOnTarget(rule) },
        ...rule.relations.map(({ others, field }) => ({ kind: others, field, verbs: READ })),
        ...rule.owners.map((kind, index) => ({ kind, field: ['spec', 'owners', index], verbs: ['get'] })),
      ];
    case 'finalizer':
      return [
        { kind: rule.target, field: target, verbs: [...READ, 'patch'] },
        ...rule.cleanup.map(({ relation: { others, field }, action }) => ({
          kind: others,
          field,
          verbs: action === 'Delete' ? [...READ, 'delete'] : READ,
        })),
      ];
    case 'usage':
      return [
        { kind: rule.of, field: ['spec', 'of'], verbs: rule.replay ? [...READ, 'patch', 'delete'] : READ },
        ...(rule.by ? [{ kind: rule.by, field: ['spec', 'by'], verbs: READ }] : []),
      ];
    case 'broken':
      return [];
  }
}

function verbsOnTarget({ enforcement, replay, seals }: DeletionRule): string[] {
  const verbs = [...READ];
  if (enforcement === 'Restore') verbs.push('create');
  if (replay || seals.length > 0) verbs.push('patch');
  if (replay) verbs.push('delete');
  return verbs;
}
