package formats_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/lrm-go/rewardmachines/envs"
	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/formats"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// BenchmarkRead times each shape of file beside a bare encoding/csv loop that discards every record.
func BenchmarkRead(b *testing.B) {
	traces := lrm.Collect(envs.Keys, 200_000, 1)
	withPositions := encodeTraces(traces, formats.CSV)
	for i := range traces.List {
		traces.List[i].Positions = nil
	}
	plain := encodeTraces(traces, formats.CSV)
	var interleaved, booleans strings.Builder
	interleaved.WriteString("trace,step,label,reward\n")
	booleans.WriteString("trace,north,south,east,carrying,reward\n")
	for t := range 5001 {
		for i, trace := range traces.List {
			if t < len(trace.Steps) {
				fmt.Fprintf(&interleaved, "%d,%d,%s,%g\n", i, t, trace.Steps[t].Label.Text(), trace.Steps[t].Reward)
			}
		}
	}
	for i, trace := range traces.List {
		for _, s := range trace.Steps {
			fmt.Fprintf(&booleans, "%d,%t,%t,%t,%t,%g\n", i, s.Label.Has("north"), s.Label.Has("south"), s.Label.Has("east"), s.Label.Has("carrying"), s.Reward)
		}
	}
	var timestamps strings.Builder
	timestamps.WriteString("case_id,activity,timestamp\n")
	for i, trace := range traces.List {
		for t, step := range trace.Steps {
			fmt.Fprintf(&timestamps, "%d,%s,%s\n", i, step.Label.Text(), time.Unix(int64(1e9+t), 0).UTC().Format("2006-01-02 15:04:05-07:00"))
		}
	}
	quoted := `"` + strings.NewReplacer(",", `","`, "\n", "\"\n\"").Replace(strings.TrimSpace(plain)) + `"`
	for _, file := range [][2]string{
		{"plain", plain}, {"positions", withPositions}, {"quoted", quoted}, {"interleaved", interleaved.String()}, {"booleans", booleans.String()},
		{"timestamps", timestamps.String()},
	} {
		b.Run(file[0]+"/ours", func(b *testing.B) {
			for b.Loop() {
				testkit.Must(readText(formats.Reader{}, file[1]))
			}
		})
		b.Run(file[0]+"/bare", func(b *testing.B) {
			for b.Loop() {
				records := csv.NewReader(strings.NewReader(file[1]))
				records.ReuseRecord = true
				for err := error(nil); !errors.Is(err, io.EOF); {
					_, err = records.Read()
				}
			}
		})
	}
	for _, format := range []formats.Format{formats.JSONLines, formats.Abbadingo} {
		text := encodeTraces(traces, format)
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				testkit.Must(readText(formats.Reader{}, text))
			}
		})
	}
}
