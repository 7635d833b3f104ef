{{- /* Metacontroller's rights. The hook has no token. */}}
{{- $name := .Values.name }}
{{- $account := dict "name" $name "namespace" .Release.Namespace }}
{{- if .Values.metacontroller.existing }}
{{- $account = .Values.metacontroller.serviceAccount | default dict | mergeOverwrite (dict "name" "metacontroller" "namespace" "metacontroller") }}
{{- end }}
{{- $_ := set $account "kind" "ServiceAccount" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "terrahook.releaseLabels" . | nindent 4 }}
rules:
  # Parents.
  - apiGroups: [infra.argocd.io]
    resources: [terraforms]
    verbs: [get, list, watch, update]
  - apiGroups: [infra.argocd.io]
    resources: [terraforms/status, terraforms/finalizers]
    verbs: [update]
  # Children.
  - apiGroups: [""]
    resources: [secrets, pods]
    verbs: [get, list, watch, create, update, patch, delete]
  # Objects that the hook may ask to see.
  - apiGroups: [""]
    resources: [configmaps, namespaces, serviceaccounts, resourcequotas]
    verbs: [list, watch]
  # What Metacontroller needs in order to start, and to report a failed sync.
  - apiGroups: [metacontroller.k8s.io]
    resources: [compositecontrollers, decoratorcontrollers, controllerrevisions]
    verbs: [list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "terrahook.releaseLabels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $name }}}
subjects:
  - {{ toJson $account }}
{{- if not .Values.metacontroller.existing }}
{{- $election := print $name "-leader-election" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "terrahook.metadata" (list . $name) | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "terrahook.metadata" (list . $election) | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "terrahook.metadata" (list . $election) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ quote $election }}}
subjects:
  - {{ toJson $account }}
{{- end }}
