{{- $server := .Values.server }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "tidemark.metadata" . | nindent 2 }}
spec:
  # Counts stay exact while an update runs two agents at once.
  replicas: 1
  # An agent that the server refuses exits, which must fail the rollout and keep the old one.
  minReadySeconds: 10
  selector:
    matchLabels: {{- include "tidemark.selectorLabels" . | nindent 6 }}
  template:
    metadata: {{- include "tidemark.podMetadata" (list . (include "tidemark.config" .)) | nindent 6 }}
    spec:
      {{- include "tidemark.podSettings" . | nindent 6 }}
      containers:
        # It has no port and so no probes: the server shows a silent agent as a failing cluster.
        - name: agent
          {{- include "tidemark.containerSettings" . | nindent 10 }}
          args: [agent]
          env:
            - {name: TIDEMARK_CONFIG, value: /etc/tidemark/config/tidemark.yaml}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          volumeMounts:
            - {name: config, mountPath: /etc/tidemark/config, readOnly: true}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          projected:
            defaultMode: 0440
            sources:
              - configMap: {name: {{ include "tidemark.name" . }}}
              - secret:
                  name: {{ required "server.tokenSecret.name is needed: a Secret with an ingest token" $server.tokenSecret.name | quote }}
                  items: [{key: {{ quote $server.tokenSecret.key }}, path: token}]
              {{- if $server.caSecret.name }}
              - secret:
                  name: {{ quote $server.caSecret.name }}
                  items: [{key: {{ quote $server.caSecret.key }}, path: ca.crt}]
              {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
