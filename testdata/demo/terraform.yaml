apiVersion: infra.argocd.io/v1alpha1
kind: Terraform
metadata:
  name: network
spec:
  source:
    git: # `make demo` puts this folder in its place, with --source.
      url: https://git.example.com/platform/network.git
  approvePlan: auto
  vars:
    - name: zones
      value: [a, b]
  writeOutputsToSecret:
    name: network-outputs
    outputs:
      - db_host:DB_HOST
      - db_port:DB_PORT
      - db_password:DB_PASSWORD
      - subnets
