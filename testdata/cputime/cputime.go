// Package cputime lets benchmarks report processor time, which other work on the machine disturbs
// far less than it does the clock's.
package cputime

import (
	"syscall"
	"testing"
)

// Loop is b.Loop as a range. It reports, as ns/op, the time of this process and of the programs that it has waited for.
func Loop(b *testing.B) func(yield func() bool) {
	return func(yield func() bool) {
		before := used(b)
		for b.Loop() {
			if !yield() {
				return
			}
		}
		b.ReportMetric(float64(used(b)-before)/float64(b.N), "ns/op")
	}
}

func used(b *testing.B) (nanoseconds int64) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			b.Fatal(err)
		}
		nanoseconds += usage.Utime.Nano() + usage.Stime.Nano()
	}
	return nanoseconds
}
