import { formatDuration } from '../../api/duration.ts';
import { POLICY_FINALIZER, USAGE_FINALIZER } from '../../api/names.ts';
import { dependentsOf, finalizersCarried } from '../../cleanup/steps.ts';
import type { Hold } from '../../holds/hold.ts';
import { usageState } from '../../holds/usage-holds.ts';
import { FOREGROUND_FINALIZER, ORPHAN_FINALIZER } from '../../holds/waiting.ts';
import { append } from '../../kube/maps.ts';
import { describeObject, identityOf, isTerminating, type Identity, type KubeObject } from '../../kube/objects.ts';
import { PODS } from '../../kube/resources.ts';
import type { FinalizerRule } from '../../policy/finalizer-rule.ts';
import { identityOfRow } from '../../policy/projection.ts';
import type { Snapshot } from '../../views/snapshot.ts';
import { holdText } from '../terminal/hold-report.ts';
import { abridged, MAX_LISTED, type Branch } from '../terminal/layout.ts';
import { reference, titleOf } from '../terminal/names.ts';
import { policyTargets } from './policy-targets.ts';
import type { Session } from './session.ts';

export interface FinalizerReport {
  readonly name: string;
  /** Who is to take it off. */
  readonly owner: string;
  readonly waitsFor: string;
  readonly objects: readonly Awaited[];
}

interface Awaited {
  readonly object: Identity;
  readonly note: string | null;
}

type Explanation = Omit<FinalizerReport, 'name'>;

export const CRD_FINALIZER = 'customresourcecleanup.apiextensions.k8s.io';
export const CLAIM_FINALIZER = 'kubernetes.io/pvc-protection';

const WELL_KNOWN = new Map<string, readonly [owner: string, waitsFor: string]>([
  [FOREGROUND_FINALIZER, ['the garbage collector', 'the objects that it owns to be deleted']],
  [ORPHAN_FINALIZER, ['the garbage collector', 'the objects that it owns to be orphaned']],
  [CRD_FINALIZER, ['the API server', 'every object of this kind to be deleted']],
  [CLAIM_FINALIZER, ['kube-controller-manager', 'the Pods that use the claim to be deleted']],
  ['kubernetes.io/pv-protection', ['kube-controller-manager', 'the claim that is bound to the volume to be deleted']],
  ['batch.kubernetes.io/job-tracking', ['kube-controller-manager', 'the Job to count this Pod']],
  ['service.kubernetes.io/load-balancer-cleanup', ['the cloud controller', 'the load balancer to be deleted']],
  [USAGE_FINALIZER, ['Kubehold', 'its user to go, and then for any queued deletion of what it protects']],
  [POLICY_FINALIZER, ['Kubehold', "the policy's finalizer to be taken off its targets"]],
]);

/** Each entry of `metadata.finalizers`: whose it is, and what it waits for, or would once the object is deleted. */
export async function finalizersOf(session: Session, object: KubeObject): Promise<FinalizerReport[]> {
  const { examiner } = session;
  const names = [...new Set(object.metadata.finalizers)];
  const claims = await policyTargets(examiner, object);
  const reports = names.map(async (name) => {
    const claim = claims.find(({ rule, target }) => finalizersCarried(rule, target).includes(name));
    const what = `what ${name} on ${titleOf(object)} waits for`;
    if (claim && claim.rule.cleanup.length > 0) {
      const objects = await examiner.attempt(what, cleanupLeft(session, claim.rule, claim.target));
      return { name, ...cleanupExplanation(claim.rule, object, objects) };
    }
    const [owner, waitsFor] = WELL_KNOWN.get(name) ?? [];
    if (!owner || !waitsFor) return { name, ...foreign(object, name, claim?.rule) };
    const awaited = (await examiner.attempt(what, awaitedBy(session, object, name))) ?? [];
    return { name, owner, waitsFor, objects: awaited.map((each) => ({ object: reference(each), note: null })) };
  });
  return Promise.all(reports);
}

/** Notes what holds each awaited object, which is the real cause of the wait. At a read each, only for a screenful. */
export async function withHolds({ examiner, view, rules }: Session, report: FinalizerReport): Promise<FinalizerReport> {
  if (rules.all.length === 0) return report;
  const holdsOn = async (identity: Identity): Promise<Hold[]> => {
    const resource = await view.resource(identity, { metadataOnly: true });
    const object = resource && (await view.get(resource, identity, { metadataOnly: true }));
    return object ? examiner.refusingHolds(object) : [];
  };
  const noted = report.objects.map(async ({ object, note }, index) => {
    const what = `what holds ${describeObject(object)}`;
    const [hold] = (index < MAX_LISTED && (await examiner.attempt(what, holdsOn(object)))) || [];
    return { object, note: hold ? `${note ? `${note}; ` : ''}${holdText(examiner, hold)}` : note };
  });
  return { ...report, objects: await Promise.all(noted) };
}

