# Generated from scripts/presets by `npm run manifests`. Do not edit.
#
# Flux: a source stays while a Kustomization or a HelmRelease in any namespace reads it. The Secrets, ConfigMaps and
# ServiceAccounts that these name are put back.
# The role can read, create, change and delete every Secret, ConfigMap and ServiceAccount.
#
# docs/presets.md has the details.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubehold-flux
  labels:
    kubehold.io/aggregate-to-kubehold: "true"
rules:
  - apiGroups:
      - source.toolkit.fluxcd.io
    resources:
      - gitrepositories
      - helmcharts
      - ocirepositories
      - buckets
      - helmrepositories
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - kustomize.toolkit.fluxcd.io
    resources:
      - kustomizations
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - helm.toolkit.fluxcd.io
    resources:
      - helmreleases
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - secrets
      - configmaps
      - serviceaccounts
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - secrets
      - configmaps
      - serviceaccounts
    verbs:
      - create
      - patch
      - delete
---
apiVersion: kubehold.io/v1alpha1
kind: DeletionPolicy
metadata:
  name: flux-gitrepositories
  annotations:
    kubehold.io/wait-for-crds: "true"
spec:
  waitForHolders: true
  target:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: GitRepository
  referencedBy:
    - apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      when: "!has(object.metadata.deletionTimestamp)"
      paths:
        - spec.sourceRef
      scope: Cluster
      ifServed: true
    - apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      when: "!has(object.metadata.deletionTimestamp)"
      paths:
        - spec.chart.spec.sourceRef
      scope: Cluster
      ifServed: true
    - apiVersion: source.toolkit.fluxcd.io/v1
      kind: HelmChart
      when: "!has(object.metadata.deletionTimestamp)"
      selector:
        matchExpressions:
          - key: helm.toolkit.fluxcd.io/name
            operator: DoesNotExist
      paths:
        - spec.sourceRef
      ifServed: true
    - apiVersion: source.toolkit.fluxcd.io/v1
      kind: GitRepository
      when: "!has(object.metadata.deletionTimestamp)"
      paths:
        - spec.include[*].repository
      ifServed: true
---
apiVersion: kubehold.io/v1alpha1
kind: DeletionPolicy
metadata:
  name: flux-ocirepositories
  annotations:
    kubehold.io/wait-for-crds: "true"
spec:
  waitForHolders: true
  target:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: OCIRepository
  referencedBy:
    - apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      when: "!has(object.metadata.deletionTimestamp)"
      paths:
        - spec.sourceRef
      scope: Cluster
      ifServed: true
    - apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      when: "!has(object.metadata.deletionTimestamp)"
      paths:
        - spec.chartRef
      scope: Cluster
      ifServed: true
---
apiVersion: kubehold.io/v1alpha1
kind: DeletionPolicy
metadata:
  name: flux-buckets
  annotations:
    kubehold.io/wait-for-crds: "true"
spec:
  waitForHolders: true
  target:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: Bucket
  referencedBy:
    - apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      when: "!has(object.metadata.deletionTimestamp)"
      paths:
        - spec.sourceRef
      scope: Cluster
      ifServed: true
    - apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      when: "!has(object.metadata.deletionTimestamp)"
      paths:
        - spec.chart.spec.sourceRef
      scope: Cluster
      ifServed: true
    - apiVersion: source.toolkit.fluxcd.io/v1
      kind: HelmChart
      when: "!has(object.metadata.deletionTimestamp)"
      selector:
        matchExpressions:
          - key: helm.toolkit.fluxcd.io/name
            operator: DoesNotExist
      paths:
        - spec.sourceRef
      ifServed: true
---
apiVersion: kubehold.io/v1alpha1
kind: DeletionPolicy
metadata:
  name: flux-helmrepositories
  annotations:
    kubehold.io/wait-for-crds: "true"
spec:
  waitForHolders: true
  target:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: HelmRepository
  referencedBy:
    - apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      when: "!has(object.metadata.deletionTimestamp)"
      paths:
        - spec.chart.spec.sourceRef
      scope: Cluster
      ifServed: true
    - apiVersion: source.toolkit.fluxcd.io/v1
      kind: HelmChart
      when: "!has(object.metadata.deletionTimestamp)"
      selector:
        matchExpressions:
          - key: helm.toolkit.fluxcd.io/name
            operator: DoesNotExist
      paths:
        - spec.sourceRef
      ifServed: true
---
apiVersion: kubehold.io/v1alpha1
kind: DeletionPolicy
metadata:
  name: flux-helmcharts
  annotations:
    kubehold.io/wait-for-crds: "true"
