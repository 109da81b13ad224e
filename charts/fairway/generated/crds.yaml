---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterpolicies.kyverno.io
spec:
  group: kyverno.io
  names:
    categories:
    - kyverno
    kind: ClusterPolicy
    plural: clusterpolicies
    shortNames:
    - cpol
    singular: clusterpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.admission
      name: ADMISSION
      type: boolean
    - jsonPath: .spec.background
      name: BACKGROUND
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: READY
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: MESSAGE
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: Rules for objects anywhere in the cluster.
        properties:
          spec:
            properties:
              admission:
                default: true
                description: Whether requests to the API server are judged.
                type: boolean
              applyRules:
                description: With One, the first rule that passes or fails is the last.
                enum:
                - All
                - One
                type: string
              background:
                default: true
                description: >-
                  Whether the policy is fit for scans of stored objects, which have no requester
                  and no subresources.
                type: boolean
              emitWarning:
                description: Whether failures that do not block are returned to the client as warnings.
                type: boolean
              failurePolicy:
                description: The older place of webhookConfiguration.failurePolicy.
                enum:
                - Fail
                - Ignore
                type: string
              generateExisting:
                description: The default of generate.generateExisting.
                type: boolean
              generateExistingOnPolicyUpdate:
                description: The older name of generateExisting.
                type: boolean
              mutateExistingOnPolicyUpdate:
                description: The default of mutate.mutateExistingOnPolicyUpdate.
                type: boolean
              rules:
                description: The rules, applied in order.
                items:
                  properties:
                    celPreconditions:
                      description: "Not supported yet: a policy that uses it is refused."
                      x-kubernetes-preserve-unknown-fields: true
                    context:
                      description: Variables. Each is loaded when first used, and sees those before it.
                      items:
                        properties:
                          apiCall:
                            description: The answer of the API server.
                            properties:
                              data:
                                description: The body of a POST.
                                items:
                                  properties:
                                    key:
                                      description: A key.
                                      type: string
                                    value:
                                      description: Its value.
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              default:
                                description: The value of the variable when the call fails.
                                x-kubernetes-preserve-unknown-fields: true
                              jmesPath:
                                description: An expression over the answer.
                                type: string
                              method:
                                description: The default is GET.
                                enum:
                                - GET
                                - POST
                                type: string
                              service:
                                description: Another HTTP service, in place of a urlPath.
                                properties:
                                  caBundle:
                                    description: The certificates to trust.
                                    type: string
                                  headers:
                                    description: Headers to send.
                                    items:
                                      properties:
                                        key:
                                          description: A key.
                                          type: string
                                        value:
                                          description: Its value.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  url:
                                    description: The URL.
                                    type: string
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              urlPath:
                                description: The path and query. A Policy may only GET inside its own namespace.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          configMap:
                            description: A ConfigMap's data and metadata.
                            properties:
                              name:
                                description: Its name.
                                type: string
                              namespace:
                                description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          globalReference:
                            description: The data of a GlobalContextEntry.
                            properties:
                              jmesPath:
                                description: An expression over its value.
                                type: string
                              name:
                                description: The entry's name.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          imageRegistry:
                            description: >-
                              Not supported in a cluster yet. On the command line, given values stand in for
                              it.
                            properties:
                              imageRegistryCredentials:
                                description: How to log in.
                                x-kubernetes-preserve-unknown-fields: true
                              jmesPath:
                                description: An expression over what the registry says.
                                type: string
                              reference:
                                description: The image.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          name:
                            description: The name of the variable.
                            type: string
                          variable:
                            description: A value that is given or computed.
                            properties:
                              default:
                                description: Used when the expression fails or gives null.
                                x-kubernetes-preserve-unknown-fields: true
                              jmesPath:
                                description: An expression over the value or, without one, over the rule's variables.
                                type: string
                              value:
                                description: Any value, which may hold variables.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    exclude:
                      description: The requests among those that it leaves alone.
                      properties:
                        all:
                          description: Every entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        any:
                          description: At least one entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        clusterRoles:
                          description: The requester is bound to one of these ClusterRoles.
                          items:
                            type: string
                          type: array
                        resources:
                          description: What the object must be. Every given field must hold.
                          properties:
                            annotationSelector:
                              description: A selector over the object's annotations.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations that the object must have, with wildcards.
                              type: object
                            kinds:
                              description: >-
                                Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                                kind.
                              items:
                                type: string
                              type: array
                            labelSelector:
                              description: The same as selector.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            name:
                              description: The older spelling of one entry in names.
                              type: string
                            names:
                              description: Names, with wildcards.
                              items:
                                type: string
                              type: array
                            namespaceSelector:
                              description: Labels that the object's namespace must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            namespaces:
                              description: Namespaces, with wildcards.
                              items:
                                type: string
                              type: array
                            operations:
                              description: None means all.
                              items:
                                enum:
                                - CREATE
                                - UPDATE
                                - DELETE
                                - CONNECT
                                type: string
                              type: array
                            selector:
                              description: Labels that the object must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        roles:
                          description: The requester is bound to one of these Roles, each written namespace:name.
                          items:
                            type: string
                          type: array
                        subjects:
                          description: The requester is one of these.
                          items:
                            properties:
                              apiGroup:
                                description: As in a RoleBinding. It is not compared.
                                type: string
                              kind:
                                description: What the name is the name of.
                                enum:
                                - User
                                - Group
                                - ServiceAccount
                                type: string
                              name:
                                description: The name, with wildcards.
                                type: string
                              namespace:
                                description: The namespace of a ServiceAccount.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        users:
                          description: The requester's name is one of these, with wildcards.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    generate:
                      description: Objects to make when the rule matches.
                      properties:
                        apiVersion:
                          description: The version of what is made.
                          type: string
                        clone:
                          description: An object of the same kind to copy.
                          properties:
                            name:
                              description: Its name.
                              type: string
                            namespace:
                              description: Its namespace.
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        cloneList:
                          description: Objects to copy under their own names.
                          properties:
                            kinds:
                              description: Each is [group/]version/Kind.
                              items:
                                type: string
                              type: array
                            namespace:
                              description: Their namespace.
                              type: string
                            selector:
                              description: Labels that they must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        data:
                          description: Its content.
                          x-kubernetes-preserve-unknown-fields: true
                        foreach:
                          description: Objects for each element of a list.
                          items:
                            properties:
                              apiVersion:
                                description: The version of what is made.
                                type: string
                              clone:
                                description: An object of the same kind to copy.
                                properties:
                                  name:
                                    description: Its name.
                                    type: string
                                  namespace:
                                    description: Its namespace.
                                    type: string
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              cloneList:
                                description: Objects to copy under their own names.
                                properties:
                                  kinds:
                                    description: Each is [group/]version/Kind.
                                    items:
                                      type: string
                                    type: array
                                  namespace:
                                    description: Their namespace.
                                    type: string
                                  selector:
                                    description: Labels that they must have.
                                    properties:
                                      matchExpressions:
                                        description: Requirements that must all hold.
                                        items:
                                          properties:
                                            key:
                                              description: The key.
                                              type: string
                                            operator:
                                              description: How it is tested.
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              type: string
                                            values:
                                              description: The values for In and NotIn.
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: Pairs that must be there. Keys and values may have wildcards.
                                        type: object
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              context:
                                description: Variables for each element.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              data:
                                description: Its content.
                                x-kubernetes-preserve-unknown-fields: true
                              kind:
                                description: Its kind.
                                type: string
                              list:
                                description: An expression that gives the elements.
                                type: string
                              name:
                                description: Its name.
                                type: string
                              namespace:
                                description: Its namespace. For a Policy, its own.
                                type: string
                              preconditions:
                                description: Unless these hold, the element is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                              uid:
                                description: Has no effect, in Kyverno too.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        generateExisting:
                          description: Whether what matches when the policy is stored is served too.
                          type: boolean
                        kind:
                          description: Its kind.
                          type: string
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace. For a Policy, its own.
                          type: string
                        orphanDownstreamOnPolicyDelete:
                          description: Whether synchronized objects stay when the rule goes.
                          type: boolean
                        synchronize:
                          description: Whether what is made is kept as the rule says, and goes with its trigger.
                          type: boolean
                        uid:
                          description: Has no effect, in Kyverno too.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    imageExtractors:
                      description: "Not supported yet: a policy that uses it is refused."
                      x-kubernetes-preserve-unknown-fields: true
                    match:
                      description: The requests that the rule applies to.
                      properties:
                        all:
                          description: Every entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        any:
                          description: At least one entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        clusterRoles:
                          description: The requester is bound to one of these ClusterRoles.
                          items:
                            type: string
                          type: array
                        resources:
                          description: What the object must be. Every given field must hold.
                          properties:
                            annotationSelector:
                              description: A selector over the object's annotations.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations that the object must have, with wildcards.
                              type: object
                            kinds:
                              description: >-
                                Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                                kind.
                              items:
                                type: string
                              type: array
                            labelSelector:
                              description: The same as selector.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            name:
                              description: The older spelling of one entry in names.
                              type: string
                            names:
                              description: Names, with wildcards.
                              items:
                                type: string
                              type: array
                            namespaceSelector:
                              description: Labels that the object's namespace must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            namespaces:
                              description: Namespaces, with wildcards.
                              items:
                                type: string
                              type: array
                            operations:
                              description: None means all.
                              items:
                                enum:
                                - CREATE
                                - UPDATE
                                - DELETE
                                - CONNECT
                                type: string
                              type: array
                            selector:
                              description: Labels that the object must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        roles:
                          description: The requester is bound to one of these Roles, each written namespace:name.
                          items:
                            type: string
                          type: array
                        subjects:
                          description: The requester is one of these.
                          items:
                            properties:
                              apiGroup:
                                description: As in a RoleBinding. It is not compared.
                                type: string
                              kind:
                                description: What the name is the name of.
                                enum:
                                - User
                                - Group
                                - ServiceAccount
                                type: string
                              name:
                                description: The name, with wildcards.
                                type: string
                              namespace:
                                description: The namespace of a ServiceAccount.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        users:
                          description: The requester's name is one of these, with wildcards.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    mutate:
                      description: How the object, or the targets, are changed.
                      properties:
                        foreach:
                          description: A patch for each element of a list.
                          items:
                            properties:
                              context:
                                description: Variables for each element.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              foreach:
                                description: Inner loops, with these same fields.
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              list:
                                description: An expression that gives the elements.
                                type: string
                              order:
                                description: By default, Descending for a patchStrategicMerge.
                                enum:
                                - Ascending
                                - Descending
                                type: string
                              patchStrategicMerge:
                                description: Laid over the whole object.
                                x-kubernetes-preserve-unknown-fields: true
                              patchesJson6902:
                                description: A JSON Patch for the whole object.
                                type: string
                              preconditions:
                                description: Unless these hold, the element is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        mutateExistingOnPolicyUpdate:
                          description: Whether the targets are also changed for what matches when the policy is stored.
                          type: boolean
                        patchStrategicMerge:
                          description: Laid over the object. Keys may have the anchors (), <() and +().
                          x-kubernetes-preserve-unknown-fields: true
                        patchesJson6902:
                          description: A JSON Patch, as YAML or JSON text.
                          type: string
                        targets:
                          description: Stored objects to change, in place of the one that matched.
                          items:
                            properties:
                              apiVersion:
                                description: Its version.
                                type: string
                              context:
                                description: Variables for each target, which is `target`.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              kind:
                                description: Its kind, or Kind/subresource.
                                type: string
                              name:
                                description: With wildcards. Empty means any.
                                type: string
                              namespace:
                                description: With wildcards. A Policy's targets are in its own.
                                type: string
                              preconditions:
                                description: Unless these hold, the target is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                              selector:
                                description: Labels that it must have.
                                x-kubernetes-preserve-unknown-fields: true
                              uid:
                                description: Only the object with this UID.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: Unique in the policy, and at most 63 characters.
                      type: string
                    preconditions:
                      description: Unless these hold, the rule is skipped.
                      x-kubernetes-preserve-unknown-fields: true
                    reportProperties:
                      additionalProperties:
                        type: string
                      description: Added to the rule's results in a report.
                      type: object
                    skipBackgroundRequests:
                      default: true
                      description: >-
                        Whether the background controller's own requests set off no generate rule or
                        targets. The default is true.
                      type: boolean
                    validate:
                      description: What the object must be like.
                      properties:
                        allowExistingViolations:
                          default: true
                          description: >-
                            Whether an object that already fails the rule may still be updated. The default
                            is true.
                          type: boolean
                        anyPattern:
                          description: Shapes of which the object must have one.
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        assert:
                          description: A tree of fields and (expressions), with the values that they must have.
                          x-kubernetes-preserve-unknown-fields: true
                        cel:
                          description: "Not supported yet: a policy that uses it is refused."
                          x-kubernetes-preserve-unknown-fields: true
                        deny:
                          description: The rule fails when these conditions hold, or always if there are none.
                          properties:
                            conditions:
                              description: Lists under `any` and `all`, each of key, operator and value.
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        failureAction:
                          description: Audit admits; Enforce denies.
                          enum:
                          - Audit
                          - Enforce
                          - audit
                          - enforce
                          type: string
                        failureActionOverrides:
                          description: Other actions for some namespaces.
                          items:
                            properties:
                              action:
                                description: The action in these namespaces.
                                enum:
                                - Audit
                                - Enforce
                                - audit
                                - enforce
                                type: string
                              namespaceSelector:
                                description: Labels that the namespace must have.
                                properties:
                                  matchExpressions:
                                    description: Requirements that must all hold.
                                    items:
                                      properties:
                                        key:
                                          description: The key.
                                          type: string
                                        operator:
                                          description: How it is tested.
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          description: The values for In and NotIn.
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: Pairs that must be there. Keys and values may have wildcards.
                                    type: object
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              namespaces:
                                description: Names, with wildcards.
                                items:
                                  type: string
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        foreach:
                          description: Checks for each element of a list.
                          items:
                            properties:
                              anyPattern:
                                description: Shapes of which it must have one.
                                items:
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              context:
                                description: Variables for each element.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              deny:
                                description: The rule fails when these conditions hold.
                                properties:
                                  conditions:
                                    description: Lists under `any` and `all`, each of key, operator and value.
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              elementScope:
                                description: >-
                                  Whether patterns are matched against the element. By default they are if it is
                                  a map.
                                type: boolean
                              foreach:
                                description: Inner loops, with these same fields.
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              list:
                                description: An expression that gives the elements.
                                type: string
                              pattern:
                                description: The shape that it must have.
                                x-kubernetes-preserve-unknown-fields: true
                              preconditions:
                                description: Unless these hold, the element is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        manifests:
                          description: "Not supported yet: a policy that uses it is refused."
                          x-kubernetes-preserve-unknown-fields: true
                        message:
                          description: What a failure says. It may hold variables.
                          type: string
                        pattern:
                          description: The shape that the object must have.
                          x-kubernetes-preserve-unknown-fields: true
                        podSecurity:
                          description: A level of the Pod Security Standards.
                          properties:
                            exclude:
                              description: Controls that are excused.
                              items:
                                properties:
                                  controlName:
                                    description: As the standards call it.
                                    type: string
                                  images:
                                    description: >-
                                      The containers that it is excused for, with wildcards. Without any, the Pod's
                                      own fields.
                                    items:
                                      type: string
                                    type: array
                                  restrictedField:
                                    description: Only this field, with [*] for an index.
                                    type: string
                                  values:
                                    description: Only these values of it, with wildcards.
                                    items:
                                      type: string
                                    type: array
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            level:
                              description: The level.
                              enum:
                              - privileged
                              - baseline
                              - restricted
                              type: string
                            version:
                              description: The Kubernetes version of the standards, such as v1.30. The default is latest.
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    verifyImages:
                      description: "Not supported yet: a policy that uses it is refused."
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              schemaValidation:
                description: Has no effect, in Kyverno too.
                type: boolean
              useServerSideApply:
                description: >-
                  Whether generated objects are applied on the server, which keeps the fields
                  that others add.
                type: boolean
              validationFailureAction:
                default: Audit
                description: The action for rules that name none. Audit admits; Enforce denies.
                enum:
                - Audit
                - Enforce
                - audit
                - enforce
                type: string
              validationFailureActionOverrides:
                description: Other actions for some namespaces, for rules that name no action.
                items:
                  properties:
                    action:
                      description: The action in these namespaces.
                      enum:
                      - Audit
                      - Enforce
                      - audit
                      - enforce
                      type: string
                    namespaceSelector:
                      description: Labels that the namespace must have.
                      properties:
                        matchExpressions:
                          description: Requirements that must all hold.
                          items:
                            properties:
                              key:
                                description: The key.
                                type: string
                              operator:
                                description: How it is tested.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: The values for In and NotIn.
                                items:
                                  type: string
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Pairs that must be there. Keys and values may have wildcards.
                          type: object
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    namespaces:
                      description: Names, with wildcards.
                      items:
                        type: string
                      type: array
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              webhookConfiguration:
                description: How the API server calls for this policy.
                properties:
                  failurePolicy:
                    description: >-
                      Whether a request that an Enforce rule cannot judge is denied (Fail, the
                      default) or admitted.
                    enum:
                    - Fail
                    - Ignore
                    type: string
                  matchConditions:
                    description: Unless these hold, the API server does not call for this policy.
                    items:
                      properties:
                        expression:
                          description: A condition in CEL.
                          type: string
                        name:
                          description: Unique in the list.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  timeoutSeconds:
                    description: How long the API server waits, from 1 to 30. The default is 10.
                    type: integer
                type: object
                x-kubernetes-preserve-unknown-fields: true
              webhookTimeoutSeconds:
                description: The older place of webhookConfiguration.timeoutSeconds.
                type: integer
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: Whether the policy is in force, and the rules generated from it.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.admission
      name: ADMISSION
      type: boolean
    - jsonPath: .spec.background
      name: BACKGROUND
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: READY
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: MESSAGE
      type: string
    name: v2beta1
    schema:
      openAPIV3Schema:
        description: Rules for objects anywhere in the cluster.
        properties:
          spec:
            properties:
              admission:
                default: true
                description: Whether requests to the API server are judged.
                type: boolean
              applyRules:
                description: With One, the first rule that passes or fails is the last.
                enum:
                - All
                - One
                type: string
              background:
                default: true
                description: >-
                  Whether the policy is fit for scans of stored objects, which have no requester
                  and no subresources.
                type: boolean
              emitWarning:
                description: Whether failures that do not block are returned to the client as warnings.
                type: boolean
              failurePolicy:
                description: The older place of webhookConfiguration.failurePolicy.
                enum:
                - Fail
                - Ignore
                type: string
              generateExisting:
                description: The default of generate.generateExisting.
                type: boolean
              generateExistingOnPolicyUpdate:
                description: The older name of generateExisting.
                type: boolean
              mutateExistingOnPolicyUpdate:
                description: The default of mutate.mutateExistingOnPolicyUpdate.
                type: boolean
              rules:
                description: The rules, applied in order.
                items:
                  properties:
                    celPreconditions:
                      description: "Not supported yet: a policy that uses it is refused."
                      x-kubernetes-preserve-unknown-fields: true
                    context:
                      description: Variables. Each is loaded when first used, and sees those before it.
                      items:
                        properties:
                          apiCall:
                            description: The answer of the API server.
                            properties:
                              data:
                                description: The body of a POST.
                                items:
                                  properties:
                                    key:
                                      description: A key.
                                      type: string
                                    value:
                                      description: Its value.
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              default:
                                description: The value of the variable when the call fails.
                                x-kubernetes-preserve-unknown-fields: true
                              jmesPath:
                                description: An expression over the answer.
                                type: string
                              method:
                                description: The default is GET.
                                enum:
                                - GET
                                - POST
                                type: string
                              service:
                                description: Another HTTP service, in place of a urlPath.
                                properties:
                                  caBundle:
                                    description: The certificates to trust.
                                    type: string
                                  headers:
                                    description: Headers to send.
                                    items:
                                      properties:
                                        key:
                                          description: A key.
                                          type: string
                                        value:
                                          description: Its value.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  url:
                                    description: The URL.
                                    type: string
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              urlPath:
                                description: The path and query. A Policy may only GET inside its own namespace.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          configMap:
                            description: A ConfigMap's data and metadata.
                            properties:
                              name:
                                description: Its name.
                                type: string
                              namespace:
                                description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          globalReference:
                            description: The data of a GlobalContextEntry.
                            properties:
                              jmesPath:
                                description: An expression over its value.
                                type: string
                              name:
                                description: The entry's name.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          imageRegistry:
                            description: >-
                              Not supported in a cluster yet. On the command line, given values stand in for
                              it.
                            properties:
                              imageRegistryCredentials:
                                description: How to log in.
                                x-kubernetes-preserve-unknown-fields: true
                              jmesPath:
                                description: An expression over what the registry says.
                                type: string
                              reference:
                                description: The image.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          name:
                            description: The name of the variable.
                            type: string
                          variable:
                            description: A value that is given or computed.
                            properties:
                              default:
                                description: Used when the expression fails or gives null.
                                x-kubernetes-preserve-unknown-fields: true
                              jmesPath:
                                description: An expression over the value or, without one, over the rule's variables.
                                type: string
                              value:
                                description: Any value, which may hold variables.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    exclude:
                      description: The requests among those that it leaves alone.
                      properties:
                        all:
                          description: Every entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        any:
                          description: At least one entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        clusterRoles:
                          description: The requester is bound to one of these ClusterRoles.
                          items:
                            type: string
                          type: array
                        resources:
                          description: What the object must be. Every given field must hold.
                          properties:
                            annotationSelector:
                              description: A selector over the object's annotations.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations that the object must have, with wildcards.
                              type: object
                            kinds:
                              description: >-
                                Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                                kind.
                              items:
                                type: string
                              type: array
                            labelSelector:
                              description: The same as selector.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            name:
                              description: The older spelling of one entry in names.
                              type: string
                            names:
                              description: Names, with wildcards.
                              items:
                                type: string
                              type: array
                            namespaceSelector:
                              description: Labels that the object's namespace must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            namespaces:
                              description: Namespaces, with wildcards.
                              items:
                                type: string
                              type: array
                            operations:
                              description: None means all.
                              items:
                                enum:
                                - CREATE
                                - UPDATE
                                - DELETE
                                - CONNECT
                                type: string
                              type: array
                            selector:
                              description: Labels that the object must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        roles:
                          description: The requester is bound to one of these Roles, each written namespace:name.
                          items:
                            type: string
                          type: array
                        subjects:
                          description: The requester is one of these.
                          items:
                            properties:
                              apiGroup:
                                description: As in a RoleBinding. It is not compared.
                                type: string
                              kind:
                                description: What the name is the name of.
                                enum:
                                - User
                                - Group
                                - ServiceAccount
                                type: string
                              name:
                                description: The name, with wildcards.
                                type: string
                              namespace:
                                description: The namespace of a ServiceAccount.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        users:
                          description: The requester's name is one of these, with wildcards.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    generate:
                      description: Objects to make when the rule matches.
                      properties:
                        apiVersion:
                          description: The version of what is made.
                          type: string
                        clone:
                          description: An object of the same kind to copy.
                          properties:
                            name:
                              description: Its name.
                              type: string
                            namespace:
                              description: Its namespace.
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        cloneList:
                          description: Objects to copy under their own names.
                          properties:
                            kinds:
                              description: Each is [group/]version/Kind.
                              items:
                                type: string
                              type: array
                            namespace:
                              description: Their namespace.
                              type: string
                            selector:
                              description: Labels that they must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        data:
                          description: Its content.
                          x-kubernetes-preserve-unknown-fields: true
                        foreach:
                          description: Objects for each element of a list.
                          items:
                            properties:
                              apiVersion:
                                description: The version of what is made.
                                type: string
                              clone:
                                description: An object of the same kind to copy.
                                properties:
                                  name:
                                    description: Its name.
                                    type: string
                                  namespace:
                                    description: Its namespace.
                                    type: string
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              cloneList:
                                description: Objects to copy under their own names.
                                properties:
                                  kinds:
                                    description: Each is [group/]version/Kind.
                                    items:
                                      type: string
                                    type: array
                                  namespace:
                                    description: Their namespace.
                                    type: string
                                  selector:
                                    description: Labels that they must have.
                                    properties:
                                      matchExpressions:
                                        description: Requirements that must all hold.
                                        items:
                                          properties:
                                            key:
                                              description: The key.
                                              type: string
                                            operator:
                                              description: How it is tested.
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              type: string
                                            values:
                                              description: The values for In and NotIn.
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: Pairs that must be there. Keys and values may have wildcards.
                                        type: object
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              context:
                                description: Variables for each element.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              data:
                                description: Its content.
                                x-kubernetes-preserve-unknown-fields: true
                              kind:
                                description: Its kind.
                                type: string
                              list:
                                description: An expression that gives the elements.
                                type: string
                              name:
                                description: Its name.
                                type: string
                              namespace:
                                description: Its namespace. For a Policy, its own.
                                type: string
                              preconditions:
                                description: Unless these hold, the element is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                              uid:
                                description: Has no effect, in Kyverno too.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        generateExisting:
                          description: Whether what matches when the policy is stored is served too.
                          type: boolean
                        kind:
                          description: Its kind.
                          type: string
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace. For a Policy, its own.
                          type: string
                        orphanDownstreamOnPolicyDelete:
                          description: Whether synchronized objects stay when the rule goes.
                          type: boolean
                        synchronize:
                          description: Whether what is made is kept as the rule says, and goes with its trigger.
                          type: boolean
                        uid:
                          description: Has no effect, in Kyverno too.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    imageExtractors:
                      description: "Not supported yet: a policy that uses it is refused."
                      x-kubernetes-preserve-unknown-fields: true
                    match:
                      description: The requests that the rule applies to.
                      properties:
                        all:
                          description: Every entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        any:
                          description: At least one entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        clusterRoles:
                          description: The requester is bound to one of these ClusterRoles.
                          items:
                            type: string
                          type: array
                        resources:
                          description: What the object must be. Every given field must hold.
                          properties:
                            annotationSelector:
                              description: A selector over the object's annotations.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations that the object must have, with wildcards.
                              type: object
                            kinds:
                              description: >-
                                Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                                kind.
                              items:
                                type: string
                              type: array
                            labelSelector:
                              description: The same as selector.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            name:
                              description: The older spelling of one entry in names.
                              type: string
                            names:
                              description: Names, with wildcards.
                              items:
                                type: string
                              type: array
                            namespaceSelector:
                              description: Labels that the object's namespace must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            namespaces:
                              description: Namespaces, with wildcards.
                              items:
                                type: string
                              type: array
                            operations:
                              description: None means all.
                              items:
                                enum:
                                - CREATE
                                - UPDATE
                                - DELETE
                                - CONNECT
                                type: string
                              type: array
                            selector:
                              description: Labels that the object must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        roles:
                          description: The requester is bound to one of these Roles, each written namespace:name.
                          items:
                            type: string
                          type: array
                        subjects:
                          description: The requester is one of these.
                          items:
                            properties:
                              apiGroup:
                                description: As in a RoleBinding. It is not compared.
                                type: string
                              kind:
                                description: What the name is the name of.
                                enum:
                                - User
                                - Group
                                - ServiceAccount
                                type: string
                              name:
                                description: The name, with wildcards.
                                type: string
                              namespace:
                                description: The namespace of a ServiceAccount.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        users:
                          description: The requester's name is one of these, with wildcards.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    mutate:
                      description: How the object, or the targets, are changed.
                      properties:
                        foreach:
                          description: A patch for each element of a list.
                          items:
                            properties:
                              context:
                                description: Variables for each element.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              foreach:
                                description: Inner loops, with these same fields.
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              list:
                                description: An expression that gives the elements.
                                type: string
                              order:
                                description: By default, Descending for a patchStrategicMerge.
                                enum:
                                - Ascending
                                - Descending
                                type: string
                              patchStrategicMerge:
                                description: Laid over the whole object.
                                x-kubernetes-preserve-unknown-fields: true
                              patchesJson6902:
                                description: A JSON Patch for the whole object.
                                type: string
                              preconditions:
                                description: Unless these hold, the element is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        mutateExistingOnPolicyUpdate:
                          description: Whether the targets are also changed for what matches when the policy is stored.
                          type: boolean
                        patchStrategicMerge:
                          description: Laid over the object. Keys may have the anchors (), <() and +().
                          x-kubernetes-preserve-unknown-fields: true
                        patchesJson6902:
                          description: A JSON Patch, as YAML or JSON text.
                          type: string
                        targets:
                          description: Stored objects to change, in place of the one that matched.
                          items:
                            properties:
                              apiVersion:
                                description: Its version.
                                type: string
                              context:
                                description: Variables for each target, which is `target`.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              kind:
                                description: Its kind, or Kind/subresource.
                                type: string
                              name:
                                description: With wildcards. Empty means any.
                                type: string
                              namespace:
                                description: With wildcards. A Policy's targets are in its own.
                                type: string
                              preconditions:
                                description: Unless these hold, the target is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                              selector:
                                description: Labels that it must have.
                                x-kubernetes-preserve-unknown-fields: true
                              uid:
                                description: Only the object with this UID.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: Unique in the policy, and at most 63 characters.
                      type: string
                    preconditions:
                      description: Unless these hold, the rule is skipped.
                      x-kubernetes-preserve-unknown-fields: true
                    reportProperties:
                      additionalProperties:
                        type: string
                      description: Added to the rule's results in a report.
                      type: object
                    skipBackgroundRequests:
                      default: true
                      description: >-
                        Whether the background controller's own requests set off no generate rule or
                        targets. The default is true.
                      type: boolean
                    validate:
                      description: What the object must be like.
                      properties:
                        allowExistingViolations:
                          default: true
                          description: >-
                            Whether an object that already fails the rule may still be updated. The default
                            is true.
                          type: boolean
                        anyPattern:
                          description: Shapes of which the object must have one.
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        assert:
                          description: A tree of fields and (expressions), with the values that they must have.
                          x-kubernetes-preserve-unknown-fields: true
                        cel:
                          description: "Not supported yet: a policy that uses it is refused."
                          x-kubernetes-preserve-unknown-fields: true
                        deny:
                          description: The rule fails when these conditions hold, or always if there are none.
                          properties:
                            conditions:
                              description: Lists under `any` and `all`, each of key, operator and value.
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        failureAction:
                          description: Audit admits; Enforce denies.
                          enum:
                          - Audit
                          - Enforce
                          - audit
                          - enforce
                          type: string
                        failureActionOverrides:
                          description: Other actions for some namespaces.
                          items:
                            properties:
                              action:
                                description: The action in these namespaces.
                                enum:
                                - Audit
                                - Enforce
                                - audit
                                - enforce
                                type: string
                              namespaceSelector:
                                description: Labels that the namespace must have.
                                properties:
                                  matchExpressions:
                                    description: Requirements that must all hold.
                                    items:
                                      properties:
                                        key:
                                          description: The key.
                                          type: string
                                        operator:
                                          description: How it is tested.
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          description: The values for In and NotIn.
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: Pairs that must be there. Keys and values may have wildcards.
                                    type: object
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              namespaces:
                                description: Names, with wildcards.
                                items:
                                  type: string
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        foreach:
                          description: Checks for each element of a list.
                          items:
                            properties:
                              anyPattern:
                                description: Shapes of which it must have one.
                                items:
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              context:
                                description: Variables for each element.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              deny:
                                description: The rule fails when these conditions hold.
                                properties:
                                  conditions:
                                    description: Lists under `any` and `all`, each of key, operator and value.
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              elementScope:
                                description: >-
                                  Whether patterns are matched against the element. By default they are if it is
                                  a map.
                                type: boolean
                              foreach:
                                description: Inner loops, with these same fields.
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              list:
                                description: An expression that gives the elements.
                                type: string
                              pattern:
                                description: The shape that it must have.
                                x-kubernetes-preserve-unknown-fields: true
                              preconditions:
                                description: Unless these hold, the element is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        manifests:
                          description: "Not supported yet: a policy that uses it is refused."
                          x-kubernetes-preserve-unknown-fields: true
                        message:
                          description: What a failure says. It may hold variables.
                          type: string
                        pattern:
                          description: The shape that the object must have.
                          x-kubernetes-preserve-unknown-fields: true
                        podSecurity:
                          description: A level of the Pod Security Standards.
                          properties:
                            exclude:
                              description: Controls that are excused.
                              items:
                                properties:
                                  controlName:
                                    description: As the standards call it.
                                    type: string
                                  images:
                                    description: >-
                                      The containers that it is excused for, with wildcards. Without any, the Pod's
                                      own fields.
                                    items:
                                      type: string
                                    type: array
                                  restrictedField:
                                    description: Only this field, with [*] for an index.
                                    type: string
                                  values:
                                    description: Only these values of it, with wildcards.
                                    items:
                                      type: string
                                    type: array
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            level:
                              description: The level.
                              enum:
                              - privileged
                              - baseline
                              - restricted
                              type: string
                            version:
                              description: The Kubernetes version of the standards, such as v1.30. The default is latest.
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    verifyImages:
                      description: "Not supported yet: a policy that uses it is refused."
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              schemaValidation:
                description: Has no effect, in Kyverno too.
                type: boolean
              useServerSideApply:
                description: >-
                  Whether generated objects are applied on the server, which keeps the fields
                  that others add.
                type: boolean
              validationFailureAction:
                default: Audit
                description: The action for rules that name none. Audit admits; Enforce denies.
                enum:
                - Audit
                - Enforce
                - audit
                - enforce
                type: string
              validationFailureActionOverrides:
                description: Other actions for some namespaces, for rules that name no action.
                items:
                  properties:
                    action:
                      description: The action in these namespaces.
                      enum:
                      - Audit
                      - Enforce
                      - audit
                      - enforce
                      type: string
                    namespaceSelector:
                      description: Labels that the namespace must have.
                      properties:
                        matchExpressions:
                          description: Requirements that must all hold.
                          items:
                            properties:
                              key:
                                description: The key.
                                type: string
                              operator:
                                description: How it is tested.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: The values for In and NotIn.
                                items:
                                  type: string
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Pairs that must be there. Keys and values may have wildcards.
                          type: object
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    namespaces:
                      description: Names, with wildcards.
                      items:
                        type: string
                      type: array
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              webhookConfiguration:
                description: How the API server calls for this policy.
                properties:
                  failurePolicy:
                    description: >-
                      Whether a request that an Enforce rule cannot judge is denied (Fail, the
                      default) or admitted.
                    enum:
                    - Fail
                    - Ignore
                    type: string
                  matchConditions:
                    description: Unless these hold, the API server does not call for this policy.
                    items:
                      properties:
                        expression:
                          description: A condition in CEL.
                          type: string
                        name:
                          description: Unique in the list.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  timeoutSeconds:
                    description: How long the API server waits, from 1 to 30. The default is 10.
                    type: integer
                type: object
                x-kubernetes-preserve-unknown-fields: true
              webhookTimeoutSeconds:
                description: The older place of webhookConfiguration.timeoutSeconds.
                type: integer
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: Whether the policy is in force, and the rules generated from it.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policies.kyverno.io
spec:
  group: kyverno.io
  names:
    categories:
    - kyverno
    kind: Policy
    plural: policies
    shortNames:
    - pol
    singular: policy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.admission
      name: ADMISSION
      type: boolean
    - jsonPath: .spec.background
      name: BACKGROUND
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: READY
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: MESSAGE
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: Rules for the objects of one namespace.
        properties:
          spec:
            properties:
              admission:
                default: true
                description: Whether requests to the API server are judged.
                type: boolean
              applyRules:
                description: With One, the first rule that passes or fails is the last.
                enum:
                - All
                - One
                type: string
              background:
                default: true
                description: >-
                  Whether the policy is fit for scans of stored objects, which have no requester
                  and no subresources.
                type: boolean
              emitWarning:
                description: Whether failures that do not block are returned to the client as warnings.
                type: boolean
              failurePolicy:
                description: The older place of webhookConfiguration.failurePolicy.
                enum:
                - Fail
                - Ignore
                type: string
              generateExisting:
                description: The default of generate.generateExisting.
                type: boolean
              generateExistingOnPolicyUpdate:
                description: The older name of generateExisting.
                type: boolean
              mutateExistingOnPolicyUpdate:
                description: The default of mutate.mutateExistingOnPolicyUpdate.
                type: boolean
              rules:
                description: The rules, applied in order.
                items:
                  properties:
                    celPreconditions:
                      description: "Not supported yet: a policy that uses it is refused."
                      x-kubernetes-preserve-unknown-fields: true
                    context:
                      description: Variables. Each is loaded when first used, and sees those before it.
                      items:
                        properties:
                          apiCall:
                            description: The answer of the API server.
                            properties:
                              data:
                                description: The body of a POST.
                                items:
                                  properties:
                                    key:
                                      description: A key.
                                      type: string
                                    value:
                                      description: Its value.
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              default:
                                description: The value of the variable when the call fails.
                                x-kubernetes-preserve-unknown-fields: true
                              jmesPath:
                                description: An expression over the answer.
                                type: string
                              method:
                                description: The default is GET.
                                enum:
                                - GET
                                - POST
                                type: string
                              service:
                                description: Another HTTP service, in place of a urlPath.
                                properties:
                                  caBundle:
                                    description: The certificates to trust.
                                    type: string
                                  headers:
                                    description: Headers to send.
                                    items:
                                      properties:
                                        key:
                                          description: A key.
                                          type: string
                                        value:
                                          description: Its value.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  url:
                                    description: The URL.
                                    type: string
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              urlPath:
                                description: The path and query. A Policy may only GET inside its own namespace.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          configMap:
                            description: A ConfigMap's data and metadata.
                            properties:
                              name:
                                description: Its name.
                                type: string
                              namespace:
                                description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          globalReference:
                            description: The data of a GlobalContextEntry.
                            properties:
                              jmesPath:
                                description: An expression over its value.
                                type: string
                              name:
                                description: The entry's name.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          imageRegistry:
                            description: >-
                              Not supported in a cluster yet. On the command line, given values stand in for
                              it.
                            properties:
                              imageRegistryCredentials:
                                description: How to log in.
                                x-kubernetes-preserve-unknown-fields: true
                              jmesPath:
                                description: An expression over what the registry says.
                                type: string
                              reference:
                                description: The image.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          name:
                            description: The name of the variable.
                            type: string
                          variable:
                            description: A value that is given or computed.
                            properties:
                              default:
                                description: Used when the expression fails or gives null.
                                x-kubernetes-preserve-unknown-fields: true
                              jmesPath:
                                description: An expression over the value or, without one, over the rule's variables.
                                type: string
                              value:
                                description: Any value, which may hold variables.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    exclude:
                      description: The requests among those that it leaves alone.
                      properties:
                        all:
                          description: Every entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        any:
                          description: At least one entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        clusterRoles:
                          description: The requester is bound to one of these ClusterRoles.
                          items:
                            type: string
                          type: array
                        resources:
                          description: What the object must be. Every given field must hold.
                          properties:
                            annotationSelector:
                              description: A selector over the object's annotations.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations that the object must have, with wildcards.
                              type: object
                            kinds:
                              description: >-
                                Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                                kind.
                              items:
                                type: string
                              type: array
                            labelSelector:
                              description: The same as selector.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            name:
                              description: The older spelling of one entry in names.
                              type: string
                            names:
                              description: Names, with wildcards.
                              items:
                                type: string
                              type: array
                            namespaceSelector:
                              description: Labels that the object's namespace must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            namespaces:
                              description: Namespaces, with wildcards.
                              items:
                                type: string
                              type: array
                            operations:
                              description: None means all.
                              items:
                                enum:
                                - CREATE
                                - UPDATE
                                - DELETE
                                - CONNECT
                                type: string
                              type: array
                            selector:
                              description: Labels that the object must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        roles:
                          description: The requester is bound to one of these Roles, each written namespace:name.
                          items:
                            type: string
                          type: array
                        subjects:
                          description: The requester is one of these.
                          items:
                            properties:
                              apiGroup:
                                description: As in a RoleBinding. It is not compared.
                                type: string
                              kind:
                                description: What the name is the name of.
                                enum:
                                - User
                                - Group
                                - ServiceAccount
                                type: string
                              name:
                                description: The name, with wildcards.
                                type: string
                              namespace:
                                description: The namespace of a ServiceAccount.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        users:
                          description: The requester's name is one of these, with wildcards.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    generate:
                      description: Objects to make when the rule matches.
                      properties:
                        apiVersion:
                          description: The version of what is made.
                          type: string
                        clone:
                          description: An object of the same kind to copy.
                          properties:
                            name:
                              description: Its name.
                              type: string
                            namespace:
                              description: Its namespace.
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        cloneList:
                          description: Objects to copy under their own names.
                          properties:
                            kinds:
                              description: Each is [group/]version/Kind.
                              items:
                                type: string
                              type: array
                            namespace:
                              description: Their namespace.
                              type: string
                            selector:
                              description: Labels that they must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        data:
                          description: Its content.
                          x-kubernetes-preserve-unknown-fields: true
                        foreach:
                          description: Objects for each element of a list.
                          items:
                            properties:
                              apiVersion:
                                description: The version of what is made.
                                type: string
                              clone:
                                description: An object of the same kind to copy.
                                properties:
                                  name:
                                    description: Its name.
                                    type: string
                                  namespace:
                                    description: Its namespace.
                                    type: string
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              cloneList:
                                description: Objects to copy under their own names.
                                properties:
                                  kinds:
                                    description: Each is [group/]version/Kind.
                                    items:
                                      type: string
                                    type: array
                                  namespace:
                                    description: Their namespace.
                                    type: string
                                  selector:
                                    description: Labels that they must have.
                                    properties:
                                      matchExpressions:
                                        description: Requirements that must all hold.
                                        items:
                                          properties:
                                            key:
                                              description: The key.
                                              type: string
                                            operator:
                                              description: How it is tested.
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              type: string
                                            values:
                                              description: The values for In and NotIn.
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: Pairs that must be there. Keys and values may have wildcards.
                                        type: object
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              context:
                                description: Variables for each element.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              data:
                                description: Its content.
                                x-kubernetes-preserve-unknown-fields: true
                              kind:
                                description: Its kind.
                                type: string
                              list:
                                description: An expression that gives the elements.
                                type: string
                              name:
                                description: Its name.
                                type: string
                              namespace:
                                description: Its namespace. For a Policy, its own.
                                type: string
                              preconditions:
                                description: Unless these hold, the element is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                              uid:
                                description: Has no effect, in Kyverno too.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        generateExisting:
                          description: Whether what matches when the policy is stored is served too.
                          type: boolean
                        kind:
                          description: Its kind.
                          type: string
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace. For a Policy, its own.
                          type: string
                        orphanDownstreamOnPolicyDelete:
                          description: Whether synchronized objects stay when the rule goes.
                          type: boolean
                        synchronize:
                          description: Whether what is made is kept as the rule says, and goes with its trigger.
                          type: boolean
                        uid:
                          description: Has no effect, in Kyverno too.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    imageExtractors:
                      description: "Not supported yet: a policy that uses it is refused."
                      x-kubernetes-preserve-unknown-fields: true
                    match:
                      description: The requests that the rule applies to.
                      properties:
                        all:
                          description: Every entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        any:
                          description: At least one entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        clusterRoles:
                          description: The requester is bound to one of these ClusterRoles.
                          items:
                            type: string
                          type: array
                        resources:
                          description: What the object must be. Every given field must hold.
                          properties:
                            annotationSelector:
                              description: A selector over the object's annotations.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations that the object must have, with wildcards.
                              type: object
                            kinds:
                              description: >-
                                Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                                kind.
                              items:
                                type: string
                              type: array
                            labelSelector:
                              description: The same as selector.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            name:
                              description: The older spelling of one entry in names.
                              type: string
                            names:
                              description: Names, with wildcards.
                              items:
                                type: string
                              type: array
                            namespaceSelector:
                              description: Labels that the object's namespace must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            namespaces:
                              description: Namespaces, with wildcards.
                              items:
                                type: string
                              type: array
                            operations:
                              description: None means all.
                              items:
                                enum:
                                - CREATE
                                - UPDATE
                                - DELETE
                                - CONNECT
                                type: string
                              type: array
                            selector:
                              description: Labels that the object must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        roles:
                          description: The requester is bound to one of these Roles, each written namespace:name.
                          items:
                            type: string
                          type: array
                        subjects:
                          description: The requester is one of these.
                          items:
                            properties:
                              apiGroup:
                                description: As in a RoleBinding. It is not compared.
                                type: string
                              kind:
                                description: What the name is the name of.
                                enum:
                                - User
                                - Group
                                - ServiceAccount
                                type: string
                              name:
                                description: The name, with wildcards.
                                type: string
                              namespace:
                                description: The namespace of a ServiceAccount.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        users:
                          description: The requester's name is one of these, with wildcards.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    mutate:
                      description: How the object, or the targets, are changed.
                      properties:
                        foreach:
                          description: A patch for each element of a list.
                          items:
                            properties:
                              context:
                                description: Variables for each element.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              foreach:
                                description: Inner loops, with these same fields.
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              list:
                                description: An expression that gives the elements.
                                type: string
                              order:
                                description: By default, Descending for a patchStrategicMerge.
                                enum:
                                - Ascending
                                - Descending
                                type: string
                              patchStrategicMerge:
                                description: Laid over the whole object.
                                x-kubernetes-preserve-unknown-fields: true
                              patchesJson6902:
                                description: A JSON Patch for the whole object.
                                type: string
                              preconditions:
                                description: Unless these hold, the element is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        mutateExistingOnPolicyUpdate:
                          description: Whether the targets are also changed for what matches when the policy is stored.
                          type: boolean
                        patchStrategicMerge:
                          description: Laid over the object. Keys may have the anchors (), <() and +().
                          x-kubernetes-preserve-unknown-fields: true
                        patchesJson6902:
                          description: A JSON Patch, as YAML or JSON text.
                          type: string
                        targets:
                          description: Stored objects to change, in place of the one that matched.
                          items:
                            properties:
                              apiVersion:
                                description: Its version.
                                type: string
                              context:
                                description: Variables for each target, which is `target`.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              kind:
                                description: Its kind, or Kind/subresource.
                                type: string
                              name:
                                description: With wildcards. Empty means any.
                                type: string
                              namespace:
                                description: With wildcards. A Policy's targets are in its own.
                                type: string
                              preconditions:
                                description: Unless these hold, the target is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                              selector:
                                description: Labels that it must have.
                                x-kubernetes-preserve-unknown-fields: true
                              uid:
                                description: Only the object with this UID.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: Unique in the policy, and at most 63 characters.
                      type: string
                    preconditions:
                      description: Unless these hold, the rule is skipped.
                      x-kubernetes-preserve-unknown-fields: true
                    reportProperties:
                      additionalProperties:
                        type: string
                      description: Added to the rule's results in a report.
                      type: object
                    skipBackgroundRequests:
                      default: true
                      description: >-
                        Whether the background controller's own requests set off no generate rule or
                        targets. The default is true.
                      type: boolean
                    validate:
                      description: What the object must be like.
                      properties:
                        allowExistingViolations:
                          default: true
                          description: >-
                            Whether an object that already fails the rule may still be updated. The default
                            is true.
                          type: boolean
                        anyPattern:
                          description: Shapes of which the object must have one.
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        assert:
                          description: A tree of fields and (expressions), with the values that they must have.
                          x-kubernetes-preserve-unknown-fields: true
                        cel:
                          description: "Not supported yet: a policy that uses it is refused."
                          x-kubernetes-preserve-unknown-fields: true
                        deny:
                          description: The rule fails when these conditions hold, or always if there are none.
                          properties:
                            conditions:
                              description: Lists under `any` and `all`, each of key, operator and value.
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        failureAction:
                          description: Audit admits; Enforce denies.
                          enum:
                          - Audit
                          - Enforce
                          - audit
                          - enforce
                          type: string
                        failureActionOverrides:
                          description: Other actions for some namespaces.
                          items:
                            properties:
                              action:
                                description: The action in these namespaces.
                                enum:
                                - Audit
                                - Enforce
                                - audit
                                - enforce
                                type: string
                              namespaceSelector:
                                description: Labels that the namespace must have.
                                properties:
                                  matchExpressions:
                                    description: Requirements that must all hold.
                                    items:
                                      properties:
                                        key:
                                          description: The key.
                                          type: string
                                        operator:
                                          description: How it is tested.
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          description: The values for In and NotIn.
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: Pairs that must be there. Keys and values may have wildcards.
                                    type: object
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              namespaces:
                                description: Names, with wildcards.
                                items:
                                  type: string
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        foreach:
                          description: Checks for each element of a list.
                          items:
                            properties:
                              anyPattern:
                                description: Shapes of which it must have one.
                                items:
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              context:
                                description: Variables for each element.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              deny:
                                description: The rule fails when these conditions hold.
                                properties:
                                  conditions:
                                    description: Lists under `any` and `all`, each of key, operator and value.
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              elementScope:
                                description: >-
                                  Whether patterns are matched against the element. By default they are if it is
                                  a map.
                                type: boolean
                              foreach:
                                description: Inner loops, with these same fields.
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              list:
                                description: An expression that gives the elements.
                                type: string
                              pattern:
                                description: The shape that it must have.
                                x-kubernetes-preserve-unknown-fields: true
                              preconditions:
                                description: Unless these hold, the element is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        manifests:
                          description: "Not supported yet: a policy that uses it is refused."
                          x-kubernetes-preserve-unknown-fields: true
                        message:
                          description: What a failure says. It may hold variables.
                          type: string
                        pattern:
                          description: The shape that the object must have.
                          x-kubernetes-preserve-unknown-fields: true
                        podSecurity:
                          description: A level of the Pod Security Standards.
                          properties:
                            exclude:
                              description: Controls that are excused.
                              items:
                                properties:
                                  controlName:
                                    description: As the standards call it.
                                    type: string
                                  images:
                                    description: >-
                                      The containers that it is excused for, with wildcards. Without any, the Pod's
                                      own fields.
                                    items:
                                      type: string
                                    type: array
                                  restrictedField:
                                    description: Only this field, with [*] for an index.
                                    type: string
                                  values:
                                    description: Only these values of it, with wildcards.
                                    items:
                                      type: string
                                    type: array
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            level:
                              description: The level.
                              enum:
                              - privileged
                              - baseline
                              - restricted
                              type: string
                            version:
                              description: The Kubernetes version of the standards, such as v1.30. The default is latest.
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    verifyImages:
                      description: "Not supported yet: a policy that uses it is refused."
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              schemaValidation:
                description: Has no effect, in Kyverno too.
                type: boolean
              useServerSideApply:
                description: >-
                  Whether generated objects are applied on the server, which keeps the fields
                  that others add.
                type: boolean
              validationFailureAction:
                default: Audit
                description: The action for rules that name none. Audit admits; Enforce denies.
                enum:
                - Audit
                - Enforce
                - audit
                - enforce
                type: string
              validationFailureActionOverrides:
                description: Other actions for some namespaces, for rules that name no action.
                items:
                  properties:
                    action:
                      description: The action in these namespaces.
                      enum:
                      - Audit
                      - Enforce
                      - audit
                      - enforce
                      type: string
                    namespaceSelector:
                      description: Labels that the namespace must have.
                      properties:
                        matchExpressions:
                          description: Requirements that must all hold.
                          items:
                            properties:
                              key:
                                description: The key.
                                type: string
                              operator:
                                description: How it is tested.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: The values for In and NotIn.
                                items:
                                  type: string
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Pairs that must be there. Keys and values may have wildcards.
                          type: object
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    namespaces:
                      description: Names, with wildcards.
                      items:
                        type: string
                      type: array
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              webhookConfiguration:
                description: How the API server calls for this policy.
                properties:
                  failurePolicy:
                    description: >-
                      Whether a request that an Enforce rule cannot judge is denied (Fail, the
                      default) or admitted.
                    enum:
                    - Fail
                    - Ignore
                    type: string
                  matchConditions:
                    description: Unless these hold, the API server does not call for this policy.
                    items:
                      properties:
                        expression:
                          description: A condition in CEL.
                          type: string
                        name:
                          description: Unique in the list.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  timeoutSeconds:
                    description: How long the API server waits, from 1 to 30. The default is 10.
                    type: integer
                type: object
                x-kubernetes-preserve-unknown-fields: true
              webhookTimeoutSeconds:
                description: The older place of webhookConfiguration.timeoutSeconds.
                type: integer
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: Whether the policy is in force, and the rules generated from it.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.admission
      name: ADMISSION
      type: boolean
    - jsonPath: .spec.background
      name: BACKGROUND
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: READY
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: MESSAGE
      type: string
    name: v2beta1
    schema:
      openAPIV3Schema:
        description: Rules for the objects of one namespace.
        properties:
          spec:
            properties:
              admission:
                default: true
                description: Whether requests to the API server are judged.
                type: boolean
              applyRules:
                description: With One, the first rule that passes or fails is the last.
                enum:
                - All
                - One
                type: string
              background:
                default: true
                description: >-
                  Whether the policy is fit for scans of stored objects, which have no requester
                  and no subresources.
                type: boolean
              emitWarning:
                description: Whether failures that do not block are returned to the client as warnings.
                type: boolean
              failurePolicy:
                description: The older place of webhookConfiguration.failurePolicy.
                enum:
                - Fail
                - Ignore
                type: string
              generateExisting:
                description: The default of generate.generateExisting.
                type: boolean
              generateExistingOnPolicyUpdate:
                description: The older name of generateExisting.
                type: boolean
              mutateExistingOnPolicyUpdate:
                description: The default of mutate.mutateExistingOnPolicyUpdate.
                type: boolean
              rules:
                description: The rules, applied in order.
                items:
                  properties:
                    celPreconditions:
                      description: "Not supported yet: a policy that uses it is refused."
                      x-kubernetes-preserve-unknown-fields: true
                    context:
                      description: Variables. Each is loaded when first used, and sees those before it.
                      items:
                        properties:
                          apiCall:
                            description: The answer of the API server.
                            properties:
                              data:
                                description: The body of a POST.
                                items:
                                  properties:
                                    key:
                                      description: A key.
                                      type: string
                                    value:
                                      description: Its value.
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              default:
                                description: The value of the variable when the call fails.
                                x-kubernetes-preserve-unknown-fields: true
                              jmesPath:
                                description: An expression over the answer.
                                type: string
                              method:
                                description: The default is GET.
                                enum:
                                - GET
                                - POST
                                type: string
                              service:
                                description: Another HTTP service, in place of a urlPath.
                                properties:
                                  caBundle:
                                    description: The certificates to trust.
                                    type: string
                                  headers:
                                    description: Headers to send.
                                    items:
                                      properties:
                                        key:
                                          description: A key.
                                          type: string
                                        value:
                                          description: Its value.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  url:
                                    description: The URL.
                                    type: string
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              urlPath:
                                description: The path and query. A Policy may only GET inside its own namespace.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          configMap:
                            description: A ConfigMap's data and metadata.
                            properties:
                              name:
                                description: Its name.
                                type: string
                              namespace:
                                description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          globalReference:
                            description: The data of a GlobalContextEntry.
                            properties:
                              jmesPath:
                                description: An expression over its value.
                                type: string
                              name:
                                description: The entry's name.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          imageRegistry:
                            description: >-
                              Not supported in a cluster yet. On the command line, given values stand in for
                              it.
                            properties:
                              imageRegistryCredentials:
                                description: How to log in.
                                x-kubernetes-preserve-unknown-fields: true
                              jmesPath:
                                description: An expression over what the registry says.
                                type: string
                              reference:
                                description: The image.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          name:
                            description: The name of the variable.
                            type: string
                          variable:
                            description: A value that is given or computed.
                            properties:
                              default:
                                description: Used when the expression fails or gives null.
                                x-kubernetes-preserve-unknown-fields: true
                              jmesPath:
                                description: An expression over the value or, without one, over the rule's variables.
                                type: string
                              value:
                                description: Any value, which may hold variables.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      type: array
                    exclude:
                      description: The requests among those that it leaves alone.
                      properties:
                        all:
                          description: Every entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        any:
                          description: At least one entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        clusterRoles:
                          description: The requester is bound to one of these ClusterRoles.
                          items:
                            type: string
                          type: array
                        resources:
                          description: What the object must be. Every given field must hold.
                          properties:
                            annotationSelector:
                              description: A selector over the object's annotations.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations that the object must have, with wildcards.
                              type: object
                            kinds:
                              description: >-
                                Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                                kind.
                              items:
                                type: string
                              type: array
                            labelSelector:
                              description: The same as selector.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            name:
                              description: The older spelling of one entry in names.
                              type: string
                            names:
                              description: Names, with wildcards.
                              items:
                                type: string
                              type: array
                            namespaceSelector:
                              description: Labels that the object's namespace must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            namespaces:
                              description: Namespaces, with wildcards.
                              items:
                                type: string
                              type: array
                            operations:
                              description: None means all.
                              items:
                                enum:
                                - CREATE
                                - UPDATE
                                - DELETE
                                - CONNECT
                                type: string
                              type: array
                            selector:
                              description: Labels that the object must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        roles:
                          description: The requester is bound to one of these Roles, each written namespace:name.
                          items:
                            type: string
                          type: array
                        subjects:
                          description: The requester is one of these.
                          items:
                            properties:
                              apiGroup:
                                description: As in a RoleBinding. It is not compared.
                                type: string
                              kind:
                                description: What the name is the name of.
                                enum:
                                - User
                                - Group
                                - ServiceAccount
                                type: string
                              name:
                                description: The name, with wildcards.
                                type: string
                              namespace:
                                description: The namespace of a ServiceAccount.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        users:
                          description: The requester's name is one of these, with wildcards.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    generate:
                      description: Objects to make when the rule matches.
                      properties:
                        apiVersion:
                          description: The version of what is made.
                          type: string
                        clone:
                          description: An object of the same kind to copy.
                          properties:
                            name:
                              description: Its name.
                              type: string
                            namespace:
                              description: Its namespace.
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        cloneList:
                          description: Objects to copy under their own names.
                          properties:
                            kinds:
                              description: Each is [group/]version/Kind.
                              items:
                                type: string
                              type: array
                            namespace:
                              description: Their namespace.
                              type: string
                            selector:
                              description: Labels that they must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        data:
                          description: Its content.
                          x-kubernetes-preserve-unknown-fields: true
                        foreach:
                          description: Objects for each element of a list.
                          items:
                            properties:
                              apiVersion:
                                description: The version of what is made.
                                type: string
                              clone:
                                description: An object of the same kind to copy.
                                properties:
                                  name:
                                    description: Its name.
                                    type: string
                                  namespace:
                                    description: Its namespace.
                                    type: string
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              cloneList:
                                description: Objects to copy under their own names.
                                properties:
                                  kinds:
                                    description: Each is [group/]version/Kind.
                                    items:
                                      type: string
                                    type: array
                                  namespace:
                                    description: Their namespace.
                                    type: string
                                  selector:
                                    description: Labels that they must have.
                                    properties:
                                      matchExpressions:
                                        description: Requirements that must all hold.
                                        items:
                                          properties:
                                            key:
                                              description: The key.
                                              type: string
                                            operator:
                                              description: How it is tested.
                                              enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                              type: string
                                            values:
                                              description: The values for In and NotIn.
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      matchLabels:
                                        additionalProperties:
                                          type: string
                                        description: Pairs that must be there. Keys and values may have wildcards.
                                        type: object
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              context:
                                description: Variables for each element.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              data:
                                description: Its content.
                                x-kubernetes-preserve-unknown-fields: true
                              kind:
                                description: Its kind.
                                type: string
                              list:
                                description: An expression that gives the elements.
                                type: string
                              name:
                                description: Its name.
                                type: string
                              namespace:
                                description: Its namespace. For a Policy, its own.
                                type: string
                              preconditions:
                                description: Unless these hold, the element is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                              uid:
                                description: Has no effect, in Kyverno too.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        generateExisting:
                          description: Whether what matches when the policy is stored is served too.
                          type: boolean
                        kind:
                          description: Its kind.
                          type: string
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace. For a Policy, its own.
                          type: string
                        orphanDownstreamOnPolicyDelete:
                          description: Whether synchronized objects stay when the rule goes.
                          type: boolean
                        synchronize:
                          description: Whether what is made is kept as the rule says, and goes with its trigger.
                          type: boolean
                        uid:
                          description: Has no effect, in Kyverno too.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    imageExtractors:
                      description: "Not supported yet: a policy that uses it is refused."
                      x-kubernetes-preserve-unknown-fields: true
                    match:
                      description: The requests that the rule applies to.
                      properties:
                        all:
                          description: Every entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        any:
                          description: At least one entry must hold. Entries have these same fields.
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        clusterRoles:
                          description: The requester is bound to one of these ClusterRoles.
                          items:
                            type: string
                          type: array
                        resources:
                          description: What the object must be. Every given field must hold.
                          properties:
                            annotationSelector:
                              description: A selector over the object's annotations.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations that the object must have, with wildcards.
                              type: object
                            kinds:
                              description: >-
                                Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                                kind.
                              items:
                                type: string
                              type: array
                            labelSelector:
                              description: The same as selector.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            name:
                              description: The older spelling of one entry in names.
                              type: string
                            names:
                              description: Names, with wildcards.
                              items:
                                type: string
                              type: array
                            namespaceSelector:
                              description: Labels that the object's namespace must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            namespaces:
                              description: Namespaces, with wildcards.
                              items:
                                type: string
                              type: array
                            operations:
                              description: None means all.
                              items:
                                enum:
                                - CREATE
                                - UPDATE
                                - DELETE
                                - CONNECT
                                type: string
                              type: array
                            selector:
                              description: Labels that the object must have.
                              properties:
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  items:
                                    properties:
                                      key:
                                        description: The key.
                                        type: string
                                      operator:
                                        description: How it is tested.
                                        enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                        type: string
                                      values:
                                        description: The values for In and NotIn.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: Pairs that must be there. Keys and values may have wildcards.
                                  type: object
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        roles:
                          description: The requester is bound to one of these Roles, each written namespace:name.
                          items:
                            type: string
                          type: array
                        subjects:
                          description: The requester is one of these.
                          items:
                            properties:
                              apiGroup:
                                description: As in a RoleBinding. It is not compared.
                                type: string
                              kind:
                                description: What the name is the name of.
                                enum:
                                - User
                                - Group
                                - ServiceAccount
                                type: string
                              name:
                                description: The name, with wildcards.
                                type: string
                              namespace:
                                description: The namespace of a ServiceAccount.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        users:
                          description: The requester's name is one of these, with wildcards.
                          items:
                            type: string
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    mutate:
                      description: How the object, or the targets, are changed.
                      properties:
                        foreach:
                          description: A patch for each element of a list.
                          items:
                            properties:
                              context:
                                description: Variables for each element.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              foreach:
                                description: Inner loops, with these same fields.
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              list:
                                description: An expression that gives the elements.
                                type: string
                              order:
                                description: By default, Descending for a patchStrategicMerge.
                                enum:
                                - Ascending
                                - Descending
                                type: string
                              patchStrategicMerge:
                                description: Laid over the whole object.
                                x-kubernetes-preserve-unknown-fields: true
                              patchesJson6902:
                                description: A JSON Patch for the whole object.
                                type: string
                              preconditions:
                                description: Unless these hold, the element is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        mutateExistingOnPolicyUpdate:
                          description: Whether the targets are also changed for what matches when the policy is stored.
                          type: boolean
                        patchStrategicMerge:
                          description: Laid over the object. Keys may have the anchors (), <() and +().
                          x-kubernetes-preserve-unknown-fields: true
                        patchesJson6902:
                          description: A JSON Patch, as YAML or JSON text.
                          type: string
                        targets:
                          description: Stored objects to change, in place of the one that matched.
                          items:
                            properties:
                              apiVersion:
                                description: Its version.
                                type: string
                              context:
                                description: Variables for each target, which is `target`.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              kind:
                                description: Its kind, or Kind/subresource.
                                type: string
                              name:
                                description: With wildcards. Empty means any.
                                type: string
                              namespace:
                                description: With wildcards. A Policy's targets are in its own.
                                type: string
                              preconditions:
                                description: Unless these hold, the target is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                              selector:
                                description: Labels that it must have.
                                x-kubernetes-preserve-unknown-fields: true
                              uid:
                                description: Only the object with this UID.
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: Unique in the policy, and at most 63 characters.
                      type: string
                    preconditions:
                      description: Unless these hold, the rule is skipped.
                      x-kubernetes-preserve-unknown-fields: true
                    reportProperties:
                      additionalProperties:
                        type: string
                      description: Added to the rule's results in a report.
                      type: object
                    skipBackgroundRequests:
                      default: true
                      description: >-
                        Whether the background controller's own requests set off no generate rule or
                        targets. The default is true.
                      type: boolean
                    validate:
                      description: What the object must be like.
                      properties:
                        allowExistingViolations:
                          default: true
                          description: >-
                            Whether an object that already fails the rule may still be updated. The default
                            is true.
                          type: boolean
                        anyPattern:
                          description: Shapes of which the object must have one.
                          items:
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        assert:
                          description: A tree of fields and (expressions), with the values that they must have.
                          x-kubernetes-preserve-unknown-fields: true
                        cel:
                          description: "Not supported yet: a policy that uses it is refused."
                          x-kubernetes-preserve-unknown-fields: true
                        deny:
                          description: The rule fails when these conditions hold, or always if there are none.
                          properties:
                            conditions:
                              description: Lists under `any` and `all`, each of key, operator and value.
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        failureAction:
                          description: Audit admits; Enforce denies.
                          enum:
                          - Audit
                          - Enforce
                          - audit
                          - enforce
                          type: string
                        failureActionOverrides:
                          description: Other actions for some namespaces.
                          items:
                            properties:
                              action:
                                description: The action in these namespaces.
                                enum:
                                - Audit
                                - Enforce
                                - audit
                                - enforce
                                type: string
                              namespaceSelector:
                                description: Labels that the namespace must have.
                                properties:
                                  matchExpressions:
                                    description: Requirements that must all hold.
                                    items:
                                      properties:
                                        key:
                                          description: The key.
                                          type: string
                                        operator:
                                          description: How it is tested.
                                          enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                          type: string
                                        values:
                                          description: The values for In and NotIn.
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: Pairs that must be there. Keys and values may have wildcards.
                                    type: object
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              namespaces:
                                description: Names, with wildcards.
                                items:
                                  type: string
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        foreach:
                          description: Checks for each element of a list.
                          items:
                            properties:
                              anyPattern:
                                description: Shapes of which it must have one.
                                items:
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              context:
                                description: Variables for each element.
                                items:
                                  properties:
                                    apiCall:
                                      description: The answer of the API server.
                                      properties:
                                        data:
                                          description: The body of a POST.
                                          items:
                                            properties:
                                              key:
                                                description: A key.
                                                type: string
                                              value:
                                                description: Its value.
                                                x-kubernetes-preserve-unknown-fields: true
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                        default:
                                          description: The value of the variable when the call fails.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the answer.
                                          type: string
                                        method:
                                          description: The default is GET.
                                          enum:
                                          - GET
                                          - POST
                                          type: string
                                        service:
                                          description: Another HTTP service, in place of a urlPath.
                                          properties:
                                            caBundle:
                                              description: The certificates to trust.
                                              type: string
                                            headers:
                                              description: Headers to send.
                                              items:
                                                properties:
                                                  key:
                                                    description: A key.
                                                    type: string
                                                  value:
                                                    description: Its value.
                                                    x-kubernetes-preserve-unknown-fields: true
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              type: array
                                            url:
                                              description: The URL.
                                              type: string
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        urlPath:
                                          description: The path and query. A Policy may only GET inside its own namespace.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      description: A ConfigMap's data and metadata.
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        namespace:
                                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    globalReference:
                                      description: The data of a GlobalContextEntry.
                                      properties:
                                        jmesPath:
                                          description: An expression over its value.
                                          type: string
                                        name:
                                          description: The entry's name.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    imageRegistry:
                                      description: >-
                                        Not supported in a cluster yet. On the command line, given values stand in for
                                        it.
                                      properties:
                                        imageRegistryCredentials:
                                          description: How to log in.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over what the registry says.
                                          type: string
                                        reference:
                                          description: The image.
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: The name of the variable.
                                      type: string
                                    variable:
                                      description: A value that is given or computed.
                                      properties:
                                        default:
                                          description: Used when the expression fails or gives null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        jmesPath:
                                          description: An expression over the value or, without one, over the rule's variables.
                                          type: string
                                        value:
                                          description: Any value, which may hold variables.
                                          x-kubernetes-preserve-unknown-fields: true
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              deny:
                                description: The rule fails when these conditions hold.
                                properties:
                                  conditions:
                                    description: Lists under `any` and `all`, each of key, operator and value.
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              elementScope:
                                description: >-
                                  Whether patterns are matched against the element. By default they are if it is
                                  a map.
                                type: boolean
                              foreach:
                                description: Inner loops, with these same fields.
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              list:
                                description: An expression that gives the elements.
                                type: string
                              pattern:
                                description: The shape that it must have.
                                x-kubernetes-preserve-unknown-fields: true
                              preconditions:
                                description: Unless these hold, the element is skipped.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        manifests:
                          description: "Not supported yet: a policy that uses it is refused."
                          x-kubernetes-preserve-unknown-fields: true
                        message:
                          description: What a failure says. It may hold variables.
                          type: string
                        pattern:
                          description: The shape that the object must have.
                          x-kubernetes-preserve-unknown-fields: true
                        podSecurity:
                          description: A level of the Pod Security Standards.
                          properties:
                            exclude:
                              description: Controls that are excused.
                              items:
                                properties:
                                  controlName:
                                    description: As the standards call it.
                                    type: string
                                  images:
                                    description: >-
                                      The containers that it is excused for, with wildcards. Without any, the Pod's
                                      own fields.
                                    items:
                                      type: string
                                    type: array
                                  restrictedField:
                                    description: Only this field, with [*] for an index.
                                    type: string
                                  values:
                                    description: Only these values of it, with wildcards.
                                    items:
                                      type: string
                                    type: array
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            level:
                              description: The level.
                              enum:
                              - privileged
                              - baseline
                              - restricted
                              type: string
                            version:
                              description: The Kubernetes version of the standards, such as v1.30. The default is latest.
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    verifyImages:
                      description: "Not supported yet: a policy that uses it is refused."
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              schemaValidation:
                description: Has no effect, in Kyverno too.
                type: boolean
              useServerSideApply:
                description: >-
                  Whether generated objects are applied on the server, which keeps the fields
                  that others add.
                type: boolean
              validationFailureAction:
                default: Audit
                description: The action for rules that name none. Audit admits; Enforce denies.
                enum:
                - Audit
                - Enforce
                - audit
                - enforce
                type: string
              validationFailureActionOverrides:
                description: Other actions for some namespaces, for rules that name no action.
                items:
                  properties:
                    action:
                      description: The action in these namespaces.
                      enum:
                      - Audit
                      - Enforce
                      - audit
                      - enforce
                      type: string
                    namespaceSelector:
                      description: Labels that the namespace must have.
                      properties:
                        matchExpressions:
                          description: Requirements that must all hold.
                          items:
                            properties:
                              key:
                                description: The key.
                                type: string
                              operator:
                                description: How it is tested.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: The values for In and NotIn.
                                items:
                                  type: string
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        matchLabels:
                          additionalProperties:
                            type: string
                          description: Pairs that must be there. Keys and values may have wildcards.
                          type: object
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    namespaces:
                      description: Names, with wildcards.
                      items:
                        type: string
                      type: array
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              webhookConfiguration:
                description: How the API server calls for this policy.
                properties:
                  failurePolicy:
                    description: >-
                      Whether a request that an Enforce rule cannot judge is denied (Fail, the
                      default) or admitted.
                    enum:
                    - Fail
                    - Ignore
                    type: string
                  matchConditions:
                    description: Unless these hold, the API server does not call for this policy.
                    items:
                      properties:
                        expression:
                          description: A condition in CEL.
                          type: string
                        name:
                          description: Unique in the list.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  timeoutSeconds:
                    description: How long the API server waits, from 1 to 30. The default is 10.
                    type: integer
                type: object
                x-kubernetes-preserve-unknown-fields: true
              webhookTimeoutSeconds:
                description: The older place of webhookConfiguration.timeoutSeconds.
                type: integer
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: Whether the policy is in force, and the rules generated from it.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustercleanuppolicies.kyverno.io
spec:
  group: kyverno.io
  names:
    categories:
    - kyverno
    kind: ClusterCleanupPolicy
    plural: clustercleanuppolicies
    shortNames:
    - ccleanpol
    singular: clustercleanuppolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v2
    schema:
      openAPIV3Schema:
        description: Deletes what it matches, on a schedule.
        properties:
          spec:
            properties:
              conditions:
                description: An object is deleted if these hold. It is the variable `target`.
                x-kubernetes-preserve-unknown-fields: true
              context:
                description: Variables for the conditions.
                items:
                  properties:
                    apiCall:
                      description: The answer of the API server.
                      properties:
                        data:
                          description: The body of a POST.
                          items:
                            properties:
                              key:
                                description: A key.
                                type: string
                              value:
                                description: Its value.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        default:
                          description: The value of the variable when the call fails.
                          x-kubernetes-preserve-unknown-fields: true
                        jmesPath:
                          description: An expression over the answer.
                          type: string
                        method:
                          description: The default is GET.
                          enum:
                          - GET
                          - POST
                          type: string
                        service:
                          description: Another HTTP service, in place of a urlPath.
                          properties:
                            caBundle:
                              description: The certificates to trust.
                              type: string
                            headers:
                              description: Headers to send.
                              items:
                                properties:
                                  key:
                                    description: A key.
                                    type: string
                                  value:
                                    description: Its value.
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            url:
                              description: The URL.
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        urlPath:
                          description: The path and query. A Policy may only GET inside its own namespace.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    configMap:
                      description: A ConfigMap's data and metadata.
                      properties:
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    globalReference:
                      description: The data of a GlobalContextEntry.
                      properties:
                        jmesPath:
                          description: An expression over its value.
                          type: string
                        name:
                          description: The entry's name.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    imageRegistry:
                      description: >-
                        Not supported in a cluster yet. On the command line, given values stand in for
                        it.
                      properties:
                        imageRegistryCredentials:
                          description: How to log in.
                          x-kubernetes-preserve-unknown-fields: true
                        jmesPath:
                          description: An expression over what the registry says.
                          type: string
                        reference:
                          description: The image.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: The name of the variable.
                      type: string
                    variable:
                      description: A value that is given or computed.
                      properties:
                        default:
                          description: Used when the expression fails or gives null.
                          x-kubernetes-preserve-unknown-fields: true
                        jmesPath:
                          description: An expression over the value or, without one, over the rule's variables.
                          type: string
                        value:
                          description: Any value, which may hold variables.
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              deletionPropagationPolicy:
                description: What becomes of its dependents.
                enum:
                - Foreground
                - Background
                - Orphan
                type: string
              exclude:
                description: The objects among those that stay.
                properties:
                  all:
                    description: Every entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  any:
                    description: At least one entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  clusterRoles:
                    description: The requester is bound to one of these ClusterRoles.
                    items:
                      type: string
                    type: array
                  resources:
                    description: What the object must be. Every given field must hold.
                    properties:
                      annotationSelector:
                        description: A selector over the object's annotations.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations that the object must have, with wildcards.
                        type: object
                      kinds:
                        description: >-
                          Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                          kind.
                        items:
                          type: string
                        type: array
                      labelSelector:
                        description: The same as selector.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: The older spelling of one entry in names.
                        type: string
                      names:
                        description: Names, with wildcards.
                        items:
                          type: string
                        type: array
                      namespaceSelector:
                        description: Labels that the object's namespace must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      namespaces:
                        description: Namespaces, with wildcards.
                        items:
                          type: string
                        type: array
                      operations:
                        description: None means all.
                        items:
                          enum:
                          - CREATE
                          - UPDATE
                          - DELETE
                          - CONNECT
                          type: string
                        type: array
                      selector:
                        description: Labels that the object must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  roles:
                    description: The requester is bound to one of these Roles, each written namespace:name.
                    items:
                      type: string
                    type: array
                  subjects:
                    description: The requester is one of these.
                    items:
                      properties:
                        apiGroup:
                          description: As in a RoleBinding. It is not compared.
                          type: string
                        kind:
                          description: What the name is the name of.
                          enum:
                          - User
                          - Group
                          - ServiceAccount
                          type: string
                        name:
                          description: The name, with wildcards.
                          type: string
                        namespace:
                          description: The namespace of a ServiceAccount.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  users:
                    description: The requester's name is one of these, with wildcards.
                    items:
                      type: string
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              match:
                description: The objects that may be deleted.
                properties:
                  all:
                    description: Every entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  any:
                    description: At least one entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  clusterRoles:
                    description: The requester is bound to one of these ClusterRoles.
                    items:
                      type: string
                    type: array
                  resources:
                    description: What the object must be. Every given field must hold.
                    properties:
                      annotationSelector:
                        description: A selector over the object's annotations.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations that the object must have, with wildcards.
                        type: object
                      kinds:
                        description: >-
                          Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                          kind.
                        items:
                          type: string
                        type: array
                      labelSelector:
                        description: The same as selector.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: The older spelling of one entry in names.
                        type: string
                      names:
                        description: Names, with wildcards.
                        items:
                          type: string
                        type: array
                      namespaceSelector:
                        description: Labels that the object's namespace must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      namespaces:
                        description: Namespaces, with wildcards.
                        items:
                          type: string
                        type: array
                      operations:
                        description: None means all.
                        items:
                          enum:
                          - CREATE
                          - UPDATE
                          - DELETE
                          - CONNECT
                          type: string
                        type: array
                      selector:
                        description: Labels that the object must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  roles:
                    description: The requester is bound to one of these Roles, each written namespace:name.
                    items:
                      type: string
                    type: array
                  subjects:
                    description: The requester is one of these.
                    items:
                      properties:
                        apiGroup:
                          description: As in a RoleBinding. It is not compared.
                          type: string
                        kind:
                          description: What the name is the name of.
                          enum:
                          - User
                          - Group
                          - ServiceAccount
                          type: string
                        name:
                          description: The name, with wildcards.
                          type: string
                        namespace:
                          description: The namespace of a ServiceAccount.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  users:
                    description: The requester's name is one of these, with wildcards.
                    items:
                      type: string
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              schedule:
                description: "When it runs: five cron fields in UTC, or a form such as @daily or @every 1h."
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: When it last ran.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v2beta1
    schema:
      openAPIV3Schema:
        description: Deletes what it matches, on a schedule.
        properties:
          spec:
            properties:
              conditions:
                description: An object is deleted if these hold. It is the variable `target`.
                x-kubernetes-preserve-unknown-fields: true
              context:
                description: Variables for the conditions.
                items:
                  properties:
                    apiCall:
                      description: The answer of the API server.
                      properties:
                        data:
                          description: The body of a POST.
                          items:
                            properties:
                              key:
                                description: A key.
                                type: string
                              value:
                                description: Its value.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        default:
                          description: The value of the variable when the call fails.
                          x-kubernetes-preserve-unknown-fields: true
                        jmesPath:
                          description: An expression over the answer.
                          type: string
                        method:
                          description: The default is GET.
                          enum:
                          - GET
                          - POST
                          type: string
                        service:
                          description: Another HTTP service, in place of a urlPath.
                          properties:
                            caBundle:
                              description: The certificates to trust.
                              type: string
                            headers:
                              description: Headers to send.
                              items:
                                properties:
                                  key:
                                    description: A key.
                                    type: string
                                  value:
                                    description: Its value.
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            url:
                              description: The URL.
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        urlPath:
                          description: The path and query. A Policy may only GET inside its own namespace.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    configMap:
                      description: A ConfigMap's data and metadata.
                      properties:
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    globalReference:
                      description: The data of a GlobalContextEntry.
                      properties:
                        jmesPath:
                          description: An expression over its value.
                          type: string
                        name:
                          description: The entry's name.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    imageRegistry:
                      description: >-
                        Not supported in a cluster yet. On the command line, given values stand in for
                        it.
                      properties:
                        imageRegistryCredentials:
                          description: How to log in.
                          x-kubernetes-preserve-unknown-fields: true
                        jmesPath:
                          description: An expression over what the registry says.
                          type: string
                        reference:
                          description: The image.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: The name of the variable.
                      type: string
                    variable:
                      description: A value that is given or computed.
                      properties:
                        default:
                          description: Used when the expression fails or gives null.
                          x-kubernetes-preserve-unknown-fields: true
                        jmesPath:
                          description: An expression over the value or, without one, over the rule's variables.
                          type: string
                        value:
                          description: Any value, which may hold variables.
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              deletionPropagationPolicy:
                description: What becomes of its dependents.
                enum:
                - Foreground
                - Background
                - Orphan
                type: string
              exclude:
                description: The objects among those that stay.
                properties:
                  all:
                    description: Every entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  any:
                    description: At least one entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  clusterRoles:
                    description: The requester is bound to one of these ClusterRoles.
                    items:
                      type: string
                    type: array
                  resources:
                    description: What the object must be. Every given field must hold.
                    properties:
                      annotationSelector:
                        description: A selector over the object's annotations.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations that the object must have, with wildcards.
                        type: object
                      kinds:
                        description: >-
                          Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                          kind.
                        items:
                          type: string
                        type: array
                      labelSelector:
                        description: The same as selector.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: The older spelling of one entry in names.
                        type: string
                      names:
                        description: Names, with wildcards.
                        items:
                          type: string
                        type: array
                      namespaceSelector:
                        description: Labels that the object's namespace must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      namespaces:
                        description: Namespaces, with wildcards.
                        items:
                          type: string
                        type: array
                      operations:
                        description: None means all.
                        items:
                          enum:
                          - CREATE
                          - UPDATE
                          - DELETE
                          - CONNECT
                          type: string
                        type: array
                      selector:
                        description: Labels that the object must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  roles:
                    description: The requester is bound to one of these Roles, each written namespace:name.
                    items:
                      type: string
                    type: array
                  subjects:
                    description: The requester is one of these.
                    items:
                      properties:
                        apiGroup:
                          description: As in a RoleBinding. It is not compared.
                          type: string
                        kind:
                          description: What the name is the name of.
                          enum:
                          - User
                          - Group
                          - ServiceAccount
                          type: string
                        name:
                          description: The name, with wildcards.
                          type: string
                        namespace:
                          description: The namespace of a ServiceAccount.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  users:
                    description: The requester's name is one of these, with wildcards.
                    items:
                      type: string
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              match:
                description: The objects that may be deleted.
                properties:
                  all:
                    description: Every entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  any:
                    description: At least one entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  clusterRoles:
                    description: The requester is bound to one of these ClusterRoles.
                    items:
                      type: string
                    type: array
                  resources:
                    description: What the object must be. Every given field must hold.
                    properties:
                      annotationSelector:
                        description: A selector over the object's annotations.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations that the object must have, with wildcards.
                        type: object
                      kinds:
                        description: >-
                          Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                          kind.
                        items:
                          type: string
                        type: array
                      labelSelector:
                        description: The same as selector.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: The older spelling of one entry in names.
                        type: string
                      names:
                        description: Names, with wildcards.
                        items:
                          type: string
                        type: array
                      namespaceSelector:
                        description: Labels that the object's namespace must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      namespaces:
                        description: Namespaces, with wildcards.
                        items:
                          type: string
                        type: array
                      operations:
                        description: None means all.
                        items:
                          enum:
                          - CREATE
                          - UPDATE
                          - DELETE
                          - CONNECT
                          type: string
                        type: array
                      selector:
                        description: Labels that the object must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  roles:
                    description: The requester is bound to one of these Roles, each written namespace:name.
                    items:
                      type: string
                    type: array
                  subjects:
                    description: The requester is one of these.
                    items:
                      properties:
                        apiGroup:
                          description: As in a RoleBinding. It is not compared.
                          type: string
                        kind:
                          description: What the name is the name of.
                          enum:
                          - User
                          - Group
                          - ServiceAccount
                          type: string
                        name:
                          description: The name, with wildcards.
                          type: string
                        namespace:
                          description: The namespace of a ServiceAccount.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  users:
                    description: The requester's name is one of these, with wildcards.
                    items:
                      type: string
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              schedule:
                description: "When it runs: five cron fields in UTC, or a form such as @daily or @every 1h."
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: When it last ran.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cleanuppolicies.kyverno.io
spec:
  group: kyverno.io
  names:
    categories:
    - kyverno
    kind: CleanupPolicy
    plural: cleanuppolicies
    shortNames:
    - cleanpol
    singular: cleanuppolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v2
    schema:
      openAPIV3Schema:
        description: Deletes what it matches, on a schedule.
        properties:
          spec:
            properties:
              conditions:
                description: An object is deleted if these hold. It is the variable `target`.
                x-kubernetes-preserve-unknown-fields: true
              context:
                description: Variables for the conditions.
                items:
                  properties:
                    apiCall:
                      description: The answer of the API server.
                      properties:
                        data:
                          description: The body of a POST.
                          items:
                            properties:
                              key:
                                description: A key.
                                type: string
                              value:
                                description: Its value.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        default:
                          description: The value of the variable when the call fails.
                          x-kubernetes-preserve-unknown-fields: true
                        jmesPath:
                          description: An expression over the answer.
                          type: string
                        method:
                          description: The default is GET.
                          enum:
                          - GET
                          - POST
                          type: string
                        service:
                          description: Another HTTP service, in place of a urlPath.
                          properties:
                            caBundle:
                              description: The certificates to trust.
                              type: string
                            headers:
                              description: Headers to send.
                              items:
                                properties:
                                  key:
                                    description: A key.
                                    type: string
                                  value:
                                    description: Its value.
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            url:
                              description: The URL.
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        urlPath:
                          description: The path and query. A Policy may only GET inside its own namespace.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    configMap:
                      description: A ConfigMap's data and metadata.
                      properties:
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    globalReference:
                      description: The data of a GlobalContextEntry.
                      properties:
                        jmesPath:
                          description: An expression over its value.
                          type: string
                        name:
                          description: The entry's name.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    imageRegistry:
                      description: >-
                        Not supported in a cluster yet. On the command line, given values stand in for
                        it.
                      properties:
                        imageRegistryCredentials:
                          description: How to log in.
                          x-kubernetes-preserve-unknown-fields: true
                        jmesPath:
                          description: An expression over what the registry says.
                          type: string
                        reference:
                          description: The image.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: The name of the variable.
                      type: string
                    variable:
                      description: A value that is given or computed.
                      properties:
                        default:
                          description: Used when the expression fails or gives null.
                          x-kubernetes-preserve-unknown-fields: true
                        jmesPath:
                          description: An expression over the value or, without one, over the rule's variables.
                          type: string
                        value:
                          description: Any value, which may hold variables.
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              deletionPropagationPolicy:
                description: What becomes of its dependents.
                enum:
                - Foreground
                - Background
                - Orphan
                type: string
              exclude:
                description: The objects among those that stay.
                properties:
                  all:
                    description: Every entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  any:
                    description: At least one entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  clusterRoles:
                    description: The requester is bound to one of these ClusterRoles.
                    items:
                      type: string
                    type: array
                  resources:
                    description: What the object must be. Every given field must hold.
                    properties:
                      annotationSelector:
                        description: A selector over the object's annotations.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations that the object must have, with wildcards.
                        type: object
                      kinds:
                        description: >-
                          Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                          kind.
                        items:
                          type: string
                        type: array
                      labelSelector:
                        description: The same as selector.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: The older spelling of one entry in names.
                        type: string
                      names:
                        description: Names, with wildcards.
                        items:
                          type: string
                        type: array
                      namespaceSelector:
                        description: Labels that the object's namespace must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      namespaces:
                        description: Namespaces, with wildcards.
                        items:
                          type: string
                        type: array
                      operations:
                        description: None means all.
                        items:
                          enum:
                          - CREATE
                          - UPDATE
                          - DELETE
                          - CONNECT
                          type: string
                        type: array
                      selector:
                        description: Labels that the object must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  roles:
                    description: The requester is bound to one of these Roles, each written namespace:name.
                    items:
                      type: string
                    type: array
                  subjects:
                    description: The requester is one of these.
                    items:
                      properties:
                        apiGroup:
                          description: As in a RoleBinding. It is not compared.
                          type: string
                        kind:
                          description: What the name is the name of.
                          enum:
                          - User
                          - Group
                          - ServiceAccount
                          type: string
                        name:
                          description: The name, with wildcards.
                          type: string
                        namespace:
                          description: The namespace of a ServiceAccount.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  users:
                    description: The requester's name is one of these, with wildcards.
                    items:
                      type: string
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              match:
                description: The objects that may be deleted.
                properties:
                  all:
                    description: Every entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  any:
                    description: At least one entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  clusterRoles:
                    description: The requester is bound to one of these ClusterRoles.
                    items:
                      type: string
                    type: array
                  resources:
                    description: What the object must be. Every given field must hold.
                    properties:
                      annotationSelector:
                        description: A selector over the object's annotations.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations that the object must have, with wildcards.
                        type: object
                      kinds:
                        description: >-
                          Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                          kind.
                        items:
                          type: string
                        type: array
                      labelSelector:
                        description: The same as selector.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: The older spelling of one entry in names.
                        type: string
                      names:
                        description: Names, with wildcards.
                        items:
                          type: string
                        type: array
                      namespaceSelector:
                        description: Labels that the object's namespace must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      namespaces:
                        description: Namespaces, with wildcards.
                        items:
                          type: string
                        type: array
                      operations:
                        description: None means all.
                        items:
                          enum:
                          - CREATE
                          - UPDATE
                          - DELETE
                          - CONNECT
                          type: string
                        type: array
                      selector:
                        description: Labels that the object must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  roles:
                    description: The requester is bound to one of these Roles, each written namespace:name.
                    items:
                      type: string
                    type: array
                  subjects:
                    description: The requester is one of these.
                    items:
                      properties:
                        apiGroup:
                          description: As in a RoleBinding. It is not compared.
                          type: string
                        kind:
                          description: What the name is the name of.
                          enum:
                          - User
                          - Group
                          - ServiceAccount
                          type: string
                        name:
                          description: The name, with wildcards.
                          type: string
                        namespace:
                          description: The namespace of a ServiceAccount.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  users:
                    description: The requester's name is one of these, with wildcards.
                    items:
                      type: string
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              schedule:
                description: "When it runs: five cron fields in UTC, or a form such as @daily or @every 1h."
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: When it last ran.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v2beta1
    schema:
      openAPIV3Schema:
        description: Deletes what it matches, on a schedule.
        properties:
          spec:
            properties:
              conditions:
                description: An object is deleted if these hold. It is the variable `target`.
                x-kubernetes-preserve-unknown-fields: true
              context:
                description: Variables for the conditions.
                items:
                  properties:
                    apiCall:
                      description: The answer of the API server.
                      properties:
                        data:
                          description: The body of a POST.
                          items:
                            properties:
                              key:
                                description: A key.
                                type: string
                              value:
                                description: Its value.
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          type: array
                        default:
                          description: The value of the variable when the call fails.
                          x-kubernetes-preserve-unknown-fields: true
                        jmesPath:
                          description: An expression over the answer.
                          type: string
                        method:
                          description: The default is GET.
                          enum:
                          - GET
                          - POST
                          type: string
                        service:
                          description: Another HTTP service, in place of a urlPath.
                          properties:
                            caBundle:
                              description: The certificates to trust.
                              type: string
                            headers:
                              description: Headers to send.
                              items:
                                properties:
                                  key:
                                    description: A key.
                                    type: string
                                  value:
                                    description: Its value.
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            url:
                              description: The URL.
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        urlPath:
                          description: The path and query. A Policy may only GET inside its own namespace.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    configMap:
                      description: A ConfigMap's data and metadata.
                      properties:
                        name:
                          description: Its name.
                          type: string
                        namespace:
                          description: Its namespace. The default is a Policy's own, and otherwise `default`.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    globalReference:
                      description: The data of a GlobalContextEntry.
                      properties:
                        jmesPath:
                          description: An expression over its value.
                          type: string
                        name:
                          description: The entry's name.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    imageRegistry:
                      description: >-
                        Not supported in a cluster yet. On the command line, given values stand in for
                        it.
                      properties:
                        imageRegistryCredentials:
                          description: How to log in.
                          x-kubernetes-preserve-unknown-fields: true
                        jmesPath:
                          description: An expression over what the registry says.
                          type: string
                        reference:
                          description: The image.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: The name of the variable.
                      type: string
                    variable:
                      description: A value that is given or computed.
                      properties:
                        default:
                          description: Used when the expression fails or gives null.
                          x-kubernetes-preserve-unknown-fields: true
                        jmesPath:
                          description: An expression over the value or, without one, over the rule's variables.
                          type: string
                        value:
                          description: Any value, which may hold variables.
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              deletionPropagationPolicy:
                description: What becomes of its dependents.
                enum:
                - Foreground
                - Background
                - Orphan
                type: string
              exclude:
                description: The objects among those that stay.
                properties:
                  all:
                    description: Every entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  any:
                    description: At least one entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  clusterRoles:
                    description: The requester is bound to one of these ClusterRoles.
                    items:
                      type: string
                    type: array
                  resources:
                    description: What the object must be. Every given field must hold.
                    properties:
                      annotationSelector:
                        description: A selector over the object's annotations.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations that the object must have, with wildcards.
                        type: object
                      kinds:
                        description: >-
                          Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                          kind.
                        items:
                          type: string
                        type: array
                      labelSelector:
                        description: The same as selector.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: The older spelling of one entry in names.
                        type: string
                      names:
                        description: Names, with wildcards.
                        items:
                          type: string
                        type: array
                      namespaceSelector:
                        description: Labels that the object's namespace must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      namespaces:
                        description: Namespaces, with wildcards.
                        items:
                          type: string
                        type: array
                      operations:
                        description: None means all.
                        items:
                          enum:
                          - CREATE
                          - UPDATE
                          - DELETE
                          - CONNECT
                          type: string
                        type: array
                      selector:
                        description: Labels that the object must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  roles:
                    description: The requester is bound to one of these Roles, each written namespace:name.
                    items:
                      type: string
                    type: array
                  subjects:
                    description: The requester is one of these.
                    items:
                      properties:
                        apiGroup:
                          description: As in a RoleBinding. It is not compared.
                          type: string
                        kind:
                          description: What the name is the name of.
                          enum:
                          - User
                          - Group
                          - ServiceAccount
                          type: string
                        name:
                          description: The name, with wildcards.
                          type: string
                        namespace:
                          description: The namespace of a ServiceAccount.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  users:
                    description: The requester's name is one of these, with wildcards.
                    items:
                      type: string
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              match:
                description: The objects that may be deleted.
                properties:
                  all:
                    description: Every entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  any:
                    description: At least one entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  clusterRoles:
                    description: The requester is bound to one of these ClusterRoles.
                    items:
                      type: string
                    type: array
                  resources:
                    description: What the object must be. Every given field must hold.
                    properties:
                      annotationSelector:
                        description: A selector over the object's annotations.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations that the object must have, with wildcards.
                        type: object
                      kinds:
                        description: >-
                          Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                          kind.
                        items:
                          type: string
                        type: array
                      labelSelector:
                        description: The same as selector.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: The older spelling of one entry in names.
                        type: string
                      names:
                        description: Names, with wildcards.
                        items:
                          type: string
                        type: array
                      namespaceSelector:
                        description: Labels that the object's namespace must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      namespaces:
                        description: Namespaces, with wildcards.
                        items:
                          type: string
                        type: array
                      operations:
                        description: None means all.
                        items:
                          enum:
                          - CREATE
                          - UPDATE
                          - DELETE
                          - CONNECT
                          type: string
                        type: array
                      selector:
                        description: Labels that the object must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  roles:
                    description: The requester is bound to one of these Roles, each written namespace:name.
                    items:
                      type: string
                    type: array
                  subjects:
                    description: The requester is one of these.
                    items:
                      properties:
                        apiGroup:
                          description: As in a RoleBinding. It is not compared.
                          type: string
                        kind:
                          description: What the name is the name of.
                          enum:
                          - User
                          - Group
                          - ServiceAccount
                          type: string
                        name:
                          description: The name, with wildcards.
                          type: string
                        namespace:
                          description: The namespace of a ServiceAccount.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  users:
                    description: The requester's name is one of these, with wildcards.
                    items:
                      type: string
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              schedule:
                description: "When it runs: five cron fields in UTC, or a form such as @daily or @every 1h."
                type: string
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: When it last ran.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policyexceptions.kyverno.io
spec:
  group: kyverno.io
  names:
    categories:
    - kyverno
    kind: PolicyException
    plural: policyexceptions
    shortNames:
    - polex
    singular: policyexception
  scope: Namespaced
  versions:
  - name: v2
    schema:
      openAPIV3Schema:
        description: Exempts objects from rules.
        properties:
          spec:
            properties:
              background:
                description: Whether it also holds in scans. The default is true.
                type: boolean
              conditions:
                description: These must hold too.
                x-kubernetes-preserve-unknown-fields: true
              exceptions:
                description: The rules that are skipped.
                items:
                  properties:
                    policyName:
                      description: A ClusterPolicy's name, or a Policy's namespace/name.
                      type: string
                    ruleNames:
                      description: Its rules, with wildcards. Generated ones start with `autogen-`.
                      items:
                        type: string
                      type: array
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              match:
                description: The requests that they are skipped for.
                properties:
                  all:
                    description: Every entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  any:
                    description: At least one entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  clusterRoles:
                    description: The requester is bound to one of these ClusterRoles.
                    items:
                      type: string
                    type: array
                  resources:
                    description: What the object must be. Every given field must hold.
                    properties:
                      annotationSelector:
                        description: A selector over the object's annotations.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations that the object must have, with wildcards.
                        type: object
                      kinds:
                        description: >-
                          Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                          kind.
                        items:
                          type: string
                        type: array
                      labelSelector:
                        description: The same as selector.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: The older spelling of one entry in names.
                        type: string
                      names:
                        description: Names, with wildcards.
                        items:
                          type: string
                        type: array
                      namespaceSelector:
                        description: Labels that the object's namespace must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      namespaces:
                        description: Namespaces, with wildcards.
                        items:
                          type: string
                        type: array
                      operations:
                        description: None means all.
                        items:
                          enum:
                          - CREATE
                          - UPDATE
                          - DELETE
                          - CONNECT
                          type: string
                        type: array
                      selector:
                        description: Labels that the object must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  roles:
                    description: The requester is bound to one of these Roles, each written namespace:name.
                    items:
                      type: string
                    type: array
                  subjects:
                    description: The requester is one of these.
                    items:
                      properties:
                        apiGroup:
                          description: As in a RoleBinding. It is not compared.
                          type: string
                        kind:
                          description: What the name is the name of.
                          enum:
                          - User
                          - Group
                          - ServiceAccount
                          type: string
                        name:
                          description: The name, with wildcards.
                          type: string
                        namespace:
                          description: The namespace of a ServiceAccount.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  users:
                    description: The requester's name is one of these, with wildcards.
                    items:
                      type: string
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              podSecurity:
                description: >-
                  For a podSecurity rule, the controls that are excused. Without any, it is
                  skipped whole.
                items:
                  properties:
                    controlName:
                      description: As the standards call it.
                      type: string
                    images:
                      description: >-
                        The containers that it is excused for, with wildcards. Without any, the Pod's
                        own fields.
                      items:
                        type: string
                      type: array
                    restrictedField:
                      description: Only this field, with [*] for an index.
                      type: string
                    values:
                      description: Only these values of it, with wildcards.
                      items:
                        type: string
                      type: array
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
  - name: v2beta1
    schema:
      openAPIV3Schema:
        description: Exempts objects from rules.
        properties:
          spec:
            properties:
              background:
                description: Whether it also holds in scans. The default is true.
                type: boolean
              conditions:
                description: These must hold too.
                x-kubernetes-preserve-unknown-fields: true
              exceptions:
                description: The rules that are skipped.
                items:
                  properties:
                    policyName:
                      description: A ClusterPolicy's name, or a Policy's namespace/name.
                      type: string
                    ruleNames:
                      description: Its rules, with wildcards. Generated ones start with `autogen-`.
                      items:
                        type: string
                      type: array
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
              match:
                description: The requests that they are skipped for.
                properties:
                  all:
                    description: Every entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  any:
                    description: At least one entry must hold. Entries have these same fields.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  clusterRoles:
                    description: The requester is bound to one of these ClusterRoles.
                    items:
                      type: string
                    type: array
                  resources:
                    description: What the object must be. Every given field must hold.
                    properties:
                      annotationSelector:
                        description: A selector over the object's annotations.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations that the object must have, with wildcards.
                        type: object
                      kinds:
                        description: >-
                          Each is [[group/]version/]Kind[/subresource], with wildcards. None means every
                          kind.
                        items:
                          type: string
                        type: array
                      labelSelector:
                        description: The same as selector.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      name:
                        description: The older spelling of one entry in names.
                        type: string
                      names:
                        description: Names, with wildcards.
                        items:
                          type: string
                        type: array
                      namespaceSelector:
                        description: Labels that the object's namespace must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      namespaces:
                        description: Namespaces, with wildcards.
                        items:
                          type: string
                        type: array
                      operations:
                        description: None means all.
                        items:
                          enum:
                          - CREATE
                          - UPDATE
                          - DELETE
                          - CONNECT
                          type: string
                        type: array
                      selector:
                        description: Labels that the object must have.
                        properties:
                          matchExpressions:
                            description: Requirements that must all hold.
                            items:
                              properties:
                                key:
                                  description: The key.
                                  type: string
                                operator:
                                  description: How it is tested.
                                  enum:
                                  - In
                                  - NotIn
                                  - Exists
                                  - DoesNotExist
                                  type: string
                                values:
                                  description: The values for In and NotIn.
                                  items:
                                    type: string
                                  type: array
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Pairs that must be there. Keys and values may have wildcards.
                            type: object
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  roles:
                    description: The requester is bound to one of these Roles, each written namespace:name.
                    items:
                      type: string
                    type: array
                  subjects:
                    description: The requester is one of these.
                    items:
                      properties:
                        apiGroup:
                          description: As in a RoleBinding. It is not compared.
                          type: string
                        kind:
                          description: What the name is the name of.
                          enum:
                          - User
                          - Group
                          - ServiceAccount
                          type: string
                        name:
                          description: The name, with wildcards.
                          type: string
                        namespace:
                          description: The namespace of a ServiceAccount.
                          type: string
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  users:
                    description: The requester's name is one of these, with wildcards.
                    items:
                      type: string
                    type: array
                type: object
                x-kubernetes-preserve-unknown-fields: true
              podSecurity:
                description: >-
                  For a podSecurity rule, the controls that are excused. Without any, it is
                  skipped whole.
                items:
                  properties:
                    controlName:
                      description: As the standards call it.
                      type: string
                    images:
                      description: >-
                        The containers that it is excused for, with wildcards. Without any, the Pod's
                        own fields.
                      items:
                        type: string
                      type: array
                    restrictedField:
                      description: Only this field, with [*] for an index.
                      type: string
                    values:
                      description: Only these values of it, with wildcards.
                      items:
                        type: string
                      type: array
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: false
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: globalcontextentries.kyverno.io
spec:
  group: kyverno.io
  names:
    categories:
    - kyverno
    kind: GlobalContextEntry
    plural: globalcontextentries
    shortNames:
    - gctxentry
    singular: globalcontextentry
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    - jsonPath: .status.lastRefreshTime
      name: LAST REFRESH
      type: date
    name: v2beta1
    schema:
      openAPIV3Schema:
        description: Data that is fetched once for all policies.
        properties:
          spec:
            properties:
              apiCall:
                description: The answer to a call that is repeated.
                properties:
                  data:
                    description: The body of a POST.
                    items:
                      properties:
                        key:
                          description: A key.
                          type: string
                        value:
                          description: Its value.
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  method:
                    description: The default is GET.
                    enum:
                    - GET
                    - POST
                    type: string
                  refreshInterval:
                    description: How often it is called. The default is 10m.
                    type: string
                  retryLimit:
                    description: How many attempts each refresh gets. The default is 3.
                    type: integer
                  service:
                    description: Another HTTP service.
                    properties:
                      caBundle:
                        description: The certificates to trust.
                        type: string
                      headers:
                        description: Headers to send.
                        items:
                          properties:
                            key:
                              description: A key.
                              type: string
                            value:
                              description: Its value.
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      url:
                        description: The URL.
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  urlPath:
                    description: A path on the API server.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              kubernetesResource:
                description: A list of objects, kept current by a watch.
                properties:
                  group:
                    description: Empty for the core group.
                    type: string
                  namespace:
                    description: Empty for all.
                    type: string
                  resource:
                    description: The plural, such as deployments.
                    type: string
                  version:
                    description: Such as v1.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              projections:
                description: Parts of the data, computed once for each change.
                items:
                  properties:
                    jmesPath:
                      description: An expression over the data.
                      type: string
                    name:
                      description: A policy reads it as entry.name.
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: When it was last fetched.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    - jsonPath: .status.lastRefreshTime
      name: LAST REFRESH
      type: date
    name: v2
    schema:
      openAPIV3Schema:
        description: Data that is fetched once for all policies.
        properties:
          spec:
            properties:
              apiCall:
                description: The answer to a call that is repeated.
                properties:
                  data:
                    description: The body of a POST.
                    items:
                      properties:
                        key:
                          description: A key.
                          type: string
                        value:
                          description: Its value.
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  method:
                    description: The default is GET.
                    enum:
                    - GET
                    - POST
                    type: string
                  refreshInterval:
                    description: How often it is called. The default is 10m.
                    type: string
                  retryLimit:
                    description: How many attempts each refresh gets. The default is 3.
                    type: integer
                  service:
                    description: Another HTTP service.
                    properties:
                      caBundle:
                        description: The certificates to trust.
                        type: string
                      headers:
                        description: Headers to send.
                        items:
                          properties:
                            key:
                              description: A key.
                              type: string
                            value:
                              description: Its value.
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      url:
                        description: The URL.
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  urlPath:
                    description: A path on the API server.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              kubernetesResource:
                description: A list of objects, kept current by a watch.
                properties:
                  group:
                    description: Empty for the core group.
                    type: string
                  namespace:
                    description: Empty for all.
                    type: string
                  resource:
                    description: The plural, such as deployments.
                    type: string
                  version:
                    description: Such as v1.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              projections:
                description: Parts of the data, computed once for each change.
                items:
                  properties:
                    jmesPath:
                      description: An expression over the data.
                      type: string
                    name:
                      description: A policy reads it as entry.name.
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: When it was last fetched.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    - jsonPath: .status.lastRefreshTime
      name: LAST REFRESH
      type: date
    name: v2alpha1
    schema:
      openAPIV3Schema:
        description: Data that is fetched once for all policies.
        properties:
          spec:
            properties:
              apiCall:
                description: The answer to a call that is repeated.
                properties:
                  data:
                    description: The body of a POST.
                    items:
                      properties:
                        key:
                          description: A key.
                          type: string
                        value:
                          description: Its value.
                          x-kubernetes-preserve-unknown-fields: true
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  method:
                    description: The default is GET.
                    enum:
                    - GET
                    - POST
                    type: string
                  refreshInterval:
                    description: How often it is called. The default is 10m.
                    type: string
                  retryLimit:
                    description: How many attempts each refresh gets. The default is 3.
                    type: integer
                  service:
                    description: Another HTTP service.
                    properties:
                      caBundle:
                        description: The certificates to trust.
                        type: string
                      headers:
                        description: Headers to send.
                        items:
                          properties:
                            key:
                              description: A key.
                              type: string
                            value:
                              description: Its value.
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      url:
                        description: The URL.
                        type: string
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  urlPath:
                    description: A path on the API server.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              kubernetesResource:
                description: A list of objects, kept current by a watch.
                properties:
                  group:
                    description: Empty for the core group.
                    type: string
                  namespace:
                    description: Empty for all.
                    type: string
                  resource:
                    description: The plural, such as deployments.
                    type: string
                  version:
                    description: Such as v1.
                    type: string
                type: object
                x-kubernetes-preserve-unknown-fields: true
              projections:
                description: Parts of the data, computed once for each change.
                items:
                  properties:
                    jmesPath:
                      description: An expression over the data.
                      type: string
                    name:
                      description: A policy reads it as entry.name.
                      type: string
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                type: array
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: When it was last fetched.
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: triggerrecords.fairway.dev
spec:
  group: fairway.dev
  names:
    kind: TriggerRecord
    plural: triggerrecords
    shortNames:
    - ur
    singular: triggerrecord
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Requests whose generate rules and targets are yet to be served.
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ledgers.fairway.dev
spec:
  group: fairway.dev
  names:
    kind: Ledger
    plural: ledgers
    shortNames:
    - ledg
    singular: ledger
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Objects that were admitted, and that a list may not show yet.
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: policyreports.wgpolicyk8s.io
spec:
  group: wgpolicyk8s.io
  names:
    kind: PolicyReport
    plural: policyreports
    shortNames:
    - polr
    singular: policyreport
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .scope.kind
      name: Kind
      type: string
    - jsonPath: .scope.name
      name: Name
      type: string
    - jsonPath: .summary.pass
      name: Pass
      type: integer
    - jsonPath: .summary.fail
      name: Fail
      type: integer
    - jsonPath: .summary.warn
      name: Warn
      type: integer
    - jsonPath: .summary.error
      name: Error
      type: integer
    - jsonPath: .summary.skip
      name: Skip
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha2
    schema:
      openAPIV3Schema:
        description: "What policies say of the object in `scope`: their `results`, and a `summary` of them."
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterpolicyreports.wgpolicyk8s.io
spec:
  group: wgpolicyk8s.io
  names:
    kind: ClusterPolicyReport
    plural: clusterpolicyreports
    shortNames:
    - cpolr
    singular: clusterpolicyreport
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .scope.kind
      name: Kind
      type: string
    - jsonPath: .scope.name
      name: Name
      type: string
    - jsonPath: .summary.pass
      name: Pass
      type: integer
    - jsonPath: .summary.fail
      name: Fail
      type: integer
    - jsonPath: .summary.warn
      name: Warn
      type: integer
    - jsonPath: .summary.error
      name: Error
      type: integer
    - jsonPath: .summary.skip
      name: Skip
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha2
    schema:
      openAPIV3Schema:
        description: "What policies say of the object in `scope`: their `results`, and a `summary` of them."
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: reports.openreports.io
spec:
  group: openreports.io
  names:
    kind: Report
    plural: reports
    shortNames:
    - reps
    singular: report
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .scope.kind
      name: Kind
      type: string
    - jsonPath: .scope.name
      name: Name
      type: string
    - jsonPath: .summary.pass
      name: Pass
      type: integer
    - jsonPath: .summary.fail
      name: Fail
      type: integer
    - jsonPath: .summary.warn
      name: Warn
      type: integer
    - jsonPath: .summary.error
      name: Error
      type: integer
    - jsonPath: .summary.skip
      name: Skip
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "What policies say of the object in `scope`: their `results`, and a `summary` of them."
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterreports.openreports.io
spec:
  group: openreports.io
  names:
    kind: ClusterReport
    plural: clusterreports
    shortNames:
    - creps
    singular: clusterreport
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .scope.kind
      name: Kind
      type: string
    - jsonPath: .scope.name
      name: Name
      type: string
    - jsonPath: .summary.pass
      name: Pass
      type: integer
    - jsonPath: .summary.fail
      name: Fail
      type: integer
    - jsonPath: .summary.warn
      name: Warn
      type: integer
    - jsonPath: .summary.error
      name: Error
      type: integer
    - jsonPath: .summary.skip
      name: Skip
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: AGE
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: "What policies say of the object in `scope`: their `results`, and a `summary` of them."
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applications.argoproj.io
spec:
  group: argoproj.io
  names:
    kind: Application
    plural: applications
    shortNames:
    - app
    - apps
    singular: application
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.sync.status
      name: Sync Status
      priority: 0
      type: string
    - jsonPath: .status.health.status
      name: Health Status
      priority: 0
      type: string
    - jsonPath: .status.sync.revision
      name: Revision
      priority: 10
      type: string
    - jsonPath: .spec.project
      name: Project
      priority: 10
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          metadata:
            type: object
          operation:
            properties:
              info:
                items:
                  properties:
                    name:
                      type: string
                    value:
                      type: string
                  type: object
                type: array
              initiatedBy:
                properties:
                  automated:
                    type: boolean
                  username:
                    type: string
                type: object
              retry:
                properties:
                  backoff:
                    properties:
                      duration:
                        type: string
                      factor:
                        type: integer
                      maxDuration:
                        type: string
                    type: object
                  limit:
                    type: integer
                  refresh:
                    type: boolean
                type: object
              sync:
                properties:
                  autoHealAttemptsCount:
                    type: integer
                  dryRun:
                    type: boolean
                  manifests:
                    items:
                      type: string
                    type: array
                  prune:
                    type: boolean
                  resources:
                    items:
                      properties:
                        group:
                          type: string
                        kind:
                          type: string
                        name:
                          type: string
                        namespace:
                          type: string
                      type: object
                    type: array
                  revision:
                    type: string
                  revisions:
                    items:
                      type: string
                    type: array
                  source:
                    properties:
                      chart:
                        type: string
                      directory:
                        properties:
                          exclude:
                            type: string
                          include:
                            type: string
                          jsonnet:
                            properties:
                              extVars:
                                items:
                                  properties:
                                    code:
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  type: object
                                type: array
                              libs:
                                items:
                                  type: string
                                type: array
                              tlas:
                                items:
                                  properties:
                                    code:
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  type: object
                                type: array
                            type: object
                          recurse:
                            type: boolean
                        type: object
                      helm:
                        properties:
                          apiVersions:
                            items:
                              type: string
                            type: array
                          fileParameters:
                            items:
                              properties:
                                name:
                                  type: string
                                path:
                                  type: string
                              type: object
                            type: array
                          ignoreMissingValueFiles:
                            type: boolean
                          kubeVersion:
                            type: string
                          namespace:
                            type: string
                          parameters:
                            items:
                              properties:
                                forceString:
                                  type: boolean
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                          passCredentials:
                            type: boolean
                          releaseName:
                            type: string
                          skipCrds:
                            type: boolean
                          skipSchemaValidation:
                            type: boolean
                          skipTests:
                            type: boolean
                          valueFiles:
                            items:
                              type: string
                            type: array
                          values:
                            type: string
                          valuesObject:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          version:
                            type: string
                        type: object
                      kustomize:
                        properties:
                          apiVersions:
                            items:
                              type: string
                            type: array
                          commonAnnotations:
                            additionalProperties:
                              type: string
                            type: object
                          commonAnnotationsEnvsubst:
                            type: boolean
                          commonLabels:
                            additionalProperties:
                              type: string
                            type: object
                          components:
                            items:
                              type: string
                            type: array
                          forceCommonAnnotations:
                            type: boolean
                          forceCommonLabels:
                            type: boolean
                          ignoreMissingComponents:
                            type: boolean
                          images:
                            items:
                              type: string
                            type: array
                          kubeVersion:
                            type: string
                          labelIncludeTemplates:
                            type: boolean
                          labelWithoutSelector:
                            type: boolean
                          namePrefix:
                            type: string
                          nameSuffix:
                            type: string
                          namespace:
                            type: string
                          patches:
                            items:
                              properties:
                                options:
                                  additionalProperties:
                                    type: boolean
                                  type: object
                                patch:
                                  type: string
                                path:
                                  type: string
                                target:
                                  properties:
                                    annotationSelector:
                                      type: string
                                    group:
                                      type: string
                                    kind:
                                      type: string
                                    labelSelector:
                                      type: string
                                    name:
                                      type: string
                                    namespace:
                                      type: string
                                    version:
                                      type: string
                                  type: object
                              type: object
                            type: array
                          replicas:
                            items:
                              properties:
                                count:
                                  x-kubernetes-int-or-string: true
                                name:
                                  type: string
                              type: object
                            type: array
                          version:
                            type: string
                        type: object
                      name:
                        type: string
                      path:
                        type: string
                      plugin:
                        properties:
                          env:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                          name:
                            type: string
                          parameters:
                            items:
                              properties:
                                array:
                                  items:
                                    type: string
                                  type: array
                                map:
                                  additionalProperties:
                                    type: string
                                  type: object
                                name:
                                  type: string
                                string:
                                  type: string
                              type: object
                            type: array
                        type: object
                      ref:
                        type: string
                      repoURL:
                        type: string
                      targetRevision:
                        type: string
                    type: object
                  sources:
                    items:
                      properties:
                        chart:
                          type: string
                        directory:
                          properties:
                            exclude:
                              type: string
                            include:
                              type: string
                            jsonnet:
                              properties:
                                extVars:
                                  items:
                                    properties:
                                      code:
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    type: object
                                  type: array
                                libs:
                                  items:
                                    type: string
                                  type: array
                                tlas:
                                  items:
                                    properties:
                                      code:
                                        type: boolean
                                      name:
                                        type: string
                                      value:
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            recurse:
                              type: boolean
                          type: object
                        helm:
                          properties:
                            apiVersions:
                              items:
                                type: string
                              type: array
                            fileParameters:
                              items:
                                properties:
                                  name:
                                    type: string
                                  path:
                                    type: string
                                type: object
                              type: array
                            ignoreMissingValueFiles:
                              type: boolean
                            kubeVersion:
                              type: string
                            namespace:
                              type: string
                            parameters:
                              items:
                                properties:
                                  forceString:
                                    type: boolean
                                  name:
                                    type: string
                                  value:
                                    type: string
                                type: object
                              type: array
                            passCredentials:
                              type: boolean
                            releaseName:
                              type: string
                            skipCrds:
                              type: boolean
                            skipSchemaValidation:
                              type: boolean
                            skipTests:
                              type: boolean
                            valueFiles:
                              items:
                                type: string
                              type: array
                            values:
                              type: string
                            valuesObject:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            version:
                              type: string
                          type: object
                        kustomize:
                          properties:
                            apiVersions:
                              items:
                                type: string
                              type: array
                            commonAnnotations:
                              additionalProperties:
                                type: string
                              type: object
                            commonAnnotationsEnvsubst:
                              type: boolean
                            commonLabels:
                              additionalProperties:
                                type: string
                              type: object
                            components:
                              items:
                                type: string
                              type: array
                            forceCommonAnnotations:
                              type: boolean
                            forceCommonLabels:
                              type: boolean
                            ignoreMissingComponents:
                              type: boolean
                            images:
                              items:
                                type: string
                              type: array
                            kubeVersion:
                              type: string
                            labelIncludeTemplates:
                              type: boolean
                            labelWithoutSelector:
                              type: boolean
                            namePrefix:
                              type: string
                            nameSuffix:
                              type: string
                            namespace:
                              type: string
                            patches:
                              items:
                                properties:
                                  options:
                                    additionalProperties:
                                      type: boolean
                                    type: object
                                  patch:
                                    type: string
                                  path:
                                    type: string
                                  target:
                                    properties:
                                      annotationSelector:
                                        type: string
                                      group:
                                        type: string
                                      kind:
                                        type: string
                                      labelSelector:
                                        type: string
                                      name:
                                        type: string
                                      namespace:
                                        type: string
                                      version:
                                        type: string
                                    type: object
                                type: object
                              type: array
                            replicas:
                              items:
                                properties:
                                  count:
                                    x-kubernetes-int-or-string: true
                                  name:
                                    type: string
                                type: object
                              type: array
                            version:
                              type: string
                          type: object
                        name:
                          type: string
                        path:
                          type: string
                        plugin:
                          properties:
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                type: object
                              type: array
                            name:
                              type: string
                            parameters:
                              items:
                                properties:
                                  array:
                                    items:
                                      type: string
                                    type: array
                                  map:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  name:
                                    type: string
                                  string:
                                    type: string
                                type: object
                              type: array
                          type: object
                        ref:
                          type: string
                        repoURL:
                          type: string
                        targetRevision:
                          type: string
                      type: object
                    type: array
                  syncOptions:
                    items:
                      type: string
                    type: array
                  syncStrategy:
                    properties:
                      apply:
                        properties:
                          force:
                            type: boolean
                        type: object
                      hook:
                        properties:
                          force:
                            type: boolean
                        type: object
                    type: object
                type: object
            type: object
          spec:
            properties:
              destination:
                properties:
                  name:
                    type: string
                  namespace:
                    type: string
                  server:
                    type: string
                type: object
              ignoreDifferences:
                items:
                  properties:
                    group:
                      type: string
                    jqPathExpressions:
                      items:
                        type: string
                      type: array
                    jsonPointers:
                      items:
                        type: string
                      type: array
                    kind:
                      type: string
                    managedFieldsManagers:
                      items:
                        type: string
                      type: array
                    name:
                      type: string
                    namespace:
                      type: string
                  type: object
                type: array
              info:
                items:
                  properties:
                    name:
                      type: string
                    value:
                      type: string
                  type: object
                type: array
              project:
                type: string
              revisionHistoryLimit:
                type: integer
              source:
                properties:
                  chart:
                    type: string
                  directory:
                    properties:
                      exclude:
                        type: string
                      include:
                        type: string
                      jsonnet:
                        properties:
                          extVars:
                            items:
                              properties:
                                code:
                                  type: boolean
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                          libs:
                            items:
                              type: string
                            type: array
                          tlas:
                            items:
                              properties:
                                code:
                                  type: boolean
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                        type: object
                      recurse:
                        type: boolean
                    type: object
                  helm:
                    properties:
                      apiVersions:
                        items:
                          type: string
                        type: array
                      fileParameters:
                        items:
                          properties:
                            name:
                              type: string
                            path:
                              type: string
                          type: object
                        type: array
                      ignoreMissingValueFiles:
                        type: boolean
                      kubeVersion:
                        type: string
                      namespace:
                        type: string
                      parameters:
                        items:
                          properties:
                            forceString:
                              type: boolean
                            name:
                              type: string
                            value:
                              type: string
                          type: object
                        type: array
                      passCredentials:
                        type: boolean
                      releaseName:
                        type: string
                      skipCrds:
                        type: boolean
                      skipSchemaValidation:
                        type: boolean
                      skipTests:
                        type: boolean
                      valueFiles:
                        items:
                          type: string
                        type: array
                      values:
                        type: string
                      valuesObject:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      version:
                        type: string
                    type: object
                  kustomize:
                    properties:
                      apiVersions:
                        items:
                          type: string
                        type: array
                      commonAnnotations:
                        additionalProperties:
                          type: string
                        type: object
                      commonAnnotationsEnvsubst:
                        type: boolean
                      commonLabels:
                        additionalProperties:
                          type: string
                        type: object
                      components:
                        items:
                          type: string
                        type: array
                      forceCommonAnnotations:
                        type: boolean
                      forceCommonLabels:
                        type: boolean
                      ignoreMissingComponents:
                        type: boolean
                      images:
                        items:
                          type: string
                        type: array
                      kubeVersion:
                        type: string
                      labelIncludeTemplates:
                        type: boolean
                      labelWithoutSelector:
                        type: boolean
                      namePrefix:
                        type: string
                      nameSuffix:
                        type: string
                      namespace:
                        type: string
                      patches:
                        items:
                          properties:
                            options:
                              additionalProperties:
                                type: boolean
                              type: object
                            patch:
                              type: string
                            path:
                              type: string
                            target:
                              properties:
                                annotationSelector:
                                  type: string
                                group:
                                  type: string
                                kind:
                                  type: string
                                labelSelector:
                                  type: string
                                name:
                                  type: string
                                namespace:
                                  type: string
                                version:
                                  type: string
                              type: object
                          type: object
                        type: array
                      replicas:
                        items:
                          properties:
                            count:
                              x-kubernetes-int-or-string: true
                            name:
                              type: string
                          type: object
                        type: array
                      version:
                        type: string
                    type: object
                  name:
                    type: string
                  path:
                    type: string
                  plugin:
                    properties:
                      env:
                        items:
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                          type: object
                        type: array
                      name:
                        type: string
                      parameters:
                        items:
                          properties:
                            array:
                              items:
                                type: string
                              type: array
                            map:
                              additionalProperties:
                                type: string
                              type: object
                            name:
                              type: string
                            string:
                              type: string
                          type: object
                        type: array
                    type: object
                  ref:
                    type: string
                  repoURL:
                    type: string
                  targetRevision:
                    type: string
                type: object
              sourceHydrator:
                properties:
                  drySource:
                    properties:
                      directory:
                        properties:
                          exclude:
                            type: string
                          include:
                            type: string
                          jsonnet:
                            properties:
                              extVars:
                                items:
                                  properties:
                                    code:
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  type: object
                                type: array
                              libs:
                                items:
                                  type: string
                                type: array
                              tlas:
                                items:
                                  properties:
                                    code:
                                      type: boolean
                                    name:
                                      type: string
                                    value:
                                      type: string
                                  type: object
                                type: array
                            type: object
                          recurse:
                            type: boolean
                        type: object
                      helm:
                        properties:
                          apiVersions:
                            items:
                              type: string
                            type: array
                          fileParameters:
                            items:
                              properties:
                                name:
                                  type: string
                                path:
                                  type: string
                              type: object
                            type: array
                          ignoreMissingValueFiles:
                            type: boolean
                          kubeVersion:
                            type: string
                          namespace:
                            type: string
                          parameters:
                            items:
                              properties:
                                forceString:
                                  type: boolean
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                          passCredentials:
                            type: boolean
                          releaseName:
                            type: string
                          skipCrds:
                            type: boolean
                          skipSchemaValidation:
                            type: boolean
                          skipTests:
                            type: boolean
                          valueFiles:
                            items:
                              type: string
                            type: array
                          values:
                            type: string
                          valuesObject:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          version:
                            type: string
                        type: object
                      kustomize:
                        properties:
                          apiVersions:
                            items:
                              type: string
                            type: array
                          commonAnnotations:
                            additionalProperties:
                              type: string
                            type: object
                          commonAnnotationsEnvsubst:
                            type: boolean
                          commonLabels:
                            additionalProperties:
                              type: string
                            type: object
                          components:
                            items:
                              type: string
                            type: array
                          forceCommonAnnotations:
                            type: boolean
                          forceCommonLabels:
                            type: boolean
                          ignoreMissingComponents:
                            type: boolean
                          images:
                            items:
                              type: string
                            type: array
                          kubeVersion:
                            type: string
                          labelIncludeTemplates:
                            type: boolean
                          labelWithoutSelector:
                            type: boolean
                          namePrefix:
                            type: string
                          nameSuffix:
                            type: string
                          namespace:
                            type: string
                          patches:
                            items:
                              properties:
                                options:
                                  additionalProperties:
                                    type: boolean
                                  type: object
                                patch:
                                  type: string
                                path:
                                  type: string
                                target:
                                  properties:
                                    annotationSelector:
                                      type: string
                                    group:
                                      type: string
                                    kind:
                                      type: string
                                    labelSelector:
                                      type: string
                                    name:
                                      type: string
                                    namespace:
                                      type: string
                                    version:
                                      type: string
                                  type: object
                              type: object
                            type: array
                          replicas:
                            items:
                              properties:
                                count:
                                  x-kubernetes-int-or-string: true
                                name:
                                  type: string
                              type: object
                            type: array
                          version:
                            type: string
                        type: object
                      path:
                        type: string
                      plugin:
                        properties:
                          env:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                              type: object
                            type: array
                          name:
                            type: string
                          parameters:
                            items:
                              properties:
                                array:
                                  items:
                                    type: string
                                  type: array
                                map:
                                  additionalProperties:
                                    type: string
                                  type: object
                                name:
                                  type: string
                                string:
                                  type: string
                              type: object
                            type: array
                        type: object
                      repoURL:
                        type: string
                      targetRevision:
                        type: string
                    type: object
                  hydrateTo:
                    properties:
                      targetBranch:
                        type: string
                    type: object
                  syncSource:
                    properties:
                      path:
                        type: string
                      targetBranch:
                        type: string
                    type: object
                type: object
              sources:
                items:
                  properties:
                    chart:
                      type: string
                    directory:
                      properties:
                        exclude:
                          type: string
                        include:
                          type: string
                        jsonnet:
                          properties:
                            extVars:
                              items:
                                properties:
                                  code:
                                    type: boolean
                                  name:
                                    type: string
                                  value:
                                    type: string
                                type: object
                              type: array
                            libs:
                              items:
                                type: string
                              type: array
                            tlas:
                              items:
                                properties:
                                  code:
                                    type: boolean
                                  name:
                                    type: string
                                  value:
                                    type: string
                                type: object
                              type: array
                          type: object
                        recurse:
                          type: boolean
                      type: object
                    helm:
                      properties:
                        apiVersions:
                          items:
                            type: string
                          type: array
                        fileParameters:
                          items:
                            properties:
                              name:
                                type: string
                              path:
                                type: string
                            type: object
                          type: array
                        ignoreMissingValueFiles:
                          type: boolean
                        kubeVersion:
                          type: string
                        namespace:
                          type: string
                        parameters:
                          items:
                            properties:
                              forceString:
                                type: boolean
                              name:
                                type: string
                              value:
                                type: string
                            type: object
                          type: array
                        passCredentials:
                          type: boolean
                        releaseName:
                          type: string
                        skipCrds:
                          type: boolean
                        skipSchemaValidation:
                          type: boolean
                        skipTests:
                          type: boolean
                        valueFiles:
                          items:
                            type: string
                          type: array
                        values:
                          type: string
                        valuesObject:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        version:
                          type: string
                      type: object
                    kustomize:
                      properties:
                        apiVersions:
                          items:
                            type: string
                          type: array
                        commonAnnotations:
                          additionalProperties:
                            type: string
                          type: object
                        commonAnnotationsEnvsubst:
                          type: boolean
                        commonLabels:
                          additionalProperties:
                            type: string
                          type: object
                        components:
                          items:
                            type: string
                          type: array
                        forceCommonAnnotations:
                          type: boolean
                        forceCommonLabels:
                          type: boolean
                        ignoreMissingComponents:
                          type: boolean
                        images:
                          items:
                            type: string
                          type: array
                        kubeVersion:
                          type: string
                        labelIncludeTemplates:
                          type: boolean
                        labelWithoutSelector:
                          type: boolean
                        namePrefix:
                          type: string
                        nameSuffix:
                          type: string
                        namespace:
                          type: string
                        patches:
                          items:
                            properties:
                              options:
                                additionalProperties:
                                  type: boolean
                                type: object
                              patch:
                                type: string
                              path:
                                type: string
                              target:
                                properties:
                                  annotationSelector:
                                    type: string
                                  group:
                                    type: string
                                  kind:
                                    type: string
                                  labelSelector:
                                    type: string
                                  name:
                                    type: string
                                  namespace:
                                    type: string
                                  version:
                                    type: string
                                type: object
                            type: object
                          type: array
                        replicas:
                          items:
                            properties:
                              count:
                                x-kubernetes-int-or-string: true
                              name:
                                type: string
                            type: object
                          type: array
                        version:
                          type: string
                      type: object
                    name:
                      type: string
                    path:
                      type: string
                    plugin:
                      properties:
                        env:
                          items:
                            properties:
                              name:
                                type: string
                              value:
                                type: string
                            type: object
                          type: array
                        name:
                          type: string
                        parameters:
                          items:
                            properties:
                              array:
                                items:
                                  type: string
                                type: array
                              map:
                                additionalProperties:
                                  type: string
                                type: object
                              name:
                                type: string
                              string:
                                type: string
                            type: object
                          type: array
                      type: object
                    ref:
                      type: string
                    repoURL:
                      type: string
                    targetRevision:
                      type: string
                  type: object
                type: array
              syncPolicy:
                properties:
                  automated:
                    properties:
                      allowEmpty:
                        type: boolean
                      enabled:
                        type: boolean
                      prune:
                        type: boolean
                      selfHeal:
                        type: boolean
                    type: object
                  managedNamespaceMetadata:
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                    type: object
                  retry:
                    properties:
                      backoff:
                        properties:
                          duration:
                            type: string
                          factor:
                            type: integer
                          maxDuration:
                            type: string
                        type: object
                      limit:
                        type: integer
                      refresh:
                        type: boolean
                    type: object
                  syncOptions:
                    items:
                      type: string
                    type: array
                type: object
            type: object
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: appprojects.argoproj.io
spec:
  group: argoproj.io
  names:
    kind: AppProject
    plural: appprojects
    shortNames:
    - appproj
    - appprojs
    singular: appproject
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          metadata:
            type: object
          spec:
            properties:
              clusterResourceBlacklist:
                items:
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                  type: object
                type: array
              clusterResourceWhitelist:
                items:
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                  type: object
                type: array
              description:
                type: string
              destinationServiceAccounts:
                items:
                  properties:
                    defaultServiceAccount:
                      type: string
                    namespace:
                      type: string
                    server:
                      type: string
                  type: object
                type: array
              destinations:
                items:
                  properties:
                    name:
                      type: string
                    namespace:
                      type: string
                    server:
                      type: string
                  type: object
                type: array
              namespaceResourceBlacklist:
                items:
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                  type: object
                type: array
              namespaceResourceWhitelist:
                items:
                  properties:
                    group:
                      type: string
                    kind:
                      type: string
                  type: object
                type: array
              orphanedResources:
                properties:
                  ignore:
                    items:
                      properties:
                        group:
                          type: string
                        kind:
                          type: string
                        name:
                          type: string
                      type: object
                    type: array
                  warn:
                    type: boolean
                type: object
              permitOnlyProjectScopedClusters:
                type: boolean
              roles:
                items:
                  properties:
                    description:
                      type: string
                    groups:
                      items:
                        type: string
                      type: array
                    jwtTokens:
                      items:
                        properties:
                          exp:
                            type: integer
                          iat:
                            type: integer
                          id:
                            type: string
                        type: object
                      type: array
                    name:
                      type: string
                    policies:
                      items:
                        type: string
                      type: array
                  type: object
                type: array
              signatureKeys:
                items:
                  properties:
                    keyID:
                      type: string
                  type: object
                type: array
              sourceNamespaces:
                items:
                  type: string
                type: array
              sourceRepos:
                items:
                  type: string
                type: array
              syncWindows:
                items:
                  properties:
                    andOperator:
                      type: boolean
                    applications:
                      items:
                        type: string
                      type: array
                    clusters:
                      items:
                        type: string
                      type: array
                    description:
                      type: string
                    duration:
                      type: string
                    kind:
                      type: string
                    manualSync:
                      type: boolean
                    namespaces:
                      items:
                        type: string
                      type: array
                    schedule:
                      type: string
                    timeZone:
                      type: string
                  type: object
                type: array
            type: object
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
        required:
        - spec
        type: object
    served: true
    storage: true
