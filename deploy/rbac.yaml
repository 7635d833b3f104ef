# Metacontroller's rights. The hook has no token.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: terrahook
  namespace: terrahook
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: terrahook
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: terrahook}
subjects:
  - {kind: ServiceAccount, name: terrahook, namespace: terrahook}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: terrahook-leader-election
  namespace: terrahook
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: terrahook-leader-election
  namespace: terrahook
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: terrahook-leader-election}
subjects:
  - {kind: ServiceAccount, name: terrahook, namespace: terrahook}
