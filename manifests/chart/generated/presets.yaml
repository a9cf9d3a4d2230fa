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
argo-cd:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-argo-cd
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - argoproj.io
        resources:
          - appprojects
          - applications
        verbs:
          - get
          - list
          - watch
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: argo-cd-appprojects
      annotations:
        kubehold.io/wait-for-crds: "true"
    spec:
      waitForHolders: true
      target:
        apiVersion: argoproj.io/v1alpha1
        kind: AppProject
      referencedBy:
        - apiVersion: argoproj.io/v1alpha1
          kind: Application
          expression: "cel.bind(project, object.spec.?project.orValue('') == '' ? 'default' : string(object.spec.project),
            object.?status.?controllerNamespace.orValue('') == '' ? dyn(project) : dyn({'name': project, 'namespace':
            object.status.controllerNamespace}))"
          scope: Cluster
          ifServed: true
cert-manager:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-cert-manager
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - cert-manager.io
        resources:
          - issuers
          - certificates
          - clusterissuers
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - networking.k8s.io
        resources:
          - ingresses
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - secrets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - secrets
        verbs:
          - create
          - patch
          - delete
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: cert-manager-issuers
      annotations:
        kubehold.io/wait-for-crds: "true"
    spec:
      waitForHolders: true
      target:
        apiVersion: cert-manager.io/v1
        kind: Issuer
      referencedBy:
        - apiVersion: cert-manager.io/v1
          kind: Certificate
          paths:
            - spec.issuerRef
          defaults:
            group: cert-manager.io
            kind: Issuer
          ifServed: true
        - apiVersion: networking.k8s.io/v1
          kind: Ingress
          expression: "{'name': object.metadata.?annotations[?'cert-manager.io/issuer'].orValue(''), 'kind':
            object.metadata.?annotations[?'cert-manager.io/issuer-kind'].orValue(''), 'group':
            object.metadata.?annotations[?'cert-manager.io/issuer-group'].orValue('')}"
          defaults:
            group: cert-manager.io
            kind: Issuer
          ifServed: true
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: cert-manager-clusterissuers
      annotations:
        kubehold.io/wait-for-crds: "true"
    spec:
      waitForHolders: true
      target:
        apiVersion: cert-manager.io/v1
        kind: ClusterIssuer
      referencedBy:
        - apiVersion: cert-manager.io/v1
          kind: Certificate
          paths:
            - spec.issuerRef
          defaults:
            group: cert-manager.io
            kind: Issuer
          ifServed: true
        - apiVersion: networking.k8s.io/v1
          kind: Ingress
          expression: "{'name': object.metadata.?annotations[?'cert-manager.io/issuer'].orValue(''), 'kind':
            object.metadata.?annotations[?'cert-manager.io/issuer-kind'].orValue(''), 'group':
            object.metadata.?annotations[?'cert-manager.io/issuer-group'].orValue('')}"
          defaults:
            group: cert-manager.io
            kind: Issuer
          ifServed: true
        - apiVersion: networking.k8s.io/v1
          kind: Ingress
          paths:
            - metadata.annotations['cert-manager.io/cluster-issuer']
          ifServed: true
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: cert-manager-secrets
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
        - apiVersion: cert-manager.io/v1
          kind: Issuer
          paths:
            - spec.ca.secretName
            - spec.acme.privateKeySecretRef
            - spec.acme.externalAccountBinding.keySecretRef
            - spec.acme.solvers[*].dns01.acmeDNS.accountSecretRef
            - spec.acme.solvers[*].dns01.akamai.accessTokenSecretRef
            - spec.acme.solvers[*].dns01.akamai.clientSecretSecretRef
            - spec.acme.solvers[*].dns01.akamai.clientTokenSecretRef
            - spec.acme.solvers[*].dns01.azureDNS.clientSecretSecretRef
            - spec.acme.solvers[*].dns01.cloudDNS.serviceAccountSecretRef
            - spec.acme.solvers[*].dns01.cloudflare.apiKeySecretRef
            - spec.acme.solvers[*].dns01.cloudflare.apiTokenSecretRef
            - spec.acme.solvers[*].dns01.digitalocean.tokenSecretRef
            - spec.acme.solvers[*].dns01.rfc2136.tsigSecretSecretRef
            - spec.acme.solvers[*].dns01.route53.accessKeyIDSecretRef
            - spec.acme.solvers[*].dns01.route53.secretAccessKeySecretRef
            - spec.vault.caBundleSecretRef
            - spec.vault.clientCertSecretRef
            - spec.vault.clientKeySecretRef
            - spec.vault.auth.appRole.secretRef
            - spec.vault.auth.clientCertificate.secretName
            - spec.vault.auth.kubernetes.secretRef
            - spec.vault.auth.tokenSecretRef
            - spec.venafi.cloud.apiTokenSecretRef
            - spec.venafi.ngts.credentialsRef
            - spec.venafi.tpp.caBundleSecretRef
            - spec.venafi.tpp.credentialsRef
            - spec.acme.solvers[*].http01.ingress.podTemplate.spec.imagePullSecrets[*]
            - spec.acme.solvers[*].http01.gatewayHTTPRoute.podTemplate.spec.imagePullSecrets[*]
          ifServed: true
        - apiVersion: cert-manager.io/v1
          kind: ClusterIssuer
          paths:
            - spec.ca.secretName
            - spec.acme.privateKeySecretRef
            - spec.acme.externalAccountBinding.keySecretRef
            - spec.acme.solvers[*].dns01.acmeDNS.accountSecretRef
            - spec.acme.solvers[*].dns01.akamai.accessTokenSecretRef
            - spec.acme.solvers[*].dns01.akamai.clientSecretSecretRef
            - spec.acme.solvers[*].dns01.akamai.clientTokenSecretRef
            - spec.acme.solvers[*].dns01.azureDNS.clientSecretSecretRef
            - spec.acme.solvers[*].dns01.cloudDNS.serviceAccountSecretRef
            - spec.acme.solvers[*].dns01.cloudflare.apiKeySecretRef
            - spec.acme.solvers[*].dns01.cloudflare.apiTokenSecretRef
            - spec.acme.solvers[*].dns01.digitalocean.tokenSecretRef
            - spec.acme.solvers[*].dns01.rfc2136.tsigSecretSecretRef
            - spec.acme.solvers[*].dns01.route53.accessKeyIDSecretRef
            - spec.acme.solvers[*].dns01.route53.secretAccessKeySecretRef
            - spec.vault.caBundleSecretRef
            - spec.vault.clientCertSecretRef
            - spec.vault.clientKeySecretRef
            - spec.vault.auth.appRole.secretRef
            - spec.vault.auth.clientCertificate.secretName
            - spec.vault.auth.kubernetes.secretRef
            - spec.vault.auth.tokenSecretRef
            - spec.venafi.cloud.apiTokenSecretRef
            - spec.venafi.ngts.credentialsRef
            - spec.venafi.tpp.caBundleSecretRef
            - spec.venafi.tpp.credentialsRef
          defaults:
            namespace: cert-manager
          ifServed: true
