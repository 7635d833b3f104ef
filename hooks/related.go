package hooks

import (
	api "terrahook/api/v1alpha1"
	"terrahook/metacontroller"
)

// relatedRules follow from the spec and the metadata alone, because Metacontroller caches them by
// generation. There is one rule a kind, since each is matched against every change of that kind.
func relatedRules(object *api.Terraform) []metacontroller.RelatedRule {
	rules := []metacontroller.RelatedRule{}
	if secret := object.Spec.WriteOutputsToSecret; secret != nil && secret.Name != "" {
		// Unless the hook sees a Secret that has this name already, it would overwrite it.
		rules = append(rules, metacontroller.RelatedRule{APIVersion: "v1", Resource: "secrets", Namespace: object.Namespace, Names: []string{secret.Name}})
	}
	return rules
}
