package main

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"time"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

var trainCommand = command{
	name: "train",
	description: `Learn a machine and a policy in a domain, a text map or a Gymnasium environment.

Progress and the run's diagnosis go to standard error. An interrupt stops the
run, and writes every requested output for the steps taken so far.`,
	examples: []string{
		"lrm train -env cookie -save cookie.agent -plot curve.png",
		"lrm train -env keys -preset paper -machine perfect -resume keys.run -json",
		"lrm train -env office.txt -machine coffee.rm -steps 100000",
		"lrm train -env gym:doors.py:make_env -labels doors.py:label -save-machine machine.py",
	},
	defineFlags: func(flags *flag.FlagSet) runFunc {
		options, outputs := defineTrainFlags(flags), defineRunOutputFlags(flags)
		flags.StringVar(&outputs.agentPath, "save", "", "save the trained agent in this `file`, for evaluate")
		flags.StringVar(&outputs.machinePath, "save-machine", "", "write the last machine to this .json, .rm, .dot or .py `file`")
		flags.StringVar(&outputs.checkpointPath, "resume", "", "save checkpoints in this `file`, and resume from it if it exists")
		acceptEdits := flags.Bool("accept-edits", false, "with -resume, continue although the Python files of the environment were edited")
		openBackend := defineBackendFlag(flags)
		listSettings := flags.Bool("settings", false, "print the settings as JSON, and do not train")
		return func(ctx context.Context, c console, _ []string) error {
			if *listSettings {
				return printSettings(ctx, c, options)
			}
			inputs, err := options.buildInputs(ctx, c)
			if err != nil {
				return err
			}
			if err := outputs.check(c, options.inputFiles()); err != nil {
				return err
			}
			if err := outputs.checkMachineFormat(inputs.config.Machine); err != nil {
				return err
			}
			backend, err := openBackend()
			if err != nil {
				return err
			}
			if inputs.newAgent, err = moveToBackend(backend, options.agent, inputs); err != nil {
				return err
			}
			mapHash, err := options.env.hashMap()
			if err != nil {
				return err
			}
			checkpoint := checkpointFile{outputs.checkpointPath, newCheckpointHeader(options, mapHash, inputs.config.Machine), *acceptEdits}
			session, err := startOrResume(c, inputs, checkpoint)
			if err != nil {
				return err
			}
			defer session.Close()
			if config := inputs.config; outputs.needsMachine() && session.Run().Machine == nil && config.Steps <= config.WarmUp {
				return usageErrorf("there would be no machine or agent to save: -steps is %d, and the warm-up takes %d", config.Steps, config.WarmUp)
			}
			err = runTraining(ctx, c, session, checkpoint)
			fmt.Fprint(c.stderr, "\n", session.Run().Diagnosis())
			return errors.Join(err, outputs.write(c, session.Run(), agentMetadata{options.env, options.agent, mapHash}))
		}
	},
}

func printSettings(ctx context.Context, c console, options *trainOptions) error {
	config, err := options.buildConfig(ctx, c)
	if err != nil {
		return err
	}
	text, err := json.Marshal(config.Settings, jsontext.WithIndent("  "))
	fmt.Fprintf(c.stdout, "%s\n", settingNameEncoder.Replace(string(text)))
	return err
}

func startOrResume(c console, inputs trainInputs, checkpoint checkpointFile) (*train.Session, error) {
	session, err := checkpoint.resume(inputs)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", checkpoint.path, err)
	}
	if session == nil {
		return train.Start(inputs.newEnv, inputs.newAgent, inputs.config)
	}
	fmt.Fprintf(c.stderr, "resuming at step %d\n", session.Run().Steps)
	return session, nil
}

const (
	progressInterval   = 2 * time.Second
	checkpointInterval = 30 * time.Second
)

// runTraining trains until the run ends or ctx is cancelled. It prints progress and saves checkpoints.
func runTraining(ctx context.Context, c console, session *train.Session, checkpoint checkpointFile) error {
	startTime, startStep := time.Now(), session.Run().Steps
	lastReport, lastSave := startTime, startTime
	err := session.Continue(ctx, func(run *train.Run) {
		if time.Since(lastReport) > progressInterval {
			lastReport = time.Now()
			remainingSeconds := time.Since(startTime).Seconds() * float64(run.Settings.Steps-run.Steps) / float64(run.Steps-startStep)
			fmt.Fprintf(c.stderr, "step %d of %d: reward %.4g, about %v left\n",
				run.Steps, run.Settings.Steps, run.Reward(lrm.RewardWindow), time.Duration(remainingSeconds)*time.Second)
		}
		if time.Since(lastSave) > checkpointInterval {
			if err := checkpoint.save(session); err != nil {
				fmt.Fprintln(c.stderr, err) // training continues, and the next save may succeed
			}
			lastSave = time.Now()
		}
	})
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return checkpoint.save(session)
	case errors.Is(err, train.ErrEnv):
		return errors.Join(err, checkpoint.save(session))
	}
	return err // without overwriting the last valid checkpoint
}
