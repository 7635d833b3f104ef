//go:build unix

package source

import (
	"os/exec"
	"syscall"
)

// detach leaves a command no terminal to prompt on, and makes cancelling end its children too.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
