// Command program is the Source of the tests' stores, since a test binary has no main package to list.
package main

import (
	_ "github.com/lrm-go/rewardmachines/envs"
	_ "github.com/lrm-go/rewardmachines/lrm/runs"
	_ "github.com/lrm-go/rewardmachines/lrm/tabular"
)

func main() {}
