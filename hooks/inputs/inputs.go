// Package inputs resolves a spec into the inputs of a run.
package inputs

import (
	"encoding/json"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
)

// Resolved is what a run gets, with the digests by which results are known to be stale.
type Resolved struct {
	job.Inputs
	SpecDigest  string
	Fingerprint string
}

// Resolve returns the inputs that a spec asks for.
func Resolve(spec api.TerraformSpec) Resolved {
	resolved := Resolved{SpecDigest: job.SpecDigest(spec)}
	resolved.Variables = map[string]json.RawMessage{}
	for _, variable := range spec.Vars {
		resolved.Variables[variable.Name] = variable.Value
	}
	spec.Vars = nil
	resolved.Spec = spec
	resolved.Fingerprint = job.Digest(resolved.SpecDigest, resolved.Variables)
	return resolved
}
