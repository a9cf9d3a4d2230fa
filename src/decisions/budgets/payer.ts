import { queuedRecord } from '../../api/record.ts';
import { FOREGROUND_FINALIZER } from '../../holds/waiting.ts';
import type { User } from '../../kube/access.ts';
import { mayBeGarbageCollector } from '../../kube/controller-users.ts';
import { isTerminating, type KubeObject, type OwnerReference } from '../../kube/objects.ts';
import { userNamed } from '../../policy/subjects.ts';
import type { View } from '../../views/view.ts';
import type { Cluster, Deletion } from '../decision.ts';
import { isSignedWith } from '../record.ts';

/** Whom a deletion counts against. For a replay that is whoever asked, and for Kubehold's other deletions nobody. */
export function payerOf({ signingKey }: Cluster, { object, requester, byKubehold }: Deletion): User | undefined {
  if (!byKubehold) return requester;
  const record = queuedRecord(object);
  return record && (!signingKey || isSignedWith(record, signingKey)) ? userNamed(record.user) : undefined;
}

/** Whether it is the replay for an object that was restored, whose deletion was allowed and counted before that. */
export function wasCounted({ object, byKubehold }: Deletion): boolean {
  return byKubehold === true && queuedRecord(object)?.managers !== undefined;
}

/** Whether the cluster itself shows that the object goes anyway, with its namespace or with its owners. */
export async function merelyFollows(
  { view }: Cluster,
  { object, byUid, follows }: Deletion,
  payer: User,
): Promise<boolean> {
  const { namespace, ownerReferences = [] } = object.metadata;
  if (follows || (namespace && (await view.isTerminating(namespace)))) return true;
  // The garbage collector always names the UID, which spares every other deletion these reads.
  if (!byUid || !ownerReferences?.length) return false;
  const answers = ownerReferences.map((owner) => hasLetGo(view, object, owner).catch(() => undefined));
  // Anybody can name an owner that cannot be looked up, and the garbage collector then leaves the object alone.
  return (await Promise.all(answers)).every((answer) => answer ?? mayBeGarbageCollector(payer.username));
}

/** Whether the owner is gone, or waits for its dependents to go. Undefined if it cannot be looked up. */
async function hasLetGo(view: View, { metadata }: KubeObject, owner: OwnerReference): Promise<boolean | undefined> {
  const resource = await view.resource(owner, { metadataOnly: true });
  if (resource?.apiVersion !== owner.apiVersion || (resource.namespaced && !metadata.namespace)) return undefined;
  const stored = await view.get(resource, { namespace: metadata.namespace, name: owner.name }, { metadataOnly: true });
  if (stored?.metadata.uid !== owner.uid) return true;
  return isTerminating(stored) && (stored.metadata.finalizers?.includes(FOREGROUND_FINALIZER) ?? false);
}
