package job

import (
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	api "terrahook/api/v1alpha1"
)

// Role is the value of the role label: what an object of ours is for.
type Role string

// The roles.
const (
	RoleRun     Role = "run"
	RoleJob     Role = "job"
	RoleRecord  Role = "record"
	RoleOutputs Role = "outputs"
	RolePlan    Role = "plan"
	RoleMarker  Role = "marker"
)

const maxName = validation.DNS1123LabelMaxLength

// Labels returns the labels of an object that is made for the named Terraform object.
func Labels(owner string, role Role) map[string]string {
	if len(owner) > maxName {
		owner = derive(owner, "", maxName)
	}
	return map[string]string{api.OwnerLabel: owner, api.RoleLabel: string(role)}
}

// RecordName names an object's record.
func RecordName(owner Ref) string {
	return derive(owner.Name, "record-", maxName, owner.UID)
}

// RunName names an attempt's Pod and job.
func RunName(owner string, record types.UID, t Ticket) string {
	return derive(owner, fmt.Sprintf("%d-", t.Run), maxName, record, t.Run, t.Attempt, t.Generation)
}

// PlanName names the plan that the Pod with this UID saves. It leaves room for a chunk's number.
func PlanName(owner string, pod types.UID) string {
	return derive(owner, "plan-", maxName-len("-99"), pod)
}

// MarkerName leaves the UID out, so that a later object of the same name finds the marker.
func MarkerName(owner, workspace string) string {
	return derive(owner, "marker-", maxName, workspace)
}

var endsInNumber = regexp.MustCompile(`(^|-)[0-9]+$`)

// StateSuffix is the kubernetes backend's secret_suffix: the object's name, if both programs accept
// it. It becomes a label's value, and Terraform reserves a final -<number> for the parts of a large state.
func StateSuffix(owner string) string {
	if len(owner) <= maxName && !endsInNumber.MatchString(owner) {
		return owner
	}
	return derive(owner, "s", maxName)
}

// StateSecretName is where the kubernetes backend keeps a workspace's state.
func StateSecretName(workspace, suffix string) string {
	return "tfstate-" + workspace + "-" + suffix
}

// derive returns as much of the name as fits, the infix, and a hash of the name and the salt.
// Dots become dashes, because a Pod's name is also its host name.
func derive(name, infix string, limit int, salt ...any) string {
	tail := "-" + infix + Digest(name, salt)[:10]
	head := strings.ReplaceAll(name[:min(len(name), limit-len(tail))], ".", "-")
	return strings.TrimRight(head, "-") + tail
}
