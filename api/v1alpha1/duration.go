package v1alpha1

import "time"

// Duration is a length of time of at least one second, such as 90s, 10m or 1h30m.
// +kubebuilder:validation:MaxLength=32
// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$`
// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s') && duration(self) <= duration('87600h')",message="must be between 1s and 87600h"
type Duration string

const (
	minDuration = time.Second
	maxDuration = 87600 * time.Hour
)

// Or returns the duration, or fallback if it is unset. Validate reports one that does not parse.
func (d Duration) Or(fallback time.Duration) time.Duration {
	parsed, err := time.ParseDuration(string(d))
	if err != nil {
		return fallback
	}
	return parsed
}
