package hooks

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "terrahook/api/v1alpha1"
	"terrahook/tfrun/job"
)

// outputsSecret lists its keys in an annotation, by which they are told from keys that others add.
func (s *snapshot) outputsSecret(name string, labels, annotations map[string]string, data map[string][]byte) *corev1.Secret {
	secret := s.secret(name, job.RoleOutputs, data)
	secret.Labels, secret.Annotations = merged(labels, secret.Labels), merged(annotations, map[string]string{
		api.OwnerAnnotation: s.object.Name,
		api.KeysAnnotation:  strings.Join(slices.Sorted(maps.Keys(data)), ","),
	})
	return secret
}

// heldSecrets returns the observed outputs Secrets as they are, but for the one named except.
func (s *snapshot) heldSecrets(except string) []any {
	held := []any{}
	for _, name := range slices.Sorted(maps.Keys(s.secrets)) {
		observed := s.secrets[name]
		if name == except || !s.holdsOutputs(observed) {
			continue
		}
		held = append(held, s.outputsSecret(name, unreserved(observed.Labels), unreserved(observed.Annotations), ownData(observed)))
	}
	return held
}

func (s *snapshot) holdsOutputs(child *corev1.Secret) bool {
	return child != s.recordSecret && job.Role(child.Labels[api.RoleLabel]) != job.RoleJob
}

// ownData returns the keys of an observed outputs Secret that we wrote.
func ownData(secret *corev1.Secret) map[string][]byte {
	keys, listed := secret.Annotations[api.KeysAnnotation]
	if !listed {
		return secret.Data
	}
	data := map[string][]byte{}
	for key := range strings.SplitSeq(keys, ",") {
		if value, present := secret.Data[key]; present {
			data[key] = append([]byte{}, value...) // Never nil: null would remove the key.
		}
	}
	return data
}

// checkOwner refuses a name that is taken. Under server-side apply, a Secret that we return would
// overwrite its namesake and have it deleted with the object.
func (s *snapshot) checkOwner(name string) error {
	taken := func(by string) error {
		return fmt.Errorf("a Secret named %s exists and belongs to %s; choose another writeOutputsToSecret.name, or remove that Secret", name, by)
	}
	if child := s.secrets[name]; child != nil && !s.holdsOutputs(child) {
		return taken("this object's runs")
	}
	existing := s.related.Secrets[name]
	if existing == nil {
		return nil
	}
	controller := metav1.GetControllerOfNoCopy(existing)
	switch {
	case controller != nil && controller.UID == s.object.UID:
		return nil
	case controller != nil:
		return taken(controller.Kind + " " + controller.Name)
	case existing.Annotations[api.OwnerAnnotation] != s.object.Name:
		return taken(manager(existing))
	case s.copiesChildren():
		return fmt.Errorf("a Secret named %s is left from an earlier object of this name, and Metacontroller can adopt it only with --apply-strategy=server-side-apply; delete it, and it is written again", name)
	}
	return nil
}

// manager names what made a Secret that has no controller, as far as the Secret tells.
func manager(secret *corev1.Secret) string {
	switch {
	case secret.Annotations[api.OwnerAnnotation] != "":
		return api.Kind + " " + secret.Annotations[api.OwnerAnnotation]
	case secret.Annotations["meta.helm.sh/release-name"] != "":
		return "Helm release " + secret.Annotations["meta.helm.sh/release-name"]
	case secret.Labels["app.kubernetes.io/managed-by"] != "":
		return secret.Labels["app.kubernetes.io/managed-by"]
	case len(secret.OwnerReferences) > 0:
		return secret.OwnerReferences[0].Kind + " " + secret.OwnerReferences[0].Name
	case len(secret.ManagedFields) > 0:
		return "something else (written by " + secret.ManagedFields[0].Manager + ")"
	}
	return "something else"
}

// holdsAll reports whether the observed Secret has all that the desired one has.
func holdsAll(observed, desired *corev1.Secret) bool {
	same := func(a, b string) bool { return a == b }
	return observed.DeletionTimestamp == nil && includes(observed.Data, desired.Data, bytes.Equal) &&
		includes(observed.Labels, desired.Labels, same) && includes(observed.Annotations, desired.Annotations, same)
}

func includes[V any](all, some map[string]V, equal func(a, b V) bool) bool {
	for key, value := range some {
		if have, present := all[key]; !present || !equal(have, value) {
			return false
		}
	}
	return true
}

func keysBeyond(observed, desired *corev1.Secret) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(observed.Data)), func(key string) bool {
		_, ours := desired.Data[key]
		return ours
	})
}

func merged(weak, strong map[string]string) map[string]string {
	all := make(map[string]string, len(weak)+len(strong))
	maps.Copy(all, weak)
	maps.Copy(all, strong)
	return all
}
