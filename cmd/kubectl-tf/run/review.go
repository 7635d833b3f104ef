package run

import (
	"context"
	"strings"

	api "terrahook/api/v1alpha1"
	"terrahook/metacontroller/local"
	"terrahook/tfrun/terraform"
)

func (s *session) unreviewed() *api.Terraform {
	for _, object := range s.cluster.Objects() {
		if id := object.Status.Plan.Pending; id != "" && !s.reviewed[id] {
			return object
		}
	}
	return nil
}

// review shows an object's pending plan, and approves it if the person says so.
func (s *session) review(ctx context.Context, object *api.Terraform) error {
	id := object.Status.Plan.Pending
	s.reviewed[id] = true
	record, err := s.cluster.Record(ctx, object)
	if err != nil {
		return err
	}
	bundle, err := s.cluster.Namespace(object.Namespace).LoadChunks(ctx, &record.Plan.Saved.Chunks)
	if err != nil {
		return err
	}
	text, err := terraform.BundleText(bundle)
	if err != nil {
		return err
	}
	s.console.Printf("%s\n", text)
	s.printSecretKeys(object)
	if object.Spec.PlanOnly || !s.yes && !s.console.Confirm(ctx, "Apply "+id+" of "+object.Name+"?") {
		return nil
	}
	return s.cluster.Store.Patch(api.GroupVersionKind, object.Namespace, object.Name, func(live *local.Object) {
		annotations := live.GetAnnotations()
		if annotations == nil {
			annotations = map[string]string{}
		}
		annotations[api.ApproveAnnotation] = id
		live.SetAnnotations(annotations)
	})
}

func (s *session) printSecretKeys(object *api.Terraform) {
	keys := object.Status.Plan.SecretKeys
	// The Secret is made anew in each call, so with no earlier outputs to compare, every key would count as added.
	if keys == nil || object.Status.OutputsSecret == nil {
		return
	}
	for _, group := range []struct {
		verb string
		keys []string
	}{{"gains", keys.Added}, {"changes", keys.Changed}, {"loses", keys.Removed}} {
		if len(group.keys) > 0 {
			s.console.Printf("Secret %s %s %s\n\n", object.Status.OutputsSecret.Name, group.verb, strings.Join(group.keys, ", "))
		}
	}
}
