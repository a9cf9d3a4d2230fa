import { finalizersCarried } from '../../cleanup/steps.ts';
import { annotationPatch } from '../../kube/annotation-patch.ts';
import { unless } from '../../kube/errors.ts';
import { finalizerPatch } from '../../kube/finalizer-patch.ts';
import { describeObject, identityOf, isTerminating, kindKey, type Resource } from '../../kube/objects.ts';
import type { Rule } from '../../policy/compile.ts';
import { claimOfBroken, type FinalizerClaim } from '../../policy/finalizer-rule.ts';
import { isSameGeneration } from '../../policy/rule.ts';
import { asTarget, snapshotOf, type Snapshot, type Subject } from '../../views/snapshot.ts';
import type { ControllerContext } from '../context.ts';

/** Undefined for any rule but a FinalizerPolicy. */
export function claimOf(rule: Rule): FinalizerClaim | undefined {
  if (rule.type === 'finalizer') return rule;
  return rule.identity.kind === 'FinalizerPolicy' ? claimOfBroken(rule) : undefined;
}

/**
 * Takes an owned finalizer off without cleanup, because the policy is being deleted or the object, as just read, does
 * not match it. False if the stored policy is no longer `rule`. Throws 422 if the object has changed.
 */
export async function disown(
  context: ControllerContext,
  rule: Rule,
  resource: Resource,
  subject: Subject,
): Promise<boolean> {
  const { cluster, client, boundaries, audit, events } = context;
  const { object } = subject;
  const claim = claimOf(rule);
  const carried = claim?.owned ? finalizersCarried(claim, object) : [];
  if (!claim || carried.length === 0) return true;
  const rules = await cluster.rules.current();
  if (!isSameGeneration(rules.get(rule.identity.uid), rule) || rules.conflicts.has(rule.identity.uid)) return false;
  const theirs = await claimedByOthers(snapshotOf(boundaries, rules, cluster.live()), rule, subject);
  const names = carried.filter((name) => !theirs.includes(name));
  if (names.length === 0) return true;

  const isPolicyGoing = isTerminating(rule.object);
  // Any write may make it match again, and it may then be deleted before this patch arrives.
  const unchanged = { op: 'test', path: '/metadata/resourceVersion', value: object.metadata.resourceVersion } as const;
  const note = claim.nameAnnotation ? annotationPatch(object, { [claim.nameAnnotation]: undefined }) : [];
  const patch = [...(isPolicyGoing ? [] : [unchanged]), ...finalizerPatch(object, { remove: names }), ...note];
  if (!(await unless([404], client.jsonPatch(resource, object.metadata, patch)))) return true;

  const identity = identityOf(object);
  const cause = isPolicyGoing ? `${rule.title} is being deleted` : `it does not match ${rule.title}`;
  audit.info(
    { audit: 'cleanup', outcome: 'disowned', object: identity, policy: rule.identity.name, finalizers: names, cause },
    `finalizer taken off ${describeObject(identity)} without cleanup`,
  );
  if (isTerminating(object))
    events.emit(identity, 'Warning', 'CleanupSkipped', `Released without cleanup, because ${cause}.`);
  return true;
}

/** The finalizers on the object that another policy wants there, or may. */
export async function claimedByOthers({ rules, view }: Snapshot, rule: Rule, subject: Subject): Promise<string[]> {
  const names: string[] = [];
  for (const other of rules.all) {
    const claim = other.identity.uid === rule.identity.uid ? undefined : claimOf(other);
    if (!claim || kindKey(claim.target) !== kindKey(subject.object) || isTerminating(other.object)) continue;
    // The loser of a conflict has no say, until the winner goes and it takes over.
    if (rules.conflicts.has(other.identity.uid) && !isTerminating(rule.object)) continue;
    const target =
      other.type === 'finalizer' ? await asTarget(view, other, subject).catch(() => subject.object) : subject.object;
    if (target) names.push(...finalizersCarried(claim, target));
  }
  return names;
}
