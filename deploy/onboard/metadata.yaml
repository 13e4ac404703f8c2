# Optional: lets the account of events.yaml look up owners and labels. Tidemark asks for metadata
# only, but RBAC cannot say so: these rights also show whole objects, such as a Pod's variables.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidemark-reader-metadata
rules:
  - apiGroups: [""]
    resources: [namespaces, nodes, persistentvolumeclaims, pods, services]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tidemark-reader-metadata
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tidemark-reader-metadata
subjects:
  - kind: ServiceAccount
    name: tidemark-reader
    namespace: tidemark-reader
