//go:build e2e

package e2e

import (
	"bytes"
	"compress/gzip"
	"encoding/json"

	"terrahook/deploy/internal/testkit"
)

// expectResources counts the managed resources in a state Secret: Terraform's word, and not the controller's.
func (ns *namespace) expectResources(stateSecret string, want int) {
	ns.t.Helper()
	secret := ns.secret(stateSecret)
	if secret == nil {
		ns.t.Fatalf("there is no state Secret %q", stateSecret)
	}
	text, err := gzip.NewReader(bytes.NewReader(secret.Data["tfstate"]))
	testkit.Must(ns.t, err)
	var state struct {
		Resources []struct {
			Mode      string
			Instances []struct{}
		}
	}
	testkit.Must(ns.t, json.NewDecoder(text).Decode(&state))
	got := 0
	for _, resource := range state.Resources {
		if resource.Mode == "managed" {
			got += len(resource.Instances)
		}
	}
	if got != want {
		ns.t.Errorf("%s has %d resources, want %d", stateSecret, got, want)
	}
}
