package qlearning

import "github.com/lrm-go/rewardmachines/lrm"

// A LabelIndex assigns an ID to each distinct label, so that stored steps are small. The zero value is empty.
type LabelIndex struct {
	Labels []lrm.Label // by ID
	ids    map[lrm.Label]int32
}

// Intern returns the ID of a label, and adds the label if it is new.
func (x *LabelIndex) Intern(l lrm.Label) int32 {
	if x.ids == nil {
		x.ids = map[lrm.Label]int32{}
		for id, known := range x.Labels {
			x.ids[known] = int32(id)
		}
	}
	id, found := x.ids[l]
	if !found {
		id = int32(len(x.Labels))
		x.ids[l], x.Labels = id, append(x.Labels, l)
	}
	return id
}
