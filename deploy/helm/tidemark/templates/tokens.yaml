{{- $name := printf "%s-tokens" (include "tidemark.name" .) }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace $name).data | default dict }}
{{- $data := dict }}
{{- range $key, $token := include "tidemark.tokens" . | fromYaml }}
{{- if not $token.secret }}
{{- $_ := set $data $key (get $kept $key | default (randAlphaNum 43 | b64enc)) }}
{{- end }}
{{- end }}
{{- with $data }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "tidemark.labels" $ | nindent 4 }}
data: {{- toYaml . | nindent 2 }}
{{- end }}
