package compiler

import (
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// evaluator runs a linear loop program without a C compiler. It is as unkind as a machine may be: temporaries start as
// garbage, and the tasks of a parallel loop run backwards. It panics on what would be undefined in C.
type evaluator struct {
	arrays map[*loops.Array][]uint32
	locals map[*loops.Local][]uint32
	vars   map[*affine.Var]int

	// Inside a parallel loop, task is the present one, from 1. changed has the task that last changed each element, and
	// read a task that has read it.
	task          int
	changed, read map[*uint32]int
	// source has the element that a lane was loaded from. It counts as read once it is used, since shuffles discard some.
	source map[*uint32]*uint32
}

func evaluate(program *loops.Program, buffers [][]uint32) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
	}()
	m := &evaluator{arrays: map[*loops.Array][]uint32{}, locals: map[*loops.Local][]uint32{}, vars: map[*affine.Var]int{}}
	for i, buffer := range program.Buffers {
		m.arrays[buffer] = buffers[i]
	}
	m.block(program.Body)
	return nil
}

func (m *evaluator) index(index *affine.Expr) int {
	return index.Eval(func(v *affine.Var) int {
		value, bound := m.vars[v]
		if !bound {
			panic(fmt.Sprint(v, " has no value"))
		}
		return value
	})
}

func (m *evaluator) load(a *loops.Array, at, n int) []uint32 {
	if a.Values != nil {
		return a.Values[at : at+n]
	}
	elements := m.arrays[a][:a.Len:a.Len][at : at+n]
	lanes := slices.Clone(elements)
	for i := 0; i < n && m.task != 0; i++ {
		m.source[&lanes[i]] = &elements[i]
	}
	return lanes
}

func (m *evaluator) use(lanes []uint32) []uint32 {
	for i := 0; i < len(lanes) && m.task != 0; i++ {
		if element := m.source[&lanes[i]]; element != nil && m.read[element] == 0 {
			m.read[element] = m.task
		}
	}
	return lanes
}

// moved returns the lanes that pick names, of several vectors side by side.
func (m *evaluator) moved(vectors [][]uint32, n int, pick func(lane int) int) []uint32 {
	lanes, width := make([]uint32, n), len(vectors[0])
	for i := range lanes {
		from := &vectors[pick(i)/width][pick(i)%width]
		if lanes[i] = *from; m.task != 0 {
			m.source[&lanes[i]] = m.source[from]
		}
	}
	return lanes
}

// store lets tasks overlap only by storing what is there already.
func (m *evaluator) store(a *loops.Array, at int, values []uint32) {
	for i, value := range m.use(values) {
		element := &m.arrays[a][at+i]
		if m.task != 0 && *element != value {
			for _, other := range []int{m.changed[element], m.read[element]} {
				if other != 0 && other != m.task {
					panic(fmt.Sprintf("two tasks race for %s[%d]", a.Name, at+i))
				}
			}
			m.changed[element] = m.task
		}
		*element = value
	}
}

