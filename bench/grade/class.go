package grade

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/bench/grade/internal/suite"
	"github.com/uirjit/uirjit/bench/grade/internal/text"
	"github.com/uirjit/uirjit/compiler"
)

// ClassOptions adjust [Class].
type ClassOptions struct {
	Options
	// Version is uirjit's version, for the records.
	Version string
	// Report, if not nil, is called at the start, after each test and after each submission, never twice at once.
	Report func(Progress)
}

// Progress says how far [Class] has come.
type Progress struct {
	// Done of Due tests have been run, over all submissions. Kept more had a result that still holds.
	Done, Due, Kept int
	// Left estimates the time to the end. It is 0 until a test is done.
	Left time.Duration
	// Submission is the name of the one being graded, safe to print, and empty at the start.
	Submission string
	// Finished is its total once it is graded, and until then nil.
	Finished *Total
}

// Class grades submissions into the folder out, one after another, and then calls [Gather] on it. A submission is an
// executable, or a folder with an executable "compile" or with ready NAME.c kernels, which an executable "build" may
// make first.
//
// Every result is saved when it is known, and a later call redoes only those whose submission, test or settings have
// changed. A submission that is broken in any way scores 0 and causes no error.
func Class(ctx context.Context, s *Suite, submissions []string, out string, options ClassOptions) (*Standings, error) {
	intake, err := submission.Collect(ctx, submissions, append([]string{out}, s.paths...))
	if err != nil {
		return nil, errors.New(text.Line(err.Error()))
	}
	defer intake.Close()
	var students []*student
	for _, found := range intake.Submissions {
		if found.Name == gradesFile {
			return nil, fmt.Errorf("%q would take the place of the grades: rename it", found.Path)
		}
		students = append(students, &student{Submission: found})
	}
	j, err := newJudge(ctx, s, options.Options, true)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return nil, err
	}
	c := class{judge: j, suite: s, out: out, options: options, identity: identity{s.name(), suite.Hash(s.loaded.Cases)}}
	c.conditions.Uirjit, c.warnings = options.Version, intake.Notes
	if c.policy, err = newPolicy(s, options.Options, append([]string{out}, submissions...)...); err != nil {
		return nil, err
	}
	if err := c.survey(ctx, students); err != nil {
		return nil, err
	}
	c.started = time.Now()
	c.report()
	for i, student := range students {
		c.last = i == len(students)-1
		if err := c.grade(ctx, student); err != nil {
			return nil, err
		}
	}
	if len(c.noisy) > 0 {
		c.warnings = append(c.warnings, fmt.Sprintf("the machine was too busy to time these well, so delete their results "+
			"and grade them again when it is idle: %s", strings.Join(c.noisy, ", ")))
	}
	standings, err := Gather(out)
	if err == nil {
		standings.Warnings = append(c.warnings, standings.Warnings...)
	}
	return standings, err
}

type class struct {
	*judge
	suite    *Suite
	identity identity // the suite's
	out      string
	options  ClassOptions
	policy   submission.Policy
	progress Progress
	started  time.Time
	warnings []string
	noisy    []string // the submissions of this run whose speed on some test is badly known
}

type student struct {
	submission.Submission
	hash    string
	edition compiler.Edition // in which it gets the tests; 0 until that is known
}

// survey hashes the submissions and counts the work, so that progress has a total.
func (c *class) survey(ctx context.Context, students []*student) error {
	otherSuite := 0
	for _, s := range students {
		if err := ctx.Err(); err != nil {
			return err
		}
		if dir, err := submission.Resolve(filepath.Join(c.out, s.Name)); err == nil && dir == s.Real {
			return fmt.Errorf("the results of %q would be written into it: choose another output folder", s.Path)
		}
		s.hash = s.Hash(c.policy.Private)
		old, err := c.previous(s)
		if err != nil {
			return err
		}
		if len(old.Tests) > 0 && old.Suite.SHA256 != c.identity.SHA256 {
			otherSuite++
		}
		if err := c.recallEdition(ctx, s, old); err != nil {
			return err
		}
		kept, due := c.resume(s, old)
		c.progress.Kept, c.progress.Due = c.progress.Kept+len(kept.Tests), c.progress.Due+len(due)
	}
	if otherSuite > 0 {
		c.warnings = append(c.warnings, fmt.Sprintf("the suite or rubric of %d of the records differed from this one: "+
			"their changed tests were run again, and the rest scored again", otherSuite))
	}
	return nil
}

// recallEdition settles the student's edition if that decides which stored results hold. A right answer in the record
// saves building the submission to ask it.
func (c *class) recallEdition(ctx context.Context, s *student, old *record) error {
	if s.edition = c.edition; s.edition != 0 || !s.made(old) || len(old.Tests) == 0 {
		return nil
	}
	if s.edition = old.provenEdition(); s.edition != 0 {
		return nil
	}
	candidate, err := c.open(ctx, s)
	if err == nil {
		candidate.Close()
	}
	return err
}

