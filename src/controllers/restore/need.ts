import type { PendingRestore } from '../../decisions/pending-restore.ts';
import { allHolds } from '../../holds/find.ts';
import { denies, isNothing, type Finding, type HoldingRule } from '../../holds/hold.ts';
import { outlookOf } from '../../holds/leaving.ts';
import { isTerminating, type KubeObject } from '../../kube/objects.ts';
import { NAMESPACES } from '../../kube/resources.ts';
import type { Snapshot } from '../../views/snapshot.ts';

export interface Needed {
  /** `in doubt`: no holder is known to stay, but a rule could not be evaluated. */
  readonly is: 'for good' | 'for a rollout' | 'in doubt';
  readonly finding: Finding;
}

/** Whether a deleted object is to be created again. */
type Need = Needed | { readonly is: 'namespace gone' | 'none' };

/** Asks, of the policies that let the object go, what would hold it if it were there. */
export async function needFor(snapshot: Snapshot, copy: KubeObject, restore: PendingRestore): Promise<Need> {
  const { namespace: name } = copy.metadata;
  if (name) {
    const namespace = await snapshot.view.get(NAMESPACES, { name }, { metadataOnly: true });
    if (!namespace || isTerminating(namespace) || namespace.metadata.uid !== restore.namespaceUid)
      return { is: 'namespace gone' };
  }
  // Of two deletions at once, the later may have found the object terminating.
  const subject = { object: { ...copy, metadata: { ...copy.metadata, deletionTimestamp: undefined } }, whole: true };
  const counts = (rule: HoldingRule): boolean => denies(rule) && restore.rules.includes(rule.identity.uid);
  const finding = await allHolds(snapshot, subject, counts);
  if (isNothing(finding)) return { is: 'none' };
  const outlook = await outlookOf(snapshot, subject, finding.holds);
  if (outlook.is === 'staying') return { is: 'for good', finding };
  if (finding.doubts.length > 0) return { is: 'in doubt', finding };
  return outlook.is === 'superseded' ? { is: 'for a rollout', finding } : { is: 'none' };
}
