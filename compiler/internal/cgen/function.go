package cgen

import (
	"fmt"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

const maxNameLength = 20

// function prints the body of one C function.
type function struct {
	*file
	strings.Builder
	depth   int
	helpers []string // those that it uses, in the order of its text

	// anonymous leaves the program's names out, so that functions that do the same to other arrays come out equal.
	anonymous bool
	names     int
	arrays    map[*loops.Array]string
	locals    map[*loops.Local]string
	atoms     map[*affine.Atom]string
}

func (f *file) newFunction() *function {
	return &function{
		file: f, depth: 1,
		arrays: map[*loops.Array]string{}, locals: map[*loops.Local]string{}, atoms: map[*affine.Atom]string{},
	}
}

// use notes that the function needs a helper, and returns its name.
func (fn *function) use(helper string) string {
	fn.helpers = append(fn.helpers, helper)
	return helper
}

// body prints a function's statements, and hands the helpers that it needs to the file.
func (fn *function) body(statements []loops.Stmt) {
	fn.block(statements)
	fn.linked = append(fn.linked, fn.helpers...)
}

// newName makes a name from the program's. Lower case and a number keep it clear of keywords, macros and helpers.
func (fn *function) newName(hint string) string {
	hint = strings.ToLower(hint[:min(len(hint), maxNameLength)])
	if fn.anonymous || hint == "" {
		hint = "v"
	} else if hint[0] < 'a' {
		hint = "v" + hint
	}
	fn.names++
	return fmt.Sprintf("%s_%d", hint, fn.names)
}

func (fn *function) line(format string, args ...any) {
	const maxIndent = 12
	fn.WriteString(strings.Repeat("  ", min(fn.depth, maxIndent)))
	fmt.Fprintf(fn, format, args...)
	fn.WriteByte('\n')
}

func (fn *function) parameters(arrays []*loops.Array) []string {
	var declarations []string
	for _, a := range arrays {
		fn.arrays[a] = fn.newName(a.Name)
		declarations = append(declarations, fmt.Sprintf("%s *restrict %s", fn.elementType(a), fn.arrays[a]))
	}
	return declarations
}

// capture is a variable that an inner function takes from the one around it.
type capture struct{ declaration, inner, outer string }

// inner starts a function for a closure in fn, and names its captures.
func (fn *function) inner(free *loops.Captures, anonymous bool) (*function, []capture) {
	inner := fn.newFunction()
	inner.anonymous = anonymous
	var captures []capture
	add := func(ctype, hint, outer string) string {
		name := inner.newName(hint)
		captures = append(captures, capture{ctype + " " + name, name, outer})
		return name
	}
	for _, a := range free.Arrays {
		inner.arrays[a] = add(fn.elementType(a)+" *restrict", a.Name, fn.arrays[a])
	}
	for _, local := range free.Locals {
		inner.locals[local] = add(fn.valueType(local.DType, local.Lanes), local.Name, fn.locals[local])
	}
	for _, atom := range free.Atoms {
		inner.atoms[atom] = add(fn.indexType, atom.Name, fn.atoms[atom])
	}
	if fn.tuned {
		captures = append(captures, capture{"uir_host host", "host", "host"})
	}
	return inner, captures
}

func join(captures []capture, part func(capture) string, separator, ifNone string) string {
	if len(captures) == 0 {
		return ifNone
	}
	parts := make([]string, len(captures))
	for i, c := range captures {
		parts[i] = part(c)
	}
	return strings.Join(parts, separator)
}

func declaration(c capture) string { return c.declaration }
func outerName(c capture) string   { return c.outer }

func (fn *function) routine(r loops.Routine) {
	inner, captures := fn.inner(r.Captures, !r.Interleaved || len(fn.defined) > maxNamedDefinitions || fn.anonymous)
	inner.body(r.Body)
	storage := "static"
	if fn.tuned {
		storage = "__attribute__((noinline)) static"
	}
	if r.Interleaved {
		storage = "UIR_INTERLEAVED " + storage
	}
	text := fmt.Sprintf("%s void %s(%s) {\n%s}\n", storage, nameMark, join(captures, declaration, ", ", "void"), inner.String())
	fn.line("%s(%s);", fn.define("step", text), join(captures, outerName, ", ", ""))
}

// parallel prints a loop as a function of its counter, which takes all else through one pointer.
func (fn *function) parallel(loop loops.For) {
	inner, captures := fn.inner(loop.Captures, fn.anonymous || fn.tuned && len(fn.defined) > maxNamedDefinitions)
	for _, c := range captures {
		inner.line("%s = ((struct %s_args *)ctx)->%s;", c.declaration, nameMark, c.inner)
	}
	worker := ""
	if fn.tuned {
		worker = "int32_t worker, "
		if memory := fn.program.Memory; memory.PrivateBytes > 0 {
			inner.line("char *own = host.arena + %d + (int64_t)worker * %d;", memory.SharedBytes, memory.PrivateBytes)
		}
	}
	inner.bind(loop.Var, "task")
	inner.body(loop.Body)
	name := fn.define("loop", fmt.Sprintf("struct %[1]s_args { %[2]s; };\nstatic void %[1]s(int32_t task, %[3]svoid *ctx) {\n%[4]s}\n",
		nameMark, join(captures, declaration, "; ", "char unused"), worker, inner.String()))

	run := fmt.Sprintf("host.pool(%d, ", fn.threads)
	if !fn.tuned {
		run = fn.use("uir_parallel_for") + "("
	}
	fn.line("%s%s, %s, &(struct %[3]s_args){%s});", run, fn.index(loop.Count), name, join(captures, outerName, ", ", "0"))
}

// maxNamedDefinitions is how many definitions keep the program's names before sharing code matters more.
const maxNamedDefinitions = 8
