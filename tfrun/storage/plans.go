package storage

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
)

const (
	// MaxPlanSize is the size in bytes of the largest bundle that is saved.
	MaxPlanSize = 32 << 20
	// ReadablePlanKey is the key of the plan's text in its ConfigMap.
	ReadablePlanKey = "plan.txt"

	chunkKey  = "bundle"
	chunkSize = 1_000_000
)

var (
	// ErrPlanTooLarge says that a bundle exceeds MaxPlanSize.
	ErrPlanTooLarge = errors.New("the plan is too large to save")
	// ErrPlanDamaged says that a part of a saved plan is missing or has been changed.
	ErrPlanDamaged = errors.New("the saved plan has been deleted or changed")
)

// SavePlan stores a bundle in Secrets, and the readable text, unless that is empty, in a ConfigMap.
// They belong to the object but are not its children, which keeps them out of hook requests.
func (n Namespace) SavePlan(ctx context.Context, owner job.Ref, name string, bundle []byte, readable string) (*job.SavedPlan, error) {
	if len(bundle) > MaxPlanSize {
		return nil, fmt.Errorf("%w: it takes %.1f MiB compressed, and the limit is %d MiB. Split the module, narrow the plan with spec.targets, or set spec.approvePlan to auto",
			ErrPlanTooLarge, float64(len(bundle))/(1<<20), MaxPlanSize>>20)
	}
	metadata := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{
			Name: name, Labels: job.Labels(owner.Name, job.RolePlan),
			OwnerReferences: []metav1.OwnerReference{{APIVersion: api.APIVersion, Kind: api.Kind, Name: owner.Name, UID: owner.UID}},
		}
	}
	saved := &job.SavedPlan{Name: name, Digest: digest(bundle), Readable: readable != ""}
	for chunk := range slices.Chunk(bundle, chunkSize) {
		secret := &corev1.Secret{ObjectMeta: metadata(chunkName(name, saved.Chunks)), Immutable: new(true), Data: map[string][]byte{chunkKey: chunk}}
		if err := n.createOnce(ctx, Secrets, secret); err != nil {
			return nil, err
		}
		saved.Chunks++
	}
	if !saved.Readable {
		return saved, nil
	}
	if len(readable) > chunkSize {
		readable = job.Shorten(readable, chunkSize) + "\n\nThe rest is too long for a ConfigMap. The whole text is in the saved plan.\n"
	}
	return saved, n.createOnce(ctx, ConfigMaps, &corev1.ConfigMap{ObjectMeta: metadata(name), Immutable: new(true), Data: map[string]string{ReadablePlanKey: readable}})
}

// createOnce creates an object whose name is this Pod's alone, so one that exists is from a call whose answer was lost.
func (n Namespace) createOnce(ctx context.Context, kind schema.GroupVersionKind, object any) error {
	if err := n.Create(ctx, kind, object); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}

// LoadPlan returns the bundle that was saved, bit for bit.
func (n Namespace) LoadPlan(ctx context.Context, saved *job.SavedPlan) ([]byte, error) {
	var bundle []byte
	for i := range saved.Chunks {
		var secret corev1.Secret
		if err := n.Get(ctx, Secrets, chunkName(saved.Name, i), &secret); err != nil && !apierrors.IsNotFound(err) {
			return nil, err
		}
		bundle = append(bundle, secret.Data[chunkKey]...)
	}
	if digest(bundle) != saved.Digest {
		return nil, ErrPlanDamaged
	}
	return bundle, nil
}

// PrunePlans deletes every saved plan of the object but keep, which may be nil.
func (n Namespace) PrunePlans(ctx context.Context, owner string, keep *job.SavedPlan) error {
	for _, kind := range []schema.GroupVersionKind{ConfigMaps, Secrets} {
		objects, err := n.List(ctx, kind, job.Labels(owner, job.RolePlan))
		if err != nil {
			return err
		}
		for _, object := range objects {
			if keep != nil && strings.HasPrefix(object.GetName(), keep.Name) {
				continue
			}
			if err := n.Delete(ctx, kind, object.GetName()); err != nil {
				return err
			}
		}
	}
	return nil
}

func chunkName(plan string, index int) string { return fmt.Sprintf("%s-%d", plan, index) }

func digest(bundle []byte) string { return fmt.Sprintf("%x", sha256.Sum256(bundle)) }
