package formats_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

func readText(r formats.Reader, text string) (*formats.Log, error) {
	return r.Read(context.Background(), strings.NewReader(text), "log")
}

// describeTraces formats each step as action>label=reward@position. After the steps, ! marks a
// terminal state, and # a class other than 1.
func describeTraces(traces *lrm.Traces) string {
	var all []string
	for _, trace := range traces.List {
		var words []string
		for t, step := range trace.Steps {
			word := step.Label.String()
			if step.Action != lrm.NoAction && traces.Actions != nil {
				word = traces.Actions[step.Action] + ">" + word
			} else if step.Action != lrm.NoAction {
				word = fmt.Sprint(step.Action, ">", word)
			}
			if step.Reward != 0 {
				word += fmt.Sprint("=", step.Reward)
			}
			if trace.Positions != nil {
				word += fmt.Sprint("@", trace.Positions[t].X+0, ",", trace.Positions[t].Y+0) // -0 + 0 is 0
			}
			words = append(words, word)
		}
		if trace.Terminal {
			words = append(words, "!")
		}
		if trace.Class != "" && trace.Class != "1" {
			words = append(words, "#"+trace.Class)
		}
		all = append(all, strings.Join(words, " "))
	}
	return strings.Join(all, " / ")
}

func gzipText(text string) string {
	var data bytes.Buffer
	compressor := testkit.Must(gzip.NewWriterLevel(&data, gzip.BestCompression))
	testkit.Must(io.WriteString(compressor, text))
	testkit.Must(0, compressor.Close())
	return data.String()
}

func mapLines(text string, transform func(line string) string) (result string) {
	for line := range strings.Lines(text) {
		result += transform(strings.TrimSuffix(line, "\n")) + "\n"
	}
	return result
}

func TestRead_SavedVariants(t *testing.T) {
	const expected = "{shed} walk>{tap} walk>{shed} pour>{bed, wet}=2.5 ! / " +
		"{shed} pour>{bed} wait>{bed} walk>{shed} walk>{tap}=-0.5 walk>{shed} pour>{bed, wet}=2.5 ! / " +
		"{shed} walk>{} walk>{shed} pour>{bed}"
	clean := string(testkit.Must(os.ReadFile("../../testdata/greenhouse.csv")))
	header, body, _ := strings.Cut(clean, "\n")
	for name, text := range map[string]string{
		"clean":             clean,
		"gzip":              gzipText(clean),
		"BOM and CRLF":      "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR CR LF":          mapLines(clean, func(line string) string { return `"` + strings.ReplaceAll(line, ",", `","`) + "\"\r\r" }),
		"concatenated BOMs": "\ufeff" + strings.Replace(clean, "\n2,,", "\n\ufeff"+header+"\n2,,", 1),
		"Macintosh":         strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":            testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"no last newline":   strings.TrimSpace(clean),
		"semicolons":        "sep=;\n" + strings.NewReplacer(",", ";", ".", ",").Replace(clean),
		"tabs":              strings.NewReplacer(",", "\t", ".", ",").Replace(clean),
		"spaces":            strings.ReplaceAll(clean, ",", " , "),
		"header's case":     " EPISODE,Action , Events,REWARD,Done\n" + body,
		"title":             "Watering, \"day\" 2\nEvent,spring trial\n,,,,\n\n" + clean,
		"blank rows":        strings.ReplaceAll(clean, "\n1,,", "\n\n,,,,\n \n1,,") + "\n\n",
		"joined files":      strings.Replace(clean, "\n2,,", "\n"+header+"\n2,,", 1),
		"Boolean words":     strings.NewReplacer(",0\n", ",FALSE\n", ",1\n", ",Wahr\n").Replace(clean),
		"word order":        strings.ReplaceAll(clean, "bed wet", " wet  bed"),
		"quotes":            mapLines(clean, func(line string) string { return `"` + strings.ReplaceAll(line, ",", `", "`) + `"` }),
		"notes":             mapLines(clean, func(line string) string { return `"a,` + "\n" + `b",5" pipe,` + line + ",," }),
		"columns reversed": mapLines(clean, func(line string) string {
			fields := strings.Split(line, ",")
			slices.Reverse(fields)
			return strings.Join(fields, ",")
		}),
		"no trace column": mapLines(clean, func(line string) string { return line[strings.Index(line, ",")+1:] }),
	} {
		log, err := formats.Reader{}.Read(t.Context(), iotest.OneByteReader(strings.NewReader(text)), name)
		if err != nil {
			t.Error(err)
		} else if actual := describeTraces(log.Traces); actual != expected {
			t.Errorf("%s: got %s", name, actual)
		}
	}
}

