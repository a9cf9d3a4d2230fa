# Antrea Multi-cluster, on a leader cluster: a ClusterSet cannot be deleted while members still announce
# themselves, and each MemberClusterAnnounce carries its member's finalizer from the start.
#
# Assumes that the ClusterSet and MemberClusterAnnounce CRDs serve v1alpha1, as old and new releases do, and that a
# namespace has one ClusterSet.
#
# The finalizer, memberclusterannounce.finalizer.antrea.io/<clusterID>, is Antrea's. This preset only adds it.
# It is released by Antrea's leader controller or, in its place, by `kubehold serve --antrea-member-status`.
# With neither running, a deleted announce stays terminating. Removing the preset leaves the finalizers on.
#
# Under that flag, any change to an announce's fields, labels or annotations shows that its member is alive, except
# to Kubehold's own marks. The time in touch-ts is not read, so a member's clock may be wrong.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubehold-antrea-members
  labels:
    kubehold.io/aggregate-to-kubehold: 'true'
rules:
  - apiGroups: [multicluster.crd.antrea.io]
    resources: [memberclusterannounces]
    verbs: [get, list, watch, patch]
  - apiGroups: [multicluster.crd.antrea.io]
    resources: [clustersets]
    verbs: [get, list, watch]
  # Only for --antrea-member-status.
  - apiGroups: [multicluster.crd.antrea.io]
    resources: [clustersets/status]
    verbs: [patch]
---
apiVersion: kubehold.io/v1alpha1
kind: FinalizerPolicy
metadata:
  name: antrea-members
spec:
  target:
    apiVersion: multicluster.crd.antrea.io/v1alpha1
    kind: MemberClusterAnnounce
    when: has(object.clusterID) && object.clusterID != ''
  finalizerExpression: "'memberclusterannounce.finalizer.antrea.io/' + object.clusterID"
  retain: true
---
apiVersion: kubehold.io/v1alpha1
kind: DeletionPolicy
metadata:
  name: antrea-members
spec:
  target:
    apiVersion: multicluster.crd.antrea.io/v1alpha1
    kind: ClusterSet
  referencedBy:
    - apiVersion: multicluster.crd.antrea.io/v1alpha1
      kind: MemberClusterAnnounce
      paths: [metadata.namespace]
      targetPath: metadata.namespace
  reason: Have every member leave the ClusterSet first.
  # No replay, as in Antrea. Queueing writes to the ClusterSet, and where v1alpha2 is served, any write through
  # v1alpha1 erases spec.clusterID.
