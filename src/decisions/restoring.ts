import { RESTORE_COUNT_ANNOTATION } from '../api/names.ts';
import { filtered, isNothing, merged, NOTHING, rulesOf, type Doubt, type Hold } from '../holds/hold.ts';
import { kindKey, type KubeObject } from '../kube/objects.ts';
import { SECRETS } from '../kube/resources.ts';
import type { Subject } from '../views/snapshot.ts';
import { blockedBy, withEffect, type Decision, type Deletion, type Step } from './decision.ts';
import { hasOwnOverride } from './override.ts';
import { notQueued } from './queueing.ts';

/** Deleting one of these is how its token is revoked. */
const TOKEN_TYPES: readonly unknown[] = ['kubernetes.io/service-account-token', 'bootstrap.kubernetes.io/token'];

/** A person may make the same mistake twice. From then on it is a tool that keeps deleting the object. */
export const RESTORES_AT_FULL_SPEED = 2;

/** As the kubelet's back-off for a container that keeps crashing. */
const LONGEST_BACK_OFF_MS = 5 * 60_000;

/** A restored object that has lasted this long is no longer fought over. GitOps tools sync every few minutes. */
const PEACE_MS = 60 * 60_000;

/** Lets an object go whose only holds are under `Restore`, and has a copy stored from which it can be made again. */
export const planRestore: Step = async (cluster, deletion, decision) => {
  // Kubehold waits for the holders rather than undo its own deletion.
  if (deletion.byKubehold || deletion.operation !== 'DELETE') return decision;
  const passed = filtered(decision.blocking, restores);
  if (isNothing(passed)) return decision.outcome === 'allow' ? forGood(deletion, decision) : decision;
  // Whoever asks for an override means the object to stay deleted, and must learn that it would not.
  if (hasOwnOverride(deletion.object, cluster.now)) return notQueued(decision, 'an override was asked for');
  const rest: Decision = { ...decision, ...blockedBy(filtered(decision.blocking, (each) => !restores(each))) };
  if (rest.outcome !== 'allow') return rest;

  const never = (why: string): Decision => ({ ...rest, restoring: { is: 'never', passed, why } });
  if (isRevokedByDeletion(deletion)) return never('that would revive a revoked token');
  const { namespace } = deletion.object.metadata;
  if (namespace && (await cluster.view.isTerminating(namespace))) {
    // A holder outside may outlast the namespace, as a volume does that needs this Secret for its own deletion.
    const outside = {
      holds: passed.holds.filter(({ holder }) => holder !== undefined && holder.namespace !== namespace),
      doubts: passed.doubts.filter(({ holder }) => holder?.namespace !== namespace),
    };
    return isNothing(outside) ? never('its namespace is being deleted') : { ...rest, ...blockedBy(outside) };
  }
  const rules = rulesOf([...passed.holds, ...passed.doubts]);
  const usualMs = Math.min(...rules.map((rule) => (rule.type === 'deletion' && rule.restoreAfterMs) || 0));
  const count = recentRestores(deletion.object, cluster.now);
  const afterMs = count < RESTORES_AT_FULL_SPEED ? usualMs : backedOff(usualMs, count);
  const allowed: Decision = { ...rest, restoring: { is: 'pending', passed, afterMs, count } };
  if (deletion.dryRun) return allowed;
  if (!cluster.signingKey)
    return withoutCopy(allowed, 'the review did not come from a cluster, on the current webhook path');
  return withEffect(allowed, { type: 'keep for restore', rules, afterMs, count });
};

/** The refusal that an allowed deletion becomes when there is nothing to restore it from. */
export function withoutCopy({ restoring, ...decision }: Decision, cause: string): Decision {
  const refusal = { ...decision, ...blockedBy(restoring?.passed ?? NOTHING), noCopy: cause };
  return notQueued(refusal, 'it would be allowed once a copy can be stored');
}

/** What goes with a namespace or a CRD has nowhere to come back to, so that hold refuses. */
export function restores({ rule, contained }: Hold | Doubt): boolean {
  return rule.enforcement === 'Restore' && !contained;
}

export function isRevokedByDeletion({ object, whole }: Subject): boolean {
  if (kindKey(object) !== kindKey(SECRETS)) return false;
  // Metadata has no type, but the API server requires this annotation of a ServiceAccount's token.
  return whole
    ? TOKEN_TYPES.includes(object['type'])
    : object.metadata.annotations?.['kubernetes.io/service-account.name'] !== undefined;
}

/** An earlier attempt, or the deletion of a namesake, may have left a pending copy that would undo this one. */
function forGood({ dryRun }: Deletion, decision: Decision): Decision {
  const { override, exempted = NOTHING } = decision;
  const lifted = merged([exempted, override?.is === 'granted' ? override.passed : NOTHING]);
  const rule = [...lifted.holds, ...lifted.doubts].find(restores)?.rule;
  return rule && !dryRun ? withEffect(decision, { type: 'cancel restore', rule }) : decision;
}

/** Anybody who may patch the object can write the count, so it can only delay a restore, and only so far. */
function recentRestores({ metadata: { annotations, creationTimestamp = '' } }: KubeObject, now: number): number {
  const count = annotations?.[RESTORE_COUNT_ANNOTATION] ?? '';
  return /^\d{1,9}$/.test(count) && now - Date.parse(creationTimestamp) < PEACE_MS ? Number(count) : 0;
}

function backedOff(usualMs: number, count: number): number {
  const doubled = Math.max(usualMs, 1000) * 2 ** (count - RESTORES_AT_FULL_SPEED + 1);
  return Math.max(usualMs, Math.min(doubled, LONGEST_BACK_OFF_MS));
}
