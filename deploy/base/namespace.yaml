apiVersion: v1
kind: Namespace
metadata:
  name: terrahook
  labels:
    pod-security.kubernetes.io/enforce: restricted
