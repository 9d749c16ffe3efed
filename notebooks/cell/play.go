package cell

import (
	"strings"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/diagram"
	"github.com/lrm-go/rewardmachines/lrm/plots"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// Play displays a selection within one episode, with a slider to step through it: see [plots.NewPlayer].
//
//	cell.Play(envs.Keys, run().Select().BestEpisode())
func Play(newEnv lrm.EnvFactory, selection train.Selection) {
	player := Must(plots.NewPlayer(newEnv, selection))
	var markup strings.Builder
	Check(player.WriteHTML(&markup, diagram.Machine(player.Film.Machine, listLabels(selection.Run())...)))
	display("", mimeBundle{protocol.MIMETextHTML: markup.String(), protocol.MIMETextPlain: player.Title})
	gonbui.Sync()
}

// listLabels returns the labels that a run's machines were learned from, or if its machine was given, those of all its steps.
func listLabels(run *train.Run) []lrm.Label {
	if run.Traces != nil && len(run.Traces.List) > 0 {
		return run.Traces.Labels()
	}
	return run.Labels()
}
