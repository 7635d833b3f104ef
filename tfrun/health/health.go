// Package health probes what a module has made. Its errors show a check's template, and never what
// that was filled with: the libraries' own errors quote hosts and URLs, so none is passed on.
package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
)

const (
	betweenTries = 250 * time.Millisecond
	// longestTry keeps one packet that got lost from using up the whole timeout.
	longestTry = 10 * time.Second
)

// Check runs the checks side by side, each until it passes or its time is up.
func Check(ctx context.Context, checks []api.HealthCheck, outputs []job.Output, renames map[string]string) error {
	values := templateValues(outputs, renames)
	errs := make([]error, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() {
			if err := run(ctx, &check, values); err != nil {
				errs[i] = fmt.Errorf("health check %s (%s %s) failed: %w", check.Name, check.Type, check.Target(), err)
			}
		})
	}
	running.Wait()
	return errors.Join(errs...)
}

func run(ctx context.Context, check *api.HealthCheck, values map[string]any) error {
	target, err := render(check, values)
	if err != nil {
		return err
	}
	probe, err := newProbe(check.Type, target)
	if err != nil {
		return err
	}
	timeout := check.Timeout.Or(api.DefaultCheckTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var cause error
	for delay := betweenTries; ctx.Err() == nil; delay = min(2*delay, 2*time.Second) {
		try, end := context.WithTimeout(ctx, max(longestTry, timeout/2))
		err := probe(try)
		end()
		if err == nil {
			return nil
		}
		if cause == nil || ctx.Err() == nil {
			cause = err // A try that the deadline has cut short says less than the one before.
		}
		select {
		case <-ctx.Done():
		case <-time.After(delay):
		}
	}
	return fmt.Errorf("%w, after trying for %s; check the service, or raise the check's timeout", cmp.Or(cause, errNoAnswer), timeout)
}
