package actorcritic

import (
	"math"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

func TestEstimateAdvantages_HandCalculation(t *testing.T) {
	rollout := sequence{
		{value: 1, reward: 2}, {value: 4, reward: 6, terminal: true}, // an episode that ends
		{value: 2, reward: 0}, {value: 2, reward: 1}, {value: 8, action: lrm.NoAction}, // one that is cut off
		{value: 3, reward: 1}, {value: 10, reward: 99}, // and one that goes on past the rollout
	}
	batch := []sequence{rollout[:6]}
	// With γ = ½ the TD errors are 3, 2 | −1, 3, none | 3.
	estimateAdvantages(rollout, 0.5, 0.5)
	advantages, _ := advantagesAndReturns(batch)
	assertNear(t, "GAE", tensorutil.Floats(advantages), 3+0.25*2, 2, -1+0.25*3, 3, 0, 3)

	estimateAdvantages(rollout, 0.5, 1)
	_, returns := advantagesAndReturns(batch)
	assertNear(t, "returns", tensorutil.Floats(returns), 2+0.5*6, 6, 0+0.5*1+0.25*8, 1+0.5*8, 8, 1+0.5*10)
}

func TestRetrace_HandCalculation(t *testing.T) {
	// Two interleaved sequences, with γ = ½. In the second, the episode ends after one step.
	got := runGraph(t, func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{retrace(in[0], in[1], in[2], in[3], in[4], 2)}
	},
		newMatrix(1, 1, 5, 2, 1, 0, 0),           // r
		newMatrix(1, 0.5, 0, 0.5, 0.5, 0.5, 0.5), // γ, or 0 at the end
		newMatrix(1, 9, 9, 3, 7, 0, 0),           // Q of the action taken
		newMatrix(1, 9, 9, 2, 7, 4, 6),           // V
		newMatrix(1, 0.3, 0.3, 0.25, 1, 0, 0))[0] // ρ̄
	const second = 2 + 0.5*4
	assertNear(t, "Retrace", got[:4], 1+0.5*(0.25*(second-3)+2), 5, second, 1+0.5*6)
}

func TestCorrectedGradient_HandCalculation(t *testing.T) {
	// π = (0.8, 0.2) and μ = (0.2, 0.8), so ρ = (4, ¼), and c = 2. Q − V = (1, −4).
	got := runGraph(t, func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{correctedGradient(in[0], in[1], in[2], in[3], in[4], 2)}
	}, newMatrix(2, 1, 0, 0, 1), newMatrix(2, 0.8, 0.2, 0.8, 0.2), newMatrix(2, 4, 0.25, 4, 0.25), newMatrix(1, 1, -4), newMatrix(2, 1, -4, 1, -4))[0]
	assertNear(t, "gradient", got, 2*1/0.8+0.5*1, 0, 0.5*1, 0.25*-4/0.2)
	// Averaged over μ it is the true gradient of the value, Q − V: the correction removes the bias.
	assertNear(t, "its mean", []float32{0.2*got[0] + 0.8*got[2], 0.2*got[1] + 0.8*got[3]}, 1, -4)
}

func TestTrustRegion_HandCalculation(t *testing.T) {
	// k = (−3, −4). For the first g, k·g = 11, which is 10 over δ. For the second it is −3.
	got := runGraph(t, func(in []*graph.Node) []*graph.Node { return []*graph.Node{trustRegion(in[0], in[1], 1)} },
		newMatrix(2, -1, -2, 1, 0), newMatrix(2, -3, -4, -3, -4))[0]
	assertNear(t, "z", got, -1+3*10.0/25, -2+4*10.0/25, 1, 0)
}

func TestACERLoss_HandCalculation(t *testing.T) {
	// One step that ends its episode with reward −1. π = μ = (½, ½), Q = (1, 3), and the average policy is (¾, ¼).
	// So V = 2, g = ((−1 − 2) / ½, 0) and k = (−1½, −½); k·g = 9 is 5 over δ, and z = g − 2k = (−3, 1).
	s := lrm.BaselineSettings{ACER: lrm.ACERSettings{Truncation: 10, Delta: 4}}
	got := runGraph(t, func(in []*graph.Node) []*graph.Node {
		p := prediction{policy: in[0], logPolicy: graph.Log(in[0]), critic: in[1], actionMask: in[2], sequences: 1}
		return autodiff.Gradient(acerLoss(p, s, in[3], in[4], in[5], in[6]), in[0], in[1])
	}, newMatrix(2, 0.5, 0.5), newMatrix(2, 1, 3), newMatrix(2, 1, 0), newMatrix(1, -1), newMatrix(1, 0), newMatrix(2, 0.5, 0.5), newMatrix(2, 0.75, 0.25))
	assertNear(t, "for π", got[0], 3, -1)
	assertNear(t, "for Q", got[1], 0.5*(1 - -1), 0)
}

func TestClippedObjective_HandCalculation(t *testing.T) {
	got := runGraph(t, func(in []*graph.Node) []*graph.Node {
		objective := clippedObjective(in[0], in[1], 0.2)
		return append(autodiff.Gradient(graph.ReduceAllSum(objective), in[0]), objective)
	}, newMatrix(1, 1.1, 1.5, 0.5, 1.5, 0.5), newMatrix(1, 2, 2, 2, -2, -2))
	assertNear(t, "objective", got[1], 2.2, 2.4, 1, -3, -1.6)
	assertNear(t, "gradient", got[0], 2, 0, 2, -2, 0) // none once the ratio has moved far enough the right way
}

func TestLoss_AveragesOverStepsWithActions(t *testing.T) {
	got := runGraph(t, func(in []*graph.Node) []*graph.Node {
		p := prediction{policy: in[0], logPolicy: graph.Log(in[0]), actionMask: in[1]}
		return []*graph.Node{p.loss(in[2], 0.1, in[3])}
	}, newMatrix(2, 0.5, 0.5, 0.9, 0.1), newMatrix(2, 0, 1, 0, 0), newMatrix(1, 3, 99), newMatrix(1, 4, 99))[0]
	assertNear(t, "loss", got, 0.25*4*4-3-0.1*math.Ln2)
}
