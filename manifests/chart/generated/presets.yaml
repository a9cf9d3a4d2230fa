# Generated from manifests/presets by `npm run manifests`. Do not edit.
antrea-clusterclaim:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-antrea-clusterclaim
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - multicluster.crd.antrea.io
        resources:
          - clustersets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - multicluster.crd.antrea.io
        resources:
          - clusterclaims
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
  - apiVersion: kubehold.io/v1alpha1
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
          paths:
            - metadata.name
            - spec.leaders[*].clusterID
            - spec.members[*].clusterID
          targetPath: value
      reason: Delete the ClusterSet first.
      replay: {}
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata:
      name: kubehold-antrea-clusterclaim
    spec:
      failurePolicy: Fail
      matchConstraints:
        resourceRules:
          - apiGroups:
              - multicluster.crd.antrea.io
            apiVersions:
              - v1alpha2
            resources:
              - clusterclaims
            operations:
              - CREATE
              - UPDATE
      validations:
        - expression: oldObject != null || object.metadata.name in ['id.k8s.io', 'clusterset.k8s.io']
          message: a ClusterClaim must be named id.k8s.io or clusterset.k8s.io
          reason: Forbidden
        - expression: oldObject == null || object.?value.orValue('') == oldObject.?value.orValue('')
          message: the value of a ClusterClaim cannot be changed
          reason: Forbidden
  - apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata:
      name: kubehold-antrea-clusterclaim
    spec:
      policyName: kubehold-antrea-clusterclaim
      validationActions:
        - Deny
antrea-members:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-antrea-members
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - multicluster.crd.antrea.io
        resources:
          - memberclusterannounces
        verbs:
          - get
          - list
          - watch
          - patch
      - apiGroups:
          - multicluster.crd.antrea.io
        resources:
          - clustersets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - multicluster.crd.antrea.io
        resources:
          - clustersets/status
        verbs:
          - patch
  - apiVersion: kubehold.io/v1alpha1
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
  - apiVersion: kubehold.io/v1alpha1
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
          paths:
            - metadata.namespace
          targetPath: metadata.namespace
      reason: Have every member leave the ClusterSet first.
antrea-resourceexport:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-antrea-resourceexport
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - multicluster.crd.antrea.io
        resources:
          - resourceexports
        verbs:
          - get
          - list
          - watch
          - patch
      - apiGroups:
          - multicluster.crd.antrea.io
        resources:
          - resourceimports
        verbs:
          - get
          - list
          - watch
          - delete
  - apiVersion: kubehold.io/v1alpha1
    kind: FinalizerPolicy
    metadata:
      name: antrea-resourceexport
    spec:
      target:
        apiVersion: multicluster.crd.antrea.io/v1alpha1
        kind: ResourceExport
        when: has(object.spec) && has(object.spec.clusterNetworkPolicy)
      finalizer: resourceexport.antrea.io/finalizer
      replaces:
        - resourceexport.finalizers.antrea.io
      retain: true
      cleanup:
        - apiVersion: multicluster.crd.antrea.io/v1alpha1
          kind: ResourceImport
          action: Delete
          expression: "[object.metadata.name, object.?spec.?namespace.orValue(''), object.?spec.?name.orValue(''),
            object.?spec.?kind.orValue('')].join('/')"
          targetExpression: "cel.bind(ns, object.spec.?namespace.orValue(''), cel.bind(name, object.spec.?name.orValue(''),
            cel.bind(kind, object.spec.?kind.orValue(''), name == '' || kind == '' ? '' : [(ns == '' ? '' : ns + '-') +
            name + '-' + kind.lowerAscii(), ns, name, kind].join('/'))))"
karmada:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-karmada
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - work.karmada.io
        resources:
          - resourcebindings
          - clusterresourcebindings
        verbs:
          - get
          - list
          - watch
          - patch
      - apiGroups:
          - work.karmada.io
        resources:
          - works
        verbs:
          - get
          - list
          - watch
          - delete
  - apiVersion: kubehold.io/v1alpha1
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
          paths:
            - metadata.labels['resourcebinding.karmada.io/permanent-id']
          targetPath: metadata.labels['resourcebinding.karmada.io/permanent-id']
          scope: Cluster
          action: Delete
  - apiVersion: kubehold.io/v1alpha1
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
          paths:
            - metadata.labels['clusterresourcebinding.karmada.io/permanent-id']
          targetPath: metadata.labels['clusterresourcebinding.karmada.io/permanent-id']
          scope: Cluster
          action: Delete
ocm-klusterlet:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-ocm-klusterlet
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - operator.open-cluster-management.io
        resources:
          - klusterlets
        verbs:
          - get
          - list
          - watch
          - patch
      - apiGroups:
          - ""
        resources:
          - namespaces
        verbs:
          - get
          - list
          - watch
          - delete
  - apiVersion: kubehold.io/v1alpha1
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
          paths:
            - metadata.name
          targetExpression: "object.?spec.?namespace.orValue('') == '' ? 'open-cluster-management-agent' : object.spec.namespace"
          action: Delete
