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
	var plain, asJSON bool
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
			if asJSON && pass != "" {
				return errors.New("--pass prints text for people, and has no JSON")
			}
			program, err := loadProgram(cmd, args[0])
			if err != nil {
				return err
			}
			target, err := options.Target()
			if err != nil {
				return err
			}
			var plans []compiler.Plan
			if cmd.Flags().Changed("plan") {
				plans = append(plans, plan)
			}
			var text string
			switch {
			case asJSON:
				explained, err := program.ExplainJSON(target, plans...)
				if err != nil {
					return err
				}
				return printJSON(cmd, explained)
			case pass != "" && plain:
				text, err = program.Dump(pass, plan, nil)
			case pass != "":
				text, err = program.Dump(pass, plan, &target)
			default:
				text, err = program.Explain(target, plans...)
			}
			fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		},
	}
	addPlanFlag(cmd, &plan)
	addJSONFlag(cmd, &asJSON)
	addThreadsFlag(cmd, &options.Threads)
	addDefaultSchedulesFlag(cmd, &options.DefaultSchedules)
	cmd.Flags().StringVar(&pass, "pass", "", "print the program after this pass: "+strings.Join(compiler.Passes(), ", "))
	cmd.Flags().BoolVar(&plain, "plain", false, "with --pass: follow the way to plain C, not tuned C")
	completeFlag(cmd, "pass", compiler.Passes()...)
	return cmd
}
