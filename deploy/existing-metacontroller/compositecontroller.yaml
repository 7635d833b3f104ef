apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: terrahook
  labels:
    app.kubernetes.io/name: terrahook
spec:
  generateSelector: true
  parentResource:
    apiVersion: infra.argocd.io/v1alpha1
    resource: terraforms
  childResources:
    - apiVersion: v1
      resource: secrets
      updateStrategy: {method: InPlace}
    - apiVersion: v1
      resource: pods
      updateStrategy: {method: OnDelete} # Replacing a Pod would interrupt its Terraform.
  # Metacontroller reads these Secrets only when it starts and when this spec changes.
  endpointConfigs:
    - host: terrahook.terrahook.svc
      caBundle:
        secretRef: {namespace: terrahook, name: terrahook-ca, key: ca.crt}
      authorization:
        secretRef: {namespace: terrahook, name: terrahook-token, key: token}
  hooks:
    sync:
      version: v2
      webhook: {url: "https://terrahook.terrahook.svc/sync"}
    finalize:
      version: v2
      webhook: {url: "https://terrahook.terrahook.svc/finalize"}
    customize:
      version: v2
      webhook: {url: "https://terrahook.terrahook.svc/customize"}
