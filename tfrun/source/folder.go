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
	return f.read(func(string, fs.FileMode, []byte) error { return nil })
}

// Fetch copies the working copy as it is now. It has no other revision.
func (f Folder) Fetch(_ context.Context, dir, _ string) (string, error) {
	return f.read(func(name string, mode fs.FileMode, content []byte) error {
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

// ModuleEnvironment holds no credentials: modules are fetched with the user's own.
func (Folder) ModuleEnvironment() map[string]string { return unattended() }

// read visits each file with its content, and each link with its target, and returns their revision.
func (f Folder) read(visit func(name string, mode fs.FileMode, content []byte) error) (string, error) {
	entries, err := f.list()
	if err != nil {
		return "", err
	}
	files, hash := os.DirFS(f.Path), sha256.New()
	for _, entry := range entries {
		var content []byte
		if entry.mode.IsRegular() {
			content, err = fs.ReadFile(files, entry.name)
		} else {
			var target string
			target, err = fs.ReadLink(files, entry.name)
			content = []byte(target)
		}
		if err == nil {
			err = visit(entry.name, entry.mode, content)
		}
		if err != nil {
			return "", err
		}
		_, _ = fmt.Fprintf(hash, "%q %x\n", entry.name, sha256.Sum256(content))
	}
	return fmt.Sprintf("local@sha256:%x", hash.Sum(nil)), nil
}

type folderEntry struct {
	name string
	mode fs.FileMode
}

// list returns the files and links, having checked the limits without reading any.
func (f Folder) list() (entries []folderEntry, err error) {
	root, err := os.OpenRoot(f.Path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	except, _ := os.Stat(f.Except)
	var listed tally
	err = fs.WalkDir(os.DirFS(f.Path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		switch skipped := name != "." && isWorkingFile(entry.Name()); {
		case entry.IsDir() && (skipped || except != nil && os.SameFile(info, except)):
			return fs.SkipDir
		case entry.IsDir():
			return listed.addFolder(name)
		case skipped, !info.Mode().IsRegular() && entry.Type() != fs.ModeSymlink:
			return nil
		case entry.Type() == fs.ModeSymlink:
			if err := checkLink(root, name); err != nil {
				return err
			}
		}
		entries = append(entries, folderEntry{name, info.Mode()})
		return listed.addFile(name, info.Size())
	})
	return entries, err
}

func isWorkingFile(name string) bool {
	return name == ".git" || name == ".terraform" || strings.HasPrefix(name, "terraform.tfstate")
}
