package grade

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/suite"
	"github.com/uirjit/uirjit/bench/grade/internal/text"
	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify"
)

// A Diagnosis says which statement a compiler gets wrong, and has a small program that shows it.
type Diagnosis struct {
	File    string               `json:"file"`              // whose lines the statements have
	Culprit *compiler.Statement  `json:"culprit,omitempty"` // nil if it was not found
	Calls   []compiler.Statement `json:"calls,omitempty"`   // those whose body it is in, the outermost first
	Others  []compiler.Statement `json:"others,omitempty"`  // the computations besides it that the failure needs

	Program    string `json:"program,omitempty"` // empty if no smaller program fails alike
	Statements int    `json:"statements,omitempty"`
	Evidence   string `json:"evidence,omitempty"` // how that program fails
	Note       string `json:"note,omitempty"`     // why the search fell short
	Saved      string `json:"saved,omitempty"`    // the folder that Save wrote to

	whole, small *Attempt
}

// The files that a diagnosis saves, besides inputs and data files.
const (
	wholeKernel  = "kernel.c"
	smallProgram = "small.uir"
	smallKernel  = "small.c"
	smallInputs  = "small-inputs"
)

func newDiagnosis(whole *Attempt) *Diagnosis {
	file, _ := whole.Program.Source()
	return &Diagnosis{File: file, whole: whole}
}

func (d *Diagnosis) with(isolation *compiler.Isolation, small *Attempt, outOfTime bool) *Diagnosis {
	switch d.small = small; {
	case outOfTime:
		d.Note = "the search ran out of time"
	case isolation == nil:
		d.Note = "the failure goes away when the program is rewritten with one statement on each line and no comments. " +
			"Look at the parser, or for something that differs from run to run"
	case small == nil:
		d.Note = "no statement is named, since the smaller programs do not fail in the same way each time"
	}
	if small != nil {
		d.Culprit, d.Calls, d.Others, d.Statements = isolation.Culprit, isolation.Calls, isolation.Others, isolation.Statements
		_, d.Program = small.Program.Source()
		if f := small.finding(); f != nil {
			d.Evidence = f.Error()
		} else {
			d.Evidence = paragraphs(small.Refusal.Cause, briefly(small.Refusal.Stderr))
		}
	}
	return d
}

// briefly keeps only the end of a traceback, which has been shown once for the whole program.
func briefly(stderr string) string {
	const mostLines = 6
	if strings.Count(stderr, "\n") < mostLines {
		return stderr
	}
	return lastLine(stderr)
}

// String names the statement, and shows the small program if it is short.
func (d *Diagnosis) String() string {
	const mostOthers, mostShown = 5, 30
	var lines []string
	name := func(format string, s compiler.Statement) {
		lines = append(lines, text.Short(fmt.Sprintf("%s:%d: "+format, d.File, s.Line, s.Text)))
	}
	if d.Culprit != nil && d.whole.Refusal != nil && !d.whole.asserts {
		name("the first statement that the compiler fails on is %s", *d.Culprit)
	} else if d.Culprit != nil {
		name("the first statement that goes wrong is %s", *d.Culprit)
	}
	for _, call := range d.Calls {
		name("  in the body of %s", call)
	}
	if d.Culprit != nil && len(d.Others) <= mostOthers {
		for _, other := range d.Others {
			name("  together with %s", other)
		}
	}
	if d.Program != "" && d.Statements <= mostShown {
		lines = append(lines, fmt.Sprintf("these %d statements fail too:", d.Statements), indent(text.Block(d.Program)), d.Evidence)
	} else if d.Program != "" {
		lines = append(lines, fmt.Sprintf("a program of %d statements fails too", d.Statements))
	}
	if d.Note != "" {
		lines = append(lines, "note: "+d.Note)
	}
	if d.Saved != "" && d.small != nil {
		saved := "saved: " + text.Line(filepath.Join(d.Saved, smallProgram))
		if d.small.Refusal == nil {
			saved += ", and its C as " + smallKernel
		}
		lines = append(lines, saved)
	} else if d.Saved != "" {
		lines = append(lines, "saved in "+text.Line(d.Saved))
	}
	return paragraphs(lines...)
}

func indent(s string) string { return "    " + strings.ReplaceAll(s, "\n", "\n    ") }

// Save writes small.uir with its C and its failing inputs into dir, which it creates, beside case.uir and kernel.c for the
// whole program. With no dir it takes a new temporary folder.
func (d *Diagnosis) Save(dir string) (err error) {
	if dir == "" {
		if dir, err = os.MkdirTemp("", "uirjit-failure-"); err != nil {
			return err
		}
	}
	files, err := suite.HandoutOf(d.whole.Program)
	if err != nil {
		return err
	}
	files[wholeKernel] = d.whole.C
	if d.small != nil {
		files[smallProgram], files[smallKernel] = []byte(d.header()+d.Program), d.small.C
	}
	if err := keepFiles(dir, files, d.File); err != nil {
		return err
	}
	if d.Saved = dir; d.small == nil || d.small.Report == nil || d.small.finding().Inputs == nil {
		return nil
	}
	return verify.SaveInputs(filepath.Join(dir, smallInputs), d.small.Program, *d.small.finding().Inputs)
}

// header makes the small program a test of the kind that failed. A test of asserts needs none.
func (d *Diagnosis) header() string {
	if d.whole.asserts {
		return ""
	}
	return "# render\n"
}

// keepFiles writes the files that are not empty, and removes what an earlier run left under the names of the others. It
// leaves alone the program that they come from, which may be one that was kept there.
func keepFiles(dir string, files suite.Handout, origin string) error {
	source, _ := os.Stat(origin)
	stale, _ := fs.Glob(os.DirFS(dir), smallInputs+"/slot*.bin")
	for _, name := range []string{suite.NeutralName, wholeKernel, smallProgram, smallKernel} {
		path := filepath.Join(dir, name)
		if existing, err := os.Stat(path); err == nil && source != nil && os.SameFile(source, existing) {
			if name == smallProgram {
				return fmt.Errorf("%s is the program itself: choose another folder", path)
			}
			delete(files, name)
		} else if files[name] == nil {
			delete(files, name)
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	for _, name := range stale {
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	_, err := files.Write(dir)
	return err
}
