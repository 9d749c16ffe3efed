package envs_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

var wrappers = map[string]func(lrm.EnvFactory) lrm.EnvFactory{
	"NoisyObservations":   func(newEnv lrm.EnvFactory) lrm.EnvFactory { return envs.NoisyObservations(newEnv, 0.1) },
	"NoisyLabels":         func(newEnv lrm.EnvFactory) lrm.EnvFactory { return envs.NoisyLabels(newEnv, 0.5) },
	"ScaledRewards":       func(newEnv lrm.EnvFactory) lrm.EnvFactory { return envs.ScaledRewards(newEnv, 1) },
	"MisreadPropositions": func(newEnv lrm.EnvFactory) lrm.EnvFactory { return envs.MisreadPropositions(newEnv, 0.1) },
	"Endless":             envs.Endless,
	"nested":              func(newEnv lrm.EnvFactory) lrm.EnvFactory { return envs.Endless(envs.NoisyObservations(newEnv, 0.1)) },
}

// callOptionalMethods returns the result of each optional interface that env implements, by method name.
func callOptionalMethods(env lrm.Env) map[string]any {
	results := map[string]any{}
	if e, ok := env.(lrm.Located); ok {
		results["Position"] = e.Position()
	}
	if e, ok := env.(lrm.Mapped); ok {
		results["Map"] = e.Map()
	}
	if e, ok := env.(lrm.Layered); ok {
		results["Matrices"] = e.Matrices()
	}
	if e, ok := env.(lrm.NamedActions); ok {
		results["ActionNames"] = e.ActionNames()
	}
	if e, ok := env.(lrm.PropositionLister); ok {
		results["Propositions"] = e.Propositions()
	}
	if e, ok := env.(lrm.Scripted); ok {
		results["OptimalAction"] = e.OptimalAction()
	}
	if e, ok := env.(lrm.Solved); ok {
		results["PerfectMachine"] = e.PerfectMachine().Transitions()
	}
	return results
}

// restrictTo returns a factory of cookie domains that have only the optional methods that restrict embeds.
func restrictTo[I any](restrict func(lrm.Env, I) lrm.Env) lrm.EnvFactory {
	return func() lrm.Env {
		env := envs.Cookie()
		return restrict(env, env.(I))
	}
}

func TestWrappers_ForwardExactlyTheInnerInterfaces(t *testing.T) {
	type (
		located struct {
			lrm.Env
			lrm.Located
		}
		mapped struct {
			lrm.Env
			lrm.Mapped
		}
		layered struct {
			lrm.Env
			lrm.Layered
		}
		named struct {
			lrm.Env
			lrm.NamedActions
		}
		lister struct {
			lrm.Env
			lrm.PropositionLister
		}
		policyOnly struct {
			lrm.Env
			lrm.Scripted
		}
		solved struct {
			lrm.Env
			lrm.Solved
		}
	)
	for _, newInner := range []lrm.EnvFactory{
		envs.Cookie,
		func() lrm.Env { return struct{ lrm.Env }{envs.Cookie()} },
		restrictTo(func(env lrm.Env, i lrm.Located) lrm.Env { return located{env, i} }),
		restrictTo(func(env lrm.Env, i lrm.Mapped) lrm.Env { return mapped{env, i} }),
		restrictTo(func(env lrm.Env, i lrm.Layered) lrm.Env { return layered{env, i} }),
		restrictTo(func(env lrm.Env, i lrm.NamedActions) lrm.Env { return named{env, i} }),
		restrictTo(func(env lrm.Env, i lrm.PropositionLister) lrm.Env { return lister{env, i} }),
		restrictTo(func(env lrm.Env, i lrm.Scripted) lrm.Env { return policyOnly{env, i} }),
		restrictTo(func(env lrm.Env, i lrm.Solved) lrm.Env { return solved{env, i} }),
	} {
		for name, wrap := range wrappers {
			var inner lrm.Env
			env := wrap(func() lrm.Env { inner = newInner(); return inner })()
			if env.Label() != inner.Label() {
				t.Errorf("%s: the label before Reset is %v, expected %v", name, env.Label(), inner.Label())
			}
			lrm.Record(env, 100, 1, 1, nil)
			if actual, expected := callOptionalMethods(env), callOptionalMethods(inner); !reflect.DeepEqual(actual, expected) {
				t.Errorf("%s of %T: got %v, expected %v", name, inner, actual, expected)
			}
		}
	}
}

// The cookie domain's scripted policy receives 225 per 10,000 steps, whatever the noise or the time limit.
func TestWrappers_ScriptedPolicyKeepsItsReward(t *testing.T) {
	for name, wrap := range wrappers {
		assertNear(t, name, recordScripted(wrap(envs.Cookie)(), 50_000, 0).RewardRate(), 225, 8)
	}
}

func TestScaledRewards_PerfectMachinePredictsRewards(t *testing.T) {
	env := envs.ScaledRewards(envs.ScaledRewards(envs.Keys, 5), 0.5)()
	traces := recordScripted(env, 10_000, 0)
	assertMachinePredictsRewards(t, env.(lrm.Solved).PerfectMachine(), traces)
	assertNear(t, "reward", traces.RewardRate(), 2.5*154, 15)
}

func TestScaledRewards_NegativeFactorHasNoSolution(t *testing.T) {
	results := callOptionalMethods(envs.ScaledRewards(envs.Cookie, -1)())
	if results["OptimalAction"] != nil || results["PerfectMachine"] != nil || results["Map"] == nil {
		t.Errorf("got %v, expected a map but no scripted policy or perfect machine", results)
	}
}

