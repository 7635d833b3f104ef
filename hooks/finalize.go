package hooks

import (
	"fmt"

	api "terrahook/api/v1alpha1"
	"terrahook/hooks/pod"
	"terrahook/tfrun/job"
)

var finalizeRules = []rule{
	terraformMayBeRunning,
	nothingLeftToDo,
}

// The garbage collector would interrupt the Pod, and remove the record that it publishes to.
func terraformMayBeRunning(s *snapshot) (step, bool) {
	a := s.inFlight()
	for _, other := range s.attempts.other {
		// Foreground deletion removes the record first, and with it the claim of a Pod that seems pending.
		if a == nil && other.pod != nil && !job.Ended(other.pod) && !s.finished(other) && pod.Stuck(other.pod, s.now) == nil {
			a = other
		}
	}
	if a == nil {
		return step{}, false
	}
	return step{blocked: progressing(api.ReasonDeleting, fmt.Sprintf("Deletion waits for the run in Pod %s to end", a.Pod))}, true
}

func nothingLeftToDo(*snapshot) (step, bool) {
	return step{finalized: true}, true
}
