package hooks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	api "terrahook/api/v1alpha1"
	"terrahook/hooks/pod"
)

// countsRunPods reports whether a quota is sure to. Run Pods have a deadline, which is what Terminating means.
func countsRunPods(quota *corev1.ResourceQuota) bool {
	return quota.Spec.ScopeSelector == nil && !slices.ContainsFunc(quota.Spec.Scopes, func(scope corev1.ResourceQuotaScope) bool {
		return scope != corev1.ResourceQuotaScopeTerminating
	})
}

// suspectQuotas returns those that may count a run: the sure ones first, and then by name.
func (s *snapshot) suspectQuotas() []*corev1.ResourceQuota {
	var sure, possible []*corev1.ResourceQuota
	for _, name := range slices.Sorted(maps.Keys(s.quotas)) {
		switch quota := s.quotas[name]; {
		case countsRunPods(quota):
			sure = append(sure, quota)
		case !slices.Contains(quota.Spec.Scopes, corev1.ResourceQuotaScopeNotTerminating):
			possible = append(possible, quota)
		}
	}
	return append(sure, possible...)
}

// podQuotaFull reports whether a quota that is known to count run Pods has room for none. Its next change wakes the hook.
func (s *snapshot) podQuotaFull() bool {
	for _, quota := range s.quotas {
		hard, limited := quota.Status.Hard[corev1.ResourcePods]
		if countsRunPods(quota) && limited && quota.Status.Used.Pods().Cmp(hard) >= 0 {
			return true
		}
	}
	return false
}

func waitsForRoomIn(quota *corev1.ResourceQuota) string {
	return "waits for room: ResourceQuota " + quota.Name + " limits"
}

// noRoom names a quota that has less left than is needed.
func (s *snapshot) noRoom(what string, needs corev1.ResourceList) *pod.Trouble {
	for _, quota := range s.suspectQuotas() {
		for _, kind := range slices.Sorted(maps.Keys(needs)) {
			hard, limited := quota.Status.Hard[kind]
			total := needs[kind]
			if total.Add(quota.Status.Used[kind]); limited && total.Cmp(hard) > 0 {
				return &pod.Trouble{Reason: api.ReasonQuotaExceeded, Message: fmt.Sprintf(
					"%s %s %s to %s. It starts when others end, or the quota is raised", what, waitsForRoomIn(quota), kind, hard.String())}
			}
		}
	}
	return nil
}

// roomJustMade repeats that a Pod waits for room, while that quota has only just changed. All objects that
// wait see that room and one gets it, so each would else write two statuses, one with a false cause.
func (s *snapshot) roomJustMade() *pod.Trouble {
	said := meta.FindStatusCondition(s.object.Status.Conditions, api.ConditionPlan)
	if said == nil || said.Reason != api.ReasonQuotaExceeded {
		return nil
	}
	for _, quota := range s.quotas {
		for _, write := range quota.ManagedFields {
			if write.Time != nil && s.now.Sub(write.Time.Time) < cacheLag && strings.Contains(said.Message, waitsForRoomIn(quota)) {
				return &pod.Trouble{Reason: said.Reason, Message: said.Message}
			}
		}
	}
	return nil
}

// unstatedResource names a quota on something of which a Pod does not say how much it needs. The hook sees no LimitRange.
func (s *snapshot) unstatedResource(name string, needs corev1.ResourceList) *pod.Trouble {
	for _, quota := range s.suspectQuotas() {
		for _, kind := range slices.Sorted(maps.Keys(needs)) {
			need := needs[kind]
			if _, limited := quota.Status.Hard[kind]; limited && need.IsZero() {
				return &pod.Trouble{Reason: api.ReasonQuotaExceeded, Message: fmt.Sprintf(
					"Pod %s has not been created, and ResourceQuota %s limits %s; set %s in spec.runner.podTemplate.spec.resources. If a LimitRange sets it, see why with: %s",
					name, quota.Name, kind, strings.TrimPrefix(string(kind), "requests."), s.eventsCommand())}
			}
		}
	}
	return nil
}
