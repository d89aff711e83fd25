// Package cgen prints a loop program that has been through all passes as C. It decides nothing but spelling.
package cgen

import (
	"fmt"
	"math"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/cgen/helpers"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// Plain prints portable C11 that defines the course's kernel function.
func Plain(p *loops.Program) string {
	f := newFile(p)
	f.indexType = narrowestIndex(p)
	main := f.newFunction()
	signature := main.parameters(p.Buffers)
	if len(signature) == 0 {
		signature = []string{"void"}
	}
	main.body(p.Body)
	code := f.finish(fmt.Sprintf("void kernel(%s) {\n%s}\n", strings.Join(signature, ", "), main.String()))
	code = strings.TrimPrefix(includesFor(code)+"\n"+code, "\n")
	if p.SlidingStores {
		return noPredictiveCommoning + code
	}
	return code
}

// GCC makes one wide move of a short loop. Its predictive commoning, which -O2 runs, then reuses a wide value from an
// earlier iteration even if a store has since changed a part of it. Tuned C always turns that pass off. Plain C does so
// only where it could go wrong, so that the baseline's C stays as it is everywhere else.
const noPredictiveCommoning = `#if defined __GNUC__ && !defined __clang__
#pragma GCC optimize "no-predictive-commoning", "fp-contract=off"
#endif
`

// Tuned prints C with GCC and Clang vector extensions that defines uir_entry, for that many threads.
func Tuned(p *loops.Program, threads int) string {
	f := newFile(p)
	f.tuned, f.threads, f.indexType = true, threads, "int64_t"
	main := f.newFunction()
	needed := map[*loops.Array]bool{}
	for _, a := range p.Captures.Arrays {
		needed[a] = true
	}
	var buffers []*loops.Array
	var arguments strings.Builder
	for i, buffer := range p.Buffers {
		if needed[buffer] {
			buffers = append(buffers, buffer)
			fmt.Fprintf(&arguments, "buffers[%d], ", i)
		}
	}
	signature := append(main.parameters(buffers), "uir_host host")
	main.body(p.Body)
	return helpers.Prelude + "\n" + f.finish(fmt.Sprintf(tunedEntry, strings.Join(signature, ", "), main.String(), arguments.String()))
}

const tunedEntry = `static void kernel(%s) {
%s}

int32_t uir_entry(void **buffers, char *arena, uir_pool pool) {
  int32_t fault = 0;
  kernel(%s(uir_host){arena, pool, &fault});
  return fault;
}
`

// file collects what the kernel function needs above it.
type file struct {
	program   *loops.Program
	tuned     bool
	threads   int
	indexType string

	linked      []string // the helpers that its functions use, in the order of its text
	definitions strings.Builder
	defined     map[string]string // the name of each definition, by its text
}

func newFile(p *loops.Program) *file { return &file{program: p, defined: map[string]string{}} }

// nameMark stands for a definition's name until it has one.
const nameMark = "@"

// define adds a definition, unless there is an equal one, and returns its name.
func (f *file) define(kind, text string) string {
	if f.defined[text] == "" {
		f.defined[text] = fmt.Sprintf("uir_%s%d", kind, len(f.defined))
		f.definitions.WriteString(strings.ReplaceAll(text, nameMark, f.defined[text]) + "\n")
	}
	return f.defined[text]
}

func (f *file) table(ctype string, values []string) string {
	return f.define("table", fmt.Sprintf("static const %s %s[] = {%s};\n", ctype, nameMark, strings.Join(values, ", ")))
}

func (f *file) finish(kernel string) string {
	code := f.definitions.String() + kernel
	if len(f.linked) == 0 {
		return code
	}
	return helpers.Link(f.linked) + "\n" + code
}

// narrowestIndex returns long, unless some part of an index could overflow the 32 bits that C promises it. With int,
// clang 14 under UBSan takes minutes over a few dozen loops, proving that it may widen each counter.
func narrowestIndex(p *loops.Program) string {
	ctype := "long"
	loops.EachStmt(p.Body, func(s loops.Stmt) {
		for _, index := range loops.Indexes(s) {
			if magnitude(index) > math.MaxInt32 {
				ctype = "int64_t"
			}
		}
	})
	return ctype
}

func magnitude(index *affine.Expr) int {
	total := max(index.Const, -index.Const)
	for _, t := range index.Terms {
		total += max(t.Coef, -t.Coef) * max(t.Atom.Hi, -t.Atom.Lo)
	}
	return total
}

func scalarType(dtype ir.DType) string {
	return [...]string{ir.Bool: "bool", ir.I32: "int32_t", ir.F32: "float"}[dtype]
}

// laneType names the lanes of a vector. Those of a vector of bools are masks.
func laneType(dtype ir.DType) string {
	if dtype == ir.F32 {
		return "f32"
	}
	return "i32"
}

// valueType is the C type of a scalar or vector.
func (fn *function) valueType(dtype ir.DType, lanes int) string {
	if lanes == 1 {
		return scalarType(dtype)
	}
	return fn.use(fmt.Sprintf("%sx%d", laneType(dtype), lanes))
}

// elementType is the C type of an array's elements. Tuned code reads a bool as a byte, so that no byte can break it.
func (f *file) elementType(a *loops.Array) string {
	if f.tuned && a.DType == ir.Bool {
		return "uint8_t"
	}
	return scalarType(a.DType)
}
