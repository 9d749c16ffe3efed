package formats

import (
	"fmt"
	"strings"
)

// A Format is a kind of file.
type Format string

// The formats of traces.
const (
	CSV       Format = "csv"
	TSV       Format = "tsv"
	JSONLines Format = "jsonl"
	Abbadingo Format = "abbadingo"
	PAutomaC  Format = "pautomac" // Abbadingo without the class
)

// The formats of machines.
const (
	JSON           Format = "json" // a Reader also reads traces from a JSON array
	RewardMachines Format = "rm"   // the text format of the reward_machines tool
	DOT            Format = "dot"
	Python         Format = "py" // a module with a Gymnasium wrapper; it cannot be read
)

// ParseFormat returns the format that has the given name or file extension.
func ParseFormat(name string) (Format, error) {
	switch format := Format(strings.ToLower(name)); format {
	case CSV, TSV, JSONLines, Abbadingo, PAutomaC, JSON, RewardMachines, DOT, Python:
		return format, nil
	case "ndjson":
		return JSONLines, nil
	case "dat":
		return Abbadingo, nil
	case "gv":
		return DOT, nil
	}
	return "", fmt.Errorf("unknown format %q: traces are csv, tsv, jsonl, abbadingo (dat) or pautomac, and machines json, rm, dot or py", name)
}

// FormatOf returns the format that the extension of path selects.
func FormatOf(path string) (Format, error) {
	format, err := ParseFormat(getExtension(path))
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return format, nil
}

// IsMachineFormat reports whether the format is one of machines, and not of traces.
func (f Format) IsMachineFormat() bool {
	return f == JSON || f == RewardMachines || f == DOT || f == Python
}
