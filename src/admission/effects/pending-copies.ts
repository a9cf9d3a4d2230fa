import { DEFAULT_KEEP } from '../../api/archive-policy.ts';
import { parseDuration } from '../../api/duration.ts';
import { pendingName } from '../../archive/format.ts';
import { signPending, type PendingRestore } from '../../decisions/pending-restore.ts';
import { withoutCopy } from '../../decisions/restoring.ts';
import { NOTHING } from '../../holds/hold.ts';
import { messageOf } from '../../kube/errors.ts';
import { identityOf } from '../../kube/objects.ts';
import { NAMESPACES } from '../../kube/resources.ts';
import { before } from '../../kube/time.ts';
import type { EffectHandler } from './effect.ts';

/** The copy is of what the cluster has, so nothing that a review says about the object is ever restored. */
export const keepForRestore: EffectHandler<'keep for restore'> = async (context, decision, effect) => {
  const { cluster, deletion, archive, signingKey, deadline } = context;
  const { namespace: name, resourceVersion } = deletion.object.metadata;
  const object = identityOf(deletion.object);
  try {
    const [resource, namespace] = await Promise.all([
      cluster.view.resource(object),
      name ? cluster.view.get(NAMESPACES, { name }, { metadataOnly: true }) : undefined,
    ]);
    if (!resource) throw new Error('the cluster does not serve its kind');
    const now = Date.now();
    const restore: PendingRestore = {
      v: 1,
      user: deletion.requester.username ?? '',
      at: new Date(now).toISOString(),
      options: deletion.options,
      rules: effect.rules.map(({ identity }) => identity.uid),
      namespaceUid: namespace?.metadata.uid,
      count: effect.count,
    };
    const due = new Date(now + effect.afterMs).toISOString();
    await archive.store({
      resource,
      object,
      resourceVersion,
      by: restore.user,
      keepMs: parseDuration(DEFAULT_KEEP),
      deadline,
      pending: (stored) => signPending(restore, due, stored, signingKey.current()),
    });
    return decision;
  } catch (error) {
    return withoutCopy(decision, messageOf(error));
  }
};

/** If it fails the object stays: whoever deletes a credential for good must not see it come back. */
export const cancelRestore: EffectHandler<'cancel restore'> = async ({ archive, deadline }, decision, { rule }) => {
  const { secrets } = archive;
  const cancel = async (): Promise<void> => {
    const stored = await secrets.get(pendingName(decision.object));
    // That of an earlier object of this name is of a deletion that did happen.
    if (stored?.role === 'pending')
      await secrets.settle(stored, { keep: stored.index.entries[0]?.uid !== decision.object.uid });
  };
  try {
    await before(deadline, cancel());
    return decision;
  } catch (error) {
    const cause = new Error(`an earlier restore could not be cancelled: ${messageOf(error)}`);
    return {
      ...decision,
      outcome: 'undecided',
      blocking: { ...NOTHING, doubts: [{ rule, on: decision.object, cause }] },
    };
  }
};
