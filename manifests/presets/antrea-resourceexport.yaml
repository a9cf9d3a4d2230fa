# Antrea Multi-cluster: a ResourceExport that carries a ClusterNetworkPolicy gets Antrea's finalizer when it is created.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubehold-antrea-resourceexport
  labels:
    kubehold.io/aggregate-to-kubehold: 'true'
rules:
  - apiGroups: [multicluster.crd.antrea.io]
    resources: [resourceexports]
    verbs: [get, list, watch, patch]
---
apiVersion: kubehold.io/v1alpha1
kind: FinalizerPolicy
metadata:
  name: antrea-resourceexport
spec:
  target:
    apiVersion: multicluster.crd.antrea.io/v1alpha1
    kind: ResourceExport
    when: has(object.spec) && has(object.spec.clusterNetworkPolicy)
  finalizer: resourceexport.antrea.io/finalizer
