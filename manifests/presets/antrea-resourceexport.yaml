# Antrea Multi-cluster, on a leader cluster: a ResourceExport that carries a ClusterNetworkPolicy gets Antrea's
# finalizer, and its ResourceImport is deleted with the last export of that policy.
#
# The finalizer, resourceexport.antrea.io/finalizer, is Antrea's, and so is the legacy name that it replaces. On these
# exports Kubehold releases both. Exports of other kinds are left to Antrea. Removing the preset leaves the finalizers on.
#
# Assumes Antrea v2.2 or later, or no Antrea leader controller at all: earlier ones know only the legacy name.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubehold-antrea-resourceexport
  labels:
    kubehold.io/aggregate-to-kubehold: 'true'
rules:
  - apiGroups: [multicluster.crd.antrea.io]
    resources: [resourceexports]
    verbs: [get, list, watch, patch]
  - apiGroups: [multicluster.crd.antrea.io]
    resources: [resourceimports]
    verbs: [get, list, watch, delete]
---
apiVersion: kubehold.io/v1alpha1
kind: FinalizerPolicy
metadata:
  name: antrea-resourceexport
spec:
  target:
    apiVersion: multicluster.crd.antrea.io/v1alpha1
    kind: ResourceExport
    when: has(object.spec) && has(object.spec.clusterNetworkPolicy)
  finalizer: resourceexport.antrea.io/finalizer
  replaces: [resourceexport.finalizers.antrea.io]
  retain: true
  cleanup:
    # An import is named [<namespace>-]<name>-<kind>. Dashes make that ambiguous: a-b and c give the same name as a and
    # b-c. So the key also has the three parts, which the import repeats in its own spec.
    - apiVersion: multicluster.crd.antrea.io/v1alpha1
      kind: ResourceImport
      action: Delete
      expression: >-
        [object.metadata.name, object.?spec.?namespace.orValue(''), object.?spec.?name.orValue(''),
        object.?spec.?kind.orValue('')].join('/')
      targetExpression: >-
        cel.bind(ns, object.spec.?namespace.orValue(''),
        cel.bind(name, object.spec.?name.orValue(''),
        cel.bind(kind, object.spec.?kind.orValue(''),
        name == '' || kind == '' ? '' :
        [(ns == '' ? '' : ns + '-') + name + '-' + kind.lowerAscii(), ns, name, kind].join('/'))))
