mock_provider "kubectl" {}

variables {
  name        = "shop"
  repo_url    = "https://charts.example.com"
  chart       = "web"
  revision    = "1.2.3"
  destination = { namespace = "store" }
}

run "null_gives_each_default" {
  variables {
    namespace                  = null
    project                    = null
    labels                     = null
    annotations                = null
    additional_yaml_manifests  = null
    app_source                 = null
    path                       = null
    helm_values                = null
    helm_values_object         = null
    helm_values_files          = null
    helm_parameters            = null
    helm_files_parameters      = null
    helm_pass_credentials      = null
    additional_sources         = null
    cascade_delete             = null
    automated_prune            = null
    automated_self_heal        = null
    automated_allow_empty      = null
    prune_propagation_policy   = null
    server_side_apply          = null
    replace                    = null
    fail_on_shared_resource    = null
    apply_out_of_sync_only     = null
    retry_limit                = null
    retry_backoff_duration     = null
    retry_backoff_factor       = null
    retry_backoff_max_duration = null
    wait_until_healthy         = null
  }

  assert {
    condition = yamldecode(kubectl_manifest.application.yaml_body) == {
      apiVersion = "argoproj.io/v1alpha1"
      kind       = "Application"
      metadata   = { name = "shop", namespace = "argocd", finalizers = ["resources-finalizer.argocd.argoproj.io"] }
      spec = {
        project     = "default"
        source      = { repoURL = "https://charts.example.com", chart = "web", targetRevision = "1.2.3" }
        destination = { namespace = "store", server = "https://kubernetes.default.svc" }
        syncPolicy = {
          automated   = { prune = true, selfHeal = true, allowEmpty = false }
          syncOptions = ["PrunePropagationPolicy=foreground"]
          retry       = { limit = 5, backoff = { duration = "5s", factor = 2, maxDuration = "3m" } }
        }
      }
    }
    error_message = "The manifest does not have the defaults."
  }

  assert {
    condition     = length(kubectl_manifest.application.wait_for) == 0 && length(kubectl_manifest.additional) == 0
    error_message = "By default there is no wait and no other object."
  }

  assert {
    condition     = [output.name, output.namespace, output.destination_namespace, output.uid] == ["shop", "argocd", "store", kubectl_manifest.application.uid]
    error_message = "The outputs do not describe the Application."
  }
}

run "each_setting_reaches_its_field" {
  command = plan
  variables {
    namespace                  = "gitops"
    project                    = "retail"
    labels                     = { tier = "1" }
    annotations                = { note = "a: b\n$${c} #d" }
    destination                = { namespace = "store", name = "east", create_namespace = true }
    helm_values                = "replicas: 2\n"
    helm_values_files          = ["b.yaml", "a.yaml"]
    helm_parameters            = [{ name = "port", value = 80 }, { name = "tag", value = "007", force_string = true }]
    helm_files_parameters      = [{ name = "script", path = "start.sh" }]
    helm_pass_credentials      = true
    cascade_delete             = false
    automated_prune            = false
    automated_self_heal        = false
    automated_allow_empty      = true
    prune_propagation_policy   = "orphan"
    server_side_apply          = true
    replace                    = true
    fail_on_shared_resource    = true
    apply_out_of_sync_only     = true
    retry_limit                = -1
    retry_refresh              = true
    retry_backoff_duration     = 10
    retry_backoff_factor       = 3
    retry_backoff_max_duration = "1h30m"
  }

  assert {
    condition = yamldecode(kubectl_manifest.application.yaml_body).metadata == {
      name = "shop", namespace = "gitops", labels = { tier = "1" }, annotations = { note = "a: b\n$${c} #d" }
    }
    error_message = "The metadata is not as given."
  }

  assert {
    condition = yamldecode(kubectl_manifest.application.yaml_body).spec == {
      project     = "retail"
      destination = { namespace = "store", name = "east" }
      source = {
        repoURL = "https://charts.example.com", chart = "web", targetRevision = "1.2.3"
        helm = {
          values          = "replicas: 2\n"
          valueFiles      = ["b.yaml", "a.yaml"]
          parameters      = [{ name = "port", value = "80", forceString = false }, { name = "tag", value = "007", forceString = true }]
          fileParameters  = [{ name = "script", path = "start.sh" }]
          passCredentials = true
        }
      }
      syncPolicy = {
        automated = { prune = false, selfHeal = false, allowEmpty = true }
        retry     = { limit = -1, refresh = true, backoff = { duration = "10", factor = 3, maxDuration = "1h30m" } }
        syncOptions = [
          "PrunePropagationPolicy=orphan", "ApplyOutOfSyncOnly=true", "CreateNamespace=true",
          "FailOnSharedResource=true", "Replace=true", "ServerSideApply=true",
        ]
      }
    }
    error_message = "The spec is not as given."
  }
}

