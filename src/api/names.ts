import { resource } from '../kube/resources.ts';

export const GROUP = 'kubehold.io';
export const VERSION = 'v1alpha1';
export const API_VERSION = `${GROUP}/${VERSION}`;

export const DELETION_POLICIES = resource(API_VERSION, 'DeletionPolicy', 'deletionpolicies', 'Cluster');
export const FINALIZER_POLICIES = resource(API_VERSION, 'FinalizerPolicy', 'finalizerpolicies', 'Cluster');
export const USAGES = resource(API_VERSION, 'Usage', 'usages', 'Namespaced');
export const CLUSTER_USAGES = resource(API_VERSION, 'ClusterUsage', 'clusterusages', 'Cluster');
export const ARCHIVE_POLICIES = resource(API_VERSION, 'ArchivePolicy', 'archivepolicies', 'Cluster');
export const DELETION_BUDGETS = resource(API_VERSION, 'DeletionBudget', 'deletionbudgets', 'Cluster');

export const RULE_RESOURCES = {
  DeletionPolicy: DELETION_POLICIES,
  FinalizerPolicy: FINALIZER_POLICIES,
  Usage: USAGES,
  ClusterUsage: CLUSTER_USAGES,
  ArchivePolicy: ARCHIVE_POLICIES,
  DeletionBudget: DELETION_BUDGETS,
} as const;

export type RuleKind = keyof typeof RULE_RESOURCES;

export function isUsageKind(kind: string): kind is 'Usage' | 'ClusterUsage' {
  return kind === USAGES.kind || kind === CLUSTER_USAGES.kind;
}

export const BLOCKED_LABEL = `${GROUP}/deletion-blocked`;
export const RECORD_ANNOTATION = `${GROUP}/blocked-deletion`;
export const OVERRIDE_ANNOTATION = `${GROUP}/override`;
/** An approver's request, which the mutating webhook swaps for an entry in the next. */
export const APPROVE_ANNOTATION = `${GROUP}/approve`;
export const APPROVALS_ANNOTATION = `${GROUP}/approvals`;
/** On Kubehold's own namespace. */
export const FROZEN_ANNOTATION = `${GROUP}/frozen`;
/** On a policy whose kinds may be installed later, or never. Not in the spec, whose digest queued deletions depend on. */
export const WAIT_FOR_CRDS_ANNOTATION = `${GROUP}/wait-for-crds`;
/** On a rule: somebody has seen the aggregated API of its target call Kubehold. */
export const VERIFIED_ANNOTATION = `${GROUP}/admission-verified`;
/** On an object that Kubehold has restored by itself: how many times in a row. */
export const RESTORE_COUNT_ANNOTATION = `${GROUP}/restore-count`;
export const USAGE_FINALIZER = `${GROUP}/usage`;
/** On a FinalizerPolicy, until the finalizers that it owns are off their objects. */
export const POLICY_FINALIZER = `${GROUP}/policy`;
export const AGGREGATION_LABEL = `${GROUP}/aggregate-to-kubehold`;

/** The name of both webhook configurations, the aggregated ClusterRole, the Service and the Lease. */
export const INSTALLATION_NAME = 'kubehold';

export const DEFAULT_NAMESPACE = 'kubehold-system';
export const DEFAULT_EXCLUDED_NAMESPACES: readonly string[] = ['kube-system', 'kube-node-lease'];
