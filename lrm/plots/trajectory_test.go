package plots

import (
	"fmt"
	"image"
	"slices"
	"testing"

	"gonum.org/v1/plot"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func TestStages_SplitAtStateChange(t *testing.T) {
	film := testkit.Must(Scripted(envs.Keys, 3, 500))
	change := slices.IndexFunc(film.Frames, func(f Frame) bool { return f.State != 0 })
	expectTexts(t, Stages("", film, 2), fmt.Sprintf("steps 0–%d", change), fmt.Sprintf("steps %d–%d", change, len(film.Frames)-1))
}

func TestTrajectory_Legend(t *testing.T) {
	film := testkit.Must(Scripted(envs.Keys, 3, 500))
	for _, p := range []*plot.Plot{Trajectory("", film), Stages("", film, 4)} {
		expectTexts(t, p, "● or ○ end    C coffee    D door    K key")
	}
}

func TestTrajectory_EndsOnObject(t *testing.T) {
	// drawAt returns the images of an agent in a column, with an object in column 0.
	drawAt := func(column float64) []*image.RGBA {
		frame := Frame{Position: lrm.Position{X: column}, Objects: []lrm.Object{{Name: "goal"}}}
		film := &Film{Map: lrm.Map{Rooms: [][]int{{0, 0, 0}}}, Frames: []Frame{frame}}
		return []*image.RGBA{Image(Trajectory("", film)), Image(Still("", film, 0))}
	}
	apart, onObject := drawAt(2), drawAt(0)
	for i := range apart {
		badge := findColorBounds(apart[i], badgeColor)
		if agent := findColorBounds(onObject[i], Color(0)); badge.Empty() || !badge.In(agent) {
			t.Errorf("image %d: the agent at %v does not surround the badge at %v", i, agent, badge)
		}
		letter := badge.Inset(badge.Dx() / 5)
		for y := letter.Min.Y; y < letter.Max.Y; y++ {
			for x := letter.Min.X; x < letter.Max.X; x++ {
				if apart[i].RGBAAt(x, y) != onObject[i].RGBAAt(x, y) {
					t.Fatalf("image %d: the agent covers the badge at (%d, %d)", i, x, y)
				}
			}
		}
	}
}
