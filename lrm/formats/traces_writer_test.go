package formats_test

import (
	"encoding/csv"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

var specialWords = []string{
	"a", "b", "007", "7", "label", "True", "a,b", `say"hi"`, `"`, `\`, `\N`, `\"`, "=1+1", "'=x", "'", "-1", "@me", "<b>", "&amp;", "a;b", "x/y",
	"[]", "['a']", "'()", "set()", "_x20_", "x20", "pos_x", "a_", "a:1",
	"a->b", "{a}", "!a", "a|b", "a&b", "(", "#", "%20", "100%", "café", "钥匙", "\x01",
}

func randomLabel(rng *rand.Rand) lrm.Label {
	words := make([]string, rng.IntN(3))
	for i := range words {
		words[i] = specialWords[rng.IntN(len(specialWords))]
	}
	return lrm.NewLabel(words...)
}

func randomReward(rng *rand.Rand) float64 {
	return []float64{0, 0, 1, -3, rng.NormFloat64(), 1e-300, 1e22}[rng.IntN(7)]
}

func randomTraces(rng *rand.Rand) *lrm.Traces {
	traces, withPositions := new(lrm.Traces), rng.IntN(2) == 0
	if rng.IntN(2) == 0 {
		traces.Actions = []string{"=go", "a\tb", "turn, left"}
	}
	classes := [][]string{{""}, {"0", "-1", "+", "two words"}}[rng.IntN(2)]
	for range 1 + rng.IntN(4) {
		trace := lrm.Trace{Name: randomLabel(rng).Text(), Terminal: rng.IntN(2) == 0, Class: classes[rng.IntN(len(classes))]}
		for range 1 + rng.IntN(6) {
			trace.Steps = append(trace.Steps, lrm.Step{Label: randomLabel(rng), Action: rng.IntN(4) - 1, Reward: randomReward(rng)})
			if withPositions {
				trace.Positions = append(trace.Positions, lrm.Position{X: rng.Float64(), Y: randomReward(rng)})
			}
		}
		traces.List = append(traces.List, trace)
	}
	return traces
}

func encodeTraces(traces *lrm.Traces, format formats.Format) string {
	var text strings.Builder
	testkit.Must(0, formats.EncodeTraces(&text, traces, format))
	return text.String()
}

// flexFringePattern matches the files without attributes that FlexFringe's grammar accepts.
var flexFringePattern = regexp.MustCompile(`^\d+ \d+\n([A-Za-z0-9_]+( [A-Za-z0-9_]+)*\n)*$`)

func checkRoundTrips(t *testing.T, traces *lrm.Traces) {
	t.Helper()
	for _, format := range []formats.Format{formats.Abbadingo, formats.PAutomaC} {
		text, reader := encodeTraces(traces, format), formats.Reader{Format: format} // the lines may fit both formats
		if !flexFringePattern.MatchString(text) {
			t.Fatalf("%s: FlexFringe's grammar does not accept\n%s", format, text)
		}
		log, err := readText(reader, text)
		if err != nil || encodeTraces(log.Traces, format) != text ||
			!slices.EqualFunc(log.Traces.List, traces.List, func(a, b lrm.Trace) bool { return a.String() == b.String() }) {
			t.Fatalf("%s: %v on\n%s", format, err, text)
		}
	}
	if slices.ContainsFunc(traces.List, func(trace lrm.Trace) bool { return len(trace.Steps) == 0 }) {
		return
	}
	for _, format := range []formats.Format{formats.CSV, formats.TSV, formats.JSONLines} {
		text := encodeTraces(traces, format)
		log, err := readText(formats.Reader{}, text)
		if err != nil {
			t.Fatalf("%s: %v on\n%s", format, err, text)
		}
		if actual, expected := describeTraces(log.Traces), describeTraces(traces); actual != expected || encodeTraces(log.Traces, format) != text {
			t.Fatalf("%s: got\n%q, expected\n%q", format, actual, expected)
		}
	}
}

func TestEncodeTraces_RoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		traces := randomTraces(rng)
		checkRoundTrips(t, traces)
		for _, row := range testkit.Must(csv.NewReader(strings.NewReader(encodeTraces(traces, formats.CSV))).ReadAll()) {
			if slices.ContainsFunc(row[:3], func(text string) bool { return strings.IndexAny(text, "=+-@") == 0 }) {
				t.Fatalf("a spreadsheet would evaluate a field of %q", row)
			}
		}
	}
}

func TestWriteTraces_SurvivesFailedWrite(t *testing.T) {
	dir := t.TempDir()
	path, traces := filepath.Join(dir, "my traces.CSV.gz"), lrm.NewTraces(lrm.NewTrace("a", "b"))
	testkit.Must(0, formats.WriteTraces(path, traces))
	full := errors.New("the disk is full")
	err := formats.WriteFile(path, func(w io.Writer) error {
		testkit.Must(w.Write(make([]byte, 1<<20)))
		return full
	})
	if !errors.Is(err, full) || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v", err)
	}
	if actual := describeTraces(testkit.Must(formats.ReadTraces(path))); actual != "{a} {b}" || len(testkit.Must(os.ReadDir(dir))) != 1 {
		t.Errorf("the directory holds %v, and the file %s", testkit.Must(os.ReadDir(dir)), actual)
	}
}

func TestWriteTraces_KeepsLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links and permissions are those of Unix")
	}
	private, link := filepath.Join(t.TempDir(), "private.csv"), filepath.Join(t.TempDir(), "link.csv")
	testkit.Must(0, errors.Join(os.WriteFile(private, nil, 0o600), os.Symlink(private, link)))
	testkit.Must(0, formats.WriteTraces(link, lrm.NewTraces(lrm.NewTrace("a"))))
	if mode := testkit.Must(os.Stat(private)).Mode(); describeTraces(testkit.Must(formats.ReadTraces(private))) != "{a}" || mode != 0o600 {
		t.Errorf("the file has mode %v", mode)
	}
}
