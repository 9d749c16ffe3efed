package runs

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/tabular"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
	"github.com/lrm-go/rewardmachines/lrm/train"
)

func TestComputeID_DependsOnEachInput(t *testing.T) {
	s := openTestStore(t)
	editConfig := func(edit func(*train.Config)) train.Config {
		c := newShortConfig()
		edit(&c)
		return c
	}
	usePerfectMachine := func(c *train.Config) { c.Machine = envs.Cookie().(lrm.Solved).PerfectMachine() }
	newCases := func() map[string][]any {
		return map[string][]any{
			"base":         {envs.Cookie, tabular.QRM, newShortConfig()},
			"environment":  {envs.Keys, tabular.QRM, newShortConfig()},
			"agent":        {envs.Cookie, tabular.Q, newShortConfig()},
			"short maze":   {testkit.Must(envs.TMaze(3)), tabular.QRM, newShortConfig()},
			"long maze":    {testkit.Must(envs.TMaze(4)), tabular.QRM, newShortConfig()},
			"seed":         {envs.Cookie, tabular.QRM, editConfig(func(c *train.Config) { c.Seed++ })},
			"gamma":        {envs.Cookie, tabular.QRM, editConfig(func(c *train.Config) { c.Agent.Gamma /= 2 })},
			"objective":    {envs.Cookie, tabular.QRM, editConfig(func(c *train.Config) { c.Objective = lrm.PaperObjective{} })},
			"machine":      {envs.Cookie, tabular.QRM, editConfig(usePerfectMachine)},
			"traces":       {lrm.NewTraces(lrm.NewTrace("a", "a", "b"))},
			"other traces": {lrm.NewTraces(lrm.NewTrace("a", "b", "b"))},
		}
	}
	nameByID, copies := map[string]string{}, newCases()
	for name, inputs := range newCases() {
		id := testkit.Must(s.computeID(inputs...))
		if other, ok := nameByID[id]; ok {
			t.Errorf("%s and %s have the same ID", name, other)
		}
		if nameByID[id] = name; testkit.Must(s.computeID(copies[name]...)) != id {
			t.Errorf("%s: equal inputs have different IDs", name)
		}
	}
}

func TestComputeID_OpenFileIsNotCached(t *testing.T) {
	s := openTestStore(t)
	file := testkit.Must(os.Create(filepath.Join(t.TempDir(), "log")))
	defer file.Close()
	if first, second := testkit.Must(s.computeID(file)), testkit.Must(s.computeID(file)); first == second {
		t.Error("the ID is reused, although it cannot depend on the file's content")
	}
}

func readInputFile(_ context.Context, f File) ([]byte, error) { return os.ReadFile(string(f)) }

func TestKeep_FileIsKeyedByContent(t *testing.T) {
	s, path := openTestStore(t), filepath.Join(t.TempDir(), "log")
	for _, content := range []string{"one", "two", "one"} {
		testkit.Must(0, os.WriteFile(path, []byte(content), 0o666))
		if actual := testkit.Must(s.Keep(t.Context(), readInputFile, File(path))); string(actual) != content {
			t.Errorf("got %q, expected %q", actual, content)
		}
	}
	if entryCount := len(testkit.Must(s.List())); entryCount != 2 {
		t.Errorf("the store has %d entries, expected 2", entryCount)
	}
}

func TestKeep_ClosureIsCachedOnlyByName(t *testing.T) {
	s, callCount, messages := openTestStore(t), 0, ""
	s.Notify = func(message string) { messages += message }
	countCalls := func(context.Context, int) (int, error) { callCount++; return callCount, nil }
	var results []int
	for _, name := range []string{"", "", "a", "a", "b"} {
		results = append(results, testkit.Must(s.Named(name).Keep(t.Context(), countCalls, 0)))
	}
	if !slices.Equal(results, []int{1, 2, 3, 3, 4}) || !strings.Contains(messages, "closure") {
		t.Errorf("got %v and the messages %q", results, messages)
	}
	if result := testkit.Must(s.Named("a").Keep(t.Context(), countCalls, 1)); result != 5 {
		t.Errorf("the name hid a change of input: got %d", result)
	}
}
