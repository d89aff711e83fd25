package grade

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/roster"
	"github.com/uirjit/uirjit/bench/grade/internal/text"
)

// GatherOptions adjust the gathering of an output folder. The zero value is ready to use.
type GatherOptions struct {
	// Suite has the rubric by which the records are scored again. If it is nil, each record's own suite is loaded again,
	// if that is still where it was.
	Suite *Suite
	// Rubric, if there is no Suite, is a file that takes the place of the rubric of each record's own suite.
	Rubric string
	// Roster is a CSV file of the class, which maps submissions to students and adds those who sent nothing. If it is
	// empty, the one that the folder was last given applies.
	Roster string
}

// Gather is [GatherOptions.Gather] with no options.
func Gather(out string) (*Standings, error) { return GatherOptions{}.Gather(context.Background(), out) }

// Gather reads the records in the output folder out, wherever they were made, and applies its adjustments.toml. It writes
// grades.csv, the gradebooks and the pages there, and brings each student's results.json up to date.
func (o GatherOptions) Gather(ctx context.Context, out string) (*Standings, error) {
	if entries, err := os.ReadDir(out); err != nil {
		return nil, err
	} else if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return exists(filepath.Join(out, e.Name(), recordFile)) }) {
		return nil, nothingToGather(out)
	}
	office, err := openOffice(out, o.Roster)
	if err != nil {
		return nil, err
	}
	var unloadable []string
	loaded := map[string]*Suite{}
	standings, err := office.gather(func(r *record) (*Suite, error) {
		from := r.originWith(o.Rubric)
		if o.Suite != nil || from == nil {
			return o.Suite, nil
		}
		key := fmt.Sprint(*from)
		if _, tried := loaded[key]; !tried {
			var err error
			switch loaded[key], err = from.load(ctx); {
			case err != nil && o.Rubric != "":
				return nil, err
			case errors.Is(err, fs.ErrNotExist):
				unloadable = append(unloadable, text.Line("the records keep their scores until --suite and any --rubric say where their suite is now: "+err.Error()))
			case err != nil:
				unloadable = append(unloadable, text.Line("the records keep their scores, since their suite cannot be loaded: "+err.Error()))
			}
		}
		return loaded[key], nil
	})
	if err == nil {
		standings.Warnings = append(unloadable, standings.Warnings...)
	}
	return standings, err
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func nothingToGather(out string) error {
	return fmt.Errorf("%s holds no complete %s to gather: name the submissions to grade", out, recordFile)
}

// A gathering is the rows of a class, by name, and then those of the students who sent nothing.
type gathering struct {
	*office
	rows      []*row
	tests     []string // of all records
	title     string   // the suite's name
	baselines []string
	warnings  []string
	awaited   []*roster.Student // whose grading was interrupted
	unclaimed bool              // some submission is not known to be any student's

	stale, foreign, interrupted []string
}

// gather scores each record by the suite that suiteOf gives it, unless that is nil.
func (o *office) gather(suiteOf func(*record) (*Suite, error)) (*Standings, error) {
	entries, err := os.ReadDir(o.dir)
	if err != nil {
		return nil, err
	}
	g := &gathering{office: o}
	for _, entry := range entries {
		if info, err := os.Stat(o.file(entry.Name())); err == nil && info.IsDir() {
			if err := g.read(entry.Name(), suiteOf); err != nil {
				return nil, err
			}
		}
	}
	if len(g.rows) == 0 {
		return nil, nothingToGather(o.dir)
	}
	g.disownStrangers()
	for _, w := range g.rows {
		if err := g.writeFeedback(g.adjusted(w)); err != nil {
			return nil, err
		}
	}
	g.review()
	g.callRoll()
	g.reviewAdjustments()
	if err := errors.Join(g.writeSheets(), g.writePages()); err != nil {
		return nil, err
	}
	standings := &Standings{Baselines: g.baselines, Warnings: g.warnings}
	for _, w := range g.ranked() {
		standings.Rows = append(standings.Rows, w.Standing)
	}
	return standings, nil
}

