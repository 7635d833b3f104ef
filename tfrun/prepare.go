package tfrun

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
	"terrahook/tfrun/source"
	"terrahook/tfrun/storage"
	"terrahook/tfrun/terraform"
)

func (r *run) source() source.Source {
	if r.Source != nil {
		return r.Source
	}
	return source.For(&r.job.Inputs)
}

func (r *run) sourceDir() string { return filepath.Join(r.WorkDir, "source") }

// fetch gets a revision of the source, or the latest if that is empty, and returns which it got.
func (r *run) fetch(ctx context.Context, revision string) (string, error) {
	err := os.MkdirAll(r.sourceDir(), 0o700)
	if err == nil {
		revision, err = r.source().Fetch(ctx, r.sourceDir(), revision)
	}
	if err != nil {
		return "", during(api.ReasonSourceFetchFailed, err)
	}
	r.logf("Fetched %s", revision)
	return revision, nil
}

// open finds the program for the module that has been fetched.
func (r *run) open(ctx context.Context) (err error) {
	config := terraform.Config{Inputs: &r.job.Inputs, SourceDir: r.sourceDir(), ScratchDir: r.WorkDir, Log: r.Log, Masker: &r.masker}
	if r.Open != nil {
		r.terraform, err = r.Open(ctx, config)
	} else {
		r.terraform, err = terraform.Open(ctx, config)
	}
	if err != nil {
		return during(api.ReasonInitFailed, err)
	}
	r.record.Binary = r.terraform.Binary()
	r.logf("Using %s", r.record.Binary)
	return nil
}

// initialize connects the module to its state, and reads what is known of that state.
func (r *run) initialize(ctx context.Context) error {
	backend, err := r.chooseBackend(ctx)
	if err != nil {
		return err
	}
	if err := r.terraform.Init(ctx, backend); err != nil {
		return during(api.ReasonInitFailed, err)
	}
	r.marker, err = r.Namespace.LoadMarker(ctx, r.job.Owner.Name, r.job.Spec.WorkspaceName())
	return err
}

func (r *run) chooseBackend(ctx context.Context) (terraform.Backend, error) {
	own, suffix := r.terraform.OwnBackend(), job.StateSuffix(r.job.Owner.Name)
	stateSecret := job.StateSecretName(r.job.Spec.WorkspaceName(), suffix)
	r.record.StateSecret = ""
	switch {
	case r.StateDir != "":
		if own != "" {
			r.logf("Warning: the module's %s backend is not used. The state is in %s", own, r.StateDir)
		}
		return terraform.LocalBackend(r.StateDir), nil
	case own == "":
		r.record.StateSecret = stateSecret
		return terraform.KubernetesBackend(r.Namespace.Name, suffix), nil
	}
	err := r.Namespace.Get(ctx, storage.Secrets, stateSecret, &corev1.Secret{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return nil, during(api.ReasonBackendAmbiguous, fmt.Errorf(
		"the module names a %s backend, but Secret %s holds a state too. Move that state to the module's backend and delete the Secret, or remove the backend from the module", own, stateSecret))
}
