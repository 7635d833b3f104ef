package tfrun

import (
	"context"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
)

// poll records the latest revision. The hook plans if it is new.
func (r *run) poll(ctx context.Context) error {
	revision, err := r.source.Latest(ctx)
	if err != nil {
		r.sight(r.record.Source.Revision) // Or else the next poll would be due at once.
		return during(api.ReasonSourceFetchFailed, err)
	}
	r.sight(revision)
	r.logf("The source is at %s", revision)
	return nil
}

func (r *run) sight(revision string) {
	r.record.Source = job.Sighting{Revision: revision, At: r.Now().UTC(), Generation: r.job.Generation}
}
