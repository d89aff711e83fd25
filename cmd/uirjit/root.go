package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
)

func newRootCommand(stdout io.Writer, cancel context.CancelCauseFunc) *cobra.Command {
	root := &cobra.Command{
		Use:   "uirjit [FILE...]",
		Short: "Compile .uir tensor programs to native code, then verify, time and grade them",
		Long: `uirjit compiles .uir tensor programs to native code, checks it bit for bit against
an interpreter, times it, and grades other compilers for the same language.

With files and no command, it judges each as a test of the course's second edition, and
prints MATCH, MISMATCH, REJECTED or OVERBUDGET and its path, with the reason on stderr.

Flags may come before or after files, and the file - is standard input.

Exit codes:   0  all is well          2  invalid input or usage
              1  a check failed       3  the environment is at fault, or --timeout ran out

Environment:  CC              the C compiler (default: cc, gcc or clang)
              UIRJIT_EDITION  the default of --edition
              UIRJIT_CACHE    the cache folder
              NO_COLOR        turns colour off`,
		Example: `  uirjit bench                      # verify and time the embedded workloads
  uirjit --week 3 prog.uir          # judge a test of the second edition
  uirjit exec prog.uir              # compute a program's outputs
  uirjit verify prog.uir kernel.c   # check your own compiler's C`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,

		Args:                       refuseUnknownCommand,
		SuggestionsMinimumDistance: 2,
		ValidArgsFunction:          completeFiles("uir"),
		RunE:                       printOutcomes,
	}
	root.SetOut(stdout)
	addEditionFlags(root)
	addSizeFlag(root)
	startTimeout := addTimeoutFlag(root, cancel)
	root.PersistentPreRunE = func(cmd *cobra.Command, args []string) error {
		startTimeout()
		warnOfIgnoredFlags(cmd, args)
		return applyEditionSetting(cmd)
	}
	root.SetFlagErrorFunc(usageError)
	addGroup(root, "To run and read a program:",
		newRunCommand(), newExecCommand(), newExplainCommand(), newRenderCommand(), newSimplifyCommand(), newConvertCommand(), newFillCommand())
	addGroup(root, "For students, to check your own compiler:",
		newTestCommand(), newVerifyCommand(), newFuzzCommand(), newProfileCommand())
	addGroup(root, "For anyone who studies speed:", newBenchCommand(), newSweepCommand(), newTuneCommand())
	addGroup(root, "For teachers:", newSuiteCommand(), newGradeCommand())
	setUp := addGroup(root, "To set up:", newDoctorCommand(), newCacheCommand(), newVersionCommand())
	root.SetHelpCommandGroupID(setUp)
	root.SetCompletionCommandGroupID(setUp)
	addBuiltinExamples(root)
	for _, cmd := range root.Commands() {
		explainArgumentErrors(cmd)
	}
	return root
}

// addGroup adds commands that the help lists under one title, and returns the group's ID.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) string {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
	return title
}

// usageError adds the command's synopsis to a complaint about its flags or arguments.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nusage: %s\nRun '%s --help' for more", err, cmd.UseLine(), cmd.CommandPath())
}

func explainArgumentErrors(cmd *cobra.Command) {
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return usageError(cmd, err)
			}
			return nil
		}
	}
}

// addBuiltinExamples creates the commands that cobra supplies, and gives them examples like the rest.
func addBuiltinExamples(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  uirjit help exec"
			// Root takes any word as a file, so cobra finds no topic unknown.
			cmd.PreRun = func(_ *cobra.Command, args []string) {
				if topic, _, _ := root.Find(args); topic == root && len(args) > 0 {
					root.PrintErrf("Unknown help topic %#q\n", args)
				}
			}
		case "completion":
			cmd.Example = "  source <(uirjit completion bash)\n  uirjit completion zsh > \"${fpath[1]}/_uirjit\""
			// Only a command that can run checks its arguments, and an unknown shell must not exit 0.
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}
