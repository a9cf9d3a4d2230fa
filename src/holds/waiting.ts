import { cleanupProgress, finalizersCarried, type Dependent } from '../cleanup/steps.ts';
import { identityOf, isTerminating, type Kind, type KubeObject, type OwnerReference } from '../kube/objects.ts';
import { isNamespace } from '../kube/resources.ts';
import type { FinalizerRule } from '../policy/finalizer-rule.ts';
import { identityOfRow, type Row } from '../policy/projection.ts';
import { asTarget, type Snapshot } from '../views/snapshot.ts';
import { readMetadata, type View } from '../views/view.ts';
import type { Holder } from './hold.ts';

export const FOREGROUND_FINALIZER = 'foregroundDeletion';
export const ORPHAN_FINALIZER = 'orphan';

/** Whether a terminating holder is itself waiting for the target to go. If it went on holding, neither ever would. */
export async function waitsFor(snapshot: Snapshot, kind: Kind, holder: Row, target: KubeObject): Promise<boolean> {
  if (!holder.pendingFinalizers) return false;
  if (await finalizesWhatItControls(snapshot.view, holder, target)) return true;
  // The target may be at the end of a chain of terminating objects, each waiting for the next.
  const chain: Holder[] = [identityOfRow(kind, holder)];
  for (const waiter of chain) {
    const isInForeground = await waitsInForeground(
      snapshot.view,
      waiter,
      waiter.uid === holder.uid ? holder : undefined,
    );
    if (isInForeground && (await owns(snapshot.view, waiter.uid, target))) return true;
    const dependents = await currentDependents(snapshot, waiter);
    if (dependents.some((dependent) => takesAlong(dependent, target))) return true;
    const awaited = [...dependents, ...(isInForeground ? await ownedAndCleaningUp(snapshot, waiter) : [])];
    for (const next of awaited) if (next.terminating && !chain.some(({ uid }) => uid === next.uid)) chain.push(next);
  }
  return false;
}

/**
 * A controller's finalizer is there to delete what its object controls. Without a finalizer the owner goes by itself,
 * and with `orphan` it is leaving the target behind. An owner in between that cannot be read leaves the hold in place.
 */
async function finalizesWhatItControls(
  view: View,
  { uid, pendingFinalizers = [] }: Row,
  target: KubeObject,
): Promise<boolean> {
  if (pendingFinalizers.length === 0 || pendingFinalizers.includes(ORPHAN_FINALIZER)) return false;
  return owns(view, uid, target, ({ controller }) => controller === true).catch(() => false);
}

async function waitsInForeground(view: View, waiter: Holder, known: Row | undefined): Promise<boolean> {
  const finalizers = known ? known.pendingFinalizers : (await readMetadata(view, waiter))?.metadata.finalizers;
  return finalizers?.includes(FOREGROUND_FINALIZER) ?? false;
}

function takesAlong(dependent: Dependent, { metadata }: KubeObject): boolean {
  const isItsNamespace = isNamespace(dependent) && dependent.name === metadata.namespace;
  return dependent.action === 'Delete' && (dependent.uid === metadata.uid || isItsNamespace);
}

/** Whether the object with this UID owns `object`, directly or not, by references that `follows` accepts. */
export async function owns(
  view: View,
  uid: string,
  object: KubeObject,
  follows: (owner: OwnerReference) => boolean = () => true,
): Promise<boolean> {
  const visited = new Set<string>();
  for (let generation = [object]; generation.length > 0;) {
    const owners = generation.flatMap(({ metadata }) =>
      (metadata.ownerReferences ?? []).filter(follows).map((owner) => ({ ...owner, namespace: metadata.namespace })),
    );
    if (owners.some((owner) => owner.uid === uid)) return true;
    const unvisited = owners.filter((owner) => !visited.has(owner.uid) && visited.add(owner.uid));
    const read = await Promise.all(unvisited.map((owner) => readMetadata(view, owner)));
    generation = read.filter((owner) => owner !== undefined);
  }
  return false;
}

export function cleansUp(rule: FinalizerRule): boolean {
  return rule.cleanup.length > 0 && rule.enforced !== undefined && !isTerminating(rule.object);
}

/** What the current cleanup steps of a terminating object are about. */
async function currentDependents(snapshot: Snapshot, waiter: Holder): Promise<Dependent[]> {
  const { rules, view, excludedNamespaces } = snapshot;
  if (waiter.namespace && excludedNamespaces.has(waiter.namespace)) return [];
  const dependents: Dependent[] = [];
  for (const rule of rules.finalizerPoliciesFor(waiter).filter(cleansUp)) {
    const resource = await view.resource(rule.target, rule);
    const stored = resource && (await view.get(resource, waiter, rule));
    const object = stored?.metadata.uid === waiter.uid && (await asTarget(view, rule, { object: stored, whole: true }));
    if (!object || finalizersCarried(rule, object).length === 0) continue;
    dependents.push(...((await cleanupProgress(snapshot, rule, object)).current?.dependents ?? []));
  }
  return dependents;
}

/** The terminating objects of an owner that may be in a cleanup of their own. */
async function ownedAndCleaningUp({ rules, view }: Snapshot, owner: Holder): Promise<Holder[]> {
  const owned: Holder[] = [];
  for (const rule of rules.finalizerPolicies.filter(cleansUp)) {
    const resource = await view.resource(rule.target, { metadataOnly: true });
    if (!resource || (owner.namespace && !resource.namespaced)) continue;
    const objects = await view.list(resource, { namespace: owner.namespace, metadataOnly: true });
    for (const object of objects.filter(isTerminating)) {
      // Not knowing leaves the hold in place.
      if (await owns(view, owner.uid, object).catch(() => false))
        owned.push({ ...identityOf(object), terminating: true });
    }
  }
  return owned;
}
