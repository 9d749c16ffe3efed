package formats_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

var classRewardReader = formats.Reader{ClassRewards: true}

var abbadingoCases = []readCase{
	{name: "Abbadingo", text: "3 2\r\n1 2 0 1\r\n-1 0\r\n0 1 1\r\n", expected: "{0} {1} / #-1 / {1} #0"},
	{name: "PAutomaC", text: "3 2\n2 1 1\n0\n3 0 1 0\n", expected: "{1} {1} /  / {0} {1} {0}"},
	{name: "declared attributes", text: "1:d/size 9:s/delay,f/load\nok 2:3.0/x go:0.1,2.0/y stop:0.2,2.0", expected: "{go} {stop} #ok"},
	{name: "an attribute count", text: "1 2:0\n1 2 go stop", expected: "{go} {stop}"},
	{name: "only the trimmed symbols fit", text: "2 2\n1 2 go/on stop/on\n1 2 go/off stop/on", expected: "{go} {stop} / {go} {stop}"},
	{name: "the whole symbols fit", text: "1 3\n1 3 in/a in/b get:c", expected: "{in/a} {in/b} {get:c}"},
	{name: "neither fits", text: "1 1\n1 3 in/a in/b out/a", expectedError: "line 1: the alphabet size 1 is too small: set it to 2 if"},
	{name: "the first release's escapes", text: "1 4\n1 4 %20 bed%20wet 5%25 go-left", expected: "{} {bed, wet} {5%} {go-left}"},
	{name: "underscores", text: "1 3\n1 3 pos_x a__b _xFF_", expected: "{pos_x} {a__b} {_xFF_}"},
	{name: "class rewards", reader: classRewardReader, text: "3 1\n+ 1 a\n- 0\n2.5 1 a", expected: "{} {a} {trace_end}=1 ! #+ / {} {trace_end} ! #- / {} {a} {trace_end}=2.5 ! #2.5"},
	{name: "a class that is no reward", reader: classRewardReader, text: "1 1\nspam 1 a", expectedError: `trace "0": -class-rewards needs a class`},
	{name: "class rewards twice", reader: classRewardReader, text: "1 1\n1 1 trace_end", expectedError: "already have"},
	{name: "a class column", reader: formats.Reader{Columns: columns{Class: "ok"}}, text: "trace,label,ok\n0,a,\n0,b,no", expected: "{a} {b} #no"},
	{name: "the class changes", text: "label,trace_class\na,0\nb,1", expectedError: `line 3: column "trace_class": an earlier row`},
}

func TestRead_Abbadingo(t *testing.T) { runReadCases(t, abbadingoCases) }

func TestRead_MoreSymbolDataThanMaxLabels(t *testing.T) {
	var text strings.Builder
	fmt.Fprintf(&text, "1 1\n1 %d", formats.MaxLabels+1)
	for i := range formats.MaxLabels + 1 {
		fmt.Fprintf(&text, " tick/%d", i)
	}
	if labels := testkit.Must(readText(formats.Reader{}, text.String())).Traces.Labels(); fmt.Sprint(labels) != "[{tick}]" {
		t.Errorf("got %.80s", fmt.Sprint(labels))
	}
}

func TestRead_ExtensionBreaksDialectTie(t *testing.T) {
	for name, expected := range map[string]string{
		"a.pautomac": "{2} {4} {5}", "3.pautomac.train": "{2} {4} {5}", "3.pautomac.train.dat": "{4} {5} #3", "a.txt": "give -from abbadingo or -from pautomac",
	} {
		log, err := formats.Reader{}.Read(t.Context(), strings.NewReader("1 6\n3 2 4 5\n"), name)
		actual := fmt.Sprint(err)
		if err == nil {
			actual = describeTraces(log.Traces)
		}
		if !strings.HasSuffix(actual, expected) {
			t.Errorf("%s: got %s, expected %s", name, actual, expected)
		}
	}
}

func TestEncodeTraces_Abbadingo(t *testing.T) {
	traces := lrm.NewTraces(lrm.NewTrace("", "bed wet", "go-left", "pos_x"), lrm.Trace{Class: "0"})
	const expected = "2 4\n1 4 _x20_ bed_x20_wet go_x2D_left pos_x\n0 0\n"
	if actual := encodeTraces(traces, formats.Abbadingo); actual != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestTraceClass_SurvivesCompressionAndStorage(t *testing.T) {
	stored := testkit.Must(testkit.Must(readText(formats.Reader{}, "1 1\n0 2 a a")).Traces.Compress().GobEncode())
	var traces lrm.Traces
	if err := traces.GobDecode(stored); err != nil || describeTraces(&traces) != "{a} #0" {
		t.Errorf("got %s, %v", describeTraces(&traces), err)
	}
}
