# An account with which a Tidemark server elsewhere watches this cluster's Events.
apiVersion: v1
kind: Namespace
metadata:
  name: tidemark-reader
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tidemark-reader
  namespace: tidemark-reader
automountServiceAccountToken: false
---
# Kubernetes fills in a token that lasts until this Secret is deleted.
apiVersion: v1
kind: Secret
metadata:
  name: tidemark-reader
  namespace: tidemark-reader
  annotations:
    kubernetes.io/service-account.name: tidemark-reader
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidemark-reader-events
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
  # The uid of kube-system tells this cluster from a rebuilt one.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tidemark-reader-events
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tidemark-reader-events
subjects:
  - kind: ServiceAccount
    name: tidemark-reader
    namespace: tidemark-reader
