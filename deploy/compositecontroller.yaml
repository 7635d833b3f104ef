apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: terrahook
  labels:
    app.kubernetes.io/name: terrahook # Our Metacontroller selects on this.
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
  hooks:
    sync:
      version: v2
      webhook: {url: "http://127.0.0.1:8080/sync"}
    finalize:
      version: v2
      webhook: {url: "http://127.0.0.1:8080/finalize"}
    customize:
      version: v2
      webhook: {url: "http://127.0.0.1:8080/customize"}
