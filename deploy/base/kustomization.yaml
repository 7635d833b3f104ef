# What both installs share. It is not an install by itself.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../crd
  - namespace.yaml
  - clusterrole.yaml
  - hook.yaml
configurations:
  - image-fields.yaml
