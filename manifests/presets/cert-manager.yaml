# Generated from scripts/presets by `npm run manifests`. Do not edit.
#
# cert-manager: an Issuer or a ClusterIssuer stays while a Certificate or an annotated Ingress names it, and a
# Secret that an issuer names is put back.
# A ClusterIssuer's Secrets are taken to be in the namespace cert-manager. If --cluster-resource-namespace is
# another, change defaults.namespace below.
# The role can read, create, change and delete every Secret.
#
# docs/presets.md has the details.
apiVersion: rbac.authorization.k8s.io/v1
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
---
apiVersion: kubehold.io/v1alpha1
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
      expression: "{'name': object.metadata.?annotations[?'cert-manager.io/issuer'].orValue(''), 'kind': object.metadata.?annotations[?'cert-manager.io/issuer-kind'].orValue(''), 'group': object.metadata.?annotations[?'cert-manager.io/issuer-group'].orValue('')}"
      defaults:
        group: cert-manager.io
        kind: Issuer
      ifServed: true
---
apiVersion: kubehold.io/v1alpha1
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
      expression: "{'name': object.metadata.?annotations[?'cert-manager.io/issuer'].orValue(''), 'kind': object.metadata.?annotations[?'cert-manager.io/issuer-kind'].orValue(''), 'group': object.metadata.?annotations[?'cert-manager.io/issuer-group'].orValue('')}"
      defaults:
        group: cert-manager.io
        kind: Issuer
      ifServed: true
    - apiVersion: networking.k8s.io/v1
      kind: Ingress
      paths:
        - metadata.annotations['cert-manager.io/cluster-issuer']
      ifServed: true
---
apiVersion: kubehold.io/v1alpha1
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
