package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
	"terrahook/tfrun/source/gittest"
)

func gitAt(url string, ref api.GitRef) Source {
	source, _ := For(&job.Inputs{Spec: api.TerraformSpec{Source: api.Source{Git: &api.GitSource{URL: url, Ref: ref}}}}, "")
	return source
}

// fetched returns the revision, and the content of the file "which".
func fetched(t *testing.T, source Source, revision string) (string, string) {
	t.Helper()
	dir := t.TempDir()
	revision, err := source.Fetch(t.Context(), dir, revision)
	if err != nil {
		t.Fatal(err)
	}
	content, err := os.ReadFile(filepath.Join(dir, "which"))
	if err != nil {
		t.Fatal(err)
	}
	return revision, string(content)
}

func TestEachKindOfRef(t *testing.T) {
	repo := gittest.New(t)
	commits := map[string]string{}
	commit := func(which string) { commits[which] = repo.Commit(map[string]string{"which": which}) }
	commit("old")
	commit("tagged")
	repo.Git("tag", "--annotate", "--message=release", "v1")
	commit("namesake")
	repo.Git("branch", "v1")
	repo.Git("branch", "team/--upload-pack=x")
	commit("head")

	for _, c := range []struct {
		ref         api.GitRef
		name, which string
	}{
		{api.GitRef{}, "main@", "head"},
		{api.GitRef{Branch: "v1"}, "v1@", "namesake"},
		{api.GitRef{Branch: "team/--upload-pack=x"}, "team/--upload-pack=x@", "namesake"},
		{api.GitRef{Tag: "v1", Branch: "main"}, "v1@", "tagged"},
		{api.GitRef{Commit: commits["old"], Tag: "v1"}, "", "old"},
	} {
		source, want := gitAt(repo.URL, c.ref), c.name+"sha1:"+commits[c.which]
		if revision, which := fetched(t, source, ""); revision != want || which != c.which {
			t.Errorf("%+v fetched %s at %s, want %s at %s", c.ref, which, revision, c.which, want)
		}
		if latest, err := source.Latest(t.Context()); latest != want {
			t.Errorf("%+v: the latest is %s (%v), want %s", c.ref, latest, err, want)
		}
	}

	earlier := "gone@sha1:" + commits["old"]
	if revision, which := fetched(t, gitAt(repo.URL, api.GitRef{Branch: "gone"}), earlier); revision != earlier || which != "old" {
		t.Errorf("an earlier revision of a branch that is gone gave %s at %s", which, revision)
	}
}

func TestAMissingRefIsNamed(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit(nil)
	missing := strings.Repeat("1", 40)
	for name, ref := range map[string]api.GitRef{"refs/heads/nope": {Branch: "nope"}, "refs/tags/main": {Tag: "main"}, missing: {Commit: missing}} {
		if _, err := gitAt(repo.URL, ref).Fetch(t.Context(), t.TempDir(), ""); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%+v: %v", ref, err)
		}
	}
	if _, err := gitAt(repo.URL, api.GitRef{Branch: "nope"}).Latest(t.Context()); err == nil || !strings.Contains(err.Error(), "has no refs/heads/nope") {
		t.Error(err)
	}
}
