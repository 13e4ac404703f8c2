apiVersion: v1
kind: ConfigMap
metadata: {{- include "tidemark.metadata" . | nindent 2 }}
data:
  tidemark.yaml: | {{- include "tidemark.config" . | nindent 4 }}
