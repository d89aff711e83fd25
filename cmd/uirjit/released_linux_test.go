package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// A file in testdata/released holds what a release's own binary did. Its comment is a transcript: lines that start with
// "$ " are commands, and the lines beneath each are facts about it. Its file "flags" lists the commands and flags.
var recordFrom = flag.String("record-release", "", "rewrite the facts of the selected release from this `binary` of it")

func TestWhatWasReleasedStillWorks(t *testing.T) {
	paths, _ := filepath.Glob("testdata/released/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no release is recorded")
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			release, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			flags := &release.Files[slices.IndexFunc(release.Files, func(f txtar.File) bool { return f.Name == "flags" })]
			if *recordFrom == "" {
				checkFlags(t, string(flags.Data))
				replay(t, release, "uirjit")
				return
			}
			flags.Data, release.Comment = []byte(listFlags(*recordFrom)), replay(t, release, *recordFrom)
			if err := os.WriteFile(path, txtar.Format(release), 0o666); err != nil {
				t.Fatal(err)
			}
		})
	}
}

// replay runs the transcript on a binary, checks that each fact still holds, and returns the transcript as it went.
func replay(t *testing.T, release *txtar.Archive, binary string) []byte {
	dir, bin := t.TempDir(), t.TempDir()
	binary, err := exec.LookPath(binary)
	if err != nil || txtar.Write(release, dir) != nil || os.Symlink(binary, filepath.Join(bin, "uirjit")) != nil {
		t.Fatal("cannot set up:", err)
	}
	var transcript bytes.Buffer
	var command string
	var facts []string
	var stderr strings.Builder
	for line := range strings.Lines(string(release.Comment)) {
		fact, isFact := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "  ")
		if !isFact {
			transcript.WriteString(line)
		} else if *recordFrom == "" && !slices.Contains(facts, fact) {
			t.Errorf("%s\nno longer gives %q, only %q\n%s", command, fact, facts, &stderr)
		}
		if next, isCommand := strings.CutPrefix(fact, "$ "); isCommand && !isFact {
			command = next
			stderr.Reset()
			cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
			cmd.Dir, cmd.Stderr = dir, &stderr
			cmd.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "UIRJIT_CACHE="+dir+"/cache", "GORACE=atexit_sleep_ms=0")
			stdout, _ := cmd.Output() // the exit code is a fact
			facts = append(outputFacts(stdout), fmt.Sprint("exit ", cmd.ProcessState.ExitCode()))
			fmt.Fprintf(&transcript, "  %s\n", strings.Join(facts, "\n  "))
		}
	}
	return transcript.Bytes()
}

// outputFacts returns the path and type of each field of a JSON object, and otherwise each distinct line.
func outputFacts(output []byte) (facts []string) {
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, field := range value {
				walk(path+"."+key, field)
			}
		case []any:
			for _, item := range value {
				walk(path+"[]", item)
			}
		case nil:
		default:
			facts = append(facts, fmt.Sprintf("%s %T", path, value))
		}
	}
	var object map[string]any
	if json.Unmarshal(output, &object) == nil {
		walk("", object)
	} else {
		facts = strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' })
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}

// checkFlags reads lines of the form "COMMAND | --NAME [-SHORT] | VALUE...". A flag's type is known by the values that it
// takes, and "alone" stands for none.
func checkFlags(t *testing.T, list string) {
	for line := range strings.Lines(list) {
		parts := strings.Split(line, "|")
		command := strings.Fields(parts[0])
		for name := range strings.FieldsSeq(parts[1]) {
			for value := range strings.FieldsSeq(parts[2]) {
				args := []string{name + "=" + value}
				if value == "alone" {
					args = []string{name}
				}
				cmd, rest, err := newRootCommand(nil, nil).Find(command[1:])
				if err == nil {
					cmd.InitDefaultHelpFlag()
					cmd.InitDefaultVersionFlag()
					err = cmd.ParseFlags(args)
				}
				if long := strings.Fields(parts[1])[0][2:]; err != nil || len(rest) > 0 || !cmd.Flags().Changed(long) {
					t.Errorf("%q no longer takes %s as --%s: %v", command, args, long, err)
				}
			}
		}
	}
}

var (
	listedCommand = regexp.MustCompile(`(?m)^  ([a-z]+) {2,}[A-Z]`)
	listedFlag    = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)`)
)

// listFlags asks a binary what checkFlags reads, for a command and those beneath it.
func listFlags(binary string, command ...string) (list string) {
	help := func(args ...string) ([]byte, error) {
		return exec.Command(binary, slices.Concat(command, []string{"--help"}, args)...).Output()
	}
	text, _ := help()
	for _, match := range listedFlag.FindAllStringSubmatch(string(text), -1) {
		name := match[2]
		list += strings.Join(slices.Concat([]string{"uirjit"}, command, []string{"|", strings.TrimSpace(name + " " + match[1]), "|"}), " ")
		if _, err := help(name); err == nil {
			list += " alone"
		}
		for _, value := range []string{"true", "0", "7", "-7", "1.5", "1m30s", "auto", "fused", "materialized", "any-text"} {
			if _, err := help(name + "=" + value); err == nil {
				list += " " + value
			}
		}
		list += "\n"
	}
	_, commands, _ := strings.Cut(string(text), "\nUsage:")
	for _, match := range listedCommand.FindAllStringSubmatch(commands, -1) {
		list += listFlags(binary, slices.Concat(command, match[1:])...)
	}
	return list
}
