import pMap from 'p-map';
import type { KubeClient } from '../../kube/client.ts';
import { messageOf } from '../../kube/errors.ts';
import { groupBy } from '../../kube/maps.ts';
import {
  controllerOf,
  describeObject,
  groupOf,
  isTerminating,
  kindKey,
  type KubeObject,
  type OwnerReference,
} from '../../kube/objects.ts';
import { isNamespace } from '../../kube/resources.ts';
import type { RuleBook } from '../../policy/rule-book.ts';
import { RESTORED_ANNOTATION, type Deleted, type Deletions } from '../deletions.ts';
import { resourceOf } from '../format.ts';
import type { ArchiveSecrets } from '../secrets.ts';
import { hasSameSettings, isDefaultAccount } from './default-account.ts';
import { prepare } from './manifest.ts';
import { inDependencyOrder } from './order.ts';
import type { Selection } from './selection.ts';
import { conclude, holdBackIfBlocked, isAwaited, type Step } from './step.ts';
import { CLAIM, DATA_WENT, losesData, planBinding, STATEFUL_SET, volumeNameOf, VOLUMES } from './volumes.ts';

export interface Plan {
  readonly waves: readonly (readonly Step[])[];
  /** For each owner that exists, by the UID in the copies: the one that it has now. */
  readonly uids: Map<string, string>;
  /** What went with a namespace or a CRD and has no copy. */
  readonly gaps: readonly string[];
}

/** For each kind that a built-in controller makes from a template, the kinds of those controllers' objects. */
const REMADE_BY: Readonly<Record<string, readonly string[]>> = {
  '/Pod': ['apps/ReplicaSet', 'apps/StatefulSet', 'apps/DaemonSet', 'batch/Job', '/ReplicationController'],
  '/PersistentVolumeClaim': ['/Pod'],
  'apps/ReplicaSet': ['apps/Deployment'],
  'apps/ControllerRevision': ['apps/StatefulSet', 'apps/DaemonSet'],
  'batch/Job': ['batch/CronJob'],
  'discovery.k8s.io/EndpointSlice': ['/Service', '/Endpoints'],
};

/** By `kindKey` and name. */
const IN_EVERY_NAMESPACE = new Set(['/ServiceAccount default', '/ConfigMap kube-root-ca.crt']);

const INTO_ANOTHER_NAMESPACE =
  "ANOTHER NAMESPACE HAS THIS NAME NOW. The old one's objects, Secrets and role bindings included, go into it";

const READS_AT_ONCE = 16;

export function isInEveryNamespace({ entry }: Deleted): boolean {
  return IN_EVERY_NAMESPACE.has(`${kindKey(entry)} ${entry.name}`);
}

/** Reads the copies and what they depend on. It writes nothing. */
export async function planRestore(
  secrets: ArchiveSecrets,
  deletions: Deletions,
  { wanted, needed, named }: Selection,
  rules: RuleBook,
): Promise<Plan> {
  const steps = await stepsFor(secrets, [...needed, ...wanted]);
  for (const step of steps.filter(({ deleted }) => deleted !== named)) leaveOut(step);
  steps.push(...(await planClaims(secrets, deletions, steps)));
  const uids = await planOwners(secrets, steps);
  const present = steps.filter(({ outcome }) => outcome === 'already there');
  await pMap(present, (step) => noteDifference(secrets.client, step), { concurrency: READS_AT_ONCE });
  const waves = await inDependencyOrder(steps, rules);
  waves.flat().forEach(holdBackIfBlocked);
  const stored = new Set(deletions.stored.map(({ name }) => name));
  return { waves, uids, gaps: wanted.flatMap((deleted) => gapsIn(deleted, stored)) };
}

async function stepsFor(secrets: ArchiveSecrets, chosen: readonly Deleted[]): Promise<Step[]> {
  const copies = new Map<string, KubeObject>();
  const problems = new Map<string, string>();
  const read = async (name: string): Promise<void> => {
    try {
      for (const object of (await secrets.open(name)).objects) copies.set(`${name} ${object.metadata.uid}`, object);
    } catch (error) {
      problems.set(name, messageOf(error));
    }
  };
  await pMap(new Set(chosen.map(({ stored }) => stored.name)), read, { concurrency: READS_AT_ONCE });
  return chosen.map((deleted): Step => {
    const { entry, stored, state } = deleted;
    const copy = copies.get(`${stored.name} ${entry.uid}`);
    if (!copy) {
      const notes = [problems.get(stored.name) ?? 'its copy has just been forgotten'];
      return { deleted, copy, manifest: undefined, outcome: state === 'Restored' ? 'already there' : 'failed', notes };
    }
    const { manifest, notes } = prepare(copy);
    if (state === 'Restored' || state === 'NameTaken') {
      const outcome = state === 'Restored' || isInEveryNamespace(deleted) ? 'already there' : 'name taken';
      const isForeign = outcome === 'name taken' && isNamespace(entry);
      return { deleted, copy, manifest, outcome, notes: isForeign ? [INTO_ANOTHER_NAMESPACE] : [] };
    }
    return { deleted, copy, manifest, outcome: undefined, notes };
  });
}