classes-in-use:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-classes-in-use
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - storage.k8s.io
        resources:
          - storageclasses
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - persistentvolumeclaims
          - persistentvolumes
          - pods
          - replicationcontrollers
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - apps
        resources:
          - replicasets
          - deployments
          - statefulsets
          - daemonsets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - batch
        resources:
          - jobs
          - cronjobs
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - networking.k8s.io
        resources:
          - ingressclasses
          - ingresses
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - scheduling.k8s.io
        resources:
          - priorityclasses
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - node.k8s.io
        resources:
          - runtimeclasses
        verbs:
          - get
          - list
          - watch
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: storageclasses-in-use
    spec:
      target:
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        when: "!('meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})) && !('helm.sh/hook' in
          object.metadata.?annotations.orValue({}))"
      referencedBy:
        - apiVersion: v1
          kind: PersistentVolumeClaim
          paths:
            - spec.storageClassName
            - metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: v1
          kind: PersistentVolume
          paths:
            - spec.storageClassName
            - metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: v1
          kind: ReplicationController
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: apps/v1
          kind: Deployment
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: apps/v1
          kind: StatefulSet
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
            - spec.volumeClaimTemplates[*].spec.storageClassName
            - spec.volumeClaimTemplates[*].metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: apps/v1
          kind: DaemonSet
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: batch/v1
          kind: Job
          when: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: batch/v1
          kind: CronJob
          paths:
            - spec.jobTemplate.spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.jobTemplate.spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: storageclasses-in-use-helm
    spec:
      enforcement: Warn
      target:
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        when: "'meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})"
      referencedBy:
        - apiVersion: v1
          kind: PersistentVolumeClaim
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.storageClassName
            - metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: v1
          kind: Pod
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false)) && !(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: v1
          kind: ReplicationController
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: apps/v1
          kind: Deployment
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: apps/v1
          kind: StatefulSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
            - spec.volumeClaimTemplates[*].spec.storageClassName
            - spec.volumeClaimTemplates[*].metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: apps/v1
          kind: DaemonSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: batch/v1
          kind: Job
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false)) && !object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete',
            'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: batch/v1
          kind: CronJob
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.jobTemplate.spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.jobTemplate.spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: ingressclasses-in-use
    spec:
      target:
        apiVersion: networking.k8s.io/v1
        kind: IngressClass
        when: "!('meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})) && !('helm.sh/hook' in
          object.metadata.?annotations.orValue({}))"
      referencedBy:
        - apiVersion: networking.k8s.io/v1
          kind: Ingress
          paths:
            - spec.ingressClassName
            - metadata.annotations['kubernetes.io/ingress.class']
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: ingressclasses-in-use-helm
    spec:
      enforcement: Warn
      target:
        apiVersion: networking.k8s.io/v1
        kind: IngressClass
        when: "'meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})"
      referencedBy:
        - apiVersion: networking.k8s.io/v1
          kind: Ingress
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.ingressClassName
            - metadata.annotations['kubernetes.io/ingress.class']
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: priorityclasses-in-use
    spec:
      target:
        apiVersion: scheduling.k8s.io/v1
        kind: PriorityClass
        when: "!('meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})) && !('helm.sh/hook' in
          object.metadata.?annotations.orValue({}))"
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.priorityClassName
        - apiVersion: v1
          kind: ReplicationController
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: apps/v1
          kind: Deployment
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: apps/v1
          kind: StatefulSet
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: apps/v1
          kind: DaemonSet
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: batch/v1
          kind: Job
          when: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: batch/v1
          kind: CronJob
          paths:
            - spec.jobTemplate.spec.template.spec.priorityClassName
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: priorityclasses-in-use-helm
    spec:
      enforcement: Warn
      target:
        apiVersion: scheduling.k8s.io/v1
        kind: PriorityClass
        when: "'meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})"
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false)) && !(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.priorityClassName
        - apiVersion: v1
          kind: ReplicationController
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: apps/v1
          kind: Deployment
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: apps/v1
          kind: StatefulSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: apps/v1
          kind: DaemonSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: batch/v1
          kind: Job
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false)) && !object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete',
            'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: batch/v1
          kind: CronJob
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.jobTemplate.spec.template.spec.priorityClassName
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: runtimeclasses-in-use
    spec:
      target:
        apiVersion: node.k8s.io/v1
        kind: RuntimeClass
        when: "!('meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})) && !('helm.sh/hook' in
          object.metadata.?annotations.orValue({}))"
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.runtimeClassName
        - apiVersion: v1
          kind: ReplicationController
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: apps/v1
          kind: Deployment
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: apps/v1
          kind: StatefulSet
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: apps/v1
          kind: DaemonSet
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: batch/v1
          kind: Job
          when: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: batch/v1
          kind: CronJob
          paths:
            - spec.jobTemplate.spec.template.spec.runtimeClassName
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: runtimeclasses-in-use-helm
    spec:
      enforcement: Warn
      target:
        apiVersion: node.k8s.io/v1
        kind: RuntimeClass
        when: "'meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})"
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false)) && !(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.runtimeClassName
        - apiVersion: v1
          kind: ReplicationController
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: apps/v1
          kind: Deployment
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: apps/v1
          kind: StatefulSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: apps/v1
          kind: DaemonSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: batch/v1
          kind: Job
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false)) && !object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete',
            'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: batch/v1
          kind: CronJob
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.jobTemplate.spec.template.spec.runtimeClassName
configmaps-in-use:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-configmaps-in-use
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - ""
        resources:
          - configmaps
          - pods
          - replicationcontrollers
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - apps
        resources:
          - replicasets
          - deployments
          - statefulsets
          - daemonsets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - batch
        resources:
          - jobs
          - cronjobs
        verbs:
          - get
          - list
          - watch
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: configmaps-in-use
    spec:
      target:
        apiVersion: v1
        kind: ConfigMap
        selector:
          matchExpressions:
            - key: owner
              operator: NotIn
              values:
                - helm
        when: object.metadata.name != 'kube-root-ca.crt' && !('meta.helm.sh/release-name' in
          object.metadata.?annotations.orValue({})) && !('helm.sh/hook' in object.metadata.?annotations.orValue({}))
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.containers[*].envFrom[*].configMapRef.name
            - spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.volumes[*].configMap.name
            - spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: v1
          kind: ReplicationController
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: apps/v1
          kind: Deployment
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: apps/v1
          kind: StatefulSet
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: apps/v1
          kind: DaemonSet
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: batch/v1
          kind: Job
          when: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: batch/v1
          kind: CronJob
          paths:
            - spec.jobTemplate.spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.jobTemplate.spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.jobTemplate.spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.jobTemplate.spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.jobTemplate.spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.jobTemplate.spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].configMap.name
            - spec.jobTemplate.spec.template.spec.volumes[*].projected.sources[*].configMap.name
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: configmaps-in-use-helm
    spec:
      enforcement: Warn
      target:
        apiVersion: v1
        kind: ConfigMap
        selector:
          matchExpressions:
            - key: owner
              operator: NotIn
              values:
                - helm
        when: object.metadata.name != 'kube-root-ca.crt' && 'meta.helm.sh/release-name' in
          object.metadata.?annotations.orValue({})
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false)) && !(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.containers[*].envFrom[*].configMapRef.name
            - spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.volumes[*].configMap.name
            - spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: v1
          kind: ReplicationController
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: apps/v1
          kind: Deployment
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: apps/v1
          kind: StatefulSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: apps/v1
          kind: DaemonSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: batch/v1
          kind: Job
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false)) && !object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete',
            'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: batch/v1
          kind: CronJob
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.jobTemplate.spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.jobTemplate.spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.jobTemplate.spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.jobTemplate.spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.jobTemplate.spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.jobTemplate.spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].configMap.name
            - spec.jobTemplate.spec.template.spec.volumes[*].projected.sources[*].configMap.name
flux:
  - apiVersion: rbac.authorization.k8s.io/v1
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
  - apiVersion: kubehold.io/v1alpha1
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
  - apiVersion: kubehold.io/v1alpha1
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
  - apiVersion: kubehold.io/v1alpha1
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
  - apiVersion: kubehold.io/v1alpha1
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
  - apiVersion: kubehold.io/v1alpha1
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
  - apiVersion: kubehold.io/v1alpha1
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
  - apiVersion: kubehold.io/v1alpha1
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
  - apiVersion: kubehold.io/v1alpha1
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
gateway-api:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-gateway-api
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - gateway.networking.k8s.io
        resources:
          - gatewayclasses
          - gateways
          - httproutes
          - grpcroutes
          - tlsroutes
          - tcproutes
          - udproutes
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - services
          - secrets
          - configmaps
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - secrets
          - configmaps
        verbs:
          - create
          - patch
          - delete
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: gateway-api-gatewayclasses
      annotations:
        kubehold.io/wait-for-crds: "true"
    spec:
      waitForHolders: true
      target:
        apiVersion: gateway.networking.k8s.io/v1
        kind: GatewayClass
      referencedBy:
        - apiVersion: gateway.networking.k8s.io/v1
          kind: Gateway
          paths:
            - spec.gatewayClassName
          ifServed: true
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: gateway-api-gateways
      annotations:
        kubehold.io/wait-for-crds: "true"
    spec:
      waitForHolders: true
      target:
        apiVersion: gateway.networking.k8s.io/v1
        kind: Gateway
      referencedBy:
        - apiVersion: gateway.networking.k8s.io/v1
          kind: HTTPRoute
          paths:
            - spec.parentRefs[*]
          defaults:
            group: gateway.networking.k8s.io
            kind: Gateway
          scope: Cluster
          ifServed: true
        - apiVersion: gateway.networking.k8s.io/v1
          kind: GRPCRoute
          paths:
            - spec.parentRefs[*]
          defaults:
            group: gateway.networking.k8s.io
            kind: Gateway
          scope: Cluster
          ifServed: true
        - apiVersion: gateway.networking.k8s.io/v1
          kind: TLSRoute
          paths:
            - spec.parentRefs[*]
          defaults:
            group: gateway.networking.k8s.io
            kind: Gateway
          scope: Cluster
          ifServed: true
        - apiVersion: gateway.networking.k8s.io/v1
          kind: TCPRoute
          paths:
            - spec.parentRefs[*]
          defaults:
            group: gateway.networking.k8s.io
            kind: Gateway
          scope: Cluster
          ifServed: true
        - apiVersion: gateway.networking.k8s.io/v1
          kind: UDPRoute
          paths:
            - spec.parentRefs[*]
          defaults:
            group: gateway.networking.k8s.io
            kind: Gateway
          scope: Cluster
          ifServed: true
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: gateway-api-services
      annotations:
        kubehold.io/wait-for-crds: "true"
    spec:
      waitForHolders: true
      target:
        apiVersion: v1
        kind: Service
        selector:
          matchExpressions:
            - key: acme.cert-manager.io/http01-solver
              operator: DoesNotExist
      referencedBy:
        - apiVersion: gateway.networking.k8s.io/v1
          kind: HTTPRoute
          paths:
            - spec.rules[*].backendRefs[*]
            - spec.rules[*].filters[*].requestMirror.backendRef
            - spec.rules[*].backendRefs[*].filters[*].requestMirror.backendRef
          defaults:
            group: ""
            kind: Service
          scope: Cluster
          ifServed: true
        - apiVersion: gateway.networking.k8s.io/v1
          kind: GRPCRoute
          paths:
            - spec.rules[*].backendRefs[*]
            - spec.rules[*].filters[*].requestMirror.backendRef
            - spec.rules[*].backendRefs[*].filters[*].requestMirror.backendRef
          defaults:
            group: ""
            kind: Service
          scope: Cluster
          ifServed: true
        - apiVersion: gateway.networking.k8s.io/v1
          kind: TLSRoute
          paths:
            - spec.rules[*].backendRefs[*]
          defaults:
            group: ""
            kind: Service
          scope: Cluster
          ifServed: true
        - apiVersion: gateway.networking.k8s.io/v1
          kind: TCPRoute
          paths:
            - spec.rules[*].backendRefs[*]
          defaults:
            group: ""
            kind: Service
          scope: Cluster
          ifServed: true
        - apiVersion: gateway.networking.k8s.io/v1
          kind: UDPRoute
          paths:
            - spec.rules[*].backendRefs[*]
          defaults:
            group: ""
            kind: Service
          scope: Cluster
          ifServed: true
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: gateway-api-secrets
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
        - apiVersion: gateway.networking.k8s.io/v1
          kind: Gateway
          paths:
            - spec.listeners[*].tls.certificateRefs[*]
            - spec.tls.backend.clientCertificateRef
            - spec.tls.frontend.default.validation.caCertificateRefs[*]
            - spec.tls.frontend.perPort[*].tls.validation.caCertificateRefs[*]
          defaults:
            group: ""
            kind: Secret
          scope: Cluster
          ifServed: true
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: gateway-api-configmaps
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
        - apiVersion: gateway.networking.k8s.io/v1
          kind: Gateway
          paths:
            - spec.tls.frontend.default.validation.caCertificateRefs[*]
            - spec.tls.frontend.perPort[*].tls.validation.caCertificateRefs[*]
          scope: Cluster
          ifServed: true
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
lock-by-label:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-lock-by-label
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - ""
        resources:
          - persistentvolumeclaims
        verbs:
          - get
          - list
          - watch
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: lock-by-label-namespaces
    spec:
      target:
        apiVersion: v1
        kind: Namespace
        selector:
          matchLabels:
            kubehold.io/locked: "true"
      locked: true
      reason: Remove the label kubehold.io/locked first.
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: lock-by-label-crds
    spec:
      target:
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        selector:
          matchLabels:
            kubehold.io/locked: "true"
      locked: true
      reason: Remove the label kubehold.io/locked first.
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: lock-by-label-claims
    spec:
      target:
        apiVersion: v1
        kind: PersistentVolumeClaim
        selector:
          matchLabels:
            kubehold.io/locked: "true"
      locked: true
      reason: Remove the label kubehold.io/locked first.
