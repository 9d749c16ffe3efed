package lrm_test

import (
	"math"
	"slices"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

var sampledSettings = lrm.BaselineSettings{SampleHyperparameters: true, ACER: lrm.ACERSettings{Delta: lrm.Sampled}}

func TestResolve_SamplesSupplementDistributions(t *testing.T) {
	const seedCount = 2000
	type settings = lrm.BaselineSettings
	for _, c := range []struct {
		event       string
		holds       func(settings) bool
		probability float64
	}{
		{"Hidden is 64", func(s settings) bool { return s.Hidden == 64 }, 0.25},
		{"Hidden is 128", func(s settings) bool { return s.Hidden == 128 }, 0.25},
		{"Hidden is 256", func(s settings) bool { return s.Hidden == 256 }, 0.25},
		{"Hidden is 512", func(s settings) bool { return s.Hidden == 512 }, 0.25},
		{"Delta is 0", func(s settings) bool { return s.ACER.Delta == 0 }, 1.0 / 3},
		{"Delta is 1", func(s settings) bool { return s.ACER.Delta == 1 }, 1.0 / 3},
		{"Delta is 2", func(s settings) bool { return s.ACER.Delta == 2 }, 1.0 / 3},
		{"Rate is below 1e-4", func(s settings) bool { return s.Rate < 1e-4 }, 0.5},
		{"Clip is below 0.2", func(s settings) bool { return s.PPO.Clip < 0.2 }, 0.5},
	} {
		count := 0
		for seed := range uint64(seedCount) {
			if c.holds(sampledSettings.Resolve(seed)) {
				count++
			}
		}
		if math.Abs(float64(count)/seedCount-c.probability) > 0.04 {
			t.Errorf("%s for %d of %d seeds, expected a fraction of about %.2f", c.event, count, seedCount, c.probability)
		}
	}
}

func TestResolve_DeterministicAndInRange(t *testing.T) {
	for seed := range uint64(2000) {
		s := sampledSettings.Resolve(seed)
		isInRange := slices.Contains([]int{64, 128, 256, 512}, s.Hidden) && slices.Contains([]float64{0, 1, 2}, s.ACER.Delta) &&
			1e-5 <= s.Rate && s.Rate <= 1e-3 && 0.1 <= s.PPO.Clip && s.PPO.Clip <= 0.3
		if !isInRange || s != sampledSettings.Resolve(seed) {
			t.Fatalf("seed %d gave %+v", seed, s)
		}
	}
}

func TestResolve_KeepsExplicitValues(t *testing.T) {
	explicit := sampledSettings
	explicit.Hidden, explicit.ACER.Delta = 7, 0
	for seed := range uint64(20) {
		expected := sampledSettings.Resolve(seed)
		expected.Hidden, expected.ACER.Delta = 7, 0
		if actual := explicit.Resolve(seed); actual != expected {
			t.Fatalf("seed %d gave %+v, expected %+v", seed, actual, expected)
		}
	}
	if fixed := (lrm.BaselineSettings{Hidden: 7}); fixed.Resolve(1) != fixed {
		t.Error("the settings changed without SampleHyperparameters")
	}
}
