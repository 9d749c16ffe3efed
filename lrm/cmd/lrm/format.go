package main

import (
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

// This file declares what lrm writes into users' files and prints for their
// scripts. Fields may be added, but never renamed, reinterpreted or removed.

// checkpointPrefix starts the first line of a checkpoint. A [checkpointHeader]
// completes the line, and the output of [train.Session.Save] follows it.
const checkpointPrefix = "lrm train "

// A checkpointHeader holds the flags of a run that are not among its
// [train.Settings]. A file is represented by a hash of its content, so it may move.
type checkpointHeader struct {
	env                    string // a domain, "map:" and a hash, or "gym:" and an ID
	noise, glitches, scale float64
	endless                bool
	agent, preset          string
	method, objective      string // "" for the preset's
	machine                string // "learned", "perfect", or "file:" and a hash

	// These are stored only if they are not zero.
	propositionNoise
	withholdsLabels bool

	// These are stored only for Gymnasium, whose env, envArgs and labels have no spaces: see [escapeSpaces].
	envArgs, labels, pythonFiles string
}

// newCheckpointHeader describes a run. machine is its given machine, or nil.
func newCheckpointHeader(o *trainOptions, mapHash string, machine lrm.Automaton) checkpointHeader {
	h := checkpointHeader{
		env: o.env.name, noise: o.env.observationNoise, glitches: o.env.labelNoise, scale: o.env.rewardScale, endless: o.env.endless,
		agent: o.agent, preset: o.preset, method: o.method, objective: o.objective, machine: o.machine, propositionNoise: o.env.propositionNoise,
		withholdsLabels: o.env.withholdsLabels,
	}
	if mapHash != "" {
		h.env = fmt.Sprintf("map:%.12s", mapHash)
	}
	if o.env.isGym() {
		h.env, h.labels, h.pythonFiles = escapeSpaces(h.env), escapeSpaces(o.env.gym.labels), o.env.gym.fileHash
		h.envArgs = escapeSpaces(strings.Join(o.env.gym.listArgs(), ","))
	}
	if o.machinePath() != "" {
		h.machine = fmt.Sprintf("file:%.12s", hashMachine(machine))
	}
	return h
}

// escapeSpaces returns text as the content of a Go string literal, without white space.
func escapeSpaces(text string) string {
	quoted := strconv.Quote(text)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], " ", `\x20`)
}

// encodeFlags returns each flag with its value, as it is stored.
func (h checkpointHeader) encodeFlags() []string {
	flags := []string{
		"-env " + h.env, fmt.Sprint("-noise ", h.noise), fmt.Sprint("-glitches ", h.glitches), fmt.Sprint("-scale ", h.scale),
		fmt.Sprint("-endless=", h.endless), "-agent " + h.agent, "-preset " + h.preset,
		"-method=" + h.method, "-objective=" + h.objective, "-machine " + h.machine,
	}
	flags = append(flags, h.encodeOptionalFlags()...)
	if strings.HasPrefix(h.env, gymPrefix) {
		flags = append(flags, "-env-arg="+h.envArgs, "-labels="+h.labels)
	}
	return flags
}

// encodeOptionalFlags returns the flags that are stored only if they are not zero.
func (h checkpointHeader) encodeOptionalFlags() []string {
	return []string{
		fmt.Sprint("-misread ", h.misreadProbability), fmt.Sprint("-irrelevant ", h.irrelevantCount), fmt.Sprint("-flips ", h.flipProbability),
		fmt.Sprint("-no-labels=", h.withholdsLabels),
	}
}

func (h checkpointHeader) encode() string {
	omitted := checkpointHeader{}.encodeOptionalFlags()
	flags := slices.DeleteFunc(h.encodeFlags(), func(flag string) bool { return slices.Contains(omitted, flag) })
	if h.pythonFiles != "" {
		flags = append(flags, "-python-files "+h.pythonFiles)
	}
	return checkpointPrefix + strings.Join(flags, " ") + "\n"
}

func decodeCheckpointHeader(line string) (h checkpointHeader, err error) {
	args, ok := strings.CutPrefix(line, checkpointPrefix)
	if !ok {
		return h, errors.New("this is not a checkpoint of lrm train")
	}
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&h.env, "env", "", "")
	flags.Float64Var(&h.noise, "noise", 0, "")
	flags.Float64Var(&h.glitches, "glitches", 0, "")
	flags.Float64Var(&h.misreadProbability, "misread", 0, "")
	flags.IntVar(&h.irrelevantCount, "irrelevant", 0, "")
	flags.Float64Var(&h.flipProbability, "flips", 0, "")
	flags.Float64Var(&h.scale, "scale", 0, "")
	flags.BoolVar(&h.endless, "endless", false, "")
	flags.BoolVar(&h.withholdsLabels, "no-labels", false, "")
	flags.StringVar(&h.agent, "agent", "", "")
	flags.StringVar(&h.preset, "preset", "", "")
	flags.StringVar(&h.method, "method", "", "")
	flags.StringVar(&h.objective, "objective", "", "")
	flags.StringVar(&h.machine, "machine", "", "")
	flags.StringVar(&h.envArgs, "env-arg", "", "")
	flags.StringVar(&h.labels, "labels", "", "")
	flags.StringVar(&h.pythonFiles, "python-files", "", "")
	if err := flags.Parse(strings.Fields(args)); err != nil {
		return h, fmt.Errorf("the checkpoint is corrupt or from a later release: line 1: %w", err)
	}
	return h, nil
}