run "a_git_folder_is_not_made_a_chart" {
  command = plan
  variables {
    app_source = "git"
    chart      = null
    revision   = null
  }

  assert {
    condition     = yamldecode(kubectl_manifest.application.yaml_body).spec.source == { repoURL = "https://charts.example.com", path = ".", targetRevision = "HEAD" }
    error_message = "The source must be the root at HEAD, with no helm block."
  }
}

run "the_object_wins_and_keeps_its_types" {
  command = plan
  variables {
    helm_values        = "lost: true"
    helm_values_object = { zones = ["a", 1], tls = { on = true }, version = "1.10", unset = null }
  }

  assert {
    condition = jsonencode(yamldecode(kubectl_manifest.application.yaml_body).spec.source.helm) == jsonencode({
      valuesObject = { zones = ["a", 1], tls = { on = true }, version = "1.10", unset = null }
    })
    error_message = "Only the object must be there, unchanged."
  }

  assert {
    condition     = toset(kubectl_manifest.application.sensitive_fields) == toset(["spec.source.helm.values", "spec.source.helm.valuesObject", "spec.source.helm.parameters"])
    error_message = "Plans would print Helm values."
  }
}

run "values_may_be_only_comments" {
  command = plan
  variables {
    helm_values = "# Nothing yet.\n"
  }

  assert {
    condition     = yamldecode(kubectl_manifest.application.yaml_body).spec.source.helm.values == "# Nothing yet.\n"
    error_message = "The text must be passed on."
  }
}

run "more_sources_and_manifests" {
  command = plan
  variables {
    wait_until_healthy = true
    additional_sources = {
      b = "{repoURL: 'https://git.example.com/b.git', ref: values}"
      a = "{repoURL: 'https://git.example.com/a.git', path: extras}"
    }
    additional_yaml_manifests = { project = "{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: retail}}" }
  }

  assert {
    condition = !can(yamldecode(kubectl_manifest.application.yaml_body).spec.source) && yamldecode(kubectl_manifest.application.yaml_body).spec.sources == [
      { repoURL = "https://charts.example.com", chart = "web", targetRevision = "1.2.3" },
      { repoURL = "https://git.example.com/a.git", path = "extras" },
      { repoURL = "https://git.example.com/b.git", ref = "values" },
    ]
    error_message = "The main source must come first, and the others by key."
  }

  assert {
    condition     = !contains(kubectl_manifest.application.sensitive_fields, "spec.sources")
    error_message = "Sources with no values must show in plans."
  }

  assert {
    condition     = yamldecode(kubectl_manifest.additional["project"].yaml_body).kind == "AppProject"
    error_message = "The manifest must be applied under its key."
  }

  assert {
    condition = { for field in kubectl_manifest.application.wait_for[0].field : field.key => field.value } == {
      "status.health.status"                              = "Healthy"
      "status.sync.status"                                = "Synced"
      "status.sync.comparedTo.sources.[0].targetRevision" = "1.2.3"
    }
    error_message = "The wait must be for this revision, Synced and Healthy."
  }
}

run "values_in_any_source_are_hidden" {
  command = plan
  variables {
    additional_sources = { a = "{repoURL: 'https://charts.example.com', chart: db, helm: {valuesObject: {password: x}}}" }
  }

  assert {
    condition     = contains(kubectl_manifest.application.sensitive_fields, "spec.sources")
    error_message = "Plans would print Helm values."
  }
}
