//go:build unix

package main

import (
	"context"
	"fmt"
	"runtime"
	"syscall"
	"time"

	"github.com/lrm-go/rewardmachines/lrm"
)

func readResourceUsage(who int) syscall.Rusage {
	var usage syscall.Rusage
	err := syscall.Getrusage(who, &usage)
	return must(usage, err)
}

// readCPUSeconds returns the CPU time of this process and its terminated children.
func readCPUSeconds() float64 {
	self, children := readResourceUsage(syscall.RUSAGE_SELF), readResourceUsage(syscall.RUSAGE_CHILDREN)
	return time.Duration(self.Utime.Nano() + self.Stime.Nano() + children.Utime.Nano() + children.Stime.Nano()).Seconds()
}

func formatPeakMemory() string {
	megabytes := readResourceUsage(syscall.RUSAGE_SELF).Maxrss >> 10
	if runtime.GOOS == "darwin" { // Maxrss is in bytes there, and in kilobytes elsewhere
		megabytes >>= 10
	}
	return fmt.Sprintf("%d MB", megabytes)
}

func timeLearner(learner lrm.Learner, problem lrm.Problem) (result *lrm.Result, cpuSeconds float64) {
	start := readCPUSeconds()
	result = must(learner.Learn(context.Background(), problem))
	return result, readCPUSeconds() - start
}
