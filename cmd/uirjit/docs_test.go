//go:build linux || darwin

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// shownCommand is a line of the manual or of --help that runs uirjit.
type shownCommand struct {
	line   string   // without its prompt
	args   []string // uirjit's own, up to any comment or shell operator
	output []string // the lines shown beneath it, if it has a prompt
}

var (
	codeBlock   = regexp.MustCompile("(?ms)^ *```(?:sh|console|bash|shell)?\n(.*?)^ *```$|^ *```\\w+\n.*?^ *```$")
	commandLine = regexp.MustCompile(`^\s*(\$ )?((?:\w+=\S+ )*)(?:\./)?(?:bin/)?uirjit (.*)`)
	shellWord   = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)
	shellSyntax = regexp.MustCompile(`^(#|\||&|;|\d?>|<)`)
	placeholder = regexp.MustCompile(`\b(FILE|PATH|DIR|SUBMISSION|COMMAND)\b|\[`)
)

func shownCommands(block string) []shownCommand {
	var commands []shownCommand
	prompted := false
	for line := range strings.Lines(strings.ReplaceAll(block, "\\\n", "")) {
		line = strings.TrimRight(line, " \n")
		match := commandLine.FindStringSubmatch(line)
		if match == nil || placeholder.MatchString(match[3]) && !strings.Contains(match[3], "$") {
			if prompted = prompted && !strings.HasPrefix(line, "$ "); prompted {
				commands[len(commands)-1].output = append(commands[len(commands)-1].output, line)
			}
			continue
		}
		command := shownCommand{line: match[2] + "uirjit " + match[3]}
		for _, word := range shellWord.FindAllString(match[3], -1) {
			if shellSyntax.MatchString(word) {
				break
			}
			command.args = append(command.args, strings.Trim(word, `"'`))
		}
		commands, prompted = append(commands, command), match[1] != ""
	}
	return commands
}

// checkUsage fails if the command, one of its flags or its number of arguments is not one that uirjit takes.
func (c shownCommand) checkUsage(t *testing.T) {
	t.Helper()
	cmd, rest, err := newRootCommand(nil, nil).Find(c.args)
	if err == nil {
		cmd.InitDefaultHelpFlag()
		cmd.InitDefaultVersionFlag()
		err = cmd.ParseFlags(rest)
	}
	if err == nil && !cmd.Flags().Changed("help") {
		err = cmd.ValidateArgs(cmd.Flags().Args())
	}
	if err != nil {
		t.Errorf("%s: %v", c.line, err)
	}
}

// practical reports whether the command is quick, and whether the files that it reads are in dir, not the reader's own.
func (c shownCommand) practical(dir string) bool {
	quick := []string{"run", "simplify", "render", "exec", "explain", "verify", "doctor", "cache", "version", "completion"}
	command, _, _ := strings.Cut(c.line, "#")
	if !slices.Contains(quick, c.args[0]) || !strings.HasPrefix(command, "uirjit") || strings.ContainsAny(command, "$~") {
		return false
	}
	return !slices.ContainsFunc(c.args, func(arg string) bool {
		if arg == "-" || c.args[0] == "verify" && strings.Contains(arg, "workloads") {
			return true
		}
		_, err := os.Stat(filepath.Join(dir, arg))
		return err != nil && (strings.HasSuffix(arg, ".uir") || strings.HasSuffix(arg, ".c"))
	})
}

func (c shownCommand) run(t *testing.T, dir string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", c.line)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	shown := strings.Join(c.output, "\n")
	// The manual also shows checks that fail, and errors.
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && (exit.ExitCode() == exitFailed || strings.Contains(shown, "invalid:")) {
		err = nil
	}
	if err != nil {
		t.Errorf("%s: %v\n%s", c.line, err, output)
	} else if c.args[0] == "exec" && shown != "" && strings.TrimSpace(string(output)) != strings.TrimSpace(shown) {
		t.Errorf("%s printed\n%s\nbut the manual shows\n%s", c.line, output, shown)
	}
}

// checkoutCopy returns a folder that looks like the repository to a command, and takes what the command writes.
func checkoutCopy(t *testing.T, root string) string {
	dir := t.TempDir()
	for _, folder := range []string{"bench", "compiler", "docs", "native", "testdata"} {
		if err := os.Symlink(filepath.Join(root, folder), filepath.Join(dir, folder)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestCommandsInTheManual(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("UIRJIT_CACHE", t.TempDir())
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	readme, _ := filepath.Glob(filepath.Join(root, "*.md"))
	ran := 0
	for _, page := range append(readme, pages...) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			dir := checkoutCopy(t, root)
			for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
				for _, command := range shownCommands(block[1]) {
					if command.checkUsage(t); command.practical(dir) {
						t.Log(command.line)
						command.run(t, dir)
						ran++
					}
				}
			}
		})
	}
	if ran == 0 {
		t.Error("no command was found to run")
	}
}

func TestCommandsInTheHelp(t *testing.T) {
	root := newRootCommand(nil, nil)
	for _, cmd := range append(root.Commands(), root) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("the help of %q shows no example of it", cmd.CommandPath())
		}
		for _, command := range shownCommands(cmd.Example) {
			command.checkUsage(t)
		}
	}
}

func TestTheLibraryGuideShowsTheExampleThatRuns(t *testing.T) {
	guide, guideErr := os.ReadFile("../../docs/library.md")
	example, exampleErr := os.ReadFile("../../native/verify/example_plans_test.go")
	if err := errors.Join(guideErr, exampleErr); err != nil {
		t.Fatal(err)
	}
	_, shown, _ := strings.Cut(string(guide), "```go\n")
	shown, _, _ = strings.Cut(shown, "```")
	if running := strings.NewReplacer("\t", "", "../../docs/examples/", "").Replace(string(example)); shown == "" || !strings.Contains(running, shown) {
		t.Errorf("this is not in the example:\n%s", shown)
	}
}
