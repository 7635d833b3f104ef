package terraform

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/mod/sumdb/dirhash"
)

// A providerCache shares unpacked providers between Pods. Terraform overwrites an entry of its plugin
// cache that the lock file does not vouch for, even while another Pod executes it. So each run gets a
// cache of its own, with links to just the shared entries that Terraform will accept.
//
// A shared entry is HOST/NAMESPACE/TYPE/VERSION/PLATFORM, with the files "package" and "h1". It appears
// whole, by a rename, and never changes.
type providerCache struct{ shared, own string }

const (
	platform     = runtime.GOOS + "_" + runtime.GOARCH
	entryPattern = "*/*/*/*/" + platform
	// abandonedAfter is when a half-copied entry is taken for that of a dead Pod.
	abandonedAfter = time.Hour
)

// lend links the shared entries into the run's own cache.
func (c providerCache) lend(lockFile string) error {
	locked := lockedProviders(lockFile)
	errs := []error{os.MkdirAll(c.own, 0o700)}
	for _, entry := range entries(c.shared) {
		hash, err := os.ReadFile(filepath.Join(c.shared, entry, "h1"))
		version := filepath.Dir(entry)
		hashes, isLocked := locked[version]
		if err != nil || isLocked && !slices.Contains(hashes, string(hash)) {
			continue
		}
		errs = append(errs, os.MkdirAll(filepath.Join(c.own, version), 0o700), os.Symlink(filepath.Join(c.shared, entry, "package"), filepath.Join(c.own, entry)))
	}
	return errors.Join(errs...)
}

// collect shares the providers that init has downloaded.
func (c providerCache) collect() error {
	var errs []error
	for _, entry := range entries(c.own) {
		if _, err := os.Stat(filepath.Join(c.shared, entry)); err != nil {
			errs = append(errs, c.share(entry))
		}
	}
	return errors.Join(errs...)
}

func (c providerCache) share(entry string) error {
	// Another user may run the next Pod, and shares only the volume's group.
	const sharedFolder = 0o775
	target := filepath.Join(c.shared, entry)
	if err := os.MkdirAll(filepath.Dir(target), sharedFolder); err != nil {
		return err
	}
	// The folder is also the claim, so that Pods which start together do not all fill the volume with copies.
	draft := target + ".draft"
	if info, err := os.Stat(draft); err == nil && time.Since(info.ModTime()) > abandonedAfter {
		_ = os.RemoveAll(draft)
	}
	if err := os.Mkdir(draft, sharedFolder); errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	downloaded, err := filepath.EvalSymlinks(filepath.Join(c.own, entry))
	hash := ""
	if err == nil {
		hash, err = dirhash.HashDir(downloaded, "", dirhash.Hash1)
	}
	if err == nil {
		err = errors.Join(os.CopyFS(filepath.Join(draft, "package"), os.DirFS(downloaded)), os.WriteFile(filepath.Join(draft, "h1"), []byte(hash), 0o644))
	}
	if err == nil {
		if err = os.Rename(draft, target); err == nil {
			return nil
		}
	}
	_ = os.RemoveAll(draft)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return fmt.Errorf("%s: %w", filepath.Dir(entry), err)
}

func entries(cache string) []string {
	found, _ := fs.Glob(os.DirFS(cache), entryPattern)
	return found
}

// lockedProviders returns the hashes by HOST/NAMESPACE/TYPE/VERSION. Init itself reports a bad lock file.
func lockedProviders(lockFile string) map[string][]string {
	var lock struct {
		Providers []struct {
			Address string   `hcl:"address,label"`
			Version string   `hcl:"version"`
			Hashes  []string `hcl:"hashes,optional"`
			Rest    hcl.Body `hcl:",remain"`
		} `hcl:"provider,block"`
	}
	text, _ := os.ReadFile(lockFile)
	file, _ := hclsyntax.ParseConfig(text, lockFile, hcl.InitialPos)
	_ = gohcl.DecodeBody(file.Body, nil, &lock)
	locked := map[string][]string{}
	for _, provider := range lock.Providers {
		locked[strings.ToLower(provider.Address)+"/"+provider.Version] = provider.Hashes
	}
	return locked
}

// withProviderCache runs init with the cache, if there is one. A cache that fails costs only time.
func (s *Session) withProviderCache(init func() error) error {
	if s.ProviderCache == "" {
		return init()
	}
	cache := providerCache{shared: s.ProviderCache, own: filepath.Join(s.ScratchDir, "providers")}
	warn := func(err error) {
		if err != nil {
			s.print("Warning: the provider cache can't be used; check that its volume has room and can be written: " + err.Error())
		}
	}
	warn(errors.Join(os.RemoveAll(cache.own), cache.lend(filepath.Join(s.moduleDir, lockFile))))
	// Without the second, a module that has no lock file would download every time.
	s.env["TF_PLUGIN_CACHE_DIR"], s.env["TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE"] = cache.own, "true"
	err := init()
	if err == nil {
		warn(cache.collect())
	}
	return err
}
