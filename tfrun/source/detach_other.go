//go:build !unix

package source

import "os/exec"

// detach has nothing to do where there are no process sessions.
func detach(*exec.Cmd) {}
