// Package optim applies GoMLX's optimizers to a list of parameter tensors, and saves and restores their state.
package optim

import (
	"fmt"
	"math"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
	"github.com/gomlx/gomlx/ml/train/optimizer"
)

// A Config selects Adam or RMSProp, and its hyperparameters.
type Config struct {
	isAdam        bool
	rate, epsilon float64
}

// The decay rates of Adam's moments.
const beta1, beta2 = 0.9, 0.999

// Adam has β₁ = 0.9 and β₂ = 0.999.
func Adam(rate, epsilon float64) Config { return Config{isAdam: true, rate: rate, epsilon: epsilon} }

// RMSProp has a decay of 0.99.
func RMSProp(rate float64) Config { return Config{rate: rate, epsilon: 1e-5} }

func (c Config) newOptimizer() optimizer.Interface {
	config := optimizer.RMSProp().Betas(0, 0.99)
	if c.isAdam {
		config = optimizer.Adam().Betas(beta1, beta2)
	}
	return config.LearningRate(c.rate).Epsilon(c.epsilon).Done()
}

// momentSuffixes end the names of the variables that GoMLX keeps for each parameter.
func (c Config) momentSuffixes() []string {
	if c.isAdam {
		return []string{"_1st_moment", "_2nd_moment"}
	}
	return []string{"_2nd_moment"}
}

// checkMoments returns an error if moments, which may come from a file, are not those of the parameters.
func (c Config) checkMoments(moments, parameters []*tensors.Tensor) error {
	perParameter := len(c.momentSuffixes())
	if len(moments) > 0 && len(moments) != perParameter*len(parameters) {
		return fmt.Errorf("the optimizer has %d moments, expected %d", len(moments), perParameter*len(parameters))
	}
	for i, moment := range moments {
		if expected := parameters[i/perParameter].Shape(); !moment.Shape().Equal(expected) {
			return fmt.Errorf("the optimizer's moment %d has the shape %v, expected %v", i, moment.Shape(), expected)
		}
	}
	return nil
}

// State is what an optimizer has accumulated.
type State struct {
	StepCount int64
	Moments   []*tensors.Tensor // by parameter and then by order; empty means zeros
}

// Variables are parameters and an optimizer's state in a GoMLX store, which owns their tensors.
type Variables struct {
	Store      *model.Store
	Parameters []*model.Variable

	config    Config
	moments   []*model.Variable
	counter   *model.Variable
	stepCount int64
}

const optimizerScope = "/" + optimizer.AdamDefaultScope

// NewVariables puts parameters and a state into a new store.
func NewVariables(config Config, parameters []*tensors.Tensor, state State) *Variables {
	v := &Variables{Store: model.NewStore(), config: config, stepCount: state.StepCount}
	for i, p := range parameters {
		path := fmt.Sprintf("/q/%03d", i)
		v.Parameters = append(v.Parameters, v.Store.VariableWithValue(path, p))
		for _, suffix := range config.momentSuffixes() {
			var moment *tensors.Tensor
			if len(state.Moments) > 0 {
				moment = state.Moments[len(v.moments)]
			} else {
				moment = tensors.FromShape(p.Shape())
			}
			v.moments = append(v.moments, v.Store.VariableWithValue(optimizerScope+path+suffix, moment).SetTrainable(false))
		}
	}
	v.counter = v.Store.VariableWithValue(optimizerScope+"/step", float32(state.StepCount)).SetTrainable(false)
	return v
}

// State returns the optimizer's state. Its tensors are valid until the next step.
func (v *Variables) State() State { return State{StepCount: v.stepCount, Moments: Tensors(v.moments)} }

// Tensors returns the current values of variables.
func Tensors(variables []*model.Variable) (list []*tensors.Tensor) {
	for _, variable := range variables {
		list = append(list, variable.MustValue())
	}
	return list
}

// Nodes returns the current values of variables in a graph.
func Nodes(g *graph.Graph, variables []*model.Variable) (nodes []*graph.Node) {
	for _, variable := range variables {
		nodes = append(nodes, variable.NodeValue(g))
	}
	return nodes
}

// ApplyGradients adds one step of the optimizer to a graph.
func (v *Variables) ApplyGradients(scope *model.Scope, gradients []*graph.Node) {
	v.config.newOptimizer().(interface {
		UpdateGraphWithGradients(*model.Scope, []*graph.Node, dtypes.DType)
	}).UpdateGraphWithGradients(scope, gradients, dtypes.Float32)
}

// ApplyGradientsAfter is ApplyGradients for stacked networks of different ages. Adam's bias
// correction uses stepCounts, which broadcasts to every parameter, instead of the store's counter.
func (v *Variables) ApplyGradientsAfter(scope *model.Scope, gradients []*graph.Node, stepCounts *graph.Node) {
	counter := v.counter.NodeValue(stepCounts)
	v.counter.SetNodeValue(stepCounts)
	v.ApplyGradients(scope, gradients)
	v.counter.SetNodeValue(counter)
}

// The moments of a weight that gets no gradient decay into subnormal numbers,
// on which CPUs are slow. Long before that they are too small to change any
// weight, so they are flushed to 0.
const (
	flushInterval  = 200
	flushThreshold = 1e-23
)

// FinishStep must follow each run of a graph that applies gradients.
func (v *Variables) FinishStep(backend compute.Backend) {
	if v.stepCount++; v.stepCount%flushInterval != 0 || !backend.HasSharedBuffers() {
		return
	}
	for _, t := range v.State().Moments {
		tensors.MustMutableFlatData(t, func(moments []float32) {
			for j, moment := range moments {
				if math.Abs(float64(moment)) < flushThreshold {
					moments[j] = 0
				}
			}
		})
	}
}
