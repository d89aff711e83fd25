package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/bench/grade/internal/suite"
	"github.com/uirjit/uirjit/bench/grade/internal/text"
	"github.com/uirjit/uirjit/compiler"
)

// A Readiness says whether a submission can start. Its texts hold no control codes.
type Readiness struct {
	Name   string // the one that [Class] gives it
	Path   string // which [Class] and [Test] take for this submission alone
	Form   string // how it was recognized, such as "Makefile"; empty if it was not
	Cause  string // in one line, why it cannot start; empty if it can
	Detail string // the evidence for Cause
}

// Check finds, unpacks and builds submissions as [Class] does, several at once, and starts each on one small program. It
// judges no answer and writes nothing. The warnings say how the submissions were found.
func Check(ctx context.Context, s *Suite, submissions []string, options Options) (class []Readiness, warnings []string, err error) {
	if _, err := newJudge(ctx, s, options, true); err != nil { // what would stop the grading stops this too
		return nil, nil, err
	}
	policy, err := newPolicy(s, options, submissions...)
	if err != nil {
		return nil, nil, err
	}
	intake, err := submission.Collect(ctx, submissions, s.paths)
	if err != nil {
		return nil, nil, err
	}
	defer intake.Close()
	class = make([]Readiness, len(intake.Submissions))
	group, work := errgroup.WithContext(ctx)
	group.SetLimit(cmp.Or(options.Jobs, runtime.GOMAXPROCS(0)))
	for i, found := range intake.Submissions {
		group.Go(func() error {
			opened, err := found.Open(work, policy)
			if err != nil {
				return err
			}
			defer opened.Close()
			class[i], err = tryToStart(work, opened, s)
			class[i].Name, class[i].Path = text.Line(found.Name), text.Line(found.Path)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	return class, intake.Notes, nil
}

func tryToStart(ctx context.Context, c *submission.Compiler, s *Suite) (Readiness, error) {
	files, err := suite.EditionProbe().Handout(nil)
	if err != nil {
		return Readiness{}, err
	}
	_, err = c.Ask(ctx, submission.Render, submission.Request{Files: files, Time: submission.StartTime, Edition: compiler.FirstEdition})
	failure, failed := errors.AsType[*submission.Failure](err)
	if err != nil && !failed {
		return Readiness{}, err
	}
	names := s.Names()
	total, kernels := len(names), len(slices.DeleteFunc(names, func(test string) bool { return !c.HasKernel(test) }))
	neverStarted := failed && failure.NeverStarted
	switch {
	case c.ReadsTests() && !neverStarted:
		return Readiness{Form: c.How()}, nil
	case kernels > 0:
		return Readiness{Form: fmt.Sprintf("ready kernels, for %d of the %d tests", kernels, total)}, nil
	case neverStarted:
		return Readiness{Form: c.How(), Cause: text.Short(failure.Cause), Detail: text.Block(failure.Detail)}, nil
	}
	return Readiness{Form: "ready kernels", Cause: "none of the kernels is named after a test, as NAME.c"}, nil
}
