import pMap from 'p-map';
import { CLAIMED_LABEL, claimsRemoval, isClaimsKey } from '../../../api/claims.ts';
import { isLabelled } from '../../../api/record.ts';
import type { KubeClient } from '../../../kube/client.ts';
import { hasCode, messageOf, unless } from '../../../kube/errors.ts';
import { changeFinalizers } from '../../../kube/finalizer-patch.ts';
import { pause } from '../../../kube/time.ts';
import { counted } from '../../../reporting/text.ts';
import type { Boundaries } from '../../../views/snapshot.ts';
import { AT_ONCE, type Found } from '../../session/inventory.ts';
import { removeRecord } from '../../session/queue.ts';
import type { Session } from '../../session/session.ts';
import { titleOf } from '../../terminal/names.ts';
import { print, section } from '../../terminal/output.ts';
import { findLeftovers, type Finalized } from './leftovers.ts';

/** For a moment after its deletion an API server may still call a webhook, which can fail a write or undo it. */
const MAX_PASSES = 5;
const BETWEEN_PASSES_MS = 500;

/** Removes leftovers until a search finds none. Returns what stands in the way of that. */
export async function sweep(session: Session, boundaries: Boundaries): Promise<string[]> {
  const { client } = session;
  const dropped = new Set<string>();
  const released = new Set<string>();
  const copies = new Set<string>();
  let problems: string[] = [];
  const each = <T extends Found>(all: readonly T[], remove: (one: T) => Promise<void>): Promise<unknown> =>
    pMap(
      all,
      (one) => remove(one).catch((error: unknown) => void problems.push(`${titleOf(one.object)}: ${messageOf(error)}`)),
      { concurrency: AT_ONCE },
    );
  const drop = async (one: Found): Promise<void> => {
    try {
      await removeRecord(client, one);
      dropped.add(titleOf(one.object));
    } catch (error) {
      // Without its label an annotation is inert. Controllers copy it to kinds that Kubehold may only read.
      if (isLabelled(one.object) || !hasCode(error, 403)) throw error;
      copies.add(titleOf(one.object));
    }
  };
  const unclaim = async (one: Found): Promise<void> => {
    const { metadata } = one.object;
    const removal = claimsRemoval(Object.keys(metadata.annotations ?? {}).filter(isClaimsKey));
    await unless([404], client.mergePatch(one.resource, metadata, { metadata: removal })).catch((error: unknown) => {
      if (metadata.labels?.[CLAIMED_LABEL] || !hasCode(error, 403)) throw error;
      copies.add(titleOf(one.object));
    });
  };
  const release = async (one: Finalized): Promise<void> => {
    await takeOff(client, one);
    released.add(titleOf(one.object));
  };

  for (let pass = 1; ; pass++) {
    const { intents, onTargets, onRules, unseen, ...found } = await findLeftovers(session, boundaries);
    const records = found.records.filter((one) => !copies.has(titleOf(one.object)));
    const claimed = found.claimed.filter((one) => !copies.has(titleOf(one.object)));
    const earlier = [...records, ...claimed, ...intents, ...onTargets];
    const left = unseen.length > 0 ? earlier : [...earlier, ...onRules];
    if (left.length === 0 || pass > MAX_PASSES) {
      print([`Removed ${counted(dropped.size, 'record')}, and finalizers from ${counted(released.size, 'object')}.`]);
      print(section('You may not remove these copies of a record, which have no effect:', [...copies]));
      if (left.length === 0) return [...unseen];
      return [
        ...unseen,
        ...(problems.length > 0 ? problems : left.map((one) => `${titleOf(one.object)}: it keeps coming back`)),
      ];
    }
    problems = [];
    await each(records, drop);
    await each(claimed, unclaim);
    await each(intents, (one) => withdraw(client, one));
    await each(onTargets, release);
    // A rule that goes takes with it the knowledge of what is left, so it waits for a search that finds nothing else.
    if (earlier.length + unseen.length === 0) await each(onRules, release);
    else await pause(BETWEEN_PASSES_MS);
  }
}

async function withdraw(client: KubeClient, { resource, object }: Found): Promise<void> {
  const patch = { status: { ownNamespace: null } };
  await unless([404], client.mergePatch(resource, object.metadata, patch, { subresource: 'status' }));
}

/** The annotation goes last: after a failure in between, it may be the only trace of the finalizer's name. */
async function takeOff(client: KubeClient, { resource, object, names, annotations }: Finalized): Promise<void> {
  const stored = await changeFinalizers(client, resource, object, { remove: names });
  if (!stored || annotations.length === 0 || stored.metadata.finalizers?.some((name) => names.includes(name))) return;
  const metadata = { annotations: Object.fromEntries(annotations.map((key) => [key, null])) };
  await unless([404], client.mergePatch(resource, object.metadata, { metadata }));
}
