import type { Enforced } from '../api/fields.ts';
import { DELETION_POLICIES } from '../api/names.ts';
import { fieldText } from '../api/validation.ts';
import { cachedRevision } from '../kube/bookmark-barrier.ts';
import type { KubeClient } from '../kube/client.ts';
import { NAMESPACES } from '../kube/resources.ts';
import { matchesSelector } from '../kube/selector.ts';
import type { Rule } from '../policy/compile.ts';
import type { Relation } from '../policy/relation.ts';
import { readyCondition } from '../policy/rule.ts';
import type { Hints } from '../views/live-reads.ts';
import type { Readiness } from './registration/readiness.ts';

const REASON = 'LargeScope';

/**
 * From etcd itself, a strict read of this many takes 0.3 s if they are small and about 1 s at 10 KB each. A review has 8 s,
 * and may first have to wait for the read before its own. See docs/performance.md.
 */
export const LARGE_SCOPE = 2_000;

/** A warning lasts until the scope is well under the limit, so that one that hovers there does not keep writing the status. */
const SMALL_AGAIN = 0.8 * LARGE_SCOPE;

/** The answer changes only with an upgrade of the cluster. */
const BARRIER_RECHECK_MS = 10 * 60_000;

/** Gives a function that says whether the bookmark barrier works here. No scope is too large then. */
export function barrierCheck(client: KubeClient): () => Promise<boolean> {
  let known: { readonly works: boolean; readonly until: number } | undefined;
  // An old cache is current by chance if the last write was to its own kind, which cannot be so for two.
  const kinds = [NAMESPACES, DELETION_POLICIES];
  return async () => {
    if (known && performance.now() < known.until) return known.works;
    const revisions = await Promise.all(kinds.map((resource) => cachedRevision(client, resource)));
    known = { works: !revisions.includes(undefined), until: performance.now() + BARRIER_RECHECK_MS };
    return known.works;
  };
}

export interface ScopeSizes {
  readonly hints: Pick<Hints, 'table' | 'namespace'>;
  readonly excludedNamespaces: ReadonlySet<string>;
}

/** The readiness, with a warning if allowing one deletion means listing very many objects. It reads only the index. */
export function withScopeWarning(sizes: ScopeSizes, rule: Rule, readiness: Readiness): Readiness {
  const { enforced } = readiness;
  if (rule.type !== 'deletion' || rule.cached || !enforced || readiness.reason !== 'Enforced') return readiness;
  const before = readyCondition(rule);
  const earlier = before?.reason === REASON && before.observedGeneration === rule.object.metadata.generation;
  const warnings = rule.relations.flatMap((relation) => {
    const warning = warningAbout(relation, enforced);
    const wasLarge = earlier && before.message.includes(warning);
    const size = largestScope(sizes, relation, enforced);
    return (size === undefined ? wasLarge : size >= (wasLarge ? SMALL_AGAIN : LARGE_SCOPE)) ? [warning] : [];
  });
  if (warnings.length === 0) return readiness;
  const advice =
    "As that grows, deletions slow down, and past the webhook's timeout they fail. Narrow the relation " +
    '(scope: Namespace, or a key that is the name), set consistency: Cached, or upgrade to Kubernetes 1.31 with ' +
    'etcd 3.5.13, where the size does not matter.';
  return { ...readiness, reason: REASON, message: [readiness.message, ...warnings, advice].join(' ') };
}

function warningAbout({ field, others, crossesNamespaces }: Relation, target: Enforced): string {
  const where = target.namespaced && !crossesNamespaces ? "in the target's namespace" : 'in the cluster';
  return `${fieldText(field)}: to allow a deletion, Kubehold lists every ${others.kind} ${where}, and there can be thousands.`;
}

/**
 * How many objects the costliest LIST goes through; undefined while the watch is broken. Label selectors do not count
 * as narrowing, because an API server that reads from etcd decodes the whole range before it applies them.
 */
function largestScope(
  { hints, excludedNamespaces }: ScopeSizes,
  relation: Relation,
  target: Enforced,
): number | undefined {
  const table = hints.table(relation.projection(target.namespaced));
  if (!table) return undefined;
  const isConfined = target.namespaced && !relation.crossesNamespaces;
  const hasTargets = (namespace: string): boolean =>
    !excludedNamespaces.has(namespace) && matchesSelector(target.namespaceSelector, hints.namespace(namespace)?.labels);
  let size = 0;
  for (const [namespace, rows] of table.sizes()) {
    if (relation.isByName && (isConfined || !namespace)) continue;
    if (!isConfined || !namespace) size += rows;
    else if (rows > size && hasTargets(namespace)) size = rows;
  }
  return size;
}
