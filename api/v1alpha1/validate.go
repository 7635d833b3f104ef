package v1alpha1

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
)

// These repeat the CRD's patterns, for objects that no API server has seen.
var (
	durationPattern    = regexp.MustCompile(`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`)
	escapingPath       = regexp.MustCompile(`^/|(^|/)[.][.](/|$)`)
	gitURLPattern      = regexp.MustCompile(`^((https?|ssh|git)://[^-\s]|[A-Za-z0-9_][A-Za-z0-9._-]*@[A-Za-z0-9\[][^\s/]*:)\S+$`)
	urlPasswordPattern = regexp.MustCompile(`^[a-z]+://[^/@]*:[^/]*@`)
	commitPattern      = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	refNamePattern     = regexp.MustCompile(`^[^\x00-\x20~^:?*\[\\]+$`)
)

// Validate refuses what the CRD refuses, and the few mistakes that a schema can't see.
// Mistakes in the outputs Secret's keys and metadata are reported when it is written.
func (t *Terraform) Validate() error {
	var found problems
	spec := &t.Spec
	found.source(&spec.Source)
	found.relativePath("path", spec.Path)
	found.duration("interval", spec.Interval)
	found.duration("retryInterval", spec.RetryInterval)
	found.duration("maxRetryInterval", spec.MaxRetryInterval)
	found.oneOf("retryStrategy", string(spec.RetryStrategy), string(ExponentialBackoff), string(StaticInterval))
	found.oneOf("storeReadablePlan", spec.StoreReadablePlan, ReadablePlanHuman, ReadablePlanNone)
	found.unless(spec.Remediation.Retries == nil || *spec.Remediation.Retries >= -1, "remediation.retries", "must be -1 (no limit) or more")
	found.maxLength("approvePlan", spec.ApprovePlan, 128)
	found.unless(len(validation.IsDNS1123Label(spec.WorkspaceName())) == 0, "workspace", "must be at most 63 lower-case letters, digits and dashes")
	found.unless(!slices.Contains(spec.Targets, ""), "targets", "must not hold an empty address")
	found.unless(spec.Parallelism >= 0, "parallelism", "must not be negative")
	found.variables(spec.Vars)
	if spec.WriteOutputsToSecret != nil {
		found.objectName("writeOutputsToSecret.name", spec.WriteOutputsToSecret.Name)
	}
	found.runner(&spec.Runner)
	if len(found) == 0 {
		return nil
	}
	return errors.New(strings.Join(found, "; "))
}

type problems []string

func (p *problems) unless(ok bool, field, requirement string) {
	if !ok {
		*p = append(*p, "spec."+field+" "+requirement)
	}
}

func (p *problems) source(source *Source) {
	p.unless((source.Git != nil) != (source.Inline != nil), "source", "must set exactly one of git and inline")
	p.duration("source.interval", source.Interval)
	if source.Git != nil {
		p.git(source.Git)
	}
	if source.Inline != nil {
		p.unless(len(source.Inline) >= 1 && len(source.Inline) <= 256, "source.inline", "must have between 1 and 256 files")
	}
	for _, name := range slices.Sorted(maps.Keys(source.Inline)) {
		p.filePath(fmt.Sprintf("source.inline[%q]", name), name)
	}
}

func (p *problems) git(git *GitSource) {
	p.maxLength("source.git.url", git.URL, 2048)
	p.unless(gitURLPattern.MatchString(git.URL), "source.git.url", "must start with https://, http://, ssh://, git:// or user@host:")
	p.unless(!urlPasswordPattern.MatchString(git.URL), "source.git.url", "must not hold a password")
	p.unless(git.Ref.Commit == "" || commitPattern.MatchString(git.Ref.Commit), "source.git.ref.commit", "must be a whole commit hash, in lower case")
	p.refName("source.git.ref.tag", git.Ref.Tag)
	p.refName("source.git.ref.branch", git.Ref.Branch)
}

func (p *problems) variables(variables []Variable) {
	seen := map[string]bool{}
	for i, variable := range variables {
		field := fmt.Sprintf("vars[%d]", i)
		p.unless(variable.Name != "", field+".name", "must not be empty")
		p.unless(!seen[variable.Name], field+".name", fmt.Sprintf("repeats %q; keep one", variable.Name))
		seen[variable.Name] = true
	}
}

func (p *problems) runner(runner *Runner) {
	p.oneOf("runner.binary", string(runner.Binary), string(BinaryAuto), string(BinaryTofu), string(BinaryTerraform))
	p.maxLength("runner.version", runner.Version, 256)
	p.duration("runner.timeout", runner.Timeout)
	if runner.ServiceAccountName != "" {
		p.objectName("runner.serviceAccountName", runner.ServiceAccountName)
	}
	grace := runner.TerminationGracePeriodSeconds
	p.unless(grace == nil || *grace >= 1 && *grace <= 86400, "runner.terminationGracePeriodSeconds", "must be between 1 and 86400")
}

func (p *problems) refName(field string, name RefName) {
	p.maxLength(field, string(name), 255)
	p.unless(name == "" || refNamePattern.MatchString(string(name)), field, `must hold no space and none of ~^:?*[\`)
}

func (p *problems) relativePath(field, value string) {
	p.maxLength(field, value, 1024)
	p.unless(!escapingPath.MatchString(value), field, "must be a relative path without ..")
}

func (p *problems) filePath(field, value string) {
	p.relativePath(field, value)
	p.unless(path.Clean(value) != "." && !strings.HasSuffix(value, "/"), field, "must name a file")
}

func (p *problems) duration(field string, value Duration) {
	if value == "" {
		return
	}
	parsed, err := time.ParseDuration(string(value))
	valid := err == nil && len(value) <= 32 && durationPattern.MatchString(string(value))
	p.unless(valid && parsed >= minDuration && parsed <= maxDuration, field, "must be a duration between 1s and 87600h, such as 10m")
}

func (p *problems) objectName(field, name string) {
	p.unless(len(validation.IsDNS1123Subdomain(name)) == 0, field, "must be a Kubernetes name: lower-case letters, digits, dashes and dots")
}

func (p *problems) oneOf(field, value string, allowed ...string) {
	p.unless(value == "" || slices.Contains(allowed, value), field, "must be one of "+strings.Join(allowed, ", "))
}

func (p *problems) maxLength(field, value string, limit int) {
	p.unless(len(value) <= limit, field, fmt.Sprintf("must be at most %d characters", limit))
}
