package plots

import (
	"encoding/json/v2"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/dataframe"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// driftEnv moves along a diagonal of the plane, whatever the action, for ten steps. Its label changes after the fourth.
type driftEnv struct {
	stepCount int
	farName   string
}

func newDriftEnv() lrm.Env { return &driftEnv{farName: "far"} }

func (e *driftEnv) Actions() int { return 2 }

func (e *driftEnv) Reset(uint64) lrm.Observation {
	e.stepCount = 0
	return lrm.Observation{0}
}

func (e *driftEnv) Step(int) (o lrm.Observation, reward float64, status lrm.Status) {
	if e.stepCount++; e.stepCount == 10 {
		reward, status = 1, lrm.Terminal
	}
	return lrm.Observation{float32(e.stepCount)}, reward, status
}

func (e *driftEnv) Label() lrm.Label {
	if e.stepCount > 4 {
		return lrm.NewLabel(e.farName)
	}
	return lrm.NewLabel("near")
}

func (e *driftEnv) Position() lrm.Position {
	return lrm.Position{X: 0.7 * float64(e.stepCount), Y: 0.3 * float64(e.stepCount)}
}

// newUnlocatedEnv hides the position of a driftEnv.
func newUnlocatedEnv() lrm.Env { return struct{ lrm.Env }{newDriftEnv()} }

// thresholdAgent values action 0 at 7.5, and action 1 at the observation.
type thresholdAgent struct{ lrm.Agent }

func (thresholdAgent) Values(o lrm.Observation, _ int) ([]float64, error) {
	return []float64{7.5, float64(o[0])}, nil
}

// trainOnDrift returns a run of ten episodes, whose machine is in u1 from the fifth step of each.
func trainOnDrift(t *testing.T, newEnv lrm.EnvFactory) *train.Run {
	env := newEnv()
	for range 5 {
		env.Step(0)
	}
	config := train.Default()
	config.Steps, config.Machine = 100, testkit.Must(lrm.NewMachine(2, lrm.Transition{From: 0, Label: env.Label(), To: 1}))
	return testkit.Must(train.Train(t.Context(), newEnv, func(task lrm.Task) (lrm.Agent, error) {
		agent, err := tabular.QRM(task)
		return thresholdAgent{agent}, err
	}, config))
}

func TestEpisode_KeepsStateWhenCut(t *testing.T) {
	for _, newEnv := range []lrm.EnvFactory{newDriftEnv, newUnlocatedEnv} {
		selection := trainOnDrift(t, newEnv).Select().Episode(2).EpisodeWindow(6, 10)
		for _, p := range []*plot.Plot{Episode(newEnv, selection), EpisodeTimeline(newEnv, selection)} {
			expectTexts(t, p, "Episode 2, time 6–10: length 4, reward 1", "state u1")
			if texts := extractSVGText(t, p); slices.Contains(texts, "state u0") {
				t.Errorf("the plot has the texts %q, expected only the state u1", texts)
			}
		}
		expectTexts(t, EpisodeTimeline(newEnv, selection), "6", "10")
	}
}

func TestSelectionPlots_Messages(t *testing.T) {
	all, unlocated := trainOnDrift(t, newDriftEnv).Select(), trainOnDrift(t, newUnlocatedEnv).Select()
	for expected, p := range map[string]*plot.Plot{
		"has 10 episodes: choose one":            Episode(newDriftEnv, all),
		"must be less than to":                   Visits(all.Window(5, 1)),
		"no step is selected":                    Visits(all.WithReward(5, 5)),
		"there are no positions":                 Visits(unlocated),
		"but the run has 2 and 1":                Episode(envs.Keys, all.BestEpisode()),
		"differs from the episode at its step 5": Episode(func() lrm.Env { return struct{ lrm.Env }{&driftEnv{farName: "other"}} }, unlocated.Episode(0)),
		`there is no column "lenght"`:            LineChart(all.EpisodeTable().Select("episode", "lenght")),
		"choose them with Select or GroupBy":     BarChart(all.EpisodeTable()),
		`the column "label" holds text`:          ScatterChart(all.StepTable().Select("label", "step")),
		"has over 60 rows":                       BarChart(all.StepTable().Select("step", "reward")),
		`"step" has over 20 values`:              LineChart(all.StepTable().Select("step", "x", "y")),
		"no data":                                BarChart(all.StepTable().Head(0).GroupBy("label").Count()),
		"some of the runs have a map":            Heatmaps(Runs{"a": all.Run(), "b": trainKeys(t, 100)}, 0, 100, 50),
	} {
		if text := strings.Join(extractSVGText(t, p), " "); !strings.Contains(text, expected) {
			t.Errorf("the plot says %q, expected %q", text, expected)
		}
	}
}

func TestPlots_ContinuousPositions(t *testing.T) {
	run := trainOnDrift(t, newDriftEnv)
	expectTexts(t, HeatmapsByState(run, 0, 100), "u0, 40% of the time", "u1, 60% of the time", "steps spent in a bin")
	expectTexts(t, Heatmaps(Runs{"a": run}, 0, 100, 50), "a 0–50", "a 50–100")
	expectTexts(t, EpisodeStages(newDriftEnv, run.Select().LastEpisode(), 4), "steps 0–5", "steps 5–10")

	// Action 1 is greedy only from step 8, which is at the top right of the second panel.
	img := Image(testkit.Must(Policy(newDriftEnv, run)))
	size := img.Rect.Size()
	aboveLegend := img.SubImage(image.Rect(0, 0, size.X, size.Y*3/4)).(*image.RGBA)
	first, second := findColorBounds(aboveLegend, Color(0)), findColorBounds(aboveLegend, Color(1))
	if second.Empty() || first.Min.X > size.X/4 || second.Min.X < first.Max.X || second.Max.Y > first.Min.Y {
		t.Errorf("action 0 covers %v and action 1 covers %v, in an image of size %v", first, second, size)
	}
}

func TestRuns_SideBySideAndTable(t *testing.T) {
	runs := Runs{"drift": trainOnDrift(t, newDriftEnv), "keys": trainKeys(t, 300)}
	expectTexts(t, runs.SideBySide(Visits), "drift", "keys", "steps spent in a bin", "fraction of the time spent in a cell")
	// The bars of the two runs are as long as their numbers of steps.
	img := Image(BarChart(runs.Table(train.Selection.StepTable).GroupBy("run").Count().Select("run", "run", "count")))
	size := img.Rect.Size() // the legend is at the top right
	short := findColorBounds(img.SubImage(image.Rect(0, 0, size.X/2, size.Y)).(*image.RGBA), Color(0))
	long := findColorBounds(img.SubImage(image.Rect(0, size.Y/2, size.X, size.Y)).(*image.RGBA), Color(1))
	if difference := long.Dx() - 3*short.Dx(); short.Empty() || difference < -8 || difference > 8 || long.Min.Y < short.Max.Y {
		t.Errorf("the bars of 100 and 300 steps cover %v and %v", short, long)
	}
}

func TestScatterChart_ThinsAfterScaling(t *testing.T) {
	// On a linear axis the first three would coincide.
	table := dataframe.New("", []string{"x", "y"}, func(yield func([]dataframe.Value) bool) {
		for i := range 40_000 {
			if !yield([]dataframe.Value{dataframe.Number(1), dataframe.Number([]int{1, 10, 100, 1e6}[i%4])}) {
				return
			}
		}
	})
	var svg strings.Builder
	if err := Write(&svg, LogY(ScatterChart(table)), "svg"); err != nil || strings.Count(svg.String(), "fill:#0072B2") != 4 {
		t.Errorf("the plot has %d markers, expected 4: %v", strings.Count(svg.String(), "fill:#0072B2"), err)
	}
}

// decodePlayer returns the markup of a player, and the data that it gives its script.
func decodePlayer(t *testing.T, newEnv lrm.EnvFactory, selection train.Selection) (markup string, data playerData) {
	var html strings.Builder
	if err := testkit.Must(NewPlayer(newEnv, selection)).WriteHTML(&html, NewMessagePlot("", "a diagram")); err != nil {
		t.Fatal(err)
	}
	_, argument, _ := strings.Cut(html.String(), "currentScript.parentElement, ")
	if err := json.Unmarshal([]byte(strings.TrimSuffix(argument, ") }</script></div>\n")), &data); err != nil {
		t.Fatal(err)
	}
	return html.String(), data
}

func TestPlayer_Frames(t *testing.T) {
	const proposition = "</script><b>"
	newEnv := func() lrm.Env { return &driftEnv{farName: proposition} }
	run := trainOnDrift(t, newEnv)
	markup, data := decodePlayer(t, newEnv, run.Select().Episode(1).EpisodeWindow(3, 6))
	actual := fmt.Sprint(data.FirstStep, data.States, data.Labels, data.Values, data.PolicyStates)
	if expected := "3 [0 0 1 1] {[{near} {" + proposition + "}] [0 0 1 1]} [[7.5 3] [7.5 4] [7.5 5] [7.5 6]] []"; actual != expected {
		t.Errorf("the data is %s, expected %s", actual, expected)
	}
	if strings.Contains(markup, proposition) {
		t.Error("a proposition is in the markup unescaped")
	}

	run.Agent = nil // as in a stored run
	if _, data = decodePlayer(t, newEnv, run.Select().Episode(1)); len(data.Values) > 0 || !strings.HasPrefix(data.ValuesTitle, "No action values: ") {
		t.Errorf("without an agent, the values are %v, under the title %q", data.Values, data.ValuesTitle)
	}
	if _, data = decodePlayer(t, newUnlocatedEnv, trainOnDrift(t, newUnlocatedEnv).Select().Episode(0)); data.Scene != nil || len(data.Values) != 11 {
		t.Errorf("without positions, the scene is %v and there are %d frames of values", data.Scene, len(data.Values))
	}
}

// getPixel returns the colour of img, which is a rasterized plot, at a point.
func getPixel(img *image.RGBA, point imagePoint) color.RGBA {
	return img.RGBAAt(int(point[0]*dpi/72), int(point[1]*dpi/72))
}

func TestNewPlayerScene_MatchesStill(t *testing.T) {
	for _, newEnv := range []lrm.EnvFactory{newDriftEnv, envs.Keys} {
		config := train.Default()
		config.Steps, config.Machine = 10, lrm.OneState()
		run := testkit.Must(train.Train(t.Context(), newEnv, tabular.QRM, config))
		film := testkit.Must(Replay(newEnv, run, run.Episodes[0]))
		for index, point := range testkit.Must(newPlayerScene(film)).Agent {
			if actual := getPixel(Image(Still("", film, index)), point); actual != color.RGBA(Color(0)) {
				t.Errorf("frame %d has the colour %v at %v, expected the agent", index, actual, point)
			}
		}
	}
}
