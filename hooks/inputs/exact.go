package inputs

import (
	"bytes"
	"encoding/json"
	"slices"

	api "terrahook/api/v1alpha1"
)

// NeedExactJSON reports whether the spec's variables hold what Lua can't: a null, or an integer past 2^53.
func NeedExactJSON(spec *api.TerraformSpec) bool {
	return needsExactJSON(spec.Values) || slices.ContainsFunc(spec.Vars, func(v api.Variable) bool { return needsExactJSON(v.Value) })
}

func needsExactJSON(value json.RawMessage) bool {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		number, _ := token.(json.Number)
		if integer, err := number.Int64(); token == nil || err == nil && (integer > 1<<53 || integer < -1<<53) {
			return true
		}
	}
	return false
}
