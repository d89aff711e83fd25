package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/uirjit/uirjit/compiler"
)

// An ignoring says when some flags of a command have no effect. They get a warning and not an error, because a script
// may pass the same flags to several commands.
type ignoring struct {
	commands, flags string // lists of names
	reason          string // ends the warning
	applies         func(invocation) bool
}

var ignorings = []ignoring{
	{"run simplify render convert fill exec explain bench sweep tune verify profile doctor cache version", "week", "on this command", always},
	{"fill doctor cache version", "edition", "on this command", always},
	{"fuzz doctor cache version", "size", "on this command", always},

	{"exec", "plan plain threads default-schedules", "with --engine interp", func(c invocation) bool { return c.value("engine") == "interp" }},
	{"exec", "default-schedules", "with --c", with("c")},
	{"exec", "bits", "with --out SLOT=-", func(c invocation) bool {
		return slices.ContainsFunc(c.values("out"), func(out string) bool { return strings.HasSuffix(out, "=-") })
	}},
	{"exec explain bench", "default-schedules", "with --plain", with("plain")},
	{"explain", "threads", "with --plain", with("plain")},
	{"explain", "plan plain threads default-schedules", "before the pass plan", func(c invocation) bool {
		return slices.Contains(compiler.Passes()[:slices.Index(compiler.Passes(), "plan")], c.value("pass"))
	}},
	{"render", "threads default-schedules", "without --tuned", without("tuned")},

	{"bench", "variants c compiler plain cflags threads default-schedules seed inputs budget samples format html svg against " +
		"tolerance fail-on-regression size edition", "with --list", with("list")},
	{"bench", "tolerance", "without --against", without("against")},
	{"bench", "plain default-schedules", "when --variants names no plan", func(c invocation) bool {
		return !slices.ContainsFunc(c.values("variants"), func(variant string) bool {
			_, err := compiler.ParsePlan(strings.TrimSpace(variant))
			return err == nil
		})
	}},

	{"verify", "default-schedules", "on a kernel that is not uirjit's own", invocation.hasKernel},
	{"verify", "in-process", "without a kernel", func(c invocation) bool { return !c.hasKernel() }},
	{"verify", "seed", "with --replay or --in", func(c invocation) bool { return (c.has("replay") || c.has("in")) && !c.has("compiler") }},

	{"test", "allow-read trust", "without --confine", without("confine")},
	{"test", "build-time", "without --compiler", without("compiler")},
	{"grade", "out seed", "with --check", with("check")},
	{"grade", "seed jobs threads baseline allow-read build-time run build trust",
		"when no submission is given", func(c invocation) bool { return len(c.args) == 0 }},
	{"grade", "edition week size", "without a submission or --suite", func(c invocation) bool { return len(c.args) == 0 && !c.has("suite") }},
}

// invocation is a parsed command line.
type invocation struct {
	cmd  *cobra.Command
	args []string
}

func (c invocation) value(flag string) string { return c.cmd.Flag(flag).Value.String() }
func (c invocation) hasKernel() bool          { return len(c.args) == 2 || c.has("compiler") }

func (c invocation) values(flag string) []string {
	return c.cmd.Flag(flag).Value.(pflag.SliceValue).GetSlice()
}

// has reports whether the flag is given, and not as --flag=false.
func (c invocation) has(flag string) bool {
	return c.cmd.Flags().Changed(flag) && (c.cmd.Flag(flag).Value.Type() != "bool" || c.value(flag) == "true")
}

func always(invocation) bool                 { return true }
func with(flag string) func(invocation) bool { return func(c invocation) bool { return c.has(flag) } }
func without(flag string) func(invocation) bool {
	return func(c invocation) bool { return !c.has(flag) }
}

func warnOfIgnoredFlags(cmd *cobra.Command, args []string) {
	command := cmd
	for command.HasParent() && command.Parent().HasParent() { // as cache is to cache clear
		command = command.Parent()
	}
	c, warned := invocation{cmd, args}, map[string]bool{}
	for _, rule := range ignorings {
		if !slices.Contains(strings.Fields(rule.commands), command.Name()) || !rule.applies(c) {
			continue
		}
		for flag := range strings.FieldsSeq(rule.flags) {
			if c.has(flag) && !warned[flag] {
				warned[flag] = true
				warn(cmd, fmt.Sprintf("--%s has no effect %s", flag, rule.reason))
			}
		}
	}
}
