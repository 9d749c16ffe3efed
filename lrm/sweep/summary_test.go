package sweep

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"

	"github.com/lrm-go/rewardmachines/lrm/plots"
	"github.com/lrm-go/rewardmachines/lrm/testkit"
)

// sampleResults has finished, failed and unfinished runs, and names that need escaping.
const sampleResults = `{"format":1,"variants":[
{"group":"=g","name":"<a>","steps":20000,"optimal":10,"goal":9.5,"runs":[
 {"seed":0,"id":"","done":true,"seconds":1,"curve":[9,10]},
 {"seed":1,"id":"","done":true,"seconds":3,"curve":[0,9]},
 {"seed":2,"id":"","done":true,"seconds":8,"curve":[0,4]},
 {"seed":3,"id":"","done":false,"failure":"NaN","seconds":1,"curve":[10]},
 {"seed":4,"id":"","done":false,"seconds":1,"curve":[7]}]},
{"group":"=g","name":"b","steps":20000,"runs":[{"seed":0,"id":"","done":true,"seconds":2,"curve":[-2,5]}]},
{"group":"h","name":"b","steps":20000,"runs":[{"seed":0,"id":"","done":false,"seconds":0,"curve":[]}]}]}`

func TestSummaries_HandCalculation(t *testing.T) {
	results := testkit.Must(Read(strings.NewReader("\ufeff" + sampleResults)))
	// The failed run is padded with the group's minimum, −2, and the unfinished one is excluded: −2, 4, 9, 10.
	s := results.Summaries()[0]
	if s.Reward != (Quartiles{-2, 2.5, 6.5, 9.25}) || s.Solved != 1 || s.Failed != 1 || s.Unfinished != 1 || s.StepsTo90 != 15_000 || s.Seconds != 3 {
		t.Errorf("got %+v", s)
	}
	var file bytes.Buffer
	testkit.Must(0, results.WriteSummaries(&file))
	rows := testkit.Must(csv.NewReader(&file).ReadAll())
	if got := strings.Join(rows[2], ","); got != "'=g,b,20000,1,0,0,5,,,5,5,5,,,,,2" {
		t.Errorf("with one seed and no optimum, the row is %s", got)
	}
	testkit.Must(0, results.WriteCurves(&file))
	if rows = testkit.Must(csv.NewReader(&file).ReadAll()); len(rows) != 11 || strings.Join(rows[4], ",") != "'=g,<a>,1,20000,9" {
		t.Errorf("the curves are %v", rows)
	}
	testkit.Must(0, plots.Write(&file, results.Plot(), "svg"))
	if !strings.Contains(file.String(), "&lt;a&gt; (n = 4, 1 failed)") {
		t.Error("the legend does not report the failed run")
	}
}
