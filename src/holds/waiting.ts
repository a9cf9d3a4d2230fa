import { isTerminating, kindKey, type Kind, type KubeObject } from '../kube/objects.ts';
import { NAMESPACES } from '../kube/resources.ts';
import type { Row } from '../policy/projection.ts';
import type { View } from '../views/view.ts';
import { cleanupProgress, finalizersCarried } from './cleanup.ts';
import { asTarget, type Situation } from './situation.ts';

export const FOREGROUND_FINALIZER = 'foregroundDeletion';

/** Whether a terminating holder is itself waiting for the target to go. If it went on holding, neither ever would. */
export async function waitsFor(situation: Situation, kind: Kind, holder: Row, target: KubeObject): Promise<boolean> {
  if (!holder.pendingFinalizers) return false;
  if (holder.pendingFinalizers.includes(FOREGROUND_FINALIZER) && (await owns(situation.view, holder.uid, target))) {
    return true;
  }
  return cleanupDeletes(situation, kind, holder, target);
}

/** Whether the object with this UID owns `object`, directly or not. */
export async function owns(view: View, uid: string, object: KubeObject): Promise<boolean> {
  const visited = new Set<string>();
  for (let generation = [object]; generation.length > 0;) {
    const owners = generation.flatMap(({ metadata }) =>
      (metadata.ownerReferences ?? []).map((owner) => ({ ...owner, namespace: metadata.namespace })),
    );
    if (owners.some((owner) => owner.uid === uid)) return true;
    const unvisited = owners.filter((owner) => !visited.has(owner.uid) && visited.add(owner.uid));
    const read = unvisited.map(async (owner) => {
      const resource = await view.resource(owner, { metadataOnly: true });
      const found = resource && (await view.get(resource, owner, { metadataOnly: true }));
      return found?.metadata.uid === owner.uid ? [found] : [];
    });
    generation = (await Promise.all(read)).flat();
  }
  return false;
}

async function cleanupDeletes(situation: Situation, kind: Kind, holder: Row, target: KubeObject): Promise<boolean> {
  const { rules, view, excludedNamespaces } = situation;
  if (holder.namespace && excludedNamespaces.has(holder.namespace)) return false;
  for (const rule of rules.finalizerPoliciesFor(kind)) {
    if (rule.cleanup.length === 0 || !rule.enforced || isTerminating(rule.object)) continue;
    const resource = await view.resource(rule.target, rule);
    const stored = resource && (await view.get(resource, holder, rule));
    const object = stored?.metadata.uid === holder.uid && (await asTarget(view, rule, { object: stored, whole: true }));
    if (!object || finalizersCarried(rule, object).length === 0) continue;
    const { current } = await cleanupProgress(situation, rule, object);
    const deletesTarget = current?.dependents.some(
      (dependent) =>
        dependent.action === 'Delete' &&
        (dependent.uid === target.metadata.uid ||
          (kindKey(dependent) === kindKey(NAMESPACES) && dependent.name === target.metadata.namespace)),
    );
    if (deletesTarget) return true;
  }
  return false;
}
