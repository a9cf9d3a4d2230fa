import { API_VERSION, GROUP, isUsageKind, RECORD_ANNOTATION, RULE_RESOURCES } from '../api/names.ts';
import { isLabelled, parseRecord, type DeletionRecord } from '../api/record.ts';
import { FIELD_MANAGER } from '../kube/client.ts';
import { describeObject, identityOf, isTerminating, type KubeObject } from '../kube/objects.ts';
import { CRDS } from '../kube/resources.ts';
import { covers } from '../policy/usage-rule.ts';
import { asTarget, isExcluded, type Snapshot, type Subject } from '../views/snapshot.ts';
import { isSignedWith, ownersOf } from './record.ts';
import { managersDigest } from './wanted-again.ts';

export type RecordState =
  /** No label. An annotation by itself is a copy or a leftover, and is ignored. */
  | { readonly is: 'absent' }
  /** A label whose annotation was removed. */
  | { readonly is: 'cancelled' }
  | { readonly is: 'expired'; readonly record: DeletionRecord }
  /** `record` is given only if it is genuine, since otherwise its text is anybody's. */
  | { readonly is: 'void'; readonly why: string; readonly record?: DeletionRecord }
  | { readonly is: 'valid'; readonly record: DeletionRecord; readonly settleMs: number };

/**
 * Whether the object's record may be acted on once nothing holds it. Throws if that cannot be told.
 * Without a key the signature goes unchecked, which is good only for showing the record to a person.
 */
export async function judgeRecord(snapshot: Snapshot, subject: Subject, key: Buffer | undefined): Promise<RecordState> {
  const { object } = subject;
  if (!isLabelled(object)) return { is: 'absent' };
  const text = object.metadata.annotations?.[RECORD_ANNOTATION];
  if (text === undefined) return { is: 'cancelled' };
  const record = parseRecord(text);
  if (!record || (key && !isSignedWith(record, key))) return { is: 'void', why: 'Kubehold did not sign it' };
  if (record.uid !== object.metadata.uid) return { is: 'void', why: 'it was made for another object' };
  if (wasWrittenBack(object)) return { is: 'void', why: 'somebody other than Kubehold wrote it back', record };
  if (Date.parse(record.expires) <= snapshot.now) return { is: 'expired', record };
  const why = await whyVoid(snapshot, subject, record);
  if (why) return { is: 'void', why, record };
  const settles = record.rules
    .map(({ uid }) => snapshot.rules.get(uid))
    .map((rule) => (rule?.type === 'deletion' && rule.replay?.settleMs) || 0);
  return { is: 'valid', record, settleMs: Math.max(...settles) };
}

/** A rollback copies old annotations from a ReplicaSet to its Deployment, where a label may be waiting for them. */
function wasWrittenBack({ metadata: { managedFields = [] } }: KubeObject): boolean {
  const writers = managedFields.filter(({ fieldsV1 }) => {
    const fields = fieldsV1 as { 'f:metadata'?: { 'f:annotations'?: object } } | undefined;
    return `f:${RECORD_ANNOTATION}` in (fields?.['f:metadata']?.['f:annotations'] ?? {});
  });
  return writers.length > 0 && writers.every(({ manager }) => manager !== FIELD_MANAGER);
}

async function whyVoid(snapshot: Snapshot, subject: Subject, record: DeletionRecord): Promise<string | undefined> {
  const { rules, view } = snapshot;
  const { object } = subject;
  if (ownersOf(object).join() !== record.owners.join()) return "the object's owners have changed";
  if (record.managers && record.managers !== managersDigest(object.metadata.managedFields))
    return 'it has been updated since it was restored';
  if (isExcluded(snapshot, object)) return 'its namespace is now excluded';

  for (const recorded of record.rules) {
    const title = describeObject({ apiVersion: API_VERSION, ...recorded });
    const rule = rules.get(recorded.uid);
    if (rule && rule.digest !== recorded.digest) return `${title} was edited`;
    if (isUsageKind(recorded.kind)) {
      if (rule?.type === 'usage' && !covers(rule.of, object)) return `${title} no longer covers the object`;
      const isGoing = !rule || isTerminating(rule.object);
      if (isGoing && (await crdWasDeleted(snapshot, recorded.kind, record)))
        return `the ${recorded.kind} CRD was deleted`;
    } else {
      if (rule?.type === 'broken') return `${title} is invalid`;
      if (rule?.type !== 'deletion' || isTerminating(rule.object)) return `${title} was deleted`;
      if (!(await asTarget(view, rule, subject))) return `${title} no longer targets the object`;
    }
  }

  // This one may have ended already, but its removal is not allowed to be what deletes the object.
  const since = Date.parse(record.at);
  const intruder = rules
    .usagesFor(identityOf(object))
    .find(
      (usage) =>
        !usage.replay && Date.parse(usage.object.metadata.creationTimestamp ?? '') >= since && covers(usage.of, object),
    );
  return intruder && `${intruder.title} has since held it, without replayDeletion`;
}

async function crdWasDeleted(
  { view }: Snapshot,
  kind: 'Usage' | 'ClusterUsage',
  record: DeletionRecord,
): Promise<boolean> {
  const crd = await view.get(CRDS, { name: `${RULE_RESOURCES[kind].plural}.${GROUP}` }, { metadataOnly: true });
  return !crd || isTerminating(crd) || Date.parse(crd.metadata.creationTimestamp ?? '') > Date.parse(record.at);
}
