import {
  APPROVE_ANNOTATION,
  BLOCKED_LABEL,
  CLUSTER_USAGES,
  RECORD_ANNOTATION,
  USAGE_FINALIZER,
  USAGES,
} from '../../api/names.ts';
import { approvalsNeeded } from '../../decisions/approvals.ts';
import { isTerminating, versionOf } from '../../kube/objects.ts';
import { CRDS, NAMESPACES } from '../../kube/resources.ts';
import type { FinalizerRule } from '../../policy/finalizer-rule.ts';
import { combined, NOT_TERMINATING, ruleFor, without, WRITES, type Hook, type Registered } from './webhooks.ts';

/** Each gives a rule's hook for one job, if the rule needs that. */
const HOOKS = [finalizerHook, queuedHook, approvalHook];

export function mutatingHooks(registered: readonly Registered[], excluded: ReadonlySet<string>): Hook[] {
  const usages: Hook = {
    name: 'usages',
    scope: 'enforce',
    // The controller adds the finalizer too, before the Usage is Ready.
    failurePolicy: 'Ignore',
    rules: [ruleFor(USAGES, WRITES), ruleFor(CLUSTER_USAGES, WRITES)],
    condition: lacksFinalizer({ fixedName: USAGE_FINALIZER, replaces: [] }),
  };
  return combined([...HOOKS.flatMap((hookFor) => registered.flatMap((each) => hookFor(each, excluded) ?? [])), usages]);
}

function finalizerHook({ rule, enforced }: Registered, excluded: ReadonlySet<string>): Hook | undefined {
  if (rule.type !== 'finalizer' || isTerminating(rule.object)) return undefined;
  return {
    name: 'finalizers',
    version: rule.metadataOnly ? undefined : versionOf(enforced.apiVersion),
    // Under Ignore, a review that cannot be dealt with must not fail the write.
    scope: rule.failurePolicy === 'Ignore' ? 'report' : 'enforce',
    failurePolicy: rule.failurePolicy,
    rules: [ruleFor(enforced, WRITES)],
    namespaceSelector: without(excluded, enforced.namespaceSelector),
    objectSelector: enforced.selector,
    condition: lacksFinalizer(rule),
  };
}

/** What takes a target along is overridden in its place, and so is approved in its place too. */
function approvalHook({ rule, enforced, owners = [] }: Registered, excluded: ReadonlySet<string>): Hook | undefined {
  if (approvalsNeeded(rule) === 0) return undefined;
  const key = JSON.stringify(APPROVE_ANNOTATION);
  const carries = (object: string): string =>
    `has(${object}.metadata.annotations) && ${key} in ${object}.metadata.annotations`;
  const isUnchanged = `${carries('oldObject')} && oldObject.metadata.annotations[${key}] == object.metadata.annotations[${key}]`;
  return {
    name: 'approvals',
    scope: 'enforce',
    failurePolicy: 'Fail',
    rules: [enforced, ...owners, NAMESPACES, CRDS].map((resource) => ruleFor(resource, ['UPDATE'])),
    namespaceSelector: without(excluded),
    condition: `${carries('object')} && !(${isUnchanged})`,
  };
}

/**
 * Sees that a queued object is wanted again. It fails closed, or an update during an outage would go unseen. An update
 * that takes the record off is not sent here, so cancelling always works. What `Restore` queues shows such an update by
 * itself, so there the policy chooses.
 */
function queuedHook({ rule, enforced }: Registered, excluded: ReadonlySet<string>): Hook | undefined {
  if (!('replay' in rule && rule.replay)) return undefined;
  const carriesRecord = (object: string): string =>
    `'${BLOCKED_LABEL}' in ${object}.metadata.?labels.orValue({}) && '${RECORD_ANNOTATION}' in ${object}.metadata.?annotations.orValue({})`;
  return {
    name: 'queued',
    scope: 'queued',
    failurePolicy: rule.type === 'deletion' && rule.enforcement === 'Restore' ? rule.failurePolicy : 'Fail',
    rules: [ruleFor(enforced, ['UPDATE'])],
    namespaceSelector: without(excluded),
    objectSelector: { matchLabels: { [BLOCKED_LABEL]: 'true' } },
    condition: `${NOT_TERMINATING} && ${carriesRecord('oldObject')} && ${carriesRecord('object')}`,
  };
}

/** A name that depends on the object cannot be looked for here. It can only be lost by a write to the list, though. */
function lacksFinalizer({ fixedName, replaces }: Pick<FinalizerRule, 'fixedName' | 'replaces'>): string {
  const list = 'object.metadata.finalizers';
  const reasons = [
    `!has(${list})`,
    fixedName === undefined
      ? `request.operation == 'CREATE' || !has(oldObject.metadata.finalizers) || oldObject.metadata.finalizers != ${list}`
      : `!${list}.exists_one(f, f == ${JSON.stringify(fixedName)})`,
    ...(replaces.length > 0 ? [`${list}.exists(f, f in ${JSON.stringify(replaces)})`] : []),
  ];
  return `!has(object.metadata.deletionTimestamp) && (${reasons.join(' || ')})`;
}
