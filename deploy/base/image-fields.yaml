# Lets an overlay's `images:` reach the runner's image, which no container of ours names.
images:
  - kind: Deployment
    path: spec/template/metadata/annotations/infra.argocd.io\/runner-image
