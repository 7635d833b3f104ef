# A user who reviews and operates Terraform objects, and may not read Secrets.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reviewer}
rules:
  - {apiGroups: [infra.argocd.io], resources: [terraforms], verbs: [get, list, patch]}
  - {apiGroups: [""], resources: [configmaps, pods, pods/log], verbs: [get, list]}
  - {apiGroups: [apps, batch, external-secrets.io], resources: ["*"], verbs: [get, list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reviewer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reviewer}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: reviewer}]
