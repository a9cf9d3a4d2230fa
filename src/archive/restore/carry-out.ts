import pMap from 'p-map';
import { GROUP, INSTALLATION_NAME } from '../../api/names.ts';
import type { KubeClient } from '../../kube/client.ts';
import { hasCode, messageOf } from '../../kube/errors.ts';
import type { KubeObject, Resource } from '../../kube/objects.ts';
import { pause } from '../../kube/time.ts';
import { RESTORED_ANNOTATION } from '../deletions.ts';
import { resourceOf } from '../format.ts';
import type { ArchiveSecrets } from '../secrets.ts';
import { isDefaultAccount, returnSettings } from './default-account.ts';
import type { Manifest } from './manifest.ts';
import { isInEveryNamespace, noteDifference, type Plan } from './plan.ts';
import { recreate, returnFields } from './recreate.ts';
import { conclude, holdBackIfBlocked, type Step } from './step.ts';
import { reserveVolume, volumeNameOf } from './volumes.ts';

const WRITES_AT_ONCE = 16;

/** How long the API server may take to serve a new CRD, and the controllers to furnish a new namespace. */
const SETTLING_MS = 30_000;
const RETRY_MS = 200;

/** Creates what the plan says, and gives each step its outcome. It overwrites nothing, so it can be run again. */
export async function carryOut({ client }: ArchiveSecrets, plan: Plan, onDone: () => void): Promise<void> {
  // An interrupted run may have created it a moment ago, so "already there" counts too.
  const hasContainers = plan.waves.flat().some(({ deleted }) => deleted.stored.index.contents);
  for (const wave of plan.waves) {
    const patientUntil = hasContainers ? performance.now() + SETTLING_MS : 0;
    const restore = async (step: Step): Promise<void> => {
      holdBackIfBlocked(step);
      await restoreOne(client, plan, step, patientUntil).catch((error: unknown) =>
        conclude(step, 'failed', explain(error)),
      );
      onDone();
    };
    await pMap(wave, restore, { concurrency: WRITES_AT_ONCE });
  }
}

/** `patientUntil` is on the clock of `performance.now()`. */
async function restoreOne(client: KubeClient, { uids }: Plan, step: Step, patientUntil: number): Promise<void> {
  const { deleted, copy, manifest, outcome } = step;
  const { entry, state, namesake } = deleted;
  const resource = resourceOf(entry);
  if (!copy || !manifest) return;
  if (state === 'Restored' && namesake) await returnFields(client, resource, namesake, copy);
  if (outcome) return;

  const volumeName = volumeNameOf(manifest);
  if (volumeName) await reserveVolume(client, volumeName, copy);
  const owned = withNewOwners(manifest, uids);
  try {
    const created = await createPatiently(client, resource, owned, copy, patientUntil);
    uids.set(entry.uid, created.metadata.uid);
    step.outcome = 'restored';
  } catch (error) {
    if (!hasCode(error, 409) || error.reason !== 'AlreadyExists') throw error;
    const present = await client.get(resource, entry, { metadataOnly: true });
    if (!present) throw error;
    const isSame = present.metadata.annotations?.[RESTORED_ANNOTATION] === entry.uid;
    if (!isSame && !isInEveryNamespace(deleted)) return conclude(step, 'name taken');
    uids.set(entry.uid, present.metadata.uid);
    const isReturned = !isSame && isDefaultAccount(entry) && (await returnSettings(client, entry, owned, copy));
    conclude(step, isReturned ? 'restored' : 'already there');
    if (!isReturned) await noteDifference(client, step);
  }
}

/** References to owners that have no UID now are left out. */
export function withNewOwners(manifest: Manifest, uids: ReadonlyMap<string, string>): Manifest {
  const owners = manifest.metadata.ownerReferences?.flatMap((owner) => {
    const uid = uids.get(owner.uid);
    return uid ? [{ ...owner, uid }] : [];
  });
  return { ...manifest, metadata: { ...manifest.metadata, ownerReferences: owners?.length ? owners : undefined } };
}

async function createPatiently(
  client: KubeClient,
  resource: Resource,
  manifest: Manifest,
  copy: KubeObject,
  until: number,
): Promise<KubeObject> {
  for (;;) {
    try {
      return await recreate(client, resource, manifest, copy);
    } catch (error) {
      const isUnserved = hasCode(error, 404) && !error.namesObject;
      const isEarly = isUnserved || (hasCode(error, 403) && /serviceaccount "default" not found/.test(error.message));
      if (isEarly && performance.now() < until) await pause(RETRY_MS);
      else if (isUnserved)
        throw new Error(`the cluster does not serve ${manifest.kind} in ${manifest.apiVersion}`, { cause: error });
      else throw error;
    }
  }
}

function explain(error: unknown): string {
  const message = messageOf(error);
  const webhook = /failed calling webhook "([^"]+)"/.exec(message)?.[1];
  if (!webhook) return message;
  if (!webhook.endsWith(`.${GROUP}`)) return `the webhook ${webhook} does not answer, and fails closed: ${message}`;
  return (
    `Kubehold's webhook ${webhook} does not answer, and fails closed. Start Kubehold, or use the emergency switch: ` +
    `kubectl delete validatingwebhookconfiguration,mutatingwebhookconfiguration ${INSTALLATION_NAME}`
  );
}
