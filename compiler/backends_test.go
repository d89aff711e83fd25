//go:build linux || darwin

package compiler_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

func edgesOf(dtype ir.DType) []uint32 {
	var edges []uint32
	switch dtype {
	case ir.Bool:
		return []uint32{0, 1}
	case ir.I32:
		for _, v := range []int32{0, 1, 2, 3, 7, 8, 31, 32, 1<<24 + 1, 1 << 30, math.MaxInt32} {
			edges = append(edges, uint32(v), uint32(^v))
		}
	case ir.F32:
		for _, v := range []float64{0, 1e-45, 0.5, 2.75, 1<<31 - 128, 1 << 31, 1<<31 + 256, math.Inf(1), math.NaN()} {
			edges = append(edges, math.Float32bits(float32(v)), math.Float32bits(float32(-v)))
		}
	}
	return edges
}

// opProgram stores the results of many ops, each on inputs of its own.
type opProgram struct {
	*edition.Edition
	strings.Builder
	names int
}

func (p *opProgram) add(word string, fields edition.Fields, operands ...string) string {
	p.names++
	fields[edition.Slot] = fmt.Sprint(p.names)
	fmt.Fprintf(p, "%%v%d = %s\n", p.names, p.Spell(word, operands, fields))
	return fmt.Sprintf("%%v%d", p.names)
}

func (p *opProgram) input(dtype ir.DType, elements []uint32) string {
	data := make([]string, len(elements))
	for i, bits := range elements {
		data[i] = ir.Literal(dtype, bits)
	}
	fields := edition.Fields{edition.Size: fmt.Sprint(len(data)), edition.DType: dtype.String(), edition.Data: fmt.Sprint(data)}
	return p.add("load", edition.Fields{}, p.add("buffer", fields))
}

func (p *opProgram) output(value string, dtype ir.DType, size int) {
	buffer := p.add("buffer", edition.Fields{edition.Size: fmt.Sprint(size), edition.DType: dtype.String()})
	p.add("after", edition.Fields{}, buffer, p.add("store", edition.Fields{}, buffer, value))
}

// elementwise applies an op to every combination of its operands' edge values on which it is defined. If there are
// constants, the last operand is each of those in turn, since C has shorter forms for some.
func (p *opProgram) elementwise(word string, n *ir.Node, constants ...uint32) {
	last := len(n.Args) - 1
	for _, lasts := range append([][]uint32{edgesOf(n.Args[last].DType)}, slices.Collect(slices.Chunk(constants, 1))...) {
		columns := make([][]uint32, len(n.Args))
		var each func(chosen []uint32)
		each = func(chosen []uint32) {
			if i := len(chosen); i <= last {
				for _, bits := range map[bool][]uint32{false: edgesOf(n.Args[i].DType), true: lasts}[i == last] {
					each(append(chosen, bits))
				}
			} else if _, defined := interp.Apply(n, chosen); defined {
				for k, bits := range chosen {
					columns[k] = append(columns[k], bits, bits, bits, bits, bits, bits, bits, bits, bits) // past the widest vector
				}
			}
		}
		if each(nil); len(columns[0]) == 0 {
			continue
		}
		var operands []string
		for i, column := range columns {
			if i == last && len(lasts) == 1 {
				operands = append(operands, p.add("expand", edition.Fields{edition.Shape: fmt.Sprint([]int{len(column)})}, ir.Literal(n.Args[i].DType, lasts[0])))
			} else {
				operands = append(operands, p.input(n.Args[i].DType, column))
			}
		}
		p.output(p.add(word, edition.Fields{edition.DType: n.DType.String()}, operands...), n.DType, len(columns[0]))
	}
}

func (p *opProgram) everyElementwiseOp() {
	constants := map[ir.DType][]uint32{ir.I32: {0, 7, 8, math.MaxUint32, 1 << 31}, ir.F32: {0, 1 << 31}}
	g := ir.NewGraph(p.Intervals)
	for _, word := range slices.Sorted(maps.Keys(p.Forms)) {
		form := p.Forms[word]
		if form.Sugar != 0 || !form.Op.Elementwise() {
			continue
		}
		for _, dtype := range form.Takes {
			args := slices.Repeat([]*ir.Node{g.Const(dtype, 0)}, form.Operands)
			switch {
			case form.Op == ir.Where:
				p.elementwise(word, g.Op(form.Op, g.Const(ir.Bool, 0), args[1], args[2]))
			case form.Operands == 2:
				p.elementwise(word, g.Op(form.Op, args...), constants[dtype]...)
			case form.Keys == nil:
				p.elementwise(word, g.Op(form.Op, args...))
			default:
				for _, to := range form.Takes {
					op := form.Op
					if op == ir.Cast && dtype == ir.F32 && to == ir.I32 {
						op = p.CastToInteger
					}
					p.elementwise(word, g.Convert(op, args[0], to))
				}
			}
		}
	}
}

// theOtherOps is in the first edition's spelling.
const theOtherOps = `
%m = buffer 6 dtype=i32 slot=100000 data=[1 2 3 4 5 6]
%x = load %m
%a = reshape %x shape=[2 3]
%b = permute %a order=[1 0]
%c = pad %b pads=[1 0 0 1]
%d = shrink %c 0 1 shape=[3 2]
%e = stage %d
%f = stack %e %b
%g = reduce %f op=add pop=2
%p = param 0 dtype=i32 shape=[2]
%twice = add %p %p
%h = call %twice %g
%scratch = alloc 2 dtype=i32
%i = range 2
%cell = shrink %scratch %i shape=[]
%k = index %h %i
%put = store %cell %k
%loop = end %put %i
%filled = after %scratch %loop
%y = load %filled
%front = shrink %m 0 shape=[2]
%s = store %front %y
%done = after %m %s
%t = assert 1 1
`

// An op that has a record, but that the interpreter, the planner or the C lacks, fails here.
func TestEveryOpOnEveryBackEnd(t *testing.T) {
	t.Setenv("UIRJIT_CACHE", t.TempDir())
	noError := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	others, err := compiler.Parse(t.Context(), "others.uir", []byte(theOtherOps))
	noError(err)
	covered := map[ir.Op]bool{ir.Empty: true} // it never runs
	for number, rules := range map[compiler.Edition]*edition.Edition{compiler.FirstEdition: edition.First, compiler.SecondEdition: edition.Second} {
		p := &opProgram{Edition: rules}
		p.everyElementwiseOp()
		rest, err := others.Convert(t.Context(), number)
		noError(err)
		checked, err := check.Check(t.Context(), rules, p.String()+rest)
		noError(err)
		for _, n := range checked.Written() {
			covered[n.Op] = true
		}
		program, err := compiler.ParseOptions{Edition: number}.Parse(t.Context(), "ops.uir", []byte(p.String()+rest))
		noError(err)
		want, err := program.Initial()
		noError(err)
		noError(program.Interpret(t.Context(), want, compiler.InterpretOptions{}))
		for _, options := range []native.Options{{Plain: true}, {VectorBytes: 16}, {VectorBytes: 32}, {VectorBytes: 64}} {
			kernel, err := native.Compile(t.Context(), program, options)
			noError(err)
			buffers, err := native.NewBuffers(program)
			noError(err)
			noError(kernel.Run(buffers))
			if mismatch := verify.Compare(program, buffers.Data(), want); mismatch != nil {
				t.Errorf("%v, %+v: %v", number, options, mismatch)
			}
			noError(buffers.Close())
			noError(kernel.Close())
		}
	}
	for op := range ir.OpCount {
		if !covered[op] {
			t.Errorf("no program here has %v", op)
		}
	}
}
