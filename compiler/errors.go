package compiler

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// ErrStepBudget ends an interpretation that has taken [InterpretOptions.MaxSteps].
var ErrStepBudget = interp.ErrStepBudget

// Problem is one thing wrong with a program, and its place.
type Problem struct {
	Path      string
	Line, Col int // from 1; both 0 if the whole file is at fault
	Cause     string
	Hint      string // how to mend it; may be empty

	excerpt   string
	laterWeek bool
}

// String gives "invalid: FILE:LINE:COL: cause", and on further lines the statement with a caret, and the hint.
func (p Problem) String() string {
	text := fmt.Sprintf("invalid: %s: %s", p.Path, p.Cause)
	if p.Line > 0 {
		text = fmt.Sprintf("invalid: %s:%d:%d: %s%s", p.Path, p.Line, p.Col, p.Cause, p.excerpt)
	}
	if p.Hint != "" {
		text += "\n  hint: " + p.Hint
	}
	return text
}

// InvalidError says that a program breaks a rule of the language, or is past a limit.
type InvalidError struct {
	Problems []Problem // at least one, in file order
}

// Is reports whether the target is [ErrLaterWeek], and the program is only refused for being of such a week.
func (e *InvalidError) Is(target error) bool {
	return target == ErrLaterWeek && slices.ContainsFunc(e.Problems, func(p Problem) bool { return p.laterWeek })
}

func (e *InvalidError) Error() string {
	lines := make([]string, len(e.Problems))
	for i, problem := range e.Problems {
		lines[i] = problem.String()
	}
	return strings.Join(lines, "\n")
}

// RuntimeError says that a statement is undefined on the data that it met: a division by zero, or a shift count, cast
// or index out of range.
type RuntimeError struct{ Problem }

func (e *RuntimeError) Error() string { return e.String() }

// AssertError is the first assert that does not hold.
type AssertError struct {
	Name        string // without the %
	Path        string
	Line        int
	Index       []int // of the first element that differs; empty for scalars
	DType       DType
	Left, Right uint32 // the bits of that element in each operand
}

func (e *AssertError) Error() string {
	place := "the values differ"
	if len(e.Index) > 0 {
		place = fmt.Sprintf("the first difference is at index %v", e.Index)
	}
	dtype := ir.DType(e.DType)
	return fmt.Sprintf("assert failed: %%%s\n  %s:%d: %s\n  left:  %s\n  right: %s",
		e.Name, e.Path, e.Line, place, ir.WithBits(dtype, e.Left), ir.WithBits(dtype, e.Right))
}

// source is the decoded text of a program, which errors quote.
type source struct{ path, text string }

func (s source) problem(err *ir.Error) Problem {
	p := Problem{Path: s.path, Line: int(err.Pos.Line), Col: int(err.Pos.Col), Cause: err.Cause, Hint: err.Hint}
	number := 0
	for line := range strings.Lines(s.text) {
		if number++; number == p.Line {
			p.excerpt = excerpt(strings.TrimSuffix(line, "\n"), p.Col)
			break
		}
	}
	return p
}

// excerpt quotes the part of a line around a column, with a caret under it.
func excerpt(line string, col int) string {
	const reach = 70
	at := min(col-1, len(line))
	before, after := line[:at], line[at:]
	if len(before) > reach {
		before = "..." + before[len(before)-reach:]
	}
	if len(after) > reach {
		after = after[:reach] + "..."
	}
	printable := func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case !unicode.IsGraphic(r):
			return unicode.ReplacementChar
		}
		return r
	}
	return fmt.Sprintf("\n  %s\n  %*s", strings.Map(printable, before+after), len(before)+1, "^")
}

func (s source) invalid(errs ...*ir.Error) error {
	invalid := new(InvalidError)
	for _, err := range errs {
		invalid.Problems = append(invalid.Problems, s.problem(err))
	}
	return invalid
}

func (s source) laterWeek(err *ir.Error) error {
	problem := s.problem(err)
	problem.laterWeek = true
	return &InvalidError{[]Problem{problem}}
}

// withSwallowedLine adds to an invalid program's problems a comment that hides a line, which is the likelier cause.
func (s source) withSwallowedLine(err error) error {
	invalid, ok := errors.AsType[*InvalidError](err)
	if swallowed := syntax.SwallowedLine(s.text); ok && swallowed != nil {
		invalid.Problems[0].Hint = fmt.Sprintf("on line %d, %s; %s", swallowed.Pos.Line, swallowed.Cause, swallowed.Hint)
	}
	return err
}

// invalidAt blames a node, or the whole program if n is nil.
func (s source) invalidAt(n *ir.Node, format string, args ...any) error {
	var pos ir.Pos
	if n != nil {
		pos = n.Pos
	}
	return s.invalid(ir.Errorf(pos, format, args...))
}

func (s source) runtimeError(n *ir.Node, cause string) *RuntimeError {
	return &RuntimeError{s.problem(ir.Errorf(n.Pos, "runtime error in %%%s: %s", n.Name, cause))}
}

// public turns an error of the checker or the interpreter into one of this package's.
func (s source) public(err error) error {
	if errs, ok := errors.AsType[check.Errors](err); ok {
		return s.invalid(errs...)
	}
	if limit, ok := errors.AsType[*ir.Error](err); ok {
		return s.invalid(limit)
	}
	if fault, ok := errors.AsType[*interp.Fault](err); ok {
		return s.runtimeError(fault.Node, fault.Cause)
	}
	if failure, ok := errors.AsType[*interp.AssertFailure](err); ok {
		n := failure.Node
		return &AssertError{n.Name, s.path, int(n.Pos.Line), failure.Index, DType(n.Args[0].DType), failure.Left, failure.Right}
	}
	return err
}
