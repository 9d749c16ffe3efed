package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"image/gif"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/diagram"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/plots"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// runOutputs are the output flags of train and evaluate. An empty path disables its output.
type runOutputs struct {
	asJSON, isEvaluation                   bool
	curvePath, trajectoriesPath, plotPath  string
	agentPath, machinePath, checkpointPath string // train only
	animationPath                          string // evaluate only
}

func defineRunOutputFlags(flags *flag.FlagSet) *runOutputs {
	o := new(runOutputs)
	flags.BoolVar(&o.asJSON, "json", false, "print the result as JSON")
	flags.StringVar(&o.curvePath, "curve", "", "write the reward per 10,000 steps to this CSV `file`")
	flags.StringVar(&o.trajectoriesPath, "trajectories", "", "write every step, with its position and machine state, to this CSV `file`")
	flags.StringVar(&o.plotPath, "plot", "", "draw the curve and a heatmap in this .png, .svg or .pdf `file`")
	return o
}

// check returns a usage error for a path that would lose an input, or a result of the run.
func (o *runOutputs) check(c console, inputs []fileArg) error {
	if o.checkpointPath == stdioPath {
		return usageErrorf("-resume needs a file, not standard input or output")
	}
	plot, agent := fileArg{"-plot", o.plotPath}, fileArg{"-save", o.agentPath}
	machine, checkpoint := fileArg{"-save-machine", o.machinePath}, fileArg{"-resume", o.checkpointPath}
	outputs := []fileArg{{"-curve", o.curvePath}, {"-trajectories", o.trajectoriesPath}, plot, agent, machine, checkpoint, {"-gif", o.animationPath}}
	return cmp.Or(
		plot.checkPlotExtension(), machine.checkMachineExtension(), agent.checkNotGzip(), checkpoint.checkNotGzip(),
		c.checkFiles(inputs, withPrintedResult(outputs, o.asJSON)))
}

// checkMachineFormat returns a usage error if the format of -save-machine cannot
// express the run's given machine, which is nil if machines are learned.
func (o *runOutputs) checkMachineFormat(given lrm.Automaton) error {
	if o.machinePath == "" || given == nil {
		return nil
	}
	format, err := formats.FormatOf(o.machinePath)
	if err == nil {
		err = formats.EncodeMachine(io.Discard, given, format)
	}
	if err != nil {
		return usageErrorf("-save-machine %s: %w", o.machinePath, err)
	}
	return nil
}

// write writes every output, even after one fails, and returns all the errors.
func (o *runOutputs) write(c console, run *train.Run, metadata agentMetadata) error {
	errs := []error{o.printResult(c, run)}
	if o.curvePath != "" {
		errs = append(errs, c.writeOutput(o.curvePath, run.WriteCurve))
	}
	if o.trajectoriesPath != "" {
		traces, states := run.Trajectories()
		errs = append(errs, c.writeOutput(o.trajectoriesPath, func(w io.Writer) error { return formats.EncodeTrajectories(w, traces, states) }))
	}
	if o.plotPath != "" {
		curve := plots.Curve(run, metadata.env.computeOptimalReward())
		if o.isEvaluation {
			curve.Title.Text, curve.X.Label.Text = "Reward of the trained agent", "steps"
		}
		heatmap := plots.Heatmap(run, max(0, run.Steps-finalStepCount), run.Steps)
		errs = append(errs, plots.Save(plots.Grid("", 2, curve, heatmap), o.plotPath))
	}
	if run.Machine == nil && o.needsMachine() {
		return errors.Join(append(errs, errors.New("there is no machine or agent to save: the run ended during the warm-up"))...)
	}
	if o.machinePath != "" {
		errs = append(errs, saveMachine(o.machinePath, run))
	}
	if o.agentPath != "" {
		errs = append(errs, saveAgent(c, o.agentPath, run, metadata))
	}
	return errors.Join(errs...)
}

// writeAnimation writes the GIF of the run's first episode, if one was requested.
func (o *runOutputs) writeAnimation(c console, newEnv lrm.EnvFactory, run *train.Run) error {
	if o.animationPath == "" {
		return nil
	}
	animation, err := diagram.AnimateEpisode(newEnv, run, run.Episodes[0], collectLabels(run)...)
	if err != nil {
		return fmt.Errorf("-gif: %w", err)
	}
	return c.writeOutput(o.animationPath, func(w io.Writer) error { return gif.EncodeAll(w, animation) })
}

// needsMachine reports whether an output exists only after the warm-up.
func (o *runOutputs) needsMachine() bool { return o.machinePath != "" || o.agentPath != "" }

func (o *runOutputs) printResult(c console, run *train.Run) error {
	if o.asJSON {
		return c.printJSON(newRunResultJSON(run))
	}
	w := c.stdout
	if slices.Contains([]string{o.curvePath, o.trajectoriesPath, o.agentPath, o.animationPath}, stdioPath) {
		w = c.stderr
	}
	_, err := fmt.Fprintf(w, "reward %.4g per 10,000 steps, over the last %d of %d steps\n%v\n",
		computeFinalReward(run), min(run.Steps, finalStepCount), run.Steps, run.EpisodeStats(finalStepCount))
	return err
}

// saveMachine writes the machine of a run to path. If that fails, as when its format cannot express
// a learned machine, it writes JSON to a new file beside path, so that the machine is not lost.
func saveMachine(path string, run *train.Run) error {
	err := formats.WriteMachine(path, run.Machine, collectLabels(run)...)
	if err == nil {
		return nil
	}
	jsonPath := path + ".json"
	if _, statErr := os.Lstat(jsonPath); errors.Is(statErr, fs.ErrNotExist) && formats.WriteMachine(jsonPath, run.Machine) == nil {
		return fmt.Errorf("%w\nthe machine is saved in %s instead", err, jsonPath)
	}
	return err
}

// collectLabels returns the distinct labels of a run, in order of appearance.
func collectLabels(run *train.Run) (labels []lrm.Label) {
	for step := range run.Moments(0, run.Steps) {
		if !slices.Contains(labels, step.Label) {
			labels = append(labels, step.Label)
		}
	}
	return labels
}

// finalStepCount is the number of steps, at the end of a run, that its final reward and heatmap cover.
const finalStepCount = 100_000

// computeFinalReward returns the reward per 10,000 steps over the last finalStepCount steps.
func computeFinalReward(run *train.Run) float64 {
	stepCount, total := min(run.Steps, finalStepCount), 0.0
	for step := range run.Moments(run.Steps-stepCount, run.Steps) {
		total += step.Reward
	}
	return total * (lrm.RewardWindow / float64(max(stepCount, 1)))
}
