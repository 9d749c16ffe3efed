package envs

import "github.com/lrm-go/rewardmachines/lrm"

// ThreeKeysMap is the text map of [ThreeKeys].
const ThreeKeysMap = `
###############
####n.n########
####.N.########
#####+#########
#w.##.#########
#W.+.@.+E123.*#
#w.##.#########
#####+#########
####.S.########
####s.s########
###############

N = room north
W = room west
S = room south
E = room east
n = key count=1
w = key count=1
s = key count=1
1 = door outer
2 = door middle
3 = door inner
* = goal coffee
carry = 1
slip = 0.05
steps = 5000
`

// ThreeKeys returns a memory task that is not in the paper. Three rooms each hold
// a key, and the coffee is behind three doors. The agent carries one key at a time,
// and must remember which rooms it has emptied.
func ThreeKeys() lrm.Env { return must(ParseMap(ThreeKeysMap))() }
