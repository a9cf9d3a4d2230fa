import { GROUP } from '../../api/names.ts';
import { isContainer } from '../../holds/containment.ts';
import { allHolds } from '../../holds/find.ts';
import { append, groupBy } from '../../kube/maps.ts';
import { addressKey, groupOf, identityKey, kindKey, qualifiedPlural, type Kind } from '../../kube/objects.ts';
import { CRDS, NAMESPACES } from '../../kube/resources.ts';
import type { RuleBook } from '../../policy/rule-book.ts';
import { FileView } from '../../views/file-view.ts';
import { snapshotOf } from '../../views/snapshot.ts';
import { resourceOf, type Entry } from '../format.ts';
import { isAwaited, type Step } from './step.ts';
import { CLAIM, claimPrefixesOf, volumeNameOf, VOLUMES } from './volumes.ts';

/** By `kindKey`. `*` stands for every kind that is not named, custom resources among them. */
const RANKS: readonly (readonly string[])[] = [
  ['apiextensions.k8s.io/CustomResourceDefinition', '/Namespace'],
  [
    '/ServiceAccount',
    '/LimitRange',
    '/PersistentVolume',
    'storage.k8s.io/StorageClass',
    'scheduling.k8s.io/PriorityClass',
    'networking.k8s.io/IngressClass',
    'networking.k8s.io/NetworkPolicy',
    'rbac.authorization.k8s.io/ClusterRole',
    'rbac.authorization.k8s.io/Role',
  ],
  [
    '/ConfigMap',
    '/Secret',
    '/PersistentVolumeClaim',
    '/Service',
    'rbac.authorization.k8s.io/ClusterRoleBinding',
    'rbac.authorization.k8s.io/RoleBinding',
  ],
  ['*'],
  ['/Pod', 'apps/Deployment', 'apps/StatefulSet', 'apps/DaemonSet', 'apps/ReplicaSet', 'batch/CronJob', 'batch/Job'],
  // What could refuse the others, and Kubehold's rules, which name them.
  [
    '/ResourceQuota',
    'admissionregistration.k8s.io/MutatingWebhookConfiguration',
    'admissionregistration.k8s.io/ValidatingWebhookConfiguration',
    'apiregistration.k8s.io/APIService',
    GROUP,
  ],
];

/** By their UIDs. */
type Use = readonly [user: string, used: string];

interface Orderable {
  readonly uid: string;
  readonly kind: Kind;
  /** UIDs of those that it cannot be created without. */
  readonly needed: readonly string[];
  /** UIDs of those that it holds or keeps its data in. In a cycle this gives way first. */
  readonly held: readonly string[];
}

/** The steps in waves, each with its `dependencies` set. */
export async function inDependencyOrder(steps: readonly Step[], rules: RuleBook): Promise<Step[][]> {
  const awaited = steps.filter(isAwaited);
  const byUid = new Map(awaited.map((step) => [step.deleted.entry.uid, step]));
  const used = new Map<string, string[]>();
  for (const [user, uid] of [...(await holdsAmong(awaited, rules)), ...storageAmong(awaited)]) append(used, user, uid);
  const containersOf = containersAmong(awaited);
  const items = steps.map((step) => {
    const { entry } = step.deleted;
    const [owners, uses] = [ownersOf(step), used.get(entry.uid) ?? []];
    step.dependencies = [...owners, ...uses].flatMap((uid) => byUid.get(uid) ?? []);
    // What it owns can only come after it.
    const held = uses.filter((uid) => !ownersOf(byUid.get(uid)).includes(entry.uid));
    return { step, uid: entry.uid, kind: entry, needed: [...owners, ...containersOf(entry)], held };
  });
  return inWaves(items).map((wave) => wave.map(({ step }) => step));
}

/** Groups that are created one after the other, each side by side. */
export function inWaves<T extends Orderable>(items: readonly T[]): T[][] {
  const waiting = new Map(items.map((item) => [item.uid, item]));
  const ranks = new Map(items.map((item) => [item, rankOf(item.kind)]));
  const waves: T[][] = [];
  while (waiting.size > 0) {
    const left = [...waiting.values()];
    const possible = left.filter(({ needed }) => !needed.some((uid) => waiting.has(uid)));
    const free = possible.filter(({ held }) => !held.some((uid) => waiting.has(uid)));
    const ready = [free, possible, left].find((candidates) => candidates.length > 0) ?? [];
    const lowest = ready.reduce((least, item) => Math.min(least, ranks.get(item) ?? 0), Infinity);
    const wave = ready.filter((item) => ranks.get(item) === lowest);
    for (const { uid } of wave) waiting.delete(uid);
    waves.push(wave);
  }
  return waves;
}

/** Gives the UIDs of an object's Namespace and CRD. Their rank is not enough, since they may wait for an owner. */
function containersAmong(steps: readonly Step[]): (entry: Entry) => string[] {
  const entries = steps.map(({ deleted }) => deleted.entry).filter(isContainer);
  const uids = new Map(entries.map((entry) => [identityKey(entry), entry.uid]));
  return (entry) =>
    [
      { ...NAMESPACES, name: entry.namespace ?? '' },
      { ...CRDS, name: qualifiedPlural(resourceOf(entry)) },
    ].flatMap((container) => uids.get(identityKey(container)) ?? []);
}

/** What would hold what under these rules. */
async function holdsAmong(steps: readonly Step[], rules: RuleBook): Promise<Use[]> {
  const objects = steps.flatMap(({ copy }) => copy ?? []);
  const snapshot = snapshotOf({ ownNamespace: '', excludedNamespaces: new Set() }, rules, new FileView(objects));
  const uses: Use[] = [];
  for (const object of objects.filter((each) => !isContainer(each))) {
    const { holds } = await allHolds(snapshot, { object, whole: true }, () => true);
    for (const { holder } of holds) if (holder) uses.push([holder.uid, object.metadata.uid]);
  }
  return uses;
}

/** A claim uses its volume, and a StatefulSet its claims. So do the owners of either, whose operators would make them. */
function* storageAmong(steps: readonly Step[]): Generator<Use> {
  const uidsByName = new Map(steps.map(({ deleted: { entry } }) => [identityKey(entry), entry.uid]));
  const claims = steps.map(({ deleted }) => deleted).filter(({ entry }) => kindKey(entry) === CLAIM);
  const claimsByPrefix = groupBy(claims, ({ entry }) => addressKey(entry).replace(/\d+$/, ''));
  for (const { entry } of claims) for (const owner of entry.owners ?? []) yield [owner, entry.uid];
  for (const step of steps) {
    const { deleted, manifest } = step;
    if (!manifest) continue;
    const volume = uidsByName.get(identityKey({ ...VOLUMES, name: volumeNameOf(manifest) ?? '' }));
    if (volume) yield [deleted.entry.uid, volume];
    for (const prefix of claimPrefixesOf(manifest)) {
      for (const { entry } of claimsByPrefix.get(addressKey({ namespace: deleted.entry.namespace, name: prefix })) ??
        [])
        for (const user of [deleted.entry.uid, ...ownersOf(step)]) yield [user, entry.uid];
    }
  }
}

function ownersOf(step: Step | undefined): string[] {
  return step?.manifest?.metadata.ownerReferences?.map(({ uid }) => uid) ?? [];
}

function rankOf(kind: Kind): number {
  const key = groupOf(kind.apiVersion) === GROUP ? GROUP : kindKey(kind);
  const named = RANKS.findIndex((kinds) => kinds.includes(key));
  return named >= 0 ? named : RANKS.findIndex((kinds) => kinds.includes('*'));
}
