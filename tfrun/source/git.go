package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	api "terrahook/api/v1alpha1"
)

type gitSource struct {
	spec *api.GitSource
}

// gitTarget is what to fetch. Either field may be unknown until the remote has been asked.
type gitTarget struct {
	ref, commit string
}

func (t gitTarget) revision() string {
	algorithm := "sha1:"
	if len(t.commit) == 64 {
		algorithm = "sha256:"
	}
	if t.ref == "" {
		return algorithm + t.commit
	}
	name, isBranch := strings.CutPrefix(t.ref, "refs/heads/")
	if !isBranch {
		name = strings.TrimPrefix(t.ref, "refs/tags/")
	}
	return name + "@" + algorithm + t.commit
}

// specified returns the target as far as the spec tells. It is zero for the remote's HEAD.
func (g *gitSource) specified() gitTarget {
	switch ref := g.spec.Ref; {
	case ref.Commit != "":
		return gitTarget{commit: ref.Commit}
	case ref.Tag != "":
		return gitTarget{ref: "refs/tags/" + string(ref.Tag)}
	case ref.Branch != "":
		return gitTarget{ref: "refs/heads/" + string(ref.Branch)}
	}
	return gitTarget{}
}

func (g *gitSource) Latest(ctx context.Context) (string, error) {
	target, err := g.resolve(ctx)
	return target.revision(), err
}

func (g *gitSource) resolve(ctx context.Context) (gitTarget, error) {
	target := g.specified()
	if target.commit != "" {
		return target, nil
	}
	name := cmp.Or(target.ref, "HEAD")
	listing, err := g.git(ctx, "", "ls-remote", "--symref", "--", g.spec.URL, name, name+"^{}")
	if err != nil {
		return target, err
	}
	commits, head := parseListing(listing)
	if commits[name] == "" {
		return target, fmt.Errorf("%s has no %s; correct spec.source.git.ref, or push it", g.spec.URL, name)
	}
	return gitTarget{ref: cmp.Or(target.ref, head, name), commit: commits[name]}, nil
}

// parseListing returns the commit of each ref in the output of ls-remote, and the ref that HEAD points to.
func parseListing(listing string) (commits map[string]string, head string) {
	commits = map[string]string{}
	for line := range strings.Lines(listing) {
		value, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if target, symbolic := strings.CutPrefix(value, "ref: "); !symbolic {
			commits[strings.TrimSuffix(name, "^{}")] = value // An annotated tag's commit follows the tag.
		} else if name == "HEAD" {
			head = target
		}
	}
	return commits, head
}

func (g *gitSource) Fetch(ctx context.Context, dir, revision string) (string, error) {
	target := g.specified()
	var err error
	if revision != "" {
		target = gitTarget{commit: digestOf(revision)}
	} else if target == (gitTarget{}) {
		if target, err = g.resolve(ctx); err != nil {
			return "", err
		}
	}
	if target.commit, err = g.checkOut(ctx, dir, target); err != nil {
		return "", err
	}
	return cmp.Or(revision, target.revision()), nil
}

func (g *gitSource) checkOut(ctx context.Context, dir string, target gitTarget) (string, error) {
	format := "sha1"
	if len(target.commit) == 64 {
		format = "sha256"
	}
	if _, err := g.git(ctx, dir, "init", "--quiet", "--template=", "--object-format="+format); err != nil {
		return "", err
	}
	fetch := []string{"fetch", "--quiet", "--no-tags", "--no-auto-gc"}
	_, err := g.git(ctx, dir, append(fetch, "--depth=1", "--", g.spec.URL, cmp.Or(target.commit, target.ref))...)
	if err != nil && target.commit != "" && ctx.Err() == nil {
		// Some servers hand out only the commits at the tips of refs.
		_, err = g.git(ctx, dir, append(fetch, "--", g.spec.URL, "+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*")...)
	}
	if err != nil {
		return "", err
	}
	wanted := cmp.Or(target.commit, "FETCH_HEAD")
	commit, err := g.git(ctx, dir, "rev-parse", "--verify", "--quiet", "--end-of-options", wanted+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%s has no commit %s; correct spec.source.git.ref, or push it", g.spec.URL, cmp.Or(target.commit, target.ref))
	}
	_, err = g.git(ctx, dir, "checkout", "--quiet", "--detach", commit)
	return commit, err
}

// git runs the program with no shell, so that users' text stays one argument.
func (g *gitSource) git(ctx context.Context, dir string, arguments ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", arguments...)
	command.Dir, command.WaitDelay = dir, time.Second
	command.Env = append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=https:http:ssh:git")
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("git is not on PATH; install it, or use an image that has it")
	}
	if err != nil {
		return "", fmt.Errorf("git %s of %s failed; check spec.source.git: %s", arguments[0], g.spec.URL, cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return strings.TrimSpace(string(stdout)), nil
}

func (g *gitSource) ModuleEnvironment() map[string]string { return nil }
