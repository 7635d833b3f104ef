package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "terrahook/api/v1alpha1"
	"terrahook/metacontroller"
)

// A parent is the object of a request.
type parent struct {
	object *api.Terraform
	// spec is as the user wrote it, and mistake says why object has nothing of it.
	spec    json.RawMessage
	mistake error
}

// decodeParent tells a user's mistake, which becomes a condition, from a request that is unusable.
func decodeParent(encoded json.RawMessage) (parent, error) {
	if len(encoded) == 0 {
		return parent{}, errors.New("the request has no parent")
	}
	var parts struct {
		metav1.PartialObjectMetadata `json:",inline"`
		Spec                         json.RawMessage `json:"spec"`
		Status                       json.RawMessage `json:"status"`
	}
	parts.Spec, parts.Status = []byte("{}"), []byte("{}")
	if err := metacontroller.Decode(encoded, &parts); err != nil {
		return parent{}, fmt.Errorf("the parent is not a Kubernetes object: %w", err)
	}
	object := &api.Terraform{TypeMeta: parts.TypeMeta, ObjectMeta: parts.ObjectMeta}
	if object.APIVersion != api.APIVersion || object.Kind != api.Kind {
		return parent{}, fmt.Errorf("the parent has kind %q and apiVersion %q; this hook serves only %s of %s", object.Kind, object.APIVersion, api.Kind, api.APIVersion)
	}
	if object.Name == "" || object.Namespace == "" || object.UID == "" {
		return parent{}, errors.New("the parent needs metadata.name, metadata.namespace and metadata.uid")
	}
	// The spec is read as the runner reads it, so that they digest it alike, and under its key, for an error's path.
	mistake := cmp.Or(json.Unmarshal(fmt.Appendf(nil, `{"spec": %s}`, parts.Spec), object), metacontroller.Decode(parts.Status, &object.Status))
	if mistake != nil {
		object.Spec, object.Status = api.TerraformSpec{}, api.TerraformStatus{}
	}
	return parent{object, parts.Spec, mistake}, nil
}

// decodeAll returns the objects of one kind by name.
func decodeAll[T any, P interface {
	*T
	GetName() string
}](objects metacontroller.Objects, apiVersion, kind string) (map[string]P, error) {
	group := objects[metacontroller.GroupKey(apiVersion, kind)]
	decoded := make(map[string]P, len(group))
	for key, encoded := range group {
		object := P(new(T))
		if err := metacontroller.Decode(encoded, object); err != nil {
			return nil, fmt.Errorf("%s %s in the request is malformed: %w", kind, key, err)
		}
		decoded[object.GetName()] = object
	}
	return decoded, nil
}