function leaveOut(step: Step): void {
  const { copy } = step;
  if (!copy || step.outcome === 'already there') return;
  const controller = controllerOf(copy);
  const isRemade = controller
    ? REMADE_BY[kindKey(copy)]?.includes(kindKey(controller))
    : kindKey(copy) === '/Endpoints' && copy.metadata.labels?.['endpoints.kubernetes.io/managed-by'];
  if (isRemade) conclude(step, 'left to its controller');
  else if (!step.outcome && kindKey(copy) === kindKey(VOLUMES) && losesData(copy)) conclude(step, 'failed', DATA_WENT);
}

/** A retained volume that was deleted too comes back with its claim. Gives the steps of those that were not asked for. */
async function planClaims(secrets: ArchiveSecrets, deletions: Deletions, steps: readonly Step[]): Promise<Step[]> {
  const volumes = deletions.all.filter(({ entry }) => kindKey(entry) === kindKey(VOLUMES));
  const volumesByName = groupBy(volumes, ({ entry }) => entry.name);
  const planned = new Map(steps.map((step) => [step.deleted, step]));
  const added: Step[] = [];
  const stepOf = async (volume: Deleted): Promise<Step | undefined> => {
    if (planned.has(volume)) return planned.get(volume);
    const [step] = await stepsFor(secrets, [volume]);
    if (step) planned.set(volume, step);
    if (step && !(step.copy && losesData(step.copy))) added.push(step);
    return step;
  };
  const planClaim = async ({ copy, manifest, notes }: Step): Promise<void> => {
    if (!copy || !manifest) return;
    // Created after its StatefulSet, it would find the name taken by an empty claim. That sets the reference again.
    const { metadata } = manifest;
    metadata.ownerReferences = metadata.ownerReferences?.filter((owner) => kindKey(owner) !== STATEFUL_SET);
    const name = volumeNameOf(copy);
    if (!name) return;
    const present = await secrets.client.get(VOLUMES, { name });
    const deleted = present ? undefined : volumesByName.get(name)?.[0];
    const volume = deleted ? (await stepOf(deleted))?.copy : present;
    // Its copy cannot be read, so the claim is held back: asking for a new volume could not be undone.
    if (deleted && !volume) return;
    notes.push(planBinding(manifest, copy, volume));
  };
  for (const step of steps.filter(({ deleted, outcome }) => !outcome && kindKey(deleted.entry) === CLAIM))
    await failingOn(step, planClaim(step));
  return added;
}

/** A reference to an owner that is gone would have the garbage collector delete the object again at once. */
async function planOwners({ client }: ArchiveSecrets, steps: readonly Step[]): Promise<Map<string, string>> {
  const uids = new Map<string, string>();
  const coming = new Set(steps.filter(isAwaited).map(({ deleted }) => deleted.entry.uid));
  for (const { deleted, outcome } of steps) {
    if (outcome === 'already there' && deleted.namesake) uids.set(deleted.entry.uid, deleted.namesake.metadata.uid);
  }
  const lookUps = new Map<string, Promise<void>>();
  const lookUp = async (owner: OwnerReference, namespace: string | undefined): Promise<void> => {
    const resource = (await client.discovery.group(groupOf(owner.apiVersion))).find(({ kind }) => kind === owner.kind);
    const found = resource && (await client.get(resource, { namespace, name: owner.name }, { metadataOnly: true }));
    if (!found || isTerminating(found)) return;
    const { uid, annotations } = found.metadata;
    if (uid === owner.uid || annotations?.[RESTORED_ANNOTATION] === owner.uid) uids.set(owner.uid, uid);
  };
  const plan = async ({ manifest, notes }: Step): Promise<void> => {
    if (!manifest) return;
    const { metadata } = manifest;
    for (const owner of metadata.ownerReferences ?? []) {
      if (coming.has(owner.uid)) continue;
      if (!uids.has(owner.uid) && !lookUps.has(owner.uid)) lookUps.set(owner.uid, lookUp(owner, metadata.namespace));
      await lookUps.get(owner.uid);
      if (uids.has(owner.uid)) continue;
      metadata.ownerReferences = metadata.ownerReferences?.filter((other) => other !== owner);
      notes.push(`its owner, ${owner.kind} ${owner.name}, is gone, so it comes back without that reference`);
    }
  };
  const toCreate = steps.filter(({ outcome }) => !outcome);
  await pMap(toCreate, (step) => failingOn(step, plan(step)), { concurrency: READS_AT_ONCE });
  return uids;
}

/** Kubernetes makes a plain `default` ServiceAccount, which lacks whatever had been added to the old one. */
export async function noteDifference(client: KubeClient, { deleted, copy, notes }: Step): Promise<void> {
  const { entry, state } = deleted;
  if (!copy || state === 'Restored' || !isDefaultAccount(entry)) return;
  const present = await client.get(resourceOf(entry), entry).catch(() => undefined);
  if (hasSameSettings(present, copy)) return;
  notes.push('Kubernetes has made it again, without the settings that it had; restore --print shows them');
}

function gapsIn(deleted: Deleted, stored: ReadonlySet<string>): string[] {
  const { contents } = deleted.stored.index;
  if (!contents) return [];
  const isEvicted = contents.secrets.some((name) => !stored.has(name));
  const gaps = [...contents.missed, ...(isEvicted ? ['objects whose copies have been evicted or damaged'] : [])];
  return gaps.map((gap) => `${describeObject(deleted.entry)}: ${gap}`);
}

function failingOn(step: Step, work: Promise<void>): Promise<void> {
  return work.catch((error: unknown) => conclude(step, 'failed', messageOf(error)));
}
