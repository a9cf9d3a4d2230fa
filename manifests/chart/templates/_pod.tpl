{{- /* Names are fixed, not derived from the release: a cluster has one Kubehold, and it finds its own objects by name. */}}

{{- define "kubehold.labels" -}}
app.kubernetes.io/name: kubehold
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{- /* Takes a component: webhook, controller or uninstall. */}}
{{- define "kubehold.selector" -}}
app.kubernetes.io/name: kubehold
app.kubernetes.io/component: {{ . }}
{{- end }}

{{- /* Takes (list $ component). */}}
{{- define "kubehold.podMetadata" -}}
{{- $values := (first .).Values -}}
labels:
  {{- merge (include "kubehold.selector" (last .) | fromYaml) $values.podLabels | toYaml | nindent 2 }}
{{- with $values.podAnnotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "kubehold.podSpec" -}}
serviceAccountName: kubehold
# The Service would otherwise set KUBEHOLD_PORT=tcp://..., which is also the variable for --port.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  {{- with .Values.runAsUser }}
  runAsUser: {{ int64 . }}
  {{- end }}
  seccompProfile:
    type: RuntimeDefault
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- range $field := list "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
{{- with get $.Values $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "kubehold.container" -}}
name: kubehold
{{- with .Values.image }}
{{- if .digest }}
image: {{ printf "%s@%s" .repository .digest | quote }}
{{- else }}
image: {{ printf "%s:%s" .repository (.tag | default $.Chart.AppVersion) | quote }}
{{- end }}
imagePullPolicy: {{ .pullPolicy }}
{{- end }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- with .Values.resources }}
resources:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
