{{- if gt (int .Values.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "tidemark.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  # While PostgreSQL is down no replica is ready, which must not hold up the draining of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "tidemark.selectorLabels" . | nindent 6 }}
{{- end }}
