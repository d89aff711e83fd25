package grade

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

// Diagnose looks for the first statement that the compiler got wrong in a failed attempt, and shrinks the program
// around it. It stops searching after the budget, and 0 means a minute. No statement is to blame if the
// kernel only breaks a rule, or is judged by a threshold.
func (c *Compiler) Diagnose(ctx context.Context, failed *Attempt, budget time.Duration) (*Diagnosis, error) {
	s := &search{Compiler: c, symptom: failed.symptom(), options: failed.options}
	if s.symptom == "" || s.symptom == wrongBits && len(failed.options.Headers.Checks) > 0 {
		return newDiagnosis(failed), nil
	}
	s.options.Name, s.options.Timed, s.options.Reference, s.options.Headers.Checks = smallKernel, true, nil, nil
	inputs, err := verify.DeclaredInputs(failed.Program)
	if err != nil {
		return nil, err
	}
	if f := failed.finding(); f != nil && f.Inputs != nil {
		inputs, s.dirty = *f.Inputs, f.Verdict == verify.NeverWritten || f.Verdict == verify.Uninitialized
	}
	// An edited program may make the compiler hang, so none gets much longer than the original took.
	s.limit = min(s.options.Headers.Time, leastTrialTime)
	if !failed.timedOut() {
		s.limit = min(s.options.Headers.Time, leastTrialTime+5*failed.rendering)
	}
	searching, cancel := context.WithTimeout(ctx, cmp.Or(budget, time.Minute))
	defer cancel()
	if s.failsOnAnything(searching, failed) {
		d := newDiagnosis(failed)
		d.Note = "no statement is named, since the compiler fails in the same way on the simplest programs. " +
			"Check its command, and what it does for every program"
		return d, nil
	} else if failed.asserts {
		return s.diagnoseAsserts(ctx, searching, failed)
	}
	// A quick search compares bits and nothing else. If that leads to another fault, a thorough one follows.
	for s.quick = s.symptom == wrongBits; ; s.quick = false {
		isolation, err := failed.Program.Isolate(searching, inputs.Data, func(p *compiler.Program, sets [][]compiler.Data) compiler.Trial {
			return s.try(searching, p, sets)
		})
		var small *Attempt
		if err = cmp.Or(err, s.broken, ctx.Err()); err == nil && isolation != nil {
			small, err = s.confirm(ctx, isolation)
		}
		if err != nil {
			return nil, err
		} else if outOfTime := searching.Err() != nil; small != nil || !s.quick || outOfTime {
			return newDiagnosis(failed).with(isolation, small, outOfTime), nil
		}
	}
}

const leastTrialTime = 3 * time.Second

// A search tries edited programs for one symptom.
type search struct {
	*Compiler
	symptom symptom
	options verify.COptions
	limit   time.Duration
	quick   bool
	dirty   bool  // outputs must not start as zeros
	broken  error // the machine's fault, which ends the search
}

// failsOnAnything reports whether the compiler gives no answer, or no valid C, whatever the program. A mistyped command
// does that, and so does a stray print. For C it takes two probes, since one may meet a real bug with the same symptom.
func (s *search) failsOnAnything(ctx context.Context, failed *Attempt) bool {
	if f := failed.finding(); s.symptom == wrongBits || f != nil && f.Verdict != verify.CompileFailed {
		return false
	}
	probes := []string{"%x = buffer 1 dtype=i32 slot=0\n", copyProbe}
	if failed.asserts {
		probes = []string{assertProbe}
	}
	for _, text := range probes {
		probe, err := compiler.Parse(ctx, "probe.uir", []byte(text))
		if err == nil {
			probe, err = inEdition(ctx, probe, failed.Program.Edition())
		}
		var a *Attempt
		if err == nil && failed.asserts {
			a, err = s.checkAsserts(ctx, probe, failed.week, s.limit)
		} else if err == nil {
			options := s.options
			options.Headers.Time = s.limit
			a, err = s.Verify(ctx, probe, options)
		}
		if err != nil || a.symptom() != s.symptom {
			return false
		}
	}
	return true
}

