package plots

import (
	"math/rand/v2"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
)

func TestMap_SameInitial(t *testing.T) {
	newEnv := parseMap("############\n#@r.b.c....#\n############\n\nr = key key-red\nb = key key-blue\nc = place coffee\n")
	expectTexts(t, Map("", newEnv()), "Kr", "Kb", "C", "● agent    Kr key-red    Kb key-blue    C coffee")
}

func TestAssignBadges_Distinct(t *testing.T) {
	rng, alphabet := rand.New(rand.NewPCG(1, 1)), []rune("aAb1-?é")
	for range 200 {
		objects := make([]lrm.Object, rng.IntN(40))
		for i := range objects {
			for range rng.IntN(5) {
				objects[i].Name += string(alphabet[rng.IntN(len(alphabet))])
			}
		}
		badges, nameByBadge := assignBadges(objects), map[string]string{}
		for _, object := range objects {
			badge := badges[object.Name]
			if other, found := nameByBadge[badge]; badge == "" || found && other != object.Name {
				t.Fatalf("%q has the badge %q, as does %q", object.Name, badge, other)
			}
			nameByBadge[badge] = object.Name
		}
	}
}
