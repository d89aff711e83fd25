// Package cgen prints a loop program that has been through all passes as C. It decides nothing but spelling.
package cgen

import (
	"fmt"
	"math"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// Plain prints portable C11 that defines the course's kernel function.
func Plain(p *loops.Program) string {
	f := newFile(narrowestIndex(p))
	main := f.newFunction(p)
	signature := main.parameters(p.Buffers)
	if len(signature) == 0 {
		signature = []string{"void"}
	}
	main.block(p.Body)
	main.finish(fmt.Sprintf("void kernel(%s) {\n%s}\n", strings.Join(signature, ", "), main.String()))
	code := f.whole()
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