// open builds a submission, and finds out its edition unless that is known.
func (c *class) open(ctx context.Context, s *student) (examinee, error) {
	opened, err := s.Open(ctx, c.policy)
	if err != nil || s.edition != 0 {
		return examinee{opened, s.edition}, err
	}
	candidate, err := c.admit(ctx, s.Name, opened)
	if err != nil {
		opened.Close()
	}
	s.edition = candidate.edition
	return candidate, err
}

// made reports whether a record is of the submission as it is now.
func (s *student) made(r *record) bool { return s.hash != "" && s.hash == r.Submission.SHA256 }

// previous gives the student's stored record, or an empty one.
func (c *class) previous(s *student) (*record, error) {
	old, err := readRecord(filepath.Join(c.out, s.Name))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errDamaged) {
		return &record{}, nil
	}
	return old, err
}

// resume starts a record with those of the old results that still hold, and lists the tests that are left.
func (c *class) resume(s *student, old *record) (r *record, due []*test) {
	r = &record{Version: recordVersion, Submission: identity{s.Name, s.hash}, Suite: c.identity}
	known := map[string]entry{}
	if s.made(old) {
		for _, e := range old.Tests {
			known[e.Test] = e
		}
	}
	for _, t := range c.tests {
		if e, ok := known[t.Name]; ok && old.Runs[e.Run].edition() == s.edition && c.holds(t, e, old.Runs[e.Run]) {
			r.add(t, t.score(e.Result), old.Runs[e.Run])
		} else {
			due = append(due, t)
		}
	}
	return r, due
}

// holds reports whether running the test again would tell nothing new. Weights and targets only change the sum.
func (c *class) holds(t *test, e entry, then run) bool {
	now := c.conditions
	switch {
	case e.SHA256 != t.SHA256, e.Timed != t.timed(), then.Threads != now.Threads:
		return false
	case (e.Status == Skipped) != (t.skip != nil), t.threadedSpeed && then.AllCPUs != now.AllCPUs:
		return false
	case c.options.Seed != 0 && then.Seed != now.Seed:
		return false
	case e.Timed && then.Baseline != now.Baseline:
		return false
	case e.Status == Failed && e.Speed == nil && (!slices.Equal(then.AllowRead, now.AllowRead) || then.BuildSeconds < now.BuildSeconds):
		return false
	}
	// Sampling went on until the old goal was decided, which says nothing about a new one.
	return e.Speed == nil || e.Speed.Goal == t.goal() || !t.score(e.Result).Speed.Undecided
}

func (c *class) grade(ctx context.Context, s *student) error {
	dir := filepath.Join(c.out, s.Name)
	old, err := c.previous(s)
	if err != nil {
		return err
	}
	r, due := c.resume(s, old)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	removePartials(dir)
	c.progress.Submission, c.progress.Finished = text.Line(s.Name), nil
	if len(due) > 0 {
		if err := c.examine(ctx, s, r, due); err != nil {
			return err
		}
	}
	place := map[string]int{}
	for _, t := range c.tests {
		place[t.Name] = t.index
	}
	slices.SortFunc(r.Tests, func(a, b entry) int { return place[a.Test] - place[b.Test] })
	// The feedback goes first, so that a complete record always has it.
	feedback := r.forGradescope(func(test string, under run) string { return c.replay(s, c.tests[place[test]], under) })
	if err := writeJSON(filepath.Join(dir, resultsFile), feedback); err != nil {
		return err
	}
	r.Complete = true
	if err := writeJSON(filepath.Join(dir, recordFile), r); err != nil {
		return err
	}
	c.progress.Finished = new(Sum(r.results()))
	c.report()
	return ctx.Err()
}

// examine runs the tests that are left, and saves the record after each.
func (c *class) examine(ctx context.Context, s *student, r *record, due []*test) error {
	candidate, err := c.open(ctx, s)
	if err != nil {
		return err
	}
	defer candidate.Close()
	conditions := c.conditions
	conditions.Edition = int(candidate.edition)
	return c.runAll(ctx, candidate, due, func(t *test, result Result) error {
		r.add(t, result, conditions)
		if result.Speed != nil && result.Speed.noisy() && !slices.Contains(c.noisy, text.Line(s.Name)) {
			c.noisy = append(c.noisy, text.Line(s.Name))
		}
		if err := writeJSON(filepath.Join(c.out, s.Name, recordFile), r); err != nil {
			return err
		}
		p := &c.progress
		p.Done++
		p.Left = time.Since(c.started) / time.Duration(p.Done) * time.Duration(max(0, p.Due-p.Done))
		c.report()
		return nil
	})
}

func (c *class) report() {
	if c.options.Report != nil {
		c.options.Report(c.progress)
	}
}
