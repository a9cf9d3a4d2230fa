{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: kubehold
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kubehold.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: kubehold
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: 8443
      from:
        {{- range .Values.networkPolicy.apiServerCIDRs }}
        - ipBlock:
            cidr: {{ quote . }}
        {{- end }}
    - ports:
        - port: 8080
      {{- with .Values.networkPolicy.opsFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
