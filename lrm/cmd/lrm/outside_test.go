//go:build outside

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestInstall_OutsideCheckout fetches the last commit through a local git URL, as
// docs/environments.md tells users to. It needs git and a module proxy.
func TestInstall_OutsideCheckout(t *testing.T) {
	const module = "github.com/lrm-go/rewardmachines"
	dir := t.TempDir()
	runIn := func(dir string, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		var stderr strings.Builder
		cmd.Dir, cmd.Stderr = dir, &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", args, err, &stderr)
		}
		return strings.TrimSpace(string(out))
	}
	root, commit := runIn(".", "git", "rev-parse", "--show-toplevel"), runIn(".", "git", "rev-parse", "HEAD")
	for name, value := range map[string]string{
		"GOPRIVATE": module, "GOBIN": dir, "GOWORK": "off",
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "url.file://" + root + ".insteadOf", "GIT_CONFIG_VALUE_0": "https://" + module,
	} {
		t.Setenv(name, value)
	}

	runIn(dir, "go", "install", module+"/lrm/cmd/lrm@"+commit)
	lrm := filepath.Join(dir, "lrm")
	runIn(dir, lrm, "collect", "-env", "cookie", "-seed", "1", "traces.csv")
	if out := runIn(dir, lrm, "learn", "-json", "traces.csv"); !strings.Contains(out, `"states":4`) {
		t.Errorf("lrm learn printed %s", out)
	}
	runIn(dir, lrm, "train", "-env", "cookie", "-steps", "150000", "-save", "agent")
	var reward float64
	if _, err := fmt.Sscanf(runIn(dir, lrm, "evaluate", "-steps", "20000", "agent"), "reward %g", &reward); err != nil || reward < 180 {
		t.Errorf("the agent's reward is %v: %v", reward, err)
	}

	moduleDir := filepath.Join(dir, "module")
	if err := os.CopyFS(moduleDir, os.DirFS(filepath.Join(root, "testdata", "outside"))); err != nil {
		t.Fatal(err)
	}
	runIn(moduleDir, "go", "mod", "init", "example.com/user")
	runIn(moduleDir, "go", "get", module+"@"+commit)
	// The optimal policy takes 6 steps, not counting exploration. A memoryless policy rings the bell only by chance.
	var states int
	var builtInReward, customReward float64
	out := runIn(moduleDir, "go", "run", "-mod=mod", ".")
	if _, err := fmt.Sscan(out, &states, &builtInReward, &customReward); err != nil || states != 4 || min(builtInReward, customReward) < 1300 {
		t.Errorf("the module printed %q", out)
	}
	t.Log(reward, states, builtInReward, customReward)
}
