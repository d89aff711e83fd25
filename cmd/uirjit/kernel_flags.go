package main

import (
	"fmt"
	"strconv"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/spf13/cobra"
)

// planFlag is --plan.
type planFlag compiler.Plan

func (p *planFlag) Type() string   { return "plan" }
func (p *planFlag) String() string { return compiler.Plan(*p).String() }

func (p *planFlag) Set(text string) error {
	plan, err := compiler.ParsePlan(text)
	*p = planFlag(plan)
	return err
}

func addPlanFlag(cmd *cobra.Command, plan *compiler.Plan) {
	cmd.Flags().Var((*planFlag)(plan), "plan", "which values get a temporary: auto, fused or materialized")
	var names []string
	for _, plan := range compiler.Plans() {
		names = append(names, plan.String())
	}
	completeFlag(cmd, "plan", names...)
}

// threadsFlag is --threads.
type threadsFlag int

func (t *threadsFlag) Type() string   { return "int" }
func (t *threadsFlag) String() string { return strconv.Itoa(int(*t)) }

func (t *threadsFlag) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 || n > native.MaxThreads {
		return fmt.Errorf("want a number from 1 to %d, or 0 for one per CPU", native.MaxThreads)
	}
	*t = threadsFlag(n)
	return nil
}

func addThreadsFlag(cmd *cobra.Command, threads *int) {
	cmd.Flags().Var((*threadsFlag)(threads), "threads", "threads that a kernel may use (default: GOMAXPROCS)")
}

func addDefaultSchedulesFlag(cmd *cobra.Command, ignoreWinners *bool) {
	cmd.Flags().BoolVar(ignoreWinners, "default-schedules", false, "ignore the winners that uirjit tune has found")
}