spec:
  waitForHolders: true
  target:
    apiVersion: source.toolkit.fluxcd.io/v1
    kind: HelmChart
    selector:
      matchExpressions:
        - key: helm.toolkit.fluxcd.io/name
          operator: DoesNotExist
  referencedBy:
    - apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      when: "!has(object.metadata.deletionTimestamp)"
      paths:
        - spec.chartRef
      scope: Cluster
      ifServed: true
---
apiVersion: kubehold.io/v1alpha1
kind: DeletionPolicy
metadata:
  name: flux-secrets
  annotations:
    kubehold.io/wait-for-crds: "true"
spec:
  enforcement: Restore
  failurePolicy: Ignore
  target:
    apiVersion: v1
    kind: Secret
    selector:
      matchExpressions:
        - key: owner
          operator: NotIn
          values:
            - helm
  referencedBy:
    - apiVersion: source.toolkit.fluxcd.io/v1
      kind: GitRepository
      paths:
        - spec.secretRef
        - spec.proxySecretRef
        - spec.verify.secretRef
      ifServed: true
    - apiVersion: source.toolkit.fluxcd.io/v1
      kind: OCIRepository
      paths:
        - spec.secretRef
        - spec.certSecretRef
        - spec.proxySecretRef
        - spec.verify.secretRef
        - spec.verify.trustedRootSecretRef
      ifServed: true
    - apiVersion: source.toolkit.fluxcd.io/v1
      kind: Bucket
      paths:
        - spec.secretRef
        - spec.certSecretRef
        - spec.proxySecretRef
        - spec.sts.secretRef
        - spec.sts.certSecretRef
      ifServed: true
    - apiVersion: source.toolkit.fluxcd.io/v1
      kind: HelmRepository
      paths:
        - spec.secretRef
        - spec.certSecretRef
      ifServed: true
    - apiVersion: source.toolkit.fluxcd.io/v1
      kind: HelmChart
      paths:
        - spec.verify.secretRef
      ifServed: true
    - apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      paths:
        - spec.decryption.secretRef
        - spec.kubeConfig.secretRef
      ifServed: true
    - apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      paths:
        - spec.kubeConfig.secretRef
      ifServed: true
    - apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      when: "!has(object.metadata.deletionTimestamp)"
      paths:
        - spec.postBuild.substituteFrom[*]
      ifServed: true
    - apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      when: "!has(object.metadata.deletionTimestamp)"
      paths:
        - spec.valuesFrom[*]
      ifServed: true
---
apiVersion: kubehold.io/v1alpha1
kind: DeletionPolicy
metadata:
  name: flux-configmaps
  annotations:
    kubehold.io/wait-for-crds: "true"
spec:
  enforcement: Restore
  failurePolicy: Ignore
  target:
    apiVersion: v1
    kind: ConfigMap
    selector:
      matchExpressions:
        - key: owner
          operator: NotIn
          values:
            - helm
  referencedBy:
    - apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      paths:
        - spec.kubeConfig.configMapRef
      ifServed: true
    - apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      paths:
        - spec.kubeConfig.configMapRef
      ifServed: true
    - apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      when: "!has(object.metadata.deletionTimestamp)"
      paths:
        - spec.postBuild.substituteFrom[*]
      ifServed: true
    - apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      when: "!has(object.metadata.deletionTimestamp)"
      paths:
        - spec.valuesFrom[*]
      ifServed: true
---
apiVersion: kubehold.io/v1alpha1
kind: DeletionPolicy
metadata:
  name: flux-serviceaccounts
  annotations:
    kubehold.io/wait-for-crds: "true"
spec:
  enforcement: Restore
  failurePolicy: Ignore
  target:
    apiVersion: v1
    kind: ServiceAccount
  referencedBy:
    - apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      when: "!has(object.spec.kubeConfig)"
      paths:
        - spec.serviceAccountName
      ifServed: true
    - apiVersion: helm.toolkit.fluxcd.io/v2
      kind: HelmRelease
      when: "!has(object.spec.kubeConfig)"
      paths:
        - spec.serviceAccountName
      ifServed: true
    - apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      paths:
        - spec.decryption.serviceAccountName
      ifServed: true
    - apiVersion: source.toolkit.fluxcd.io/v1
      kind: GitRepository
      paths:
        - spec.serviceAccountName
      ifServed: true
    - apiVersion: source.toolkit.fluxcd.io/v1
      kind: OCIRepository
      paths:
        - spec.serviceAccountName
      ifServed: true
    - apiVersion: source.toolkit.fluxcd.io/v1
      kind: Bucket
      paths:
        - spec.serviceAccountName
      ifServed: true
