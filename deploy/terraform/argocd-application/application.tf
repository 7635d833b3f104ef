# The Application's manifest. What is not set is left out, since Argo CD would remove it again.
locals {
  revision          = coalesce(var.revision, "HEAD")
  has_values_object = length(var.helm_values_object) > 0

  helm = { for key, value in {
    values          = local.has_values_object || var.helm_values == "" ? null : var.helm_values
    valuesObject    = local.has_values_object ? var.helm_values_object : null
    valueFiles      = length(var.helm_values_files) > 0 ? var.helm_values_files : null
    parameters      = length(local.helm_parameters) > 0 ? local.helm_parameters : null
    fileParameters  = length(var.helm_files_parameters) > 0 ? var.helm_files_parameters : null
    passCredentials = var.helm_pass_credentials ? true : null
  } : key => value if value != null }

  helm_parameters = [
    for parameter in var.helm_parameters :
    { name = parameter.name, value = parameter.value, forceString = parameter.force_string }
  ]

  source = { for key, value in {
    repoURL        = var.repo_url
    targetRevision = local.revision
    chart          = var.chart
    path           = var.app_source == "git" ? coalesce(var.path, ".") : null
    # Even an empty block would make Argo CD take a folder of plain manifests for a chart.
    helm = length(local.helm) > 0 ? local.helm : null
  } : key => value if value != null }

  sources             = concat([local.source], [for text in values(var.additional_sources) : yamldecode(text)])
  has_several_sources = nonsensitive(sensitive(length(var.additional_sources) > 0))

  destination = { for key, value in {
    namespace = var.destination.namespace
    name      = var.destination.name
    server    = var.destination.name == null ? coalesce(var.destination.server, "https://kubernetes.default.svc") : null
  } : key => value if value != null }

  sync_switches = {
    ApplyOutOfSyncOnly   = var.apply_out_of_sync_only
    CreateNamespace      = var.destination.create_namespace
    FailOnSharedResource = var.fail_on_shared_resource
    Replace              = var.replace
    ServerSideApply      = var.server_side_apply
  }

  sync_policy = {
    automated = {
      prune      = var.automated_prune
      selfHeal   = var.automated_self_heal
      allowEmpty = var.automated_allow_empty
    }
    syncOptions = concat(
      ["PrunePropagationPolicy=${var.prune_propagation_policy}"],
      [for option, on in local.sync_switches : "${option}=true" if on],
    )
    # Before 3.2, Argo CD has no field refresh.
    retry = merge(var.retry_refresh ? { refresh = true } : {}, {
      limit = var.retry_limit
      backoff = {
        duration    = var.retry_backoff_duration
        factor      = var.retry_backoff_factor
        maxDuration = var.retry_backoff_max_duration
      }
    })
  }

  application = {
    apiVersion = "argoproj.io/v1alpha1"
    kind       = "Application"
    metadata = { for key, value in {
      name        = var.name
      namespace   = var.namespace
      labels      = var.labels
      annotations = var.annotations
      finalizers  = var.cascade_delete ? ["resources-finalizer.argocd.argoproj.io"] : []
    } : key => value if length(value) > 0 }
    spec = { for key, value in {
      project     = var.project
      source      = local.has_several_sources ? null : local.source
      sources     = local.has_several_sources ? local.sources : null
      destination = local.destination
      syncPolicy  = local.sync_policy
    } : key => value if value != null }
  }
}
