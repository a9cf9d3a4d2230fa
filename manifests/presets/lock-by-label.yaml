# A Namespace, a CustomResourceDefinition or a PersistentVolumeClaim that is labelled kubehold.io/locked: "true" cannot be
# deleted, nor can a namespace with such a claim in it. Whoever may edit the object can take the label off:
# docs/protection.md shows how to pin it.
# The role only reads. Kubehold's own role already covers namespaces and CRDs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubehold-lock-by-label
  labels:
    kubehold.io/aggregate-to-kubehold: 'true'
rules:
  - apiGroups: ['']
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch]
---
apiVersion: kubehold.io/v1alpha1
kind: DeletionPolicy
metadata:
  name: lock-by-label-namespaces
spec:
  target:
    apiVersion: v1
    kind: Namespace
    selector:
      matchLabels:
        kubehold.io/locked: 'true'
  locked: true
  reason: Remove the label kubehold.io/locked first.
---
apiVersion: kubehold.io/v1alpha1
kind: DeletionPolicy
metadata:
  name: lock-by-label-crds
spec:
  target:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    selector:
      matchLabels:
        kubehold.io/locked: 'true'
  locked: true
  reason: Remove the label kubehold.io/locked first.
---
apiVersion: kubehold.io/v1alpha1
kind: DeletionPolicy
metadata:
  name: lock-by-label-claims
spec:
  target:
    apiVersion: v1
    kind: PersistentVolumeClaim
    selector:
      matchLabels:
        kubehold.io/locked: 'true'
  locked: true
  reason: Remove the label kubehold.io/locked first.
