package source

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
	"terrahook/tfrun/source/webtest"
)

type files = map[string]string

var (
	withPassword = webtest.Options{Username: "deploy", Password: `hunter2 "$(id)" 'a\b' #;`}
	withToken    = webtest.Options{BearerToken: "token-hunter2"}
)

// TestMain keeps the developer's own setup out of the tests.
func TestMain(m *testing.M) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "GIT_") || name == "SSH_AUTH_SOCK" {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	// ssh finds the user's files by /etc/passwd, whatever HOME says.
	_ = os.Setenv("GIT_SSH_COMMAND", "ssh -F /dev/null -o IdentityFile=none -o UserKnownHostsFile=/dev/null")
	m.Run()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tryOpen names a secretRef if there is data. Its scratch folder has a name that needs quoting everywhere.
func tryOpen(t *testing.T, spec api.Source, data secret) (Source, error) {
	if ref := (&api.LocalRef{Name: "access"}); data != nil && spec.Git != nil {
		spec.Git.SecretRef = ref
	} else if data != nil {
		spec.OCI.SecretRef = ref
	}
	scratch := filepath.Join(t.TempDir(), `it's "a" $(dir) %d \`)
	return For(&job.Inputs{Spec: api.TerraformSpec{Source: spec}, SourceCredentials: data}, scratch)
}

func open(t *testing.T, spec api.Source, data secret) Source {
	t.Helper()
	source, err := tryOpen(t, spec, data)
	must(t, err)
	return source
}

func gitAt(t *testing.T, url string, ref api.GitRef) Source {
	return open(t, api.Source{Git: &api.GitSource{URL: url, Ref: ref}}, nil)
}

func privateGit(t *testing.T, url string, data secret) Source {
	return open(t, api.Source{Git: &api.GitSource{URL: url, RecurseSubmodules: true}}, data)
}

// with returns a copy of a Secret with one key changed.
func with(data secret, key, value string) secret {
	data = maps.Clone(data)
	data[key] = []byte(value)
	return data
}

func folderOf(t *testing.T, content files) string {
	dir := t.TempDir()
	for name, text := range content {
		must(t, WriteFile(dir, name, []byte(text), 0o644))
	}
	return dir
}

// fetched returns the revision, and the content of the file "which".
func fetched(t *testing.T, source Source, revision string) (string, string) {
	t.Helper()
	dir := t.TempDir()
	revision, err := source.Fetch(t.Context(), dir, revision)
	must(t, err)
	content, err := os.ReadFile(filepath.Join(dir, "which"))
	must(t, err)
	return revision, string(content)
}

// expectFiles fetches the source, compares all but Git's own files, and returns their folder.
func expectFiles(t *testing.T, source Source, want files) string {
	t.Helper()
	dir, got := t.TempDir(), files{}
	_, err := source.Fetch(t.Context(), dir, "")
	must(t, err)
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.Contains(name, ".git") {
			var content []byte
			content, err = os.ReadFile(filepath.Join(dir, name))
			got[name] = string(content)
		}
		return err
	}))
	if !maps.Equal(got, want) {
		t.Errorf("fetched %v, want %v", got, want)
	}
	return dir
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, want an error with %q", err, part)
		}
	}
	if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the error shows a credential: %v", err)
	}
}

// expectRefusal returns the folder that was fetched into.
func expectRefusal(t *testing.T, source Source, parts ...string) string {
	t.Helper()
	dir := t.TempDir()
	_, err := source.Fetch(t.Context(), dir, "")
	expectError(t, err, parts...)
	return dir
}

func expectNoCredentials(t *testing.T, server *webtest.Server) {
	t.Helper()
	if seen := server.Authorizations(); len(seen) == 0 || strings.Join(seen, "") != "" {
		t.Errorf("the other server saw %q, want requests with no credentials", seen)
	}
}
