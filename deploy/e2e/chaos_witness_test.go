//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"
)

// applyLength gives faults the time to strike an apply.
const applyLength = 2 * time.Second

// A sighting is one apply, as seen from outside. It lasts for as long as its connection is open.
type sighting struct {
	object, pod string
	version     int
	hung        bool
	start, end  time.Time
}

// An applyWitness records every apply of its module, and can make one hang.
type applyWitness struct {
	url string

	mutex     sync.Mutex
	sightings []*sighting
	hangNext  bool
}

func (ns *namespace) newApplyWitness() *applyWitness {
	w, routes := &applyWitness{}, http.NewServeMux()
	routes.HandleFunc("/hang", func(response http.ResponseWriter, _ *http.Request) {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		_, _ = fmt.Fprint(response, w.hangNext)
		w.hangNext = false
	})
	routes.HandleFunc("/apply", func(_ http.ResponseWriter, request *http.Request) {
		version, _ := strconv.Atoi(request.FormValue("version"))
		seen := &sighting{object: request.FormValue("object"), pod: request.FormValue("pod"), version: version, hung: request.FormValue("hung") == "true"}
		w.mutex.Lock()
		seen.start, w.sightings = time.Now(), append(w.sightings, seen)
		w.mutex.Unlock()

		done := time.After(applyLength)
		if seen.hung {
			done = nil
		}
		select {
		case <-done:
		case <-request.Context().Done():
		case <-ns.t.Context().Done():
		}
		w.mutex.Lock()
		defer w.mutex.Unlock()
		seen.end = time.Now()
	})
	w.url = serveToPods(ns.t, routes)
	return w
}

func (w *applyWitness) module(object string) string {
	return fmt.Sprintf(`
variable "release" { type = string }

resource "terraform_data" "release" {
  input            = "%[1]s-${var.release}"
  triggers_replace = var.release
  provisioner "local-exec" {
    command = <<-SCRIPT
      hung=$(curl -fsS %[2]s/hang)
      [ "$hung" != true ] || %[3]s
      exec curl -fsS -d "object=%[1]s&version=${var.release}&pod=$(uname -n)&hung=$hung" %[2]s/apply
    SCRIPT
  }
}

output "release" { value = terraform_data.release.output }
`, object, w.url, hangTerraform)
}

func (w *applyWitness) hangOne() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.hangNext = true
}

// seen returns the applies so far, in the order in which they began.
func (w *applyWitness) seen() (sightings []sighting) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, seen := range w.sightings {
		sightings = append(sightings, *seen)
	}
	return sightings
}

func (w *applyWitness) underway(hung bool) []sighting {
	return slices.DeleteFunc(w.seen(), func(seen sighting) bool { return !seen.end.IsZero() || seen.hung != hung })
}
