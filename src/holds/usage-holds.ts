import { RULE_RESOURCES } from '../api/names.ts';
import { queuedRecord } from '../api/record.ts';
import { hasCode } from '../kube/errors.ts';
import { identityOf, isTerminating, type KubeObject, type Resource } from '../kube/objects.ts';
import { NAMESPACES } from '../kube/resources.ts';
import { compileRule } from '../policy/compile.ts';
import { identityOfRow, type Row } from '../policy/projection.ts';
import { covers, type Side, type UsageRule } from '../policy/usage-rule.ts';
import type { Snapshot } from '../views/snapshot.ts';
import type { View } from '../views/view.ts';
import { isNothing, merged, NOTHING, type Finding, type Hold, type Search } from './hold.ts';
import { waitsFor } from './waiting.ts';

/** How long a deleted Usage holds for a `by` that is alive: long enough for `kubectl delete -f` to reach that too. */
const GRACE_MS = 5_000;

/** `deletionTimestamp` is cut to whole seconds, so the deletion may have come this much later. */
const TIMESTAMP_PRECISION_MS = 1_000;

/** No watch reports that a `by`'s queued deletion was cancelled, so whoever waits for it looks again this often. */
const RECHECK_MS = 10_000;

/** As many as a refusal names. */
const CONFIRMED_AT_ONCE = 5;

export interface Matches {
  /** Undefined if the kind is not served. */
  readonly resource: Resource | undefined;
  readonly rows: readonly Row[];
}

/** A `by` object for which the Usage holds. */
export interface User {
  readonly row: Row;
  readonly until?: number;
}

export type UsageState =
  /** It holds by itself: it has only a reason, or its `by` has never existed. */
  | { readonly holding: 'itself' }
  | { readonly holding: 'users'; readonly users: readonly User[] }
  /** It has ended for good, whether or not the Usage object is still there. */
  | { readonly holding: 'nothing' };

const NO_MATCHES: Matches = { resource: undefined, rows: [] };

export async function matchesOf(view: View, side: Side | undefined): Promise<Matches> {
  if (!side) return NO_MATCHES;
  const resource = await view.resource(side, { metadataOnly: true });
  const query = resource && side.query(resource.namespaced);
  return { resource, rows: query ? await view.find(query) : [] };
}

export async function usageState(snapshot: Snapshot, usage: UsageRule): Promise<UsageState> {
  const { deletionTimestamp } = usage.object.metadata;
  const { resource, rows } = await matchesOf(snapshot.view, usage.by).catch((error: unknown) => {
    // A Usage whose `by` never worked must not be impossible to delete.
    if (deletionTimestamp && !usage.by?.wasSeen && hasCode(error, 403, 405)) return NO_MATCHES;
    throw error;
  });
  if (!resource || rows.length === 0) return { holding: deletionTimestamp || usage.by?.wasSeen ? 'nothing' : 'itself' };
  if (!deletionTimestamp) return { holding: 'users', users: rows.map((row) => ({ row })) };

  const graceEnds = Date.parse(deletionTimestamp) + TIMESTAMP_PRECISION_MS + GRACE_MS;
  const kept = rows.map(async (row): Promise<User[]> => {
    if (row.pendingFinalizers) return [{ row }];
    return snapshot.now < graceEnds ? [{ row, until: graceEnds }] : onItsWayOut(snapshot, resource, row);
  });
  const users = (await Promise.all(kept)).flat();
  return users.length > 0 ? { holding: 'users', users } : { holding: 'nothing' };
}

/** A user that is not terminating yet still counts if its deletion is queued or its namespace is going. */
async function onItsWayOut({ view, now }: Snapshot, resource: Resource, row: Row): Promise<User[]> {
  const [namespace, object] = await Promise.all([
    row.namespace ? view.get(NAMESPACES, { name: row.namespace }, { metadataOnly: true }) : undefined,
    view.get(resource, row, { metadataOnly: true }),
  ]);
  if (!object) return [];
  if (isTerminating(object) || (namespace && isTerminating(namespace))) return [{ row }];
  const expires = Date.parse(queuedRecord(object)?.expires ?? '');
  return expires > now ? [{ row, until: Math.min(expires, now + RECHECK_MS) }] : [];
}

/** The holds of these Usages on the target. One that fails is a doubt. */
export async function usageHolds(
  snapshot: Snapshot,
  candidates: readonly UsageRule[],
  target: KubeObject,
  holders: Search['holders'],
): Promise<Finding> {
  const usages = candidates.filter(({ of }) => covers(of, target));
  const findings = await Promise.all(usages.map((usage) => holdsOfOne(snapshot, usage, target)));
  if (!snapshot.confirmUsages) return merged(findings);

  // Those without replay come first, so that a stale one never keeps a deletion out of the queue.
  const holding = findings.filter((finding) => !isNothing(finding)).sort((a, b) => replayRank(a) - replayRank(b));
  const confirmed: Finding[] = [];
  while (holding.length > 0) {
    const batch = holding.splice(0, holders === 'all' ? holding.length : CONFIRMED_AT_ONCE);
    confirmed.push(...(await Promise.all(batch.map((finding) => confirm(snapshot, finding, target)))));
    if (confirmed.some(({ holds }) => holds.length > 0)) break;
  }
  return merged([...confirmed, ...holding]);
}

function replayRank({ holds, doubts }: Finding): number {
  return (holds[0] ?? doubts[0])?.rule.replay ? 1 : 0;
}

async function confirm(snapshot: Snapshot, finding: Finding, target: KubeObject): Promise<Finding> {
  const { rule, on } = finding.holds[0] ?? finding.doubts[0] ?? {};
  if (!rule || !on) return finding;
  try {
    const stored = await snapshot.view.get(RULE_RESOURCES[rule.identity.kind], rule.identity);
    if (stored?.metadata.resourceVersion === rule.object.metadata.resourceVersion) return finding;
    const usage = stored && compileRule(stored);
    const stillAims = usage?.type === 'usage' && usage.of.kind === target.kind && covers(usage.of, target);
    return stillAims ? await holdsOfOne(snapshot, usage, target) : NOTHING;
  } catch (cause) {
    return { holds: [], doubts: [{ rule, on, cause }] };
  }
}

async function holdsOfOne(snapshot: Snapshot, rule: UsageRule, target: KubeObject): Promise<Finding> {
  const on = identityOf(target);
  try {
    const state = await usageState(snapshot, rule);
    if (state.holding === 'nothing') return NOTHING;
    if (state.holding === 'itself' || !rule.by) {
      return { holds: [{ rule, on, holder: { ...rule.identity, terminating: false } }], doubts: [] };
    }
    const holds: Hold[] = [];
    for (const { row, until } of state.users) {
      if (row.uid === on.uid || (await waitsFor(snapshot, rule.by, row, target))) continue;
      holds.push({ rule, on, holder: identityOfRow(rule.by, row), until });
    }
    return holds.length > 0 ? { holds, doubts: [] } : NOTHING;
  } catch (cause) {
    return { holds: [], doubts: [{ rule, on, cause }] };
  }
}
