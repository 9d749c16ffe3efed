package plots

import (
	"math"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func TestTimeline_BarLengths(t *testing.T) {
	m := testkit.Must(lrm.NewMachine(2, lrm.Transition{From: 0, Label: lrm.NewLabel("b"), To: 1}))
	for _, quarter := range []int{2, 50_000} {
		trace := lrm.NewTrace(slices.Concat(slices.Repeat([]string{"a"}, 3*quarter), slices.Repeat([]string{"b"}, quarter))...)
		img := Image(Timeline("", trace, m))
		first, second := findColorBounds(img, Color(0)), findColorBounds(img, Color(1))
		if ratio := float64(first.Dx()) / float64(second.Dx()); math.Abs(ratio-3) > 0.06 || second.Min.X < first.Max.X || second.Min.Y < first.Max.Y {
			t.Errorf("with %d steps, u0 covers %v and u1 %v", 4*quarter, first, second)
		}
	}
}
