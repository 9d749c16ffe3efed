package plots_test

import (
	"fmt"
	"image/color"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/diagram"
	"github.com/lrm-go/rewardmachines/lrm/internal/canvas"
	"github.com/lrm-go/rewardmachines/lrm/plots"
)

func TestFindNamedCircles_Diagram(t *testing.T) {
	machine := envs.Keys().(lrm.Solved).PerfectMachine()
	p := diagram.Machine(machine)
	for range 2 { // at its own size, and then scaled
		circles, img := plots.FindNamedCircles(p), plots.Image(p)
		for u := range machine.States() {
			circle := circles[fmt.Sprint("u", u)]
			circle.Center[1] -= 0.7 * circle.Radius // above the name
			if actual, expected := plots.GetPixel(img, circle.Center), color.RGBA(canvas.Tint(plots.Color(u))); actual != expected {
				t.Errorf("the circle %v of u%d has the colour %v, expected %v", circle, u, actual, expected)
			}
		}
		width, height := plots.Size(p)
		plots.SetSize(p, 0.7*width, height)
	}
}
