//go:build cuda

package main

import "github.com/lrm-go/rewardmachines/nets/cuda"

func init() { openCUDA = cuda.New }
