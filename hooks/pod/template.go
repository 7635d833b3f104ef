package pod

import (
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
)

// CheckTemplate refuses a template that would replace a part of the Pod on which the runner depends.
func CheckTemplate(template *api.PodSpec) error {
	reserved := func(field, name string) error {
		return fmt.Errorf("spec.runner.podTemplate.spec.%s: the runner needs %s for itself; choose another", field, name)
	}
	for _, variable := range template.Env {
		if slices.ContainsFunc(ownEnv(), func(own corev1.EnvVar) bool { return own.Name == variable.Name }) {
			return reserved("env", variable.Name)
		}
	}
	for _, container := range template.InitContainers {
		if container.Name == job.Container {
			return reserved("initContainers", container.Name)
		}
	}
	for _, own := range scratchMounts {
		if slices.ContainsFunc(template.Volumes, func(v corev1.Volume) bool { return v.Name == own.Name }) {
			return reserved("volumes", own.Name)
		}
		if slices.ContainsFunc(template.VolumeMounts, func(m corev1.VolumeMount) bool { return path.Clean(m.MountPath) == own.MountPath }) {
			return reserved("volumeMounts", own.MountPath)
		}
	}
	return nil
}
