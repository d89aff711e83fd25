package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/spf13/cobra"
)

func newExplainCommand() *cobra.Command {
	var plan compiler.Plan
	var pass string
	var plain bool
	var options native.Options
	cmd := &cobra.Command{
		Use:   "explain FILE",
		Short: "Show what each plan costs, and what tuning does",
		Long: `Show, for each plan side by side, the loops of its plain C, its temporaries, how many times it reads
each element of each buffer, its FLOPs and the bytes that it moves. Then show why each temporary
exists, and each loop nest's schedule: the steps that tile, vectorize and thread it. They are
described in docs/schedules.md.

With --pass, print the program as it stands after that pass.`,
		Example: `  uirjit explain prog.uir
  uirjit explain prog.uir --pass rangeify --plan fused`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFiles("uir"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if plain && pass == "" {
				return errors.New("--plain needs --pass; without it, the counts are those of plain C already")
			}
			program, err := loadProgram(cmd, args[0])
			if err != nil {
				return err
			}
			target, err := options.Target()
			if err != nil {
				return err
			}
			var text string
			switch {
			case pass != "" && plain:
				text, err = program.Dump(pass, plan, nil)
			case pass != "":
				text, err = program.Dump(pass, plan, &target)
			case cmd.Flags().Changed("plan"):
				text, err = program.Explain(target, plan)
			default:
				text, err = program.Explain(target)
			}
			fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		},
	}
	addPlanFlag(cmd, &plan)
	addThreadsFlag(cmd, &options.Threads)
	addDefaultSchedulesFlag(cmd, &options.DefaultSchedules)
	cmd.Flags().StringVar(&pass, "pass", "", "print the program after this pass: "+strings.Join(compiler.Passes(), ", "))
	cmd.Flags().BoolVar(&plain, "plain", false, "with --pass: follow the way to plain C, not tuned C")
	completeFlag(cmd, "pass", compiler.Passes()...)
	return cmd
}
