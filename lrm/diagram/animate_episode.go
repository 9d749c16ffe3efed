package diagram

import (
	"fmt"
	"image"
	"image/gif"

	"golang.org/x/image/draw"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/plots"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// AnimateEpisode is [Animate] for the first [MaxFrames] frames of an episode of run, which it
// replays in a new environment. That must be an [lrm.Renderer], or a grid world as for [plots.Replay].
func AnimateEpisode(newEnv lrm.EnvFactory, run *train.Run, episode train.Episode, labels ...lrm.Label) (*gif.GIF, error) {
	env := newEnv()
	defer lrm.CloseEnv(env)
	renderer, ok := lrm.EnvAs[lrm.Renderer](env)
	if !ok {
		film, err := plots.Replay(func() lrm.Env { return env }, run, episode)
		if err != nil {
			return nil, err
		}
		return Animate(film.Cut(0, MaxFrames-1), labels...)
	}
	if checker, ok := lrm.EnvAs[lrm.SeedChecker](env); ok {
		if err := checker.CheckSeed(); err != nil {
			return nil, err
		}
	}
	film := &plots.Film{Machine: run.MachineAt(episode.Start)}
	if film.Machine == nil {
		film.Machine = lrm.OneState() // during the warm-up
	}
	trace, states := run.Trace(episode)
	for t, step := range trace.Steps[:min(len(trace.Steps), MaxFrames)] {
		film.Frames = append(film.Frames, plots.Frame{Step: step, State: states[t]})
	}
	return animateScene(film, labels, func(t int) (*image.RGBA, error) {
		step := trace.Steps[t]
		var observation lrm.Observation
		if t == 0 {
			observation = env.Reset(episode.Seed)
		} else {
			observation, _, _ = env.Step(step.Action)
		}
		film.Frames[t].Label = lrm.FilterOf(film.Machine).Apply(observation, step.Label)
		scene, err := renderer.Render()
		if err != nil {
			return nil, err
		}
		if env.Label() != step.Label {
			return nil, fmt.Errorf("the replayed label of step %d is %v, not %v: newEnv must be the run's environment", t, env.Label(), step.Label)
		}
		return enlargeScene(scene), nil
	})
}

// minSceneSize is the length, in pixels, towards which the longer side of a small scene is enlarged.
const minSceneSize = 400

// enlargeScene scales a small scene by an integer factor, which keeps its pixels sharp.
func enlargeScene(scene *image.RGBA) *image.RGBA {
	size := scene.Rect.Size()
	factor := minSceneSize / max(1, size.X, size.Y)
	if factor < 2 {
		return scene
	}
	enlarged := image.NewRGBA(image.Rectangle{Max: size.Mul(factor)})
	draw.NearestNeighbor.Scale(enlarged, enlarged.Rect, scene, scene.Rect, draw.Src, nil)
	return enlarged
}
