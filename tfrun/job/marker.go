package job

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/types"
)

// Marker says that a state with resources exists. It has no owner, so it outlives the object and
// its record, and a state that vanishes is not taken for a fresh start.
type Marker struct {
	Version   int    `json:"version"`
	Lineage   string `json:"lineage,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	// Owner is the last object that has found this state. Deleting another of its name destroys nothing.
	Owner types.UID `json:"owner,omitempty"`
	// Resources says that the state was last seen with resources in it.
	Resources bool `json:"resources"`
	// Emptying says that an apply has begun that leaves no resource, so an empty state of this lineage is no loss.
	Emptying bool `json:"emptying,omitempty"`
	// Partial is the record's, for when the record is lost.
	Partial bool `json:"partial,omitempty"`
	// Unsaved is a state that the backend has refused. It is newer than the backend's.
	Unsaved *Chunks `json:"unsaved,omitempty"`
	// Recipe is there if the object is to destroy on deletion.
	Recipe *Recipe `json:"recipe,omitempty"`
}

// Recipe is what a destroy needs when all else is gone: the last applied revision and inputs.
type Recipe struct {
	Revision string `json:"revision"`
	// Request is the reconcile annotation's value at the time.
	Request string `json:"request,omitempty"`
	Inputs  Inputs `json:"inputs"`
}

const markerKey = "marker.json"

// Encode returns the data of the marker's Secret.
func (m Marker) Encode() (map[string][]byte, error) {
	m.Version = FormatVersion
	encoded, err := json.Marshal(m)
	return map[string][]byte{markerKey: encoded}, err
}

// DecodeMarker reads a marker from its Secret's data.
func DecodeMarker(data map[string][]byte) (*Marker, error) {
	var m Marker
	return &m, decodeVersioned(data[markerKey], &m, &m.Version)
}