func TestNoisyLabels_ReplacementRate(t *testing.T) {
	var inner lrm.Env
	env := envs.NoisyLabels(func() lrm.Env { inner = envs.Cookie(); return inner }, 0.2)()
	wrongCount, propositions := 0.0, env.(lrm.PropositionLister).Propositions()
	lrm.Record(env, 50_000, 1, 1, func(lrm.Observation, []lrm.Step) int {
		if env.Label() != inner.Label() {
			wrongCount++
		}
		for _, proposition := range env.Label().Propositions() {
			if !slices.Contains(propositions, proposition) {
				t.Fatalf("%s is not among %v", proposition, propositions)
			}
		}
		return 0
	})
	assertNear(t, "fraction of wrong labels", wrongCount/50_000, 0.2*8/9, 0.01) // one of nine replacements is the true label
}

// Each proposition is wrong at the given rate, whatever its true value, and independently of the other propositions and steps.
func TestMisreadPropositions_InversionRate(t *testing.T) {
	const stepCount, probability = 50_000, 0.1
	propositions := envs.Cookie().(lrm.PropositionLister).Propositions()
	for name, restrict := range map[string]func(lrm.Env) lrm.Env{
		"listed":  func(env lrm.Env) lrm.Env { return env },
		"sampled": func(env lrm.Env) lrm.Env { return struct{ lrm.Env }{env} },
	} {
		var inner lrm.Env
		env := envs.MisreadPropositions(func() lrm.Env { inner = envs.Cookie(); return restrict(inner) }, probability)()
		wrongCounts, missedCount, trueCount, correctCount := map[string]float64{}, 0.0, 0.0, 0.0
		lrm.Record(env, stepCount, 1, 1, func(lrm.Observation, []lrm.Step) int {
			read, actual := env.Label(), inner.Label()
			for _, proposition := range propositions {
				if read.Has(proposition) != actual.Has(proposition) {
					wrongCounts[proposition]++
				}
			}
			for _, proposition := range actual.Propositions() {
				if trueCount++; !read.Has(proposition) {
					missedCount++
				}
			}
			if read == actual {
				correctCount++
			}
			return 0
		})
		for _, proposition := range propositions {
			assertNear(t, name+": fraction of wrong readings of "+proposition, wrongCounts[proposition]/stepCount, probability, 0.006)
		}
		assertNear(t, name+": fraction of missed readings", missedCount/trueCount, probability, 0.006)
		assertNear(t, name+": fraction of correct labels", correctCount/stepCount, math.Pow(1-probability, float64(len(propositions))), 0.01)
	}
}

func TestIrrelevantPropositions_FlipRate(t *testing.T) {
	var inner lrm.Env
	env := envs.IrrelevantPropositions(func() lrm.Env { inner = envs.Cookie(); return inner }, 2, 0.1)()
	added := []string{"irrelevant-1", "irrelevant-2"}
	if actual, expected := env.(lrm.PropositionLister).Propositions(), append(inner.(lrm.PropositionLister).Propositions(), added...); !slices.Equal(actual, expected) {
		t.Errorf("the propositions are %v, expected %v", actual, expected)
	}
	const episodeCount, stepCount = 500, 100
	firstCount, trueCount, flipCounts := 0.0, 0.0, map[[2]bool]float64{} // by whether each proposition flipped
	for seed := range uint64(episodeCount) {
		if env.Reset(seed); env.Label().Has(added[0]) {
			firstCount++
		}
		for step := range stepCount {
			previous := env.Label()
			env.Step(step % env.Actions())
			label := env.Label()
			flipCounts[[2]bool{label.Has(added[0]) != previous.Has(added[0]), label.Has(added[1]) != previous.Has(added[1])}]++
			if lrm.NewLabel(append(added, label.Text())...) != lrm.NewLabel(append(added, inner.Label().Text())...) {
				t.Fatalf("the label is %v where the true one is %v", label, inner.Label())
			}
		}
		if env.Label().Has(added[0]) {
			trueCount++
		}
	}
	for flips, expected := range map[[2]bool]float64{{true, false}: 0.09, {false, true}: 0.09, {true, true}: 0.01} {
		assertNear(t, fmt.Sprint("fraction of steps with the flips ", flips), flipCounts[flips]/(episodeCount*stepCount), expected, 0.004)
	}
	assertNear(t, "fraction of first labels", firstCount/episodeCount, 0.1, 0.04)
	assertNear(t, "fraction of last labels", trueCount/episodeCount, 0.5, 0.07)
}

func TestIrrelevantPropositions_PerfectMachineIgnoresThem(t *testing.T) {
	env := envs.ScaledRewards(envs.IrrelevantPropositions(envs.Keys, 4, 0.1), 2)()
	traces, machine := recordScripted(env, 10_000, 0), env.(lrm.Solved).PerfectMachine()
	if withFilter, without := lrm.CountWrongRewards(machine, traces), lrm.CountWrongRewards(machine.WithLabelFilter(nil), traces); withFilter > 0 || without == 0 {
		t.Errorf("%d rewards are wrong, and %d without the filter; expected none and some", withFilter, without)
	}
}

func TestEndless_KeepsTerminalStates(t *testing.T) {
	env := envs.Endless(testkit.Must(envs.ParseMap("@..*\n\n* = goal\nsteps = 2")))()
	env.Reset(1)
	if actual, expected := runMoves(env, "rrr"), "{} {goal} +1 terminal"; actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}
