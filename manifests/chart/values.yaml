image:
  # Build the Dockerfile, push the image, and name it here.
  repository: kubehold
  # Empty: the chart's appVersion.
  tag: ''
  # sha256:..., used in place of the tag.
  digest: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

# Every replica answers admission reviews. With a single one, guarded deletions fail while it restarts.
replicas: 2

controller:
  # Run the controllers in a Deployment of their own, kubehold-controller.
  separate: false
  replicas: 1

# Presets by name: `true`, or settings for all of the preset's policies.
#   recommended: true
#   volumes-in-use:
#     enforcement: Deny
#     namespaceSelector: {matchLabels: {tier: production}}
#     exempt: [{kind: ServiceAccount, namespace: storage, name: operator}]
presets: {}

# Policies of your own, and the ClusterRoles that they need, as whole objects.
# Remove a FinalizerPolicy one upgrade before its role, which Kubehold needs to take the finalizer off.
extraPolicies: []

# Let Kubernetes' roles view, edit and admin read Kubehold's rules, and the last two write Usages.
aggregateRoles: true

# Objects here are never guarded. Kubehold's own namespace is always excluded.
excludeNamespaces: [kube-system, kube-node-lease]

# The Pods' ports: for reviews, and for health and metrics. A private GKE cluster's firewall admits 10250 as it is.
port: 8443
opsPort: 8080

# For a control plane that cannot reach Pods' addresses. Both ports must then be free on the nodes.
hostNetwork: false

logLevel: info

# How long a Pod keeps serving after SIGTERM, while the Service's endpoints catch up.
shutdownDelaySeconds: 5

certManager:
  # Take the serving certificate from cert-manager. Otherwise Kubehold makes and renews its own.
  enabled: false
  # An issuer that fills ca.crt. Empty: the chart makes a private CA.
  issuerRef: {}

clientCA:
  # A ConfigMap whose ca.crt signs the API server's client certificate. Other callers are then turned away.
  configMap: ''

networkPolicy:
  enabled: false
  # Where the API server's calls come from: addresses, or NetworkPolicy peers such as a konnectivity agent.
  # One of the two is required when enabled.
  apiServerCIDRs: []
  webhookFrom: []
  # NetworkPolicy peers that may reach the health and metrics port. Empty: all.
  opsFrom: []

podMonitor:
  # For the Prometheus Operator.
  enabled: false
  labels: {}

antreaMemberStatus:
  # Run the controller that reports Antrea's member clusters in the status of their ClusterSet.
  enabled: false
  # Empty: the default of --antrea-member-timeout.
  timeout: ''

# No CPU limit: throttling would delay every guarded request.
resources:
  requests:
    cpu: 100m
    memory: 192Mi
  limits:
    memory: 1Gi

# The image's user. Set to null where the platform assigns one, as OpenShift does.
runAsUser: 1000

priorityClassName: ''
nodeSelector: {}
tolerations: []
affinity: {}
podAnnotations: {}
podLabels: {}
extraArgs: []

uninstallHook:
  # Run `kubehold uninstall` before `helm uninstall` removes anything.
  enabled: true
