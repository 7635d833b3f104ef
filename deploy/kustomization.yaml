apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - base
  - rbac.yaml
  - compositecontroller.yaml
patches:
  - path: deployment.yaml
