//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// preludeCell declares what the other cells use, and is not timed.
const preludeCell = `import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/diagram"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/plots"
	"github.com/lrm-go/rewardmachines/lrm/search"
	"github.com/lrm-go/rewardmachines/lrm/sweep"
	"github.com/lrm-go/rewardmachines/lrm/train"
	"github.com/lrm-go/rewardmachines/nets"
	"github.com/lrm-go/rewardmachines/notebooks/cell"
)

func openLog() *cell.Log { return cell.OpenLog("traces.csv", formats.Reader{}) }

func readTraces() *lrm.Traces { return openLog().Traces() }

func readMachine(path string) lrm.Automaton { return cell.Must(formats.ReadMachine(path)) }

// appendTimestamp records the time, and on Linux the CPU ticks of this cell, the kernel and its finished children.
func appendTimestamp() {
	ticks := 0
	for _, pid := range []int{os.Getpid(), os.Getppid()} {
		if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err == nil {
			for _, field := range strings.Fields(string(stat))[13:17] {
				ticks += cell.Must(strconv.Atoi(field))
			}
		}
	}
	fmt.Fprintln(cell.Must(os.OpenFile("timestamps", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)), time.Now().UnixNano(), ticks)
}

%%
appendTimestamp()`

// measureCells executes each feature's cell on a real kernel, and a second time if it is cached.
// A cell is timed from the end of the previous cell, so its time includes compilation.
func measureCells(ctx context.Context, root, directory string, selected []feature, scale int) (map[string][2]time.Duration, error) {
	cells, featureNames := []string{encodeCodeCell(preludeCell)}, []string{""}
	for _, f := range selected {
		code := "%%\n" + f.substituteSize(f.cell, scale) + "\nappendTimestamp()"
		if f.cell != "" {
			cells, featureNames = append(cells, encodeCodeCell(code)), append(featureNames, f.name)
		}
		if f.cached {
			cells, featureNames = append(cells, encodeCodeCell(code)), append(featureNames, f.name)
		}
	}
	path := filepath.Join(directory, "benchmark.ipynb")
	notebook := `{"nbformat": 4, "nbformat_minor": 4, "cells": [` + strings.Join(cells, ",") + `],
		"metadata": {"kernelspec": {"name": "lrm", "display_name": "Go", "language": "go"}}}`
	if err := os.WriteFile(path, []byte(notebook), 0o600); err != nil {
		return nil, err
	}
	jupyter := filepath.Join(root, "notebooks", "jupyter", "jupyter.sh")
	if _, err := measureProcess(ctx, directory, "sh", jupyter, "nbconvert", "--execute", "--inplace", path); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(filepath.Join(directory, "timestamps"))
	if err != nil {
		return nil, err
	}
	times, previous := map[string][2]time.Duration{}, time.Duration(0)
	for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
		var now, ticks time.Duration
		if _, err := fmt.Sscan(line, &now, &ticks); err != nil {
			return nil, err
		}
		if *useCPUTime {
			now = ticks * 10 * time.Millisecond
		}
		elapsed := now - previous
		previous = now
		if first, found := times[featureNames[i]]; found {
			times[featureNames[i]] = [2]time.Duration{first[0], elapsed}
		} else {
			times[featureNames[i]] = [2]time.Duration{elapsed}
		}
	}
	return times, nil
}

// encodeCodeCell uses Go's string quoting, which equals JSON's for printable ASCII, tabs and newlines.
func encodeCodeCell(code string) string {
	return fmt.Sprintf(`{"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": null, "source": %q}`, code)
}
