package sweep

import (
	"fmt"
	"time"

	"github.com/lrm-go/rewardmachines/lrm/runs"
)

// Progress is the state of a sweep, as of its runs' latest checkpoints.
type Progress struct {
	Runs, Done, Failed int
	Steps, TotalSteps  int
	// Remaining is the estimated time to completion, or 0 until a run has saved a checkpoint.
	Remaining time.Duration
}

func (p Progress) String() string {
	text := fmt.Sprintf("%d of %d runs done, %d%% of the steps", p.Done, p.Runs, 100*p.Steps/max(1, p.TotalSteps))
	if p.Failed > 0 {
		text += fmt.Sprintf(", %d failed", p.Failed)
	}
	if p.Remaining > 0 {
		text += fmt.Sprintf(", about %v left", p.Remaining.Round(time.Second))
	}
	return text
}

// startProgressReports calls s.Progress periodically, and a last time in stop.
// It polls the store, so it works with any [Executor].
func (s Sweep) startProgressReports(store *runs.Store, jobs []*job) (stop func()) {
	if s.Progress == nil {
		return func() {}
	}
	startTime, statuses := time.Now(), make([]runs.Entry, len(jobs))
	report := func() {
		for i, j := range jobs {
			if !statuses[i].Done {
				statuses[i], _ = store.Status(j.ID) // an unreadable entry counts as 0 steps
			}
		}
		s.Progress(computeProgress(jobs, statuses, time.Since(startTime)))
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			report()
			select {
			case <-time.After(time.Second + time.Duration(len(jobs))*time.Millisecond):
			case <-stopping:
				report()
				return
			}
		}
	}()
	return func() {
		close(stopping)
		<-stopped
	}
}

// A throughput is a number of steps and the time that they took.
type throughput struct{ steps, seconds float64 }

func (t throughput) add(status runs.Entry) throughput {
	return throughput{t.steps + float64(status.Steps), t.seconds + status.Seconds}
}

// computeProgress estimates a job's remaining time from the throughput of its
// variant, or from that of all jobs if the variant has no steps yet.
func computeProgress(jobs []*job, statuses []runs.Entry, elapsed time.Duration) Progress {
	var (
		p         = Progress{Runs: len(jobs)}
		overall   throughput
		byVariant = map[*Variant]throughput{}
		// Both are sums over jobs, so their ratio scales elapsed for any number of workers.
		spentSeconds, remainingSeconds float64
	)
	for i, j := range jobs {
		overall, byVariant[j.variant] = overall.add(statuses[i]), byVariant[j.variant].add(statuses[i])
		spentSeconds += statuses[i].Seconds - j.initialStatus.Seconds
		p.Steps, p.TotalSteps = p.Steps+statuses[i].Steps, p.TotalSteps+j.Config.Steps
	}
	for i, j := range jobs {
		measured := byVariant[j.variant]
		if measured.steps == 0 {
			measured = overall
		}
		switch {
		case statuses[i].Done:
			p.Done++
		case statuses[i].Failure != "":
			p.Failed++
		case measured.steps > 0:
			remainingSeconds += float64(j.Config.Steps-statuses[i].Steps) * measured.seconds / measured.steps
		}
	}
	if spentSeconds > 0 {
		p.Remaining = time.Duration(float64(elapsed) * remainingSeconds / spentSeconds)
	}
	return p
}
