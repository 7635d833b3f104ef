//go:build e2e

package e2e

import "testing"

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
