// Package report writes the results of package bench for people and for
// programs: as a table, JSON, CSV, Go benchmark lines, a chart or a web page.
package report

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/uirjit/uirjit/bench"
)

// A Format is one of the text forms of a report.
type Format string

// The formats that [Write] knows.
const (
	Table Format = "table"
	JSON  Format = "json" // read back by [bench.ReadReport]
	CSV   Format = "csv"
	Go    Format = "go" // a line for each sample, for benchstat
)

var writers = map[Format]func(io.Writer, *bench.Report) error{
	Table: writeTable,
	JSON:  writeJSON[*bench.Report],
	CSV:   writeCSV,
	Go:    writeGo,
}

// ParseFormat returns the format with the name.
func ParseFormat(name string) (Format, error) {
	if writers[Format(name)] == nil {
		return "", fmt.Errorf("unknown format %q: use table, json, csv or go", name)
	}
	return Format(name), nil
}

// Write writes the report in the format.
func Write(w io.Writer, r *bench.Report, format Format) error {
	if _, err := ParseFormat(string(format)); err != nil {
		return err
	}
	return writers[format](w, r)
}

func writeJSON[Report any](w io.Writer, r Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
