mock_provider "kubectl" {}

variables {
  name        = "shop"
  repo_url    = "https://charts.example.com"
  chart       = "web"
  revision    = "1.2.3"
  destination = { namespace = "store" }
}

run "bad_metadata" {
  command = plan
  variables {
    name        = "Shop"
    namespace   = "a.b"
    project     = ""
    labels      = { a = "two words" }
    annotations = { a = null }
    destination = { namespace = "" }
  }
  expect_failures = [
    var.name,
    var.namespace,
    var.project,
    var.labels,
    var.annotations,
    var.destination,
  ]
}

run "cluster_named_twice" {
  command = plan
  variables {
    destination = { namespace = "store", name = "east", server = "https://east.example.com" }
  }
  expect_failures = [var.destination]
}

run "unknown_kind_of_source" {
  command = plan
  variables {
    app_source = "oci"
    repo_url   = ""
  }
  expect_failures = [var.app_source, var.repo_url]
}

run "helm_with_the_inputs_of_git" {
  command = plan
  variables {
    chart    = null
    path     = "web"
    revision = null
  }
  expect_failures = [var.chart, var.path, var.revision]
}

run "git_with_a_chart_and_an_absolute_path" {
  command = plan
  variables {
    app_source = "git"
    path       = "/web"
  }
  expect_failures = [var.chart, var.path]
}

run "bad_helm_inputs" {
  command = plan
  variables {
    helm_values           = "- a list"
    helm_values_object    = "a: b"
    helm_values_files     = [""]
    helm_parameters       = [{ name = "a", value = null }]
    helm_files_parameters = [{ name = "a", path = "" }]
  }
  expect_failures = [
    var.helm_values,
    var.helm_values_object,
    var.helm_values_files,
    var.helm_parameters,
    var.helm_files_parameters,
  ]
}

run "bad_yaml" {
  command = plan
  variables {
    helm_values               = "a: ["
    additional_sources        = { a = "path: extras" }
    additional_yaml_manifests = { a = "{apiVersion: v1, kind: Secret, metadata: {name: a}}\n---\n{apiVersion: v1, kind: Secret, metadata: {name: b}}" }
  }
  expect_failures = [var.helm_values, var.additional_sources, var.additional_yaml_manifests]
}

run "bad_sync_policy" {
  command = plan
  variables {
    prune_propagation_policy   = "Foreground"
    retry_limit                = 1.5
    retry_backoff_duration     = "5 s"
    retry_backoff_factor       = 0
    retry_backoff_max_duration = "1d"
  }
  expect_failures = [
    var.prune_propagation_policy,
    var.retry_limit,
    var.retry_backoff_duration,
    var.retry_backoff_factor,
    var.retry_backoff_max_duration,
  ]
}
