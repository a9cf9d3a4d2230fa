import { ANY_KIND, type TargetSpec } from '../api/targets.ts';
import type { ServedResource } from '../kube/discovery.ts';
import { groupOf, type Kind } from '../kube/objects.ts';
import { compileSelection, type Selection } from './selection.ts';

/** A rule with `spec.targets`. Its registration, its Ready condition and its rights all follow from this. */
export interface TargetSet {
  readonly targets: readonly Selection[];
}

/** Throws a `FieldError`. */
export function compileTargets(specs: readonly TargetSpec[]): Selection[] {
  return specs.map((spec, index) => compileSelection(spec, ['spec', 'targets', index]));
}

export function isWildcard({ kind }: Kind): boolean {
  return kind === ANY_KIND;
}

export function coversKind(target: Kind, { apiVersion, kind }: Kind): boolean {
  return (isWildcard(target) || target.kind === kind) && groupOf(target.apiVersion) === groupOf(apiVersion);
}

/** What `*` stands for among a group's resources: each deletable kind, in the target's version if it has that. */
export function expandWildcard({ apiVersion }: Kind, served: readonly ServedResource[]): ServedResource[] {
  const byKind = new Map<string, ServedResource>();
  for (const resource of served.filter(({ verbs }) => verbs.includes('delete'))) {
    if (!byKind.has(resource.kind) || resource.apiVersion === apiVersion) byKind.set(resource.kind, resource);
  }
  return [...byKind.values()].sort((a, b) => (a.kind < b.kind ? -1 : 1));
}

/** The target as it applies to one of the kinds that it covers. */
export function narrowedTo(target: Selection, { apiVersion, kind }: Kind): Selection {
  return isWildcard(target) ? { ...target, apiVersion, kind } : target;
}
