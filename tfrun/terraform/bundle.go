package terraform

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"terrahook/tfrun/source"
	"terrahook/tfrun/storage"
)

// A bundle is a zip archive with all that an apply in another Pod needs, beside the source.
const (
	bundleText = "plan.txt"
	bundlePlan = "tfplan"
	// bundleSensitive holds the values to mask.
	bundleSensitive = "sensitive.json"
	// bundleFiles holds what init and plan wrote into the source: the lock file, and such files as archive_file makes.
	bundleFiles = "files/"
)

// Export returns the plan's bundle, and its text with outputs by name only.
func (s *Session) Export(ctx context.Context) (bundle []byte, readable string, err error) {
	text, err := s.tf.ShowPlanFileRaw(ctx, s.planFile())
	if err != nil {
		return nil, "", s.plainError(err)
	}
	text = strings.TrimSpace(text) + "\n"
	bundle, err = s.pack(s.Masker.Hide(text))
	return bundle, s.Masker.Hide(withoutOutputValues(text)), err
}

func (s *Session) pack(text string) ([]byte, error) {
	now, err := stampFiles(s.SourceDir)
	if err != nil {
		return nil, err
	}
	paths := map[string]string{bundlePlan: s.planFile()}
	for name, stamp := range now {
		if s.fetched[name] != stamp {
			paths[bundleFiles+name] = filepath.Join(s.SourceDir, name)
		}
	}

	var buffer bundleBuffer
	archive := zip.NewWriter(&buffer)
	add := func(name string, content io.Reader, mode fs.FileMode) error {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		header.SetMode(mode)
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = io.Copy(entry, content)
		}
		return err
	}
	if err := cmp.Or(add(bundleText, strings.NewReader(text), 0o600), add(bundleSensitive, bytes.NewReader(s.sensitive), 0o600)); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		content, err := os.Open(paths[name])
		if err != nil {
			return nil, err
		}
		if err := errors.Join(add(name, content, now[strings.TrimPrefix(name, bundleFiles)].mode|0o600), content.Close()); err != nil {
			return nil, err
		}
	}
	err = archive.Close()
	return buffer.packed.Bytes(), err
}

// bundleBuffer ends the packing of a bundle as soon as it is too large to save.
type bundleBuffer struct{ packed bytes.Buffer }

func (b *bundleBuffer) Write(more []byte) (int, error) {
	if b.packed.Len()+len(more) > storage.MaxPlanSize {
		return 0, storage.ErrPlanTooLarge
	}
	return b.packed.Write(more)
}

// Restore unpacks a bundle for Apply. It comes before Init, which then installs the plan's provider versions.
func (s *Session) Restore(bundle []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(bundle), int64(len(bundle)))
	if err != nil {
		return err
	}
	s.restored = true
	for _, entry := range archive.File {
		content, err := fs.ReadFile(archive, entry.Name)
		if err != nil {
			return err
		}
		if name, inSource := strings.CutPrefix(entry.Name, bundleFiles); inSource {
			err = source.WriteFile(s.SourceDir, name, content, entry.Mode().Perm())
		} else if entry.Name == bundlePlan {
			err = os.WriteFile(s.planFile(), content, 0o600)
		} else if entry.Name == bundleSensitive {
			s.Masker.AddJSON(content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// BundleText returns the whole text of a bundle's plan, with the values of outputs that are not sensitive.
func BundleText(bundle []byte) (string, error) {
	archive, err := zip.NewReader(bytes.NewReader(bundle), int64(len(bundle)))
	if err != nil {
		return "", fmt.Errorf("the saved plan can't be opened: %w", err)
	}
	text, err := fs.ReadFile(archive, bundleText)
	return string(text), err
}

type fileStamps map[string]fileStamp

type fileStamp struct {
	size     int64
	mode     fs.FileMode
	modified time.Time
}

func stampFiles(dir string) (fileStamps, error) {
	stamps := fileStamps{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == dataDir || entry.Name() == ".git"):
			return fs.SkipDir
		case !entry.Type().IsRegular() || entry.Name() == overrideFile:
			return nil
		}
		info, err := entry.Info()
		if err == nil {
			stamps[name] = fileStamp{info.Size(), info.Mode(), info.ModTime()}
		}
		return err
	})
	return stamps, err
}
