package tfrun

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
	"terrahook/tfrun/storage"
	"terrahook/tfrun/terraform"
)

// applySaved applies the pending plan, at its own revision and provider versions.
func (r *run) applySaved(ctx context.Context) error {
	plan := r.record.Plan
	if !plan.Pending() || plan.Fingerprint != r.job.Fingerprint {
		r.logf("No plan of these inputs is pending")
		return nil
	}
	bundle, err := r.Namespace.LoadChunks(ctx, &plan.Saved.Chunks)
	if errors.Is(err, storage.ErrDamaged) {
		return r.discard(ctx, err)
	}
	if err != nil {
		return err
	}
	if err := r.openAt(ctx, plan.Revision); err != nil {
		return err
	}
	if binary := r.terraform.Binary(); binary != plan.Saved.Binary {
		return r.discard(ctx, fmt.Errorf("%s made it, and this is %s", plan.Saved.Binary, binary))
	}
	if err := r.terraform.Restore(bundle); err != nil {
		return r.discard(ctx, err)
	}
	if err := r.initialize(ctx); err != nil {
		return err
	}

	object, err := r.liveObject(ctx)
	if err != nil {
		return err
	}
	if !r.asksForTheseInputs(object) || !mayApply(object, plan) {
		r.logf("The object has changed since this run began, so %s is not applied", plan.ID)
		return nil
	}
	return r.apply(ctx, plan.Saved.LeavesResources)
}

// apply applies the record's plan, which the live object has just been seen to approve.
func (r *run) apply(ctx context.Context, leavesResources bool) error {
	plan := r.record.Plan
	if err := r.markApply(ctx, plan, leavesResources); err != nil {
		return err
	}
	// This write uses up the approval whatever happens next, and proves that the claim is still ours.
	partialBefore, appliedBefore := r.record.Partial, r.record.Applied
	plan.Spend()
	r.record.Applies++
	r.record.Partial, r.record.Claim.Applying, r.record.ChecksPassed = true, plan.ID, ""
	if appliedBefore != nil {
		// Until it succeeds, what a plan finds is the rest of this apply, and not drift.
		r.record.Applied = &job.Applied{Basis: job.Basis{Revision: appliedBefore.Revision}, PlanID: appliedBefore.PlanID}
	}
	if err := r.saveRecord(ctx); err != nil {
		return err
	}
	message := fmt.Sprintf("Applying %s: %s", plan.ID, plan.Describe())
	r.logf("%s", message)
	r.emit(ctx, corev1.EventTypeNormal, api.ReasonApplying, message)

	state, err := r.applyAndSave(ctx)
	if _, locked := errors.AsType[*lockHeld](err); locked || errors.Is(err, terraform.ErrStalePlan) {
		r.record.Partial, r.record.Applied = partialBefore, appliedBefore // Terraform has changed nothing.
		if locked {
			return err
		}
		return r.discard(ctx, err)
	}
	if reasonOf(err) == api.ReasonStateNotSaved {
		return err
	}
	if err := errors.Join(during(api.ReasonApplyFailed, err), r.markApplied(context.WithoutCancel(ctx), state, err == nil)); err != nil {
		return err
	}
	plan.Outcome, plan.AppliedAt = job.OutcomeApplied, r.Now().UTC()
	r.record.Claim.Applying = ""
	r.report(ctx, api.ReasonApplied, plan, fmt.Sprintf("Applied %s at %s", plan.ID, plan.Revision))
	return r.settle(ctx, plan, state)
}

// applyAndSave returns the state afterwards, even with an error, if that is in the backend and can be read.
func (r *run) applyAndSave(ctx context.Context) (state *terraform.State, err error) {
	err = r.pastLocks(ctx, func() (err error) {
		state, err = r.terraform.Apply(ctx)
		return err
	})
	if unsaved := r.terraform.Unsaved(); unsaved != nil {
		if err := r.rescue(ctx, unsaved); err != nil {
			return nil, err
		}
		state, _ = r.terraform.State(context.WithoutCancel(ctx))
		err = fmt.Errorf("the backend refused the state, and took it at the second try, so nothing is lost: %w", err)
	}
	return state, err
}

// discard gives up an approved plan that can't be applied. That is no failure: the hook plans again.
func (r *run) discard(ctx context.Context, cause error) error {
	plan := r.record.Plan
	plan.Spend()
	r.report(ctx, api.ReasonPlanDiscarded, plan, fmt.Sprintf("Discarded %s, to plan again: %s", plan.ID, cause))
	return nil
}
