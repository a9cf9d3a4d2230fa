# A stand-in for Antrea's ResourceImport, for the sandbox and the tests. Do not apply it to a real cluster.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourceimports.multicluster.crd.antrea.io
spec:
  group: multicluster.crd.antrea.io
  scope: Namespaced
  names: { kind: ResourceImport, plural: resourceimports }
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: { type: object, x-kubernetes-preserve-unknown-fields: true }
            status: { type: object, x-kubernetes-preserve-unknown-fields: true }
