package optim

import (
	"fmt"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/lrm-go/rewardmachines/nets/internal/tensorutil"
)

// An Optimizer updates parameters with the gradients that a graph computes. Call Reset before Step.
type Optimizer struct {
	Config    Config
	Backend   compute.Backend
	Gradients func(inputs, parameters []*graph.Node) []*graph.Node

	*Variables
	update *model.Exec
	// gradients is nil unless the fused kernel applies them. They are variables because the
	// Go backend reuses the memory of a variable, and allocates every other result anew.
	gradients []*model.Variable
}

// Reset passes the parameters and the state to GoMLX, which then owns their tensors.
func (o *Optimizer) Reset(parameters []*tensors.Tensor, state State) (err error) {
	if err := o.Config.checkMoments(state.Moments, parameters); err != nil {
		return err
	}
	if o.update != nil {
		o.update.Finalize()
	}
	o.Variables = NewVariables(o.Config, parameters, state)
	o.gradients = nil
	if o.Config.isAdam && adamKernel != nil && o.Backend.HasSharedBuffers() {
		for i, p := range parameters {
			o.gradients = append(o.gradients, o.Store.VariableWithValue(fmt.Sprint("/gradient/", i), tensors.FromShape(p.Shape())))
		}
	}
	o.update, err = model.NewExec(o.Backend, o.Store, func(scope *model.Scope, inputs []*graph.Node) {
		gradients := o.Gradients(inputs, Nodes(inputs[0].Graph(), o.Parameters))
		if o.gradients == nil {
			o.ApplyGradients(scope, gradients)
		}
		for i, variable := range o.gradients {
			variable.SetNodeValue(gradients[i])
		}
	})
	if err == nil {
		o.update.SetMaxCache(-1)
	}
	return err
}

// Step makes one update, and replaces the elements of parameters, which become invalid.
// Gradients gets inputs and then donated, whose memory the backend reuses.
func (o *Optimizer) Step(parameters, inputs, donated []*tensors.Tensor) error {
	arguments := tensorutil.Arguments(inputs, nil)
	for _, t := range donated {
		buffer, err := graph.DonateTensorBuffer(t, o.Backend, 0)
		if err != nil {
			return err
		}
		arguments = append(arguments, buffer)
	}
	if _, err := o.update.Call(arguments...); err != nil {
		return err
	}
	if o.gradients != nil {
		o.applyFusedAdam(Tensors(o.gradients))
	}
	o.FinishStep(o.Backend)
	for i, v := range o.Parameters {
		parameters[i] = v.MustValue()
	}
	return nil
}
