package main

import (
	"errors"
	"strconv"
	"time"

	"github.com/spf13/cobra"
)

// durationFlag is a flag that takes a Go duration such as 1m30s, or a bare number of seconds.
type durationFlag time.Duration

func (d *durationFlag) Type() string { return "duration" }

func (d *durationFlag) String() string {
	if *d == 0 {
		return "0"
	}
	return time.Duration(*d).String()
}

func (d *durationFlag) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	value, err := time.ParseDuration(text)
	if err != nil || value < 0 {
		return errors.New("want a length of time such as 30s, 1.5m or 200ms")
	}
	*d = durationFlag(value)
	return nil
}

// completeFlag has the shell offer these values for one of cmd's flags.
func completeFlag(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// completeFiles is a ValidArgsFunction that has the shell offer files with these extensions, such as "uir".
func completeFiles(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}
