{{- if not .Values.database.secret.name }}
{{- if gt (int .Values.replicas) 1 }}
{{- fail "replicas above 1 need PostgreSQL: set database.secret.name" }}
{{- end }}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "tidemark.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  serviceName: {{ include "tidemark.name" . }}
  # With OrderedReady, a pod that cannot start would block the upgrade that mends it.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "tidemark.selectorLabels" . | nindent 6 }}
  template: {{- include "tidemark.pod" . | nindent 4 }}
  {{- if not .Values.persistence.existingClaim }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- if kindIs "string" .Values.persistence.storageClass }}
        storageClassName: {{ quote .Values.persistence.storageClass }}
        {{- end }}
        resources:
          requests: {storage: {{ quote .Values.persistence.size }}}
  {{- end }}
{{- end }}
