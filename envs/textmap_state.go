package envs

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// A textMapState is the gridState of a text map.
type textMapState struct {
	*textMap
	itemStates   string // one byte for each item; a string, so that the state is comparable
	occupiedItem int    // the index of the item that the agent is on, or noItem
}

const noItem = -1

// The values in textMapState.itemStates.
const (
	itemAbsent  = '-' // not sampled, consumed or opened
	itemPresent = 'p'
	itemCarried = 'c'
)

// carriedPrefix and a key's name form the proposition that holds while the key is carried.
const carriedPrefix = "has-"

func (s textMapState) sampleInitialState(rng *rand.Rand) textMapState {
	states := slices.Repeat([]byte{itemPresent}, len(s.items))
	for _, entry := range s.entries {
		if entry.count > 0 {
			for _, i := range rng.Perm(len(entry.itemIndices))[entry.count:] {
				states[entry.itemIndices[i]] = itemAbsent
			}
		}
	}
	return textMapState{textMap: s.textMap, itemStates: string(states), occupiedItem: noItem}
}

func (s textMapState) withItemState(index int, state byte) textMapState {
	states := []byte(s.itemStates)
	states[index] = state
	s.itemStates = string(states)
	return s
}

func (s textMapState) enterCell(target cell, _ *rand.Rand) (textMapState, moveResult) {
	index, hasItem := s.itemIndexAt[target]
	if !hasItem || s.itemStates[index] != itemPresent {
		if s.layout.roomAt(target) != lrm.Wall {
			s.occupiedItem = noItem
		}
		return s, moveResult{}
	}
	var result moveResult
	switch item := s.items[index]; item.kind {
	case doorKind:
		keyIndex := s.findCarriedKey(item.needs)
		if keyIndex == noItem {
			return s, moveResult{blocked: true}
		}
		s = s.withItemState(keyIndex, itemAbsent).withItemState(index, itemAbsent)
	case keyKind:
		if strings.Count(s.itemStates, string(itemCarried)) < s.maxCarriedKeys {
			s, result.reward = s.withItemState(index, itemCarried), item.reward
		}
	case buttonKind:
		states := []byte(s.itemStates)
		for i, door := range s.items {
			if door.needs == item.name {
				states[i] = itemAbsent
			}
		}
		s.itemStates = string(states)
	case placeKind, goalKind:
		if s.occupiedItem != index { // only on arrival
			result = moveResult{reward: item.reward, terminal: item.kind == goalKind}
		}
	}
	s.occupiedItem = index
	return s, result
}

// findCarriedKey returns the index of the first carried key called name, or noItem.
func (s textMapState) findCarriedKey(name string) int {
	for i, item := range s.items {
		if s.itemStates[i] == itemCarried && item.name == name {
			return i
		}
	}
	return noItem
}

func (s textMapState) listObjects() []lrm.Object {
	var objects []lrm.Object
	for i, item := range s.items {
		if s.itemStates[i] == itemPresent && item.isObject() {
			objects = append(objects, newObject(item.name, item.position))
		}
	}
	return objects
}

func (s textMapState) detectPropositions(position cell, room int) []string {
	var propositions []string
	for i, item := range s.items {
		holdsWhileVisible := item.kind == keyKind || item.kind == doorKind
		switch {
		case s.itemStates[i] == itemCarried:
			propositions = append(propositions, carriedPrefix+item.name)
		case s.itemStates[i] == itemPresent && (item.position == position || holdsWhileVisible && s.layout.roomAt(item.position) == room):
			propositions = append(propositions, item.name)
		}
	}
	return s.removeHidden(propositions)
}
