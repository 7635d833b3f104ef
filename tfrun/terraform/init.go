package terraform

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	api "terrahook/api/v1alpha1"
)

const dataDir = ".terraform"

// Init installs modules and providers, connects to the backend and selects the workspace.
func (s *Session) Init(ctx context.Context, backend Backend) error {
	// A committed .terraform would name another backend or workspace.
	if err := os.RemoveAll(filepath.Join(s.moduleDir, dataDir)); err != nil {
		return err
	}
	if info, err := os.Stat(filepath.Join(s.moduleDir, "terraform.tfstate")); err == nil && info.Size() > 0 {
		return errors.New("the source holds a terraform.tfstate, which would be ignored; push that state to the backend with terraform state push, and remove the file from the source")
	}
	options, err := s.writeBackend(backend)
	if err != nil {
		return err
	}
	if len(backend.Settings) == 0 && !s.environmentMayMoveState() {
		s.storedState = backend.Stored
	}
	// Providers get no credentials of the source.
	usual := maps.Clone(s.env)
	maps.Copy(s.env, s.ModuleEnvironment)
	s.tf.SetStdout(lineWriter(s.initProgress))
	options = append(options, tfexec.Upgrade(s.Inputs.Spec.UpgradeOnInit && !s.restored))
	err = s.withProviderCache(func() error {
		return s.startingUp(func() error { return s.tf.Init(ctx, options...) })
	})
	s.tf.SetStdout(nil)
	clear(s.env)
	maps.Copy(s.env, usual)

	if workspace := s.Inputs.Spec.WorkspaceName(); err == nil && workspace != api.DefaultWorkspace {
		if err = s.tf.WorkspaceSelect(ctx, workspace); err != nil && ctx.Err() == nil {
			err = s.tf.WorkspaceNew(ctx, workspace)
		}
	}
	return s.plainError(err)
}

// initProgress leaves out init's advice for people at a terminal.
func (s *Session) initProgress(line string) {
	for _, prefix := range []string{"Initializing ", "Upgrading ", "Downloading ", "- "} {
		if strings.HasPrefix(line, prefix) {
			s.print(line)
		}
	}
}

// plainError is the error of a command that has no JSON form.
func (s *Session) plainError(err error) error {
	if err == nil {
		return nil
	}
	return s.failure(humanErrors(err.Error()))
}