mass-deletion:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-mass-deletion
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - "*"
        resources:
          - "*"
        verbs:
          - list
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionBudget
    metadata:
      name: mass-deletion-namespaces
    spec:
      targets:
        - apiVersion: v1
          kind: Namespace
      max: 5
      within: 10m
      exempt:
        - kind: User
          name: system:kube-controller-manager
        - kind: ServiceAccount
          namespace: kube-system
          name: generic-garbage-collector
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionBudget
    metadata:
      name: mass-deletion-crds
    spec:
      targets:
        - apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
      max: 30
      within: 10m
      exempt:
        - kind: User
          name: system:kube-controller-manager
        - kind: ServiceAccount
          namespace: kube-system
          name: generic-garbage-collector
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionBudget
    metadata:
      name: mass-deletion-volumes
    spec:
      targets:
        - apiVersion: v1
          kind: PersistentVolumeClaim
        - apiVersion: v1
          kind: PersistentVolume
          when: "!(object.status.phase == 'Released' && object.spec.persistentVolumeReclaimPolicy == 'Delete')"
      max: 30
      within: 10m
      exempt:
        - kind: User
          name: system:kube-controller-manager
        - kind: ServiceAccount
          namespace: kube-system
          name: generic-garbage-collector
        - kind: ServiceAccount
          namespace: kube-system
          name: namespace-controller
        - kind: ServiceAccount
          namespace: kube-system
          name: persistent-volume-binder
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionBudget
    metadata:
      name: mass-deletion-workloads
    spec:
      targets:
        - apiVersion: apps/v1
          kind: Deployment
        - apiVersion: apps/v1
          kind: StatefulSet
        - apiVersion: apps/v1
          kind: DaemonSet
        - apiVersion: batch/v1
          kind: CronJob
      max: 100
      within: 10m
      exempt:
        - kind: User
          name: system:kube-controller-manager
        - kind: ServiceAccount
          namespace: kube-system
          name: generic-garbage-collector
        - kind: ServiceAccount
          namespace: kube-system
          name: namespace-controller
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: mass-deletion-crds
    spec:
      target:
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
      untilEmpty: true
      reason: Deleting a CRD deletes every object of its kind. Delete those first.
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
prometheus-operator:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-prometheus-operator
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - ""
        resources:
          - secrets
          - configmaps
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - monitoring.coreos.com
        resources:
          - prometheuses
          - alertmanagers
          - servicemonitors
          - podmonitors
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - secrets
          - configmaps
        verbs:
          - create
          - patch
          - delete
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: prometheus-operator-secrets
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
        - apiVersion: monitoring.coreos.com/v1
          kind: Prometheus
          paths:
            - spec.additionalScrapeConfigs
            - spec.additionalAlertManagerConfigs
            - spec.additionalAlertRelabelConfigs
            - spec.alerting.alertmanagers[*].authorization.credentials
            - spec.alerting.alertmanagers[*].basicAuth.username
            - spec.alerting.alertmanagers[*].basicAuth.password
            - spec.alerting.alertmanagers[*].tlsConfig.ca.secret
            - spec.alerting.alertmanagers[*].tlsConfig.cert.secret
            - spec.alerting.alertmanagers[*].tlsConfig.keySecret
            - spec.alerting.alertmanagers[*].sigv4.accessKey
            - spec.alerting.alertmanagers[*].sigv4.secretKey
            - spec.alerting.alertmanagers[*].proxyConnectHeader.*[*]
            - spec.apiserverConfig.authorization.credentials
            - spec.apiserverConfig.basicAuth.username
            - spec.apiserverConfig.basicAuth.password
            - spec.apiserverConfig.tlsConfig.ca.secret
            - spec.apiserverConfig.tlsConfig.cert.secret
            - spec.apiserverConfig.tlsConfig.keySecret
            - spec.apiserverConfig.proxyConnectHeader.*[*]
            - spec.remoteRead[*].authorization.credentials
            - spec.remoteRead[*].basicAuth.username
            - spec.remoteRead[*].basicAuth.password
            - spec.remoteRead[*].tlsConfig.ca.secret
            - spec.remoteRead[*].tlsConfig.cert.secret
            - spec.remoteRead[*].tlsConfig.keySecret
            - spec.remoteRead[*].oauth2.clientId.secret
            - spec.remoteRead[*].oauth2.clientSecret
            - spec.remoteRead[*].oauth2.proxyConnectHeader.*[*]
            - spec.remoteRead[*].oauth2.tlsConfig.ca.secret
            - spec.remoteRead[*].oauth2.tlsConfig.cert.secret
            - spec.remoteRead[*].oauth2.tlsConfig.keySecret
            - spec.remoteRead[*].proxyConnectHeader.*[*]
            - spec.remoteWrite[*].authorization.credentials
            - spec.remoteWrite[*].basicAuth.username
            - spec.remoteWrite[*].basicAuth.password
            - spec.remoteWrite[*].tlsConfig.ca.secret
            - spec.remoteWrite[*].tlsConfig.cert.secret
            - spec.remoteWrite[*].tlsConfig.keySecret
            - spec.remoteWrite[*].oauth2.clientId.secret
            - spec.remoteWrite[*].oauth2.clientSecret
            - spec.remoteWrite[*].oauth2.proxyConnectHeader.*[*]
            - spec.remoteWrite[*].oauth2.tlsConfig.ca.secret
            - spec.remoteWrite[*].oauth2.tlsConfig.cert.secret
            - spec.remoteWrite[*].oauth2.tlsConfig.keySecret
            - spec.remoteWrite[*].proxyConnectHeader.*[*]
            - spec.remoteWrite[*].sigv4.accessKey
            - spec.remoteWrite[*].sigv4.secretKey
            - spec.remoteWrite[*].azureAd.oauth.clientSecret
            - spec.scrapeClasses[*].authorization.credentials
            - spec.scrapeClasses[*].tlsConfig.ca.secret
            - spec.scrapeClasses[*].tlsConfig.cert.secret
            - spec.scrapeClasses[*].tlsConfig.keySecret
            - spec.tracingConfig.tlsConfig.ca.secret
            - spec.tracingConfig.tlsConfig.cert.secret
            - spec.tracingConfig.tlsConfig.keySecret
            - spec.thanos.grpcServerTlsConfig.ca.secret
            - spec.thanos.grpcServerTlsConfig.cert.secret
            - spec.thanos.grpcServerTlsConfig.keySecret
            - spec.thanos.objectStorageConfig
            - spec.thanos.tracingConfig
            - spec.web.tlsConfig.cert.secret
            - spec.web.tlsConfig.client_ca.secret
            - spec.web.tlsConfig.keySecret
            - spec.secrets[*]
            - spec.imagePullSecrets[*].name
            - spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.containers[*].envFrom[*].secretRef.name
            - spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.initContainers[*].envFrom[*].secretRef.name
            - spec.volumes[*].secret.secretName
            - spec.volumes[*].projected.sources[*].secret.name
            - spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.volumes[*].azureFile.secretName
            - spec.volumes[*].cephfs.secretRef.name
            - spec.volumes[*].cinder.secretRef.name
            - spec.volumes[*].flexVolume.secretRef.name
            - spec.volumes[*].iscsi.secretRef.name
            - spec.volumes[*].rbd.secretRef.name
            - spec.volumes[*].scaleIO.secretRef.name
            - spec.volumes[*].storageos.secretRef.name
          ifServed: true
        - apiVersion: monitoring.coreos.com/v1
          kind: Alertmanager
          paths:
            - spec.alertmanagerConfiguration.templates[*].secret
            - spec.alertmanagerConfiguration.global.httpConfig.authorization.credentials
            - spec.alertmanagerConfiguration.global.httpConfig.basicAuth.username
            - spec.alertmanagerConfiguration.global.httpConfig.basicAuth.password
            - spec.alertmanagerConfiguration.global.httpConfig.tlsConfig.ca.secret
            - spec.alertmanagerConfiguration.global.httpConfig.tlsConfig.cert.secret
            - spec.alertmanagerConfiguration.global.httpConfig.tlsConfig.keySecret
            - spec.alertmanagerConfiguration.global.httpConfig.oauth2.clientId.secret
            - spec.alertmanagerConfiguration.global.httpConfig.oauth2.clientSecret
            - spec.alertmanagerConfiguration.global.httpConfig.oauth2.proxyConnectHeader.*[*]
            - spec.alertmanagerConfiguration.global.httpConfig.oauth2.tlsConfig.ca.secret
            - spec.alertmanagerConfiguration.global.httpConfig.oauth2.tlsConfig.cert.secret
            - spec.alertmanagerConfiguration.global.httpConfig.oauth2.tlsConfig.keySecret
            - spec.alertmanagerConfiguration.global.httpConfig.proxyConnectHeader.*[*]
            - spec.alertmanagerConfiguration.global.httpConfig.bearerTokenSecret
            - spec.alertmanagerConfiguration.global.smtp.authPassword
            - spec.alertmanagerConfiguration.global.smtp.authSecret
            - spec.alertmanagerConfiguration.global.smtp.tlsConfig.ca.secret
            - spec.alertmanagerConfiguration.global.smtp.tlsConfig.cert.secret
            - spec.alertmanagerConfiguration.global.smtp.tlsConfig.keySecret
            - spec.alertmanagerConfiguration.global.slackApiUrl
            - spec.alertmanagerConfiguration.global.opsGenieApiKey
            - spec.alertmanagerConfiguration.global.opsGenieApiUrl
            - spec.alertmanagerConfiguration.global.rocketChat.token
            - spec.alertmanagerConfiguration.global.rocketChat.tokenID
            - spec.alertmanagerConfiguration.global.mattermost.webhookURL
            - spec.alertmanagerConfiguration.global.victorops.apiKey
            - spec.alertmanagerConfiguration.global.wechat.apiSecret
            - spec.clusterTLS.client.ca.secret
            - spec.clusterTLS.client.cert.secret
            - spec.clusterTLS.client.keySecret
            - spec.clusterTLS.server.cert.secret
            - spec.clusterTLS.server.client_ca.secret
            - spec.clusterTLS.server.keySecret
            - spec.web.tlsConfig.cert.secret
            - spec.web.tlsConfig.client_ca.secret
            - spec.web.tlsConfig.keySecret
            - spec.secrets[*]
            - spec.imagePullSecrets[*].name
            - spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.containers[*].envFrom[*].secretRef.name
            - spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.initContainers[*].envFrom[*].secretRef.name
            - spec.volumes[*].secret.secretName
            - spec.volumes[*].projected.sources[*].secret.name
            - spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.volumes[*].azureFile.secretName
            - spec.volumes[*].cephfs.secretRef.name
            - spec.volumes[*].cinder.secretRef.name
            - spec.volumes[*].flexVolume.secretRef.name
            - spec.volumes[*].iscsi.secretRef.name
            - spec.volumes[*].rbd.secretRef.name
            - spec.volumes[*].scaleIO.secretRef.name
            - spec.volumes[*].storageos.secretRef.name
          ifServed: true
        - apiVersion: monitoring.coreos.com/v1
          kind: ServiceMonitor
          paths:
            - spec.endpoints[*].authorization.credentials
            - spec.endpoints[*].basicAuth.username
            - spec.endpoints[*].basicAuth.password
            - spec.endpoints[*].tlsConfig.ca.secret
            - spec.endpoints[*].tlsConfig.cert.secret
            - spec.endpoints[*].tlsConfig.keySecret
            - spec.endpoints[*].oauth2.clientId.secret
            - spec.endpoints[*].oauth2.clientSecret
            - spec.endpoints[*].oauth2.proxyConnectHeader.*[*]
            - spec.endpoints[*].oauth2.tlsConfig.ca.secret
            - spec.endpoints[*].oauth2.tlsConfig.cert.secret
            - spec.endpoints[*].oauth2.tlsConfig.keySecret
            - spec.endpoints[*].proxyConnectHeader.*[*]
            - spec.endpoints[*].bearerTokenSecret
          ifServed: true
        - apiVersion: monitoring.coreos.com/v1
          kind: PodMonitor
          paths:
            - spec.podMetricsEndpoints[*].authorization.credentials
            - spec.podMetricsEndpoints[*].basicAuth.username
            - spec.podMetricsEndpoints[*].basicAuth.password
            - spec.podMetricsEndpoints[*].tlsConfig.ca.secret
            - spec.podMetricsEndpoints[*].tlsConfig.cert.secret
            - spec.podMetricsEndpoints[*].tlsConfig.keySecret
            - spec.podMetricsEndpoints[*].oauth2.clientId.secret
            - spec.podMetricsEndpoints[*].oauth2.clientSecret
            - spec.podMetricsEndpoints[*].oauth2.proxyConnectHeader.*[*]
            - spec.podMetricsEndpoints[*].oauth2.tlsConfig.ca.secret
            - spec.podMetricsEndpoints[*].oauth2.tlsConfig.cert.secret
            - spec.podMetricsEndpoints[*].oauth2.tlsConfig.keySecret
            - spec.podMetricsEndpoints[*].proxyConnectHeader.*[*]
            - spec.podMetricsEndpoints[*].bearerTokenSecret
          ifServed: true
        - apiVersion: monitoring.coreos.com/v1
          kind: Alertmanager
          when: object.spec.?alertmanagerConfiguration.?name.orValue('') == ''
          optional: true
          expression: "object.spec.?configSecret.orValue('') == '' ? 'alertmanager-' + object.metadata.name :
            string(object.spec.configSecret)"
          ifServed: true
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: prometheus-operator-configmaps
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
        - apiVersion: monitoring.coreos.com/v1
          kind: Prometheus
          paths:
            - spec.alerting.alertmanagers[*].tlsConfig.ca.configMap
            - spec.alerting.alertmanagers[*].tlsConfig.cert.configMap
            - spec.apiserverConfig.tlsConfig.ca.configMap
            - spec.apiserverConfig.tlsConfig.cert.configMap
            - spec.remoteRead[*].tlsConfig.ca.configMap
            - spec.remoteRead[*].tlsConfig.cert.configMap
            - spec.remoteRead[*].oauth2.clientId.configMap
            - spec.remoteRead[*].oauth2.tlsConfig.ca.configMap
            - spec.remoteRead[*].oauth2.tlsConfig.cert.configMap
            - spec.remoteWrite[*].tlsConfig.ca.configMap
            - spec.remoteWrite[*].tlsConfig.cert.configMap
            - spec.remoteWrite[*].oauth2.clientId.configMap
            - spec.remoteWrite[*].oauth2.tlsConfig.ca.configMap
            - spec.remoteWrite[*].oauth2.tlsConfig.cert.configMap
            - spec.scrapeClasses[*].tlsConfig.ca.configMap
            - spec.scrapeClasses[*].tlsConfig.cert.configMap
            - spec.tracingConfig.tlsConfig.ca.configMap
            - spec.tracingConfig.tlsConfig.cert.configMap
            - spec.thanos.grpcServerTlsConfig.ca.configMap
            - spec.thanos.grpcServerTlsConfig.cert.configMap
            - spec.web.tlsConfig.cert.configMap
            - spec.web.tlsConfig.client_ca.configMap
            - spec.configMaps[*]
            - spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.containers[*].envFrom[*].configMapRef.name
            - spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.volumes[*].configMap.name
            - spec.volumes[*].projected.sources[*].configMap.name
          ifServed: true
        - apiVersion: monitoring.coreos.com/v1
          kind: Alertmanager
          paths:
            - spec.alertmanagerConfiguration.templates[*].configMap
            - spec.alertmanagerConfiguration.global.httpConfig.tlsConfig.ca.configMap
            - spec.alertmanagerConfiguration.global.httpConfig.tlsConfig.cert.configMap
            - spec.alertmanagerConfiguration.global.httpConfig.oauth2.clientId.configMap
            - spec.alertmanagerConfiguration.global.httpConfig.oauth2.tlsConfig.ca.configMap
            - spec.alertmanagerConfiguration.global.httpConfig.oauth2.tlsConfig.cert.configMap
            - spec.alertmanagerConfiguration.global.smtp.tlsConfig.ca.configMap
            - spec.alertmanagerConfiguration.global.smtp.tlsConfig.cert.configMap
            - spec.clusterTLS.client.ca.configMap
            - spec.clusterTLS.client.cert.configMap
            - spec.clusterTLS.server.cert.configMap
            - spec.clusterTLS.server.client_ca.configMap
            - spec.web.tlsConfig.cert.configMap
            - spec.web.tlsConfig.client_ca.configMap
            - spec.configMaps[*]
            - spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.containers[*].envFrom[*].configMapRef.name
            - spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.volumes[*].configMap.name
            - spec.volumes[*].projected.sources[*].configMap.name
          ifServed: true
        - apiVersion: monitoring.coreos.com/v1
          kind: ServiceMonitor
          paths:
            - spec.endpoints[*].tlsConfig.ca.configMap
            - spec.endpoints[*].tlsConfig.cert.configMap
            - spec.endpoints[*].oauth2.clientId.configMap
            - spec.endpoints[*].oauth2.tlsConfig.ca.configMap
            - spec.endpoints[*].oauth2.tlsConfig.cert.configMap
          ifServed: true
        - apiVersion: monitoring.coreos.com/v1
          kind: PodMonitor
          paths:
            - spec.podMetricsEndpoints[*].tlsConfig.ca.configMap
            - spec.podMetricsEndpoints[*].tlsConfig.cert.configMap
            - spec.podMetricsEndpoints[*].oauth2.clientId.configMap
            - spec.podMetricsEndpoints[*].oauth2.tlsConfig.ca.configMap
            - spec.podMetricsEndpoints[*].oauth2.tlsConfig.cert.configMap
          ifServed: true
