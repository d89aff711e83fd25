package main

import (
	"strings"
	"testing"
)

func TestIgnoringsNameRealFlags(t *testing.T) {
	root := newRootCommand(nil, nil)
	for _, rule := range ignorings {
		for name := range strings.FieldsSeq(rule.commands) {
			cmd, _, _ := root.Find([]string{name})
			for flag := range strings.FieldsSeq(rule.flags) {
				if cmd == root || cmd.Flag(flag) == nil {
					t.Errorf("there is no %s --%s", name, flag)
				}
			}
		}
	}
}

func TestAnIgnoredFlagGetsOneWarning(t *testing.T) {
	for line, want := range map[string]string{
		"exec p --engine interp --plain --default-schedules": "plain default-schedules",
		"exec p --engine interp --plain=false --bits":        "",
		"exec p --plain --threads 2 --plan fused":            "",
		"exec p --c k.c --default-schedules --threads 2":     "default-schedules",
		"exec p --bits --out 1=-":                            "bits",
		"render p --threads 2 --week 3 --edition 2":          "week threads",
		"render p --threads 2 --tuned":                       "",
		"explain p --pass check --plan fused":                "plan",
		"explain p --pass plan --plan fused":                 "",
		"bench --list -k dot --html x":                       "html",
		"bench --tolerance 3 --plain":                        "tolerance",
		"bench --variants baseline,interp --plain":           "plain",
		"verify p --in-process --default-schedules":          "in-process",
		"verify p k.c --in-process --default-schedules":      "default-schedules",
		"verify p k.c --replay saved --seed 2":               "seed",
		"fuzz --compiler cc --week 3 --size n=1":             "size",
		"test --trust --week 3":                              "trust",
		"test --trust --confine --compiler cc":               "",
		"grade --out results --seed 1":                       "seed",
		"grade --out results --suite s --rubric r --week 6":  "",
		"grade --out results --seed 1 student-a":             "",
		"cache clear --edition 2 --timeout 3":                "edition",
		"--week 3 --edition 2 --size n=1 p.uir":              "",
	} {
		cmd, rest, _ := newRootCommand(nil, nil).Find(strings.Fields(line))
		if err := cmd.ParseFlags(rest); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		var stderr strings.Builder
		cmd.SetErr(&stderr)
		warnOfIgnoredFlags(cmd, cmd.Flags().Args())
		var warned []string
		for warning := range strings.Lines(stderr.String()) {
			warned = append(warned, strings.Fields(strings.TrimPrefix(warning, "warning: --"))[0])
		}
		if got := strings.Join(warned, " "); got != want {
			t.Errorf("%s: warned of %q, want %q", line, got, want)
		}
	}
}
