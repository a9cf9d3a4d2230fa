# Open Cluster Management, on a managed cluster: deleting a Klusterlet deletes its agent namespace, spec.namespace.
# If Kubehold itself runs there, it releases the Klusterlet first and deletes the namespace last.
#
# The finalizer, operator.open-cluster-management.io/klusterlet-cleanup, is OCM's. Kubehold releases it after deleting
# that namespace and nothing else, so the CRDs, cluster roles and add-on namespace that OCM's operator would remove
# may stay. Use it where that operator does not do the cleanup. Removing the preset leaves the finalizer on.
#
# Klusterlets in the hosted modes are left alone: their spec.namespace is on another cluster.
# Only a namespace named open-cluster-management-* is deleted, but the role can delete any.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubehold-ocm-klusterlet
  labels:
    kubehold.io/aggregate-to-kubehold: 'true'
rules:
  - apiGroups: [operator.open-cluster-management.io]
    resources: [klusterlets]
    verbs: [get, list, watch, patch]
  # RBAC cannot limit this to a prefix. The policy does, as OCM's own schema does.
  - apiGroups: ['']
    resources: [namespaces]
    verbs: [get, list, watch, delete]
---
apiVersion: kubehold.io/v1alpha1
kind: FinalizerPolicy
metadata:
  name: ocm-klusterlet
spec:
  target:
    apiVersion: operator.open-cluster-management.io/v1
    kind: Klusterlet
    when: object.?spec.?deployOption.?mode.orValue('') in ['', 'Default', 'Singleton']
  finalizer: operator.open-cluster-management.io/klusterlet-cleanup
  retain: true
  cleanup:
    - apiVersion: v1
      kind: Namespace
      when: object.metadata.name.startsWith('open-cluster-management-')
      paths: [metadata.name]
      targetExpression: >-
        object.?spec.?namespace.orValue('') == '' ? 'open-cluster-management-agent' : object.spec.namespace
      action: Delete
