package milp_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/internal/bruteforce"
	"github.com/lrm-go/rewardmachines/lrm/milp"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

var modelBuilders = map[string]func(lrm.Problem) (*milp.Model, error){"literal": milp.Literal, "tight": milp.Tight}

// glpsol gets no warm start, so its result depends only on the model.
func TestModel_GLPKMatchesBruteForce(t *testing.T) {
	glpsol := requireExecutable(t, "glpsol")
	objectivePattern := regexp.MustCompile(`INTEGER OPTIMAL\s+Objective:\s+cost = (\S+)`)
	modelPath, reportPath := filepath.Join(t.TempDir(), "model.lp"), filepath.Join(t.TempDir(), "report.txt")
	for seed := range uint64(200) {
		problem := bruteforce.GenerateProblem(seed, 14)
		expectedCost := bruteforce.FindMinCost(problem)
		for name, buildModel := range modelBuilders {
			if name == "literal" && problem.States > 2 {
				continue // glpsol takes seconds for each
			}
			model := testkit.Must(buildModel(problem))
			if err := os.WriteFile(modelPath, []byte(model.String()), 0o600); err != nil {
				t.Fatal(err)
			}
			output, err := exec.CommandContext(t.Context(), glpsol, "--lp", modelPath, "-o", reportPath).CombinedOutput()
			report, _ := os.ReadFile(reportPath)
			match := objectivePattern.FindSubmatch(report)
			if err != nil || match == nil {
				t.Fatalf("seed %d, %s: %v\n%s", seed, name, err, output)
			}
			if cost, err := strconv.ParseFloat(string(match[1]), 64); err != nil || math.Abs(cost-expectedCost) > 1e-5 {
				t.Errorf("seed %d, %s: glpsol found %s, expected %v", seed, name, match[1], expectedCost)
			}
			size := model.Size()
			for _, expectedText := range []string{fmt.Sprintf("%d column", size.Variables), fmt.Sprintf("%d row", size.Constraints)} {
				if !strings.Contains(string(output), expectedText) {
					t.Errorf("seed %d, %s: Size() = %v, but glpsol read:\n%s", seed, name, size, output)
				}
			}
		}
	}
}

func TestModel_LabelTextOnlyInComments(t *testing.T) {
	requireExecutable(t, "highs")
	labels := []string{"End\nMinimize", `a\b>=1:"`, "钥匙\x00" + strings.Repeat("long", 500)}
	problem := lrm.Problem{Traces: lrm.NewTraces(lrm.NewTrace(labels[0], labels[1], labels[0], labels[2])), States: 2}
	for name, buildModel := range modelBuilders {
		for line := range strings.Lines(testkit.Must(buildModel(problem)).String()) {
			if len(line) > 255 || !strings.HasPrefix(line, `\`) && strings.ContainsAny(line, "{}\"\\\x00") {
				t.Errorf("%s: invalid line %q", name, line)
			}
		}
		if result, err := (milp.HiGHS{Literal: name == "literal"}).Learn(t.Context(), problem); err != nil || result.Cost != 0 {
			t.Errorf("%s: got %v and error %v, expected cost 0", name, result, err)
		}
	}
}

func TestModel_ExceedsMaxSize(t *testing.T) {
	problem := lrm.Problem{Traces: lrm.Collect(envs.Keys, 200_000, 1), States: 10}
	expectedPattern := regexp.MustCompile(`about \S+ variables.*local search`)
	for name, buildModel := range modelBuilders {
		if _, err := buildModel(problem); err == nil || !expectedPattern.MatchString(err.Error()) {
			t.Errorf("%s: got error %v, expected one that matches %q", name, err, expectedPattern)
		}
	}
}
