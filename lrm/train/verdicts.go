package train

import (
	"fmt"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// Verdicts returns those of the following that hold. All but the last need a learned machine.
//
//   - [lrm.StateLimitReached]: the machine has as many states as [Settings.States] allows.
//   - [lrm.TooLittleData]: the traces have an action too few times after a label, as [lrm.Traces.SparsePairs] finds.
//   - [lrm.LabelsNoisy]: the machine's [lrm.LabelFilter] votes or, in traces with no
//     observation IDs, [lrm.Traces.HasLabelNoise] finds noise in the warm-up.
//   - [lrm.NoMemoryNeeded]: the machine has one state, no other verdict holds,
//     observations repeat, and at least 100 steps had a reward.
//   - [lrm.NoRewardSeen]: every reward of the run is 0.
func (r *Run) Verdicts() (verdicts []lrm.Verdict) {
	for _, f := range r.listFindings() {
		verdicts = append(verdicts, f.verdict)
	}
	return verdicts
}

// A finding is a verdict with its evidence or remedy.
type finding struct {
	verdict lrm.Verdict
	detail  string
}

func (r *Run) listFindings() (findings []finding) {
	machine, isTable := r.Machine.(*lrm.Machine)
	isLearned := isTable && len(r.Relearnings) > 0
	if isLearned {
		findings = r.examineMachine(machine)
	}
	rewardCount := r.countRewardedSteps(minRewardCount)
	if rewardCount == 0 {
		return append(findings, finding{lrm.NoRewardSeen, "check the task's rewards, or explore for longer"})
	}
	if isLearned && machine.States() == 1 && len(findings) == 0 && rewardCount == minRewardCount && r.Traces.HasRepeatedObservations() {
		return []finding{{lrm.NoMemoryNeeded, "no machine on these labels predicts observations or rewards better than one state"}}
	}
	return findings
}

func (r *Run) examineMachine(machine *lrm.Machine) (findings []finding) {
	if machine.States() == r.Settings.stateLimit(machine.Rules() != nil) { // only the likelihood objective gives rules
		findings = append(findings, finding{lrm.StateLimitReached, "the task may need more than States, or the objective is fitting spurious patterns"})
	}
	if pairs := machine.LabelFilter().ApplyToTraces(r.Traces).SparsePairs(); len(pairs) > 0 {
		findings = append(findings, finding{lrm.TooLittleData, lrm.FormatSparsePairs(pairs)})
	}
	// Later traces may be kept because they are unusual, so they would overstate the noise.
	warmUp := lrm.NewTraces(r.Traces.List[:r.Relearnings[0].TraceCount]...)
	if voted := machine.LabelFilter().Voted(); len(voted) > 0 {
		findings = append(findings, finding{lrm.LabelsNoisy, fmt.Sprintf("the machine reads %s by a majority vote at each observation", strings.Join(voted, ", "))})
	} else if !r.Traces.HasRepeatedObservations() && warmUp.HasLabelNoise() {
		findings = append(findings, finding{lrm.LabelsNoisy, "one wrong label can put the machine in a wrong state for the rest of an episode"})
	}
	return findings
}

// minRewardCount is the number of rewards below which a search may have missed what they depend on.
const minRewardCount = 100

// countRewardedSteps counts the steps whose reward is not 0, up to limit.
func (r *Run) countRewardedSteps(limit int) (count int) {
	for record := range r.Moments(0, r.Steps) {
		if record.Reward != 0 {
			if count++; count == limit {
				break
			}
		}
	}
	return count
}
