package cell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/plots"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// Train trains an agent with a live learning curve, and caches the run. If the
// cell is interrupted, executing it again resumes the run.
//
// If $LRM_MAX_STEPS is set, it limits config.Steps, for a quick check of a notebook.
func Train(newEnv lrm.EnvFactory, newAgent lrm.AgentFactory, config train.Config) *train.Run {
	return TrainAs("", newEnv, newAgent, config)
}

// TrainAs is [Train] with a name for the run: see [runs.Store.Named].
func TrainAs(name string, newEnv lrm.EnvFactory, newAgent lrm.AgentFactory, config train.Config) *train.Run {
	config = limitSteps(config, 1)
	displayID, start, lastRedraw := gonbui.UniqueId(), time.Now(), time.Time{}
	optimal := sync.OnceValues(func() (float64, bool) { return train.Optimal(newEnv) })
	run, err := Store().Named(name).Train(Context(), newEnv, newAgent, config, func(run *train.Run) {
		if time.Since(lastRedraw) > time.Second {
			optimalReward, _ := optimal()
			display(displayID, renderPlot(plots.Curve(run, optimalReward)))
			lastRedraw = time.Now()
		}
	})
	if errors.Is(err, context.Canceled) && run != nil {
		err = fmt.Errorf("interrupted after %d steps, which are saved: execute the cell again to resume", run.Steps)
	}
	Check(err)
	if !lastRedraw.IsZero() { // a summary replaces the live curve, and the cell plots the finished run itself
		summary := fmt.Sprintf("Trained to step %d with seed %d, in %.0f s.", run.Steps, config.Seed, time.Since(start).Seconds())
		display(displayID, mimeBundle{protocol.MIMETextPlain: summary})
		gonbui.Sync()
	}
	return run
}

// Optimal returns the reward of an environment's optimal line, or 0 if it has none. It caches the result if it can.
func Optimal(newEnv lrm.EnvFactory) float64 {
	store := Store()
	store.Notify = nil // a recomputation takes under a second, and needs no message
	return Must(store.Keep(Context(), computeOptimal, newEnv))
}

func computeOptimal(_ context.Context, newEnv lrm.EnvFactory) (float64, error) {
	reward, _ := train.Optimal(newEnv)
	return reward, nil
}

// limitSteps limits config.Steps to the greater of $LRM_MAX_STEPS and minSteps,
// and config.WarmUp to half of $LRM_MAX_STEPS.
func limitSteps(config train.Config, minSteps int) train.Config {
	if maxSteps := readMaxSteps(); maxSteps > 0 {
		config.Steps, config.WarmUp = min(config.Steps, max(maxSteps, minSteps)), min(config.WarmUp, maxSteps/2)
	}
	return config
}

// readMaxSteps returns $LRM_MAX_STEPS, or 0 if it is not set.
func readMaxSteps() int {
	text := os.Getenv("LRM_MAX_STEPS")
	maxSteps, _ := strconv.Atoi(text)
	if text != "" && maxSteps < 2 {
		Check(fmt.Errorf("LRM_MAX_STEPS is %q: expected an integer of at least 2", text))
	}
	return maxSteps
}
