package hooks

import (
	"encoding/json"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "terrahook/api/v1alpha1"
	"terrahook/metacontroller"
)

// decodeParent tells a user's mistake, which becomes a condition, from a request that is unusable.
func decodeParent(encoded json.RawMessage) (object *api.Terraform, mistake, err error) {
	if len(encoded) == 0 {
		return nil, nil, errors.New("the request has no parent")
	}
	object = &api.Terraform{}
	if mistake = json.Unmarshal(encoded, object); mistake != nil {
		var head metav1.PartialObjectMetadata
		if err := json.Unmarshal(encoded, &head); err != nil {
			return nil, nil, fmt.Errorf("the parent is not a Kubernetes object: %w", err)
		}
		object = &api.Terraform{TypeMeta: head.TypeMeta, ObjectMeta: head.ObjectMeta}
	}
	if object.APIVersion != api.APIVersion || object.Kind != api.Kind {
		return nil, nil, fmt.Errorf("the parent has kind %q and apiVersion %q; this hook serves only %s of %s", object.Kind, object.APIVersion, api.Kind, api.APIVersion)
	}
	if object.Name == "" || object.Namespace == "" || object.UID == "" {
		return nil, nil, errors.New("the parent needs metadata.name, metadata.namespace and metadata.uid")
	}
	return object, mistake, nil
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
