package plots

import (
	"fmt"
	"strings"

	"gonum.org/v1/plot"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/dataframe"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// Episode draws the [Trajectory] of a selection within one episode: see [ReplaySelection].
func Episode(newEnv lrm.EnvFactory, selection train.Selection) *plot.Plot {
	return drawSelection(newEnv, selection, Trajectory)
}

// EpisodeStages is [Episode] as [Stages], in at most maxStages panels.
func EpisodeStages(newEnv lrm.EnvFactory, selection train.Selection, maxStages int) *plot.Plot {
	return drawSelection(newEnv, selection, func(title string, film *Film) *plot.Plot { return Stages(title, film, maxStages) })
}

// EpisodeTimeline is [Episode] as a [Timeline].
func EpisodeTimeline(newEnv lrm.EnvFactory, selection train.Selection) *plot.Plot {
	return drawSelection(newEnv, selection, newFilmTimeline)
}

func drawSelection(newEnv lrm.EnvFactory, selection train.Selection, drawFilm func(title string, film *Film) *plot.Plot) *plot.Plot {
	film, err := ReplaySelection(newEnv, selection)
	if err != nil {
		return NewMessagePlot("", err.Error())
	}
	return drawFilm(formatFilmTitle(selection, film), film)
}

// formatFilmTitle describes a selection, with the length and the total reward of its film.
func formatFilmTitle(selection train.Selection, film *Film) string {
	reward := 0.0
	for _, frame := range film.Frames[1:] {
		reward += frame.Reward
	}
	return fmt.Sprintf("%s: length %d, reward %v", capitalize(selection.String()), len(film.Frames)-1, dataframe.Number(reward))
}

// capitalize changes only an ASCII initial.
func capitalize(text string) string {
	if text == "" || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
