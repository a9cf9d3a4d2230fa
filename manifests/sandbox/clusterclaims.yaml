# A stand-in for Antrea's ClusterClaim, for the sandbox and the tests. Do not apply it to a real cluster.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterclaims.multicluster.crd.antrea.io
spec:
  group: multicluster.crd.antrea.io
  scope: Namespaced
  names: { kind: ClusterClaim, plural: clusterclaims }
  versions:
    - name: v1alpha2
      served: true
      storage: true
      additionalPrinterColumns:
        - { name: Value, type: string, jsonPath: .value }
      schema:
        openAPIV3Schema:
          type: object
          required: [value]
          properties:
            value: { type: string }
