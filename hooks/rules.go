package hooks

import (
	"fmt"
	"time"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
)

// step is what happens next. Its zero value waits for an event.
type step struct {
	// start is the kind of run to start.
	start job.Kind
	// blocked says why no run can start.
	blocked *verdict
	// until is when something becomes due.
	until time.Time
	// finalized lets a deleted object go.
	finalized bool
}

// A rule detects one fact. If it holds, the rule returns the next step.
type rule func(*snapshot) (next step, holds bool)

func decide(s *snapshot, rules []rule) step {
	for _, rule := range rules {
		if next, holds := rule(s); holds {
			return next
		}
	}
	panic("a list of rules must end with one that always holds")
}

var syncRules = []rule{
	recordUnreadable,
	specInvalid,
	runnerNotAllowed,
	recordMissing,
	runInFlight,
	suspended,
	dependencyOrInputNotReady,
	basisChanged,
	retriesExhausted,
	backingOff,
	planApproved,
	retryDue,
	notPlanned,
	outputNotCaptured,
	outputNotDeclared,
	checksNotPassed,
	intervalDue,
	pollDue,
	settled,
}

// A record of a later release may hold a claim or a count of applies that we would overwrite.
func recordUnreadable(s *snapshot) (step, bool) {
	if s.recordError == nil {
		return step{}, false
	}
	return step{blocked: stalled(api.ReasonRecordUnreadable, fmt.Sprintf(
		"Secret %s can't be read: %v. Run the release that wrote it, or delete it; state and outputs are kept either way", s.recordSecret.Name, s.recordError))}, true
}

func specInvalid(s *snapshot) (step, bool) {
	if s.specMistake == nil {
		return step{}, false
	}
	return step{blocked: stalled(api.ReasonInvalidSpec, s.specMistake.Error())}, true
}

func runnerNotAllowed(s *snapshot) (step, bool) {
	err := s.checkPolicy(&s.object.Spec.Runner)
	if err == nil {
		return step{}, false
	}
	return step{blocked: stalled(api.ReasonNotAllowed, err.Error())}, true
}

// Runs are named from the record's UID, so none can be asked for until it is seen.
func recordMissing(s *snapshot) (step, bool) {
	return step{}, s.recordSecret == nil || s.recordSecret.DeletionTimestamp != nil
}

func runInFlight(s *snapshot) (step, bool) {
	return step{}, s.inFlight() != nil
}

func suspended(s *snapshot) (step, bool) {
	return step{until: never}, s.object.Spec.Suspend
}

func dependencyOrInputNotReady(s *snapshot) (step, bool) {
	return step{blocked: s.obstacle}, s.obstacle != nil
}

// The inputs or the revision are new, or someone has asked for a run.
func basisChanged(s *snapshot) (step, bool) {
	return step{start: job.KindPlan}, s.lastTried() != s.basis()
}

// A new revision may cure a failure, so the source is still watched.
func retriesExhausted(s *snapshot) (step, bool) {
	return s.pollOrWait(never), s.exhausted()
}

func backingOff(s *snapshot) (step, bool) {
	if s.currentFailure() == nil || s.due(s.retryAt()) {
		return step{}, false
	}
	return s.pollOrWait(s.retryAt()), true
}

func planApproved(s *snapshot) (step, bool) {
	plan := s.currentPlan()
	if !plan.Pending() || !plan.ApprovedBy(s.object) {
		return step{}, false
	}
	if s.object.ApprovesByID(plan.ID) {
		return step{start: job.KindApply}, true
	}
	// Approval has become automatic. Nobody chose the saved plan, and a fresh one is safer.
	return step{start: job.KindPlan}, true
}

func retryDue(s *snapshot) (step, bool) {
	if s.failure == nil {
		return step{}, false
	}
	if s.failure.Kind.Light() && s.currentPlan() != nil && !s.due(s.planAt()) {
		return step{start: s.failure.Kind}, true
	}
	return step{start: job.KindPlan}, true
}

// The last plan was withdrawn, or Terraform found it stale.
func notPlanned(s *snapshot) (step, bool) {
	return step{start: job.KindPlan}, s.currentPlan() == nil
}

func outputNotCaptured(s *snapshot) (step, bool) {
	return step{start: job.KindOutputs}, s.publication.needs == job.KindOutputs
}

// One commit often adds an output and lists it. Look for that commit before calling the list wrong.
func outputNotDeclared(s *snapshot) (step, bool) {
	return step{start: job.KindPoll}, s.publication.needs == job.KindPoll
}

// A plan run does the checks too, so this is for checks that were edited since.
func checksNotPassed(s *snapshot) (step, bool) {
	return step{start: job.KindChecks}, s.checksWanted() && !s.checksPassed()
}

func intervalDue(s *snapshot) (step, bool) {
	return step{start: job.KindPlan}, s.due(s.planAt())
}

func pollDue(s *snapshot) (step, bool) {
	return step{start: job.KindPoll}, s.due(s.pollAt())
}

func settled(s *snapshot) (step, bool) {
	return s.pollOrWait(s.planAt()), true
}

func (s *snapshot) pollOrWait(until time.Time) step {
	if s.due(s.pollAt()) {
		return step{start: job.KindPoll}
	}
	return step{until: earliest(until, s.pollAt())}
}
