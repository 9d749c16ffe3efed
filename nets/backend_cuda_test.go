//go:build cuda

package nets_test

import (
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/nets/cuda"
)

func init() { backend = testkit.Must(cuda.New()) }
