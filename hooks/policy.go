package hooks

import (
	"fmt"
	"slices"
	"strings"

	api "terrahook/api/v1alpha1"
)

// Allowed lists the names that objects may use. An entry that ends in * stands for all that start
// like it. An empty list allows every name.
type Allowed []string

func (a Allowed) allows(name string) bool {
	return len(a) == 0 || slices.ContainsFunc(a, func(entry string) bool {
		prefix, isPattern := strings.CutSuffix(entry, "*")
		return name == entry || isPattern && strings.HasPrefix(name, prefix)
	})
}

// checkPolicy refuses a runner that the operator does not allow. The defaults are always allowed.
func (h Hooks) checkPolicy(runner *api.Runner) error {
	check := func(field, name, standard string, allowed Allowed) error {
		if name == "" || name == standard || allowed.allows(name) {
			return nil
		}
		return fmt.Errorf("spec.runner.%s is %q, which the operator does not allow; use %s or one of: %s", field, name, standard, strings.Join(allowed, ", "))
	}
	if err := check("serviceAccountName", runner.ServiceAccountName, api.DefaultServiceAccountName, h.ServiceAccounts); err != nil {
		return err
	}
	for i, container := range runner.PodTemplate.Spec.InitContainers {
		if err := check(fmt.Sprintf("podTemplate.spec.initContainers[%d].image", i), container.Image, h.RunnerImage, h.Images); err != nil {
			return err
		}
	}
	// An image's files can be mounted too, and then run.
	for i, volume := range runner.PodTemplate.Spec.Volumes {
		if volume.Image == nil {
			continue
		}
		if err := check(fmt.Sprintf("podTemplate.spec.volumes[%d].image.reference", i), volume.Image.Reference, h.RunnerImage, h.Images); err != nil {
			return err
		}
	}
	return check("image", runner.Image, h.RunnerImage, h.Images)
}
