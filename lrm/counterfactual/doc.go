// Package counterfactual derives training signals from a reward machine, as in Toro Icarte
// et al., "Reward Machines: Exploiting Reward Function Structure in Reinforcement Learning" (2022).
//
// A [Model] turns one step into a [Transition] for every machine state, which is CRM.
// [Shaping] adds a potential-based reward, and an [Option] is a subtask of HRM. None
// depends on how values are represented, so tables and networks share them.
//
// They assume that the machine describes only the task: the machine's state
// affects rewards and the end of an episode, but not the next observation or label.
package counterfactual
