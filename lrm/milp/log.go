package milp

import (
	"bufio"
	"errors"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/lrm-go/rewardmachines/lrm"
)

// The statuses in the final report of highs that come with a valid result.
const (
	statusOptimal   = "Optimal"
	statusTimeLimit = "Time limit reached"
)

// A solverLog holds the values parsed so far from the output of highs. Its
// solution file has no bound, and its exit code does not identify the status.
type solverLog struct {
	status     string // from the final report
	nodeCount  int
	lowerBound float64
	lastLines  []string // for error messages
	history    []lrm.Iteration

	onProgress func(lrm.Iteration) // may be nil
}

// runAndParse runs command, and parses each line of its output as it is written.
func (log *solverLog) runAndParse(command *exec.Cmd) error {
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	command.Stderr = command.Stdout
	if err := command.Start(); err != nil {
		return err
	}
	scanner := bufio.NewScanner(output)
	for scanner.Scan() {
		log.parseLine(scanner.Text())
	}
	output.Close() // after a scanner error, the process would otherwise block on a full pipe
	err = command.Wait()
	// Exit code 1 is HighsStatus::kWarning, which includes reaching the time limit. An error exits with 255.
	if command.ProcessState.ExitCode() == 1 && log.hasResult() {
		err = nil
	}
	return errors.Join(err, scanner.Err())
}

// hasResult reports whether the final report has a status that comes with a valid result.
func (log *solverLog) hasResult() bool {
	return log.status == statusOptimal || log.status == statusTimeLimit
}

func (log *solverLog) parseLine(line string) {
	log.lastLines = append(log.lastLines[max(0, len(log.lastLines)-5):], line)
	switch fields := strings.Fields(line); {
	case len(fields) < 2:
	case fields[0] == "Status":
		log.status = strings.Join(fields[1:], " ")
	case fields[0] == "Nodes":
		log.updateNodeCount(fields[1])
	case len(fields) == 3 && fields[0] == "Dual" && fields[1] == "bound":
		log.updateLowerBound(fields[2])
	default:
		log.parseProgressRow(fields)
	}
}

// parseProgressRow parses a row of the branch-and-bound table, and ignores any other line. The columns are:
//
//	[source] nodes queued leaves explored% bound best gap … seconds
func (log *solverLog) parseProgressRow(fields []string) {
	explored := slices.IndexFunc(fields, func(field string) bool { return strings.HasSuffix(field, "%") })
	if explored < 3 || explored+2 >= len(fields) || !strings.HasSuffix(fields[len(fields)-1], "s") {
		return
	}
	log.updateNodeCount(fields[explored-3])
	log.updateLowerBound(fields[explored+1])
	if cost, ok := parseFinite(fields[explored+2]); ok {
		log.appendHistory(cost, log.lowerBound)
	}
}

// countSuffixes expands the counts of the table: from 10⁶ they are in thousands (1000k), and from 10⁹ in millions (1000m).
var countSuffixes = strings.NewReplacer("k", "000", "m", "000000")

func (log *solverLog) updateNodeCount(text string) {
	if count, err := strconv.Atoi(countSuffixes.Replace(text)); err == nil {
		log.nodeCount = max(log.nodeCount, count)
	}
}

func (log *solverLog) updateLowerBound(text string) {
	if bound, ok := parseFinite(text); ok {
		log.lowerBound = max(log.lowerBound, bound)
	}
}

func parseFinite(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsInf(value, 0) && !math.IsNaN(value)
}

// appendHistory records a solution's cost at the current node count, and reports it to onProgress.
func (log *solverLog) appendHistory(cost, lowerBound float64) {
	entry := lrm.Iteration{Step: log.nodeCount, Score: cost, Best: cost, Bound: lowerBound}
	if len(log.history) > 0 {
		entry.Best = min(cost, log.history[len(log.history)-1].Best)
	}
	log.history = append(log.history, entry)
	if log.onProgress != nil {
		log.onProgress(entry)
	}
}
