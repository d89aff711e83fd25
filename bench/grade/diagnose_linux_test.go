package grade

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify"
)

var allBugs = flag.Bool("all-bugs", false, "plant every bug in testdata/mycc, and not just a few")

const mycc = "../../testdata/mycc/"

// Each row has the bugs that are planted, and the statement that is first computed wrongly.
var plantedBugs = []struct {
	program, bugs, culprit string
	line                   int
	with                   string // another statement that the diagnosis must name
	quick                  bool
}{
	{"attention", "inverse-permute", "by_feature", 12, "", false},
	{"attention", "reshape-view", "rows", 27, "by_head", false},
	{"attention", "expand-index", "q_wide", 9, "", false},
	{"attention", "max-from-zero", "peak", 15, "", false},
	{"attention", "true-division", "shares", 25, "", false},
	{"attention", "short-literals", "epsilon", 21, "", false},
	{"attention", "dropped-tail", "write", 31, "", false},
	{"stencil", "pad-sides", "padded", 7, "", false},
	{"stencil", "pad-value", "padded", 7, "bright", false},
	{"stencil", "shrink-offset", "older", 9, "", false},
	{"stencil", "no-stack", "taps", 11, "", true},
	{"stencil", "missing-helper", "level", 13, "", false},
	{"stencil", "endless-sin", "wave", 14, "", false},
	{"hash", "c-modulo", "bucket", 9, "first", false},
	{"hash", "signed-overflow", "mixed", 7, "first", false},
	{"hash", "call-cache", "second", 14, "first", false},
	{"rows", "c-modulo", "residue", 15, "", true},
	{"rows", "stale-accumulator", "so_far", 17, "", false},
	{"rows", "short-upcast", "u", 11, "", false},
	{"swap", "lazy-load", "a", 5, "", false},
	{"train", "recip-gradient", "slope", 21, "sigmoid", false},
	{"train", "gradient-overwrite", "slope", 21, "squares", false},

	// A second bug, which only the edited programs meet, must not take the blame.
	{"table", "max-from-zero no-reshape", "peaks", 12, "", false},
	{"stencil", "shrink-offset dropped-tail", "older", 9, "", false},
}

func TestPlantedBugsAreNamedAndShrunk(t *testing.T) {
	t.Setenv("UIRJIT_CACHE", t.TempDir())
	for _, bug := range plantedBugs {
		if !bug.quick && !*allBugs {
			continue
		}
		t.Run(bug.program+" "+bug.bugs, func(t *testing.T) {
			program, err := compiler.ParseOptions{}.Load(t.Context(), mycc+"programs/"+bug.program+".uir")
			if err != nil {
				t.Fatal(err)
			}
			command := "python3 -S " + mycc + "mycc.py "
			if program.Edition() == compiler.SecondEdition {
				command += "--second "
			}
			right, wrong := openCompiler(t, command), openCompiler(t, command+bug.bugs)
			attempt, err := wrong.Verify(t.Context(), program, verify.COptions{Seed: 1})
			if err != nil || attempt.OK() {
				t.Fatalf("the bug does not show: %v", err)
			}
			d, err := wrong.Diagnose(t.Context(), attempt, 5*time.Minute)
			if err != nil {
				t.Fatal(err)
			}
			named := slices.ContainsFunc(slices.Concat(d.Calls, d.Others), func(s compiler.Statement) bool { return s.Name == bug.with })
			if d.Culprit == nil || d.Culprit.Name != bug.culprit || d.Culprit.Line != bug.line || bug.with != "" && !named {
				t.Errorf("want %%%s on line %d, with %q; got\n%v", bug.culprit, bug.line, bug.with, d)
			}
			if statements := strings.Count(d.Program, "\n"); statements != d.Statements || statements > 15 {
				t.Errorf("%d statements are left:\n%v", statements, d)
			}
			checkSaved(t, d, right, openCompiler(t, command+strings.Fields(bug.bugs)[0]))
		})
	}
}

// checkSaved makes sure that the saved program is small, fails with the one bug, and passes without it.
func checkSaved(t *testing.T, d *Diagnosis, right, wrong *Compiler) {
	t.Helper()
	if err := d.Save(t.TempDir()); err != nil {
		t.Fatal(err)
	}
	small, err := compiler.ParseOptions{Edition: d.whole.Program.Edition()}.Load(t.Context(), filepath.Join(d.Saved, "small.uir"))
	if err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(small.Buffers(), func(b compiler.Buffer) bool { return b.Len > 128 }) {
		t.Errorf("the sizes are not small:\n%s", d.Program)
	}
	for c, want := range map[*Compiler]bool{right: true, wrong: false} {
		attempt, err := c.Verify(t.Context(), small, verify.COptions{Seed: 1, Timed: true})
		if err != nil || attempt.OK() != want {
			t.Fatalf("verified should be %t: %v, %v", want, attempt, err)
		}
		if saved, _ := os.ReadFile(filepath.Join(d.Saved, "small.c")); !want && string(saved) != string(attempt.C) {
			t.Errorf("small.c is not the compiler's C:\n%s", saved)
		}
	}
}

func TestSymptoms(t *testing.T) {
	crash := func(frame, last string) symptom {
		stderr := "Traceback (most recent call last):\n  File \"mycc.py\", line " + frame + ", in emit\n    x = y[k]\n" + last
		a := Attempt{Refusal: &RenderError{"the compiler's render exited with status 1", stderr}}
		a.options.Headers.Time = time.Second
		return a.symptom()
	}
	for _, alike := range [][2]symptom{
		{crash("7", "KeyError: '%x'"), crash("7", "KeyError: '%y_out'")},
		{crash("7", "ValueError: -2.5 at index -1"), crash("7", "ValueError: 3.0 at index 12")},
		{crash("7", "ValueError: shape (4, 16, 3)"), crash("7", "ValueError: shape (2, 3)")},
	} {
		if alike[0] != alike[1] {
			t.Errorf("these should be one symptom: %q", alike)
		}
	}
	for _, unlike := range [][2]symptom{
		{crash("7", "KeyError: 'pad'"), crash("7", "KeyError: 'reshape'")},
		{crash("7", "KeyError: 'exp2'"), crash("7", "KeyError: 'log2'")},
		{crash("7", "AssertionError"), crash("90", "AssertionError")},
	} {
		if unlike[0] == unlike[1] {
			t.Errorf("these should be two symptoms: %q", unlike)
		}
	}
}

func TestNoStatementIsBlamedIfEveryProgramFails(t *testing.T) {
	first, err := compiler.Load(t.Context(), mycc+"programs/stencil.uir")
	if err != nil {
		t.Fatal(err)
	}
	second, err := inEdition(t.Context(), first, compiler.SecondEdition)
	if err != nil {
		t.Fatal(err)
	}
	blamesNothing := func(c *Compiler, attempt *Attempt, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		if d, err := c.Diagnose(t.Context(), attempt, 0); err != nil || d.Culprit != nil || !strings.Contains(d.Note, "simplest programs") {
			t.Errorf("after %v\ngot %v, %v", attempt, d, err)
		}
	}
	for _, command := range []string{"false", "true", "sh -c 'echo no C'"} {
		c := openCompiler(t, command)
		for _, program := range []*compiler.Program{first, second} {
			attempt, err := c.Verify(t.Context(), program, verify.COptions{})
			blamesNothing(c, attempt, err)
		}
	}
	c := openCompiler(t, "sh -c 'exit 7'")
	for random, err := range c.Fuzz(t.Context(), FuzzOptions{Week: 1, Seed: 1}) {
		blamesNothing(c, random.Attempt, err)
		break
	}
}