recommended:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-recommended
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - ""
        resources:
          - secrets
          - pods
          - replicationcontrollers
          - serviceaccounts
          - persistentvolumes
          - configmaps
          - persistentvolumeclaims
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - apps
        resources:
          - replicasets
          - deployments
          - statefulsets
          - daemonsets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - batch
        resources:
          - jobs
          - cronjobs
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - networking.k8s.io
        resources:
          - ingresses
          - ingressclasses
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - storage.k8s.io
        resources:
          - storageclasses
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - scheduling.k8s.io
        resources:
          - priorityclasses
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - node.k8s.io
        resources:
          - runtimeclasses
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
      - apiGroups:
          - apps
        resources:
          - controllerrevisions
        verbs:
          - get
      - apiGroups:
          - ""
        resources:
          - persistentvolumeclaims
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - "*"
        resources:
          - "*"
        verbs:
          - list
      - apiGroups:
          - ""
        resources:
          - configmaps
          - limitranges
          - persistentvolumeclaims
          - persistentvolumes
          - resourcequotas
          - secrets
          - serviceaccounts
          - services
        verbs:
          - get
          - list
      - apiGroups:
          - apps
        resources:
          - daemonsets
          - deployments
          - statefulsets
        verbs:
          - get
          - list
      - apiGroups:
          - autoscaling
        resources:
          - horizontalpodautoscalers
        verbs:
          - get
          - list
      - apiGroups:
          - batch
        resources:
          - cronjobs
          - jobs
        verbs:
          - get
          - list
      - apiGroups:
          - networking.k8s.io
        resources:
          - ingressclasses
          - ingresses
          - networkpolicies
        verbs:
          - get
          - list
      - apiGroups:
          - policy
        resources:
          - poddisruptionbudgets
        verbs:
          - get
          - list
      - apiGroups:
          - rbac.authorization.k8s.io
        resources:
          - clusterrolebindings
          - clusterroles
          - rolebindings
          - roles
        verbs:
          - get
          - list
      - apiGroups:
          - storage.k8s.io
        resources:
          - storageclasses
        verbs:
          - get
          - list
      - apiGroups:
          - "*"
        resources:
          - "*"
        verbs:
          - list
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: recommended-secrets-in-use
    spec:
      enforcement: Restore
      failurePolicy: Ignore
      target:
        apiVersion: v1
        kind: Secret
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.imagePullSecrets[*].name
            - spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.containers[*].envFrom[*].secretRef.name
            - spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.initContainers[*].envFrom[*].secretRef.name
            - spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.volumes[*].secret.secretName
            - spec.volumes[*].projected.sources[*].secret.name
            - spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.volumes[*].azureFile.secretName
            - spec.volumes[*].cephfs.secretRef.name
            - spec.volumes[*].cinder.secretRef.name
            - spec.volumes[*].flexVolume.secretRef.name
            - spec.volumes[*].iscsi.secretRef.name
            - spec.volumes[*].rbd.secretRef.name
            - spec.volumes[*].scaleIO.secretRef.name
            - spec.volumes[*].storageos.secretRef.name
        - apiVersion: v1
          kind: ReplicationController
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: apps/v1
          kind: Deployment
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: apps/v1
          kind: StatefulSet
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: apps/v1
          kind: DaemonSet
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: batch/v1
          kind: Job
          when: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: batch/v1
          kind: CronJob
          paths:
            - spec.jobTemplate.spec.template.spec.imagePullSecrets[*].name
            - spec.jobTemplate.spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.jobTemplate.spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.jobTemplate.spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.jobTemplate.spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.jobTemplate.spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.jobTemplate.spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].secret.secretName
            - spec.jobTemplate.spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.jobTemplate.spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].azureFile.secretName
            - spec.jobTemplate.spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: networking.k8s.io/v1
          kind: Ingress
          paths:
            - spec.tls[*].secretName
        - apiVersion: v1
          kind: ServiceAccount
          paths:
            - imagePullSecrets[*].name
        - apiVersion: v1
          kind: PersistentVolume
          expression: "[cel.bind(s, object.spec, cel.bind(home, s.?claimRef.?namespace.orValue(''), [{'name':
            s.?csi.?controllerPublishSecretRef.?name.orValue(''), 'namespace':
            s.?csi.?controllerPublishSecretRef.?namespace.orValue(home)}, {'name':
            s.?csi.?controllerExpandSecretRef.?name.orValue(''), 'namespace':
            s.?csi.?controllerExpandSecretRef.?namespace.orValue(home)}, {'name':
            s.?csi.?nodeStageSecretRef.?name.orValue(''), 'namespace':
            s.?csi.?nodeStageSecretRef.?namespace.orValue(home)}, {'name':
            s.?csi.?nodePublishSecretRef.?name.orValue(''), 'namespace':
            s.?csi.?nodePublishSecretRef.?namespace.orValue(home)}, {'name':
            s.?csi.?nodeExpandSecretRef.?name.orValue(''), 'namespace':
            s.?csi.?nodeExpandSecretRef.?namespace.orValue(home)}, {'name': s.?cephfs.?secretRef.?name.orValue(''),
            'namespace': s.?cephfs.?secretRef.?namespace.orValue(home)}, {'name':
            s.?cinder.?secretRef.?name.orValue(''), 'namespace': s.?cinder.?secretRef.?namespace.orValue(home)},
            {'name': s.?flexVolume.?secretRef.?name.orValue(''), 'namespace':
            s.?flexVolume.?secretRef.?namespace.orValue(home)}, {'name': s.?iscsi.?secretRef.?name.orValue(''),
            'namespace': s.?iscsi.?secretRef.?namespace.orValue(home)}, {'name': s.?rbd.?secretRef.?name.orValue(''),
            'namespace': s.?rbd.?secretRef.?namespace.orValue(home)}, {'name': s.?scaleIO.?secretRef.?name.orValue(''),
            'namespace': s.?scaleIO.?secretRef.?namespace.orValue(home)}, {'name':
            s.?storageos.?secretRef.?name.orValue(''), 'namespace': s.?storageos.?secretRef.?namespace.orValue(home)},
            {'name': s.?azureFile.?secretName.orValue(''), 'namespace':
            s.?azureFile.?secretNamespace.orValue(home)}].filter(r, r['namespace'] != ''))), cel.bind(m,
            object.metadata.?annotations.orValue({}), m.filter(k, k.matches('^volume[.]kubernetes[.]io/.*-secret-name$')
            && (k + 'space') in m && m[k + 'space'] != '' && !(m[k] + m[k + 'space']).contains('${')).map(k, {'name':
            m[k], 'namespace': m[k + 'space']}))]"
        - apiVersion: storage.k8s.io/v1
          kind: StorageClass
          expression: "cel.bind(m, object.?parameters.orValue({}), m.filter(k, k.matches('(secret-name|[sS]ecretName)$') && (k +
            'space') in m && m[k + 'space'] != '' && !(m[k] + m[k + 'space']).contains('${')).map(k, {'name': m[k],
            'namespace': m[k + 'space']}))"
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: recommended-configmaps-in-use
    spec:
      enforcement: Restore
      failurePolicy: Ignore
      target:
        apiVersion: v1
        kind: ConfigMap
        when: object.metadata.name != 'kube-root-ca.crt'
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.containers[*].envFrom[*].configMapRef.name
            - spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.volumes[*].configMap.name
            - spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: v1
          kind: ReplicationController
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: apps/v1
          kind: Deployment
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: apps/v1
          kind: StatefulSet
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: apps/v1
          kind: DaemonSet
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: batch/v1
          kind: Job
          when: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.template.spec.volumes[*].configMap.name
            - spec.template.spec.volumes[*].projected.sources[*].configMap.name
        - apiVersion: batch/v1
          kind: CronJob
          paths:
            - spec.jobTemplate.spec.template.spec.containers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.jobTemplate.spec.template.spec.containers[*].envFrom[*].configMapRef.name
            - spec.jobTemplate.spec.template.spec.initContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.jobTemplate.spec.template.spec.initContainers[*].envFrom[*].configMapRef.name
            - spec.jobTemplate.spec.template.spec.ephemeralContainers[*].env[*].valueFrom.configMapKeyRef.name
            - spec.jobTemplate.spec.template.spec.ephemeralContainers[*].envFrom[*].configMapRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].configMap.name
            - spec.jobTemplate.spec.template.spec.volumes[*].projected.sources[*].configMap.name
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: recommended-serviceaccounts-in-use
    spec:
      enforcement: Restore
      failurePolicy: Ignore
      target:
        apiVersion: v1
        kind: ServiceAccount
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          expression: object.spec.?serviceAccountName.or(object.spec.?serviceAccount).orValue('default')
        - apiVersion: v1
          kind: ReplicationController
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: apps/v1
          kind: Deployment
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: apps/v1
          kind: StatefulSet
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: apps/v1
          kind: DaemonSet
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: batch/v1
          kind: Job
          when: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: batch/v1
          kind: CronJob
          expression: object.spec.jobTemplate.spec.template.spec.?serviceAccountName.or(object.spec.jobTemplate.spec.template.spec.?serviceAccount).orValue('default')
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: recommended-volumes-in-use
    spec:
      waitForHolders: true
      target:
        apiVersion: v1
        kind: PersistentVolumeClaim
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.volumes[*].persistentVolumeClaim.claimName
            - spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: v1
          kind: ReplicationController
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: apps/v1
          kind: Deployment
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: apps/v1
          kind: StatefulSet
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
            - spec.volumeClaimTemplates[*].spec.dataSource
            - spec.volumeClaimTemplates[*].spec.dataSourceRef
        - apiVersion: apps/v1
          kind: DaemonSet
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: batch/v1
          kind: Job
          when: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: batch/v1
          kind: CronJob
          paths:
            - spec.jobTemplate.spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.jobTemplate.spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.jobTemplate.spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          expression: object.spec.?volumes.orValue([]).filter(v, has(v.ephemeral)).map(v, object.metadata.name + '-' + v.name)
        - apiVersion: apps/v1
          kind: StatefulSet
          expression: cel.bind(limit, int(object.spec.?ordinals.?start.orValue(0) + object.spec.?replicas.orValue(1) + 1001),
            object.spec.?volumeClaimTemplates.orValue([]).map(t, [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048,
            4096, 8192, 16384, 32768, 65536, 131072, 262144, 524288, 1048576, 2097152, 4194304, 8388608, 16777216,
            33554432, 67108864, 134217728, 268435456, 536870912, 1073741824, 2147483648, 4294967296].filter(bit, limit /
            bit % 2 == 1).map(bit, t.metadata.name + '-' + object.metadata.name + ' ' + string(bit) + ' ' + string(limit
            / bit - 1))))
          targetExpression: "object.metadata.name.matches('-(0|[1-9][0-9]{0,9})$') &&
            !object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == 'Pod') ? cel.bind(dash,
            object.metadata.name.lastIndexOf('-'), [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192,
            16384, 32768, 65536, 131072, 262144, 524288, 1048576, 2097152, 4194304, 8388608, 16777216, 33554432,
            67108864, 134217728, 268435456, 536870912, 1073741824, 2147483648, 4294967296].map(bit,
            object.metadata.name.substring(0, dash) + ' ' + string(bit) + ' ' +
            string(int(object.metadata.name.substring(dash + 1)) / bit))) : []"
        - apiVersion: v1
          kind: PersistentVolumeClaim
          when: object.?status.?phase.orValue('Pending') == 'Pending'
          paths:
            - spec.dataSource
            - spec.dataSourceRef
      reason: "Deleting a claim can destroy its data. A StatefulSet's stay held even for replicas that were scaled away, since
        scaling up would use them again. To give up such a claim and its data: kubectl hold override pvc/NAME -n
        NAMESPACE --reason TEXT"
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: recommended-persistentvolumes-in-use
    spec:
      waitForHolders: true
      target:
        apiVersion: v1
        kind: PersistentVolume
      referencedBy:
        - apiVersion: v1
          kind: PersistentVolumeClaim
          paths:
            - spec.volumeName
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: recommended-storageclasses-in-use
    spec:
      waitForHolders: true
      target:
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
      referencedBy:
        - apiVersion: v1
          kind: PersistentVolumeClaim
          paths:
            - spec.storageClassName
            - metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: v1
          kind: PersistentVolume
          paths:
            - spec.storageClassName
            - metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: v1
          kind: ReplicationController
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: apps/v1
          kind: Deployment
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: apps/v1
          kind: StatefulSet
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
            - spec.volumeClaimTemplates[*].spec.storageClassName
            - spec.volumeClaimTemplates[*].metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: apps/v1
          kind: DaemonSet
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: batch/v1
          kind: Job
          when: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
        - apiVersion: batch/v1
          kind: CronJob
          paths:
            - spec.jobTemplate.spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.storageClassName
            - spec.jobTemplate.spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.metadata.annotations['volume.beta.kubernetes.io/storage-class']
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: recommended-ingressclasses-in-use
    spec:
      waitForHolders: true
      target:
        apiVersion: networking.k8s.io/v1
        kind: IngressClass
      referencedBy:
        - apiVersion: networking.k8s.io/v1
          kind: Ingress
          paths:
            - spec.ingressClassName
            - metadata.annotations['kubernetes.io/ingress.class']
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: recommended-priorityclasses-in-use
    spec:
      waitForHolders: true
      target:
        apiVersion: scheduling.k8s.io/v1
        kind: PriorityClass
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.priorityClassName
        - apiVersion: v1
          kind: ReplicationController
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: apps/v1
          kind: Deployment
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: apps/v1
          kind: StatefulSet
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: apps/v1
          kind: DaemonSet
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: batch/v1
          kind: Job
          when: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.priorityClassName
        - apiVersion: batch/v1
          kind: CronJob
          paths:
            - spec.jobTemplate.spec.template.spec.priorityClassName
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: recommended-runtimeclasses-in-use
    spec:
      waitForHolders: true
      target:
        apiVersion: node.k8s.io/v1
        kind: RuntimeClass
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.runtimeClassName
        - apiVersion: v1
          kind: ReplicationController
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: apps/v1
          kind: Deployment
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: apps/v1
          kind: StatefulSet
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: apps/v1
          kind: DaemonSet
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: batch/v1
          kind: Job
          when: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.runtimeClassName
        - apiVersion: batch/v1
          kind: CronJob
          paths:
            - spec.jobTemplate.spec.template.spec.runtimeClassName
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: recommended-lock-by-label-namespaces
    spec:
      target:
        apiVersion: v1
        kind: Namespace
        selector:
          matchLabels:
            kubehold.io/locked: "true"
      locked: true
      reason: Remove the label kubehold.io/locked first.
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: recommended-lock-by-label-crds
    spec:
      target:
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        selector:
          matchLabels:
            kubehold.io/locked: "true"
      locked: true
      reason: Remove the label kubehold.io/locked first.
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: recommended-lock-by-label-claims
    spec:
      target:
        apiVersion: v1
        kind: PersistentVolumeClaim
        selector:
          matchLabels:
            kubehold.io/locked: "true"
      locked: true
      reason: Remove the label kubehold.io/locked first.
  - apiVersion: kubehold.io/v1alpha1
    kind: ArchivePolicy
    metadata:
      name: recommended-undo
    spec:
      keep: 7d
      failurePolicy: Ignore
      targets:
        - apiVersion: v1
          kind: Namespace
        - apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
        - apiVersion: apps/v1
          kind: Deployment
        - apiVersion: apps/v1
          kind: StatefulSet
        - apiVersion: apps/v1
          kind: DaemonSet
        - apiVersion: batch/v1
          kind: CronJob
        - apiVersion: batch/v1
          kind: Job
          when: "!object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'CronJob')"
        - apiVersion: autoscaling/v2
          kind: HorizontalPodAutoscaler
        - apiVersion: policy/v1
          kind: PodDisruptionBudget
        - apiVersion: v1
          kind: Service
        - apiVersion: networking.k8s.io/v1
          kind: Ingress
        - apiVersion: networking.k8s.io/v1
          kind: IngressClass
        - apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
        - apiVersion: v1
          kind: ConfigMap
        - apiVersion: v1
          kind: Secret
        - apiVersion: v1
          kind: LimitRange
        - apiVersion: v1
          kind: ResourceQuota
        - apiVersion: v1
          kind: PersistentVolumeClaim
        - apiVersion: v1
          kind: PersistentVolume
        - apiVersion: storage.k8s.io/v1
          kind: StorageClass
        - apiVersion: v1
          kind: ServiceAccount
        - apiVersion: rbac.authorization.k8s.io/v1
          kind: "*"
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionBudget
    metadata:
      name: recommended-mass-deletion-namespaces
    spec:
      targets:
        - apiVersion: v1
          kind: Namespace
      max: 5
      within: 10m
      exempt:
        - kind: User
          name: system:kube-controller-manager
        - kind: ServiceAccount
          namespace: kube-system
          name: generic-garbage-collector
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionBudget
    metadata:
      name: recommended-mass-deletion-crds
    spec:
      targets:
        - apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
      max: 30
      within: 10m
      exempt:
        - kind: User
          name: system:kube-controller-manager
        - kind: ServiceAccount
          namespace: kube-system
          name: generic-garbage-collector
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionBudget
    metadata:
      name: recommended-mass-deletion-volumes
    spec:
      targets:
        - apiVersion: v1
          kind: PersistentVolumeClaim
        - apiVersion: v1
          kind: PersistentVolume
          when: "!(object.status.phase == 'Released' && object.spec.persistentVolumeReclaimPolicy == 'Delete')"
      max: 30
      within: 10m
      exempt:
        - kind: User
          name: system:kube-controller-manager
        - kind: ServiceAccount
          namespace: kube-system
          name: generic-garbage-collector
        - kind: ServiceAccount
          namespace: kube-system
          name: namespace-controller
        - kind: ServiceAccount
          namespace: kube-system
          name: persistent-volume-binder
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionBudget
    metadata:
      name: recommended-mass-deletion-workloads
    spec:
      targets:
        - apiVersion: apps/v1
          kind: Deployment
        - apiVersion: apps/v1
          kind: StatefulSet
        - apiVersion: apps/v1
          kind: DaemonSet
        - apiVersion: batch/v1
          kind: CronJob
      max: 100
      within: 10m
      exempt:
        - kind: User
          name: system:kube-controller-manager
        - kind: ServiceAccount
          namespace: kube-system
          name: generic-garbage-collector
        - kind: ServiceAccount
          namespace: kube-system
          name: namespace-controller
      failurePolicy: Ignore
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: recommended-mass-deletion-crds
    spec:
      target:
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
      untilEmpty: true
      reason: Deleting a CRD deletes every object of its kind. Delete those first.
      enforcement: Warn
