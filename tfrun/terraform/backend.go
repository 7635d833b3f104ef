package terraform

import (
	"path/filepath"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// overrideFile sorts after other override files, and the last one wins.
const overrideFile = "zzz_terrahook_override.tf"

// Backend is an override file that names a backend. It replaces the module's own without a word.
// A nil one leaves the module as it is.
type Backend []byte

// KubernetesBackend keeps the state in a Secret of the Pod's cluster.
func KubernetesBackend(namespace, suffix string) Backend {
	return backend("kubernetes", func(body *hclwrite.Body) {
		body.SetAttributeValue("in_cluster_config", cty.True)
		body.SetAttributeValue("namespace", cty.StringVal(namespace))
		body.SetAttributeValue("secret_suffix", cty.StringVal(suffix))
	})
}

// LocalBackend keeps the state in a folder, whose path must be absolute.
func LocalBackend(dir string) Backend {
	return backend("local", func(body *hclwrite.Body) {
		body.SetAttributeValue("path", cty.StringVal(filepath.Join(dir, "terraform.tfstate")))
		body.SetAttributeValue("workspace_dir", cty.StringVal(filepath.Join(dir, "workspaces")))
	})
}

func backend(backendType string, fill func(*hclwrite.Body)) Backend {
	file := hclwrite.NewEmptyFile()
	fill(file.Body().AppendNewBlock("terraform", nil).Body().AppendNewBlock("backend", []string{backendType}).Body())
	return file.Bytes()
}
