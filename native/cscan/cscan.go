// Package cscan checks rendered C against the course's rules.
//
// It judges the preprocessed text, so macros hide nothing and comments trip nothing. Of the system's headers it keeps
// only what the kernel uses. Keywords are found among the tokens, and the signature, calls and recursion on a syntax
// tree; if valid C cannot be parsed, the report says which rules went unchecked. The parser is not hardened against
// hostile input, so it runs in a process of its own, confined on Linux. It needs Linux or macOS.
//
// Package verify preprocesses, compiles and calls [Check] in one step. Check is safe for concurrent use.
package cscan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler"
)

// Rule is one of the course's rules for rendered C.
type Rule uint8

// The rules.
const (
	Signature   Rule = iota // kernel takes one pointer for each buffer, of its type
	Size                    // at most Rules.MaxBytes
	Loopless                // no for, under Rules.Loopless
	ControlFlow             // no while, do or goto
	Recursion               // direct or mutual
	Calls                   // only helpers, <math.h>, memcpy, memset, pure builtins and uir_parallel_for
	Assembly                // inline
	Attributes              // only those that tune code: no constructor, section or alias
	OpenMP                  // no call to its runtime, which a worker does not have
	Tuning                  // no pragma or attribute that Rules forbids
)

func (r Rule) String() string {
	return [...]string{"signature", "size", "loop", "control flow", "recursion", "calls", "assembly", "attributes", "OpenMP", "tuning"}[r]
}

// Rules is what a program asks of its kernel.
type Rules struct {
	Buffers  []compiler.Buffer
	MaxBytes int  // 0 for no limit
	Loopless bool // forbids for
	AnyLoop  bool // allows while, do and goto

	NoOptimizePragmas  bool // forbids pragmas and attributes that change how the C compiler optimizes
	NoTargetAttributes bool // forbids those that change its instruction set

	// Lenient is for C that is not graded. It lifts the rules on size and loops, allows malloc, the pure parts of the C
	// library and assert, and excuses what kernel cannot reach, which must then be left out of Kernel.Object.
	Lenient bool
	MayExit bool // Lenient allows exit too
}

// Kernel is a C file that the C compiler has accepted.
type Kernel struct {
	Name         string
	Source       []byte // as UTF-8
	Preprocessed []byte // the output of cc -E, line markers included
	Object       []byte // optional: the ELF or Mach-O shared object built from Preprocessed with -nostdlib
}

// Violation is one place where a rule is broken.
type Violation struct {
	Rule    Rule
	File    string
	Line    int
	Message string
}

func (v Violation) String() string { return fmt.Sprintf("%s:%d: %s", v.File, v.Line, v.Message) }

// Report is the result of a check.
type Report struct {
	Violations []Violation // by line; the first few of each rule
	Unchecked  []Rule
	Reason     string      // why those went unchecked
	Lifted     []Violation // those that Rules.Lenient excuses, likewise
}

// Check reports where the kernel breaks the rules. The error is the context's, or a fault of the system.
func Check(ctx context.Context, kernel Kernel, rules Rules) (*Report, error) {
	report, err := scanConfined(ctx, request{kernel, rules})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return report, err
}

type request struct {
	Kernel Kernel
	Rules  Rules
}

// scan publishes a report that needs no tree, then a whole one if the parser comes back.
func scan(kernel Kernel, rules Rules, publish func(Report)) {
	unit := newUnit(kernel)
	withoutTree := &findings{unit: unit, rules: rules}
	withoutTree.checkSize(rules.MaxBytes)
	withoutTree.checkTokens(rules)
	withoutTree.checkPragmas()
	withTree := &findings{unit: unit, rules: rules, found: slices.Clone(withoutTree.found), lifted: slices.Clone(withoutTree.lifted)}

	withoutTree.checkObject()
	withoutTree.checkBuiltinTokens()
	treeRules := []Rule{Signature, Recursion}
	if kernel.Object == nil {
		treeRules = append(treeRules, Calls)
	}
	publish(withoutTree.report(treeRules, "the C parser gave up"))

	tree, err := parse(unit)
	if err != nil {
		publish(withoutTree.report(treeRules, err.Error()))
		return
	}
	withTree.checkCalls(tree.ast)
	if tree.typeError == nil {
		withTree.checkSignature(tree.ast, rules.Buffers)
	}
	withTree.checkObject()
	if tree.typeError != nil {
		publish(withTree.report([]Rule{Signature}, tree.typeError.Error()))
		return
	}
	publish(withTree.report(nil, ""))
}

// findings collects the violations of one unit.
type findings struct {
	*unit
	rules         Rules
	found, lifted []Violation
}

const maxPerRule = 5

func count(list []Violation, rule Rule) (n int) {
	for _, v := range list {
		if v.Rule == rule {
			n++
		}
	}
	return n
}

func (f *findings) count(rule Rule) int { return count(f.found, rule) }

// listFor returns the list that takes a violation at a place.
func (f *findings) listFor(rule Rule, at place) *[]Violation {
	excused := rule == Size || rule == Loopless || rule == ControlFlow ||
		at.unreached && rule != Signature && rule != Attributes // a constructor runs though nothing calls it
	if f.rules.Lenient && excused {
		return &f.lifted
	}
	return &f.found
}

func (f *findings) add(rule Rule, at place, format string, args ...any) {
	record(f.listFor(rule, at), Violation{rule, at.file, at.line, fmt.Sprintf(format, args...)})
}

func record(list *[]Violation, violation Violation) {
	if count(*list, violation.Rule) < maxPerRule && !slices.Contains(*list, violation) {
		*list = append(*list, violation)
	}
}

func (f *findings) report(unchecked []Rule, reason string) Report {
	for _, list := range [][]Violation{f.found, f.lifted} {
		slices.SortStableFunc(list, func(a, b Violation) int { return cmp.Compare(a.Line, b.Line) })
	}
	return Report{f.found, unchecked, reason, f.lifted}
}