secrets-in-use:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-secrets-in-use
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - ""
        resources:
          - secrets
          - pods
          - replicationcontrollers
          - serviceaccounts
          - persistentvolumes
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - apps
        resources:
          - replicasets
          - deployments
          - statefulsets
          - daemonsets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - batch
        resources:
          - jobs
          - cronjobs
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - networking.k8s.io
        resources:
          - ingresses
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - storage.k8s.io
        resources:
          - storageclasses
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - pods
          - secrets
        verbs:
          - delete
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: secrets-in-use
    spec:
      target:
        apiVersion: v1
        kind: Secret
        selector:
          matchExpressions:
            - key: owner
              operator: NotIn
              values:
                - helm
        when: "!('meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})) && !('helm.sh/hook' in
          object.metadata.?annotations.orValue({}))"
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.imagePullSecrets[*].name
            - spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.containers[*].envFrom[*].secretRef.name
            - spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.initContainers[*].envFrom[*].secretRef.name
            - spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.volumes[*].secret.secretName
            - spec.volumes[*].projected.sources[*].secret.name
            - spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.volumes[*].azureFile.secretName
            - spec.volumes[*].cephfs.secretRef.name
            - spec.volumes[*].cinder.secretRef.name
            - spec.volumes[*].flexVolume.secretRef.name
            - spec.volumes[*].iscsi.secretRef.name
            - spec.volumes[*].rbd.secretRef.name
            - spec.volumes[*].scaleIO.secretRef.name
            - spec.volumes[*].storageos.secretRef.name
        - apiVersion: v1
          kind: ReplicationController
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: apps/v1
          kind: Deployment
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: apps/v1
          kind: StatefulSet
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: apps/v1
          kind: DaemonSet
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: batch/v1
          kind: Job
          when: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: batch/v1
          kind: CronJob
          paths:
            - spec.jobTemplate.spec.template.spec.imagePullSecrets[*].name
            - spec.jobTemplate.spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.jobTemplate.spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.jobTemplate.spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.jobTemplate.spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.jobTemplate.spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.jobTemplate.spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].secret.secretName
            - spec.jobTemplate.spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.jobTemplate.spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].azureFile.secretName
            - spec.jobTemplate.spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: networking.k8s.io/v1
          kind: Ingress
          paths:
            - spec.tls[*].secretName
        - apiVersion: v1
          kind: ServiceAccount
          paths:
            - imagePullSecrets[*].name
        - apiVersion: v1
          kind: PersistentVolume
          expression: "[cel.bind(s, object.spec, cel.bind(home, s.?claimRef.?namespace.orValue(''), [{'name':
            s.?csi.?controllerPublishSecretRef.?name.orValue(''), 'namespace':
            s.?csi.?controllerPublishSecretRef.?namespace.orValue(home)}, {'name':
            s.?csi.?controllerExpandSecretRef.?name.orValue(''), 'namespace':
            s.?csi.?controllerExpandSecretRef.?namespace.orValue(home)}, {'name':
            s.?csi.?nodeStageSecretRef.?name.orValue(''), 'namespace':
            s.?csi.?nodeStageSecretRef.?namespace.orValue(home)}, {'name':
            s.?csi.?nodePublishSecretRef.?name.orValue(''), 'namespace':
            s.?csi.?nodePublishSecretRef.?namespace.orValue(home)}, {'name':
            s.?csi.?nodeExpandSecretRef.?name.orValue(''), 'namespace':
            s.?csi.?nodeExpandSecretRef.?namespace.orValue(home)}, {'name': s.?cephfs.?secretRef.?name.orValue(''),
            'namespace': s.?cephfs.?secretRef.?namespace.orValue(home)}, {'name':
            s.?cinder.?secretRef.?name.orValue(''), 'namespace': s.?cinder.?secretRef.?namespace.orValue(home)},
            {'name': s.?flexVolume.?secretRef.?name.orValue(''), 'namespace':
            s.?flexVolume.?secretRef.?namespace.orValue(home)}, {'name': s.?iscsi.?secretRef.?name.orValue(''),
            'namespace': s.?iscsi.?secretRef.?namespace.orValue(home)}, {'name': s.?rbd.?secretRef.?name.orValue(''),
            'namespace': s.?rbd.?secretRef.?namespace.orValue(home)}, {'name': s.?scaleIO.?secretRef.?name.orValue(''),
            'namespace': s.?scaleIO.?secretRef.?namespace.orValue(home)}, {'name':
            s.?storageos.?secretRef.?name.orValue(''), 'namespace': s.?storageos.?secretRef.?namespace.orValue(home)},
            {'name': s.?azureFile.?secretName.orValue(''), 'namespace':
            s.?azureFile.?secretNamespace.orValue(home)}].filter(r, r['namespace'] != ''))), cel.bind(m,
            object.metadata.?annotations.orValue({}), m.filter(k, k.matches('^volume[.]kubernetes[.]io/.*-secret-name$')
            && (k + 'space') in m && m[k + 'space'] != '' && !(m[k] + m[k + 'space']).contains('${')).map(k, {'name':
            m[k], 'namespace': m[k + 'space']}))]"
        - apiVersion: storage.k8s.io/v1
          kind: StorageClass
          expression: "cel.bind(m, object.?parameters.orValue({}), m.filter(k, k.matches('(secret-name|[sS]ecretName)$') && (k +
            'space') in m && m[k + 'space'] != '' && !(m[k] + m[k + 'space']).contains('${')).map(k, {'name': m[k],
            'namespace': m[k + 'space']}))"
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: secrets-in-use-helm
    spec:
      enforcement: Warn
      target:
        apiVersion: v1
        kind: Secret
        selector:
          matchExpressions:
            - key: owner
              operator: NotIn
              values:
                - helm
        when: "'meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})"
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false)) && !(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.imagePullSecrets[*].name
            - spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.containers[*].envFrom[*].secretRef.name
            - spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.initContainers[*].envFrom[*].secretRef.name
            - spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.volumes[*].secret.secretName
            - spec.volumes[*].projected.sources[*].secret.name
            - spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.volumes[*].azureFile.secretName
            - spec.volumes[*].cephfs.secretRef.name
            - spec.volumes[*].cinder.secretRef.name
            - spec.volumes[*].flexVolume.secretRef.name
            - spec.volumes[*].iscsi.secretRef.name
            - spec.volumes[*].rbd.secretRef.name
            - spec.volumes[*].scaleIO.secretRef.name
            - spec.volumes[*].storageos.secretRef.name
        - apiVersion: v1
          kind: ReplicationController
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: apps/v1
          kind: Deployment
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: apps/v1
          kind: StatefulSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: apps/v1
          kind: DaemonSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: batch/v1
          kind: Job
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false)) && !object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete',
            'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.imagePullSecrets[*].name
            - spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.template.spec.volumes[*].secret.secretName
            - spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.template.spec.volumes[*].azureFile.secretName
            - spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: batch/v1
          kind: CronJob
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.jobTemplate.spec.template.spec.imagePullSecrets[*].name
            - spec.jobTemplate.spec.template.spec.containers[*].env[*].valueFrom.secretKeyRef.name
            - spec.jobTemplate.spec.template.spec.containers[*].envFrom[*].secretRef.name
            - spec.jobTemplate.spec.template.spec.initContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.jobTemplate.spec.template.spec.initContainers[*].envFrom[*].secretRef.name
            - spec.jobTemplate.spec.template.spec.ephemeralContainers[*].env[*].valueFrom.secretKeyRef.name
            - spec.jobTemplate.spec.template.spec.ephemeralContainers[*].envFrom[*].secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].secret.secretName
            - spec.jobTemplate.spec.template.spec.volumes[*].projected.sources[*].secret.name
            - spec.jobTemplate.spec.template.spec.volumes[*].csi.nodePublishSecretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].azureFile.secretName
            - spec.jobTemplate.spec.template.spec.volumes[*].cephfs.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].cinder.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].flexVolume.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].iscsi.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].rbd.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].scaleIO.secretRef.name
            - spec.jobTemplate.spec.template.spec.volumes[*].storageos.secretRef.name
        - apiVersion: networking.k8s.io/v1
          kind: Ingress
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.tls[*].secretName
        - apiVersion: storage.k8s.io/v1
          kind: StorageClass
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          expression: "cel.bind(m, object.?parameters.orValue({}), m.filter(k, k.matches('(secret-name|[sS]ecretName)$') && (k +
            'space') in m && m[k + 'space'] != '' && !(m[k] + m[k + 'space']).contains('${')).map(k, {'name': m[k],
            'namespace': m[k + 'space']}))"
