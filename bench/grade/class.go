package grade

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/uirjit/uirjit/bench/grade/internal/submission"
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
	// Roster is as in [GatherOptions].
	Roster string
	// Again names tests, folders of tests or patterns, as a rubric does. They are run though their results still hold.
	Again []string
	// NewSuite goes ahead where the stored results are of another suite. Otherwise that is an error.
	NewSuite bool
	// Gradescope, if not empty, is a file that holds the only submission's results so far, from the start and after each test.
	Gradescope string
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
	// Timing counts the kernels that are right, and wait to be timed or are being timed.
	Timing int
}

// heatSize is how many submissions are timed together. More would share the baseline further, but an interruption loses a heat.
const heatSize = 10

// Class grades submissions into the folder out, and then gathers it as [Gather] does. A path is one submission, as a file,
// a folder or an archive, or a whole class as a learning platform packs it.
//
// Every result is saved when it is known, and a later call redoes only those that are provisional, or whose submission,
// test or settings have changed. A submission that is broken in any way scores 0 and causes no error.
func Class(ctx context.Context, s *Suite, submissions []string, out string, options ClassOptions) (*Standings, error) {
	intake, err := submission.Collect(ctx, submissions, append([]string{out}, s.paths...))
	if err != nil {
		return nil, printable{err}
	}
	defer intake.Close()
	c := class{suite: s, options: options}
	if err := c.begin(ctx, intake.Submissions, out, submissions); err != nil {
		return nil, err
	}
	if err := c.enrol(); err != nil {
		return nil, err
	}
	c.started = time.Now()
	c.report()
	var waiting []*student
	for i, s := range c.students {
		c.last = i == len(c.students)-1
		if err := c.examine(ctx, s); err != nil {
			return nil, err
		}
		if len(s.right) > 0 {
			waiting = append(waiting, s)
		}
		if len(waiting) == heatSize || c.last {
			if err := c.timeTogether(ctx, waiting); err != nil {
				return nil, err
			}
			waiting = nil
		}
	}
	// The students who were not named get the present rubric too.
	standings, err := c.office.gather(func(r *record) (*Suite, error) {
		if r.Suite.Name == s.name() || r.Origin != nil && s.origin != nil && r.Origin.Path == s.origin.Path {
			return s, nil
		}
		return nil, nil
	})
	if err == nil {
		standings.Warnings = slices.Concat(intake.Notes, c.warnings, standings.Warnings)
	}
	return standings, err
}

// printable is an error that may quote the name of a student's file.
type printable struct{ error }

func (p printable) Error() string { return text.Line(p.error.Error()) }
func (p printable) Unwrap() error { return p.error }

type class struct {
	*judge
	suite    *Suite
	office   *office
	options  ClassOptions
	policy   submission.Policy
	students []*student
	progress Progress
	started  time.Time
	warnings []string
}

type student struct {
	submission.Submission
	folder  folder
	hash    string
	edition compiler.Edition // in which it gets the tests; 0 until that is known

	record *record    // only while it is being graded
	right  []*finding // its kernels that wait for a heat
}

// begin finds every mistake of the teacher's that it can, before any test is run or any result is changed.
func (c *class) begin(ctx context.Context, found []submission.Submission, out string, paths []string) (err error) {
	if c.options.Gradescope != "" && len(found) != 1 {
		return fmt.Errorf("a results file for Gradescope is of one submission, not %d", len(found))
	}
	if c.judge, err = newJudge(ctx, c.suite, c.options.Options, true); err != nil {
		return err
	}
	if c.office, err = openOffice(out, c.options.Roster); err != nil {
		return err
	}
	for _, s := range found {
		if slices.Contains(officeFiles, s.Name) {
			return fmt.Errorf("%q would take the place of a file of the results: rename it", s.Path)
		}
		c.students = append(c.students, &student{Submission: s, folder: c.office.folderOf(s.Name)})
	}
	if c.policy, err = newPolicy(c.suite, c.options.Options, append([]string{out}, paths...)...); err != nil {
		return err
	}
	c.conditions.Uirjit, c.conditions.Build, c.conditions.Run = c.options.Version, c.policy.Form.Build, c.policy.Form.Run
	return c.survey(ctx)
}

