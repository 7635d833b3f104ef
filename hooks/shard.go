package hooks

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	api "terrahook/api/v1alpha1"
	"terrahook/metacontroller"
)

// ofAnotherShard reports whether the controller leaves a live object to another. Metacontroller would
// match its rules against every changed Secret all the same.
func ofAnotherShard(controller metacontroller.Controller, object *api.Terraform) bool {
	given := controller.Spec.ParentResource.LabelSelector
	if given == nil || object.DeletionTimestamp != nil {
		return false
	}
	selector, err := metav1.LabelSelectorAsSelector(given)
	return err == nil && !selector.Matches(labels.Set(object.Labels))
}

// unwatched reports whether the request was made with the empty rules of another shard's object.
// A new label does not raise the generation, by which Metacontroller remembers them. It sends a group,
// even an empty one, for each rule.
func (h Hooks) unwatched(request *metacontroller.SyncRequest, object *api.Terraform) bool {
	return request.Controller.Spec.ParentResource.LabelSelector != nil && len(request.Related) == 0 && len(h.relatedRules(object)) > 0
}

// Without its inputs and the Secret's namesake in sight, nothing can be decided, and nothing is changed.
func (s *snapshot) awaitWatches() *metacontroller.SyncResponse {
	status := s.betweenShards("This object has come from another shard. Metacontroller learns what to watch for it " +
		"within 20 minutes, or at once if you change anything in its spec")
	return &metacontroller.SyncResponse{Status: status, Children: s.childrenUnchanged(), ResyncAfterSeconds: patientRecheck.Seconds()}
}

// handOver lets go of an object that has left the controller's label selector, for another to take as it is.
func (s *snapshot) handOver(controller metacontroller.Controller) *metacontroller.SyncResponse {
	status := s.object.Status
	if status.ObservedGeneration != s.object.Generation {
		// Metacontroller would stamp the old verdict with the new generation.
		status = s.betweenShards("This object has left its shard, and waits for the one that its labels name")
	}
	response := &metacontroller.SyncResponse{Status: status, Children: s.childrenUnchanged(), Finalized: true}
	// With no finalizer, a deletion would skip the destroy. Some shard takes every object, but that one may be down.
	if isShard(controller) && controllersOf(s.object) < 2 {
		response.Finalized, response.ResyncAfterSeconds = false, patientRecheck.Seconds()
	}
	return response
}

func isShard(controller metacontroller.Controller) bool {
	selector := controller.Spec.ParentResource.LabelSelector
	return selector != nil && slices.ContainsFunc(selector.MatchExpressions, func(rule metav1.LabelSelectorRequirement) bool { return rule.Key == api.ShardLabel })
}

func controllersOf(object *api.Terraform) (count int) {
	for _, finalizer := range object.Finalizers {
		if strings.HasPrefix(finalizer, metacontroller.FinalizerPrefix) {
			count++
		}
	}
	return count
}

func (s *snapshot) betweenShards(message string) api.TerraformStatus {
	status, wait := s.object.Status, progressing(api.ReasonChangingShard, message)
	status.Conditions = []metav1.Condition{s.condition(api.ConditionReady, wait), s.condition(api.ConditionReconciling, s.reconciling(wait))}
	return status
}
