package isolate

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/place"
)

// A nest says where statements run. It goes by names, which outlast the inlining of calls.
type nest struct {
	loops    map[string]*place.Loop // by range
	accesses map[string]*place.Loop // by load or store
}

func (p *program) nest() nest {
	n := nest{map[string]*place.Loop{}, map[string]*place.Loop{}}
	for access, loop := range p.checked.Layout().Accesses() {
		n.accesses[access.Name] = loop
		for _, l := range chainOf(loop) {
			n.loops[l.Range.Name] = l
		}
	}
	return n
}

// chainOf lists a loop and those around it, the outermost first.
func chainOf(loop *place.Loop) (chain []*place.Loop) {
	for ; loop != nil && loop.Range != nil; loop = loop.Parent {
		chain = slices.Insert(chain, 0, loop)
	}
	return chain
}

func (n nest) around(node *ir.Node) (chain []*place.Loop) {
	if node.Op == ir.Load || node.Op == ir.Store {
		chain = chainOf(n.accesses[node.Name])
	}
	for _, r := range node.Open {
		if deeper := chainOf(n.loops[r.Name]); len(deeper) > len(chain) {
			chain = deeper
		}
	}
	return chain
}

func (n nest) inLoop(node *ir.Node) bool { return len(node.Open) > 0 || len(n.around(node)) > 0 }

// mostIterations is how many iterations of one loop a probe tells apart. Later ones take the places of earlier ones.
const mostIterations = 4096

func iterations(loop *place.Loop) int {
	return int(max(1, min(loop.Range.Interval.Hi+1, mostIterations)))
}

func volume(chain []*place.Loop) int {
	n := 1
	for _, loop := range chain {
		n = min(n*iterations(loop), 2*mostProbed)
	}
	return n
}

// A trace stores a value from each iteration of some loops.
type trace struct {
	name   string
	chain  []*place.Loop
	buffer string
}

// layout puts a thread loop first, since each of its iterations must keep to a slice of its own.
func (t trace) layout() []*place.Loop {
	if thread := t.chain[len(t.chain)-1].Thread(); thread != nil {
		return append([]*place.Loop{thread}, slices.DeleteFunc(slices.Clone(t.chain), func(l *place.Loop) bool { return l == thread })...)
	}
	return t.chain
}

// when gives the counters, outermost first, of the iteration that has a position in the trace.
func (t trace) when(position int) []int {
	counters := make([]int, len(t.chain))
	for _, loop := range slices.Backward(t.layout()) {
		counters[slices.Index(t.chain, loop)], position = position%iterations(loop), position/iterations(loop)
	}
	return counters
}

// traced adds the traces, and fills in their buffers' names. Unless keep is set, their loops do nothing else.
func (p *program) traced(traces []trace, keep bool) draft {
	d, none := p.draft, edition.Fields{}
	w := p.writer()
	if !keep {
		d = d.rootedAt()
	}
	effects := map[*place.Loop][]string{}
	for i, t := range traces {
		n := p.node(t.name)
		offset, stride := "", n.Shape.Size()
		for _, loop := range slices.Backward(t.layout()) {
			term := "%" + loop.Range.Name
			if loop.Range.Interval.Hi >= mostIterations {
				term = w.add(t.name+"_turn", "mod", none, term, strconv.Itoa(mostIterations))
			}
			if stride > 1 {
				term = w.add(t.name+"_step", "mul", none, term, strconv.Itoa(stride))
			}
			if offset != "" {
				term = w.add(t.name+"_offset", "add", none, term, offset)
			}
			offset, stride = term, stride*iterations(loop)
		}
		buffer := w.buffer(t.name+"_trace", n.DType, stride)
		effect := w.add(t.name+"_store", "store", none, w.add(t.name+"_place", "shrink", shaped(n.Shape...), buffer, offset), "%"+t.name)
		for _, loop := range slices.Backward(t.chain) {
			effects[loop], effect = append(effects[loop], effect), "%"+loop.End.Name
		}
		traces[i].buffer = buffer[1:]
		d.roots = append(slices.Clip(d.roots), w.add(t.name+"_done", "after", none, buffer, effect)[1:])
	}
	for loop, added := range effects {
		end := d.named(loop.End.Name)
		last := len(end.atoms) - 1
		listed := slices.Clone(end.atoms[:last])
		if !keep {
			listed = nil
		}
		for _, effect := range added {
			if !slices.Contains(namesIn(listed...), effect[1:]) {
				listed = append(listed, word(effect))
			}
		}
		end.atoms = append(listed, end.atoms[last])
		d = d.with(end)
	}
	d.statements = slices.Concat(d.statements, w.statements)
	return d
}

