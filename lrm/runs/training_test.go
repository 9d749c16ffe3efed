package runs

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

func newShortConfig() train.Config {
	c := train.Default()
	c.Steps, c.WarmUp = 50_000, 20_000
	return c
}

func TestTrain_ResumesExactly(t *testing.T) {
	s, expected := openTestStore(t), testkit.Must(train.Train(t.Context(), envs.Symbol, tabular.QRM, newShortConfig()))
	for _, cancelStep := range []int{10_000, 20_000, 40_000} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := s.Train(ctx, envs.Symbol, tabular.QRM, newShortConfig(), func(run *train.Run) {
			if run.Steps == cancelStep {
				cancel()
			}
		})
		cancel()
		if e := testkit.Must(s.List())[0]; !errors.Is(err, context.Canceled) || e.Done || testkit.Must(s.Run(e.ID)).Steps != cancelStep {
			t.Fatalf("cancelling at step %d gave %v and %+v", cancelStep, err, e)
		}
	}
	for _, expectedPointCount := range []int{1, 0} { // the first call finishes the run, and the second loads it
		pointCount := 0
		actual := testkit.Must(s.Train(t.Context(), envs.Symbol, tabular.QRM, newShortConfig(), func(*train.Run) { pointCount++ }))
		if pointCount != expectedPointCount || !slices.Equal(actual.Episodes, expected.Episodes) || actual.Agent == nil {
			t.Errorf("after %d new points the curve is %v, expected %v", pointCount, actual.Curve, expected.Curve)
		}
	}
}

func BenchmarkStoredRun(b *testing.B) {
	s := openTestStore(b)
	s.Notify = func(message string) { b.Fatal(message) } // such as "result not cached"
	testkit.Must(s.Train(b.Context(), envs.Keys, tabular.QRM, train.Default(), nil))
	for b.Loop() {
		testkit.Must(s.Train(b.Context(), envs.Keys, tabular.QRM, train.Default(), nil))
	}
}
