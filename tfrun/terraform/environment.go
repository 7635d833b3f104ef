package terraform

import (
	"errors"
	"os"
	"slices"
	"strings"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
)

func (s *Session) setEnvironment() error {
	// SetEnv refuses TF_VAR_ and TF_CLI_ARGS_, but keeps this very map, so it is filled afterwards.
	s.env = map[string]string{}
	if err := s.tf.SetEnv(s.env); err != nil {
		return err
	}
	for name, setting := range s.Environment {
		s.env[name] = setting.Value
	}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		// The kubelet leaves a reference to a variable whose Secret is gone as it is.
		if _, known := s.Environment[name]; !known || !strings.Contains(value, "$(") {
			s.env[name] = value
		}
	}
	delete(s.env, "TF_DATA_DIR")
	s.env["CHECKPOINT_DISABLE"] = "1"
	if s.cliConfig() != nil {
		s.env["TF_CLI_CONFIG_FILE"] = s.cliConfigFile()
	}
	if slices.ContainsFunc(s.Inputs.Files, func(file job.File) bool { return file.Location == api.LocationHome }) {
		s.env["HOME"] = s.HomeDir
	}
	return nil
}

// startingUp lets a command run that holds little memory, and spends a third of its time collecting
// the garbage of its own start. Other commands hold the state, and start providers that would inherit this.
func (s *Session) startingUp(command func() error) error {
	if _, set := s.env["GOGC"]; !set {
		s.env["GOGC"] = "400"
		defer delete(s.env, "GOGC")
	}
	return command()
}

// The kubernetes backend takes its cluster from KUBE_ variables, and init takes settings from arguments.
func (s *Session) environmentMayMoveState() bool {
	for name, value := range s.env {
		if strings.HasPrefix(name, "KUBE_") || strings.HasPrefix(name, "TF_CLI_ARGS") && strings.Contains(value, "-backend") {
			return true
		}
	}
	return false
}

// setLogging sends Terraform's own log to ours, if TF_LOG asks for one. Left alone, terraform-exec turns it off.
func (s *Session) setLogging() error {
	all, core, provider := s.env["TF_LOG"], s.env["TF_LOG_CORE"], s.env["TF_LOG_PROVIDER"]
	if all+core+provider == "" {
		return nil
	}
	s.tf.SetStderr(lineWriter(s.print))
	return errors.Join(s.tf.SetLog(all), s.tf.SetLogCore(core), s.tf.SetLogProvider(provider), s.tf.SetLogPath("/dev/stderr"))
}

// earlyVariables returns the environment that gives the variable files to OpenTofu's other commands.
// It evaluates variables in module sources, backends and state encryption, and terraform-exec has no option for that.
func (s *Session) earlyVariables() map[string]string {
	if s.binary != api.BinaryTofu || !s.atLeast("1.8.0") {
		return nil
	}
	var arguments strings.Builder
	for _, file := range s.variableFiles() {
		// These variables are split as a shell would, and the name is a user's.
		arguments.WriteString(" '-var-file=" + strings.ReplaceAll(file, "'", `'"'"'`) + "'")
	}
	env := map[string]string{}
	for _, command := range []string{"init", "show", "state_pull", "state_push", "force_unlock", "workspace_new", "workspace_select"} {
		name := "TF_CLI_ARGS_" + command
		env[name] = s.env[name] + arguments.String()
	}
	return env
}
