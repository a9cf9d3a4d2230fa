# Antrea Multi-cluster, v1.8 to v1.12: a ClusterClaim stays while a ClusterSet in its namespace refers to its value.
# A refused deletion is finished once the ClusterSet is gone.
# A ValidatingAdmissionPolicy also allows only the names id.k8s.io and clusterset.k8s.io, and keeps `value` as it is.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubehold-antrea-clusterclaim
  labels:
    kubehold.io/aggregate-to-kubehold: 'true'
rules:
  - apiGroups: [multicluster.crd.antrea.io]
    resources: [clustersets]
    verbs: [get, list, watch]
  # patch records a refused deletion; delete replays it.
  - apiGroups: [multicluster.crd.antrea.io]
    resources: [clusterclaims]
    verbs: [get, list, watch, patch, delete]
---
apiVersion: kubehold.io/v1alpha1
kind: DeletionPolicy
metadata:
  name: antrea-clusterclaim
spec:
  target:
    apiVersion: multicluster.crd.antrea.io/v1alpha2
    kind: ClusterClaim
  referencedBy:
    - apiVersion: multicluster.crd.antrea.io/v1alpha1
      kind: ClusterSet
      paths: [metadata.name, 'spec.leaders[*].clusterID', 'spec.members[*].clusterID']
      targetPath: value
  reason: Delete the ClusterSet first.
  replay: {}
---
# The API server checks these two rules by itself. Without the second, editing `value` would free a held claim.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: kubehold-antrea-clusterclaim
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [multicluster.crd.antrea.io]
        apiVersions: [v1alpha2]
        resources: [clusterclaims]
        operations: [CREATE, UPDATE]
  validations:
    # On creation only: a claim that already has another name must still be able to lose its finalizers.
    - expression: "oldObject != null || object.metadata.name in ['id.k8s.io', 'clusterset.k8s.io']"
      message: a ClusterClaim must be named id.k8s.io or clusterset.k8s.io
      reason: Forbidden
    - expression: "oldObject == null || object.?value.orValue('') == oldObject.?value.orValue('')"
      message: the value of a ClusterClaim cannot be changed
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: kubehold-antrea-clusterclaim
spec:
  policyName: kubehold-antrea-clusterclaim
  validationActions: [Deny]
