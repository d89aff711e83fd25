package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/uirjit/uirjit/compiler"
)

const (
	editionSetting = "UIRJIT_EDITION"
	lastWeek       = 10
)

// editionFlag is --edition. Zero leaves the choice to the command or the file.
type editionFlag compiler.Edition

func (e *editionFlag) Type() string   { return "1|2" }
func (e *editionFlag) String() string { return strconv.Itoa(int(*e)) }

func (e *editionFlag) Set(text string) error {
	if text != "1" && text != "2" {
		return errors.New("want 1 or 2")
	}
	*e = editionFlag(text[0] - '0')
	return nil
}

// weekFlag is --week. Zero is no week in particular.
type weekFlag int

func (w *weekFlag) Type() string   { return "int" }
func (w *weekFlag) String() string { return strconv.Itoa(int(*w)) }

func (w *weekFlag) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > lastWeek {
		return fmt.Errorf("want a week of the course, from 1 to %d", lastWeek)
	}
	*w = weekFlag(n)
	return nil
}

// addEditionFlags gives root and all its commands --edition and --week.
func addEditionFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.Var(new(editionFlag), "edition", "the edition of the course that programs are in (default: "+editionSetting+", or by their spelling)")
	flags.Var(new(weekFlag), "week", "the week of an outcome test; week 1 has a narrower language and budgets")
	completeFlag(root, "edition", "1", "2")
}

// applyEditionSetting takes --edition from the environment, unless it is given.
func applyEditionSetting(cmd *cobra.Command) error {
	flag, setting := cmd.Flag("edition"), os.Getenv(editionSetting)
	if flag.Changed || setting == "" {
		return nil
	}
	if err := flag.Value.Set(setting); err != nil {
		return fmt.Errorf("%s=%q: %w", editionSetting, setting, err)
	}
	return nil
}

// parseOptions returns how the command line asks for programs to be read.
func parseOptions(cmd *cobra.Command) compiler.ParseOptions {
	return compiler.ParseOptions{Edition: compiler.Edition(*cmd.Flag("edition").Value.(*editionFlag))}
}

// week returns --week, or 0.
func week(cmd *cobra.Command) int { return int(*cmd.Flag("week").Value.(*weekFlag)) }
