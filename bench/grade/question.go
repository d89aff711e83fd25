package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/bench/grade/internal/suite"
	"github.com/uirjit/uirjit/compiler"
)

// A test is a case with the questions that it asks, and what is known of their right answers.
type test struct {
	*suite.Case
	compiler.Headers
	index     int
	malformed error               // why the headers cannot be read
	invalid   error               // why the program does not parse in the full language
	skip      *submission.Failure // why uirjit cannot run the test; usually nil

	threadedSpeed bool // a "# speed" test with a thread loop
	threads       int  // what its kernels get

	program *compiler.Program // nil if it is invalid
	key     *answerKey        // nil until it is needed
}

// readTest reads a case's headers, which is enough to score a stored result.
func readTest(c *suite.Case) *test {
	t := &test{Case: c}
	t.Headers, t.malformed = c.ReadHeaders()
	if c.Edition == compiler.SecondEdition { // a test is of one kind there, and only a render test sets its own time
		t.Expect, t.Simplify = "", t.Simplify && !t.Render
		if !t.Render {
			t.Time = defaultTime()
		}
	}
	return t
}

// newTest also parses the case, which is enough to tell whether a stored result still holds.
func (j *judge) newTest(ctx context.Context, c *suite.Case) (*test, error) {
	t := readTest(c)
	t.threads = j.conditions.Threads
	// Week 1's outcome does not depend on the full language, and its tests of budgets can be costly to parse in it.
	if t.skip = t.unsupported(); t.skip != nil || t.asksOutcome() && t.Week == 1 {
		return t, nil
	}
	t.program, t.invalid = c.Parse(ctx)
	if t.invalid != nil && !errors.As(t.invalid, new(*compiler.InvalidError)) {
		return nil, t.invalid
	}
	t.skip = t.unsupported()
	// On one thread, a compiler that ignores thread loops would pass the very tests that exist to catch it.
	if t.threadedSpeed = t.Speed > 0 && t.program != nil && t.program.HasThreadLoop(); t.threadedSpeed && j.conditions.AllCPUs {
		t.threads = min(usableCPUs(), maxThreads)
	}
	return t, nil
}

// usableCPUs heeds a container's CPU limit, as GOMAXPROCS does.
func usableCPUs() int { return min(runtime.NumCPU(), runtime.GOMAXPROCS(0)) }

// unsupported returns nil if nothing that is known of the test so far keeps uirjit from running it.
func (t *test) unsupported() *submission.Failure {
	because := func(reason, detail string) *submission.Failure {
		return &submission.Failure{Cause: fmt.Sprintf("%s, and uirjit supports only weeks 1 to %d", reason, suite.LastSupportedWeek), Detail: detail}
	}
	switch {
	case t.Week > suite.LastSupportedWeek:
		return because(fmt.Sprint("it is a test of week ", t.Week), "")
	case t.CUDA:
		return because("it is a CUDA test", "")
	case errors.Is(t.invalid, compiler.ErrLaterWeek):
		return because("it uses GPU axes, i8 or mma", t.invalid.Error())
	}
	return nil
}

// asksToRun reports whether the test is for the first edition's run command, as one with no header is.
func (t *test) asksToRun() bool {
	return t.Edition == compiler.FirstEdition && (t.Expect != "" || !t.Simplify && !t.Render)
}

// asksOutcome reports whether the test is for the second edition's outcome command.
func (t *test) asksOutcome() bool {
	return t.Edition == compiler.SecondEdition && !t.Simplify && !t.Render
}

// goal is the speed-up that the test asks for, or 0. A rubric's target takes the place of a header's threshold.
func (t *test) goal() float64 {
	if !t.Render || t.skip != nil {
		return 0 // a rubric's pattern may cover tests that have no kernel
	}
	return cmp.Or(t.Target, t.Speed)
}

func (t *test) timed() bool { return t.goal() > 0 }

// score applies the test's terms to a result, new or stored.
func (t *test) score(r Result) Result {
	r.Test, r.Hidden, r.Timed = t.Name, t.Hidden, t.timed()
	if r.Speed != nil {
		r.Speed = new(*r.Speed)
		r.Speed.Goal, r.Speed.Required = t.goal(), t.Target == 0
	}
	return r.scored(t.Weight, t.SpeedShare)
}
