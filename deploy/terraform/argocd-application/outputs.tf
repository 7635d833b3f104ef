output "name" {
  description = "The Application's name."
  value       = var.name
  depends_on  = [kubectl_manifest.application]
}

output "namespace" {
  description = "The namespace of the Application itself."
  value       = var.namespace
  depends_on  = [kubectl_manifest.application]
}

output "destination_namespace" {
  description = "The namespace that it deploys to."
  value       = var.destination.namespace
  depends_on  = [kubectl_manifest.application]
}

output "uid" {
  description = "The Application's UID, as an owner reference needs it."
  value       = kubectl_manifest.application.uid
}
