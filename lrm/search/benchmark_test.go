package search

import (
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func benchmarkLearner(b *testing.B, learner lrm.Learner, objective lrm.Objective) {
	for _, domain := range domains {
		b.Run(domain.name, func(b *testing.B) {
			problem := lrm.Problem{Traces: lrm.Collect(domain.newEnv, 200_000, 1), States: lrm.PaperStates, Objective: objective}
			b.ReportAllocs()
			for b.Loop() {
				testkit.Must(learner.Learn(b.Context(), problem))
			}
		})
	}
}

func BenchmarkTabu(b *testing.B)       { benchmarkLearner(b, Tabu{}, nil) }
func BenchmarkLocal(b *testing.B)      { benchmarkLearner(b, Local{}, nil) }
func BenchmarkLocalPaper(b *testing.B) { benchmarkLearner(b, Local{}, lrm.PaperObjective{}) }
