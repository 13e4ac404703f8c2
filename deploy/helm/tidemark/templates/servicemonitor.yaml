{{- with .Values.serviceMonitor }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "tidemark.name" $ }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- merge (include "tidemark.labels" $ | fromYaml) .labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "tidemark.selectorLabels" $ | nindent 6 }}
  endpoints:
    - port: http
      scheme: {{ empty $.Values.tls.secretName | ternary "http" "https" }}
      interval: {{ .interval }}
      # Keeps each Event's namespace from being replaced by the pod's.
      honorLabels: true
      authorization:
        credentials: {{- include "tidemark.tokenSource" (list $ "prometheus") | nindent 10 }}
      {{- with .tlsConfig }}
      tlsConfig: {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
{{- end }}
