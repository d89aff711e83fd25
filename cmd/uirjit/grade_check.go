package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/uirjit/uirjit/bench/grade"
)

// checkSubmissions is grade --check.
func checkSubmissions(cmd *cobra.Command, suite *grade.Suite, submissions []string, options grade.Options) error {
	if len(submissions) == 0 {
		return usageError(cmd, errors.New("--check needs the submissions"))
	}
	progress := showProgress(cmd, "building and starting the submissions")
	class, warnings, err := grade.Check(cmd.Context(), suite, submissions, options)
	progress.end()
	if err != nil {
		return err
	}
	out, width := cmd.OutOrStdout(), 0
	for _, s := range class {
		width = max(width, utf8.RuneCountInString(s.Name))
	}
	for _, s := range class {
		label := green.paint(out, "starts       ")
		if s.Cause != "" {
			label = red.paint(out, "never started")
		}
		fmt.Fprintf(out, "%s  %-*s  %s\n", label, width, s.Name, cmp.Or(s.Form, "not recognized"))
	}
	stuck := slices.DeleteFunc(slices.Clone(class), func(s grade.Readiness) bool { return s.Cause == "" })
	for _, s := range stuck {
		fmt.Fprintf(out, "\n%s (%s): %s\n", s.Name, s.Path, s.Cause)
		lines := strings.FieldsFunc(s.Detail, func(r rune) bool { return r == '\n' })
		if len(lines) > firstLines+1+lastLines {
			lines = slices.Replace(lines, firstLines, len(lines)-lastLines, "...")
		}
		for _, line := range lines {
			fmt.Fprintln(out, "   ", line)
		}
	}
	fmt.Fprintf(out, "\n%d of %d submissions can start\n", len(class)-len(stuck), len(class))
	for _, warning := range warnings {
		warn(cmd, warning)
	}
	if len(stuck) > 0 {
		return errCheckFailed
	}
	return nil
}
