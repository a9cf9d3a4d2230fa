import { decide } from '../../decisions/decide.ts';
import type { Queueing } from '../../decisions/decision.ts';
import { makeRecord, recordPatch } from '../../decisions/record.ts';
import { denies } from '../../holds/hold.ts';
import { hasCode, messageOf } from '../../kube/errors.ts';
import { isTerminating } from '../../kube/objects.ts';
import { before } from '../../kube/time.ts';
import type { EffectContext, EffectHandler } from './effect.ts';

/** An attempt loses only to another write of the object in the few milliseconds that it takes. */
const MAX_ATTEMPTS = 8;

export const queue: EffectHandler<'queue'> = async (context, decision) => {
  const unknown = (error: unknown): Queueing => ({ is: 'unknown', why: messageOf(error) });
  return { ...decision, queueing: await before(context.deadline, recordOnStored(context)).catch(unknown) };
};

/** If it fails, the controller does it. */
export const dropRecord: EffectHandler<'drop record'> = async (context, decision) => {
  const { cluster, deletion, client, events, deadline } = context;
  const { object } = deletion;
  const drop = async (): Promise<void> => {
    const resource = await cluster.view.resource(object);
    if (!resource) return;
    await client.mergePatch(resource, object.metadata, recordPatch(object, null));
    const message = 'The queued deletion was dropped: a hold without replay has appeared.';
    events.emit(decision.object, 'Warning', 'DeletionVoided', message);
  };
  await before(deadline, drop()).catch(() => undefined);
  return decision;
};

/** Decides afresh on the stored object, so that nothing a review says about it can earn a signature. */
async function recordOnStored({ cluster, deletion, client, signingKey }: EffectContext): Promise<Queueing> {
  const { metadata } = deletion.object;
  const resource = await cluster.view.resource(deletion.object);
  for (let attempt = 1; ; attempt++) {
    const object = resource && (await client.get(resource, metadata));
    if (!resource || object?.metadata.uid !== metadata.uid || isTerminating(object))
      return { is: 'not queued', why: 'the object is gone already' };
    const { queueing, effects } = await decide(cluster, { ...deletion, object, counts: denies });
    const effect = effects.find((each) => each.type === 'queue');
    if (!effect) return queueing ?? { is: 'not queued', why: 'the object has just changed' };

    const request = {
      user: deletion.requester.username,
      options: effect.options,
      leaving: effect.leaving,
      now: Date.now(),
    };
    const record = makeRecord(object, effect.rules, request, signingKey.current());
    try {
      await client.mergePatch(resource, metadata, recordPatch(object, record));
      return { is: 'queued', record, isNew: true };
    } catch (error) {
      if (!hasCode(error, 409) || attempt === MAX_ATTEMPTS) throw error;
    }
  }
}
