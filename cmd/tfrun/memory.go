package main

import (
	"os"
	"regexp"
)

var oomKills = regexp.MustCompile(`(?m)^oom_kill [1-9]`)

// ranOutOfMemory reports whether the kernel has killed a process of this container for want of
// memory. Where it kills only the largest, the runner lives to see Terraform or a provider vanish.
func ranOutOfMemory() bool {
	v2, _ := os.ReadFile("/sys/fs/cgroup/memory.events")
	v1, _ := os.ReadFile("/sys/fs/cgroup/memory/memory.oom_control")
	return oomKills.Match(v2) || oomKills.Match(v1)
}
