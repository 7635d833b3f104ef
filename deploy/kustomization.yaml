apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crd/infra.argocd.io_terraforms.yaml
  - namespace.yaml
  - rbac.yaml
  - deployment.yaml
  - compositecontroller.yaml
configurations:
  - image-fields.yaml
