package terraform

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	api "terrahook/api/v1alpha1"
)

// variablesFile lies outside the source, where no archive_file or fileset picks it up.
func (s *Session) variablesFile() string { return filepath.Join(s.ScratchDir, "inputs.tfvars.json") }

// writeVariables writes JSON, in which strings are literal and stay off the command line.
func (s *Session) writeVariables() error {
	if len(s.Inputs.Variables) == 0 {
		return nil
	}
	encoded, err := json.MarshalIndent(s.Inputs.Variables, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(s.variablesFile(), encoded, 0o600)
}

// variableFiles returns the -var-file arguments, weakest first. They all beat *.auto.tfvars.
func (s *Session) variableFiles() []string {
	if len(s.Inputs.Variables) == 0 {
		return nil
	}
	return []string{s.variablesFile()}
}

// earlyVariables returns the environment that gives the variable files to OpenTofu's other commands.
// It evaluates variables in module sources, backends and state encryption, and terraform-exec has no option for that.
func (s *Session) earlyVariables(inherited map[string]string) map[string]string {
	if s.binary != api.BinaryTofu || !s.atLeast("1.8.0") {
		return nil
	}
	var arguments strings.Builder
	for _, file := range s.variableFiles() {
		arguments.WriteString(" " + strconv.Quote("-var-file="+file))
	}
	env := map[string]string{}
	for _, command := range []string{"init", "show", "state_pull", "workspace_new", "workspace_select"} {
		name := "TF_CLI_ARGS_" + command
		env[name] = inherited[name] + arguments.String()
	}
	return env
}
