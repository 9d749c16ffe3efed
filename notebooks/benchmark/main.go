//go:build unix

// Command benchmark times every feature through the Go API, a notebook's cell
// and the command line, at its usual size and at ten times that. It prints the
// table in docs/benchmarks.md. Run it with "make bench".
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

var useCPUTime = flag.Bool("cpu", false, "report CPU time, which other programs affect less, instead of elapsed time (Linux only)")

func main() {
	log.SetFlags(0)
	pattern := flag.String("only", "", "time only the features whose names match this pattern")
	call := flag.String("call", "", "call one feature's Go API, in the directory of its input files")
	scale := flag.Int("scale", 1, "the size for -call, as a multiple of the usual")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	selected := slices.DeleteFunc(slices.Clone(features), func(f feature) bool { return !regexp.MustCompile(*pattern).MatchString(f.name) })

	var err error
	switch i := slices.IndexFunc(features, func(f feature) bool { return f.name == *call }); {
	case *call == prepareFeature:
		err = writeInputFiles(ctx, *scale)
	case i >= 0:
		err = features[i].call(ctx, *scale*features[i].baseSize)
	default:
		err = printTable(ctx, selected)
	}
	if err != nil {
		log.Fatal(err)
	}
}

const prepareFeature = "prepare"

func printTable(ctx context.Context, selected []feature) error {
	rows := make([][]string, len(selected))
	for _, scale := range []int{1, 10} {
		measured, err := measureFeatures(ctx, selected, scale)
		if err != nil {
			return err
		}
		for i, row := range measured {
			rows[i] = append(rows[i], row)
		}
	}
	fmt.Println("| Feature | Size | Go API | Command | Cell | Cell again | Memory |\n|---|--:|--:|--:|--:|--:|--:|")
	fmt.Println(strings.Join(slices.Concat(rows...), "\n"))
	return nil
}

// measureFeatures returns a row of the table for each feature. Each measurement runs in a separate process.
func measureFeatures(ctx context.Context, selected []feature, scale int) (rows []string, err error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	root, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	directory, err := os.MkdirTemp("", "lrm-benchmark")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(directory)
	if _, err := measureProcess(ctx, directory, executable, "-call", prepareFeature, "-scale", strconv.Itoa(scale)); err != nil {
		return nil, err
	}
	log.Printf("at %d times the usual size: the cells", scale)
	cells, err := measureCells(ctx, root, directory, selected, scale)
	if err != nil {
		return nil, err
	}
	for _, f := range selected {
		log.Printf("at %d times the usual size: %s", scale, f.name)
		api, err := measureFastest(ctx, directory, executable, "-call", f.name, "-scale", strconv.Itoa(scale))
		if err != nil {
			return nil, err
		}
		var command resourceUsage
		if f.command != "" {
			if command, err = measureFastest(ctx, directory, filepath.Join(root, "bin", "lrm"), strings.Fields(f.substituteSize(f.command, scale))...); err != nil {
				return nil, err
			}
		}
		rows = append(rows, fmt.Sprintf("| %s | %d %s | %s | %s | %s | %s | %d MB |", f.name, scale*f.baseSize, f.unit,
			formatSeconds(api.duration), formatSeconds(command.duration), formatSeconds(cells[f.name][0]), formatSeconds(cells[f.name][1]), max(api.peakBytes, command.peakBytes)>>20))
	}
	return rows, nil
}

func formatSeconds(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", d.Seconds())
}

// A resourceUsage is the time and memory that a process used.
type resourceUsage struct {
	duration  time.Duration
	peakBytes int64
}

// measureFastest runs program up to five times within a second, and returns the usage of the fastest run.
func measureFastest(ctx context.Context, directory, program string, args ...string) (best resourceUsage, err error) {
	for start, i := time.Now(), 0; i < 5 && time.Since(start) < time.Second; i++ {
		usage, err := measureProcess(ctx, directory, program, args...)
		if err != nil {
			return usage, err
		}
		if i == 0 || usage.duration < best.duration {
			best = usage
		}
	}
	return best, nil
}

func measureProcess(ctx context.Context, directory, program string, args ...string) (resourceUsage, error) {
	store, err := os.MkdirTemp(directory, "store") // empty, so that a repeated run has no cache hits
	if err != nil {
		return resourceUsage{}, err
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = directory, append(os.Environ(), "LRM_STORE="+store)
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		return resourceUsage{}, fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	usage := resourceUsage{time.Since(start), int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)} //nolint:unconvert // Maxrss has 32 bits on some systems
	if *useCPUTime {
		usage.duration = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	if runtime.GOOS != "darwin" { // other systems report Maxrss in kilobytes
		usage.peakBytes <<= 10
	}
	return usage, nil
}
