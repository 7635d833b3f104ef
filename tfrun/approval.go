package tfrun

import (
	"context"
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
)

// liveObject reads the object as it is now, or returns nil if it is gone. The job can be minutes
// old, so approval is never taken from it.
func (r *run) liveObject(ctx context.Context) (*api.Terraform, error) {
	var content map[string]any
	err := r.Namespace.Get(ctx, api.GroupVersionKind, r.job.Owner.Name, &content)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// By way of JSON, as the hook gets it, so that the two digest the same spec alike.
	encoded, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	var object api.Terraform
	if err := json.Unmarshal(encoded, &object); err != nil || object.UID != r.job.Owner.UID {
		return nil, err
	}
	return &object, nil
}

func (r *run) asksForTheseInputs(object *api.Terraform) bool {
	if object == nil {
		return false
	}
	if deleted := object.DeletionTimestamp != nil; deleted || r.job.Final {
		return deleted && r.job.Final && object.Spec.DestroyResourcesOnDeletion
	}
	return object.Generation == r.job.Generation || job.SpecDigest(object.Spec) == r.job.SpecDigest
}

func mayApply(object *api.Terraform, plan *job.Plan) bool {
	return !object.Spec.Suspend && plan.ApprovedBy(object)
}