// A hashedMachine is the input of [hashMachine], which formats it with %v. So
// the order of the fields is frozen, and none may be added.
type hashedMachine struct {
	version, states, initial int
	transitions              []hashedEdge
	terminal                 []int
	unmatched                string
	rules                    []hashedEdge
}

type hashedEdge struct {
	from      int
	condition string // a label or a formula
	to        int
	reward    float64
}

// hashMachine returns the SHA-256 of a machine that was read from a file, in hexadecimal.
func hashMachine(machine lrm.Automaton) string {
	hashed := hashedMachine{version: 1, states: machine.States(), initial: machine.Initial()}
	var rules []lrm.Rule
	switch m := machine.(type) {
	case *lrm.Machine:
		for _, t := range m.Transitions() {
			label := "{" + strings.Join(t.Label.Propositions(), ", ") + "}"
			hashed.transitions = append(hashed.transitions, hashedEdge{t.From, label, t.To, t.Reward})
		}
		rules = m.Rules()
	case *lrm.RuleMachine:
		spec := m.Spec()
		hashed.terminal, hashed.unmatched = spec.Terminal, "stay"
		if spec.TerminateOnNoMatch {
			hashed.unmatched = "end"
		}
		rules = spec.Rules
	}
	for _, r := range rules {
		hashed.rules = append(hashed.rules, hashedEdge{r.From, r.Formula.String(), r.To, r.Reward})
	}
	text := fmt.Append(nil, hashed)
	if lrm.ReadsFirstLabel(machine) {
		text = append(text, " reads the first label"...)
	}
	if filter := lrm.FilterOf(machine); filter != nil {
		encoded, _ := filter.MarshalJSON() // it was decoded from JSON, so this cannot fail
		text = append(text, encoded...)
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// storedAgentNote is the JSON in the [train.Policy.Note] of a saved agent.
type storedAgentNote struct {
	Env       string  `json:"env"`
	Noise     float64 `json:"noise,omitzero"`
	Glitches  float64 `json:"glitches,omitzero"`
	Scale     float64 `json:"scale,omitzero"`
	Endless   bool    `json:"endless,omitzero"`
	Agent     string  `json:"agent"`
	MapSHA256 string  `json:"map_sha256,omitzero"` // absent for a domain, and in the first release's files

	Misread    float64 `json:"misread,omitzero"`
	Irrelevant int     `json:"irrelevant,omitzero"`
	Flips      float64 `json:"flips,omitzero"`
	NoLabels   bool    `json:"no_labels,omitzero"`

	// These are set only for Gymnasium. The interpreter is never stored.
	EnvArgs           map[string]string `json:"env_args,omitempty"`
	Labels            string            `json:"labels,omitzero"`
	PythonFilesSHA256 string            `json:"python_files_sha256,omitzero"`
}

func encodeAgentNote(m agentMetadata) (string, error) {
	note, err := json.Marshal(storedAgentNote{
		Env: m.env.name, Noise: m.env.observationNoise, Glitches: m.env.labelNoise, Scale: m.env.rewardScale, Endless: m.env.endless,
		Agent: m.agent, MapSHA256: m.mapHash,
		Misread: m.env.misreadProbability, Irrelevant: m.env.irrelevantCount, Flips: m.env.flipProbability, NoLabels: m.env.withholdsLabels,
		EnvArgs: m.env.gym.args, Labels: m.env.gym.labels, PythonFilesSHA256: m.env.gym.fileHash,
	}, json.Deterministic(true))
	return string(note), err
}

// decodeAgentNote returns the zero value for a note that another program wrote.
func decodeAgentNote(note string) agentMetadata {
	var stored storedAgentNote
	if json.Unmarshal([]byte(note), &stored) != nil {
		return agentMetadata{}
	}
	wrappers := wrapperOptions{
		observationNoise: stored.Noise, labelNoise: stored.Glitches, rewardScale: stored.Scale, endless: stored.Endless,
		misreadProbability: stored.Misread, irrelevantCount: stored.Irrelevant, flipProbability: stored.Flips, withholdsLabels: stored.NoLabels,
	}
	gym := gymOptions{args: stored.EnvArgs, labels: stored.Labels, fileHash: stored.PythonFilesSHA256}
	return agentMetadata{env: envOptions{stored.Env, wrappers, gym}, agent: stored.Agent, mapHash: stored.MapSHA256}
}

// -settings prints [train.Settings] as JSON and -set decodes it, with Go's field
// names. These replacers convert the one name that differs on the command line.
var (
	settingNameEncoder = strings.NewReplacer(`"SampleHyperparameters"`, `"Draw"`)
	settingNameDecoder = strings.NewReplacer(`"draw"`, `"SampleHyperparameters"`) // applied to lower case
)

// learnJSON is the output of learn -json. It is also a valid machine file.
type learnJSON struct {
	Cost float64 `json:"cost"`
	formats.MachineJSON
	Score        float64        `json:"score"`
	Bound        float64        `json:"bound"`
	Gap          float64        `json:"gap"`
	Stop         lrm.StopReason `json:"stop"`
	AtStateLimit bool           `json:"at_state_limit"`
	HeldOut      *lrm.HeldOut   `json:"held_out,omitzero"`
	Diagnosis    *lrm.Diagnosis `json:"diagnosis"`
}

func newLearnJSON(r *lrm.Result) (learnJSON, error) {
	machine, err := formats.NewMachineJSON(r.Machine)
	return learnJSON{r.Cost, machine, r.Score, r.Bound, r.Gap(), r.Stop, r.AtStateLimit, r.HeldOut, r.Diagnosis}, err
}

// scoreJSON is the output of score -json.
type scoreJSON struct {
	Cost             float64 `json:"cost"`
	OneStateCost     float64 `json:"one_state_cost"`
	Raw              bool    `json:"raw"`
	StateCount       int     `json:"states"`
	TraceCount       int     `json:"traces"`
	UnreadStepCount  int     `json:"unread_steps"`  // steps after the machine ended the task
	WrongRewardCount int     `json:"wrong_rewards"` // steps on which the machine's reward differs from the recorded one
	Confusion        string  `json:"confusion,omitzero"`
}

// runResultJSON is the output of train -json and evaluate -json.
type runResultJSON struct {
	Curve       []curvePointJSON     `json:"curve"`
	Steps       int                  `json:"steps"`
	Seed        uint64               `json:"seed"`
	Episodes    int                  `json:"episodes"`
	Reward      float64              `json:"reward"` // see [computeFinalReward]
	Machine     *formats.MachineJSON `json:"machine,omitzero"`
	Visits      []int                `json:"visits,omitempty"`
	Relearnings []relearningJSON     `json:"relearnings,omitempty"`

	RecentEpisodes    episodeStatsJSON `json:"recent_episodes,omitzero"` // those that ended within the steps of Reward
	Evaluations       []evaluationJSON `json:"evaluations,omitempty"`
	EvaluationFailure string           `json:"evaluation_failure,omitzero"`
	Policy            *policyJSON      `json:"policy,omitzero"`
	Verdicts          []lrm.Verdict    `json:"verdicts"`
}

type episodeStatsJSON struct {
	Episodes    int     `json:"episodes"`
	Return      float64 `json:"return"`
	Length      float64 `json:"length"`
	SuccessRate float64 `json:"success_rate"`
}

type evaluationJSON struct {
	Step   int     `json:"step"`
	Reward float64 `json:"reward"`
	episodeStatsJSON
}

func newEvaluationJSON(e train.GreedyEvaluation) evaluationJSON {
	return evaluationJSON{e.Step, e.Reward, episodeStatsJSON(e.EpisodeStats)}
}

// policyJSON describes the policy that -save writes.
type policyJSON struct {
	Step       int             `json:"step"`
	Evaluation *evaluationJSON `json:"evaluation,omitzero"`
}

type curvePointJSON struct {
	Step   int     `json:"step"`
	Reward float64 `json:"reward"`
}

type relearningJSON struct {
	Step    int         `json:"step"`
	Cause   train.Cause `json:"cause"`
	Before  float64     `json:"before"`
	After   float64     `json:"after"`
	States  int         `json:"states"`
	Adopted bool        `json:"adopted"`
}

func newRunResultJSON(run *train.Run) runResultJSON {
	result := runResultJSON{Steps: run.Steps, Seed: run.Settings.Seed, Episodes: len(run.Episodes), Reward: computeFinalReward(run), Visits: run.Visits}
	for _, point := range run.Curve {
		result.Curve = append(result.Curve, curvePointJSON{point.Step, point.Reward})
	}
	if machine, err := formats.NewMachineJSON(run.Machine); err == nil { // there is none during the warm-up
		result.Machine = &machine
	}
	for _, r := range run.Relearnings {
		result.Relearnings = append(result.Relearnings, relearningJSON{r.Step, r.Cause, r.Before, r.After, r.Machine.States(), r.Adopted})
	}
	result.RecentEpisodes, result.EvaluationFailure = episodeStatsJSON(run.EpisodeStats(finalStepCount)), run.EvaluationFailure
	result.Verdicts = run.Verdicts()
	for _, e := range run.Evaluations {
		result.Evaluations = append(result.Evaluations, newEvaluationJSON(e))
	}
	if run.Final != nil {
		result.Policy = &policyJSON{Step: run.Final.Step}
		if e := run.Final.Evaluation; e != nil {
			result.Policy.Evaluation = new(newEvaluationJSON(*e))
		}
	}
	return result
}
