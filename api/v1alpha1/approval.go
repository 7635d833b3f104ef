package v1alpha1

// NeverApplies reports whether the spec rules out every apply, approved or not.
func (s *TerraformSpec) NeverApplies() bool {
	return s.PlanOnly || s.ApprovePlan == ApproveDisable
}

// ApprovesEveryPlan reports whether approval is automatic.
func (t *Terraform) ApprovesEveryPlan() bool {
	return !t.Spec.NeverApplies() && t.Spec.ApprovePlan == ApproveAuto
}

// ApprovesByID reports whether the spec or the annotation names exactly this plan.
func (t *Terraform) ApprovesByID(id string) bool {
	return !t.Spec.NeverApplies() && id != "" && (t.Spec.ApprovePlan == id || t.Annotations[ApproveAnnotation] == id)
}