export function finalizerBranch({ name, owner, waitsFor, objects }: FinalizerReport): Branch {
  const children = objects.map(({ object, note }) => ({ text: describeObject(object) + (note ? ` (${note})` : '') }));
  return { text: `finalizer ${name} (${owner}) waits for ${waitsFor}`, children: abridged(children) };
}

async function cleanupLeft({ examiner }: Session, rule: FinalizerRule, target: KubeObject): Promise<Awaited[]> {
  const steps = rule.cleanup.map(async (step, index) =>
    (await dependentsOf(examiner.snapshot, rule, step, target)).map((dependent) => ({
      object: reference(dependent),
      note: `step ${index + 1}: ${dependent.action}${dependent.terminating ? ', terminating' : ''}`,
    })),
  );
  return (await Promise.all(steps)).flat();
}

function cleanupExplanation(rule: FinalizerRule, object: KubeObject, objects: Awaited[] | undefined): Explanation {
  const owner = `Kubehold, for ${rule.title}`;
  if (objects?.length === 0) {
    const waitsFor = isTerminating(object) ? 'Kubehold to release it: no cleanup is left' : 'nothing at present';
    return { owner, waitsFor, objects };
  }
  const limit = rule.giveUpAfterMs === undefined ? '' : `, at most ${formatDuration(rule.giveUpAfterMs)}`;
  return { owner, waitsFor: `its cleanup${limit}`, objects: objects ?? [] };
}

/** The field manager that wrote an entry is the best trace of whose it is. */
function foreign({ metadata }: KubeObject, name: string, injector: FinalizerRule | undefined): Explanation {
  const writer = metadata.managedFields?.find(({ fieldsV1 }) => {
    const fields = fieldsV1 as { 'f:metadata'?: { 'f:finalizers'?: object } } | undefined;
    return `v:${JSON.stringify(name)}` in (fields?.['f:metadata']?.['f:finalizers'] ?? {});
  });
  const addedBy = injector?.title ?? writer?.manager;
  const controller = name.includes('/') ? `the controller of ${name.slice(0, name.indexOf('/'))}` : 'its controller';
  return {
    owner: addedBy ? `added by ${addedBy}` : 'owner unknown',
    waitsFor: `${controller} to remove it`,
    objects: [],
  };
}

async function awaitedBy(session: Session, object: KubeObject, name: string): Promise<Identity[]> {
  const { uid, namespace } = object.metadata;
  if (name === FOREGROUND_FINALIZER) {
    return (await session.inventory.ownedBy(object))
      .filter((owned) => blocks(owned.object, uid))
      .map((each) => identityOf(each.object));
  }
  if (name === CLAIM_FINALIZER) {
    const pods = await session.view.list(PODS, { namespace });
    return mountersAmong(pods).get(object.metadata.name) ?? [];
  }
  return name === USAGE_FINALIZER ? usersAwaited(session.examiner.snapshot, uid) : [];
}

/** If the object with this UID is a Usage: the users that it waits for. */
export async function usersAwaited(snapshot: Snapshot, uid: string): Promise<Identity[]> {
  const usage = snapshot.rules.get(uid);
  if (usage?.type !== 'usage') return [];
  const { by } = usage;
  const state = await usageState(snapshot, usage);
  return by && state.holding === 'users' ? state.users.map(({ row }) => identityOfRow(by, row)) : [];
}

/** Whether a deletion of that owner in the foreground waits for the object. */
export function blocks({ metadata }: KubeObject, ownerUid: string): boolean {
  return (metadata.ownerReferences ?? []).some(({ uid, blockOwnerDeletion }) => uid === ownerUid && blockOwnerDeletion);
}

/** A view gives the same list for each claim of a namespace. */
const mountersByList = new WeakMap<readonly KubeObject[], Map<string, Identity[]>>();

/** By the claim's name. Only a Pod that has a node keeps a claim. */
function mountersAmong(pods: readonly KubeObject[]): ReadonlyMap<string, Identity[]> {
  const known = mountersByList.get(pods);
  if (known) return known;
  const mounters = new Map<string, Identity[]>();
  for (const pod of pods) {
    const spec = pod['spec'] as { nodeName?: string; volumes?: { persistentVolumeClaim?: { claimName: string } }[] };
    const claims = spec.nodeName
      ? spec.volumes?.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? [])
      : [];
    for (const claim of new Set(claims)) append(mounters, claim, identityOf(pod));
  }
  mountersByList.set(pods, mounters);
  return mounters;
}
