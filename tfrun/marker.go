package tfrun

import (
	"context"

	"terrahook/tfrun/job"
	"terrahook/tfrun/terraform"
)

// stateLost reports whether a plan was made against an empty state that should have had resources.
func (r *run) stateLost(found *terraform.Plan) bool {
	emptiedByUs := r.marker.Emptying && r.marker.Lineage == found.State.Lineage
	return r.marker.Resources && !found.FoundResources && !emptiedByUs
}

// markState notes a state that is not lost.
func (r *run) markState(ctx context.Context, state *terraform.State) error {
	if !state.HasResources {
		return r.marker.Remove(ctx)
	}
	r.marker.Lineage, r.marker.Resources, r.marker.Emptying = state.Lineage, true, false
	return r.marker.Save(ctx)
}

// markApply notes what an apply is about to do, in case the Pod does not live to say what it did.
func (r *run) markApply(ctx context.Context, plan *job.Plan, leavesResources bool) error {
	if plan.StateLost {
		r.marker.Lineage, r.marker.Resources = "", false // Someone has approved a fresh start.
	}
	r.marker.Emptying = r.marker.Resources && !leavesResources
	if r.marker.Version == 0 && !r.marker.Resources && !leavesResources {
		return nil // A module of outputs alone has nothing to lose.
	}
	return r.marker.Save(ctx)
}

// markApplied notes the state that an apply has left, if that could be read.
func (r *run) markApplied(ctx context.Context, state *terraform.State, succeeded bool) error {
	switch {
	case state == nil:
		return nil
	case !state.HasResources && !succeeded && state.Lineage != r.marker.Lineage:
		return nil // It has not been emptied, but replaced.
	}
	return r.markState(ctx, state)
}
