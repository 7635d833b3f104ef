variable "cascade_delete" {
  description = "Whether deleting the Application deletes what it deployed."
  type        = bool
  default     = true
  nullable    = false
}

variable "automated_prune" {
  description = "Whether a sync deletes what the source no longer has."
  type        = bool
  default     = true
  nullable    = false
}

variable "automated_self_heal" {
  description = "Whether Argo CD undoes changes that are made in the cluster."
  type        = bool
  default     = true
  nullable    = false
}

variable "automated_allow_empty" {
  description = "Whether a sync may prune every resource."
  type        = bool
  default     = false
  nullable    = false
}

variable "prune_propagation_policy" {
  description = "How a pruned resource's dependants are deleted: foreground, background or orphan."
  type        = string
  default     = "foreground"
  nullable    = false

  validation {
    condition     = contains(["foreground", "background", "orphan"], var.prune_propagation_policy)
    error_message = "prune_propagation_policy must be \"foreground\", \"background\" or \"orphan\"."
  }
}

variable "server_side_apply" {
  description = "Whether Argo CD syncs with server-side apply."
  type        = bool
  default     = false
  nullable    = false
}

variable "replace" {
  description = "Whether Argo CD replaces resources instead of applying them."
  type        = bool
  default     = false
  nullable    = false
}

variable "fail_on_shared_resource" {
  description = "Whether a sync fails on a resource that another Application has."
  type        = bool
  default     = false
  nullable    = false
}

variable "apply_out_of_sync_only" {
  description = "Whether a sync leaves out resources that are in sync."
  type        = bool
  default     = false
  nullable    = false
}

variable "retry_limit" {
  description = "How often a failed sync is tried again. -1 sets no limit."
  type        = number
  default     = 5
  nullable    = false

  validation {
    condition     = var.retry_limit >= -1 && floor(var.retry_limit) == var.retry_limit
    error_message = "retry_limit must be a whole number: 0 for no retries, or -1 for no limit."
  }
}

variable "retry_refresh" {
  description = "Whether a retry takes the newest revision, which may hold the fix. It needs Argo CD 3.2."
  type        = bool
  default     = false
  nullable    = false
}

variable "retry_backoff_duration" {
  description = "The wait before the first retry."
  type        = string
  default     = "5s"
  nullable    = false

  validation {
    condition     = can(regex("^([0-9]+|([0-9]+(\\.[0-9]+)?(ms|s|m|h))+)$", var.retry_backoff_duration))
    error_message = "retry_backoff_duration must be a number of seconds, or a duration such as \"30s\" or \"1h30m\"."
  }
}

variable "retry_backoff_factor" {
  description = "What each wait is multiplied by for the next."
  type        = number
  default     = 2
  nullable    = false

  validation {
    condition     = var.retry_backoff_factor >= 1 && floor(var.retry_backoff_factor) == var.retry_backoff_factor
    error_message = "retry_backoff_factor must be a whole number, 1 or more."
  }
}

variable "retry_backoff_max_duration" {
  description = "The longest wait before a retry."
  type        = string
  default     = "3m"
  nullable    = false

  validation {
    condition     = can(regex("^([0-9]+|([0-9]+(\\.[0-9]+)?(ms|s|m|h))+)$", var.retry_backoff_max_duration))
    error_message = "retry_backoff_max_duration must be a number of seconds, or a duration such as \"30s\" or \"1h30m\"."
  }
}

variable "wait_until_healthy" {
  description = "Whether an apply waits until the Application is Synced and Healthy."
  type        = bool
  default     = false
  nullable    = false
}
