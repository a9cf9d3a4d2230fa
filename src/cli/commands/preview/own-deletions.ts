import { BLOCKED_SELECTOR } from '../../../api/record.ts';
import { cleanupProgress, finalizersCarried } from '../../../cleanup/steps.ts';
import { allowsReplay, type Hold } from '../../../holds/hold.ts';
import { matchesOf } from '../../../holds/usage-holds.ts';
import { isTerminating, kindKey, type Identity, type KubeObject } from '../../../kube/objects.ts';
import type { Examiner } from '../../session/examiner.ts';
import { policyTargets } from '../../session/policy-targets.ts';
import { queuedDeletion } from '../../session/queued-deletion.ts';
import type { Session } from '../../session/session.ts';
import { titleOf } from '../../terminal/names.ts';
import type { Cascade, Removal, Removals } from './removals.ts';
import { sourcesOf } from './under-way.ts';

interface HeldBack {
  readonly object: KubeObject;
  readonly holds: readonly Hold[];
}

/** Begins the cleanups of the removal's FinalizerPolicies. Gives their finalizers, and what those wait for. */
export async function cleanUp(
  examiner: Examiner,
  removals: Removals,
  removal: Removal,
): Promise<{ names: string[]; awaited: Identity[] }> {
  const names: string[] = [];
  const awaited: Identity[] = [];
  for (const { rule, target } of await policyTargets(examiner, removal.object)) {
    if (rule.cleanup.length === 0) continue;
    names.push(...finalizersCarried(rule, target));
    const what = `the cleanup of ${titleOf(target)}`;
    const { current, deferred } =
      (await examiner.attempt(what, cleanupProgress(examiner.snapshot, rule, target))) ?? {};
    awaited.push(...(current?.dependents ?? []));
    const doomed = (current?.dependents ?? (deferred ? [deferred] : [])).filter(({ action }) => action === 'Delete');
    const reads = doomed.map((each) => removals.view.get(each.resource, each, { metadataOnly: true }));
    for (const object of (await examiner.attempt(what, Promise.all(reads))) ?? []) {
      if (object) removals.add(object, 'cleanup', removal);
    }
  }
  return { names, awaited };
}

/** Kubehold removes a Usage whose last user has gone. */
export async function endUsages({ examiner, view, rules }: Session, removals: Removals): Promise<void> {
  const kinds = new Set(removals.in('gone').map(({ object }) => kindKey(object)));
  const endings = rules.usages.map(async ({ by, object, title }) => {
    if (!by || !kinds.has(kindKey(by))) return;
    const { rows = [] } = (await examiner.attempt(title, matchesOf(view, by))) ?? {};
    const last = rows.at(-1);
    if (last && rows.every(({ uid }) => removals.isGone(uid))) removals.add(object, 'usage', removals.get(last.uid));
  });
  await Promise.all(endings);
}

/** The queued deletions that something holds back at present. The others go ahead whatever is deleted. */
export async function queuedAndHeld({ inventory, examiner, rules }: Session): Promise<HeldBack[]> {
  const guarded = rules.all.flatMap((rule) =>
    'replay' in rule && rule.replay && rule.enforced ? [rule.enforced] : [],
  );
  const resources = [...new Map(guarded.map((resource) => [kindKey(resource), resource])).values()];
  const labelled = await inventory.search({ resources, labelSelector: BLOCKED_SELECTOR });
  const examined = labelled.map(async ({ object }) => {
    const holds = await examiner.holdsOnReplay(object);
    return holds.length > 0 && holds.every(allowsReplay) ? [{ object, holds }] : [];
  });
  return (await Promise.all(examined)).flat();
}

export async function replay(examiner: Examiner, removals: Removals, queued: readonly HeldBack[]): Promise<void> {
  const attempts = queued.map(async ({ object, holds }) => {
    const [parent] = holds.flatMap(sourcesOf).flatMap((uid) => removals.get(uid) ?? []);
    if (!parent || removals.get(object.metadata.uid) || isTerminating(object)) return;
    // A holder that orphans the object changes its owners before the hold ends, which voids the record.
    const isOwner = object.metadata.ownerReferences?.some(({ uid }) => uid === parent.object.metadata.uid);
    if (isOwner && parent.cascade === 'orphan') return;
    const record = await queuedDeletion(examiner, object);
    if (record?.state !== 'queued') return;
    if ((await examiner.holdsOnReplay(object)).length > 0) return;
    const { propagationPolicy = 'Background', orphanDependents } = record.options;
    removals.add(object, 'queued', parent, orphanDependents ? 'orphan' : (propagationPolicy.toLowerCase() as Cascade));
  });
  await Promise.all(attempts);
}
