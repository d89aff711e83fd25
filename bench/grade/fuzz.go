package grade

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"regexp"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify"
)

// FuzzOptions adjust [Compiler.Fuzz].
type FuzzOptions struct {
	Edition compiler.Edition // 0 for the one that the compiler reads
	Week    int              // as in [verify.RandomProgram]
	Seed    uint64           // of the first program; each later one has the next
	Time    time.Duration    // as a "# time" header; 0 means 10 s
}

// A FuzzCase is a random program, and what the compiler made of it.
type FuzzCase struct {
	Seed uint64
	*Attempt
}

// Fuzz yields one random program after another, verified. The limit on the size of the C and the rule against loops do
// not apply. A program that has no result on any input is left out. An error ends the sequence.
//
// Week 1 has no render. Its programs are tests with an assert that holds, which the compiler must pass.
func (c *Compiler) Fuzz(ctx context.Context, options FuzzOptions) iter.Seq2[FuzzCase, error] {
	checks := verify.COptions{Timed: true, Threads: runtime.GOMAXPROCS(0), Headers: compiler.Headers{Time: cmp.Or(options.Time, defaultTime())}}
	return func(yield func(FuzzCase, error) bool) {
		_, err := verify.RandomProgram(ctx, compiler.SecondEdition, options.Week, options.Seed)
		if err == nil && options.Edition == 0 {
			options.Edition, err = c.edition(ctx, options.Week, checks)
		}
		for seed := options.Seed; err == nil; {
			batch := make([]FuzzCase, runtime.GOMAXPROCS(0))
			group, work := errgroup.WithContext(ctx)
			for i := range batch {
				batch[i].Seed, seed = seed, seed+1
				group.Go(func() (err error) {
					batch[i].Attempt, err = c.fuzzOne(work, options, batch[i].Seed, checks)
					return err
				})
			}
			err = group.Wait()
			for _, next := range batch {
				if err == nil && next.Attempt != nil && !yield(next, nil) {
					return
				}
			}
		}
		yield(FuzzCase{}, err)
	}
}

func (c *Compiler) fuzzOne(ctx context.Context, options FuzzOptions, seed uint64, checks verify.COptions) (*Attempt, error) {
	program, err := verify.RandomProgram(ctx, options.Edition, options.Week, seed)
	if err == nil && options.Week == 1 {
		a, err := c.checkAsserts(ctx, program, 1, checks.Headers.Time)
		if errors.Is(err, errNoMatch) { // it is over a budget
			return nil, nil
		}
		return a, err
	} else if err == nil {
		err = checkDefined(ctx, program, seed)
	}
	if hasNoResult(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	checks.Seed = seed
	return c.Verify(ctx, program, checks)
}

// These are spelled differently in the two editions. One needs only week 1, and the other only the first week of render.
const assertProbe = "%two = const 2\n%ok = assert %two 2\n"

const copyProbe = `%x = buffer 2 dtype=i32 slot=0 data=[1 2]
%first = shrink %x 0 shape=[]
%second = shrink %x 1 shape=[]
%value = load %second
%write = store %first %value
%done = after %x %write
`

// edition returns the one in which the compiler gets a small program right, or else renders it at all, or else the first.
func (c *Compiler) edition(ctx context.Context, week int, checks verify.COptions) (compiler.Edition, error) {
	probe, try := copyProbe, func(p *compiler.Program) (*Attempt, error) { return c.Verify(ctx, p, checks) }
	if week == 1 {
		probe, try = assertProbe, func(p *compiler.Program) (*Attempt, error) { return c.checkAsserts(ctx, p, week, checks.Headers.Time) }
	}
	first, err := compiler.Parse(ctx, "probe.uir", []byte(probe))
	if err != nil {
		return 0, err
	}
	var rendered compiler.Edition
	for _, edition := range []compiler.Edition{compiler.FirstEdition, compiler.SecondEdition} {
		program, err := inEdition(ctx, first, edition)
		if err != nil {
			return 0, err
		}
		if a, err := try(program); err != nil || a.OK() {
			return edition, err
		} else if a.Refusal == nil {
			rendered = cmp.Or(rendered, edition)
		}
	}
	return cmp.Or(rendered, compiler.FirstEdition), nil
}

func inEdition(ctx context.Context, program *compiler.Program, edition compiler.Edition) (*compiler.Program, error) {
	if program.Edition() == edition {
		return program, nil
	}
	source, err := program.Convert(ctx, edition)
	if err != nil {
		return nil, err
	}
	path, _ := program.Source()
	return compiler.ParseOptions{Edition: edition}.Parse(ctx, path, []byte(source))
}

// Kind is equal for two diagnoses that have the same symptom and blame the same op, and so are likely of one bug.
func (d *Diagnosis) Kind() string {
	var op string
	if d.Culprit != nil {
		op = opOf.FindString(d.Culprit.Text)
	}
	return op + " " + string(d.whole.symptom())
}

var opOf = regexp.MustCompile(`= ([a-z]\w*|\[)`)
