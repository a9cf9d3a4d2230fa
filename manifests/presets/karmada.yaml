# Karmada, on its control plane: the Works of a ResourceBinding or ClusterResourceBinding are deleted, in whichever
# execution namespace they are, before the binding goes.
#
# The finalizers, karmada.io/binding-controller and karmada.io/cluster-resource-binding-controller, are Karmada's.
# Kubehold releases them once the Works are gone. Karmada's own controllers, where they run, do not wait that long.
# A Work's finalizer is left to Karmada. Removing the preset leaves the finalizers on.
#
# Assumes a release that labels bindings and Works with a permanent ID. A binding without one is taken to have no Works.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubehold-karmada
  labels:
    kubehold.io/aggregate-to-kubehold: 'true'
rules:
  - apiGroups: [work.karmada.io]
    resources: [resourcebindings, clusterresourcebindings]
    verbs: [get, list, watch, patch]
  - apiGroups: [work.karmada.io]
    resources: [works]
    verbs: [get, list, watch, delete]
---
apiVersion: kubehold.io/v1alpha1
kind: FinalizerPolicy
metadata:
  name: karmada-resourcebinding
spec:
  target:
    apiVersion: work.karmada.io/v1alpha2
    kind: ResourceBinding
  finalizer: karmada.io/binding-controller
  retain: true
  cleanup:
    - apiVersion: work.karmada.io/v1alpha1
      kind: Work
      paths: ["metadata.labels['resourcebinding.karmada.io/permanent-id']"]
      targetPath: metadata.labels['resourcebinding.karmada.io/permanent-id']
      scope: Cluster
      action: Delete
---
apiVersion: kubehold.io/v1alpha1
kind: FinalizerPolicy
metadata:
  name: karmada-clusterresourcebinding
spec:
  target:
    apiVersion: work.karmada.io/v1alpha2
    kind: ClusterResourceBinding
  finalizer: karmada.io/cluster-resource-binding-controller
  retain: true
  cleanup:
    - apiVersion: work.karmada.io/v1alpha1
      kind: Work
      paths: ["metadata.labels['clusterresourcebinding.karmada.io/permanent-id']"]
      targetPath: metadata.labels['clusterresourcebinding.karmada.io/permanent-id']
      scope: Cluster
      action: Delete
