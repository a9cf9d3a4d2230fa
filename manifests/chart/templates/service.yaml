apiVersion: v1
kind: Service
metadata:
  name: kubehold
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kubehold.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "kubehold.selector" "webhook" | nindent 4 }}
  ports:
    - name: https
      port: 443
      targetPort: https
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kubehold
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "kubehold.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "kubehold.selector" "webhook" | nindent 6 }}
