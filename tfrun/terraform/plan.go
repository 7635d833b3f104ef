package terraform

import (
	"cmp"
	"context"
	"path/filepath"
	"sync"

	"github.com/hashicorp/terraform-exec/tfexec"
	tfjson "github.com/hashicorp/terraform-json"
)

const defaultParallelism = 10

func (s *Session) planFile() string { return filepath.Join(s.ScratchDir, "tfplan") }

func (s *Session) parallelism() *tfexec.ParallelismOption {
	return tfexec.Parallelism(cmp.Or(int(s.Inputs.Spec.Parallelism), defaultParallelism))
}

func (s *Session) lockTimeout() *tfexec.LockTimeoutOption {
	return tfexec.LockTimeout(s.Inputs.Spec.TFState.LockTimeout.Or(0).String())
}

// Plan makes a plan, and keeps it for Apply and Export.
func (s *Session) Plan(ctx context.Context) (*Plan, error) {
	options := []tfexec.PlanOption{tfexec.Out(s.planFile()), tfexec.Destroy(s.Inputs.Spec.Destroy), s.parallelism(), s.lockTimeout()}
	for _, target := range s.Inputs.Spec.Targets {
		options = append(options, tfexec.Target(target))
	}
	for _, file := range s.variableFiles() {
		options = append(options, tfexec.VarFile(file))
	}
	progress := &progress{session: s}
	changes, planErr := s.tf.PlanJSON(ctx, lineWriter(progress.line), options...)
	s.tf.SetStdout(nil) // Or else it gets the JSON of the plan and of the state, values and all.

	var (
		reading           sync.WaitGroup
		state             *State
		shown             *tfjson.Plan
		stateErr, showErr error
	)
	reading.Go(func() { state, stateErr = s.State(ctx) })
	if planErr == nil {
		shown, showErr = s.tf.ShowPlanFile(ctx, s.planFile(), tfexec.JSONNumber(true))
		s.maskPlanned(shown)
	}
	reading.Wait()
	if err := cmp.Or(progress.finish(planErr), s.plainError(showErr), stateErr); err != nil {
		return nil, err
	}
	configuration, err := s.configurationDigest()
	if err != nil {
		return nil, err
	}
	return describePlan(&s.Inputs.Spec, shown, changes, configuration, state), nil
}
