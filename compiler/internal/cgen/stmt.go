package cgen

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

func (fn *function) block(body []loops.Stmt) {
	if outer := fn.cursors; fn.tuned {
		fn.cursors = cursorsFor(body)
		defer func() { fn.cursors = outer }()
	}
	for len(body) > 0 {
		calls, math := leadingCalls(body), likeCalls(body)
		switch {
		case len(calls) > 0:
			fn.calls(calls)
		case len(math) > 1:
			fn.interleaved(math)
		default:
			fn.stmt(body[0])
		}
		body = body[max(len(calls), len(math), 1):]
	}
}

func (fn *function) braces(head string, body func()) {
	fn.line("%s{", head)
	fn.depth++
	body()
	fn.depth--
	fn.line("}")
}

func (fn *function) stmt(s loops.Stmt) {
	switch s := s.(type) {
	case loops.Store:
		fn.store(s)
	case loops.Let:
		value := fn.expr(s.Value)
		fn.locals[s.Local] = fn.newName(s.Local.Name)
		fn.line("%s %s = %s;", fn.valueType(s.Local.DType, s.Local.Lanes), fn.locals[s.Local], value)
	case loops.Assign:
		fn.line("%s = %s;", fn.locals[s.Local], fn.expr(s.Value))
	case loops.Symbol:
		fn.bind(s.Var, fn.expr(s.Value))
	case loops.Bind:
		if s.Index != nil {
			fn.bind(s.Atom, fn.index(s.Index))
		} else {
			fn.bind(s.Atom, fn.atom(s.Atom))
		}
	case loops.For:
		fn.loop(s)
	case loops.ExactSum:
		fn.exactSum(s)
	case loops.Prefetch:
		fn.line("__builtin_prefetch(&%s, 0, 2);", fn.accessed(s.Array, s.Index))
	case loops.StreamCopy:
		to, from := fn.element(s.To.Array, s.To.Index), fn.element(s.From.Array, s.From.Index)
		fn.line("%s;", fn.call(wide("stream_copy", s.Lanes), "&"+to, "&"+from, strconv.Itoa(s.To.Len)))
	case loops.Routine:
		fn.routine(s)
	case loops.Scope:
		fn.braces("", func() { fn.block(s.Body) })
	case loops.Fence:
		fn.line("%s;", fn.call("fence"))
	case loops.Declare:
		fn.declare(s)
	default:
		panic(fmt.Sprintf("cgen: %T is not linearized", s))
	}
}

func (fn *function) bind(atom *affine.Atom, value string) {
	fn.atoms[atom] = fn.newName(atom.Name)
	fn.line("%s %s = %s;", fn.indexType, fn.atoms[atom], value)
}

func (fn *function) loop(loop loops.For) {
	if loop.Mode == loops.Parallel {
		fn.parallel(loop)
		return
	}
	count := fn.index(loop.Count)
	counter := fn.newName(loop.Var.Name)
	fn.atoms[loop.Var] = counter
	fn.braces(fmt.Sprintf("for (%s %s = 0; %[2]s < %s; %[2]s++) ", fn.indexType, counter, count), func() { fn.block(loop.Body) })
}

func (fn *function) store(s loops.Store) {
	element, value, lanes := fn.accessed(s.Array, s.Index), fn.expr(s.Value), s.Value.Lanes
	switch {
	case lanes == 1:
		fn.line("%s = %s;", element, value)
	case s.Array.DType == ir.Bool:
		fn.line("%s;", fn.call(wide("store_bool", lanes), "&"+element, value))
	case s.Stream:
		fn.line("%s;", fn.call(wide("stream", lanes), "&"+element, "("+fn.valueType(ir.F32, lanes)+")("+value+")"))
	default:
		fn.line("*(%s *)&%s = %s;", fn.valueType(s.Array.DType, lanes), element, value)
	}
}

func (fn *function) exactSum(s loops.ExactSum) {
	var streams []string
	for _, span := range s.Ahead {
		streams = append(streams, "&"+fn.element(span.Array, span.Index))
	}
	ahead, shortcut := "0", "0"
	if len(streams) > 0 {
		ahead = "(const void *[]){" + strings.Join(streams, ", ") + "}"
	}
	terms := strings.Join([]string{"&" + fn.element(s.Terms.Array, s.Terms.Index), fn.index(s.Skip), strconv.Itoa(s.Terms.Len), ahead, strconv.Itoa(len(streams))}, ", ")
	if s.Turn != nil {
		fn.line("%s;", fn.call(wide("relay_sum", s.Lanes), fn.arrays[s.Total], fn.index(s.Turn), terms))
		return
	}
	if s.Shortcut {
		shortcut = fn.use("uir_" + wide("add_at_once", s.Lanes))
	}
	fn.line("%s;", fn.call(wide("exact_sum", s.Lanes), fn.arrays[s.Total], fn.arrays[s.Misses], terms, shortcut))
}

func (fn *function) declare(d loops.Declare) {
	a := d.Array
	ctype, name := fn.elementType(a), fn.newName(a.Name)
	fn.arrays[a] = name
	switch {
	case a.Home == loops.Stack:
		text := fmt.Sprintf("%s %s[%d]", ctype, name, a.Len)
		if fn.tuned {
			text = "_Alignas(64) " + text // a streamed store faults on anything less
		}
		if d.Zero {
			text += " = {0}"
		}
		fn.line("%s;", text)
	case a.Home == loops.Static && d.Zero:
		// The course allows memcpy, but neither memset nor, in some programs, a loop.
		fn.line("static %s %s[%d], %[2]s_zeros[%[3]d];", ctype, name, a.Len)
		fn.line("memcpy(%s, %[1]s_zeros, sizeof %[1]s);", name)
	case a.Home == loops.Static:
		fn.line("static %s %s[%d];", ctype, name, a.Len)
	default:
		region := map[loops.Home]string{loops.Shared: "host.arena", loops.Private: "own"}[a.Home]
		fn.line("%s *%s = (%[1]s *)(%[3]s + %d);", ctype, name, region, a.Offset)
		if d.Zero {
			fn.line("__builtin_memset(%s, 0, %d);", name, a.Bytes())
		}
	}
}

func (fn *function) index(index *affine.Expr) string {
	// An empty name could leave valid C with another meaning, and an undeclared one cannot.
	return index.Format(func(a *affine.Atom) string { return cmp.Or(fn.atoms[a], "uir_undefined") })
}

// atom prints how a non-linear atom is computed.
func (fn *function) atom(a *affine.Atom) string {
	of := fn.index(a.Of)
	switch a.Kind {
	case affine.Quotient:
		return fmt.Sprintf("%s / %d", operand(of), a.By)
	case affine.Remainder:
		return fmt.Sprintf("%s %% %d", operand(of), a.By)
	case affine.Clamped:
		text := of
		if a.Of.Hi > a.Hi {
			text = fmt.Sprintf("%s > %d ? %[2]d : %[1]s", of, a.Hi)
		}
		if a.Of.Lo < a.Lo {
			text = fmt.Sprintf("%s < %d ? %[2]d : %s", of, a.Lo, text)
		}
		return text
	}
	values := make([]string, len(a.Values))
	for i, v := range a.Values {
		values[i] = strconv.Itoa(v)
	}
	return fmt.Sprintf("%s[%s]", fn.table(fn.indexType, values), of)
}
