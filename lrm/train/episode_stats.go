package train

import (
	"fmt"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// EpisodeStats summarise a set of episodes. All fields are 0 if it is empty.
type EpisodeStats struct {
	Episodes    int     // their number
	Return      float64 // the mean of their total rewards, undiscounted
	Length      float64 // the mean of their numbers of steps
	SuccessRate float64 // the fraction whose return is positive
}

// EpisodeStats summarises the episodes that ended within the run's last stepCount steps.
func (r *Run) EpisodeStats(stepCount int) EpisodeStats {
	return summarizeEpisodes(slices.DeleteFunc(slices.Clone(r.Episodes), func(e Episode) bool {
		return e.Status == lrm.Running || e.Start+e.Steps <= r.Steps-stepCount
	}))
}

// returnTolerance is the largest return that counts as 0, since rewards such as ±1/50 cancel only up to rounding.
const returnTolerance = 1e-12

func summarizeEpisodes(episodes []Episode) EpisodeStats {
	var reward, stepCount, successCount float64
	for _, episode := range episodes {
		reward, stepCount = reward+episode.Reward, stepCount+float64(episode.Steps)
		if episode.Reward > returnTolerance {
			successCount++
		}
	}
	count := float64(max(1, len(episodes)))
	return EpisodeStats{Episodes: len(episodes), Return: reward / count, Length: stepCount / count, SuccessRate: successCount / count}
}

// String lists the means and the success rate.
func (s EpisodeStats) String() string {
	if s.Episodes == 0 {
		return "no episode ended"
	}
	return fmt.Sprintf("episodes %d, mean return %.4g, mean length %.5g, success rate %.0f%%", s.Episodes, s.Return, s.Length, 100*s.SuccessRate)
}
