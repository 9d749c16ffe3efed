package sweep

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lrm-go/rewardmachines/lrm"
	"github.com/lrm-go/rewardmachines/lrm/validate"
)

// FormatVersion is the version of the results that this release writes.
const FormatVersion = 1

// storedResults is the JSON of [Results], which users keep. Fields may be added
// to the stored types, but never renamed, reinterpreted or removed.
type storedResults struct {
	Format   int             `json:"format"`
	Variants []storedOutcome `json:"variants"`
}

type storedOutcome struct {
	Group   string      `json:"group"`
	Name    string      `json:"name"`
	Steps   int         `json:"steps"`
	Optimal float64     `json:"optimal,omitzero"`
	Goal    *float64    `json:"goal,omitzero"`
	Runs    []storedRun `json:"runs"`
}

type storedRun struct {
	Seed    uint64    `json:"seed"`
	ID      string    `json:"id"`
	Done    bool      `json:"done"`
	Failure string    `json:"failure,omitzero"`
	Seconds float64   `json:"seconds"`
	Curve   []float64 `json:"curve"`
}

func encodeResults(r Results) storedResults {
	stored := storedResults{Format: FormatVersion}
	for _, v := range r.Variants {
		outcome := storedOutcome{Group: v.Group, Name: v.Name, Steps: v.Steps, Optimal: v.Optimal, Goal: v.Goal}
		for _, run := range v.Runs {
			outcome.Runs = append(outcome.Runs, storedRun(run))
		}
		stored.Variants = append(stored.Variants, outcome)
	}
	return stored
}

func (s storedResults) decode() Results {
	r := Results{Format: s.Format}
	for _, v := range s.Variants {
		outcome := Outcome{Group: v.Group, Name: v.Name, Steps: v.Steps, Optimal: v.Optimal, Goal: v.Goal}
		for _, run := range v.Runs {
			outcome.Runs = append(outcome.Runs, Run(run))
		}
		r.Variants = append(r.Variants, outcome)
	}
	return r
}

// MarshalJSON returns the results in their stored format.
func (r Results) MarshalJSON() ([]byte, error) { return json.Marshal(encodeResults(r)) }

// UnmarshalJSON is [Read] for package json.
func (r *Results) UnmarshalJSON(data []byte) error {
	results, err := Read(bytes.NewReader(data))
	if err == nil {
		*r = *results
	}
	return err
}

// Write writes the results as one line of JSON, which [Read] reads.
func (r *Results) Write(w io.Writer) error {
	data, err := r.MarshalJSON()
	if err == nil {
		_, err = w.Write(append(data, '\n'))
	}
	return err
}

// Read reads what [Results.Write] wrote, in this release or an earlier one.
func Read(r io.Reader) (*Results, error) {
	var stored storedResults
	switch err := json.UnmarshalRead(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), &stored); {
	case stored.Format > FormatVersion:
		return nil, fmt.Errorf("the results have format %d, and this release reads up to %d: upgrade to open them", stored.Format, FormatVersion)
	case err != nil:
		return nil, fmt.Errorf("these are not a sweep's results: %w", err)
	case stored.Format < 1:
		return nil, errors.New("these are not a sweep's results: they have no format field")
	}
	results := stored.decode()
	if err := results.validateCurves(); err != nil {
		return nil, err
	}
	return &results, nil
}

// validateCurves returns an error if the length of a curve contradicts its variant's Steps.
func (r *Results) validateCurves() error {
	for _, v := range r.Variants {
		if err := validate.InRange("steps", v.Steps, lrm.RewardWindow, maxSteps); err != nil {
			return fmt.Errorf("%s: %w", formatTitle(v.Group, v.Name), err)
		}
		for _, run := range v.Runs {
			if expected := v.pointCount(); len(run.Curve) > expected || run.Done && len(run.Curve) < expected {
				return fmt.Errorf("%s, seed %d: the curve has %d points, not %d", formatTitle(v.Group, v.Name), run.Seed, len(run.Curve), expected)
			}
		}
	}
	return nil
}
