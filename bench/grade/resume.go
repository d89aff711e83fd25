package grade

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/bench/grade/internal/rubric"
	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/bench/grade/internal/text"
	"github.com/uirjit/uirjit/bench/grade/internal/tomlfile"
)

// survey hashes the submissions and counts the work, so that progress has a total.
func (c *class) survey(ctx context.Context) error {
	names := c.suite.Names()
	for _, pattern := range c.options.Again {
		if !slices.ContainsFunc(names, func(test string) bool { return rubric.Matches(pattern, test) }) {
			return fmt.Errorf("%s has no test or folder that matches %q%s", c.suite.name(), pattern, tomlfile.Suggest(pattern, names...))
		}
	}
	changed := 0
	for _, s := range c.students {
		if err := ctx.Err(); err != nil {
			return err
		}
		if dir, err := submission.Resolve(string(s.folder)); err == nil && dir == s.Real {
			return fmt.Errorf("the results of %q would be written into it: choose another output folder", s.Path)
		}
		s.hash = s.Hash(c.policy.Private)
		old, err := s.folder.previous()
		if err != nil {
			return err
		} else if !c.options.NewSuite && c.suite.isForeign(old) {
			return c.refuseToDrop(s, old)
		} else if len(old.Tests) > 0 && old.Suite.SHA256 != c.suite.hash {
			changed++
		}
		if len(old.Tests) > 0 && !s.made(old) && s.folder.hasAttemptOf(s.hash) {
			c.warnings = append(c.warnings, text.Line(fmt.Sprintf("%q has the files of an earlier attempt, and now counts in place of a later one: "+
				"if that is a mistake, name the newer download", s.Path)))
		}
		if err := c.recallEdition(ctx, s, old); err != nil {
			return err
		}
		kept, due := c.resume(s, old)
		c.progress.Kept, c.progress.Due = c.progress.Kept+len(kept.Tests), c.progress.Due+len(due)
	}
	if changed > 0 {
		c.warnings = append(c.warnings, fmt.Sprintf("the suite or rubric of %d of the records differed from this one: "+
			"their changed tests were run again, and the rest scored again", changed))
	}
	return nil
}

func (c *class) refuseToDrop(s *student, old *record) error {
	was, is := fmt.Sprintf("%q", old.Suite.Name), fmt.Sprintf("%q", c.suite.name())
	from, flags := cmp.Or(old.Origin, &origin{}), "--suite"
	if from.Path != "" {
		was = fmt.Sprintf("%q", from.Path)
	}
	if from.Rubric != "" {
		was, flags = was+fmt.Sprintf(" with the rubric %q", from.Rubric), flags+" and --rubric"
	}
	if len(from.Sizes) > 0 {
		was, flags = was+" at the sizes "+from.Sizes.String(), flags+" and --size"
	}
	if c.suite.embedded() {
		is = "the embedded suite"
	}
	if missing := c.suite.missingTest(old); missing != "" {
		is += fmt.Sprintf(", which has no test %q", missing)
	}
	return fmt.Errorf("the results in %q are of the suite %s, and this run would drop them for %s\n"+
		"hint: name their suite with %s, choose another --out, or pass --new-suite to keep them only as earlier attempts", s.folder, was, is, flags)
}

// isForeign tells another suite from this one with some tests or terms edited.
func (s *Suite) isForeign(r *record) bool {
	if len(r.Tests) == 0 || r.Suite.SHA256 == s.hash {
		return false
	}
	// Without its rubric, a suite would show its hidden tests.
	if o := r.Origin; o != nil && (o.Rubric != "" && s.rubric == "" || len(o.Sizes) > 0 && len(s.sizes) == 0) {
		return true
	}
	elsewhere := r.Suite.Name != s.name()
	if r.Origin != nil && s.origin != nil {
		elsewhere = r.Origin.Path != s.origin.Path
	}
	hashes := map[string]bool{}
	for _, c := range s.loaded.Cases {
		hashes[c.SHA256] = true
	}
	// Nobody can edit the embedded suite, and a copy of it often has its name.
	unedited := s.embedded() && s.rubric == "" && len(s.sizes) == 0 && len(s.filteredOut) == 0
	return unedited || s.missingTest(r) != "" || elsewhere && slices.ContainsFunc(r.Tests, func(e entry) bool { return !hashes[e.SHA256] })
}

