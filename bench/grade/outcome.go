package grade

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/compiler"
)

// prepareOutcome checks the outcome that a second-edition test's name promises against uirjit's own.
func prepareOutcome(ctx context.Context, t *test, key *answerKey) (err error) {
	if key.verdict, err = compiler.Judge(ctx, t.Path, t.Source, t.Week); err != nil {
		return err
	}
	if named := t.NamedOutcome(); named != key.verdict.Outcome {
		return faultf(key.verdict.Reason, "its name expects %s, but the interpreter says %s", named, key.verdict.Outcome)
	}
	// Many a rejected test also breaks a rule that binds only the outcome command, so only render shows that a compiler
	// knows the rule that the test is about. Week 1 has no render.
	if key.verdict.Outcome == compiler.Rejected && t.Week != 1 {
		if key.refusal = t.invalid; key.refusal == nil {
			_, key.refusal = t.program.Render(compiler.Auto)
		}
	}
	return nil
}

var outcomes = []compiler.Outcome{compiler.Match, compiler.Mismatch, compiler.Rejected, compiler.OverBudget}

func checkOutcome(ctx context.Context, candidate examinee, key *answerKey) (note string, err error) {
	answer, err := candidate.Ask(ctx, submission.Outcome, candidate.request(key))
	if err != nil {
		return "", err
	}
	var lines []string
	for line := range strings.Lines(string(answer.Stdout)) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
	}
	want, cause := key.verdict.Outcome, ""
	if len(lines) != 1 {
		cause = fmt.Sprintf(`the compiler should print exactly one line, "%s FILE", but printed %d and %s`, want, len(lines), answer.Result)
	} else if word, path, _ := strings.Cut(lines[0], " "); !slices.Contains(outcomes, compiler.Outcome(word)) {
		cause = fmt.Sprintf("the outcome should be %s, but the compiler's line starts with no outcome and space", want)
	} else if compiler.Outcome(word) != want {
		cause = fmt.Sprintf("the outcome should be %s, but the compiler printed %s", want, word)
	} else if path != answer.File {
		cause = fmt.Sprintf("the compiler printed %s rightly, but it must be followed by one space and the path as given", want)
	} else {
		return "the outcome is " + string(want), nil
	}
	failure := blame(candidate, cause, answer, key.verdict.Reason)
	if len(lines) > 0 {
		failure.Detail = paragraphs(failure.Detail, "it printed: "+answer.Shorten(strings.Join(lines, "\n")))
	}
	return "", failure
}

func checkRefusal(ctx context.Context, candidate examinee, key *answerKey) (note string, err error) {
	answer, err := candidate.Ask(ctx, submission.Render, candidate.request(key))
	switch {
	case err != nil:
		return "", err
	case answer.ExitCode != 2:
		return "", blame(candidate, fmt.Sprintf("render should exit 2, since the program is invalid, but it %s", answer.Result), answer, key.refusal)
	case !invalidLine.Match(answer.Stderr):
		return "", blame(candidate, `render exited 2 rightly, but no line of its stderr starts with "invalid:"`, answer, key.refusal)
	}
	return "render refused it too", nil
}
