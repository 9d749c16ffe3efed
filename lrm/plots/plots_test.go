package plots

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// trainKeys trains a tabular agent on 2-keys with the perfect machine.
func trainKeys(t testing.TB, stepCount int) *train.Run {
	config := testkit.Must(train.Default().WithPerfectMachine(envs.Keys))
	config.Steps = stepCount
	return testkit.Must(train.Train(t.Context(), envs.Keys, tabular.QRM, config))
}

func parseMap(text string) lrm.EnvFactory { return testkit.Must(envs.ParseMap(text)) }

// extractSVGText returns the text nodes of p as SVG, which must be well-formed and have only finite numbers.
func extractSVGText(t *testing.T, p *plot.Plot) (texts []string) {
	t.Helper()
	var svg bytes.Buffer
	if err := Write(&svg, p, "svg"); err != nil || strings.Contains(svg.String(), "NaN") || strings.Contains(svg.String(), "Inf") {
		t.Fatalf("%q has a NaN, an infinity or an error: %v", p.Title.Text, err)
	}
	for decoder := xml.NewDecoder(&svg); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatalf("%q: %v", p.Title.Text, err)
		}
		if text, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			texts = append(texts, string(text))
		}
	}
}

// expectTexts checks that each expected string is a text node of p.
func expectTexts(t *testing.T, p *plot.Plot, expected ...string) {
	t.Helper()
	texts := extractSVGText(t, p)
	for _, text := range expected {
		if !slices.Contains(texts, text) {
			t.Errorf("%q is not among the texts %q", text, texts)
		}
	}
}

// findColorBounds returns the bounding box of the pixels that have the colour c.
func findColorBounds(img *image.RGBA, c color.NRGBA) (bounds image.Rectangle) {
	for y := range img.Rect.Max.Y {
		for x := range img.Rect.Max.X {
			if img.RGBAAt(x, y) == color.RGBA(c) {
				bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return bounds
}

func TestPlots_EmptyAndConstantData(t *testing.T) {
	var constant, single, nonFinite Data
	for x := range 3 {
		constant.Add("flat", x, 5)
	}
	single.Add("", 0, 0)
	nonFinite.Add("not finite", math.NaN(), math.Inf(1))
	oneStepRun, emptyRun := trainKeys(t, 1), new(train.Run)
	all := []*plot.Plot{
		Grid("", 0), Curves("", nil, 0), Heatmaps(nil, 0, 0, 0), Heatmaps(nil, 0, 10, 1),
		Trajectory("", new(Film)), Stages("", new(Film), 4), Still("", new(Film), 0), testkit.Must(Policy(envs.Keys, oneStepRun)),
	}
	for _, data := range []Data{nil, constant, single, nonFinite} {
		all = append(all, Lines(data, "", "", ""), LogX(LogY(Scatter(data, "", "", ""))), Versus(data, "", "", ""))
	}
	for _, run := range []*train.Run{oneStepRun, emptyRun} {
		all = append(all, Curve(run, 0), Curve(run, -3), Heatmap(run, 50, -1), Heatmaps(Runs{"": run}, 0, 20, 10), HeatmapsByState(run, 0, 9))
	}
	for _, p := range all {
		extractSVGText(t, p)
		if Image(p).Rect.Empty() {
			t.Errorf("%q has no pixels", p.Title.Text)
		}
	}
	expectTexts(t, Lines(nil, "", "", ""), "no data")
}

func TestPlots_ExtremeTraces(t *testing.T) {
	var extreme lrm.Trace
	for i := range 100 {
		extreme.Steps = append(extreme.Steps, lrm.Step{Label: lrm.NewLabel(strconv.Itoa(i)), Reward: 1e308 * float64(i%3-1)})
		extreme.Positions = append(extreme.Positions, lrm.Position{X: 1e-9 * float64(i), Y: 0.25})
	}
	onePoint := lrm.Trace{Steps: make([]lrm.Step, 1), Positions: make([]lrm.Position, 1)}
	for _, trace := range []lrm.Trace{{}, lrm.NewTrace("a"), onePoint, extreme} {
		for _, p := range []*plot.Plot{Timeline("t", trace, nil), Path("p", trace, lrm.OneState()), Density("d", lrm.NewTraces(trace))} {
			if width, height := Size(p); Write(io.Discard, p, "svg") != nil || !(0 < width && width < 700 && 0 < height && height < 700) {
				t.Errorf("%s of %d steps has size %v by %v", p.Title.Text, len(trace.Steps), width, height)
			}
		}
	}
}

// These are for the tests that import diagram, which imports this package.
var FindNamedCircles, GetPixel = findNamedCircles, getPixel
