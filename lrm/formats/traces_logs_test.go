package formats_test

import (
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// These tests read logs as RL libraries and process-mining tools write them.

var (
	followReader    = formats.Reader{ActionsFollow: true}
	eventNameReader = formats.Reader{LabelSyntax: formats.EventName}
)

var episodeEndCases = []readCase{
	{name: "Gymnasium", text: "wet,terminated,truncated\n1,0,0\n0,0,1\n0,0,0\n1,1,0\n1,1,1", expected: "{wet} {} / {} {wet} ! / {wet} !"},
	{name: "done beside terminated", text: "wet,done,terminated\n1,1,0\n0,1,1", expected: "{wet} / {} !"},
	{name: "all three", text: "wet,done,terminated,truncated\n1,1,0,1\n0,1,1,0", expected: "{wet} / {} !"},
	{name: "Gym's time limit", text: "label,done,TimeLimit.truncated\na,1,True\nb,1,", expected: "{a} / {b} !"},
	{name: "D4RL", text: "wet,rewards,terminals,timeouts\n1,1,0,1\n0,0,1,0", expected: "{wet}=1 / {} !"},
	{name: "late JSON key", text: `{"label": "a"}` + "\n" + `{"label": "b", "truncated": true}` + "\n" + `{"label": "c"}`, expected: "{a} {b} / {c}"},
	{name: "as a proposition", reader: formats.Reader{Columns: columns{Propositions: []string{"terminated"}}}, text: "terminated\n1\n0", expected: "{terminated} {}"},
	{name: "rows after truncation", text: "trace,label,truncated\n0,a,1\n0,b,0", expectedError: "line 2: the row is done or truncated, but"},
}

func TestRead_EpisodeEnds(t *testing.T) { runReadCases(t, episodeEndCases) }

const finalObservationLog = "label,action,reward,terminated,truncated\ndock,go,0,0,0\nbed,pour,2,1,0\nwet,,,,\ndock,go,-1,0,1\ntap,,,,"

var actionOrderCases = []readCase{
	{name: "first rows hold actions", text: "trace,label,action\n0,a,go\n0,b,stop\n1,a,go\n1,c,stop", expectedError: "give -actions-follow if"},
	{name: "they lead", reader: formats.Reader{ActionsLead: true}, text: "label,action\na,0\nb,1", expected: "0>{a} 1>{b}"},
	{name: "a placeholder", text: "label,action\na,reset\nb,go", expected: "reset>{a} go>{b}"},
	{name: "-1 is an action", text: "label,action\na,-1\nb,1\nc,-1", expectedError: "-actions-lead"},
	{name: "the log starts in mid-episode", text: "trace,label,action\n0,a,go\n0,b,go\n1,a,\n1,b,go", expected: "go>{a} go>{b} / {a} go>{b}"},
	{name: "both options", reader: formats.Reader{ActionsFollow: true, ActionsLead: true}, text: "label\na", expectedError: "not both"},
	{name: "final observations", reader: followReader, text: finalObservationLog, expected: "{dock} go>{bed} pour>{wet}=2 ! / {dock} go>{tap}=-1"},
	{name: "final observations without the option", text: finalObservationLog, expectedError: "-actions-follow"},
	{name: "done is repeated", reader: followReader, text: "trace,label,action,reward,done\n0,a,1,3,1\n0,b,0,0,1", expected: "{a} 1>{b}=3 !"},
	{name: "a reward after done", reader: followReader, text: "trace,label,action,reward,done\n0,a,1,3,1\n0,b,0,1,0", expectedError: "its trace continues"},
	{
		name: "the last step does not reveal its reward", reader: followReader,
		text:     "trace,label,action,reward,done\n0,a,go,1,1\n1,a,go,0,1\n2,a,go,0,0\n3,a,go,0,1\n3,b,,,",
		expected: "{a} go>{a, trace_end}=1 ! / {a} go>{a, trace_end} ! / {a} / {a} go>{b} !",
	},
}

func TestRead_ActionOrder(t *testing.T) { runReadCases(t, actionOrderCases) }

var labelCases = []readCase{
	{
		name:     "Python and JSON collections",
		text:     "event\tstep\n['b', 'a']\t0\n[\"a\",\"b\"]\t1\n('a',)\t2\n{'b', 'a'}\t3\nfrozenset({'a'})\t4\n['a' 'b']\t5\n[np.str_('a')]\t6\n[]\t7\nset()\t8",
		expected: "{a, b} {a, b} {a} {a, b} {a} {a, b} {a} {} {}",
	},
	{name: "escapes", text: "label\tstep\n" + `["it's", 'caf\xe9', "\u94a5", 'a\'"b']` + "\t0", expected: `{a'"b, café, it's, 钥}`},
	{name: "other brackets are text", text: "label\n[a]\n\"(1,2)\"\n\"(2,1)\"", expected: "{[a]} {(1,2)} {(2,1)}"},
	{name: "word order may matter", text: "event\ncopy a to b\ncopy b to a", expectedError: `line 3: column "event": "copy a to b" and "copy b to a" have the same words: give -label-syntax name`},
	{name: "event names", reader: eventNameReader, text: "event\ncopy a to b\n copy b  to a\n\"\"", expected: "{copy_a_to_b} {copy_b_to_a} {}"},
	{name: "sets", reader: formats.Reader{LabelSyntax: formats.PropositionSet}, text: "event\na b\nb a", expected: "{a, b} {a, b}"},
	{name: "one word order", text: "event\nwet bed\nwet  bed", expected: "{bed, wet} {bed, wet}"},
	{name: "JSON lists are sets", text: `{"event": ["a", "b"]}` + "\n" + `{"event": ["b", "a"]}`, expected: "{a, b} {a, b}"},
	{name: "lists of event names", reader: eventNameReader, text: `{"label": ["log in", "pay"]}` + "\n" + `{"label": "['log out']"}`, expected: "{log_in, pay} {log_out}"},
	{name: "event names collide", reader: eventNameReader, text: "event\nlog in\nlog_in", expectedError: "would both become log_in"},
	{name: "unknown syntax", reader: formats.Reader{LabelSyntax: "list"}, text: "label\na", expectedError: `unknown label syntax "list"`},
}

func TestRead_Labels(t *testing.T) { runReadCases(t, labelCases) }

var propositionCases = []readCase{
	{name: "a missing value", text: "wet,lit\n0,1\nNA,0\n1,0", expectedError: `line 3: column "wet": not true or false: "NA"`},
	{name: "a missing first value", text: "wet,lit\nnan,1\nTrue,0", expectedError: `line 2: column "wet"`},
	{name: "a typo", text: "wet,lit\n0,1\nl,0\n1,0", expectedError: `line 3: column "wet"`},
	{name: "its trace is dropped", reader: formats.Reader{DropBad: true}, text: "trace,wet\n0,1\n1,NaN\n1,0", expected: "{wet}"},
	{name: "numbers and text", text: "wet,loss,unused,note\n1,1,NaN,y\n0,NaN,NaN,later\n1,0.3,NaN,true\n0,1,NaN,no idea", expected: "{wet} {} {wet} {}"},
}

func TestRead_PropositionColumns(t *testing.T) { runReadCases(t, propositionCases) }

var headerCases = []readCase{
	{name: "no header", text: "1,dock,0\n1,tap,1\n0,dock,0", expectedError: "the file has no header"},
	{name: "no header and no Booleans", text: "7,dock,0.5\n7,tap,2", expectedError: "the file has no header"},
	{name: "no header and only Booleans", text: "True,False\nFalse,False", expectedError: "the file has no header"},
	{name: "pandas numbers the columns", text: ",0,1\n0,1,0\n1,0,1\n2,0,0", expected: "{0} {1} {}"},
	{name: "names that are also Booleans", text: "Trial 4\nx,y\n1,0\n0,1", expected: "{x} {y}"},
	{name: "aliases", text: "Episode ID,step,label,act,rew\n4,0,a,,0\n5,0,b,,0\n5,1,c,2,1", expected: "{a} / {b} 2>{c}=1"},
	{name: "a standard name beats an alias", text: "episode_id,episode,label\n0,0,a\n1,0,b", expected: "{a} {b}"},
	{name: "two aliases", text: "episode_id,trace_id,label\n0,0,a", expectedError: "choose one with -trace-column"},
	{name: "an unknown trace column", text: "run,step,label\n0,0,a\n1,0,b", expectedError: "no column names the trace (give -trace-column)"},
	{name: "concatenated files reuse a name", text: "trace,label\nx,a\ny,a\ntrace,label\nz,a\nx,b", expectedError: `line 6: trace "x" also has rows above the repeated header on line 4`},
	{name: "concatenated files without names", text: "label,done\na,0\nlabel,done\nb,1", expectedError: "repeated header on line 3"},
	{name: "the steps continue", text: "trace,step,label\n0,0,a\ntrace,step,label\n0,1,b", expected: "{a} {b}"},
	{name: "the time continues", text: "case_id,activity,timestamp\n0,a,5\ncase_id,activity,timestamp\n0,b,6", expected: "{a} {b}"},
	{name: "the time restarts", text: "case_id,activity,timestamp\n0,a,5\ncase_id,activity,timestamp\n0,b,0", expectedError: "repeated header"},
}

func TestRead_Headers(t *testing.T) { runReadCases(t, headerCases) }

var eventLogCases = []readCase{
	{
		name:     "XES names",
		text:     "Activity,concept:name,case:concept:name,time:timestamp\nx,ship order,7,2021-05-02 08:00:00+02:00\nx,pay,8,2021-05-01 09:00:00+02:00\nx,take order,7,2021-05-01 08:00:00+02:00",
		expected: "{take_order} {ship_order} / {pay}",
	},
	{name: "other names", text: "Case ID;Activity;Timestamp\n1;log out;2021/5/2 9:00\n1;log in;2021/5/1 10:00", expected: "{log_in} {log_out}"},
	{name: "activity and timestamp without a case", text: "wet,activity,timestamp\n1,walk,2\n0,rest,1", expected: "{wet} {}"},
}

func TestRead_EventLogs(t *testing.T) { runReadCases(t, eventLogCases) }

var jsonArrayCases = []readCase{
	{name: "indented", text: "\n[\n  {\n    \"label\": [\"a\",\n \"b\"]\n  },\n  {\"label\": \"c\", \"reward\": 2, \"terminated\": true}\n]\n", expected: "{a, b} {c}=2 !"},
	{name: "an array for each trace", text: `[[{"label": "a"}, {"label": "b"}], [], [{"label": "c"}]]`, expected: "{a} {b} / {c}"},
	{name: "longer than a line may be", text: "[" + strings.Repeat(`{"label": "a", "note": "`+strings.Repeat("x", 1<<19)+`"},`, 6) + `{"label": "b"}]`, expected: "{a} {a} {a} {a} {a} {a} {b}"},
	{name: "a bad row", text: "[\n{\"label\": \"a\"},\n\n{\"label\": \"a\",\n\"reward\": \"x\"}]", expectedError: `line 4: column "reward": not a number`},
	{name: "a missing comma", text: "[{\"label\": \"a\"}\n{\"label\": \"a\"}]", expectedError: "line 2: invalid JSON"},
	{name: "a truncated file", text: `[{"label": "a"}`, expectedError: "invalid JSON: unexpected EOF"},
	{name: "no rows", text: "[]", expectedError: "the JSON array is empty"},
	{name: "a title in brackets", text: "[run 4]\nlabel,reward\na,1", expected: "{a}=1"},
}

func TestRead_JSONArray(t *testing.T) { runReadCases(t, jsonArrayCases) }

func TestRead_ReportsRoles(t *testing.T) {
	log := testkit.Must(readText(formats.Reader{}, "episode_id,wet,note,rew,terminated\n0,1,dry,1,1"))
	if actual := fmt.Sprint(log.Roles, log.Ignored); actual != "[{episode_id trace} {wet proposition} {rew reward} {terminated done}] [note]" {
		t.Errorf("got %s", actual)
	}
}

func TestRead_NotDroppableIfNoTraceRemains(t *testing.T) {
	_, err := readText(formats.Reader{}, "trace,label,reward\n0,a,x\n1,a,y")
	if badRows, ok := errors.AsType[*formats.BadRows](err); !ok || badRows.Droppable {
		t.Errorf("got %#v", err)
	}
}

// checkTimeOrder shuffles rows whose timestamps increase, and checks that reading restores their order.
func checkTimeOrder(t *testing.T, rng *rand.Rand, timestamps []string) {
	t.Helper()
	text := "when\tlabel\n"
	for _, i := range rng.Perm(len(timestamps)) {
		text += fmt.Sprintf("%s\t%04d\n", timestamps[i], i)
	}
	steps := testkit.Must(readText(formats.Reader{Columns: columns{Time: "when"}}, text)).Traces.List[0].Steps
	if len(steps) != len(timestamps) || !slices.IsSortedFunc(steps, func(a, b lrm.Step) int { return a.Label.Compare(b.Label) }) {
		t.Errorf("got %v from\n%s", lrm.Trace{Steps: steps}, text)
	}
}

func TestRead_NumericTimestampsAreExact(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, start := range []int64{1_700_000_000_999_999_990, -1_700_000_001_000_000_010, -10} {
		var nanoseconds, seconds []string
		for n := start; n < start+20; n++ {
			nanoseconds, seconds = append(nanoseconds, fmt.Sprint(n)), append(seconds, big.NewRat(n, 1e9).FloatString(9))
		}
		checkTimeOrder(t, rng, nanoseconds)
		checkTimeOrder(t, rng, seconds)
	}
	checkTimeOrder(t, rng, []string{"-1e30", "-1e20", "-1.5", "-1", "-.5", "1e-3", "0,5", "2.", "2.5e0", "1e20", "1e30"})
}

func TestRead_YearFirstTimestamps(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	layouts := []string{
		time.RFC3339Nano, "2006-01-02 15:04:05.999999999 -0700", "2006/01/02 15:04:05.000000000-0700", "2006-01-02 15:04:05.999999999-07",
		"2006.1.2 3:04:05.999999999 PM -07:00", "2006-01-02 15:04:05,000000000Z07:00", "2006-01-02 15:04:05.999999999 -0700 MST",
	}
	timestamps := []string{"1999-12-31", "2000/1/1 9:05", "2000-01-01T09:06Z", "2000-01-01 09:07:00 UTC", "2000-01-01 09:08 GMT", "2000-01-01 09:09:00", "2000-01-01 09:09:00.5"}
	for i := range 200 {
		date := time.Date(2025, 6, 30, 23, 59, 59, 999_999_900+i, time.UTC)
		zone := time.FixedZone("EET", 3600*(rng.IntN(21)-10))
		timestamps = append(timestamps, date.In(zone).Format(layouts[rng.IntN(len(layouts))]))
	}
	checkTimeOrder(t, rng, timestamps)
}
