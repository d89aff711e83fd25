package cgen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

const maxNameLength = 20

// function prints the body of one C function.
type function struct {
	*file
	strings.Builder
	needs
	program *loops.Program
	depth   int

	// The kernel may have the table of all buffers in place of parameters, with each one's place in slots.
	hasBufferTable bool
	slots          map[*loops.Array]int

	nameless bool // as if the file were anonymous
	names    int
	arrays   map[*loops.Array]string
	locals   map[*loops.Local]string
	atoms    map[*affine.Atom]string
	cursors  map[stream]*cursor // of the present block
}

func (f *file) newFunction(program *loops.Program) *function {
	return &function{
		file: f, program: program, depth: 1, nameless: f.anonymous, slots: map[*loops.Array]int{},
		arrays: map[*loops.Array]string{}, locals: map[*loops.Local]string{}, atoms: map[*affine.Atom]string{},
	}
}

// use notes that the function needs a helper, and returns its name.
func (fn *function) use(helper string) string {
	fn.helpers = append(fn.helpers, helper)
	return helper
}

// refer notes that the function needs another definition, and returns its name.
func (fn *function) refer(d *definition) string {
	fn.needs.definitions = append(fn.needs.definitions, d)
	return d.name
}

func (fn *function) table(ctype string, values []string) string {
	return fn.refer(fn.define("table", definition{text: fmt.Sprintf("static const %s %s[] = {%s};\n", ctype, nameMark, strings.Join(values, ", "))}))
}

// finish adds the kernel's text to the file.
func (fn *function) finish(text string) {
	fn.file.definitions = append(fn.file.definitions, &definition{text: text, needs: fn.needs})
}

// linkage begins the head of a function that only the kernel calls.
func (f *file) linkage() string {
	if f.tuned {
		return "UIR_LINKAGE"
	}
	return "static"
}

// newName makes a name from the program's. Lower case and a number keep it clear of keywords, macros and helpers.
func (fn *function) newName(hint string) string {
	hint = strings.ToLower(hint[:min(len(hint), maxNameLength)])
	if fn.nameless || hint == "" {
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
func (fn *function) inner(free *loops.Captures, nameless bool) (*function, []capture) {
	inner := fn.newFunction(fn.program)
	inner.nameless = nameless || fn.nameless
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
		inner.valueType(local.DType, local.Lanes) // the two may be compiled apart, so each needs the type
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
	inner, captures := fn.inner(r.Captures, !r.Interleaved || len(fn.byText) > maxNamedDefinitions)
	inner.block(r.Body)
	attributes := ""
	if fn.tuned {
		attributes = "__attribute__((noinline)) "
	}
	if r.Interleaved {
		attributes = "UIR_INTERLEAVED " + attributes
	}
	head := fmt.Sprintf("%s void %s(%s)", fn.linkage(), nameMark, join(captures, declaration, ", ", "void"))
	routine := fn.define("step", definition{text: fmt.Sprintf("%s%s {\n%s}\n", attributes, head, inner.String()), prototype: head, needs: inner.needs})
	fn.line("%s(%s);", fn.refer(routine), join(captures, outerName, ", ", ""))
}

// parallel prints a loop as a function of its counter, which takes all else through one pointer.
func (fn *function) parallel(loop loops.For) {
	inner, captures := fn.inner(loop.Captures, fn.tuned && len(fn.byText) > maxNamedDefinitions)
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
	tasks := fn.index(loop.Count)
	if loop.Relay != nil {
		inner.relay(loop)
		tasks = strconv.Itoa(loop.Relay.Threads)
	} else {
		inner.bind(loop.Var, "task")
		inner.block(loop.Body)
	}
	head := fmt.Sprintf("struct %[1]s_args { %[2]s; };\n%[3]s void %[1]s(int32_t task, %[4]svoid *ctx)",
		nameMark, join(captures, declaration, "; ", "char unused"), fn.linkage(), worker)
	name := fn.refer(fn.define("loop", definition{text: fmt.Sprintf("%s {\n%s}\n", head, inner.String()), prototype: head, needs: inner.needs}))

	run := fmt.Sprintf("host.pool(%d, ", fn.threads)
	if !fn.tuned {
		run = fn.use("uir_parallel_for") + "("
	}
	fn.line("%s%s, %s, &(struct %[3]s_args){%s});", run, tasks, name, join(captures, outerName, ", ", "0"))
}

// relay prints the loop in which one thread claims iterations until none is left.
func (fn *function) relay(loop loops.For) {
	counter := fn.newName(loop.Var.Name)
	fn.atoms[loop.Var] = counter
	claim := fn.call("claim", fn.arrays[loop.Relay.Total])
	fn.braces(fmt.Sprintf("for (%s %s; (%[2]s = %s) < %s;) ", fn.indexType, counter, claim, fn.index(loop.Count)), func() { fn.block(loop.Body) })
}

// maxNamedDefinitions is how many definitions keep the program's names before sharing code matters more.
const maxNamedDefinitions = 8