func (m *evaluator) block(body []loops.Stmt) {
	for _, s := range body {
		switch s := s.(type) {
		case loops.Store:
			if s.Stream && m.index(s.Index)%s.Value.Lanes != 0 {
				panic("a streamed store is not aligned")
			}
			m.store(s.Array, m.index(s.Index), m.value(s.Value))
		case loops.StreamCopy:
			if s.To.Len < 16 {
				panic("a streamed copy is shorter than a cache line")
			}
			m.store(s.To.Array, m.index(s.To.Index), m.load(s.From.Array, m.index(s.From.Index), s.From.Len))
		case loops.Let:
			m.locals[s.Local] = m.value(s.Value)
		case loops.Assign:
			m.locals[s.Local] = m.value(s.Value)
		case loops.Symbol:
			m.vars[s.Var] = int(int32(m.use(m.value(s.Value))[0]))
		case loops.Bind:
			if s.Index != nil {
				m.vars[s.Atom] = m.index(s.Index)
			}
		case loops.For:
			m.loop(s)
		case loops.ExactSum:
			for _, span := range s.Ahead {
				m.index(span.Index)
			}
			terms := m.load(s.Terms.Array, m.index(s.Terms.Index), s.Terms.Len)[m.index(s.Skip):]
			m.store(s.Total, 0, foldAll(ir.Add, ir.F32, slices.Concat(m.use(m.load(s.Total, 0, 1)), m.use(terms))))
		case *loops.Call:
			callee := &evaluator{arrays: map[*loops.Array][]uint32{}, locals: map[*loops.Local][]uint32{}, vars: map[*affine.Var]int{}}
			for i, span := range slices.Concat(s.Reads, s.Writes) {
				if m.arrays[span.Array] == nil { // only calls use it, so it has no declaration
					m.block([]loops.Stmt{loops.Declare{Array: span.Array}})
				}
				callee.arrays[s.Function.Buffers[i]] = m.arrays[span.Array][span.Index.Const:][:span.Len]
			}
			for i, bits := range s.Literals {
				callee.locals[s.Function.Literals[i]] = []uint32{bits}
			}
			callee.block(s.Function.Body)
		case loops.Routine:
			m.block(s.Body)
		case loops.Declare:
			m.arrays[s.Array] = slices.Repeat([]uint32{0x4badf00d}, s.Array.Len)
			if s.Zero {
				clear(m.arrays[s.Array])
			}
		case loops.Prefetch:
			m.index(s.Index)
		default:
			panic(fmt.Sprintf("a %T", s))
		}
	}
}

func (m *evaluator) loop(loop loops.For) {
	count := m.index(loop.Count)
	if loop.Mode != loops.Parallel || loop.Relay != nil {
		for i := range count {
			m.vars[loop.Var] = i
			m.block(loop.Body)
		}
		return
	}
	if m.task != 0 {
		panic("parallel loops nest")
	}
	m.changed, m.read, m.source = map[*uint32]int{}, map[*uint32]int{}, map[*uint32]*uint32{}
	for m.task = count; m.task > 0; m.task-- {
		m.vars[loop.Var] = m.task - 1
		m.block(loop.Body)
	}
	m.task = 0
}

// applyOp has the interpreter apply an op to elements of the type from.
func applyOp(op ir.Op, from, to ir.DType, operands ...uint32) uint32 {
	result, _ := interp.Apply(&ir.Node{Op: op, DType: to, Args: []*ir.Node{{DType: from}}}, operands)
	return result
}

func foldAll(op ir.Op, dtype ir.DType, terms []uint32) []uint32 {
	total := terms[0]
	for _, term := range terms[1:] {
		total = applyOp(op, dtype, dtype, total, term)
	}
	return []uint32{total}
}

func (m *evaluator) value(e *loops.Expr) []uint32 {
	args := make([][]uint32, len(e.Args))
	for i, arg := range e.Args {
		if args[i] = m.value(arg); e.Kind != loops.Shuffle && e.Kind != loops.Assemble {
			m.use(args[i])
		}
	}
	switch e.Kind {
	case loops.Const:
		return []uint32{e.Bits}
	case loops.Read:
		return m.locals[e.Local]
	case loops.Load:
		return m.load(e.Array, m.index(e.Index), e.Lanes)
	case loops.Position:
		return []uint32{uint32(m.index(e.Index))}
	case loops.Negative:
		return []uint32{uint32(uint64(m.index(e.Index)) >> 63)}
	case loops.Broadcast:
		return slices.Repeat(args[0], e.Lanes)
	case loops.Assemble:
		return m.moved(args, e.Lanes, func(lane int) int { return lane })
	case loops.Shuffle:
		return m.moved(args, e.Lanes, func(lane int) int { return int(e.Picks[lane]) })
	case loops.Lane:
		return args[0][e.Number:][:1]
	case loops.Horizontal:
		return foldAll(e.Op, e.DType, args[0])
	}
	result := make([]uint32, e.Lanes)
	for lane := range result {
		switch e.Kind {
		case loops.Apply:
			operands := make([]uint32, len(args))
			for i, arg := range args {
				operands[i] = arg[lane]
			}
			result[lane] = applyOp(e.Op, e.Args[0].DType, e.DType, operands...)
		default:
			panic(fmt.Sprint("an expression of kind ", e.Kind))
		}
	}
	return result
}
