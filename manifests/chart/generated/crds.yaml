# Generated from src/api by `npm run manifests`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: deletionpolicies.kubehold.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: kubehold.io
  names:
    kind: DeletionPolicy
    listKind: DeletionPolicyList
    plural: deletionpolicies
    singular: deletionpolicy
    categories:
      - kubehold
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Target
          type: string
          jsonPath: .spec.target.kind
        - name: Enforcement
          type: string
          jsonPath: .spec.enforcement
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[0].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Refuses the deletion of objects that are locked, or that other objects refer to.
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - target
              properties:
                target:
                  type: object
                  required:
                    - apiVersion
                    - kind
                  properties:
                    apiVersion:
                      type: string
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                      maxLength: 320
                      description: Group and version, such as apps/v1. Fields are read in this version.
                    kind:
                      type: string
                      pattern: ^([A-Za-z][-A-Za-z0-9]*|\*)$
                      maxLength: 63
                      description: The kind, such as Deployment, or "*" for every deletable kind of the API group, in any version.
                    selector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: Only objects with these labels.
                    when:
                      type: string
                      minLength: 1
                      description: Only objects for which this CEL expression over `object` is true.
                    namespaceSelector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: Only objects in namespaces with these labels.
                  description: The objects that this policy applies to.
                referencedBy:
                  type: array
                  items:
                    type: object
                    required:
                      - apiVersion
                      - kind
                    properties:
                      apiVersion:
                        type: string
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                        maxLength: 320
                        description: Group and version, such as apps/v1. Fields are read in this version.
                      kind:
                        type: string
                        pattern: ^[A-Za-z][-A-Za-z0-9]*$
                        maxLength: 63
                        description: The kind, such as Deployment.
                      selector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: Only objects with these labels.
                      when:
                        type: string
                        minLength: 1
                        description: Only objects for which this CEL expression over `object` is true.
                      paths:
                        type: array
                        items:
                          type: string
                          minLength: 1
                        minItems: 1
                        maxItems: 128
                        description: "Where these objects keep their keys, as JSONPath without filters, such as
                          spec.volumes[*].secret.secretName. A value is a string, or a reference: an object with a
                          name."
                      expression:
                        type: string
                        minLength: 1
                        description: "Instead of paths: CEL giving a string, a reference or a list of those."
                      defaults:
                        type: object
                        properties:
                          group:
                            type: string
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                            maxLength: 253
                            description: The API group. Empty is the core group.
                          kind:
                            type: string
                            pattern: ^[A-Za-z][-A-Za-z0-9]*$
                            maxLength: 63
                            description: The kind.
                          namespace:
                            type: string
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            maxLength: 63
                            description: The namespace, in place of the referrer's own.
                        description: What a reference means when it leaves these out or empty. A plain name leaves out all of them.
                      targetPath:
                        type: string
                        minLength: 1
                        description: "The target's key. Default: metadata.name."
                      targetExpression:
                        type: string
                        minLength: 1
                        description: "Instead of targetPath: CEL over the target, which is `object`."
                      scope:
                        type: string
                        enum:
                          - Namespace
                          - Cluster
                        description: "Namespace: where both kinds are namespaced, only the target's namespace. Cluster: anywhere. Default:
                          Namespace."
                        default: Namespace
                      selectorPath:
                        type: string
                        minLength: 1
                        description: "Instead of paths: where these objects have a label selector, as a map or a LabelSelector. Each holds the
                          targets that it matches."
                      targetSelectorPath:
                        type: string
                        minLength: 1
                        description: "Instead of paths: where the target has a label selector. The objects that it matches hold it."
                      ifServed:
                        type: boolean
                        description: The cluster need not serve this kind, in this version, or with all of these paths. What it does serve is
                          read, and the policy is Ready if any path is left.
                      optional:
                        type: boolean
                        description: "These references may name a target that does not exist, even under Sealed. Without this, only one that
                          says optional: true beside its name may, as in a Pod."
                    x-kubernetes-validations:
                      - rule: "[has(self.paths), has(self.expression), has(self.selectorPath), has(self.targetSelectorPath)].exists_one(given,
                          given)"
                        message: give exactly one of paths and expression, or instead one of selectorPath and targetSelectorPath
                      - rule: "!(has(self.targetPath) && has(self.targetExpression))"
                        message: give at most one of targetPath and targetExpression
                  minItems: 1
                  maxItems: 64
                  description: "The objects that hold a target: those with a key equal to the target's."
                locked:
                  type: boolean
                  description: 'Instead of referencedBy: always hold the targets. A lock never replays. Only a lock may target "*".'
                untilEmpty:
                  type: boolean
                  description: "For CRD targets, instead of referencedBy: hold each while its kind has objects."
                owners:
                  type: array
                  items:
                    type: object
                    required:
                      - apiVersion
                      - kind
                    properties:
                      apiVersion:
                        type: string
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                        maxLength: 320
                        description: Group and version, such as apps/v1. Fields are read in this version.
                      kind:
                        type: string
                        pattern: ^[A-Za-z][-A-Za-z0-9]*$
                        maxLength: 63
                        description: The kind, such as Deployment.
                  maxItems: 64
                  description: Refuse to delete an object of these kinds if the garbage collector would then meet a hold.
                approvals:
                  type: integer
                  minimum: 0
                  maximum: 10
                  description: An override counts only once this many other people have approved it.
                reason:
                  type: string
                  maxLength: 1024
                  description: Shown in refusals.
                replay:
                  type: object
                  properties:
                    within:
                      type: string
                      pattern: ^(0|([0-9]+(\.[0-9]+)?(ms|s|m|h|d))+)$
                      maxLength: 32
                      description: "How long a refused deletion stays queued. Default: 24h."
                    settle:
                      type: string
                      pattern: ^(0|([0-9]+(\.[0-9]+)?(ms|s|m|h|d))+)$
                      maxLength: 32
                      description: "How long the object must stay unheld before it is deleted. Default: 0s."
                  description: "Queue a refused deletion and carry it out once nothing holds the object. Absent: never."
                enforcement:
                  type: string
                  enum:
                    - Deny
                    - Restore
                    - Warn
                    - Audit
                  description: "Deny refuses. Restore allows, and creates the object again if it is still needed. Warn and Audit allow,
                    report and never queue. Default: Deny."
                  default: Deny
                restoreAfter:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ms|s|m|h|d))+)$
                  maxLength: 32
                  description: "Under Restore: how long after a deletion to see whether the object is still needed. Default: 10s."
                waitForHolders:
                  type: boolean
                  description: "Under Deny: while every holder is leaving, answer 429, which makes the client wait and try again."
                exempt:
                  type: array
                  items:
                    type: object
                    required:
                      - kind
                      - name
                    properties:
                      kind:
                        type: string
                        enum:
                          - User
                          - Group
                          - ServiceAccount
                        description: As in an RBAC binding.
                      name:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: The exact name. There are no wildcards.
                      namespace:
                        type: string
                        minLength: 1
                        maxLength: 63
                        description: For a ServiceAccount.
                      apiGroup:
                        type: string
                        enum:
                          - ""
                          - rbac.authorization.k8s.io
                        description: Has no effect. It lets a subject be copied from a binding.
                  maxItems: 64
                  description: Whose deletions pass this policy. They are logged, and meet every other rule as anybody's do.
                consistency:
                  type: string
                  enum:
                    - Strict
                    - Cached
                    - Sealed
                  description: "Strict asks the API server before it allows. Cached trusts the watches, and can miss a new referrer.
                    Sealed is Strict, and also refuses a write that adds a reference to a missing or terminating target.
                    Default: Strict."
                  default: Strict
                failurePolicy:
                  type: string
                  enum:
                    - Fail
                    - Ignore
                  description: "What the API server does with a deletion when it cannot reach Kubehold. Default: Fail."
                  default: Fail
                evictions:
                  type: boolean
                  description: "For Pod targets: refuse evictions too, with 429. These are never queued."
              description: Which objects are protected, and by what.
              x-kubernetes-validations:
                - rule: "[has(self.referencedBy), has(self.locked) && self.locked, has(self.untilEmpty) &&
                    self.untilEmpty].exists_one(given, given)"
                  message: "give either referencedBy or locked: true, or for CRDs untilEmpty: true"
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation that this status describes.
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it is met.
                      reason:
                        type: string
                        description: The cause, in one word.
                      message:
                        type: string
                        description: The cause and, if there is one, the fix.
                      observedGeneration:
                        type: integer
                        description: The generation that this was judged for.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When the status last changed.
                  description: Ready=True at the current generation means that the next request meets this rule.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                enforced:
                  type: object
                  required:
                    - apiVersion
                    - kind
                    - plural
                    - namespaced
                  properties:
                    apiVersion:
                      type: string
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                      maxLength: 320
                      description: Group and version, such as apps/v1. Fields are read in this version.
                    kind:
                      type: string
                      pattern: ^[A-Za-z][-A-Za-z0-9]*$
                      maxLength: 63
                      description: The kind, such as Deployment.
                    plural:
                      type: string
                      description: The resource that is registered.
                    namespaced:
                      type: boolean
                      description: Whether that resource is namespaced.
                    selector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: The object selector that is registered.
                    namespaceSelector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: The namespace selector that is registered.
                  description: What was last put in force. If the rule can no longer be evaluated, this stays registered and deletions of
                    these objects are answered with 503.
                barrier:
                  type: string
                  maxLength: 64
                  description: A mark by which Kubehold learns that its watch is current. Ignore it.
                enforcedTargets:
                  type: array
                  items:
                    type: object
                    required:
                      - apiVersion
                      - kind
                      - plural
                      - namespaced
                    properties:
                      apiVersion:
                        type: string
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                        maxLength: 320
                        description: Group and version, such as apps/v1. Fields are read in this version.
                      kind:
                        type: string
                        pattern: ^[A-Za-z][-A-Za-z0-9]*$
                        maxLength: 63
                        description: The kind, such as Deployment.
                      plural:
                        type: string
                        description: The resource that is registered.
                      namespaced:
                        type: boolean
                        description: Whether that resource is namespaced.
                      selector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: The object selector that is registered.
                      namespaceSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: The namespace selector that is registered.
                    description: What was last put in force. If the rule can no longer be evaluated, this stays registered and deletions of
                      these objects are answered with 503.
                  description: 'Instead of enforced, for several targets or "*": each resource by its name.'
              description: Written by Kubehold.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: finalizerpolicies.kubehold.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: kubehold.io
  names:
    kind: FinalizerPolicy
    listKind: FinalizerPolicyList
    plural: finalizerpolicies
    singular: finalizerpolicy
    categories:
      - kubehold
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Target
          type: string
          jsonPath: .spec.target.kind
        - name: Finalizer
          type: string
          jsonPath: .spec.finalizer
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[0].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Gives objects a finalizer and, optionally, cleans up after them before it is released.
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - target
              properties:
                target:
                  type: object
                  required:
                    - apiVersion
                    - kind
                  properties:
                    apiVersion:
                      type: string
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                      maxLength: 320
                      description: Group and version, such as apps/v1. Fields are read in this version.
                    kind:
                      type: string
                      pattern: ^[A-Za-z][-A-Za-z0-9]*$
                      maxLength: 63
                      description: The kind, such as Deployment.
                    selector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: Only objects with these labels.
                    when:
                      type: string
                      minLength: 1
                      description: Only objects for which this CEL expression over `object` is true.
                    namespaceSelector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: Only objects in namespaces with these labels.
                  description: The objects that this policy applies to.
                finalizer:
                  type: string
                  maxLength: 317
                  description: The finalizer to add, as domain/name.
                finalizerExpression:
                  type: string
                  minLength: 1
                  description: "Instead of finalizer: CEL over `object` giving the name."
                replaces:
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 317
                  maxItems: 16
                  description: "Legacy names: swapped on live objects, released together on terminating ones."
                cleanup:
                  type: array
                  items:
                    type: object
                    required:
                      - apiVersion
                      - kind
                      - action
                    properties:
                      apiVersion:
                        type: string
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                        maxLength: 320
                        description: Group and version, such as apps/v1. Fields are read in this version.
                      kind:
                        type: string
                        pattern: ^[A-Za-z][-A-Za-z0-9]*$
                        maxLength: 63
                        description: The kind, such as Deployment.
                      selector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: Only objects with these labels.
                      when:
                        type: string
                        minLength: 1
                        description: Only objects for which this CEL expression over `object` is true.
                      paths:
                        type: array
                        items:
                          type: string
                          minLength: 1
                        minItems: 1
                        maxItems: 128
                        description: "Where these objects keep their keys, as JSONPath without filters, such as
                          spec.volumes[*].secret.secretName. A value is a string, or a reference: an object with a
                          name."
                      expression:
                        type: string
                        minLength: 1
                        description: "Instead of paths: CEL giving a string, a reference or a list of those."
                      defaults:
                        type: object
                        properties:
                          group:
                            type: string
                            pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                            maxLength: 253
                            description: The API group. Empty is the core group.
                          kind:
                            type: string
                            pattern: ^[A-Za-z][-A-Za-z0-9]*$
                            maxLength: 63
                            description: The kind.
                          namespace:
                            type: string
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            maxLength: 63
                            description: The namespace, in place of the referrer's own.
                        description: What a reference means when it leaves these out or empty. A plain name leaves out all of them.
                      targetPath:
                        type: string
                        minLength: 1
                        description: "The target's key. Default: metadata.name."
                      targetExpression:
                        type: string
                        minLength: 1
                        description: "Instead of targetPath: CEL over the target, which is `object`."
                      scope:
                        type: string
                        enum:
                          - Namespace
                          - Cluster
                        description: "Namespace: where both kinds are namespaced, only the target's namespace. Cluster: anywhere. Default:
                          Namespace."
                        default: Namespace
                      action:
                        type: string
                        enum:
                          - Delete
                          - Wait
                        description: "Delete: delete them and wait until they are gone. Wait: only wait."
                    x-kubernetes-validations:
                      - rule: has(self.paths) != has(self.expression)
                        message: give exactly one of paths and expression
                      - rule: "!(has(self.targetPath) && has(self.targetExpression))"
                        message: give at most one of targetPath and targetExpression
                  minItems: 1
                  maxItems: 64
                  description: "Steps to finish, in order, before Kubehold releases the finalizer. Absent: Kubehold only adds it, and
                    another controller releases it."
                giveUpAfter:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ms|s|m|h|d))+)$
                  maxLength: 32
                  description: Release the finalizer this long after deletion began, done or not.
                retain:
                  type: boolean
                  description: Leave the finalizer on the objects when they stop matching or this policy is deleted.
                failurePolicy:
                  type: string
                  enum:
                    - Ignore
                    - Fail
                  description: "What happens to a write when the finalizer cannot be added to it. Default: Ignore."
                  default: Ignore
              description: Which objects get which finalizer, and what is cleaned up before it is released.
              x-kubernetes-validations:
                - rule: has(self.finalizer) != has(self.finalizerExpression)
                  message: give exactly one of finalizer and finalizerExpression
                - rule: "!has(self.finalizer) || self.finalizer.contains('/')"
                  message: spec.finalizer must have the form domain/name
                - rule: "self.target.kind == oldSelf.target.kind && (self.target.apiVersion.contains('/') ?
                    oldSelf.target.apiVersion.startsWith(self.target.apiVersion.split('/')[0] + '/') :
                    !oldSelf.target.apiVersion.contains('/'))"
                  message: "spec.target's group and kind are immutable: create another policy"
                - rule: "!has(oldSelf.finalizer) || (has(self.finalizer) && self.finalizer == oldSelf.finalizer) || (has(self.replaces) &&
                    oldSelf.finalizer in self.replaces)"
                  message: spec.finalizer is immutable, unless the old name moves to spec.replaces
                - rule: "!has(oldSelf.finalizerExpression) || (has(self.finalizerExpression) && self.finalizerExpression ==
                    oldSelf.finalizerExpression)"
                  message: "spec.finalizerExpression is immutable: create another policy"
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation that this status describes.
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it is met.
                      reason:
                        type: string
                        description: The cause, in one word.
                      message:
                        type: string
                        description: The cause and, if there is one, the fix.
                      observedGeneration:
                        type: integer
                        description: The generation that this was judged for.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When the status last changed.
                  description: Ready=True at the current generation means that the next request meets this rule.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                enforced:
                  type: object
                  required:
                    - apiVersion
                    - kind
                    - plural
                    - namespaced
                  properties:
                    apiVersion:
                      type: string
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                      maxLength: 320
                      description: Group and version, such as apps/v1. Fields are read in this version.
                    kind:
                      type: string
                      pattern: ^[A-Za-z][-A-Za-z0-9]*$
                      maxLength: 63
                      description: The kind, such as Deployment.
                    plural:
                      type: string
                      description: The resource that is registered.
                    namespaced:
                      type: boolean
                      description: Whether that resource is namespaced.
                    selector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: The object selector that is registered.
                    namespaceSelector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: The namespace selector that is registered.
                  description: What was last put in force. If the rule can no longer be evaluated, this stays registered and deletions of
                    these objects are answered with 503.
                barrier:
                  type: string
                  maxLength: 64
                  description: A mark by which Kubehold learns that its watch is current. Ignore it.
                enforcedTargets:
                  type: array
                  items:
                    type: object
                    required:
                      - apiVersion
                      - kind
                      - plural
                      - namespaced
                    properties:
                      apiVersion:
                        type: string
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                        maxLength: 320
                        description: Group and version, such as apps/v1. Fields are read in this version.
                      kind:
                        type: string
                        pattern: ^[A-Za-z][-A-Za-z0-9]*$
                        maxLength: 63
                        description: The kind, such as Deployment.
                      plural:
                        type: string
                        description: The resource that is registered.
                      namespaced:
                        type: boolean
                        description: Whether that resource is namespaced.
                      selector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: The object selector that is registered.
                      namespaceSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: The namespace selector that is registered.
                    description: What was last put in force. If the rule can no longer be evaluated, this stays registered and deletions of
                      these objects are answered with 503.
                  description: 'Instead of enforced, for several targets or "*": each resource by its name.'
                backfill:
                  type: object
                  required:
                    - pending
                  properties:
                    pending:
                      type: integer
                      description: Live targets whose finalizer is still to be added or renamed.
                    problems:
                      type: array
                      items:
                        type: string
                      description: The first few objects that could not be judged or written, and why.
                  description: Progress in giving the finalizer to objects that the webhook did not see.
                cleanup:
                  type: object
                  required:
                    - terminating
                    - oldest
                  properties:
                    terminating:
                      type: integer
                      description: Terminating objects that wait for this cleanup.
                    oldest:
                      type: array
                      items:
                        type: object
                        required:
                          - object
                          - since
                          - message
                        properties:
                          object:
                            type: string
                            description: Its kind, namespace and name.
                          since:
                            type: string
                            format: date-time
                            description: When its deletion began.
                          message:
                            type: string
                            description: What it waits for.
                      description: Those that have waited longest. The others have Events.
                  description: Absent while no object waits.
                ownNamespace:
                  type: object
                  required:
                    - target
                    - signature
                  properties:
                    target:
                      type: string
                      description: The object whose cleanup this finishes.
                    signature:
                      type: string
                      description: Binds it to this policy, its spec and the namespace's UID.
                  description: Present while the deletion of Kubehold's own namespace is all that is left of a cleanup.
                removal:
                  type: string
                  description: Why this deleted policy cannot yet take its finalizer off the objects.
              description: Written by Kubehold.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: usages.kubehold.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: kubehold.io
  names:
    kind: Usage
    listKind: UsageList
    plural: usages
    singular: usage
    categories:
      - kubehold
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Details
          type: string
          jsonPath: .status.details
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[0].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Refuses the deletion of an object while another uses it, or for a stated reason.
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - of
              properties:
                of:
                  type: object
                  required:
                    - apiVersion
                    - kind
                  properties:
                    apiVersion:
                      type: string
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                      maxLength: 320
                      description: Group and version, such as apps/v1. Fields are read in this version.
                    kind:
                      type: string
                      pattern: ^[A-Za-z][-A-Za-z0-9]*$
                      maxLength: 63
                      description: The kind, such as Deployment.
                    resourceRef:
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          maxLength: 512
                          description: The name of the object. If given, it wins over a selector.
                        namespace:
                          type: string
                          description: "The object's namespace. Default: the Usage's own."
                      description: One object, by name.
                    resourceSelector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: "Labels that the objects must have. Empty: every object of the kind."
                        matchControllerRef:
                          type: boolean
                          description: Only objects that have the same controller owner as the Usage.
                        namespace:
                          type: string
                          description: "The object's namespace. Default: the Usage's own."
                      description: Every object that matches, now or later.
                  description: The objects that are protected.
                  x-kubernetes-validations:
                    - rule: has(self.resourceRef) || has(self.resourceSelector)
                      message: give a resourceRef or a resourceSelector
                by:
                  type: object
                  required:
                    - apiVersion
                    - kind
                  properties:
                    apiVersion:
                      type: string
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                      maxLength: 320
                      description: Group and version, such as apps/v1. Fields are read in this version.
                    kind:
                      type: string
                      pattern: ^[A-Za-z][-A-Za-z0-9]*$
                      maxLength: 63
                      description: The kind, such as Deployment.
                    resourceRef:
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          maxLength: 512
                          description: The name of the object. If given, it wins over a selector.
                      description: One object, by name.
                    resourceSelector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: "Labels that the objects must have. Empty: every object of the kind."
                        matchControllerRef:
                          type: boolean
                          description: Only objects that have the same controller owner as the Usage.
                      description: Every object that matches, now or later.
                  description: The objects that need them. The Usage holds until the last is gone, and is then removed.
                  x-kubernetes-validations:
                    - rule: has(self.resourceRef) || has(self.resourceSelector)
                      message: give a resourceRef or a resourceSelector
                reason:
                  type: string
                  description: Shown in refusals. Without `by`, the Usage holds until deleted.
                replayDeletion:
                  type: boolean
                  description: Queue a refused deletion for 24 hours and carry it out when the Usage ends.
                evictions:
                  type: boolean
                  description: "For Pods: refuse evictions too, with 429."
              description: What is in use, and by what or why.
              x-kubernetes-validations:
                - rule: has(self.by) || has(self.reason)
                  message: give spec.by or spec.reason
                - rule: has(self.by) || !((has(self.of.resourceRef) && has(self.of.resourceRef.__namespace__)) ||
                    (has(self.of.resourceSelector) && has(self.of.resourceSelector.__namespace__)))
                  message: spec.of may name a namespace only if spec.by is given
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation that this status describes.
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it is met.
                      reason:
                        type: string
                        description: The cause, in one word.
                      message:
                        type: string
                        description: The cause and, if there is one, the fix.
                      observedGeneration:
                        type: integer
                        description: The generation that this was judged for.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When the status last changed.
                  description: Ready=True at the current generation means that the next request meets this rule.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                enforced:
                  type: object
                  required:
                    - apiVersion
                    - kind
                    - plural
                    - namespaced
                  properties:
                    apiVersion:
                      type: string
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                      maxLength: 320
                      description: Group and version, such as apps/v1. Fields are read in this version.
                    kind:
                      type: string
                      pattern: ^[A-Za-z][-A-Za-z0-9]*$
                      maxLength: 63
                      description: The kind, such as Deployment.
                    plural:
                      type: string
                      description: The resource that is registered.
                    namespaced:
                      type: boolean
                      description: Whether that resource is namespaced.
                    selector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: The object selector that is registered.
                    namespaceSelector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: The namespace selector that is registered.
                  description: What was last put in force. If the rule can no longer be evaluated, this stays registered and deletions of
                    these objects are answered with 503.
                barrier:
                  type: string
                  maxLength: 64
                  description: A mark by which Kubehold learns that its watch is current. Ignore it.
                enforcedTargets:
                  type: array
                  items:
                    type: object
                    required:
                      - apiVersion
                      - kind
                      - plural
                      - namespaced
                    properties:
                      apiVersion:
                        type: string
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                        maxLength: 320
                        description: Group and version, such as apps/v1. Fields are read in this version.
                      kind:
                        type: string
                        pattern: ^[A-Za-z][-A-Za-z0-9]*$
                        maxLength: 63
                        description: The kind, such as Deployment.
                      plural:
                        type: string
                        description: The resource that is registered.
                      namespaced:
                        type: boolean
                        description: Whether that resource is namespaced.
                      selector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: The object selector that is registered.
                      namespaceSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: The namespace selector that is registered.
                    description: What was last put in force. If the rule can no longer be evaluated, this stays registered and deletions of
                      these objects are answered with 503.
                  description: 'Instead of enforced, for several targets or "*": each resource by its name.'
                details:
                  type: string
                  description: What uses what, or the reason.
                of:
                  type: object
                  required:
                    - apiVersion
                    - kind
                    - count
                    - names
                  properties:
                    apiVersion:
                      type: string
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                      maxLength: 320
                      description: Group and version, such as apps/v1. Fields are read in this version.
                    kind:
                      type: string
                      pattern: ^[A-Za-z][-A-Za-z0-9]*$
                      maxLength: 63
                      description: The kind, such as Deployment.
                    namespace:
                      type: string
                      description: "The object's namespace. Default: the Usage's own."
                    count:
                      type: integer
                      description: How many objects match.
                    names:
                      type: array
                      items:
                        type: string
                      description: The first 20 of them by name; with matchControllerRef, 1,000.
                    seen:
                      type: string
                      description: Set once this spec has matched an object. From then on, a `by` with no match ends the Usage.
                  description: What spec.of currently resolves to.
                by:
                  type: object
                  required:
                    - count
                    - names
                  properties:
                    count:
                      type: integer
                      description: How many objects match.
                    names:
                      type: array
                      items:
                        type: string
                      description: The first 20 of them by name; with matchControllerRef, 1,000.
                    seen:
                      type: string
                      description: Set once this spec has matched an object. From then on, a `by` with no match ends the Usage.
                  description: What spec.by currently resolves to.
              description: Written by Kubehold.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterusages.kubehold.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: kubehold.io
  names:
    kind: ClusterUsage
    listKind: ClusterUsageList
    plural: clusterusages
    singular: clusterusage
    categories:
      - kubehold
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Details
          type: string
          jsonPath: .status.details
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[0].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Refuses the deletion of a cluster-scoped object while another uses it, or for a stated reason.
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - of
              properties:
                of:
                  type: object
                  required:
                    - apiVersion
                    - kind
                  properties:
                    apiVersion:
                      type: string
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                      maxLength: 320
                      description: Group and version, such as apps/v1. Fields are read in this version.
                    kind:
                      type: string
                      pattern: ^[A-Za-z][-A-Za-z0-9]*$
                      maxLength: 63
                      description: The kind, such as Deployment.
                    resourceRef:
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          maxLength: 512
                          description: The name of the object. If given, it wins over a selector.
                      description: One object, by name.
                    resourceSelector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: "Labels that the objects must have. Empty: every object of the kind."
                        matchControllerRef:
                          type: boolean
                          description: Only objects that have the same controller owner as the Usage.
                      description: Every object that matches, now or later.
                  description: The objects that are protected.
                  x-kubernetes-validations:
                    - rule: has(self.resourceRef) || has(self.resourceSelector)
                      message: give a resourceRef or a resourceSelector
                by:
                  type: object
                  required:
                    - apiVersion
                    - kind
                  properties:
                    apiVersion:
                      type: string
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                      maxLength: 320
                      description: Group and version, such as apps/v1. Fields are read in this version.
                    kind:
                      type: string
                      pattern: ^[A-Za-z][-A-Za-z0-9]*$
                      maxLength: 63
                      description: The kind, such as Deployment.
                    resourceRef:
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          maxLength: 512
                          description: The name of the object. If given, it wins over a selector.
                      description: One object, by name.
                    resourceSelector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: "Labels that the objects must have. Empty: every object of the kind."
                        matchControllerRef:
                          type: boolean
                          description: Only objects that have the same controller owner as the Usage.
                      description: Every object that matches, now or later.
                  description: The objects that need them. The Usage holds until the last is gone, and is then removed.
                  x-kubernetes-validations:
                    - rule: has(self.resourceRef) || has(self.resourceSelector)
                      message: give a resourceRef or a resourceSelector
                reason:
                  type: string
                  description: Shown in refusals. Without `by`, the Usage holds until deleted.
                replayDeletion:
                  type: boolean
                  description: Queue a refused deletion for 24 hours and carry it out when the Usage ends.
                evictions:
                  type: boolean
                  description: "For Pods: refuse evictions too, with 429."
              description: What is in use, and by what or why.
              x-kubernetes-validations:
                - rule: has(self.by) || has(self.reason)
                  message: give spec.by or spec.reason
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation that this status describes.
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it is met.
                      reason:
                        type: string
                        description: The cause, in one word.
                      message:
                        type: string
                        description: The cause and, if there is one, the fix.
                      observedGeneration:
                        type: integer
                        description: The generation that this was judged for.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When the status last changed.
                  description: Ready=True at the current generation means that the next request meets this rule.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                enforced:
                  type: object
                  required:
                    - apiVersion
                    - kind
                    - plural
                    - namespaced
                  properties:
                    apiVersion:
                      type: string
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                      maxLength: 320
                      description: Group and version, such as apps/v1. Fields are read in this version.
                    kind:
                      type: string
                      pattern: ^[A-Za-z][-A-Za-z0-9]*$
                      maxLength: 63
                      description: The kind, such as Deployment.
                    plural:
                      type: string
                      description: The resource that is registered.
                    namespaced:
                      type: boolean
                      description: Whether that resource is namespaced.
                    selector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: The object selector that is registered.
                    namespaceSelector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: The namespace selector that is registered.
                  description: What was last put in force. If the rule can no longer be evaluated, this stays registered and deletions of
                    these objects are answered with 503.
                barrier:
                  type: string
                  maxLength: 64
                  description: A mark by which Kubehold learns that its watch is current. Ignore it.
                enforcedTargets:
                  type: array
                  items:
                    type: object
                    required:
                      - apiVersion
                      - kind
                      - plural
                      - namespaced
                    properties:
                      apiVersion:
                        type: string
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                        maxLength: 320
                        description: Group and version, such as apps/v1. Fields are read in this version.
                      kind:
                        type: string
                        pattern: ^[A-Za-z][-A-Za-z0-9]*$
                        maxLength: 63
                        description: The kind, such as Deployment.
                      plural:
                        type: string
                        description: The resource that is registered.
                      namespaced:
                        type: boolean
                        description: Whether that resource is namespaced.
                      selector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: The object selector that is registered.
                      namespaceSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: The namespace selector that is registered.
                    description: What was last put in force. If the rule can no longer be evaluated, this stays registered and deletions of
                      these objects are answered with 503.
                  description: 'Instead of enforced, for several targets or "*": each resource by its name.'
                details:
                  type: string
                  description: What uses what, or the reason.
                of:
                  type: object
                  required:
                    - apiVersion
                    - kind
                    - count
                    - names
                  properties:
                    apiVersion:
                      type: string
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                      maxLength: 320
                      description: Group and version, such as apps/v1. Fields are read in this version.
                    kind:
                      type: string
                      pattern: ^[A-Za-z][-A-Za-z0-9]*$
                      maxLength: 63
                      description: The kind, such as Deployment.
                    namespace:
                      type: string
                      description: "The object's namespace. Default: the Usage's own."
                    count:
                      type: integer
                      description: How many objects match.
                    names:
                      type: array
                      items:
                        type: string
                      description: The first 20 of them by name; with matchControllerRef, 1,000.
                    seen:
                      type: string
                      description: Set once this spec has matched an object. From then on, a `by` with no match ends the Usage.
                  description: What spec.of currently resolves to.
                by:
                  type: object
                  required:
                    - count
                    - names
                  properties:
                    count:
                      type: integer
                      description: How many objects match.
                    names:
                      type: array
                      items:
                        type: string
                      description: The first 20 of them by name; with matchControllerRef, 1,000.
                    seen:
                      type: string
                      description: Set once this spec has matched an object. From then on, a `by` with no match ends the Usage.
                  description: What spec.by currently resolves to.
              description: Written by Kubehold.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: archivepolicies.kubehold.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: kubehold.io
  names:
    kind: ArchivePolicy
    listKind: ArchivePolicyList
    plural: archivepolicies
    singular: archivepolicy
    categories:
      - kubehold
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Keep
          type: string
          jsonPath: .spec.keep
        - name: Failure-Policy
          type: string
          jsonPath: .spec.failurePolicy
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[0].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Stores a copy of each object before its deletion is allowed, for kubectl hold restore.
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - targets
              properties:
                targets:
                  type: array
                  items:
                    type: object
                    required:
                      - apiVersion
                      - kind
                    properties:
                      apiVersion:
                        type: string
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                        maxLength: 320
                        description: Group and version, such as apps/v1. Fields are read in this version.
                      kind:
                        type: string
                        pattern: ^([A-Za-z][-A-Za-z0-9]*|\*)$
                        maxLength: 63
                        description: The kind, such as Deployment, or "*" for every deletable kind of the API group, in any version.
                      selector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: Only objects with these labels.
                      when:
                        type: string
                        minLength: 1
                        description: Only objects for which this CEL expression over `object` is true.
                      namespaceSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: Only objects in namespaces with these labels.
                    description: The objects that this policy applies to.
                  minItems: 1
                  maxItems: 64
                  description: It applies to an object that any of these selects.
                keep:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ms|s|m|h|d))+)$
                  maxLength: 32
                  description: "How long a copy is kept, unless the archive fills up first. Default: 7d."
                  default: 7d
                failurePolicy:
                  type: string
                  enum:
                    - Fail
                    - Ignore
                  description: "If no copy can be stored, or Kubehold is down. Ignore: the deletion passes, and is reported. Fail: it is
                    refused. Default: Ignore."
                  default: Ignore
              description: Which objects are copied when they are deleted, and for how long.
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation that this status describes.
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it is met.
                      reason:
                        type: string
                        description: The cause, in one word.
                      message:
                        type: string
                        description: The cause and, if there is one, the fix.
                      observedGeneration:
                        type: integer
                        description: The generation that this was judged for.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When the status last changed.
                  description: Ready=True at the current generation means that the next request meets this rule.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                enforced:
                  type: object
                  required:
                    - apiVersion
                    - kind
                    - plural
                    - namespaced
                  properties:
                    apiVersion:
                      type: string
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                      maxLength: 320
                      description: Group and version, such as apps/v1. Fields are read in this version.
                    kind:
                      type: string
                      pattern: ^[A-Za-z][-A-Za-z0-9]*$
                      maxLength: 63
                      description: The kind, such as Deployment.
                    plural:
                      type: string
                      description: The resource that is registered.
                    namespaced:
                      type: boolean
                      description: Whether that resource is namespaced.
                    selector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: The object selector that is registered.
                    namespaceSelector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: The namespace selector that is registered.
                  description: What was last put in force. If the rule can no longer be evaluated, this stays registered and deletions of
                    these objects are answered with 503.
                barrier:
                  type: string
                  maxLength: 64
                  description: A mark by which Kubehold learns that its watch is current. Ignore it.
                enforcedTargets:
                  type: array
                  items:
                    type: object
                    required:
                      - apiVersion
                      - kind
                      - plural
                      - namespaced
                    properties:
                      apiVersion:
                        type: string
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                        maxLength: 320
                        description: Group and version, such as apps/v1. Fields are read in this version.
                      kind:
                        type: string
                        pattern: ^[A-Za-z][-A-Za-z0-9]*$
                        maxLength: 63
                        description: The kind, such as Deployment.
                      plural:
                        type: string
                        description: The resource that is registered.
                      namespaced:
                        type: boolean
                        description: Whether that resource is namespaced.
                      selector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: The object selector that is registered.
                      namespaceSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: The namespace selector that is registered.
                    description: What was last put in force. If the rule can no longer be evaluated, this stays registered and deletions of
                      these objects are answered with 503.
                  description: 'Instead of enforced, for several targets or "*": each resource by its name.'
              description: Written by Kubehold.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: deletionbudgets.kubehold.io
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: kubehold.io
  names:
    kind: DeletionBudget
    listKind: DeletionBudgetList
    plural: deletionbudgets
    singular: deletionbudget
    categories:
      - kubehold
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Max
          type: string
          jsonPath: .spec.max
        - name: Within
          type: string
          jsonPath: .spec.within
        - name: Enforcement
          type: string
          jsonPath: .spec.enforcement
        - name: Highest
          type: string
          jsonPath: .status.highest.count
        - name: Tripped-By
          type: string
          jsonPath: .status.trippedBy
        - name: Frozen
          type: string
          jsonPath: .status.frozen
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[0].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Limits how many objects may be deleted in a span of time, and then refuses until it is resumed.
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              required:
                - targets
                - max
                - within
              properties:
                targets:
                  type: array
                  items:
                    type: object
                    required:
                      - apiVersion
                      - kind
                    properties:
                      apiVersion:
                        type: string
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                        maxLength: 320
                        description: Group and version, such as apps/v1. Fields are read in this version.
                      kind:
                        type: string
                        pattern: ^([A-Za-z][-A-Za-z0-9]*|\*)$
                        maxLength: 63
                        description: The kind, such as Deployment, or "*" for every deletable kind of the API group, in any version.
                      selector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: Only objects with these labels.
                      when:
                        type: string
                        minLength: 1
                        description: Only objects for which this CEL expression over `object` is true.
                      namespaceSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: Only objects in namespaces with these labels.
                    description: The objects that this policy applies to.
                  minItems: 1
                  maxItems: 64
                  description: It applies to an object that any of these selects.
                max:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: How many objects may be deleted in any span of `within`. The next deletion trips the budget.
                within:
                  type: string
                  pattern: ^(0|([0-9]+(\.[0-9]+)?(ms|s|m|h|d))+)$
                  maxLength: 32
                  description: The span, from 1s to 366d.
                per:
                  type: string
                  enum:
                    - User
                    - Cluster
                  description: "User: for each requester. Cluster: for all together. Default: User."
                  default: User
                exempt:
                  type: array
                  items:
                    type: object
                    required:
                      - kind
                      - name
                    properties:
                      kind:
                        type: string
                        enum:
                          - User
                          - Group
                          - ServiceAccount
                        description: As in an RBAC binding.
                      name:
                        type: string
                        minLength: 1
                        maxLength: 1024
                        description: The exact name. There are no wildcards.
                      namespace:
                        type: string
                        minLength: 1
                        maxLength: 63
                        description: For a ServiceAccount.
                      apiGroup:
                        type: string
                        enum:
                          - ""
                          - rbac.authorization.k8s.io
                        description: Has no effect. It lets a subject be copied from a binding.
                  maxItems: 64
                  description: Those whose deletions are neither counted nor refused, even during a freeze.
                enforcement:
                  type: string
                  enum:
                    - Deny
                    - Warn
                    - Audit
                  description: "Deny refuses. Warn and Audit only count, to learn the right max. Default: Deny."
                  default: Deny
                failurePolicy:
                  type: string
                  enum:
                    - Fail
                    - Ignore
                  description: "What happens to a deletion that cannot be counted. Default: Fail."
                  default: Fail
              description: How many of which objects may be deleted, in what time.
            status:
              type: object
              properties:
                observedGeneration:
                  type: integer
                  description: The generation that this status describes.
                conditions:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                        description: What the condition is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it is met.
                      reason:
                        type: string
                        description: The cause, in one word.
                      message:
                        type: string
                        description: The cause and, if there is one, the fix.
                      observedGeneration:
                        type: integer
                        description: The generation that this was judged for.
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When the status last changed.
                  description: Ready=True at the current generation means that the next request meets this rule.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                enforced:
                  type: object
                  required:
                    - apiVersion
                    - kind
                    - plural
                    - namespaced
                  properties:
                    apiVersion:
                      type: string
                      pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                      maxLength: 320
                      description: Group and version, such as apps/v1. Fields are read in this version.
                    kind:
                      type: string
                      pattern: ^[A-Za-z][-A-Za-z0-9]*$
                      maxLength: 63
                      description: The kind, such as Deployment.
                    plural:
                      type: string
                      description: The resource that is registered.
                    namespaced:
                      type: boolean
                      description: Whether that resource is namespaced.
                    selector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: The object selector that is registered.
                    namespaceSelector:
                      type: object
                      properties:
                        matchLabels:
                          type: object
                          additionalProperties:
                            type: string
                          description: Labels that must all be present with these values.
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required:
                              - key
                              - operator
                            properties:
                              key:
                                type: string
                                description: The label key.
                              operator:
                                type: string
                                enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                description: How the label relates to the values.
                              values:
                                type: array
                                items:
                                  type: string
                                description: For In and NotIn.
                          description: Requirements that must all be met.
                      description: The namespace selector that is registered.
                  description: What was last put in force. If the rule can no longer be evaluated, this stays registered and deletions of
                    these objects are answered with 503.
                barrier:
                  type: string
                  maxLength: 64
                  description: A mark by which Kubehold learns that its watch is current. Ignore it.
                enforcedTargets:
                  type: array
                  items:
                    type: object
                    required:
                      - apiVersion
                      - kind
                      - plural
                      - namespaced
                    properties:
                      apiVersion:
                        type: string
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z0-9][-a-z0-9]*$
                        maxLength: 320
                        description: Group and version, such as apps/v1. Fields are read in this version.
                      kind:
                        type: string
                        pattern: ^[A-Za-z][-A-Za-z0-9]*$
                        maxLength: 63
                        description: The kind, such as Deployment.
                      plural:
                        type: string
                        description: The resource that is registered.
                      namespaced:
                        type: boolean
                        description: Whether that resource is namespaced.
                      selector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: The object selector that is registered.
                      namespaceSelector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that must all be present with these values.
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  type: string
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label relates to the values.
                                values:
                                  type: array
                                  items:
                                    type: string
                                  description: For In and NotIn.
                            description: Requirements that must all be met.
                        description: The namespace selector that is registered.
                    description: What was last put in force. If the rule can no longer be evaluated, this stays registered and deletions of
                      these objects are answered with 503.
                  description: 'Instead of enforced, for several targets or "*": each resource by its name.'
                trippedBy:
                  type: string
                  description: "Who tripped the budget, in short. Absent: nobody."
                tripped:
                  type: array
                  items:
                    type: object
                    required:
                      - user
                      - at
                      - account
                    properties:
                      user:
                        type: string
                        description: The requester's name, cut if it is very long.
                      at:
                        type: string
                        format: date-time
                        description: When the deletion past max was refused.
                      account:
                        type: string
                        description: What the ledger calls this requester; * stands for everybody.
                  description: The first 50 trips. Each lasts until `kubectl hold resume`.
                highest:
                  type: object
                  required:
                    - count
                    - user
                    - at
                  properties:
                    count:
                      type: integer
                      description: How many objects.
                    user:
                      type: string
                      description: The requester's name, cut if it is very long.
                    at:
                      type: string
                      format: date-time
                      description: When that count was reached.
                  description: The most deletions that were counted in one span. Under Warn or Audit, the evidence for max.
                frozen:
                  type: string
                  description: Who froze deletions, and why, while a freeze applies.
                ledger:
                  type: string
                  description: The counts and the trips, in Kubehold's own format.
              description: Written by Kubehold, and by `kubectl hold resume`.
