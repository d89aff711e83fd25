package grade

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/bench/grade/internal/suite"
	"github.com/uirjit/uirjit/compiler"
)

// errNoMatch says that a program is not a test that a compiler must pass.
var errNoMatch = errors.New("the program is no passing test")

// checkAsserts gives the compiler a test whose asserts hold, by the command that its edition has for that.
func (c *Compiler) checkAsserts(ctx context.Context, program *compiler.Program, week int, limit time.Duration) (*Attempt, error) {
	files, err := suite.HandoutOf(program)
	if err != nil {
		return nil, err
	}
	key := &answerKey{request: submission.Request{Files: files, Time: limit, Week: week}}
	check, holds := checkRun, false
	if path, source := program.Source(); program.Edition() == compiler.SecondEdition {
		key.verdict, _ = compiler.Judge(ctx, path, []byte(source), week)
		check, holds = checkOutcome, key.verdict.Outcome == compiler.Match
	} else {
		key.outcome = outcomeOf(program.CheckAsserts(ctx))
		holds = key.outcome.kind == compiler.Pass
	}
	if !holds {
		return nil, cmp.Or(ctx.Err(), errNoMatch)
	}
	a, started := &Attempt{Program: program, asserts: true, week: week}, time.Now()
	_, err = check(ctx, examinee{c.opened, program.Edition()}, key)
	a.options.Headers.Time, a.rendering = limit, time.Since(started)
	if a.Refusal = asRenderError(err); a.Refusal != nil {
		err = nil
	}
	return a, cmp.Or(ctx.Err(), err)
}

// diagnoseAsserts searches for as long as the second context lasts.
func (s *search) diagnoseAsserts(ctx, searching context.Context, failed *Attempt) (*Diagnosis, error) {
	isolation, err := failed.Program.IsolateAsserts(searching, func(p *compiler.Program) compiler.Trial {
		a, err := s.checkAsserts(searching, p, failed.week, s.limit)
		if err != nil {
			return compiler.Trial{Inconclusive: true}
		}
		return s.judge(a)
	})
	d := newDiagnosis(failed)
	if err != nil || isolation == nil && searching.Err() == nil {
		d.Note = "no statement is named, since each asserted value is right when it is asserted alone"
		return d, err
	}
	var small *Attempt
	if isolation != nil {
		if small, err = s.checkAsserts(ctx, isolation.Program, failed.week, failed.options.Headers.Time); err != nil {
			return nil, err
		} else if small.symptom() != s.symptom {
			small = nil
		}
	}
	return d.with(isolation, small, searching.Err() != nil), nil
}
