{{- /* On PostgreSQL, replicas hold nothing of their own and need no stable names. */}}
{{- if .Values.database.secret.name }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "tidemark.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "tidemark.selectorLabels" . | nindent 6 }}
  template: {{- include "tidemark.pod" . | nindent 4 }}
{{- end }}
