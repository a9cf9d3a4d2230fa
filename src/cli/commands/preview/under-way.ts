import type { Hold } from '../../../holds/hold.ts';
import { identityKey, identityOf, isTerminating, type KubeObject } from '../../../kube/objects.ts';
import { finalizersOf } from '../../session/finalizers.ts';
import { ownerOf } from '../../session/owners.ts';
import type { Session } from '../../session/session.ts';
import { titleOf } from '../../terminal/names.ts';

/** A deletion that began earlier, is being held up, and would go on by itself. */
export interface UnderWay {
  readonly object: KubeObject;
  /** The UIDs of what holds it up. */
  readonly obstacles: readonly string[];
}

/** Terminating objects that wait for others, and held objects that a controller keeps trying to delete. */
export async function deletionsUnderWay(session: Session, namespace: string | undefined): Promise<UnderWay[]> {
  const { inventory, examiner, view } = session;
  const contents = await inventory.contents(namespace);
  const byUid = new Map(contents.map(({ object }) => [object.metadata.uid, object]));
  const byName = new Map(contents.map(({ object }) => [identityKey(identityOf(object)), object]));
  const holding = async (object: KubeObject): Promise<string[]> =>
    (await examiner.refusingHolds(object)).flatMap(sourcesOf);

  const isRetried = async (object: KubeObject): Promise<boolean> => {
    const { namespace: home, ownerReferences = [] } = object.metadata;
    if (home && (await view.isTerminating(home))) return true;
    const owners = await Promise.all(
      ownerReferences.map(async (reference) => byUid.get(reference.uid) ?? ownerOf(view, object, reference)),
    );
    return owners.length > 0 && owners.every((owner) => owner === 'gone');
  };
  const obstaclesOf = async (object: KubeObject): Promise<string[]> => {
    if (!isTerminating(object)) return (await isRetried(object)) ? holding(object) : [];
    const awaited = (await finalizersOf(session, object))
      .flatMap(({ objects }) => objects)
      .flatMap((each) => byName.get(identityKey(each.object)) ?? []);
    return [...awaited.map(({ metadata }) => metadata.uid), ...(await Promise.all(awaited.map(holding))).flat()];
  };
  const examined = contents.map(async ({ object }) => {
    const what = `whether ${titleOf(object)} is being deleted already`;
    return { object, obstacles: (await examiner.attempt(what, obstaclesOf(object))) ?? [] };
  });
  return (await Promise.all(examined)).filter(({ obstacles }) => obstacles.length > 0);
}

/** The UIDs of the objects whose going can end the hold. */
export function sourcesOf({ holder, rule }: Hold): string[] {
  return [...(holder ? [holder.uid] : []), rule.identity.uid];
}
