import { FOREGROUND_FINALIZER, ORPHAN_FINALIZER } from '../../../holds/waiting.ts';
import type { KubeObject } from '../../../kube/objects.ts';
import { ownerOf } from '../../session/owners.ts';
import type { Session } from '../../session/session.ts';
import { titleOf } from '../../terminal/names.ts';
import type { Removal, Removals } from './removals.ts';

/** The garbage collector deletes an object once each of its owners is gone, or is waiting for it. */
export async function collectGarbage(
  { inventory, examiner }: Session,
  removals: Removals,
  owner: Removal,
): Promise<void> {
  const letsGo = (removal: Removal): boolean =>
    removal.cascade === 'foreground'
      ? removal.state !== 'held'
      : removal.cascade === 'background' && removal.state === 'gone';
  if (!letsGo(owner)) return;
  for (const { object } of await inventory.ownedBy(owner.object)) {
    if (removals.get(object.metadata.uid)) continue;
    const verdicts = (object.metadata.ownerReferences ?? []).map(async (reference) => {
      const removal = removals.get(reference.uid);
      if (removal) return letsGo(removal);
      return (await ownerOf(removals.view, object, reference)) === 'gone';
    });
    const all = await examiner.attempt(`the owners of ${titleOf(object)}`, Promise.all(verdicts));
    if (!all?.every(Boolean)) continue;
    removals.add(object, 'owner', owner, owner.cascade === 'foreground' ? 'foreground' : ownCascade(object));
  }
}

/** A deletion that names no propagation policy takes it from the object's finalizers. */
export function ownCascade({ metadata: { finalizers = [] } }: KubeObject): 'background' | 'foreground' | 'orphan' {
  if (finalizers.includes(ORPHAN_FINALIZER)) return 'orphan';
  return finalizers.includes(FOREGROUND_FINALIZER) ? 'foreground' : 'background';
}
