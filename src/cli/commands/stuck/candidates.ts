import { identityOf, isTerminating, type KubeObject } from '../../../kube/objects.ts';
import { NAMESPACES } from '../../../kube/resources.ts';
import type { Found } from '../../session/inventory.ts';
import type { Session } from '../../session/session.ts';

/**
 * One search finds the terminating objects, the contents of the terminating namespaces, and the guarded objects of
 * which it saw no live owner.
 */
export async function candidatesIn(
  { inventory, examiner, view, rules }: Session,
  scope: string | undefined,
): Promise<Record<'terminating' | 'ownerless', Found[]>> {
  const own = scope && (await examiner.attempt(`namespace ${scope}`, view.get(NAMESPACES, { name: scope })));
  const namespaces = scope
    ? [own || []].flat().map((object) => ({ resource: NAMESPACES, object }))
    : await inventory.search({ resources: [NAMESPACES], keep: isTerminating });
  const going = namespaces.filter(({ object }) => isTerminating(object));
  const contents = new Map(going.map(({ object }): [string, Found[]] => [object.metadata.name, []]));
  const live = new Set<string>();
  const mayBeRefused = (object: KubeObject): boolean =>
    !isTerminating(object) && Boolean(object.metadata.ownerReferences?.length) && rules.guards(identityOf(object));
  const keep = (object: KubeObject): boolean => {
    if (!isTerminating(object)) live.add(object.metadata.uid);
    return isTerminating(object) || contents.has(object.metadata.namespace ?? '') || mayBeRefused(object);
  };
  const found = await inventory.search({ namespace: scope, keep });
  for (const each of found) contents.get(identityOf(each.object).namespace ?? '')?.push(each);
  for (const [name, objects] of contents) inventory.remember(name, objects);
  return {
    terminating: [...(scope ? going : []), ...found.filter(({ object }) => isTerminating(object))],
    ownerless: found.filter(
      ({ object }) => mayBeRefused(object) && !object.metadata.ownerReferences?.some(({ uid }) => live.has(uid)),
    ),
  };
}
