apiVersion: v2
name: terrahook
description: Runs Terraform and OpenTofu from Kubernetes objects, and writes their outputs to Secrets
type: application
version: 0.1.0
