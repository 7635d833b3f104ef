package hooks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"

	api "terrahook/api/v1alpha1"
	"terrahook/hooks/pod"
)

// Metacontroller tells only the object's events why it could not create a child, so these work it out.

func serviceAccountOf(spec *api.TerraformSpec) string {
	return cmp.Or(spec.Runner.ServiceAccountName, api.DefaultServiceAccountName)
}

func (s *snapshot) eventsCommand() string {
	return fmt.Sprintf("kubectl events -n %s --for terraform/%s", s.object.Namespace, s.object.Name)
}

// podRefusal says why a Pod that was asked for has not appeared.
func (s *snapshot) podRefusal(name string) *pod.Trouble {
	account := serviceAccountOf(&s.object.Spec)
	if s.ExplainRefusals && s.serviceAccounts[account] == nil {
		return &pod.Trouble{Fatal: true, Reason: api.ReasonServiceAccountMissing, Message: fmt.Sprintf(
			"Pod %s needs ServiceAccount %s, which does not exist; correct spec.runner.serviceAccountName, or run: kubectl apply -n %s -k deploy/runner", name, account, s.object.Namespace)}
	}
	one, resources := resource.MustParse("1"), s.object.Spec.Runner.PodTemplate.Spec.Resources
	needs := corev1.ResourceList{"pods": one, "count/pods": one}
	for _, kind := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		request, requested := resources.Requests[kind]
		if !requested {
			request = resources.Limits[kind]
		}
		needs[kind], needs["requests."+kind], needs["limits."+kind] = request, request, resources.Limits[kind]
	}
	return cmp.Or(s.overQuota("Pod "+name, needs), s.roomJustMade(), &pod.Trouble{Reason: api.ReasonPodNotCreated, Message: fmt.Sprintf(
		"Pod %s has not been created; an admission policy or a quota may refuse it. See why with: %s", name, s.eventsCommand())})
}

// roomJustMade repeats that a Pod waits for room, while a quota has only just changed. All objects that
// wait see that room and one gets it, so each would else write two statuses, one with a false cause.
func (s *snapshot) roomJustMade() *pod.Trouble {
	said := meta.FindStatusCondition(s.object.Status.Conditions, api.ConditionPlan)
	if said == nil || said.Reason != api.ReasonQuotaExceeded {
		return nil
	}
	for _, quota := range s.quotas {
		for _, write := range quota.ManagedFields {
			if write.Time != nil && s.now.Sub(write.Time.Time) < cacheLag {
				return &pod.Trouble{Reason: said.Reason, Message: said.Message}
			}
		}
	}
	return nil
}

// podQuotaFull reports whether a quota that is known to count run Pods has room for none. Its next change wakes the hook.
func (s *snapshot) podQuotaFull() bool {
	for _, quota := range s.quotas {
		// Run Pods have a deadline, which is what Terminating means.
		counts := quota.Spec.ScopeSelector == nil && !slices.ContainsFunc(quota.Spec.Scopes, func(scope corev1.ResourceQuotaScope) bool {
			return scope != corev1.ResourceQuotaScopeTerminating
		})
		hard, limited := quota.Status.Hard[corev1.ResourcePods]
		if counts && limited && quota.Status.Used.Pods().Cmp(hard) >= 0 {
			return true
		}
	}
	return false
}

// secretRefusal says why a Secret that was asked for has not appeared, if a quota tells.
func (s *snapshot) secretRefusal() *pod.Trouble {
	one := resource.MustParse("1")
	return s.overQuota("A Secret for the run", corev1.ResourceList{"secrets": one, "count/secrets": one})
}

func (s *snapshot) overQuota(what string, needs corev1.ResourceList) *pod.Trouble {
	for _, name := range slices.Sorted(maps.Keys(s.quotas)) {
		status := &s.quotas[name].Status
		for _, kind := range slices.Sorted(maps.Keys(needs)) {
			hard, limited := status.Hard[kind]
			total := needs[kind]
			if limited && total.IsZero() {
				return &pod.Trouble{Reason: api.ReasonQuotaExceeded, Message: fmt.Sprintf(
					"%s is refused, because ResourceQuota %s limits %s; set %s in spec.runner.podTemplate.spec.resources", what, name, kind, strings.TrimPrefix(string(kind), "requests."))}
			}
			if total.Add(status.Used[kind]); limited && total.Cmp(hard) > 0 {
				return &pod.Trouble{Reason: api.ReasonQuotaExceeded, Message: fmt.Sprintf(
					"%s waits for room: ResourceQuota %s limits %s to %s. It starts when others end, or the quota is raised", what, name, kind, hard.String())}
			}
		}
	}
	return nil
}
