apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: terrahook
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: terrahook}
subjects: # As in Metacontroller's own manifests.
  - {kind: ServiceAccount, name: metacontroller, namespace: metacontroller}
