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
	students, err := findAll(submissions, append([]string{out}, s.paths...))
	if err != nil {
		return nil, err
	}
	j, err := newJudge(ctx, s, options.Options, true)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return nil, err
	}
	c := class{judge: j, suite: s, out: out, options: options, identity: identity{s.name(), suite.Hash(s.cases)}}
	c.conditions.Uirjit = options.Version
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
	hash string
}

// findAll passes over the teacher's own folders, which a pattern such as * matches too.
func findAll(paths, teachers []string) ([]*student, error) {
	for i, path := range teachers {
		teachers[i], _ = submission.Resolve(path) // the output folder may not exist yet
	}
	var students []*student
	byName := map[string]*student{}
	for _, path := range paths {
		found, err := submission.Find(path)
		switch other := byName[found.Name]; {
		case err != nil:
			return nil, errors.New(text.Line(err.Error()))
		case len(paths) > 1 && slices.Contains(teachers, found.Real):
		case found.Name == gradesFile:
			return nil, fmt.Errorf("%q would take the place of the grades: rename it", path)
		case other == nil:
			byName[found.Name] = &student{Submission: found}
			students = append(students, byName[found.Name])
		case other.Real != found.Real:
			return nil, fmt.Errorf("%q and %q would both be called %q: rename one, or name their folders", other.Path, path, found.Name)
		}
	}
	return students, nil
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
		kept, due := c.resume(s, old)
		c.progress.Kept, c.progress.Due = c.progress.Kept+len(kept.Tests), c.progress.Due+len(due)
	}
	if otherSuite > 0 {
		c.warnings = append(c.warnings, fmt.Sprintf("the suite or rubric of %d of the records differed from this one: "+
			"their changed tests were run again, and the rest scored again", otherSuite))
	}
	return nil
}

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
	if s.hash != "" && s.hash == old.Submission.SHA256 {
		for _, e := range old.Tests {
			known[e.Test] = e
		}
	}
	for _, t := range c.tests {
		if e, ok := known[t.Name]; ok && c.holds(t, e, old.Runs[e.Run]) {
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
	candidate, err := s.Open(ctx, c.policy)
	if err != nil {
		return err
	}
	defer candidate.Close()
	return c.runAll(ctx, candidate, due, func(t *test, result Result) error {
		r.add(t, result, c.conditions)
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
