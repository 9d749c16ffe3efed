package sweep

import (
	"testing"
	"time"

	"github.com/lrm-go/rewardmachines/lrm/runs"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

func TestComputeProgress_HandCalculation(t *testing.T) {
	fast, slow, unstarted := new(Variant), new(Variant), new(Variant)
	var jobs []*job
	for _, v := range []*Variant{fast, slow, unstarted, fast, slow} {
		jobs = append(jobs, &job{variant: v, Config: train.Config{Steps: 100}})
	}
	jobs[0].initialStatus.Seconds = 4
	statuses := []runs.Entry{{Done: true, Steps: 100, Seconds: 10}, {Steps: 50, Seconds: 20}, {}, {}, {Failure: "injected error"}}
	// 20 s of slow remain, 10 s of fast, and 20 s at the mean throughput. So far, 26 s of training have taken 13 s.
	expected := Progress{Runs: 5, Done: 1, Failed: 1, Steps: 150, TotalSteps: 500, Remaining: 25 * time.Second}
	if got := computeProgress(jobs, statuses, 13*time.Second); got != expected {
		t.Errorf("got %+v, expected %+v", got, expected)
	}
}
