import { fieldText, type FieldPath } from '../api/validation.ts';
import { groupOf, type Kind } from '../kube/objects.ts';
import { isNamespace, NAMESPACE_NAME_LABEL } from '../kube/resources.ts';
import type { LabelSelector } from '../kube/selector.ts';
import { onlyValuesOf, unsatisfiableKey } from '../kube/selector-bounds.ts';
import { hasTargets, type Rule } from './compile.ts';
import type { FieldedPath } from './keys.ts';
import { needsOf } from './needs.ts';
import {
  carriesNamespace,
  keylessValue,
  selectorlessValue,
  unreachablePath,
  type KindSchema,
} from './paths/schema-paths.ts';
import type { Relation } from './relation.ts';
import type { Seal } from './sealed-terms.ts';
import { isWildcard } from './target-set.ts';
import type { UsageRule } from './usage-rule.ts';

/**
 * Why a rule that compiles can never match, in whole or in part. The rule's status, the admission of a new rule and
 * `check` all ask here. A flaw changes no verdict: it is only reported.
 */
export interface Flaw {
  /** For the Ready condition. */
  readonly reason:
    | 'NeverAdmitted'
    | 'EmptySelector'
    | 'ExcludedNamespace'
    | 'WrongScope'
    | 'UnsupportedKind'
    | 'UnknownField'
    | 'NotAKey';
  readonly field: FieldPath;
  /** The cause and the fix. */
  readonly message: string;
}

type Caution = Pick<Flaw, 'field' | 'message'>;

/** What the caller knows. A kind that it does not know is taken to be namespaced, and otherwise in order. */
export interface Surroundings {
  readonly excludedNamespaces: ReadonlySet<string>;
  resource(kind: Kind): { readonly namespaced: boolean; readonly verbs?: readonly string[] } | undefined;
  schema?(kind: Kind): KindSchema | undefined;
}

interface Target extends Kind {
  readonly selector?: LabelSelector | undefined;
  readonly namespaceSelector?: LabelSelector | undefined;
}

/** The API server calls no webhook for these, so that a broken webhook can always be removed. */
const ADMISSION_CONFIGURATION = /^(Validating|Mutating)(WebhookConfiguration|AdmissionPolicy|AdmissionPolicyBinding)$/;

export function skipsAdmission(kind: Kind): boolean {
  return (
    groupOf(kind.apiVersion) === 'admissionregistration.k8s.io' &&
    (isWildcard(kind) || ADMISSION_CONFIGURATION.test(kind.kind))
  );
}

/** Whether no change to the cluster or to Kubehold's flags can mend it, so that a new spec with it is refused. */
export function isIncurable({ reason }: Flaw): boolean {
  return reason === 'NeverAdmitted' || reason === 'EmptySelector';
}

export function flawsOf(rule: Rule, around: Surroundings): Flaw[] {
  if (rule.type === 'broken') return [];
  if (hasTargets(rule))
    return rule.targets.flatMap((target, index) => targetFlaws(target, ['spec', 'targets', index], around));
  const unlistable = needsOf(rule).flatMap(({ kind, field }) => unsupported(kind, 'list', field, around));
  if (rule.type === 'usage') return [...usageFlaws(rule, around), ...unlistable];
  // If not even one path is left, ifServed is no excuse: the rule can never match.
  const isHopeless = hasOnlyDeadPaths(rule, around);
  return [
    ...targetFlaws(rule.target, ['spec', 'target'], around),
    ...unlistable,
    ...(rule.type === 'deletion' ? rule.seals.flatMap(({ relation }) => unsealable(relation)) : []),
    ...relationsOf(rule).flatMap(({ others, field, theirKeys, targetKeys }) => [
      ...emptySelector(others.selector, [...field, 'selector']),
      ...(others.ifServed && !isHopeless ? [] : theirKeys.paths).flatMap((path) => pathFlaws(others, path, around)),
      ...targetKeys.paths.flatMap((path) => pathFlaws(rule.target, path, around)),
    ]),
  ];
}

/** Why no deletion of this one target, which the spec gives at `field`, can ever reach Kubehold. */
function targetFlaws(target: Target, field: FieldPath, around: Surroundings): Flaw[] {
  if (skipsAdmission(target)) {
    const problem = `the API server calls no webhook for a ${isWildcard(target) ? 'kind in this group' : target.kind}, so Kubehold never sees one deleted. Limit the verb delete with RBAC instead.`;
    return [flaw('NeverAdmitted', field, problem)];
  }

  const onNamespace =
    isNamespace(target) || around.resource(target)?.namespaced !== false ? target.namespaceSelector : undefined;
  const empty = [
    ...emptySelector(target.selector, [...field, 'selector']),
    ...emptySelector(onNamespace, [...field, 'namespaceSelector']),
  ];
  if (empty.length > 0) return empty;
  const homes = onlyValuesOf(NAMESPACE_NAME_LABEL, [onNamespace, isNamespace(target) ? target.selector : undefined]);
  const at = [...field, onNamespace ? 'namespaceSelector' : 'selector'];
  return [...unsupported(target, 'delete', field, around), ...excluded(homes, at, around)];
}

/** What a rule that works may still not mean. */
export function cautionsAbout(rule: Rule, around: Surroundings): Caution[] {
  return [
    ...(rule.type === 'deletion' ? rule.seals.flatMap(unsealedWrites) : []),
    ...unfollowedNamespaces(rule, around),
  ];
}

function unsealedWrites({ relation: { others, field }, gap }: Seal): Caution[] {
  if (!gap) return [];
  const problem = `a ${others.kind}'s ${gap.setBy} sets ${gap.field} with no review. A reference made that way holds its target as under Strict, but is not sealed, and can dangle.`;
  return [{ field, message: `${fieldText(field)}: ${problem}` }];
}

