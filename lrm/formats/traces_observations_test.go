package formats_test

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
)

// describeObservations formats the names of the entries, and each step as its label and observation.
func describeObservations(traces *lrm.Traces) string {
	words := []string{fmt.Sprint(traces.EntryNames)}
	for _, trace := range traces.List {
		words = append(words, "/")
		for t, step := range trace.Steps {
			if id := trace.ObservationID(t); id == lrm.NoObservation {
				words = append(words, step.Label.String())
			} else {
				words = append(words, fmt.Sprint(step.Label, traces.Observations[id]))
			}
		}
	}
	return strings.Join(words, " ")
}

func selectObservations(columns ...string) formats.Reader {
	return formats.Reader{Columns: formats.Columns{Observations: columns}}
}

var observationCases = []struct {
	name, text, expected, expectedError string
	reader                              formats.Reader
}{
	{name: "JSON", text: `{"obs": [[1, 0.5], [true, -2]]}` + "\n" + `{"obs": null}`, expected: "[obs[0] obs[1] obs[2] obs[3]] / {} [1 0.5 1 -2] {}"},
	{name: "JSON names", text: `{"obs": [1, 2], "entry_names": ["a", "b"]}`, expected: "[a b] / {} [1 2]"},
	{
		name: "Python and NumPy", expected: "[obs[0] obs[1]] / {} [1 2] {} [1 2] {} [3 4] {} [5 0]",
		text: "trace,obs\n0,[1. 2.]\n0,\"(1, np.int64(2))\"\n0,\"array([[3.],\n [4.]], dtype=float32)\"\n0,5 0\n",
	},
	{name: "numbered columns", text: "obs_10,obs_2,label\n1,0,a\n0,1,b\n", expected: "[obs_2 obs_10] / {a} [0 1] {b} [1 0]"},
	{name: "name like a Boolean", text: "obs,entry_names\n3,y\n4,\n", expected: "[y] / {} [3] {} [4]"},
	{name: "decimal comma", text: "obs;reward\n0,5;0\n", expected: "[obs] / {} [0.5]"},
	{name: "sorted rows", text: "trace,step,obs\na,1,7\nb,0,9\na,0,8\n", expected: "[obs] / {} [8] {} [7] / {} [9]"},
	{name: "named columns", reader: selectObservations("speed", "lane"), text: "lane,speed\n1,30\n", expected: "[speed lane] / {} [30 1]"},
	{name: "no columns", reader: selectObservations(formats.None), text: "obs\n1\n0\n", expected: "[] / {obs} {}"},
	{name: "text beside labels", text: "label,obs\na,1\nb,kitchen\n", expected: "[] / {a} {b}"},
	{name: "text beside propositions", text: "wet,obs\ntrue,kitchen\n", expected: "[] / {wet}"},
	{name: "added step", reader: formats.Reader{ActionsFollow: true}, text: "obs,action,reward\n3,0,0\n4,1,1\n", expected: "[obs] / {} [3] {} [4] {}"},
	{name: "classes", reader: formats.Reader{ClassRewards: true}, text: "obs,trace_class\n3,1\n", expected: "[obs] / {} {} [3] {}"},
	{name: "dropped trace", reader: formats.Reader{DropBad: true}, text: "trace,obs\n0,1\n0,nan\n1,2\n", expected: "[obs] / {} [2]"},

	{name: "text", text: "obs,reward\n1,0\nkitchen,0\n", expectedError: `line 3: column "obs": not a finite number`},
	{name: "text in a named column", reader: selectObservations("obs"), text: "label,obs\na,kitchen\n", expectedError: "not a finite number"},
	{name: "abbreviated array", text: "obs,reward\n[1 2 ... 3],0\n", expectedError: "not a finite number"},
	{name: "overflow", text: `{"obs": 1e39}`, expectedError: "not a finite number"},
	{name: "object", text: `{"obs": {"a": 1}}`, expectedError: "not a finite number"},
	{name: "ragged", text: "obs,reward\n[1 2],0\n[1],0\n", expectedError: "line 3: column \"obs\": the number of entries differs"},
	{name: "partly blank", text: "obs0,obs1\n1,\n", expectedError: `column "obs1": no value`},
	{name: "comma", text: "obs,reward\n\"1,5\",0\n", expectedError: "-decimal-comma"},
	{name: "accounting format", text: "obs,reward\n(3),0\n", expectedError: "may mark a negative number"},
	{name: "too few names", text: `{"obs": [1, 2], "entry_names": "a"}`, expectedError: "the number of names differs"},
	{name: "missing column", reader: selectObservations("speed"), text: "label\na\n", expectedError: `no observation column "speed"`},
}

func TestRead_Observations(t *testing.T) {
	for _, c := range observationCases {
		switch log, err := readText(c.reader, c.text); {
		case c.expectedError != "":
			if err == nil || !strings.Contains(err.Error(), c.expectedError) {
				t.Errorf("%s: the error is %v, expected %s", c.name, err, c.expectedError)
			}
		case err != nil:
			t.Errorf("%s: %v", c.name, err)
		case describeObservations(log.Traces) != c.expected:
			t.Errorf("%s: got %s, expected %s", c.name, describeObservations(log.Traces), c.expected)
		}
	}
}

func TestEncodeTraces_RefusesInvalidObservation(t *testing.T) {
	for expected, o := range map[string]lrm.Observation{"not finite": {float32(math.NaN())}, "bytes in a row": make(lrm.Observation, formats.MaxRow/2)} {
		traces := &lrm.Traces{List: []lrm.Trace{lrm.NewTrace("a")}, Observations: []lrm.Observation{o}}
		if err := formats.EncodeTraces(new(strings.Builder), traces, formats.CSV); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("the error is %v, expected %s", err, expected)
		}
	}
}

// Any observations that are read survive a round trip through every table format.
func FuzzReadObservations(f *testing.F) {
	for _, c := range observationCases {
		f.Add(c.text, c.reader.ActionsFollow, c.reader.ClassRewards)
	}
	f.Fuzz(func(t *testing.T, text string, follow, classRewards bool) {
		log, err := readText(formats.Reader{ActionsFollow: follow, ActionsLead: !follow, ClassRewards: classRewards, DropBad: true}, text)
		if err != nil || log.Traces.Observations == nil {
			return
		}
		for _, format := range []formats.Format{formats.CSV, formats.TSV, formats.JSONLines} {
			encoded := encodeTraces(log.Traces, format)
			decoded, err := readText(formats.Reader{}, encoded)
			if err != nil || describeObservations(decoded.Traces) != describeObservations(log.Traces) ||
				!reflect.DeepEqual(decoded.Traces.Observations, log.Traces.Observations) {
				t.Fatalf("%s: error %v, or observations other than %s, in\n%s", format, err, describeObservations(log.Traces), encoded)
			}
		}
	})
}
