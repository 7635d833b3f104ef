# No provider block: a module that has one can't be called with count, for_each or depends_on.
terraform {
  required_version = ">= 1.9" # Validations refer to other variables.

  required_providers {
    kubectl = {
      source  = "alekc/kubectl"
      version = "~> 2.0"
    }
  }
}