func (g *gathering) read(name string, suiteOf func(*record) (*Suite, error)) error {
	r, err := readRecord(g.file(name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, errDamaged):
		g.warn("%s is left out until it is graded again: %v", name, err)
	case err != nil:
		return err
	case !r.Complete:
		g.interrupted, g.awaited = append(g.interrupted, name), append(g.awaited, g.newRow(name, r).candidates...)
	default:
		s, err := suiteOf(r)
		if err == nil {
			r, err = g.rescore(name, r, s)
		}
		if err != nil {
			return err
		}
		g.rows = append(g.rows, g.newRow(name, r))
		return nil
	}
	g.unclaimed = true
	return nil
}

func (g *gathering) rescore(name string, r *record, s *Suite) (*record, error) {
	if s == nil {
		return r, nil
	} else if s.isForeign(r) {
		g.foreign = append(g.foreign, name)
		return r, nil
	}
	scored, due := s.rescored(r)
	if due > 0 {
		g.stale = append(g.stale, name)
	}
	return scored, g.folderOf(name).replace(scored)
}

func (g *gathering) ranked() []*row {
	return slices.SortedStableFunc(slices.Values(g.rows), func(a, b *row) int { return rank(a.Total, b.Total) })
}

func (g *gathering) warn(format string, args ...any) {
	if warning := text.Line(fmt.Sprintf(format, args...)); !slices.Contains(g.warnings, warning) {
		g.warnings = append(g.warnings, warning)
	}
}

// warnOf ends a warning with the names that it is about, and is silent if there are none.
func (g *gathering) warnOf(names []string, format string, args ...any) {
	if len(names) > 0 {
		g.warn("%s: %s", fmt.Sprintf(format, args...), strings.Join(names, ", "))
	}
}

// review lists the tests, and warns of whatever makes the grades unfinished or not comparable.
func (g *gathering) review() {
	var provisional, unstarted []string
	known, skipped, conditions := map[string]bool{}, map[string]bool{}, conditions{}
	g.title = filepath.Base(g.rows[0].record.Suite.Name)
	for _, w := range g.rows {
		if w.Provisional > 0 {
			provisional = append(provisional, w.Submission)
		} else if w.NeverStarted {
			unstarted = append(unstarted, w.Submission)
		}
		g.warnOf(w.unknownTests(), "%s sets scores of %s on tests that it does not have", adjustmentsFile, w.Submission)
		conditions.add(w.Submission, w.record)
		for _, e := range w.record.Tests {
			if !known[e.Test] {
				known[e.Test], g.tests = true, append(g.tests, e.Test)
			}
			if e.Status == Skipped {
				skipped[e.Test] = true
			} else {
				g.reviewEntry(e, w.record.Runs[e.Run])
			}
		}
	}
	for _, difference := range conditions.differences() {
		g.warn("%s", difference)
	}
	g.baselines = conditions.baselines()
	g.warnOf(slices.Sorted(maps.Keys(skipped)), "tests of weeks that uirjit does not support are skipped, and count for nobody")
	g.warnOf(g.interrupted, "these are left out, since their grading was interrupted, and resumes when they are named again")
	g.warnOf(g.foreign, "these are of another suite or rubric, or of tests that this one no longer has, and keep their scores")
	g.warnOf(g.stale, "some tests are new or have changed, and are run only when these submissions are named again")
	g.warnOf(unstarted, "these never started, so their scores say nothing of their work (%s has the causes)", classPage)
	g.warnOf(provisional, "these scores are provisional, and are timed again when their submissions are next named, best on an idle machine")
}

func (g *gathering) reviewEntry(e entry, under run) {
	if e.Status == Faulty {
		g.warn("%s counts for nobody: %s", e.Test, e.Cause)
	}
	if e.Speed != nil && e.Speed.tooFewCPUs() {
		g.warn("%s was timed on fewer than %d CPUs, too few to tell whether its thread loops run in parallel", e.Test, enoughCPUs)
	}
	if e.Note != "" {
		g.warn("%s: %s", e.Test, e.Note)
	}
	if !under.Confined {
		g.warn("some submissions ran without full confinement (--trust)")
	}
}
