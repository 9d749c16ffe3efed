package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// runWithStdin runs a command line on the given standard input.
func runWithStdin(t *testing.T, commandLine, stdin string) (stdout, stderr string) {
	var output, messages strings.Builder
	run(t.Context(), strings.Fields(commandLine), console{stdin: strings.NewReader(stdin), stdout: &output, stderr: &messages})
	return output.String(), messages.String()
}

func TestReadTraces_Flags(t *testing.T) {
	const header = "trace,action,label,reward,done\n"
	for _, c := range []struct{ flags, input, expectedStdout, expectedStderr string }{
		{
			"", "episode,wet,lit,note,terminated\n0,1,0,dry,1\n", header + "0,,wet,0,1\n",
			`columns: trace "episode", done "terminated", propositions ["wet" "lit"]` + "\n" + `ignored the columns ["note"]` + "\n",
		},
		{"-truncated-column cut", "label,cut\na,1\nb,0\n", header + "0,,a,0,0\n1,,b,0,0\n", `columns: label "label", truncated "cut"` + "\n"},
		{"-label-syntax name", "event\nlog in\n", header + "0,,log_in,0,0\n", `columns: event name "event"` + "\n"},
		{"-actions-lead", "label,action\na,0\nb,1\n", header + "0,0,a,0,0\n0,1,b,0,0\n", `columns: label "label", action "action"` + "\n"},
		{"", "label,reward\na,x\n", "", `lrm convert: standard input: line 2: column "reward": not a number: "x"` + "\n"}, // -drop-bad would not help
	} {
		stdout, stderr := runWithStdin(t, "convert -to csv "+c.flags+" - -", c.input)
		if stdout != c.expectedStdout || stderr != c.expectedStderr {
			t.Errorf("%s on %q: got %q and %q", c.flags, c.input, stdout, stderr)
		}
	}
}

func TestReadTraces_ClassRewardsAreLearned(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	sampleWord := func(length int) (symbols []string, parity int) {
		for range length {
			bit := rng.IntN(2)
			symbols, parity = append(symbols, fmt.Sprint(bit)), parity^bit
		}
		return symbols, parity
	}
	input := "300 2\n"
	for range 300 {
		symbols, parity := sampleWord(rng.IntN(8))
		input += fmt.Sprintln(parity, len(symbols), strings.Join(symbols, " "))
	}
	stdout, _ := runWithStdin(t, "learn -class-rewards -raw -objective default -json -", input)
	machine := testkit.Must(formats.ParseMachine(stdout))
	for range 50 {
		symbols, parity := sampleWord(rng.IntN(30))
		state, reward := machine.Initial(), 0.0
		for _, symbol := range append(symbols, formats.EndProposition) {
			state, reward, _ = machine.Step(state, lrm.NewLabel(symbol))
		}
		if reward != float64(parity) {
			t.Fatalf("%v: got the reward %g, expected %d", symbols, reward, parity)
		}
	}
}
