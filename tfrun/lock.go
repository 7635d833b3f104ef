package tfrun

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
	"terrahook/tfrun/storage"
	"terrahook/tfrun/terraform"
)

// lastBreath is how long the process of a Pod that was deleted by force can outlive it.
const lastBreath = 5 * time.Second

// pastLocks runs a command. If a lock stops it that may be released, it releases that and runs it again.
func (r *run) pastLocks(ctx context.Context, command func() error) error {
	released := map[string]bool{} // Init can meet two: the default workspace's, and its own.
	for {
		err := command()
		lock, locked := errors.AsType[*terraform.LockError](err)
		if !locked {
			return err
		}
		if lock.Host() == r.Pod.Name {
			lock.ID, lock.Who = "", "" // Some backends describe the lock that was asked for, not the one that is held.
		}
		why, err := r.whyRelease(ctx, lock)
		if err != nil {
			return err
		}
		if why == "" || released[lock.ID] {
			return &lockHeld{lock, r.Namespace.Name, r.job.Owner.Name}
		}
		released[lock.ID] = true
		if err := r.release(ctx, lock.ID); err != nil {
			r.logf("Warning: lock %s could not be released: %s", lock.ID, err)
			continue // Its holder may have released it meanwhile.
		}
		message := fmt.Sprintf("Released lock %s, %s", lock.ID, why)
		r.logf("%s", message)
		r.emit(ctx, corev1.EventTypeNormal, api.ReasonLockReleased, message)
	}
}

// whyRelease returns "" for a lock that has to stay.
func (r *run) whyRelease(ctx context.Context, lock *terraform.LockError) (string, error) {
	if lock.ID == "" {
		return "", nil
	}
	if lock.ID == r.job.Unlock {
		return "as the unlock annotation asks", nil
	}
	// An object of the same name in another cluster can share a remote backend, and its Pods are not to be found here.
	thisObject, namesake := job.IsRunOf(lock.Host(), r.job.Owner)
	if !thisObject && (!namesake || r.state == nil) {
		return "", nil
	}
	var holder corev1.Pod
	if err := r.Namespace.Get(ctx, storage.Pods, lock.Host(), &holder); !apierrors.IsNotFound(err) && (err != nil || !job.Ended(&holder)) {
		return "", err
	}
	// Even a Pod that has ended may only be the namesake of one that was deleted by force.
	if !r.Namespace.Pause(ctx, lastBreath) {
		return "", context.Cause(ctx)
	}
	return "which Pod " + lock.Host() + " left when it ended", nil
}

func (r *run) release(ctx context.Context, id string) error {
	if r.state != nil {
		return r.state.Unlock(ctx, id) // force-unlock needs an init, which the lock itself can prevent.
	}
	return r.terraform.Unlock(ctx, id)
}

// lockHeld is the error for a lock that stays.
type lockHeld struct {
	lock             *terraform.LockError
	namespace, owner string
}

func (e *lockHeld) Error() string {
	if e.lock.ID == "" {
		return "the state is locked, and the backend does not say by whom; wait for the other client, or raise spec.tfstate.lockTimeout: " + e.lock.Error()
	}
	return fmt.Sprintf("the state is locked by %s, with ID %s. If nothing is running there, release it: kubectl annotate --overwrite -n %s terraform/%s %s=%[2]s",
		e.lock.Who, e.lock.ID, e.namespace, e.owner, api.UnlockAnnotation)
}
