package hooks

import (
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

// countsRunPods reports whether a quota is sure to. Run Pods have a deadline, which is what Terminating means.
func countsRunPods(quota *corev1.ResourceQuota) bool {
	return quota.Spec.ScopeSelector == nil && !slices.ContainsFunc(quota.Spec.Scopes, func(scope corev1.ResourceQuotaScope) bool {
		return scope != corev1.ResourceQuotaScopeTerminating
	})
}

// A quotaLimit is what one quota says about one thing that a run needs.
type quotaLimit struct {
	quota            string
	kind             corev1.ResourceName
	hard, used, need resource.Quantity
	sure             bool
}

func (l quotaLimit) exceeded() bool {
	total := l.need.DeepCopy()
	total.Add(l.used)
	return total.Cmp(l.hard) > 0
}

// limitsOn returns the limits that may count a run: the sure ones first, and then by name.
func (s *snapshot) limitsOn(needs corev1.ResourceList) []quotaLimit {
	var sure, possible []quotaLimit
	for _, name := range slices.Sorted(maps.Keys(s.quotas)) {
		quota := s.quotas[name]
		for _, kind := range slices.Sorted(maps.Keys(needs)) {
			hard, limited := quota.Status.Hard[kind]
			limit := quotaLimit{name, kind, hard, quota.Status.Used[kind], needs[kind], countsRunPods(quota)}
			switch {
			case limited && limit.sure:
				sure = append(sure, limit)
			case limited && !slices.Contains(quota.Spec.Scopes, corev1.ResourceQuotaScopeNotTerminating):
				possible = append(possible, limit)
			}
		}
	}
	return append(sure, possible...)
}

// podQuotaFull reports whether a quota that is known to count run Pods has room for none. Its next change wakes the hook.
func (s *snapshot) podQuotaFull() bool {
	limits := s.limitsOn(corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1")})
	return slices.ContainsFunc(limits, func(limit quotaLimit) bool { return limit.sure && limit.exceeded() })
}

func waitsForRoomIn(quota string) string {
	return "waits for room: ResourceQuota " + quota + " limits"
}

// noRoom names a quota that has less left than is needed.
func noRoom(what string, limits []quotaLimit) *pod.Trouble {
	for _, limit := range limits {
		if limit.exceeded() {
			return &pod.Trouble{Reason: api.ReasonQuotaExceeded, Message: fmt.Sprintf(
				"%s %s %s to %s. It starts when others end, or the quota is raised", what, waitsForRoomIn(limit.quota), limit.kind, limit.hard.String())}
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
			if write.Time != nil && s.now.Sub(write.Time.Time) < cacheLag && strings.Contains(said.Message, waitsForRoomIn(quota.Name)) {
				return &pod.Trouble{Reason: said.Reason, Message: said.Message}
			}
		}
	}
	return nil
}

// unstatedResource names a quota on something of which a Pod does not say how much it needs. The hook sees no LimitRange.
func (s *snapshot) unstatedResource(name string, limits []quotaLimit) *pod.Trouble {
	for _, limit := range limits {
		if limit.need.IsZero() {
			return &pod.Trouble{Reason: api.ReasonQuotaExceeded, Message: fmt.Sprintf(
				"Pod %s has not been created, and ResourceQuota %s limits %s; set %s in spec.runner.podTemplate.spec.resources. If a LimitRange sets it, see why with: %s",
				name, limit.quota, limit.kind, strings.TrimPrefix(string(limit.kind), "requests."), s.eventsCommand())}
		}
	}
	return nil
}
