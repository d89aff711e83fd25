package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/uirjit/uirjit/bench"
)

// Tuning writes, for people, what the search of a program changed and by how much.
func Tuning(w io.Writer, program string, t *bench.Tuning) error {
	var text strings.Builder
	tried := english.Plural(t.Tried, "candidate", "") + " tried"
	if t.Exhausted {
		tried += ", and no others left"
	}
	if t.Changes == "" {
		fmt.Fprintf(&text, "%s: the default stays, at %s (%s)\n", program, duration(t.Default), tried)
	} else {
		fmt.Fprintf(&text, "%s: %s as fast, between %s and %s: from %s to %s (%s)\n\n%s\n\n%s\n", program, times(t.Speedup),
			times(t.SpeedupLow), times(t.SpeedupHigh), duration(t.Default), duration(t.Best), tried, strings.Join(t.Moves, "\n"), t.Changes)
	}
	for _, note := range t.Notes {
		fmt.Fprintln(&text, "note:", note)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