type columns = formats.Columns

// A readCase is a file, with its traces as describeTraces formats them, or with a part of its error.
type readCase struct {
	name                          string
	reader                        formats.Reader
	text, expected, expectedError string
}

func runReadCases(t *testing.T, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		log, err := readText(c.reader, c.text)
		if err != nil {
			if c.expectedError == "" || !strings.Contains(err.Error(), c.expectedError) {
				t.Errorf("%s: got the error %q, expected %s", c.name, err, c.expected+c.expectedError)
			}
		} else if actual := describeTraces(log.Traces); actual != c.expected || c.expectedError != "" {
			t.Errorf("%s: got %s, expected %s", c.name, actual, c.expected+c.expectedError)
		}
	}
}

var tableCases = []readCase{
	{name: "labels are text", text: "label\n007\n7\n\"\"\n\nA\na\n钥匙", expected: "{007} {7} {} {A} {a} {钥匙}"},
	{name: "a label that names a role", text: "label,note\ndone,x\nevent,x", expected: "{done} {event}"},
	{name: "rows in any order", text: "trace,step,label,done\nb,10,z,1\na,2,y,0\nb,9,x,0\na,1,w,0", expected: "{x} {z} ! / {w} {y}"},
	{name: "a late row", text: "step,label\n1,b\n2,c\n3,e\n0,a\n2.5,d", expected: "{a} {b} {c} {d} {e}"},
	{name: "numbered actions", text: "action,label\n,a\n3,b\n0,c", expected: "{a} 3>{b} 0>{c}"},
	{name: "Boolean columns", text: ",episode,x,y,door open,count,note\n0,1,1,0,no,1,\n1,1,0,1,yes,2,hi", expected: "{x} {door_open, y}"},
	{name: "only Boolean columns", text: "Trial 4\na;b\nTrue;False\nFalse;False", expected: "{a} {}"},
	{name: "named Boolean columns", reader: formats.Reader{Columns: columns{Propositions: []string{"B", "done"}}}, text: "a,b,done,label\n1,1,1,x\n1,0,0,x", expected: "{b, done} {}"},
	{name: "positions", text: "label,Y,X\na,1.5,-2", expected: "{a}@-2,1.5"},
	{name: "x and y that are no positions", text: "label,x,y\na,1,2\nb,high,2", expected: "{a} {b}"},
	{
		name:     "named roles",
		reader:   formats.Reader{Columns: columns{Trace: "who", Label: "what", Time: "when", X: "lon", Y: "lat", Reward: formats.None}},
		text:     "when,who,what,lat,lon,reward,label\n2024-03-01T10:00:00.5+02:00,r,b,1,2,much,x\n2024-03-01 09:00:00,r,c,3,4,,x\n2024-03-01T08:00:00.25Z,r,a,5,6,,x",
		expected: "{a}@6,5 {b}@2,1 {c}@4,3",
	},
	{name: "a time's layout", reader: formats.Reader{Columns: columns{Time: "t"}, TimeLayout: "02/01/2006"}, text: "t,label\n01/02/2024,b\n02/01/2024,a\n01/02/2024,c", expected: "{a} {b} {c}"},
	{name: "actions follow", reader: formats.Reader{ActionsFollow: true}, text: "trace,label,action,reward\n0,a,go,1\n0,b,stop,0\n1,a,go,0\n1,b,stop,5", expected: "{a} go>{b}=1 stop>{b, trace_end} / {a} go>{b} stop>{b, trace_end}=5"},
	{name: "decimal commas", reader: formats.Reader{DecimalComma: true}, text: "label\treward\na\t1,234", expected: "{a}=1.234"},
	{name: "an encoding", reader: formats.Reader{Encoding: "windows-1252"}, text: "label\ncaf\xe9", expected: "{café}"},
	{
		name:     "JSON Lines",
		text:     `{"episode": 1, "label": "b a", "info": {"x": [1]}}` + "\r\n\n" + `{"label": ["caf\u00e9", 7], "episode": "1", "reward": 1e1, "action": 2, "done": true}` + "\n" + `{"episode": 2, "label": null}`,
		expected: "{a, b} 2>{7, café}=10 ! / {}",
	},
	{name: "JSON Boolean keys", reader: formats.Reader{Columns: columns{Reward: "r"}}, text: `{"a": true}` + "\n" + `{"b": true, "r": 2}`, expected: "{a} {b}=2"},
}

