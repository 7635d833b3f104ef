package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

const (
	maxBytes = 512 << 20
	maxFiles = 100_000

	shrink = "move what Terraform does not need out of it"
)

var errDownloadTooLarge = fmt.Errorf("the source's download is over %d MiB; %s", maxBytes>>20, shrink)

// tally counts a source's entries before they are written.
type tally struct {
	bytes, files, folders int64
}

func (t *tally) addFile(name string, size int64) error {
	if size > maxBytes-t.bytes {
		return fmt.Errorf("the source is over %d MiB at %q; %s", maxBytes>>20, name, shrink)
	}
	t.bytes += size
	return count(&t.files, "files", name)
}

func (t *tally) addFolder(name string) error {
	return count(&t.folders, "folders", name)
}

func count(seen *int64, kind, name string) error {
	if *seen++; *seen > maxFiles {
		return fmt.Errorf("the source has over 100,000 %s at %q; %s", kind, name, shrink)
	}
	return checkPath(name)
}

func checkPath(name string) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the path %q leaves the source's root; give it a relative name without \"..\"", name)
	}
	return nil
}

// checkLinks is for a finished tree, since links that are each harmless can lead outside together.
func checkLinks(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		return checkLink(root, name)
	})
}

func checkLink(root *os.Root, name string) error {
	target, err := root.Readlink(name)
	if err != nil {
		return err
	}
	_, err = root.Stat(name)
	dangling := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
	switch {
	case err == nil, dangling && filepath.IsLocal(filepath.Join(filepath.Dir(name), target)):
		return nil
	case errors.Is(err, syscall.ELOOP):
		return fmt.Errorf("the link %q to %q leads through too many links; point it straight at its file", name, target)
	}
	return fmt.Errorf("the link %q to %q leaves the source's root; remove it, or make it a relative link to a file inside", name, target)
}
