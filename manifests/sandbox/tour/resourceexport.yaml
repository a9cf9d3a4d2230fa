apiVersion: multicluster.crd.antrea.io/v1alpha1
kind: ResourceExport
metadata:
  name: deny-all
  namespace: default
spec:
  kind: AntreaClusterNetworkPolicy
  name: deny-all
  clusterNetworkPolicy:
    priority: 10
    appliedTo:
      - namespaceSelector: {}
    ingress:
      - action: Drop
