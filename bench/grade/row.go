package grade

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/uirjit/uirjit/bench/grade/internal/adjust"
	"github.com/uirjit/uirjit/bench/grade/internal/roster"
	"github.com/uirjit/uirjit/bench/grade/internal/text"
)

// A row is one grade: a record, with what the teacher has said of its student. Every output is made of rows.
type row struct {
	Standing
	record     *record // with the scores of its tests overridden; empty for a student who sent nothing
	graded     float64 // the score before any adjustment
	adjustment adjust.Adjustment
	candidates []*roster.Student // whose it may be
	alias      string
}

// newRow finds out whose a record is. The row has no total until it is adjusted.
func (o *office) newRow(submission string, r *record) *row {
	w := &row{Standing: Standing{Submission: submission}, record: r.rejudged(), alias: o.alias(submission)}
	if o.roster != nil {
		w.candidates = o.roster.Find(submission, r.Sender.ID, r.Sender.Email, r.Sender.Name)
	}
	return w
}

func (o *office) absentRow(student *roster.Student) *row {
	return o.adjusted(&row{record: &record{}, candidates: []*roster.Student{student}})
}

// student is empty unless the roster shows who it is.
func (w *row) student() roster.Student {
	if len(w.candidates) != 1 {
		return roster.Student{}
	}
	return *w.candidates[0]
}

func (o *office) adjusted(w *row) *row {
	s := w.student()
	w.Student, w.graded = s.Label(), Sum(w.record.results()).Score
	w.adjustment = o.adjustments.For(w.record.Sender.Late, append([]string{w.Submission}, slices.DeleteFunc(namesOf(s), o.isShared)...)...)
	for i := range w.record.Tests {
		e := &w.record.Tests[i]
		score, overridden := w.adjustment.Tests[e.Test]
		if overridden {
			e.Score = score
		}
		if e.Speed != nil && (overridden || w.adjustment.Score != nil) {
			e.Speed.Provisional = false
		}
	}
	w.Total = Sum(w.record.results())
	if w.adjustment.Score != nil {
		w.Score = *w.adjustment.Score
	} else if w.adjustment.Penalty != nil {
		w.Score = round(w.Score * (1 - *w.adjustment.Penalty/100))
	}
	if w.Remark = w.status(); w.Remark == final {
		w.Remark = ""
	}
	if w.Score != w.graded {
		w.Remark = strings.TrimPrefix(w.Remark+", adjusted from "+decimal(w.graded), ", ")
	}
	return w
}

const final = "final"

// status is the same word in every output.
func (w *row) status() string {
	switch {
	case w.Submission == "":
		return "not submitted"
	case w.NeverStarted:
		return "never started"
	case w.Provisional > 0:
		return "provisional"
	case w.Failed > 0 && !slices.ContainsFunc(w.record.Tests, entry.right):
		return "all wrong"
	}
	return final
}

// name is what a person is shown.
func (w *row) name() string { return text.Line(cmp.Or(w.Student, w.Submission)) }

// note tells the student what the staff have changed, and why.
func (w *row) note() string {
	var sentences []string
	switch a := w.adjustment; {
	case a.Score != nil:
		sentences = append(sentences, "The staff have set the total to "+decimal(*a.Score)+".")
	case a.Penalty != nil && *a.Penalty > 0:
		sentences = append(sentences, fmt.Sprintf("A penalty of %g%% is taken off the total.", *a.Penalty))
	}
	if overridden := len(w.adjustment.Tests) - len(w.unknownTests()); overridden > 0 {
		sentences = append(sentences, "The staff have set the score of "+english.Plural(overridden, "test", "")+".")
	}
	return text.Line(strings.Join(strings.Fields(strings.Join(append(sentences, w.adjustment.Note), " ")), " "))
}

// unknownTests lists the overrides that match no test of the record.
func (w *row) unknownTests() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w.adjustment.Tests)), func(test string) bool {
		return slices.ContainsFunc(w.record.Tests, func(e entry) bool { return e.Test == test })
	})
}

// visible sums only the tests that students see, for a leaderboard.
func (w *row) visible() Total {
	return Sum(slices.DeleteFunc(w.record.results(), func(r Result) bool { return r.Hidden }))
}
