apiVersion: multicluster.crd.antrea.io/v1alpha1
kind: ClusterSet
metadata:
  name: production
  namespace: default
spec:
  leaders:
    - clusterID: hub
  members:
    - clusterID: east
