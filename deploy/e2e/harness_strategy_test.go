//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

var abridged = flag.Bool("abridged", false, "leave out the tests that do not depend on the apply strategy")

// The apply strategy decides how a child that exists is updated. These tests turn on something else.
var independentOfStrategy = []func(*testing.T){
	TestApplicationModuleMakesAHealthyApplication,
	TestApprovalCommittedBesideTheModule,
	TestAwkwardNames,
	TestBackendWithNoPermissionToLock,
	TestChaos,
	TestChartFromItsArchive,
	TestDataSourceChangesOnlyAnOutput,
	TestDeletedNamespaceSaysHowToLetGo,
	TestDeletedPodSavesItsState,
	TestDriftInEachMode,
	TestEvictedPodSavesItsState,
	TestForeignLockStaysUntilItIsNamed,
	TestHealthChecksFollowAService,
	TestHealthChecksOnLoopback,
	TestInputsWakeTheObject,
	TestInstallUnderAnExistingMetacontroller,
	TestLockOfAKilledPodIsReleased,
	TestLostStateNeedsApprovalUnderAuto,
	TestMissingImageGivesWayToTheCorrectedSpec,
	TestNothingLeaks,
	TestOnlyTheApprovedPlanIsApplied,
	TestOutOfMemoryHealsWithAHigherLimit,
	TestOutputsOfAChildModule,
	TestPlanOfSeveralMegabytes,
	TestPluginBackendReachesTheState,
	TestPluginDoctorFindsAMissingRunner,
	TestPluginFollowsAFailingApply,
	TestPluginPredictsAWorkloadsEnvironment,
	TestPluginShowsAChangeOfOnlyAnOutput,
	TestPluginUnlocksJustTheNamedLock,
	TestPrivateRegistry,
	TestPrivateRepositoryOverHTTPS,
	TestPrivateRepositoryOverSSH,
	TestProvidersComeFromTheCacheOnceItIsWarm,
	TestRefusedStateIsKeptUntilItCanBePushed,
	TestResourcesRemovedByHandDoNotBlockTheDestroy,
	TestRunPodsUseTheInstalledImage,
	TestRunStartsOnceItsServiceAccountExists,
	TestRunStartsOnceTheQuotaHasRoom,
	TestRunnerWithNoPermissions,
	TestShardsAndFailover,
	TestStateInPostgreSQL,
	TestSuspendDuringAPlanStopsTheApply,
	TestTagAndCommitPinTheSource,
	TestTimedOutRunSavesItsState,
	TestTwoObjectsOnOneStateName,
	TestUnschedulablePodGivesWayToTheCorrectedSpec,
	TestWitnessSeesOverlapAndReusedApproval,
}

func abridge() error {
	if !*abridged {
		return nil
	}
	var names []string
	for _, test := range independentOfStrategy {
		qualified := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
		names = append(names, path.Ext(qualified)[1:])
	}
	fmt.Printf("By choice, the %d tests that do not depend on the apply strategy run under server-side-apply only.\n", len(names))
	return flag.Set("test.skip", "^("+strings.Join(names, "|")+")$")
}