// enrol gives each new student an empty record, so that after an interruption nobody seems to have sent nothing.
func (c *class) enrol() error {
	for _, s := range c.students {
		if !exists(s.folder.file(recordFile)) {
			empty, _ := c.resume(s, &record{})
			if err := s.folder.replace(empty); err != nil {
				return err
			}
		}
	}
	return nil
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

// examine checks the tests that are left, and saves the record after each. It finishes a student who has nothing to time.
func (c *class) examine(ctx context.Context, s *student) error {
	old, err := s.folder.previous()
	if err != nil {
		return err
	}
	s.folder.removePartials()
	var due []*test
	s.record, due = c.resume(s, old)
	c.progress.Submission, c.progress.Finished = text.Line(s.Name), nil
	if len(due) == 0 {
		return c.finish(ctx, s)
	}
	if err := c.tellGradescope(s); err != nil {
		return err
	}
	candidate, err := c.open(ctx, s)
	if err != nil {
		return err
	}
	defer candidate.Close()
	err = c.checkAll(ctx, candidate, due, func(f *finding) error {
		if f.kernel == nil {
			return c.save(s, f)
		}
		s.right = append(s.right, f)
		c.progress.Timing++
		c.report()
		return c.tellGradescope(s)
	})
	if err != nil || len(s.right) > 0 {
		return err
	}
	return c.finish(ctx, s)
}

func (c *class) timeTogether(ctx context.Context, students []*student) error {
	var right []*finding
	for _, s := range students {
		right = append(right, s.right...)
	}
	return c.timeAll(ctx, right, func(timed []*finding) error {
		c.progress.Timing -= len(timed)
		for _, s := range students {
			theirs := slices.DeleteFunc(slices.Clone(timed), func(f *finding) bool { return !slices.Contains(s.right, f) })
			if len(theirs) == 0 {
				continue
			}
			s.right = slices.DeleteFunc(s.right, func(f *finding) bool { return slices.Contains(theirs, f) })
			c.progress.Submission, c.progress.Finished = text.Line(s.Name), nil
			err := c.save(s, theirs...)
			if err == nil && len(s.right) == 0 {
				err = c.finish(ctx, s)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *class) save(s *student, findings ...*finding) error {
	conditions := c.conditions
	conditions.Edition = int(s.edition)
	for _, f := range findings {
		kernel, err := s.folder.keepKernel(f.Test, f.c)
		if err != nil {
			return err
		}
		s.record.add(entry{Result: f.Result, SHA256: f.test.SHA256, Date: now(), Kernel: kernel}.under(f.test), conditions)
	}
	if err := errors.Join(s.folder.replace(s.record), c.tellGradescope(s)); err != nil {
		return err
	}
	p := &c.progress
	p.Done += len(findings)
	p.Left = time.Since(c.started) / time.Duration(p.Done) * time.Duration(max(0, p.Due-p.Done))
	c.report()
	return nil
}

func (c *class) finish(ctx context.Context, s *student) error {
	r, byName := s.record, map[string]*test{}
	for _, t := range c.tests {
		byName[t.Name] = t
	}
	slices.SortFunc(r.Tests, func(a, b entry) int { return byName[a.Test].index - byName[b.Test].index })
	for i, e := range r.Tests {
		if r.Tests[i].Replay = ""; e.Status == Failed || e.Timed {
			r.Tests[i].Replay = c.replay(s, byName[e.Test], r.Runs[e.Run])
		}
	}
	r.Complete = true
	// The feedback goes first, so that a complete record always has it.
	if err := c.office.writeFeedback(c.office.adjusted(c.office.newRow(s.Name, r))); err != nil {
		return err
	} else if err := errors.Join(s.folder.replace(r), c.tellGradescope(s)); err != nil {
		return err
	}
	s.record, c.progress.Finished = nil, new(Sum(r.results()))
	c.report()
	return ctx.Err()
}

func (c *class) report() {
	if c.options.Report != nil {
		c.options.Report(c.progress)
	}
}
