# A stack that calls the module several times, with a secret that is not known until the apply.
terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
}

resource "terraform_data" "database" {
  input = "correct horse"
}

module "application" {
  source   = "../.."
  for_each = toset(["api", "web"])

  name               = each.key
  repo_url           = "https://charts.example.com"
  chart              = each.key
  revision           = "1.0.0"
  destination        = { namespace = "shop" }
  wait_until_healthy = true
  helm_values_object = { password = sensitive(terraform_data.database.output) }
  additional_sources = {
    extra = yamlencode({ repoURL = "https://git.example.com/shop.git", targetRevision = terraform_data.database.id })
  }
  additional_yaml_manifests = {
    login = yamlencode({
      apiVersion = "v1"
      kind       = "Secret"
      metadata   = { name = each.key, namespace = "shop" }
      stringData = { password = sensitive(terraform_data.database.output) }
    })
  }
}

output "names" {
  value = join(",", [for application in module.application : application.name])
}
