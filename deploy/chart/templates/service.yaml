{{- if .Values.metacontroller.existing }}
apiVersion: v1
kind: Service
metadata:
  {{- include "terrahook.metadata" (list . .Values.name) | nindent 2 }}
    {{- include "terrahook.podLabels" . | nindent 4 }}
spec:
  selector:
    {{- include "terrahook.podLabels" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: hooks}
{{- end }}
