package hooks

import (
	"cmp"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	api "terrahook/api/v1alpha1"
	"terrahook/hooks/inputs"
	"terrahook/hooks/pod"
	"terrahook/metacontroller"
	"terrahook/tfrun/job"
)

// snapshot is one request, decoded, with the facts that follow from it. Every part of it comes
// from a cache, and the caches of Pods, Secrets and the object lag independently.
type snapshot struct {
	now         time.Time
	runnerImage string

	object *api.Terraform
	// specMistake says why the spec can't be acted on.
	specMistake error
	inputs      inputs.Resolved

	pods           map[string]*corev1.Pod
	secrets        map[string]*corev1.Secret
	relatedSecrets map[string]*corev1.Secret

	// recordSecret is nil until it has been seen. The record is then empty, as it is when recordError is set.
	recordSecret *corev1.Secret
	record       *job.Record
	recordError  error

	attempts attempts
	// failure is the standing one: of the latest attempt, if that left no result, or else the record's.
	failure     *job.Failure
	publication publication
}

func (h Hooks) observe(request *metacontroller.SyncRequest) (*snapshot, error) {
	s := &snapshot{now: h.Now().UTC(), runnerImage: h.RunnerImage}
	var errs [4]error
	s.object, s.specMistake, errs[0] = decodeParent(request.Parent)
	s.pods, errs[1] = decodeAll[corev1.Pod](request.Children, "v1", "Pod")
	s.secrets, errs[2] = decodeAll[corev1.Secret](request.Children, "v1", "Secret")
	s.relatedSecrets, errs[3] = decodeAll[corev1.Secret](request.Related, "v1", "Secret")
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}

	template := &s.object.Spec.Runner.PodTemplate
	s.specMistake = cmp.Or(s.specMistake, s.object.Validate(), pod.CheckTemplate(&template.Spec),
		checkMetadata("runner.podTemplate.metadata", template.Metadata.Labels, template.Metadata.Annotations))
	s.inputs = inputs.Resolve(s.object.Spec)
	s.readRecord()
	s.attempts = s.findAttempts()
	s.failure = s.standingFailure()
	s.publication = s.publish()
	return s, nil
}

func (s *snapshot) readRecord() {
	s.record = &job.Record{}
	s.recordSecret = s.secrets[job.RecordName(s.owner())]
	if s.recordSecret == nil {
		return
	}
	if record, err := job.DecodeRecord(s.recordSecret.Data); err != nil {
		s.recordError = err
	} else {
		s.record = record
	}
}

func (s *snapshot) owner() job.Ref { return job.Ref{Name: s.object.Name, UID: s.object.UID} }

func (s *snapshot) recordUID() types.UID {
	if s.recordSecret == nil {
		return ""
	}
	return s.recordSecret.UID
}

// basis is what results must rest on to be current.
func (s *snapshot) basis() job.Basis {
	return job.Basis{
		Fingerprint: s.inputs.Fingerprint,
		Request:     cmp.Or(s.object.Annotations[api.ReconcileAnnotation], s.lastTried().Request),
		Revision:    s.record.Source.Revision,
	}
}

// lastTried is the basis of the last run, whether it failed or not.
func (s *snapshot) lastTried() job.Basis {
	switch {
	case s.failure != nil:
		return s.failure.Basis
	case s.record.Plan != nil:
		return s.record.Plan.Basis
	}
	return job.Basis{}
}

// currentPlan is the last plan, if it was made from the present inputs and revision and still stands.
func (s *snapshot) currentPlan() *job.Plan {
	plan := s.record.Plan
	if plan == nil || plan.Outcome == job.OutcomeSpent || plan.Fingerprint != s.inputs.Fingerprint || plan.Revision != s.record.Source.Revision {
		return nil
	}
	return plan
}

// currentFailure is the standing failure, unless something has changed that may cure it.
func (s *snapshot) currentFailure() *job.Failure {
	if s.failure == nil || s.failure.Basis != s.basis() || s.failure.Generation < s.object.Generation {
		return nil
	}
	return s.failure
}

// copiesChildren reports whether Metacontroller keeps a copy of each child in an annotation of it.
func (s *snapshot) copiesChildren() bool {
	return s.recordSecret != nil && s.recordSecret.Annotations[metacontroller.LastAppliedAnnotation] != ""
}
