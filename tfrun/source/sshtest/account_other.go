//go:build !linux

package sshtest

import (
	"os"
	"syscall"
)

func account() (uid, gid int, attributes *syscall.SysProcAttr) {
	return os.Getuid(), os.Getgid(), nil
}
