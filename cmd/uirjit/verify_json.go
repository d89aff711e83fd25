package main

import (
	"fmt"

	"github.com/uirjit/uirjit/bench/grade"
	"github.com/uirjit/uirjit/native/verify"
)

// verdictJSON is what verify --format json prints.
type verdictJSON struct {
	OK        bool             `json:"ok"`
	Verdict   string           `json:"verdict"`
	Findings  []findingJSON    `json:"findings"`
	Run       []string         `json:"inputs_run,omitempty"`
	Skipped   []skippedJSON    `json:"inputs_skipped,omitempty"`
	Unchecked []string         `json:"not_checked,omitempty"`
	Notes     []string         `json:"notes,omitempty"`
	Diagnosis *grade.Diagnosis `json:"diagnosis,omitempty"`
	Replay    string           `json:"replay,omitempty"`
}

type findingJSON struct {
	Verdict  string        `json:"verdict"`
	Variant  string        `json:"variant,omitempty"`
	File     string        `json:"file,omitempty"`
	Line     int           `json:"line,omitempty"`
	Message  string        `json:"message"`
	Hint     string        `json:"hint,omitempty"`
	Inputs   string        `json:"inputs,omitempty"`
	Mismatch *mismatchJSON `json:"mismatch,omitempty"`
	Location *locationJSON `json:"location,omitempty"`
}

type locationJSON struct {
	Value       string `json:"value"`
	Shape       []int  `json:"shape"`
	Coordinates []int  `json:"coordinates"`
	Pattern     string `json:"pattern,omitempty"`
	Moved       string `json:"moved,omitempty"`
}

type skippedJSON struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// mismatchJSON has its values as literals, since JSON has no NaN or infinity.
type mismatchJSON struct {
	Slot     int64  `json:"slot"`
	Name     string `json:"name"`
	Index    int    `json:"index"`
	Count    int    `json:"count"`
	Got      string `json:"got"`
	Want     string `json:"want"`
	GotBits  uint32 `json:"got_bits"`
	WantBits uint32 `json:"want_bits"`
}

func describeMismatch(m *verify.Mismatch) *mismatchJSON {
	if m == nil {
		return nil
	}
	return &mismatchJSON{m.Buffer.Slot, m.Buffer.Name, m.Index, m.Count, m.Got.Literal(), m.Want.Literal(), m.Got.Bits, m.Want.Bits}
}

func newVerdictJSON(verdict verify.Verdict, run []string, skipped []verify.SkippedSet, unchecked, notes []string) verdictJSON {
	j := verdictJSON{OK: verdict == verify.Verified, Verdict: verdict.String(), Findings: []findingJSON{}, Run: run, Unchecked: unchecked, Notes: notes}
	for _, set := range skipped {
		j.Skipped = append(j.Skipped, skippedJSON{set.Name, fmt.Sprint(set.Reason)})
	}
	return j
}

func describeKernel(r *verify.CReport) verdictJSON {
	j := newVerdictJSON(r.Verdict(), r.Run, r.Skipped, r.Unchecked, r.Notes)
	for _, f := range r.Findings {
		finding := findingJSON{Verdict: f.Verdict.String(), File: f.File, Line: f.Line, Message: f.Message, Hint: f.Hint, Mismatch: describeMismatch(f.Mismatch)}
		if l := f.Location; l != nil {
			finding.Location = &locationJSON{l.Value, l.Shape, l.Coordinates, l.Pattern, l.Moved}
		}
		if f.Inputs != nil {
			finding.Inputs = f.Inputs.Name
		}
		j.Findings = append(j.Findings, finding)
	}
	return j
}

func describeAttempt(a *grade.Attempt) verdictJSON {
	if a.Refusal == nil {
		return describeKernel(a.Report)
	}
	const verdict = "the compiler failed"
	return verdictJSON{Verdict: verdict, Findings: []findingJSON{{Verdict: verdict, Message: a.Refusal.Error()}}}
}

func describePlans(r *verify.Report) verdictJSON {
	verdict := verify.Unverified
	if r.Failed() {
		verdict = verify.WrongResult
	} else if r.Verified() {
		verdict = verify.Verified
	}
	j := newVerdictJSON(verdict, r.Run, r.Skipped, r.Unchecked, r.Notes)
	for _, variant := range r.Variants {
		for _, f := range variant.Failures {
			j.Findings = append(j.Findings, findingJSON{
				Verdict: verdict.String(), Variant: variant.Name(), Message: f.String(), Inputs: f.Set, Mismatch: describeMismatch(f.Mismatch),
			})
		}
	}
	return j
}
