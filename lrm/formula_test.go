package lrm_test

import (
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func TestFormula_MayOverlap(t *testing.T) {
	for _, c := range []struct {
		a, b     string
		expected bool
	}{
		{"a", "b", true},
		{"a&b", "!b", false},
		{"a&b|c", "!b", true},
		{"True", "!a", true},
		{"False", "True", false},
	} {
		if got := testkit.Must(lrm.ParseFormula(c.a)).MayOverlap(testkit.Must(lrm.ParseFormula(c.b))); got != c.expected {
			t.Errorf("%s and %s: got %t, expected %t", c.a, c.b, got, c.expected)
		}
	}
}
