package diagram

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/draw"
	"image/gif"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/plots"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func newRandomGraph(rng *rand.Rand, stateCount, edgeCount int) Graph {
	g := Graph{Nodes: make([]Node, stateCount), Initial: rng.IntN(stateCount)}
	for range edgeCount {
		term := strings.Repeat("x", rng.IntN(80))
		g.Edges = append(g.Edges, Edge{From: rng.IntN(stateCount), To: rng.IntN(stateCount), Terms: []string{term}, Terminal: term == "x"})
	}
	return g
}

func TestNewLayout_NoOverlaps(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 60 {
		l := testkit.Must(newLayout(newRandomGraph(rng, 1+rng.IntN(20), rng.IntN(40))))
		nodes := slices.Concat(l.columns...)
		for i, a := range nodes {
			if a.x < a.width/2 || a.y < a.height/2 || a.x+a.width/2 > l.width || a.y+a.height/2 > l.height {
				t.Fatalf("%+v is outside the layout of %v by %v", a, l.width, l.height)
			}
			for _, b := range nodes[:i] {
				if max(a.x-b.x, b.x-a.x) <= (a.width+b.width)/2 && max(a.y-b.y, b.y-a.y) <= (a.height+b.height)/2 {
					t.Fatalf("%+v overlaps %+v", a, b)
				}
			}
		}
	}
}

func TestNewLayout_PerfectMachinesHaveNoCrossings(t *testing.T) {
	for _, newEnv := range []lrm.EnvFactory{envs.Cookie, envs.Symbol, envs.Keys} {
		l := testkit.Must(newLayout(GraphOf(newEnv().(lrm.Solved).PerfectMachine())))
		if count := l.countCrossings(); count > 0 {
			t.Errorf("the machine with %d states has %d crossings", len(l.states), count)
		}
	}
}

// A ring needs bands, and a random graph needs jumps. Every edge must still be drawn, or named with its target.
func TestNewLayout_LargeGraphsAreLegible(t *testing.T) {
	const stateCount = 30
	rng := rand.New(rand.NewPCG(2, 2))
	for name, targetsOf := range map[string]func(u int) []int{
		"ring":   func(u int) []int { return []int{(u + 1) % stateCount} },
		"random": func(int) []int { return rng.Perm(stateCount)[:3] },
	} {
		g := newGraph(stateCount, 0)
		for u := range stateCount {
			for _, to := range targetsOf(u) {
				g.Edges = append(g.Edges, Edge{From: u, To: to, Terms: []string{fmt.Sprint("edge", len(g.Edges))}})
			}
		}
		l := testkit.Must(newLayout(g))
		if l.width > 1.2*maxBandWidth || l.countCrossings() > stateCount {
			t.Errorf("%s: the layout is %v wide, with %d crossings", name, l.width, l.countCrossings())
		}
		for _, edge := range g.Edges {
			if !slices.ContainsFunc(l.routes, func(r *route) bool {
				isCurve := r.head.state == l.states[edge.To] && slices.Contains(r.caption, edge.Terms[0])
				return r.tail.state == l.states[edge.From] && (isCurve || slices.Contains(r.caption, fmt.Sprint(edge.Terms[0], "  → u", edge.To)))
			}) {
				t.Errorf("%s: %v is not drawn", name, edge)
			}
		}
	}
}

func TestFormatCaption_KeepsATermOfEachEdge(t *testing.T) {
	lines := formatCaption([]Edge{{Terms: strings.Fields("a b c d e f g h i")}, {Terms: []string{"!z"}, Reward: 1, RewardSpread: 2}})
	if expected := []string{"a", "b", "c", "d", "e", "f", "¬z  / +1 to +3", "and 3 more"}; !slices.Equal(lines, expected) {
		t.Errorf("got %q, expected %q", lines, expected)
	}
}

func TestDraw_EscapesMarkup(t *testing.T) {
	g := Graph{
		Nodes: []Node{{Name: "<i>"}, {Name: "done", Terminal: true}},
		Edges: []Edge{{To: 1, Terms: []string{"<script> & !wow!"}, Reward: 2}},
	}
	var svg bytes.Buffer
	if err := plots.Write(&svg, testkit.Must(Draw(g)), "svg"); err != nil {
		t.Fatal(err)
	}
	for _, expected := range []string{"&lt;i&gt;", "&lt;script&gt; &amp; ¬wow!  / +2"} {
		if !strings.Contains(svg.String(), expected) {
			t.Errorf("the SVG lacks %q", expected)
		}
	}
}

func TestDraw_ControlCharacters(t *testing.T) {
	g := Graph{Nodes: []Node{{Name: "\x07"}, {}}, Edges: []Edge{{To: 1, Terms: []string{"{\x1b[1m}"}}}}
	var svg bytes.Buffer
	testkit.Must(0, plots.Write(&svg, testkit.Must(Draw(g)), "svg"))
	var document struct{}
	if err := xml.Unmarshal(svg.Bytes(), &document); err != nil || !strings.Contains(svg.String(), "{&lt;U+001B&gt;[1m}") {
		t.Errorf("the SVG is malformed or lacks the escaped label: %v", err)
	}
}

func TestDraw_InvalidGraph(t *testing.T) {
	for _, g := range []Graph{{}, {Nodes: make([]Node, MaxStates+1)}, {Nodes: make([]Node, 1), Edges: []Edge{{To: 1}}}} {
		if _, err := Draw(g); err == nil {
			t.Errorf("a graph with %d nodes and edges %v returned no error", len(g.Nodes), g.Edges)
		}
	}
}

// A frame holds only the changed region, so drawing all frames in order must give the image of the last step.
func TestAnimate_FramesCompose(t *testing.T) {
	film := testkit.Must(plots.Scripted(envs.Cookie, 1, 14))
	composeFrames := func(film *plots.Film) []byte {
		var data bytes.Buffer
		if err := gif.EncodeAll(&data, testkit.Must(Animate(film))); err != nil {
			t.Fatal(err)
		}
		frames := testkit.Must(gif.DecodeAll(&data)).Image
		composite := image.NewRGBA(frames[0].Rect)
		for _, frame := range frames {
			draw.Draw(composite, frame.Rect, frame, frame.Rect.Min, draw.Src)
		}
		return composite.Pix
	}
	if final := composeFrames(film); !bytes.Equal(final, composeFrames(film.Cut(14, 14))) || bytes.Equal(final, composeFrames(film.Cut(0, 0))) {
		t.Error("the animation does not end on the film's last frame")
	}
}

func TestAnimate_LongLabel(t *testing.T) {
	film := testkit.Must(plots.Scripted(envs.Cookie, 1, 2))
	film.Frames[1].Label = lrm.NewLabel(strings.Repeat("long", 60)) // makes a title wider than the first frame's image
	if err := gif.EncodeAll(io.Discard, testkit.Must(Animate(film))); err != nil {
		t.Error(err)
	}
}

func BenchmarkLayout(b *testing.B) {
	for _, size := range [][2]int{{10, 40}, {MaxStates, MaxEdges}} {
		g := newRandomGraph(rand.New(rand.NewPCG(1, 1)), size[0], size[1])
		b.Run(fmt.Sprint(size[0], "-states"), func(b *testing.B) {
			for b.Loop() {
				testkit.Must(Draw(g))
			}
		})
	}
}
