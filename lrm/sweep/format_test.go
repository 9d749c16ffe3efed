package sweep

import (
	"bytes"
	"encoding/json/v2"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// The first release wrote the fixture:
//
//	lrm sweep -env tmaze -agent q,ppo -machine perfect -steps 20000 -seeds 2 -json
func TestRead_Format1(t *testing.T) {
	const failure = "the agent is a baseline, which has no use for a machine unless that pays the rewards"
	goal := new(1020.4425000000001)
	expected := &Results{Format: 1, Variants: []Outcome{
		{Group: "tmaze", Name: "q", Steps: 20_000, Optimal: 1074.15, Goal: goal, Runs: []Run{
			{Seed: 0, ID: "00c09313e3322d2f6f7931e1", Done: true, Seconds: 0.071316918, Curve: []float64{738, 1089}},
			{Seed: 1, ID: "9295085ce520b84831290c3d", Done: true, Seconds: 0.073599693, Curve: []float64{699, 1074}},
		}},
		{Group: "tmaze", Name: "ppo", Steps: 20_000, Optimal: 1074.15, Goal: goal, Runs: []Run{
			{Seed: 0, ID: "fff1cc6f80347b601dcc3973", Failure: failure, Curve: []float64{}},
			{Seed: 1, ID: "90f31b40fdb588a5d80200d7", Failure: failure, Curve: []float64{}},
		}},
	}}
	fixture := testkit.Must(os.ReadFile("testdata/format-1.json"))
	if got := testkit.Must(Read(bytes.NewReader(fixture))); !reflect.DeepEqual(got, expected) {
		t.Errorf("Read gave %+v", got)
	}
	var unmarshalled Results
	if err := json.Unmarshal(fixture, &unmarshalled); err != nil || !reflect.DeepEqual(&unmarshalled, expected) {
		t.Errorf("json.Unmarshal gave %+v and the error %v", unmarshalled, err)
	}
	var written bytes.Buffer
	if err := expected.Write(&written); err != nil || !bytes.Equal(written.Bytes(), bytes.ReplaceAll(fixture, []byte("\r"), nil)) {
		t.Errorf("Write gave %s and the error %v", &written, err)
	}
}

func TestRead_InvalidFiles(t *testing.T) {
	for text, expected := range map[string]string{
		`step,reward`:                 "not a sweep's results",
		`{"curve":[]}`:                "no format",
		`{"format":2,"variants":"?"}`: "upgrade",
		strings.Replace(sampleResults, "[9,10]", "[9]", 1): "<a> on =g, seed 0: the curve has 1 points, not 2",
	} {
		_, err := Read(strings.NewReader(text))
		expectError(t, err, expected)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sampleResults)
	f.Fuzz(func(t *testing.T, text string) {
		results, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		var first, second bytes.Buffer
		testkit.Must(0, results.Write(&first))
		testkit.Must(0, testkit.Must(Read(bytes.NewReader(first.Bytes()))).Write(&second))
		if first.String() != second.String() {
			t.Errorf("%s was written again as %s", &first, &second)
		}
		testkit.Must(0, results.WriteSummaries(io.Discard))
	})
}
