package plots

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"

	"gonum.org/v1/plot"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// MaxPlayerSteps is the most steps that a [Player] shows.
const MaxPlayerSteps = 10_000

// A Player is an episode that can be stepped through in a browser, with a slider.
// It shows the agent's position, the machine with its current state highlighted, and the action values.
type Player struct {
	Title string
	Film  *Film

	actionNames []string
	// values and policyStates have an entry for each frame, unless valuesErr is set.
	values       [][]float64
	policyStates []int
	valuesErr    error
}

// NewPlayer replays a selection within one episode: see [ReplaySelection]. The machine is the one
// that the episode was played with. A run keeps no earlier agents, so the values are those of
// [train.Run.InspectedPolicy]. If there is none, the player says so in their place.
func NewPlayer(newEnv lrm.EnvFactory, selection train.Selection) (*Player, error) {
	episode, from, to, err := selection.EpisodeRange()
	if err != nil {
		return nil, err
	}
	if to-from > MaxPlayerSteps {
		return nil, fmt.Errorf("the selection has %d steps, and a player's limit is %d: shorten it with EpisodeWindow", to-from, MaxPlayerSteps)
	}
	run := selection.Run()
	policy, err := run.InspectedPolicy()
	p := &Player{actionNames: run.ActionNames(), valuesErr: err}
	film, err := replayEpisode(newEnv, run, episode, func(step lrm.Step, observation lrm.Observation) {
		if p.valuesErr == nil && len(p.values) <= to {
			var values []float64
			values, p.valuesErr = policy.ReadStep(step, observation)
			p.values, p.policyStates = append(p.values, slices.Clone(values)), append(p.policyStates, policy.State())
		}
	})
	if err != nil {
		return nil, err
	}
	if p.valuesErr == nil {
		p.values, p.policyStates = p.values[from:], p.policyStates[from:]
	}
	p.Film = film.Cut(from, to)
	p.Title = formatFilmTitle(selection, p.Film)
	return p, nil
}

const valuesTitle = "Action values of the final policy"

// newOverviewPlot draws the whole episode: its trajectory, the machine, and the action values against time.
func (p *Player) newOverviewPlot(machineDiagram *plot.Plot) *plot.Plot {
	if p.valuesErr != nil {
		return Grid(p.Title, 1, Trajectory("", p.Film), machineDiagram)
	}
	const maxPoints = 500
	var data Data
	for t := 0; t < len(p.values); t += 1 + len(p.values)/maxPoints {
		for action, value := range p.values[t] {
			data.Add(p.actionNames[action], p.Film.Frames[t].Time, value)
		}
	}
	return Grid(p.Title, 1, Grid("", 2, Trajectory("", p.Film), Lines(data, valuesTitle, "step", "value")), machineDiagram)
}

var (
	//go:embed player.js
	playerScript string
	//go:embed player.html
	playerView string
)

// playerMarkup shows an image, which the script replaces. Its attribute stops JupyterLab from taking the slider's arrow keys.
const playerMarkup = `<div class="lrm-player" data-lm-suppress-shortcuts="true"><img alt="{{.Data.Title}}" src="{{.Overview}}" style="max-width:100%">
<script>{ {{.Script}}
startPlayer(document.currentScript.parentElement, {{.Data}}) }</script></div>
`

// WriteHTML writes the player as an HTML fragment that needs no other file. Where scripts do not
// run, it shows a PNG of the whole episode. machineDiagram is the diagram of p.Film.Machine, as
// diagram.Machine draws it. The player finds state u in it by its name: u0, u1 and so on.
func (p *Player) WriteHTML(w io.Writer, machineDiagram *plot.Plot) error {
	overview, err := encodeDataURL(p.newOverviewPlot(machineDiagram))
	if err != nil {
		return err
	}
	data, err := p.encode(machineDiagram)
	if err != nil {
		return err
	}
	return template.Must(template.New("player").Parse(playerMarkup)).Execute(w, map[string]any{
		"Overview": template.URL(overview), "Script": template.JS(playerScript), "Data": data,
	})
}

func encodeDataURL(p *plot.Plot) (string, error) {
	var png bytes.Buffer
	err := Write(&png, p, "png")
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(png.Bytes()), err
}
