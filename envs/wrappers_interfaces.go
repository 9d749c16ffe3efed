package envs

import (
	"slices"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A forwarder adds its inner environment's optional interfaces to a wrapper.
//
// A type's methods are fixed at compile time, so each subset of the interfaces needs
// a type of its own. The type parameters generate those types. Each is the result
// type of one method: either the one that the interface declares, or notImplemented,
// with which the method no longer satisfies the interface.
type forwarder[Position, Map, Matrices, ActionNames, Propositions, Action, Machine any] struct{ *wrapper }

type notImplemented struct{}

func (f forwarder[T, _, _, _, _, _, _]) Position() T {
	return f.inner.(interface{ Position() T }).Position()
}

func (f forwarder[_, T, _, _, _, _, _]) Map() T {
	return f.inner.(interface{ Map() T }).Map()
}

func (f forwarder[_, _, T, _, _, _, _]) Matrices() T {
	return f.inner.(interface{ Matrices() T }).Matrices()
}

func (f forwarder[_, _, _, T, _, _, _]) ActionNames() T {
	return f.inner.(interface{ ActionNames() T }).ActionNames()
}

func (f forwarder[_, _, _, _, T, _, _]) Propositions() T {
	if f.withholdsLabels {
		return any([]string(nil)).(T)
	}
	return any(slices.Concat(f.inner.(lrm.PropositionLister).Propositions(), f.irrelevantPropositions())).(T)
}

func (f forwarder[_, _, _, _, _, T, _]) OptimalAction() T {
	return f.inner.(interface{ OptimalAction() T }).OptimalAction()
}

func (f forwarder[_, _, _, _, _, _, T]) PerfectMachine() T {
	machine := scaleRewards(f.inner.(lrm.Solved).PerfectMachine(), f.rewardScale)
	return any(machine.WithIgnored(f.irrelevantPropositions()...)).(T)
}

// forwardInterfaces returns w as a forwarder. It and the functions below each choose one type argument.
func forwardInterfaces(w *wrapper) lrm.Env {
	if _, ok := w.inner.(lrm.Located); ok {
		return forwardMap[lrm.Position](w)
	}
	return forwardMap[notImplemented](w)
}

func forwardMap[A any](w *wrapper) lrm.Env {
	if _, ok := w.inner.(lrm.Mapped); ok {
		return forwardMatrices[A, lrm.Map](w)
	}
	return forwardMatrices[A, notImplemented](w)
}

func forwardMatrices[A, B any](w *wrapper) lrm.Env {
	if _, ok := w.inner.(lrm.Layered); ok {
		return forwardActionNames[A, B, []lrm.Matrix](w)
	}
	return forwardActionNames[A, B, notImplemented](w)
}

func forwardActionNames[A, B, C any](w *wrapper) lrm.Env {
	if _, ok := w.inner.(lrm.NamedActions); ok {
		return forwardPropositions[A, B, C, []string](w)
	}
	return forwardPropositions[A, B, C, notImplemented](w)
}

func forwardPropositions[A, B, C, D any](w *wrapper) lrm.Env {
	if _, ok := w.inner.(lrm.PropositionLister); ok {
		return forwardSolution[A, B, C, D, []string](w)
	}
	return forwardSolution[A, B, C, D, notImplemented](w)
}

func forwardSolution[A, B, C, D, E any](w *wrapper) lrm.Env {
	if w.rewardScale >= 0 { // otherwise the inner policy is not optimal
		if _, ok := w.inner.(lrm.Solved); ok && !w.withholdsLabels {
			return forwarder[A, B, C, D, E, int, *lrm.Machine]{w}
		}
		if _, ok := w.inner.(lrm.Scripted); ok {
			return forwarder[A, B, C, D, E, int, notImplemented]{w}
		}
	}
	return forwarder[A, B, C, D, E, notImplemented, notImplemented]{w}
}