function unfollowedNamespaces(rule: Rule, around: Surroundings): Caution[] {
  if (rule.type !== 'deletion' && rule.type !== 'finalizer') return [];
  if (!around.resource(rule.target)?.namespaced) return [];
  return relationsOf(rule).flatMap(({ others, theirKeys, crossesNamespaces, isBySelector }) => {
    const schema = around.schema?.(others);
    if (!schema || isBySelector || crossesNamespaces || !around.resource(others)?.namespaced) return [];
    return theirKeys.paths.flatMap(({ path, field }) => {
      const reference = carriesNamespace(path, schema);
      if (reference === undefined) return [];
      const fix = reference === path.text ? 'Set scope: Cluster' : `Use the path ${reference} with scope: Cluster`;
      const problem = `${reference} of a ${others.kind} can name a namespace, and a ${rule.target.kind} in another namespace is not matched. ${fix} to follow it.`;
      return [{ field, message: `${fieldText(field)}: ${problem}` }];
    });
  });
}

/** The first paths that lead nowhere and are excused by `ifServed`. Each is misspelt, or for another release of the kind. */
export function ignoredPaths(rule: Rule, around: Surroundings, most = Infinity): Caution[] {
  if (hasOnlyDeadPaths(rule, around)) return [];
  const ignored: Flaw[] = [];
  for (const { others, theirKeys } of relationsOf(rule).filter((relation) => relation.others.ifServed)) {
    for (const path of theirKeys.paths) if (ignored.length < most) ignored.push(...pathFlaws(others, path, around));
  }
  return ignored.map(({ field, message }) => ({ field, message: `${message} Under ifServed, that path is ignored.` }));
}

function hasOnlyDeadPaths(rule: Rule, around: Surroundings): boolean {
  return relationsOf(rule).every(
    ({ others, theirKeys: { paths } }) =>
      paths.length > 0 && paths.every((path) => pathFlaws(others, path, around).length > 0),
  );
}

/** A policy's relations, or its cleanup steps'. */
export function relationsOf(rule: Rule): readonly Relation[] {
  if (rule.type === 'finalizer') return rule.cleanup.map(({ relation }) => relation);
  return rule.type === 'deletion' ? rule.relations : [];
}

function usageFlaws({ identity, of, by }: UsageRule, around: Surroundings): Flaw[] {
  const field = ['spec', 'of'];
  if (identity.kind === 'ClusterUsage') {
    const wrong = Object.entries({ of, by }).flatMap(([name, side]) => {
      if (!side || !around.resource(side)?.namespaced) return [];
      const problem = `${side.kind} is namespaced, and a ClusterUsage names cluster-scoped objects only. Use a Usage.`;
      return [flaw('WrongScope', ['spec', name], problem)];
    });
    if (wrong.length > 0) return wrong;
  }
  const home = isNamespace(of) ? of.name : around.resource(of)?.namespaced === false ? undefined : of.namespace;
  return [...targetFlaws(of, field, around), ...excluded(home === undefined ? undefined : [home], field, around)];
}

function unsealable({ others, field }: Relation): Flaw[] {
  if (!skipsAdmission(others)) return [];
  const problem = `the API server calls no webhook for a ${others.kind}, so Sealed cannot see one written. Move this relation to a policy with consistency: Strict.`;
  return [flaw('NeverAdmitted', field, problem)];
}

function pathFlaws(kind: Kind, { path, field, isSelector }: FieldedPath, around: Surroundings): Flaw[] {
  const found = around.schema?.(kind);
  const dead = found && unreachablePath(path, found, isSelector);
  if (dead) {
    const fix = dead.nearest ? ` Did you mean ${dead.nearest}?` : '';
    return [flaw('UnknownField', field, `no ${kind.kind} can have ${path.text}: ${dead.problem}.${fix}`)];
  }
  const keyless = isSelector ? selectorlessValue(path, found) : keylessValue(path, found);
  return keyless ? [flaw('NotAKey', field, `${path.text} of a ${kind.kind} ${keyless}.`)] : [];
}

function emptySelector(selector: LabelSelector | undefined, field: FieldPath): Flaw[] {
  const key = unsatisfiableKey(selector);
  if (key === undefined) return [];
  const problem = `nothing can meet all its requirements on the label ${key}. For one of several values, use a single In.`;
  return [flaw('EmptySelector', field, problem)];
}

/** `homes` are the only namespaces that can match; undefined if any may. */
function excluded(homes: readonly string[] | undefined, field: FieldPath, around: Surroundings): Flaw[] {
  if (!homes?.length || !homes.every((home) => around.excludedNamespaces.has(home))) return [];
  const which = homes.length === 1 ? `namespace ${homes.join()} is` : `namespaces ${homes.join(', ')} are`;
  const problem = `${which} excluded, so nothing there can be protected. See --exclude-namespaces.`;
  return [flaw('ExcludedNamespace', field, problem)];
}

function unsupported(kind: Kind, verb: 'list' | 'delete', field: FieldPath, around: Surroundings): Flaw[] {
  if (around.resource(kind)?.verbs?.includes(verb) !== false) return [];
  const problem = `a ${kind.kind} cannot be ${verb === 'list' ? 'listed' : 'deleted'}, whatever the rights. Name a kind that the cluster stores.`;
  return [flaw('UnsupportedKind', field, problem)];
}

function flaw(reason: Flaw['reason'], field: FieldPath, problem: string): Flaw {
  return { reason, field, message: `${fieldText(field)}: ${problem}` };
}