serviceaccounts-in-use:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-serviceaccounts-in-use
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - ""
        resources:
          - serviceaccounts
          - pods
          - replicationcontrollers
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - apps
        resources:
          - replicasets
          - deployments
          - statefulsets
          - daemonsets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - batch
        resources:
          - jobs
          - cronjobs
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - pods
        verbs:
          - delete
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: serviceaccounts-in-use
    spec:
      target:
        apiVersion: v1
        kind: ServiceAccount
        when: "!('meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})) && !('helm.sh/hook' in
          object.metadata.?annotations.orValue({}))"
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          expression: object.spec.?serviceAccountName.or(object.spec.?serviceAccount).orValue('default')
        - apiVersion: v1
          kind: ReplicationController
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: apps/v1
          kind: Deployment
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: apps/v1
          kind: StatefulSet
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: apps/v1
          kind: DaemonSet
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: batch/v1
          kind: Job
          when: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: batch/v1
          kind: CronJob
          expression: object.spec.jobTemplate.spec.template.spec.?serviceAccountName.or(object.spec.jobTemplate.spec.template.spec.?serviceAccount).orValue('default')
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: serviceaccounts-in-use-helm
    spec:
      enforcement: Warn
      target:
        apiVersion: v1
        kind: ServiceAccount
        when: "'meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})"
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false)) && !(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          expression: object.spec.?serviceAccountName.or(object.spec.?serviceAccount).orValue('default')
        - apiVersion: v1
          kind: ReplicationController
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: apps/v1
          kind: Deployment
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: apps/v1
          kind: StatefulSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: apps/v1
          kind: DaemonSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: batch/v1
          kind: Job
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false)) && !object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete',
            'Failed'] && c.status == 'True')"
          expression: object.spec.template.spec.?serviceAccountName.or(object.spec.template.spec.?serviceAccount).orValue('default')
        - apiVersion: batch/v1
          kind: CronJob
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          expression: object.spec.jobTemplate.spec.template.spec.?serviceAccountName.or(object.spec.jobTemplate.spec.template.spec.?serviceAccount).orValue('default')
undo:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-undo
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - "*"
        resources:
          - "*"
        verbs:
          - list
      - apiGroups:
          - ""
        resources:
          - configmaps
          - limitranges
          - persistentvolumeclaims
          - persistentvolumes
          - resourcequotas
          - secrets
          - serviceaccounts
          - services
        verbs:
          - get
          - list
      - apiGroups:
          - apps
        resources:
          - daemonsets
          - deployments
          - statefulsets
        verbs:
          - get
          - list
      - apiGroups:
          - autoscaling
        resources:
          - horizontalpodautoscalers
        verbs:
          - get
          - list
      - apiGroups:
          - batch
        resources:
          - cronjobs
          - jobs
        verbs:
          - get
          - list
      - apiGroups:
          - networking.k8s.io
        resources:
          - ingressclasses
          - ingresses
          - networkpolicies
        verbs:
          - get
          - list
      - apiGroups:
          - policy
        resources:
          - poddisruptionbudgets
        verbs:
          - get
          - list
      - apiGroups:
          - rbac.authorization.k8s.io
        resources:
          - clusterrolebindings
          - clusterroles
          - rolebindings
          - roles
        verbs:
          - get
          - list
      - apiGroups:
          - storage.k8s.io
        resources:
          - storageclasses
        verbs:
          - get
          - list
  - apiVersion: kubehold.io/v1alpha1
    kind: ArchivePolicy
    metadata:
      name: undo
    spec:
      keep: 7d
      failurePolicy: Ignore
      targets:
        - apiVersion: v1
          kind: Namespace
        - apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
        - apiVersion: apps/v1
          kind: Deployment
        - apiVersion: apps/v1
          kind: StatefulSet
        - apiVersion: apps/v1
          kind: DaemonSet
        - apiVersion: batch/v1
          kind: CronJob
        - apiVersion: batch/v1
          kind: Job
          when: "!object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'CronJob')"
        - apiVersion: autoscaling/v2
          kind: HorizontalPodAutoscaler
        - apiVersion: policy/v1
          kind: PodDisruptionBudget
        - apiVersion: v1
          kind: Service
        - apiVersion: networking.k8s.io/v1
          kind: Ingress
        - apiVersion: networking.k8s.io/v1
          kind: IngressClass
        - apiVersion: networking.k8s.io/v1
          kind: NetworkPolicy
        - apiVersion: v1
          kind: ConfigMap
        - apiVersion: v1
          kind: Secret
        - apiVersion: v1
          kind: LimitRange
        - apiVersion: v1
          kind: ResourceQuota
        - apiVersion: v1
          kind: PersistentVolumeClaim
        - apiVersion: v1
          kind: PersistentVolume
        - apiVersion: storage.k8s.io/v1
          kind: StorageClass
        - apiVersion: v1
          kind: ServiceAccount
        - apiVersion: rbac.authorization.k8s.io/v1
          kind: "*"
