import type { KubeClient } from '../../kube/client.ts';
import { isTerminating, kindKey, type KubeObject } from '../../kube/objects.ts';
import { resource } from '../../kube/resources.ts';
import { fieldsAt, specOf, type Manifest } from './manifest.ts';

export const VOLUMES = resource('v1', 'PersistentVolume', 'persistentvolumes', 'Cluster');

/** As `kindKey` gives them. */
export const CLAIM = '/PersistentVolumeClaim';
export const STATEFUL_SET = 'apps/StatefulSet';

const NO_BACKUP = 'a restore brings back objects, and is no backup of volumes';

export const DATA_WENT = `its reclaim policy was Delete, so its data went with it: ${NO_BACKUP}`;

/** Undefined for anything but a claim that names its volume. */
export function volumeNameOf(claim: KubeObject | Manifest): string | undefined {
  return kindKey(claim) === CLAIM ? (specOf(claim)['volumeName'] as string | undefined) : undefined;
}

/** For a StatefulSet: the names, up to the ordinal, of the claims that it makes empty wherever it finds none. */
export function claimPrefixesOf(set: Manifest): string[] {
  const templates = (kindKey(set) === STATEFUL_SET && specOf(set)['volumeClaimTemplates']) || [];
  return (templates as Manifest[]).map(({ metadata }) => `${metadata.name}-${set.metadata.name}-`);
}

/** Whether the storage behind a volume is removed once its claim has gone. */
export function losesData(volume: KubeObject): boolean {
  const { persistentVolumeReclaimPolicy, claimRef } = specOf(volume);
  return persistentVolumeReclaimPolicy !== 'Retain' && Boolean(fieldsAt(claimRef)['uid']);
}

/**
 * Decides whether a claim gets its volume again, which is the one in the cluster or one that is being restored.
 * If not, the manifest is changed to ask for a new one. Gives the note for the plan.
 */
export function planBinding(manifest: Manifest, claim: KubeObject, volume: KubeObject | undefined): string {
  const name = volumeNameOf(claim);
  const obstacle = obstacleTo(claim, volume);
  if (!obstacle) return `it is bound to its retained volume ${name} again`;
  delete specOf(manifest)['volumeName'];
  return `THE DATA IS NOT RESTORED: its volume ${name} ${obstacle}. The claim comes back empty; ${NO_BACKUP}`;
}

/** Frees a released volume for a new claim of the old name, and for no other. */
export async function reserveVolume(client: KubeClient, name: string, claim: KubeObject): Promise<void> {
  const volume = await client.get(VOLUMES, { name });
  if (!volume || fieldsAt(specOf(volume), 'claimRef')['uid'] !== claim.metadata.uid) return;
  await client.jsonPatch(VOLUMES, { name }, [
    { op: 'test', path: '/spec/claimRef/uid', value: claim.metadata.uid },
    { op: 'test', path: '/spec/persistentVolumeReclaimPolicy', value: 'Retain' },
    { op: 'remove', path: '/spec/claimRef/uid' },
  ]);
}

function obstacleTo({ metadata }: KubeObject, volume: KubeObject | undefined): string | undefined {
  if (!volume || isTerminating(volume)) return 'is gone';
  const { namespace, name, uid } = fieldsAt(specOf(volume), 'claimRef') as Record<string, string | undefined>;
  const isOwn = uid ? uid === metadata.uid : !name || (namespace === metadata.namespace && name === metadata.name);
  if (!isOwn) return `now belongs to another claim, ${namespace}/${name}`;
  return losesData(volume) ? 'is not retained, and its data goes with the claim' : undefined;
}