// locateInLoop looks inside the loop that leaves a wrong version of memory.
func (s *search) locateInLoop(f *failure, version string) (string, *failure) {
	after, nest := f.node(version), f.nest()
	culprit := after.Args[1].Name
	var traces []trace
	for _, st := range f.statements {
		n := f.node(st.name)
		chain := nest.around(n)
		switch {
		case len(chain) == 0 || chain[0].End.Name != after.Args[1].Name || st.word == "" && !st.atoms[0].IsList:
		case n.Op == ir.Store && n.Storage == after.Storage:
			culprit = st.name // unless some value is wrong first
		case (n.Op.IsValue() || n.Op == ir.Range) && len(n.Shape) <= 1 && volume(chain)*n.Shape.Size() <= mostProbed:
			traces = append(traces, trace{name: st.name, chain: chain})
		}
	}
	traces = traces[:min(len(traces), probesAtOnce)]
	if f.wrong != nil {
		if all := s.fails(f.traced(traces, true)); all != nil {
			if first, position, found := all.earliestWrong(traces); found {
				if hoisted := s.hoisted(f, first, []int{position}); hoisted != nil {
					return first.name, hoisted
				}
				return first.name, cmp.Or(s.fails(f.traced([]trace{first}, false)), f)
			}
		}
	}
	for _, t := range traces {
		if alone := s.fails(f.traced([]trace{t}, false)); alone != nil {
			return t.name, cmp.Or(s.hoisted(f, t, nil), alone)
		}
	}
	return culprit, f
}

// earliestWrong goes by time before it goes by line, since an accumulator carries a fault back to the lines above it.
func (f *failure) earliestWrong(traces []trace) (first trace, firstPosition int, found bool) {
	for _, t := range traces {
		index, wrong := f.wrong[slices.Index(f.checked.Buffers, f.node(t.buffer))]
		if !wrong {
			continue
		}
		position := index / f.node(t.name).Shape.Size()
		if found {
			shared := 0
			for shared < min(len(t.chain), len(first.chain)) && t.chain[shared] == first.chain[shared] {
				shared++
			}
			order := slices.Compare(t.when(position)[:shared], first.when(firstPosition)[:shared])
			// An iteration that does not run makes all its values wrong.
			skipsIt := f.node(t.name).Op == ir.Range && shared == len(t.chain) &&
				(f.node(first.name).Op != ir.Range || shared < len(first.chain))
			if order > 0 || order == 0 && !skipsIt {
				continue
			}
		}
		first, firstPosition, found = t, position, true
	}
	return first, firstPosition, found
}

// hoisted takes a statement out of its loops, with the operands that it has in some iterations, or else in many.
func (s *search) hoisted(f *failure, t trace, positions []int) *failure {
	if op := f.node(t.name).Op; op == ir.Load || op == ir.Range {
		return nil
	}
	nest := f.nest()
	var operands []trace
	for _, name := range slices.Compact(slices.Sorted(slices.Values(f.named(t.name).uses()))) {
		if nest.inLoop(f.node(name)) {
			operands = append(operands, trace{name: name, chain: t.chain})
		}
	}
	traced := f.traced(operands, true).build(s.ctx)
	buffers := traced.interpret(s.ctx)
	if buffers == nil {
		return nil
	}
	if count := volume(t.chain); positions == nil {
		for i := range min(count, variations) {
			positions = append(positions, count-1-i*count/min(count, variations))
		}
	}
	d, sets := f.probing(probe{name: t.name}), make([]contents, len(positions))
	for _, operand := range operands {
		n := f.node(operand.name)
		d = d.with(statement{name: operand.name, input: new(typeOf(n))})
		values := buffers[slices.Index(traced.checked.Buffers, traced.node(operand.buffer))]
		for i, position := range positions {
			sets[i] = sets[i].with(contents{operand.name: values[position*n.Bytes():][:n.Bytes()]})
		}
	}
	return s.fails(d, sets...)
}
