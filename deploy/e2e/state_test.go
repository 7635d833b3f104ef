//go:build e2e

package e2e

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terrahook/api/v1alpha1"
)

func TestLostStateNeedsApprovalUnderAuto(t *testing.T) {
	withEachBinary(t, func(t *testing.T, ns *namespace) {
		applies := ns.newWitness()
		disk := ns.terraform("disk", inline(announcedDisk(applies)), `
			approvePlan: auto
			vars: [{name: size, value: 1}]
			writeOutputsToSecret: {name: outputs, outputs: [device]}`)
		state := disk.awaitReady().Status.StateSecretName
		applies.expect("size 1")

		ns.kubectl("delete", "secret", state)
		disk.reconcile()
		pending := disk.awaitPlan()
		expectText(t, ready(pending).Message, "1 to add", "The state is empty, but it had resources")
		applies.expect()
		ns.expectSecret("outputs", map[string]string{"device": "/dev/example"})

		disk.approve(pending)
		applies.expect("size 1")
		ns.expectResources(state, 1)
	})
}

func TestTwoObjectsOnOneStateName(t *testing.T) {
	const state = "tfstate-prod-eu-app"
	withEachBinary(t, func(t *testing.T, ns *namespace) {
		first := ns.terraform("eu-app", inline(greeter), eventsOnly+`
			workspace: prod`)
		first.awaitReady()
		before := ns.secret(state)

		steps := ns.newWitness()
		second := ns.terraform("app", inline(steps.resource("app", "")), eventsOnly+`
			workspace: prod-eu
			destroyResourcesOnDeletion: true
			tfstate: {deleteOnDestroy: true}`)
		refused := second.awaitReason(metav1.ConditionFalse, v1alpha1.ReasonStateConflict)
		expectText(t, ready(refused).Message, state, "spec.backendConfig.secretSuffix")
		second.delete()

		steps.expect()
		if after := ns.secret(state); after == nil || after.ResourceVersion != before.ResourceVersion {
			t.Error("the first object's state was changed or deleted")
		}
		if got := ready(first.reconcile()); got.Reason != v1alpha1.ReasonNoDrift {
			t.Errorf("the first object's next plan gives %s: %s", got.Reason, got.Message)
		}
	})
}
