package hooks

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// verdict is a condition that has no type yet. As the Ready condition's, it also gives Reconciling and Stalled.
type verdict struct {
	status          metav1.ConditionStatus
	reason, message string
	// working says that the controller is on it; stalled, that only a person can help.
	working, stalled bool
}

func succeeded(reason, message string) *verdict {
	return &verdict{status: metav1.ConditionTrue, reason: reason, message: message}
}

func progressing(reason, message string) *verdict {
	return &verdict{status: metav1.ConditionUnknown, reason: reason, message: message, working: true}
}

func waiting(reason, message string) *verdict {
	return &verdict{status: metav1.ConditionUnknown, reason: reason, message: message}
}

func failed(reason, message string) *verdict {
	return &verdict{status: metav1.ConditionFalse, reason: reason, message: message}
}

func stalled(reason, message string) *verdict {
	return &verdict{status: metav1.ConditionFalse, reason: reason, message: message, stalled: true}
}

func (v *verdict) ok() bool { return v.status == metav1.ConditionTrue }