func (s *search) try(ctx context.Context, program *compiler.Program, sets [][]compiler.Data) compiler.Trial {
	options := s.options
	options.Headers.Time = s.limit
	var trial compiler.Trial
	a, err := (*Attempt)(nil), s.broken
	if err == nil {
		a, err = s.attempt(ctx, program, options)
	}
	switch {
	case err != nil:
	case a.Refusal != nil:
		trial = s.judge(a)
	case s.quick:
		trial, err = s.compareBits(ctx, a, sets)
	default:
		trial, err = s.checkFully(ctx, a, sets)
	}
	if errors.As(err, new(*native.EnvironmentError)) && ctx.Err() == nil {
		s.broken = err
	}
	trial.Inconclusive = trial.Inconclusive || err != nil
	return trial
}

func (s *search) judge(a *Attempt) compiler.Trial {
	found := a.symptom()
	return compiler.Trial{Fails: found == s.symptom, Inconclusive: found != s.symptom && !a.OK() && (found != "" || len(a.Report.Run) == 0)}
}

// inputs copies a set, and fills the outputs that the program does not read if the symptom needs that.
func (s *search) inputs(program *compiler.Program, data []compiler.Data) verify.InputSet {
	set := verify.InputSet{Name: "those that failed", Data: verify.InputSet{Data: data}.Clone()}
	for i, buffer := range program.Buffers() {
		if s.dirty && buffer.Written && !buffer.Read {
			copy(set.Data[i].Bytes, bytes.Repeat([]byte{1}, len(set.Data[i].Bytes))) // valid in every dtype
		}
	}
	return set
}

func (s *search) compareBits(ctx context.Context, a *Attempt, sets [][]compiler.Data) (compiler.Trial, error) {
	var got, want [][]compiler.Data
	var numbers []int
	for i, data := range sets {
		set := s.inputs(a.Program, data)
		if expected, _, err := verify.Expected(ctx, a.Program, set); err == nil {
			got, want, numbers = append(got, set.Data), append(want, expected), append(numbers, i)
		} else if !hasNoResult(err) {
			return compiler.Trial{}, err
		}
	}
	if len(got) == 0 {
		return compiler.Trial{Inconclusive: true}, nil
	}
	options := a.options
	options.Threads, options.Headers.Time = 1, s.options.Headers.Time
	if err := verify.RunC(ctx, a.Program, a.C, options, got...); err != nil {
		return compiler.Trial{}, err
	}
	for i, set := range numbers {
		if wrong := wrongElements(a.Program, got[i], want[i]); len(wrong) > 0 {
			return compiler.Trial{Fails: true, Set: set, Wrong: wrong}, nil
		}
	}
	return compiler.Trial{}, nil
}

// wrongElements gives the first wrong element of each wrong buffer, and mends got as it goes.
func wrongElements(program *compiler.Program, got, want []compiler.Data) map[int]int {
	wrong := map[int]int{}
	for i, buffer := range program.Buffers() {
		if bytes.Equal(got[i].Bytes, want[i].Bytes) {
			continue
		}
		if mismatch := verify.Compare(program, got, want); mismatch != nil && mismatch.Buffer.Slot == buffer.Slot {
			wrong[i] = mismatch.Index
		}
		got[i] = want[i]
	}
	return wrong
}

func (s *search) checkFully(ctx context.Context, a *Attempt, sets [][]compiler.Data) (trial compiler.Trial, err error) {
	const mostSets = 2 // each takes two builds
	for i, data := range sets[:min(len(sets), mostSets)] {
		if err := s.checkOn(ctx, a, data); err != nil {
			return trial, err
		}
		if trial = s.judge(a); trial.Fails {
			trial.Set = i
			break
		}
	}
	return trial, nil
}

func (s *search) checkOn(ctx context.Context, a *Attempt, data []compiler.Data) (err error) {
	options := a.options
	if options.Reference, err = verify.NewReference(ctx, a.Program, verify.ReferenceOptions{Replay: new(s.inputs(a.Program, data))}); err == nil {
		a.Report, err = verify.C(ctx, a.Program, a.C, options)
	}
	return err
}

// confirm checks the small program as its reader would, and returns nil unless it fails as the original did.
func (s *search) confirm(ctx context.Context, isolation *compiler.Isolation) (*Attempt, error) {
	a, err := s.Verify(ctx, isolation.Program, s.options)
	if err == nil && a.Refusal == nil && a.symptom() != s.symptom {
		err = s.checkOn(ctx, a, isolation.Inputs)
	}
	if err != nil || a.symptom() != s.symptom {
		return nil, err
	}
	return a, nil
}
