variable "name" {
  description = "The Application's name, which is also that of its Helm release."
  type        = string
  nullable    = false

  validation {
    condition     = length(var.name) <= 253 && can(regex("^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$", var.name))
    error_message = "name must be a Kubernetes name: at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end."
  }
}

variable "namespace" {
  description = "The namespace of the Application itself: one that Argo CD watches."
  type        = string
  default     = "argocd"
  nullable    = false

  validation {
    condition     = can(regex("^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$", var.namespace))
    error_message = "namespace must be at most 63 lower-case letters, digits and '-', with a letter or digit at each end."
  }
}

variable "project" {
  description = "The Argo CD project."
  type        = string
  default     = "default"
  nullable    = false

  validation {
    condition     = can(regex("^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$", var.project))
    error_message = "project must be the name of an AppProject, such as \"default\"."
  }
}

variable "labels" {
  description = "The Application's labels."
  type        = map(string)
  default     = {}
  nullable    = false

  validation {
    condition     = alltrue([for value in values(var.labels) : can(regex("^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$", value))])
    error_message = "A label's value must be at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end. Put other text in annotations."
  }
}

variable "annotations" {
  description = "The Application's annotations."
  type        = map(string)
  default     = {}
  nullable    = false

  validation {
    condition     = alltrue([for value in values(var.annotations) : value != null])
    error_message = "An annotation's value must not be null: leave its key out."
  }
}

variable "destination" {
  description = "The namespace to deploy to, and the cluster, by server or by name. With neither, it is Argo CD's own."
  type = object({
    namespace        = string
    server           = optional(string)
    name             = optional(string)
    create_namespace = optional(bool, false)
  })
  nullable = false

  validation {
    condition     = can(regex("^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$", var.destination.namespace))
    error_message = "destination.namespace must be at most 63 lower-case letters, digits and '-', with a letter or digit at each end."
  }

  validation {
    condition     = var.destination.server == null || var.destination.name == null
    error_message = "destination names its cluster twice: keep either server or name."
  }
}

variable "additional_yaml_manifests" {
  description = "Objects to apply before the Application, such as its project or its repository's Secret. Each value is one YAML document."
  type        = map(string)
  default     = {}
  nullable    = false
  sensitive   = true

  validation {
    condition = alltrue([
      for text in values(var.additional_yaml_manifests) :
      can([yamldecode(text).apiVersion, yamldecode(text).kind, yamldecode(text).metadata.name])
    ])
    error_message = "Each of additional_yaml_manifests must be one YAML document with apiVersion, kind and metadata.name. Give each object a key of its own."
  }
}
