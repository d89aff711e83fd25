package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uirjit/uirjit/compiler"
)

// refuseUnknownCommand tells a mistyped command from a file: it is a bare word, and no file has that name.
func refuseUnknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || args[0] == "-" || strings.ContainsAny(args[0], `./\`) {
		return nil
	}
	if info, err := os.Stat(args[0]); err == nil && !info.IsDir() {
		return nil
	}
	message := fmt.Sprintf("unknown command %q for %q", args[0], root.CommandPath())
	if args[0] == "render-cuda" {
		return fmt.Errorf("%s: %w", message, compiler.ErrLaterWeek)
	}
	if suggestions := root.SuggestionsFor(args[0]); len(suggestions) > 0 {
		message += "\n\nDid you mean this?\n\t" + strings.Join(suggestions, "\n\t") + "\n"
	}
	return errors.New(message)
}

// printOutcomes is the second edition's command, which has no name. As in the course, it exits 0 whatever the outcomes.
func printOutcomes(cmd *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		return cmd.Help()
	}
	if parseOptions(cmd).Edition == compiler.FirstEdition {
		return fmt.Errorf("only the second edition prints outcomes; in the first, use: uirjit run %s", paths[0])
	}
	var unsupported []error
	for _, path := range paths {
		verdict, err := judgeFile(cmd, path)
		if errors.Is(err, compiler.ErrLaterWeek) {
			unsupported = append(unsupported, err)
			continue
		} else if err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), verdict.Outcome, path)
		if verdict.Reason != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), verdict.Reason)
		}
	}
	return errors.Join(unsupported...)
}

func judgeFile(cmd *cobra.Command, path string) (compiler.Verdict, error) {
	name, text, err := readProgram(cmd, path)
	if err != nil {
		return compiler.Verdict{Outcome: compiler.Rejected, Reason: err}, cmd.Context().Err()
	}
	defer showProgress(cmd, "running "+name).end()
	return compiler.Judge(cmd.Context(), name, text, week(cmd))
}
