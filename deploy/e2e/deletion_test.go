//go:build e2e

package e2e

import (
	"errors"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terrahook/api/v1alpha1"
)

func TestDeletedNamespaceSaysHowToLetGo(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	steps := ns.newWitness()
	app := ns.terraform("app", inline(steps.resource("app", "")), `
		approvePlan: auto
		destroyResourcesOnDeletion: true`)
	app.awaitReady()

	ns.kubectl("delete", "namespace", ns.name, "--wait=false")
	stuck := app.awaitReason(metav1.ConditionFalse, v1alpha1.ReasonDestroyImpossible)
	expectText(t, ready(stuck).Message, "namespace "+ns.name+" is being deleted", "unset spec.destroyResourcesOnDeletion")

	app.patch(`destroyResourcesOnDeletion: false`)
	ns.kubectl("wait", "--for=delete", "namespace", ns.name, "--timeout", patience.String())
	steps.expect("create app")
}

// Foreground deletion takes the outputs Secret at once, although the dependant's Pods still read it.
func TestDependantHoldsBackItsDependency(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	network := ns.terraform("network", inline(greeter), eventsOnly+`
			writeOutputsToSecret: {name: outputs}`)
	app := ns.terraform("app", inline(greeter), `
		dependsOn: [{name: network}]
		destroyResourcesOnDeletion: true`)
	app.awaitPlan()
	before := ns.secret("outputs")

	ns.kubectl("delete", "terraform", "network", "--cascade=foreground", "--wait=false")
	held := network.awaitReason(metav1.ConditionFalse, v1alpha1.ReasonDeletionBlocked)
	expectText(t, ready(held).Message, "spec.dependsOn: app")
	ns.await("the Secret to return", func() error {
		if now := ns.secret("outputs"); now != nil && now.UID == before.UID {
			return errors.New("it has not gone yet")
		}
		return ns.secretHolds("outputs", greeting)
	})

	app.delete() // It never applied, so no destroy waits for approval.
	ns.kubectl("wait", "--for=delete", "terraform", "network", "--timeout", patience.String())
	ns.expectResources("tfstate-default-network", 1)
}

// The destroy plan is empty then, and the state is intact: that is no lost state.
func TestResourcesRemovedByHandDoNotBlockTheDestroy(t *testing.T) {
	withEachBinary(t, func(t *testing.T, ns *namespace) {
		needsTestCluster(t, "its provider mirror")
		app := ns.terraform("app", inline(settingsMap), `
			approvePlan: auto
			destroyResourcesOnDeletion: true
			vars: [{name: namespace, value: `+ns.name+`}]`)
		app.awaitReady()
		ns.kubectl("delete", "configmap", "settings")
		app.delete()
		ns.expectResources("tfstate-default-app", 0)
	})
}