volumes-in-use:
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: kubehold-volumes-in-use
      labels:
        kubehold.io/aggregate-to-kubehold: "true"
    rules:
      - apiGroups:
          - ""
        resources:
          - persistentvolumeclaims
          - pods
          - replicationcontrollers
          - persistentvolumes
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - apps
        resources:
          - replicasets
          - deployments
          - statefulsets
          - daemonsets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - batch
        resources:
          - jobs
          - cronjobs
        verbs:
          - get
          - list
          - watch
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: volumes-in-use
    spec:
      target:
        apiVersion: v1
        kind: PersistentVolumeClaim
        when: "!('meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})) && !('helm.sh/hook' in
          object.metadata.?annotations.orValue({}))"
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.volumes[*].persistentVolumeClaim.claimName
            - spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: v1
          kind: ReplicationController
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: object.spec.?replicas.orValue(1) > 0 || !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: apps/v1
          kind: Deployment
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: apps/v1
          kind: StatefulSet
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
            - spec.volumeClaimTemplates[*].spec.dataSource
            - spec.volumeClaimTemplates[*].spec.dataSourceRef
        - apiVersion: apps/v1
          kind: DaemonSet
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: batch/v1
          kind: Job
          when: "!object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete', 'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: batch/v1
          kind: CronJob
          paths:
            - spec.jobTemplate.spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.jobTemplate.spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.jobTemplate.spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: v1
          kind: Pod
          when: "!(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          expression: object.spec.?volumes.orValue([]).filter(v, has(v.ephemeral)).map(v, object.metadata.name + '-' + v.name)
        - apiVersion: apps/v1
          kind: StatefulSet
          expression: cel.bind(limit, int(object.spec.?ordinals.?start.orValue(0) + object.spec.?replicas.orValue(1) + 1001),
            object.spec.?volumeClaimTemplates.orValue([]).map(t, [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048,
            4096, 8192, 16384, 32768, 65536, 131072, 262144, 524288, 1048576, 2097152, 4194304, 8388608, 16777216,
            33554432, 67108864, 134217728, 268435456, 536870912, 1073741824, 2147483648, 4294967296].filter(bit, limit /
            bit % 2 == 1).map(bit, t.metadata.name + '-' + object.metadata.name + ' ' + string(bit) + ' ' + string(limit
            / bit - 1))))
          targetExpression: "object.metadata.name.matches('-(0|[1-9][0-9]{0,9})$') &&
            !object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == 'Pod') ? cel.bind(dash,
            object.metadata.name.lastIndexOf('-'), [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192,
            16384, 32768, 65536, 131072, 262144, 524288, 1048576, 2097152, 4194304, 8388608, 16777216, 33554432,
            67108864, 134217728, 268435456, 536870912, 1073741824, 2147483648, 4294967296].map(bit,
            object.metadata.name.substring(0, dash) + ' ' + string(bit) + ' ' +
            string(int(object.metadata.name.substring(dash + 1)) / bit))) : []"
        - apiVersion: v1
          kind: PersistentVolumeClaim
          when: object.?status.?phase.orValue('Pending') == 'Pending'
          paths:
            - spec.dataSource
            - spec.dataSourceRef
      reason: "Deleting a claim can destroy its data. A StatefulSet's stay held even for replicas that were scaled away, since
        scaling up would use them again. To give up such a claim and its data: kubectl hold override pvc/NAME -n
        NAMESPACE --reason TEXT"
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: volumes-in-use-helm
    spec:
      enforcement: Warn
      target:
        apiVersion: v1
        kind: PersistentVolumeClaim
        when: "'meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})"
      referencedBy:
        - apiVersion: v1
          kind: Pod
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false)) && !(object.?status.?phase.orValue('') in ['Succeeded', 'Failed'])"
          paths:
            - spec.volumes[*].persistentVolumeClaim.claimName
            - spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: v1
          kind: ReplicationController
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: apps/v1
          kind: ReplicaSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: apps/v1
          kind: Deployment
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: apps/v1
          kind: StatefulSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
            - spec.volumeClaimTemplates[*].spec.dataSource
            - spec.volumeClaimTemplates[*].spec.dataSourceRef
        - apiVersion: apps/v1
          kind: DaemonSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: batch/v1
          kind: Job
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false)) && !object.?status.?conditions.orValue([]).exists(c, c.type in ['Complete',
            'Failed'] && c.status == 'True')"
          paths:
            - spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: batch/v1
          kind: CronJob
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.jobTemplate.spec.template.spec.volumes[*].persistentVolumeClaim.claimName
            - spec.jobTemplate.spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSource
            - spec.jobTemplate.spec.template.spec.volumes[*].ephemeral.volumeClaimTemplate.spec.dataSourceRef
        - apiVersion: apps/v1
          kind: StatefulSet
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          expression: cel.bind(limit, int(object.spec.?ordinals.?start.orValue(0) + object.spec.?replicas.orValue(1) + 1001),
            object.spec.?volumeClaimTemplates.orValue([]).map(t, [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048,
            4096, 8192, 16384, 32768, 65536, 131072, 262144, 524288, 1048576, 2097152, 4194304, 8388608, 16777216,
            33554432, 67108864, 134217728, 268435456, 536870912, 1073741824, 2147483648, 4294967296].filter(bit, limit /
            bit % 2 == 1).map(bit, t.metadata.name + '-' + object.metadata.name + ' ' + string(bit) + ' ' + string(limit
            / bit - 1))))
          targetExpression: "object.metadata.name.matches('-(0|[1-9][0-9]{0,9})$') &&
            !object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == 'Pod') ? cel.bind(dash,
            object.metadata.name.lastIndexOf('-'), [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192,
            16384, 32768, 65536, 131072, 262144, 524288, 1048576, 2097152, 4194304, 8388608, 16777216, 33554432,
            67108864, 134217728, 268435456, 536870912, 1073741824, 2147483648, 4294967296].map(bit,
            object.metadata.name.substring(0, dash) + ' ' + string(bit) + ' ' +
            string(int(object.metadata.name.substring(dash + 1)) / bit))) : []"
      reason: "Deleting a claim can destroy its data. A StatefulSet's stay held even for replicas that were scaled away, since
        scaling up would use them again. To give up such a claim and its data: kubectl hold override pvc/NAME -n
        NAMESPACE --reason TEXT"
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: persistentvolumes-in-use
    spec:
      target:
        apiVersion: v1
        kind: PersistentVolume
        when: "!('meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})) && !('helm.sh/hook' in
          object.metadata.?annotations.orValue({}))"
      referencedBy:
        - apiVersion: v1
          kind: PersistentVolumeClaim
          paths:
            - spec.volumeName
  - apiVersion: kubehold.io/v1alpha1
    kind: DeletionPolicy
    metadata:
      name: persistentvolumes-in-use-helm
    spec:
      enforcement: Warn
      target:
        apiVersion: v1
        kind: PersistentVolume
        when: "'meta.helm.sh/release-name' in object.metadata.?annotations.orValue({})"
      referencedBy:
        - apiVersion: v1
          kind: PersistentVolumeClaim
          when: "!has(object.metadata.deletionTimestamp) && !object.metadata.?ownerReferences.orValue([]).exists(o,
            o.?controller.orValue(false))"
          paths:
            - spec.volumeName
