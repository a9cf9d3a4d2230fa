{{- if .Values.certManager.enabled }}
{{- if not .Values.certManager.issuerRef }}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: kubehold-self-signed
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kubehold.labels" . | nindent 4 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: kubehold-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kubehold.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: kubehold-ca
  secretName: kubehold-ca
  duration: 87600h
  privateKey:
    algorithm: ECDSA
    # A renewed CA keeps its key, so that certificates signed before and after both verify.
    rotationPolicy: Never
  issuerRef:
    name: kubehold-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: kubehold-ca
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kubehold.labels" . | nindent 4 }}
spec:
  ca:
    secretName: kubehold-ca
---
{{- end }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: kubehold-serving
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kubehold.labels" . | nindent 4 }}
spec:
  secretName: kubehold-serving
  dnsNames:
    - kubehold.{{ .Release.Namespace }}.svc
  privateKey:
    algorithm: ECDSA
  issuerRef:
    {{- .Values.certManager.issuerRef | default (dict "name" "kubehold-ca") | toYaml | nindent 4 }}
{{- end }}