func TestRead_Tables(t *testing.T) { runReadCases(t, tableCases) }

func TestRead_Errors(t *testing.T) {
	for _, c := range []struct {
		columns        columns
		text, expected string
	}{
		{text: " \n", expected: "log: the file is empty"},
		{text: "trace,wet\n", expected: "log: the file has a header but no traces"},
		{text: "label\n", expected: "log: the file has a header but no traces"},
		{text: "trace,a\n0,1.5", expected: `log: no labels: the columns are "trace", "a", and the table needs one called label`},
		{text: "id,kind\n5,event\n6,other", expected: `the columns are "id", "kind"`},
		{text: "label,event\na,b", expected: `log: line 1: both "label" and "event" could be the label column`},
		{columns: columns{Label: "what"}, text: "trace,label\n0,a", expected: `no label column "what": the columns are "trace", "label"`},
		{text: "Title\n\nlabel,Reward\n\"a\n\nb\",0\nc,much", expected: `log: line 7: column "Reward": not a number: "much"`},
		{text: "label,reward\na,NaN", expected: `line 2: column "reward": not a number`},
		{text: "label\treward\na\t1,234", expected: `line 2: column "reward": the comma may mark thousands`},
		{text: "label,reward\na,0,5", expected: `line 2: more fields than the header has: "a,0,5"`},
		{text: "label,reward\na,1\nb", expected: "line 3: fewer fields"},
		{text: "trace,label\n0,a\n0,\"b\n0,c\n", expected: "line 3: unterminated quote"},
		{text: "trace,label\n0,\"a\"b\n,c\n", expected: `line 3: column "trace": no value`},
		{text: "label\ncaf\xe9", expected: `line 2: column "label": not UTF-8`},
		{text: "label,done\na,maybe", expected: `line 2: column "done": not true or false: "maybe"`},
		{text: "a,b\nTrue,False\nTure,True", expected: `line 3: column "a": not true or false`},
		{text: "trace,label,done\n0,a,1\n0,b,0", expected: "line 2: the row is done or truncated, but its trace continues"},
		{text: "step,label\n0,a\n1,b\n0,c", expected: "line 4: an earlier row of the trace has the same step"},
		{columns: columns{Time: "t"}, text: "t,label\n01/02/2024,a", expected: `line 2: column "t": not a number or a year-first time`},
		{columns: columns{X: "x", Y: "y"}, text: "label,x,y\na,1,", expected: `line 2: column "y": no value`},
		{text: `{"label": "a"}` + "\n" + `{"label": "a"`, expected: "line 2: not one JSON object"},
		{text: `{"label": "a"}` + "\n" + `{"lable": "a"}`, expected: `line 2: "label" must be a string or a list`},
		{text: `{"label": {"a": true}}`, expected: `line 1: "label" must be`},
		{text: `{"label": "a"}` + "\n" + `{"label": "a", "trace": 1}`, expected: `line 2: the key "trace" would give the trace`},
		{columns: columns{Reward: "r"}, text: `{"label": "a"}`, expected: `no object has the key "r"`},
		{text: "2 1\n1 1 a\n1 3 a a", expected: "line 3: the stated length"},
		{text: "3 1\n1 1 a", expected: "line 1: the header declares 3 traces, but the file has 1"},
		{text: gzipText("label\na\nb\n")[:20], expected: "log: the file is truncated"},
		{text: "PK\x03\x04…", expected: "export or extract it as CSV"},
	} {
		if _, err := readText(formats.Reader{Columns: c.columns}, c.text); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%q: got %v, expected %s", c.text, err, c.expected)
		}
	}
}

