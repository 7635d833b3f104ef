//go:build e2e

package e2e

import (
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terrahook/api/v1alpha1"
	"terrahook/deploy/internal/testkit"
)

// serveToPods serves handler at the node's address until the test ends, and returns its URL.
func serveToPods(t *testing.T, handler http.Handler) string {
	t.Helper()
	needsTestCluster(t, "a server that its Pods can reach")
	node := os.Getenv("NODE_IP")
	if node == "" {
		t.Fatal("NODE_IP is not set: -test-cluster works only under `cluster exec`")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(node, "0"))
	testkit.Must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

// A repository is served by Git's own HTTP backend. Its default branch is main.
type repository struct {
	t   *testing.T
	dir string
	url string
}

func newRepository(t *testing.T) *repository {
	t.Helper()
	git, err := exec.LookPath("git")
	testkit.Must(t, err)
	root := t.TempDir()
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	repo := &repository{t: t, dir: filepath.Join(root, "stacks"), url: serveToPods(t, backend) + "/stacks"}
	testkit.Must(t, os.Mkdir(repo.dir, 0o755))
	repo.git("init", "--initial-branch=main")
	return repo
}

func (r *repository) git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{"-C", r.dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	return strings.TrimSpace(testkit.Run(r.t, cmd))
}

// commit writes files, as name to content, and returns the hash of the new commit.
func (r *repository) commit(files map[string]string) string {
	r.t.Helper()
	for name, content := range files {
		path := filepath.Join(r.dir, name)
		testkit.Must(r.t, os.MkdirAll(filepath.Dir(path), 0o755))
		testkit.Must(r.t, os.WriteFile(path, []byte(content), 0o644))
	}
	r.git("add", ".")
	r.git("commit", "--message=Change the module")
	return r.git("rev-parse", "HEAD")
}

// commitCase adds a module of testdata/cases, in a folder of that name.
func (r *repository) commitCase(name string) string {
	r.t.Helper()
	testkit.Must(r.t, os.CopyFS(filepath.Join(r.dir, name), os.DirFS(testkit.CaseDir(name))))
	return r.commit(nil)
}

func (r *repository) at(ref v1alpha1.GitRef) v1alpha1.Source {
	return v1alpha1.Source{Git: &v1alpha1.GitSource{URL: r.url, Ref: ref}}
}

func (r *repository) main() v1alpha1.Source {
	return r.at(v1alpha1.GitRef{Branch: "main"})
}
