package grade

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/compiler"
)

// minCheckTime is the least time that uirjit gives itself to check a simplified program.
const minCheckTime = 10 * time.Second

// An outcome is how the course's run command must end.
type outcome struct {
	kind   compiler.Outcome
	status int
	since  string
	reason error // the interpreter's
}

func outcomeOf(reason error) outcome {
	switch {
	case reason == nil:
		return outcome{compiler.Pass, 0, "every assert holds", nil}
	case errors.As(reason, new(*compiler.AssertError)):
		return outcome{compiler.AssertFail, 1, "an assert fails", reason}
	}
	return outcome{compiler.Invalid, 2, "the program is invalid", reason}
}

var (
	invalidLine = regexp.MustCompile(`(?m)^invalid:`)
	assertLine  = regexp.MustCompile(`(?m)^assert failed:.*`)
)

func checkRun(ctx context.Context, candidate examinee, key *answerKey) (note string, err error) {
	result, err := candidate.Ask(ctx, submission.Run, candidate.request(key))
	if err != nil {
		return "", err
	}
	want, cause := key.outcome, ""
	assert, _ := errors.AsType[*compiler.AssertError](want.reason)
	lines := assertLine.FindAllString(string(result.Stderr), 2)
	switch {
	case result.ExitCode != want.status:
		cause = fmt.Sprintf("run should exit %d, since %s, but it %s", want.status, want.since, result.Result)
	case want.kind == compiler.Invalid && !invalidLine.Match(result.Stderr):
		cause = `run exited 2 rightly, but no line of its stderr starts with "invalid:"`
	case assert != nil && len(lines) != 1:
		cause = `run exited 1 rightly, but its stderr must have exactly one line "assert failed: %NAME"`
	case assert != nil && strings.TrimSpace(lines[0]) != "assert failed: %"+assert.Name:
		cause = "run exited 1 rightly, but did not name the first assert that fails"
	default:
		return fmt.Sprintf("run exited %d, since %s", want.status, want.since), nil
	}
	return "", blame(candidate, cause, result, want.reason)
}

// blame makes a failure of a wrong answer, with the interpreter's reason, if it has one, beside the compiler's.
func blame(candidate examinee, cause string, answer submission.Answer, reason error) *submission.Failure {
	failure := candidate.Blame(cause, answer.Result)
	if failure.Detail != "" {
		failure.Detail = "the compiler says: " + strings.TrimSpace(failure.Detail)
	}
	if reason != nil {
		failure.Detail = paragraphs("the interpreter says: "+reason.Error(), failure.Detail)
	}
	return failure
}

// Parsing a url= would have uirjit read a file or fetch an address for the submission. %out reaches no buffer, so
// nothing is lost without them.
var dataSource = regexp.MustCompile(`(url|sha256)=\S*`)

func checkSimplify(ctx context.Context, candidate examinee, t *test, seed uint64) (note string, err error) {
	printed, err := candidate.Output(ctx, submission.Simplify, candidate.request(t.key))
	if err != nil {
		return "", err
	}
	source, err := compiler.DecodeText(printed.Stdout)
	if err != nil || !utf8.Valid(source) {
		return "", &submission.Failure{Cause: "simplify printed something that is not text"}
	}
	fail := func(cause string, evidence ...string) (string, error) {
		detail := paragraphs(slices.Concat(evidence, []string{"it printed:", string(source)})...)
		return "", &submission.Failure{Cause: cause + candidate.ConfinementNote(printed), Detail: detail}
	}
	// The output is the submission's, so the work that it asks for is bounded too.
	ctx, cancel := context.WithTimeout(ctx, max(t.Time, minCheckTime))
	defer cancel()
	simplified, err := compiler.ParseOptions{Edition: t.Edition}.Parse(ctx, "output", dataSource.ReplaceAll(source, []byte(" ")))
	if err != nil && ctx.Err() == nil {
		return fail("simplify printed an invalid program", err.Error())
	}
	var ops int
	if err == nil {
		ops, err = t.key.program.CheckSimplified(ctx, simplified, seed)
	}
	switch {
	case ctx.Err() != nil:
		return fail("simplify printed a program that takes too long to check")
	case err != nil:
		return fail("simplify changed what %out means", err.Error())
	case ops > t.MaxOps:
		return fail(fmt.Sprintf("simplify left too many ops: %d, where max_ops is %d", ops, t.MaxOps))
	}
	return fmt.Sprintf("simplify left %d ops of at most %d, with equal bits on edge and random inputs", ops, t.MaxOps), nil
}
