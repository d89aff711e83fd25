package suite

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler"
)

// The course has ten weeks, and uirjit supports the first seven.
const (
	LastSupportedWeek = 7
	lastWeek          = 10
)

var weekFolder = regexp.MustCompile(`(?i)^week(\d+)$`)

// weekOf gives the week of the nearest weekN folder above a file, or 0 if there is none.
func weekOf(file string) int {
	absolute, _ := filepath.Abs(file) // with no working folder, no folder gives a week
	for _, folder := range slices.Backward(strings.Split(filepath.Dir(absolute), string(filepath.Separator))) {
		if match := weekFolder.FindStringSubmatch(folder); match != nil {
			if week, _ := strconv.Atoi(match[1]); 1 <= week && week <= lastWeek {
				return week
			}
		}
	}
	return 0
}

// NamedOutcome is the outcome that the second edition expects of a test with this file name.
func (c *Case) NamedOutcome() compiler.Outcome {
	for _, outcome := range []compiler.Outcome{compiler.Mismatch, compiler.Rejected, compiler.OverBudget} {
		if strings.HasPrefix(filepath.Base(c.Path), strings.ToLower(string(outcome))+"_") {
			return outcome
		}
	}
	return compiler.Match
}

// detectEdition decides for all the cases at once, because a test of an invalid program may use the other edition's
// spelling on purpose. The note explains any choice but a plain first edition.
func detectEdition(ctx context.Context, cases []*Case) (edition compiler.Edition, note string, err error) {
	var first, second, named []*Case
	for _, c := range cases {
		headers := firstEditionHeaders(c)
		outcome := c.NamedOutcome()
		isNamed := outcome != compiler.Match && !headers.Render && !headers.Simplify
		switch marked := compiler.EditionOf(c.Source); {
		case c.Week > LastSupportedWeek || headers.CUDA: // skipped in either edition
		case headers.Expect != "":
			first = append(first, c)
		case marked == compiler.SecondEdition:
			second = append(second, c)
		case isNamed && (marked == 0 || outcome != compiler.Mismatch):
			named = append(named, c)
		case marked == compiler.FirstEdition:
			first = append(first, c)
		}
	}
	if len(first) == 0 && len(second)+len(named) == 0 {
		if !slices.ContainsFunc(cases, func(c *Case) bool { return c.Week <= LastSupportedWeek && !firstEditionHeaders(c).CUDA }) {
			return compiler.FirstEdition, "", nil
		}
		return compiler.FirstEdition, "no test shows its edition, so the suite is run as the first; --edition 2 runs it as the second", nil
	} else if len(second)+len(named) == 0 {
		return compiler.FirstEdition, "", nil
	}
	ofFirst := witness(ctx, first, compiler.FirstEdition)
	if ofFirst == nil {
		return compiler.SecondEdition, "the suite is in the second edition, as " + slices.Concat(second, named)[0].Path + " shows", ctx.Err()
	}
	if ofSecond := witness(ctx, second, compiler.SecondEdition); ofSecond != nil {
		return 0, "", fmt.Errorf("the suite mixes two editions: %q is in the first, and %q in the second. Run them apart, "+
			"respell the older tests with \"uirjit convert --to 2\", or choose with --edition", ofFirst.Path, ofSecond.Path)
	}
	return compiler.FirstEdition, "", ctx.Err()
}

// firstEditionHeaders gives those that come before any malformed one, which is reported when its test is run.
func firstEditionHeaders(c *Case) compiler.Headers {
	headers, _ := compiler.ReadHeaders(c.Source)
	return headers
}

// witness finds a case that is a sound test of the edition: it is valid there, or says what it expects in that
// edition's way. A test that is merely broken should be one fault, and not stop the whole suite.
func witness(ctx context.Context, cases []*Case, edition compiler.Edition) *Case {
	for _, c := range cases {
		labelled := c.NamedOutcome() != compiler.Match
		if edition == compiler.FirstEdition {
			labelled = firstEditionHeaders(c).Expect != ""
		}
		_, err := compiler.ParseOptions{Edition: edition}.Parse(ctx, c.Path, c.Source)
		if err == nil || labelled && !errors.Is(err, compiler.ErrLaterWeek) {
			return c
		}
	}
	return nil
}