// missingTest names a test of the record that the suite does not have, or is empty.
func (s *Suite) missingTest(r *record) string {
	known := map[string]bool{}
	for _, name := range append(s.Names(), s.filteredOut...) {
		known[name] = true
	}
	for _, e := range r.Tests {
		if !known[e.Test] {
			return e.Test
		}
	}
	return ""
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

// made reports whether a record is of the submission as it is now.
func (s *student) made(r *record) bool { return s.hash != "" && s.hash == r.Submission.SHA256 }

// resume starts a record with those of the old results that still hold, and lists the tests that are left.
func (c *class) resume(s *student, old *record) (r *record, due []*test) {
	r = &record{Version: recordVersion, Submission: identity{s.Name, s.hash}, Sender: s.Sender, Suite: identity{c.suite.name(), c.suite.hash}, Origin: c.suite.origin}
	known := map[string]entry{}
	if s.made(old) {
		for _, e := range old.Tests {
			known[e.Test] = e
		}
	}
	for _, t := range c.tests {
		if e, ok := known[t.Name]; ok && old.Runs[e.Run].edition() == s.edition && c.holds(t, e, old.Runs[e.Run]) {
			r.add(e.under(t), old.Runs[e.Run])
		} else {
			due = append(due, t)
		}
	}
	return r, due
}

// answers reports whether a stored result is of the test as it is now. Weights and targets only change the sum.
func (e entry) answers(t *test) bool {
	return e.SHA256 == t.SHA256 && (e.Status == Skipped || e.Timed == t.timed() && (t.malformed == nil || e.Status == Faulty))
}

// holds reports whether running the test again would tell nothing new.
func (c *class) holds(t *test, e entry, then run) bool {
	now := c.conditions
	switch {
	case !e.answers(t), slices.ContainsFunc(c.options.Again, func(pattern string) bool { return rubric.Matches(pattern, t.Name) }):
		return false
	case then.Threads != now.Threads, then.Build != now.Build, then.Run != now.Run:
		return false
	case (e.Status == Skipped) != (t.skip != nil), t.threadedSpeed && then.AllCPUs != now.AllCPUs:
		return false
	case c.options.Seed != 0 && then.Seed != now.Seed, e.Timed && then.Baseline != now.Baseline:
		return false
	case e.NeverStarted && then.Timing == 0: // the first release knew few ways to start a submission
		return false
	case e.Status == Failed && e.Speed == nil && (!slices.Equal(then.AllowRead, now.AllowRead) || then.BuildSeconds < now.BuildSeconds):
		return false
	}
	return e.Speed == nil || !t.score(e.Result).Speed.Provisional
}

// rescored gives a record the suite's present terms, and counts the tests that would have to be run to make it whole.
func (s *Suite) rescored(r *record) (scored *record, due int) {
	scored = new(*r)
	scored.Tests = slices.Clone(r.Tests)
	place := map[string]int{}
	for i, e := range r.Tests {
		place[e.Test] = i
	}
	for _, c := range s.loaded.Cases {
		i, known := place[c.Name]
		if !known {
			due++
		} else if t := readTest(c); !r.Tests[i].answers(t) { // it keeps its score, but must not stay in view
			due, scored.Tests[i].Hidden, scored.Tests[i].Reveal = due+1, c.Hidden, c.Reveal
		} else if r.Tests[i].Status != Skipped {
			scored.Tests[i] = r.Tests[i].under(t)
		}
	}
	if scored.Origin = s.origin; due == 0 && len(r.Tests) == len(s.loaded.Cases) {
		scored.Suite.SHA256 = s.hash
	}
	return scored, due
}
