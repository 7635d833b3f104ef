package terraform

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"
	"time"

	"terrahook/metacontroller/local"
	"terrahook/testdata/cputime"
	"terrahook/tfrun/job"
	"terrahook/tfrun/storage"
)

// BenchmarkLimitPlan packs a plan that does not compress, saves it in a store in memory, and loads it.
func BenchmarkLimitPlan(b *testing.B) {
	sessionWithPlan := func(b *testing.B, size int64) *Session {
		s := &Session{Config: Config{SourceDir: b.TempDir(), ScratchDir: b.TempDir()}}
		file, err := os.Create(s.planFile())
		if err != nil {
			b.Fatal(err)
		}
		if _, err := io.CopyN(file, rand.Reader, size); errors.Join(err, file.Close()) != nil {
			b.Fatal("the plan was not written: ", err)
		}
		return s
	}
	saveAndLoad := func(s *Session) ([]byte, error) {
		bundle, err := s.pack("")
		if err != nil {
			return nil, err
		}
		namespace := storage.Namespace{API: local.NewStore(time.Now), Name: "default"}
		saved, err := namespace.SavePlan(b.Context(), job.Ref{Name: "app", UID: "u"}, "plan", bundle, "")
		if err != nil {
			return nil, err
		}
		return namespace.LoadChunks(b.Context(), &saved.Chunks)
	}
	for _, quarters := range []int64{1, 2, 4} {
		b.Run(fmt.Sprint("quarters=", quarters), func(b *testing.B) {
			size := quarters * (storage.MaxPlanSize/4 - 1<<14)
			s := sessionWithPlan(b, size)
			for range cputime.Loop(b) {
				if bundle, err := saveAndLoad(s); err != nil || int64(len(bundle)) < size {
					b.Fatalf("%d bytes: %v", len(bundle), err)
				}
			}
		})
	}
	b.Run("past", func(b *testing.B) {
		s := sessionWithPlan(b, 16*storage.MaxPlanSize)
		for range cputime.Loop(b) {
			if _, err := saveAndLoad(s); !errors.Is(err, storage.ErrPlanTooLarge) {
				b.Fatal(err)
			}
		}
	})
}
