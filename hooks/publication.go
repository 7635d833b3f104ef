package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	api "terrahook/api/v1alpha1"
	"terrahook/hooks/outputs"
	"terrahook/tfrun/job"
)

// publication is the decision on the outputs Secret.
type publication struct {
	// secrets holds the desired Secret, or else the observed one with its last good data.
	secrets []any
	// verdict is the Output condition. It is zero if no Secret is asked for.
	verdict verdict
	// needs is the light run that would let the Secret be written.
	needs job.Kind
	// version is set once the Secret is seen to hold the current outputs.
	version *api.SecretVersion
	// lastGood is the last name and list that could be written.
	lastGood *api.Publication
}

func (s *snapshot) publish() publication {
	wanted := s.object.Spec.WriteOutputsToSecret
	if s.specMistake != nil {
		return s.keepLastGood(publication{})
	}
	if wanted == nil {
		return publication{}
	}
	desired, withheld := s.desiredSecret(wanted)
	if desired == nil {
		if withheld.needs != "" && s.object.Spec.Suspend {
			withheld.verdict = *suspendedWithWork()
		}
		return s.keepLastGood(withheld)
	}
	lastGood := &api.Publication{Name: wanted.Name, Outputs: wanted.Outputs}
	observed := s.secrets[wanted.Name]
	if observed == nil || !holdsAll(observed, desired) {
		// After a change of name, the old Secret stays until the new one is there.
		return publication{
			secrets: append(s.heldSecrets(wanted.Name), desired), lastGood: lastGood,
			verdict: *progressing(api.ReasonWritingOutputs, fmt.Sprintf(
				"Writing Secret %s; if this lasts, see: %s", wanted.Name, s.eventsCommand())),
		}
	}
	return publication{
		secrets: []any{desired}, lastGood: lastGood,
		verdict: *succeeded(api.ReasonOutputsWritten, s.writtenMessage(observed, desired)),
		version: &api.SecretVersion{Name: observed.Name, ResourceVersion: observed.ResourceVersion},
	}
}

// keepLastGood goes on writing the Secret by the last list that worked, so that a deletion or an edit
// is still undone. An old status can only give an older list, which was valid too.
func (s *snapshot) keepLastGood(withheld publication) publication {
	withheld.secrets, withheld.lastGood = s.heldSecrets(""), s.object.Status.LastPublished
	if withheld.lastGood == nil {
		return withheld
	}
	earlier := &api.OutputsSecret{Name: withheld.lastGood.Name, Outputs: withheld.lastGood.Outputs}
	if observed := s.secrets[earlier.Name]; observed != nil {
		earlier.Labels, earlier.Annotations = unreserved(observed.Labels), unreserved(observed.Annotations)
	} else if wanted := s.object.Spec.WriteOutputsToSecret; wanted == nil || wanted.Name != earlier.Name {
		return withheld // Only the name in the spec is watched, so this one may be another's by now.
	} else if checkMetadata("", wanted.Labels, wanted.Annotations) == nil {
		earlier.Labels, earlier.Annotations = wanted.Labels, wanted.Annotations
	}
	if desired, _ := s.desiredSecret(earlier); desired != nil {
		withheld.secrets = append(s.heldSecrets(earlier.Name), desired)
	}
	return withheld
}

// capture selects the values that a run publishes. A light run leaves out those of the last good
// list, or else two lists that each fit the record could keep each other out of it.
func (s *snapshot) capture(kind job.Kind) job.Capture {
	wanted, lastGood := s.object.Spec.WriteOutputsToSecret, s.publication.lastGood
	switch {
	case wanted == nil:
		return job.Capture{}
	case kind.Light() || lastGood == nil:
		return outputs.Capture(wanted.Outputs)
	}
	return outputs.Capture(wanted.Outputs, lastGood.Outputs)
}

// desiredSecret returns the Secret with a complete and valid set of keys, or else why there is none.
func (s *snapshot) desiredSecret(wanted *api.OutputsSecret) (*corev1.Secret, publication) {
	selection, known := outputs.Select(wanted.Outputs), s.record.Outputs
	if err := s.checkWritable(wanted); err != nil {
		return nil, unwritable(err)
	}
	if known == nil {
		return nil, s.awaitDeclaration(selection, nil)
	}
	if _, missing := selection.Missing(known.Declared); missing {
		return nil, s.awaitDeclaration(selection, known.Declared)
	}

	data, err := outputs.Encode(selection, known)
	switch {
	case errors.Is(err, outputs.ErrNotCaptured) && (s.record.Partial || known.Orphaned):
		return nil, awaitingApply()
	case errors.Is(err, outputs.ErrNotCaptured):
		return nil, publication{needs: job.KindOutputs, verdict: *progressing(api.ReasonWritingOutputs, "Reading the newly selected outputs from the state")}
	case err != nil:
		return nil, unwritable(err)
	}
	secret := s.outputsSecret(wanted.Name, wanted.Labels, wanted.Annotations, data)
	switch {
	case s.fitsAnnotations(secret):
		return secret, publication{}
	case s.copiesChildren():
		return nil, unwritable(outputs.TooLarge(selection, known, copyLimit))
	}
	return nil, unwritable(errors.New("the names of the keys and the annotations exceed 255 KiB; list fewer outputs in writeOutputsToSecret.outputs"))
}

// checkWritable refuses what is wrong whatever the outputs are.
func (s *snapshot) checkWritable(wanted *api.OutputsSecret) error {
	return cmp.Or(checkMetadata("writeOutputsToSecret", wanted.Labels, wanted.Annotations), outputs.Select(wanted.Outputs).CheckKeys(), s.checkOwner(wanted.Name))
}

// awaitDeclaration explains a Secret whose outputs are not all in the state.
func (s *snapshot) awaitDeclaration(selection outputs.Selection, applied []string) publication {
	plan := s.currentPlan()
	if plan == nil {
		return awaitingApply()
	}
	name, missing := selection.Missing(applied, plan.Declared)
	switch {
	case !missing:
		return awaitingApply()
	case s.sourceMoves() && s.record.Source.Generation < s.object.Generation:
		return publication{needs: job.KindPoll, verdict: *progressing(api.ReasonWritingOutputs, fmt.Sprintf("Looking for a new revision that declares output %s", name))}
	}
	return unwritable(outputs.NotFound(name, plan.Declared))
}

func awaitingApply() publication {
	return publication{verdict: *waiting(api.ReasonProgressing, "The outputs are written once a plan has been applied")}
}

func unwritable(cause error) publication {
	return publication{verdict: *stalled(api.ReasonOutputsWritingFailed, cause.Error())}
}

func (s *snapshot) writtenMessage(observed, desired *corev1.Secret) string {
	message := fmt.Sprintf("Secret %s holds %s", observed.Name, count(len(desired.Data), "key"))
	if added := keysBeyond(observed, desired); len(added) > 0 {
		message += ". Someone else has added " + job.Shorten(strings.Join(added, ", "), job.MaxMessage/2)
	}
	if s.copiesChildren() {
		message += ". Metacontroller copies the values into an annotation, where Argo CD shows them; run it with --apply-strategy=server-side-apply"
	}
	return message
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
