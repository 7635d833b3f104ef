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

// markPlan notes the state that a plan has found.
func (r *run) markPlan(ctx context.Context, plan *job.Plan, found *terraform.Plan) error {
	if plan.StateLost || found.FoundResources && !found.State.HasResources {
		return nil
	}
	r.marker.Partial = r.marker.Partial && plan.ID != ""
	r.noteRecipe(plan, plan.ID == "")
	return r.markState(ctx, found.State)
}

// markApply notes what an apply is about to do, in case the Pod does not live to say what it did.
func (r *run) markApply(ctx context.Context, plan *job.Plan, leavesResources bool) error {
	if plan.StateLost {
		r.marker.Lineage, r.marker.Resources = "", false // Someone has approved a fresh start.
	}
	r.marker.Emptying, r.marker.Partial = r.marker.Resources && !leavesResources, true
	r.noteRecipe(plan, true)
	if !r.marker.Exists() && !leavesResources && r.marker.Recipe == nil {
		return nil // A module of outputs alone has nothing to lose.
	}
	return r.marker.Save(ctx)
}

// markApplied notes the state that an apply has left, if that could be read.
func (r *run) markApplied(ctx context.Context, state *terraform.State, succeeded bool) error {
	if state == nil || !state.HasResources && !succeeded && state.Lineage != r.marker.Lineage {
		return nil // Unread, or replaced by a blank one: nothing says that it was emptied.
	}
	r.marker.Partial = !succeeded
	return r.markState(ctx, state)
}

// markState keeps a marker for as long as the state has something to lose, or to destroy on deletion.
func (r *run) markState(ctx context.Context, state *terraform.State) error {
	if !state.HasResources && (r.marker.Recipe == nil || len(state.Outputs) == 0) {
		return r.marker.Remove(ctx)
	}
	r.marker.Lineage, r.marker.Resources, r.marker.Emptying = state.Lineage, state.HasResources, false
	return r.marker.Save(ctx)
}

// noteRecipe makes the marker this object's, and keeps what a destroy on deletion will need. Inputs that only wait for approval don't
// replace the applied ones, but their credentials do.
func (r *run) noteRecipe(plan *job.Plan, applied bool) {
	if r.marker.Owner != r.job.Owner.UID {
		r.marker.Owner, r.marker.Workspace, r.marker.Recipe = r.job.Owner.UID, r.job.Spec.WorkspaceName(), nil
	}
	if !r.job.Spec.DestroyResourcesOnDeletion && !r.job.Final {
		r.marker.Recipe = nil
		return
	}
	recipe := r.marker.Recipe
	if recipe == nil || applied && !r.job.Final {
		recipe = &job.Recipe{Revision: plan.Revision, Request: plan.Request, Inputs: r.job.Inputs}
	}
	if job.Digest(recipe.Inputs.Spec.Source) == job.Digest(r.job.Spec.Source) {
		recipe.Inputs.SourceCredentials = r.job.SourceCredentials
	}
	recipe.Inputs.Environment = r.environment
	r.marker.Recipe = recipe
}
