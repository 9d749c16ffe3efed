package qnet

import "slices"

// inputGroups partitions the inputs into groups that have been equal in every
// observation so far, such as the cells of one room in the visibility matrix. The
// weights of a group get identical gradients, so Adam changes them equally, and a
// network need only store their mean. Inputs that have always been 0 get no
// gradient and need no weights yet. On the paper's domains this leaves a fifth to
// a third of the first layer, and does not change what it computes.
//
// An inputGroups is immutable, so networks may share one.
type inputGroups struct {
	groupOf    []int // by input; zeroGroup if it has always been 0
	firstInput []int // by group
	size       []float32
}

const zeroGroup = -1

func newInputGroups(inputCount int) *inputGroups {
	return &inputGroups{groupOf: slices.Repeat([]int{zeroGroup}, inputCount)}
}

// refine returns the coarsest refinement that also holds for x, which is 0 beyond
// its length. It returns the receiver if that already holds.
func (groups *inputGroups) refine(x []float32) *inputGroups {
	if groups.holdsFor(x) {
		return groups
	}
	type key struct {
		oldGroup int
		value    float32
	}
	refined, groupByKey := new(inputGroups), map[key]int{{zeroGroup, 0}: zeroGroup}
	for i, oldGroup := range groups.groupOf {
		k := key{oldGroup: oldGroup}
		if i < len(x) {
			k.value = x[i]
		}
		g, found := groupByKey[k]
		if !found {
			g = len(refined.firstInput)
			groupByKey[k], refined.firstInput, refined.size = g, append(refined.firstInput, i), append(refined.size, 0)
		}
		if refined.groupOf = append(refined.groupOf, g); g != zeroGroup {
			refined.size[g]++
		}
	}
	return refined
}

// holdsFor reports whether the nonzero entries of x cover whole groups, each with one value.
func (groups *inputGroups) holdsFor(x []float32) bool {
	var uncovered float32
	for i, value := range x {
		if value == 0 {
			continue
		}
		g := groups.groupOf[i]
		if g == zeroGroup || value != x[groups.firstInput[g]] {
			return false
		}
		if uncovered--; i == groups.firstInput[g] {
			uncovered += groups.size[g]
		}
	}
	return uncovered == 0
}

// width is the number of rows of the first layer's weights: the number of groups,
// rounded up so that few shapes are compiled.
func (groups *inputGroups) width() int { return roundUp(len(groups.firstInput), 4) }

func roundUp(n, multiple int) int { return max(1, (n+multiple-1)/multiple) * multiple }

// expandWeights maps [heads, width, units] to [heads, inputs, units]. Each input gets the row of its group, or 0.
func (groups *inputGroups) expandWeights(grouped []float32, heads int) []float32 {
	inputCount, units := len(groups.groupOf), len(grouped)/heads/groups.width()
	expanded := make([]float32, heads*inputCount*units)
	for h := range heads {
		for i, g := range groups.groupOf {
			if g != zeroGroup {
				copy(expanded[(h*inputCount+i)*units:], grouped[(h*groups.width()+g)*units:][:units])
			}
		}
	}
	return expanded
}

// averageWeights maps [heads, inputs, units] to [heads, width, units]. Each group gets the mean row of its inputs.
func (groups *inputGroups) averageWeights(expanded []float32, heads int) []float32 {
	inputCount := len(groups.groupOf)
	units := len(expanded) / heads / inputCount
	grouped := make([]float32, heads*groups.width()*units)
	for h := range heads {
		for i, g := range groups.groupOf {
			if g != zeroGroup {
				sum := grouped[(h*groups.width()+g)*units:]
				for j, w := range expanded[(h*inputCount+i)*units:][:units] {
					sum[j] += w / groups.size[g]
				}
			}
		}
	}
	return grouped
}
