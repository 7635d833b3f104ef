package source

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Folder is a working copy on this machine, in place of the object's source. Terraform runs in a
// copy of it, which leaves out Git's and Terraform's own files.
type Folder struct {
	Path string
	// Except is a folder to leave out too: the one into which the copy is made.
	Except string
}

// Latest digests the working copy.
func (f Folder) Latest(context.Context) (string, error) {
	return f.walk(func(string, fs.FileMode, []byte) error { return nil })
}

// Fetch copies the working copy as it is now. It has no other revision.
func (f Folder) Fetch(_ context.Context, dir, _ string) (string, error) {
	return f.walk(func(name string, mode fs.FileMode, content []byte) error {
		if mode.IsRegular() {
			return WriteFile(dir, name, content, mode.Perm()|0o600)
		}
		link := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(link), 0o755); err != nil {
			return err
		}
		return os.Symlink(string(content), link)
	})
}

// walk visits each file with its content, and each link with its target, and returns their revision.
func (f Folder) walk(visit func(name string, mode fs.FileMode, content []byte) error) (string, error) {
	files, hash := os.DirFS(f.Path), sha256.New()
	except, _ := os.Stat(f.Except)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content []byte
		switch skipped := name != "." && isWorkingFile(entry.Name()); {
		case entry.IsDir() && (skipped || except != nil && os.SameFile(info, except)):
			return fs.SkipDir
		case skipped:
			return nil
		case info.Mode().IsRegular():
			content, err = fs.ReadFile(files, name)
		case info.Mode()&fs.ModeSymlink != 0:
			var target string
			target, err = fs.ReadLink(files, name)
			content = []byte(target)
		default:
			return nil
		}
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(hash, "%q %x\n", name, sha256.Sum256(content))
		return visit(name, info.Mode(), content)
	})
	return fmt.Sprintf("local@sha256:%x", hash.Sum(nil)), err
}

func isWorkingFile(name string) bool {
	return name == ".git" || name == ".terraform" || strings.HasPrefix(name, "terraform.tfstate")
}

// ModuleEnvironment is empty: a working copy has no credentials.
func (Folder) ModuleEnvironment() map[string]string { return nil }