func TestRead_DropBad(t *testing.T) {
	text := "trace,label,reward,note\nx,a,0,\ny,a,0,\nz,b\nx,b,?,\n" + strings.Repeat("x,c,!,\n", 6) + "y,b,1,\n"
	const expected = `log: line 4: fewer fields than the header has: "z,b"` + "\n" +
		`log: line 5: column "reward": not a number: "?"; also line 6: "!"; also line 7: "!"; also line 8: "!"; also line 9: "!"; and 2 more`
	_, err := readText(formats.Reader{}, text)
	if _, ok := errors.AsType[*formats.BadRows](err); !ok || err.Error() != expected {
		t.Errorf("got %v", err)
	}
	log := testkit.Must(readText(formats.Reader{DropBad: true}, text))
	if describeTraces(log.Traces) != "{a} {b}=1" || log.Dropped.Error() != expected || !slices.Equal(log.Dropped.Traces, []string{"x", "z"}) || !slices.Equal(log.Ignored, []string{"note"}) {
		t.Errorf("kept %s, dropped %v, ignored %v", describeTraces(log.Traces), log.Dropped.Summary(), log.Ignored)
	}
	if _, err := readText(formats.Reader{DropBad: true}, text+",c,0,\n"); err == nil {
		t.Error("a row of no known trace was dropped, and so left a gap in some trace")
	}
}

// endlessReader yields pending, and then numbered copies of chunk. It fails after maxBytes.
type endlessReader struct {
	pending, chunk                  string
	chunkCount, byteCount, maxBytes int
}

func (e *endlessReader) Read(p []byte) (int, error) {
	if e.byteCount > e.maxBytes {
		return 0, errors.New("read too far")
	}
	if e.pending == "" {
		e.pending = strings.ReplaceAll(e.chunk, "NUMBER", fmt.Sprint(e.chunkCount))
		e.chunkCount++
	}
	n := copy(p, e.pending)
	e.pending, e.byteCount = e.pending[n:], e.byteCount+n
	return n, nil
}

func TestRead_Limits(t *testing.T) {
	long := strings.Repeat("a", 4000)
	for _, c := range []struct {
		start, chunk, expected string
		maxBytes               int
	}{
		{"label\na\n", long, "line 3: past the limit of 1048576 bytes in a line", 2 << 20},
		{"label\na\n\"", long + "\n", "line 3: past the limit of 1048576 bytes in a row", 2 << 20},
		{`{"label": "`, long, "line 1: past the limit of 1048576 bytes in a line", 2 << 20},
		{`[{"label": "a"},` + "\n" + `{"label": "`, long, "past the limit of 1048576 bytes in an object", 5 << 20},
		{"1 1\n1 1 ", long, "line 2: past the limit of 67108864 bytes in a line", 65 << 20},
		{"label\n", "aNUMBER\n", `line 65538: column "label": past the limit of 65536 distinct labels`, 1 << 20},
		{"label\n", long + long + "\n", "past the limit of 4096 bytes in a label", 1 << 20},
		{"", `{"label": "a", "kNUMBER": 0}` + "\n", "past the limit of 16384 columns", 1 << 20},
		{gzipText("label\n"), gzipText(strings.Repeat(" ", 999_999) + "\n"), "past the limit of 700 times the compressed size", 1 << 20},
		{gzipText("label\n"), gzipText(strings.Repeat("a\nb\nc\nd\ne\n", 100_000)), "past the limit of 10 steps per compressed byte", 1 << 20},
	} {
		in := &endlessReader{pending: c.start, chunk: c.chunk, maxBytes: c.maxBytes}
		_, err := formats.Reader{}.Read(t.Context(), in, "log")
		if err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%.20q: got %.200v after %d bytes, expected %s", c.start, err, in.byteCount, c.expected)
		}
	}
}

func TestRead_Cancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (formats.Reader{}).Read(ctx, &endlessReader{pending: "label\n", chunk: "a\n", maxBytes: 1 << 20}, "log"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// Any traces that are read survive a round trip through every format.
func FuzzReadTraces(f *testing.F) {
	for _, c := range slices.Concat(tableCases, episodeEndCases, actionOrderCases, labelCases, propositionCases, headerCases, eventLogCases, jsonArrayCases, abbadingoCases) {
		if len(c.text) < 1000 {
			f.Add(c.text, c.reader.ActionsFollow, c.reader.ClassRewards, c.reader.Columns.Time == "when")
		}
	}
	f.Fuzz(func(t *testing.T, text string, follow, classRewards, withTime bool) {
		_, _ = readText(formats.Reader{}, text) // without an action order, it must not panic
		reader := formats.Reader{ActionsFollow: follow, ActionsLead: !follow, ClassRewards: classRewards, DropBad: true}
		if withTime {
			reader.Columns.Time = "when"
		}
		if log, err := readText(reader, text); err == nil {
			checkRoundTrips(t, log.Traces)
		}
	})
}
