package main

import (
	"cmp"
	"fmt"
	"runtime"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify"
)

// cFlags say how somebody else's C is built and called.
type cFlags struct {
	cflags string
	time   durationFlag
}

func (c *cFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.cflags, "cflags", "", "C compiler `flags` for the kernel, after the baseline's")
	cmd.Flags().Var(&c.time, "time", "limit on each compiler and on each call (default: the program's # time, or 10s)")
}

// options completes a command's own options with these flags and the program's headers.
func (c *cFlags) options(program *compiler.Program, options verify.COptions) (_ verify.COptions, err error) {
	name, source := program.Source()
	if options.Headers, err = (compiler.ParseOptions{Edition: program.Edition()}).ReadHeaders([]byte(source)); err != nil {
		return options, unreadable(name, err)
	}
	options.Headers.Time = cmp.Or(time.Duration(c.time), options.Headers.Time)
	if options.Flags, err = shellquote.Split(c.cflags); err != nil {
		return options, fmt.Errorf("--cflags: %w", err)
	}
	options.Threads = cmp.Or(options.Threads, runtime.GOMAXPROCS(0))
	return options, nil
}

// refuseFlags is a usage error if any of the flags is given.
func refuseFlags(cmd *cobra.Command, reason string, flags ...string) error {
	for _, flag := range flags {
		if cmd.Flags().Changed(flag) {
			return usageError(cmd, fmt.Errorf("--%s %s", flag, reason))
		}
	}
	return nil
}
