package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"time"

	"github.com/lrm-go/rewardmachines/lrm/plots"
	"github.com/lrm-go/rewardmachines/lrm/sweep"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

var sweepCommand = command{
	name: "sweep",
	description: `Train variants on many seeds, and compare them.

It takes the flags of train, where -env and -agent may be comma-separated lists.
Each -variant adds its own flags to those, and runs on every -env. A variant that
names an -env runs only there, and replaces the variant of the same name there.

Runs are saved in the store, so an interrupted sweep resumes, and a sweep with
more seeds trains only the new ones. Another build of lrm recomputes every run.`,
	examples: []string{
		"lrm sweep -env cookie,keys -agent dqrm,ppo -seeds 10 -plot curves.pdf -csv summary.csv",
		"lrm sweep -env keys -variant 'usual:' -variant 'short-sighted: -gamma 0.9'",
		"lrm sweep -env symbol -preset paper -seeds 30 -store /shared/runs -slurm -sbatch=--time=2:00:00",
	},
	defineFlags: func(flags *flag.FlagSet) runFunc {
		options, outputs := defineSweepFlags(flags), defineSweepOutputFlags(flags)
		openStore, buildExecutor := defineStoreFlag(flags), defineExecutorFlags(flags)
		return func(ctx context.Context, c console, _ []string) error {
			s, inputFiles, err := options.buildSweep(ctx, c)
			if err != nil {
				return err
			}
			if sweep.IsWorker() {
				return s.Work(ctx)
			}
			executor, err := buildExecutor()
			if err != nil {
				return err
			}
			store, err := openStore(c)
			if err != nil {
				return err
			}
			storeFiles, err := listStoreFiles(store)
			if err := cmp.Or(err, outputs.check(c, append(inputFiles, storeFiles...))); err != nil {
				return err
			}
			s.Progress = newProgressPrinter(c.stderr)
			results, err := s.Run(ctx, store, executor)
			if results == nil {
				return err
			}
			if errors.Is(err, context.Canceled) {
				err = nil // run would report the interrupt, and none of the errors joined with it
			}
			return errors.Join(err, outputs.write(c, results), results.Err())
		}
	},
}

// defineExecutorFlags declares the flags that say where runs are trained.
func defineExecutorFlags(flags *flag.FlagSet) (buildExecutor func() (sweep.Executor, error)) {
	var slurm sweep.Slurm
	cores := flags.Int("cores", 0, "the maximum `number` of concurrent runs (default: one for each core, or no limit with -slurm)")
	openBackend := defineBackendFlag(flags)
	groupSize := flags.Int("group", 0, "train up to this `number` of seeds of a variant in one graph (default: none, or 30 with -backend cuda)")
	useSlurm := flags.Bool("slurm", false, "run as a Slurm job array, and wait for it; the nodes must share -store")
	flags.IntVar(&slurm.MaxTasks, "slurm-tasks", 0, "the maximum `number` of tasks in the job array (default: 1000, or the cluster's limit if lower)")
	flags.Func("sbatch", "pass this `flag` to sbatch; may be repeated", func(text string) error {
		slurm.Flags = append(slurm.Flags, text)
		return nil
	})
	return func() (sweep.Executor, error) {
		if err := cmp.Or(validate.AtLeast("-cores", *cores, 0), validate.AtLeast("-group", *groupSize, 0), validate.AtLeast("-slurm-tasks", slurm.MaxTasks, 0)); err != nil {
			return nil, usageError{err}
		}
		if *useSlurm {
			if isFlagSet(flags, "backend") || isFlagSet(flags, "group") {
				return nil, usageErrorf("-slurm trains each run alone on a CPU, so it takes neither -backend nor -group")
			}
			slurm.MaxConcurrentTasks = *cores
			return slurm, nil
		}
		for _, name := range []string{"sbatch", "slurm-tasks"} {
			if isFlagSet(flags, name) {
				return nil, usageErrorf("-%s needs -slurm", name)
			}
		}
		backend, err := openBackend()
		if err != nil || backend.Backend == nil && *groupSize == 0 {
			return sweep.Cores(*cores), err
		}
		return sweep.Groups{NewGroup: backend.NewGroup, Size: *groupSize, Cores: sweep.Cores(*cores)}, nil
	}
}

// newProgressPrinter returns a callback that prints the first and the last
// progress. Between them, the interval grows from progressInterval to a minute.
func newProgressPrinter(w io.Writer) func(sweep.Progress) {
	var (
		startTime  = time.Now()
		lastReport time.Time
		previous   sweep.Progress
	)
	return func(p sweep.Progress) {
		finished := p.Done+p.Failed == p.Runs
		if p != previous && (finished || time.Since(lastReport) > min(time.Minute, progressInterval+time.Since(startTime)/20)) {
			fmt.Fprintln(w, p)
			previous, lastReport = p, time.Now()
		}
	}
}

// sweepOutputs are the output flags of sweep. An empty path disables its output.
type sweepOutputs struct {
	asJSON                              bool
	summariesPath, curvesPath, plotPath string
}

func defineSweepOutputFlags(flags *flag.FlagSet) *sweepOutputs {
	o := new(sweepOutputs)
	flags.BoolVar(&o.asJSON, "json", false, "print the results, with every run's curve, as JSON")
	flags.StringVar(&o.summariesPath, "csv", "", "write each variant's summary to this CSV `file`")
	flags.StringVar(&o.curvesPath, "curves", "", "write every run's curve to this CSV `file`")
	flags.StringVar(&o.plotPath, "plot", "", "draw the median curves and quartiles in this .pdf, .png or .svg `file`")
	return o
}

// check returns a usage error for a path that would lose an input, or a result of the sweep.
func (o *sweepOutputs) check(c console, inputs []fileArg) error {
	plot := fileArg{"-plot", o.plotPath}
	outputs := []fileArg{{"-csv", o.summariesPath}, {"-curves", o.curvesPath}, plot}
	return cmp.Or(plot.checkPlotExtension(), c.checkFiles(inputs, withPrintedResult(outputs, o.asJSON)))
}

// write writes every output, even after one fails, and returns all the errors.
func (o *sweepOutputs) write(c console, results *sweep.Results) error {
	tableWriter := c.stdout
	if o.asJSON || o.summariesPath == stdioPath || o.curvesPath == stdioPath {
		tableWriter = c.stderr
	}
	fmt.Fprint(tableWriter, results)
	var errs []error
	if o.asJSON {
		errs = append(errs, results.Write(c.stdout))
	}
	if o.summariesPath != "" {
		errs = append(errs, c.writeOutput(o.summariesPath, results.WriteSummaries))
	}
	if o.curvesPath != "" {
		errs = append(errs, c.writeOutput(o.curvesPath, results.WriteCurves))
	}
	if o.plotPath != "" {
		errs = append(errs, plots.Save(results.Plot(), o.plotPath))
	}
	return errors.Join(errs...)
}
