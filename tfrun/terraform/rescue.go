package terraform

import (
	"context"
	"os"
	"path/filepath"
)

// Terraform leaves the state in this file when the backend refuses it.
func (s *Session) unsavedFile() string { return filepath.Join(s.moduleDir, "errored.tfstate") }

// Unsaved returns the state that the backend has refused during Apply, or nil.
func (s *Session) Unsaved() []byte {
	state, _ := os.ReadFile(s.unsavedFile())
	return state
}

// Push writes a state to the backend. Terraform refuses if that has a newer one, or one of another lineage.
func (s *Session) Push(ctx context.Context, state []byte) error {
	path := filepath.Join(s.ScratchDir, "pushed.tfstate")
	if err := os.WriteFile(path, state, 0o600); err != nil {
		return err
	}
	return s.plainError(s.tf.StatePush(ctx, path))
}
