package cell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/sweep"
)

// Sweep runs s on all cores with live progress, caches its runs, and prints which of them failed.
func Sweep(s sweep.Sweep) *sweep.Results {
	s.Variants = slices.Clone(s.Variants)
	for i, variant := range s.Variants {
		s.Variants[i].Config = limitSteps(variant.Config, lrm.RewardWindow)
	}
	displayID := gonbui.UniqueId()
	s.Progress = func(p sweep.Progress) { display(displayID, mimeBundle{protocol.MIMETextPlain: p.String()}) }
	results, err := s.Run(Context(), Store(), sweep.Cores(0))
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted, and the runs are saved: execute the cell again to resume")
	}
	Check(err)
	if err := results.Err(); err != nil {
		fmt.Println(err)
	}
	return results
}

// Results reads the results of a sweep from a file that "lrm sweep -json" wrote.
func Results(path string) *sweep.Results {
	file := Must(os.Open(path))
	defer file.Close()
	results, err := sweep.Read(file)
	if err != nil {
		Check(fmt.Errorf("%s: %w", path, err))
	}
	return results
}

// Summarise displays a table with a row for each variant of a sweep.
func Summarise(results *sweep.Results) {
	rows := results.Table()
	newTextTable(rows[0], rows[1:]).Show()
}
