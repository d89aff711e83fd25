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
	var first, second, named, unmarked []*Case
	for _, c := range cases {
		headers, _ := compiler.ReadHeaders(c.Source) // a malformed one is reported when its test is run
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
		default:
			unmarked = append(unmarked, c)
		}
	}
	hint := find(ctx, slices.Concat(second, named), compiler.SecondEdition, isSupported)
	if hint == nil {
		if len(first) == 0 && find(ctx, unmarked, compiler.FirstEdition, isSupported) != nil {
			note = "no test shows its edition, so the suite is run as the first; --edition 2 runs it as the second"
		}
		return compiler.FirstEdition, note, ctx.Err()
	}
	// A test that is merely broken should be one fault, and neither decide the edition nor stop the whole suite.
	ofFirst := find(ctx, first, compiler.FirstEdition, func(c *Case, invalid error) bool {
		headers, _ := compiler.ReadHeaders(c.Source)
		return invalid == nil || headers.Expect != "" && isSupported(c, invalid)
	})
	if ofFirst == nil {
		return compiler.SecondEdition, "the suite is in the second edition, as " + hint.Path + " shows", ctx.Err()
	}
	ofSecond := find(ctx, second, compiler.SecondEdition, func(c *Case, invalid error) bool {
		return invalid == nil || c.NamedOutcome() != compiler.Match && isSupported(c, invalid)
	})
	if ofSecond != nil && ctx.Err() == nil {
		return 0, "", fmt.Errorf("the suite mixes two editions: %q is in the first, and %q in the second. Run them apart, "+
			"respell the older tests with \"uirjit convert --to 2\", or choose with --edition", ofFirst.Path, ofSecond.Path)
	}
	return compiler.FirstEdition, "", ctx.Err()
}

// find parses the cases in an edition until it meets one that is wanted, and returns that one or nil.
func find(ctx context.Context, cases []*Case, edition compiler.Edition, wanted func(c *Case, invalid error) bool) *Case {
	for _, c := range cases {
		if _, invalid := (compiler.ParseOptions{Edition: edition}).Parse(ctx, c.Path, c.Source); wanted(c, invalid) {
			return c
		}
	}
	return nil
}

func isSupported(_ *Case, invalid error) bool { return !errors.Is(invalid, compiler.ErrLaterWeek) }
