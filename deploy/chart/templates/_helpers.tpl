{{/* kubectl tf doctor finds the Deployment by this label, whatever the release is called. */}}
{{- define "terrahook.podLabels" -}}
app.kubernetes.io/name: terrahook
{{- end }}

{{- define "terrahook.releaseLabels" -}}
app.kubernetes.io/managed-by: {{ .Release.Service | quote }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | quote }}
{{- end }}

{{/* The metadata of an object in the release's namespace. Takes the root and a name. */}}
{{- define "terrahook.metadata" -}}
{{- $root := index . 0 -}}
name: {{ index . 1 | quote }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "terrahook.releaseLabels" $root | nindent 2 }}
{{- end }}

{{- define "terrahook.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{- define "terrahook.pullSecrets" -}}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
