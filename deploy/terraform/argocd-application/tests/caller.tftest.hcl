mock_provider "kubectl" {}

run "as_a_child_with_for_each_and_unknown_secrets" {
  module {
    source = "./tests/caller"
  }

  assert {
    condition     = output.names == "api,web"
    error_message = "Each call must make its Application."
  }
}
