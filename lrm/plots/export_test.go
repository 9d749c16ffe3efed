package plots

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/plot"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func TestSave_EachFormat(t *testing.T) {
	const title = `<b>"mine" & yours</b>`
	p, directory := Heatmaps(Runs{"QRM": trainKeys(t, 100)}, 0, 100, 50), t.TempDir()
	p.Title.Text = title
	for name, magic := range map[string]string{"a.png": "\x89PNG", "a.svg": "<?xml", "A.PDF": "%PDF"} {
		path := filepath.Join(directory, name)
		if err := Save(p, path); err != nil || !bytes.HasPrefix(testkit.Must(os.ReadFile(path)), []byte(magic)) {
			t.Errorf("%s: error %v, or no prefix %q", name, err, magic)
		}
	}
	if err := Save(p, filepath.Join(directory, "a.bmp")); err == nil || len(testkit.Must(os.ReadDir(directory))) != 3 {
		t.Errorf("saving as BMP returned %v, expected an error and no new file", err)
	}
	expectTexts(t, p, title)
}

func TestWrite_SVGIsWellFormed(t *testing.T) {
	const text, expected = "a\x1b\x00\uFFFF\xff<钥", "a<U+001B><U+0000><U+FFFF>\uFFFD<钥"
	var data Data
	data.Add(text, 1, 1)
	film := &Film{
		Map:    lrm.Map{Rooms: [][]int{{0, 0}}, RoomNames: []string{text}},
		Frames: []Frame{{Objects: []lrm.Object{{Name: text}}}, {}},
	}
	run := trainKeys(t, 10)
	for name, p := range map[string]*plot.Plot{
		"title":       Map(text, envs.Cookie()),
		"message":     NewMessagePlot("", text),
		"x label":     Lines(nil, "", text, ""),
		"y label":     Lines(nil, "", "", text),
		"series name": Scatter(data, "", "", ""),
		"band name":   Bands("", []Band{{Name: text}}, 0),
		"run name":    Heatmaps(Runs{text: run}, 0, 10, 10),
		"label":       Timeline("", lrm.NewTrace(text), nil),
		"room name":   Still("", film, 0),
		"object name": Trajectory("", film),
	} {
		t.Run(name, func(t *testing.T) {
			if texts := extractSVGText(t, p); !strings.Contains(strings.Join(texts, "\n"), expected) {
				t.Errorf("no text contains %q: %q", expected, texts)
			}
		})
	}
}

func TestImage_LongTitle(t *testing.T) {
	run := trainKeys(t, 100)
	newTitledHeatmap := func() *plot.Plot {
		p := Heatmap(run, 0, 100)
		p.Title.Text, p.Title.TextStyle.Color = "█"+strings.Repeat(" a long title", 10)+"█", Color(0)
		return p
	}
	titleWidth := newTitledHeatmap().Title.TextStyle.Width(newTitledHeatmap().Title.Text)
	for count, p := range map[int]*plot.Plot{1: newTitledHeatmap(), 2: Grid("", 2, newTitledHeatmap(), newTitledHeatmap())} {
		// The titles span their total width only if none is clipped and none overlaps another.
		if actual, expected := findColorBounds(Image(p), Color(0)).Dx(), count*int(titleWidth.Dots(dpi))-2; actual < expected {
			t.Errorf("%d titles span %d pixels, expected at least %d", count, actual, expected)
		}
	}
}
