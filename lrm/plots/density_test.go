package plots

import (
	"image"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

func TestDensity_DarkestBin(t *testing.T) {
	trace := lrm.Trace{Positions: append(slices.Repeat([]lrm.Position{{X: 9, Y: 9}}, 500), lrm.Position{})}
	img := Image(Density("", lrm.NewTraces(trace)))
	size := img.Rect.Size()
	aboveColorbar := img.SubImage(image.Rect(0, 0, size.X, size.Y*3/4)).(*image.RGBA)
	if darkest := findColorBounds(aboveColorbar, reds.colorAt(1)); darkest.Min.X < size.X*3/4 || darkest.Max.Y > size.Y/4 || darkest.Empty() {
		t.Errorf("the darkest bin is at %v in an image of size %v, expected the top right", darkest, size)
	}
}
