package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uirjit/uirjit/cmd/uirjit/internal/bufferio"
	"github.com/uirjit/uirjit/compiler"
)

type convertFlags struct {
	to    editionFlag
	write bool
}

func newConvertCommand() *cobra.Command {
	var f convertFlags
	cmd := &cobra.Command{
		Use:   "convert --to 2 FILE...",
		Short: "Respell programs of the first edition in the second",
		Long: `Print each program as the second edition spells it, with its names, lines and comments.
A template stays one, unless --size is given.

A program whose meaning would change is refused, with the line that would change it, and the
exit code is 2. The other files are still converted.`,
		Example: `  uirjit convert --to 2 prog.uir > prog2.uir
  uirjit convert --to 2 --write tests/*.uir`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeFiles("uir"),
		RunE:              f.run,
	}
	cmd.Flags().Var(&f.to, "to", "the edition to write; only 2 can be")
	cmd.Flags().BoolVarP(&f.write, "write", "w", false, "replace each file, and print nothing")
	completeFlag(cmd, "to", "2")
	return cmd
}

func (f *convertFlags) run(cmd *cobra.Command, paths []string) error {
	switch {
	case compiler.Edition(f.to) != compiler.SecondEdition:
		return usageError(cmd, errors.New("--to must be 2, the one edition that convert writes"))
	case f.write && slices.Contains(paths, "-"):
		return usageError(cmd, errors.New("--write cannot replace standard input"))
	case f.write && len(sizes(cmd)) > 0:
		return usageError(cmd, errors.New("--write with --size would replace a template by one of its sizes"))
	}
	var refusals []error
	for _, path := range paths {
		text, changed, err := convertFile(cmd, path)
		switch {
		case cmd.Context().Err() != nil:
			return cmd.Context().Err()
		case err != nil:
			refusals = append(refusals, err)
		case !f.write && len(paths) > 1:
			fmt.Fprintf(cmd.OutOrStdout(), "# ==> %q <==\n%s\n", path, text)
		case !f.write:
			fmt.Fprint(cmd.OutOrStdout(), text)
		case changed:
			refusals = append(refusals, bufferio.WriteFile(path, []byte(text)))
		}
	}
	return errors.Join(refusals...)
}

func convertFile(cmd *cobra.Command, path string) (text string, changed bool, err error) {
	read := readInput
	if len(sizes(cmd)) > 0 {
		read = readProgram
	}
	name, source, err := read(cmd, path)
	if err != nil {
		return "", false, err
	}
	// UIRJIT_EDITION names the edition that one works in, which is seldom the one to convert from.
	options := compiler.ParseOptions{Edition: cmp.Or(compiler.EditionOf(source), compiler.FirstEdition)}
	if cmd.Flag("edition").Changed {
		options = parseOptions(cmd)
	}
	template, err := compiler.ParseTemplate(name, source)
	if err != nil {
		return "", false, err
	}
	if text, err = template.Convert(cmd.Context(), options); err != nil {
		return "", false, err
	}
	if headers, _ := options.ReadHeaders(source); headers.Expect != "" {
		warnAboutOutcome(cmd, name, text)
	}
	return text, options.Edition != compiler.SecondEdition && text != string(source), nil
}

// warnAboutOutcome says what a converted run test lacks: the second edition has rules for tests, and no expect header.
func warnAboutOutcome(cmd *cobra.Command, name, text string) {
	switch verdict, _ := compiler.Judge(cmd.Context(), name, []byte(text), 0); verdict.Outcome {
	case compiler.Mismatch:
		warn(cmd, name+": in the second edition, the name of a test whose assert fails starts with mismatch_")
	case compiler.Rejected:
		warn(cmd, fmt.Sprintf("%s is a valid program of the second edition, but no valid outcome test:\n%v", name, verdict.Reason))
	}
}
