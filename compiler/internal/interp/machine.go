// Package interp is the reference semantics: it runs a listing as written, one whole value after another.
//
// A listing is first translated into a flat list of instructions, so that a hand-written loop does no look-ups. A
// scalar lives in a cell. A shaped value is a strided view, so movement ops copy nothing, and is dropped after its last
// use. Every shaped op reads its operands through scan.
package interp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Options are the inputs of a run.
type Options struct {
	Buffers  map[*ir.Node][]byte // at least those that the listing touches; stores write to them
	Params   map[int64][]uint32  // the elements of each free param, by slot
	MaxSteps int64               // elements computed, moved or folded; 0 for no bound
	// Substitute, if not nil, is asked once about each node of the listing, and returns nil to leave it alone.
	Substitute func(*ir.Node) *Substitute
}

// ErrStepBudget ends a run that has taken MaxSteps.
var ErrStepBudget = errors.New("the interpreter's step budget ran out")

// Fault is a runtime error.
type Fault struct {
	Node  *ir.Node
	Cause string
}

func (f *Fault) Error() string { return f.Cause }

// AssertFailure is the first element in which the operands of an assert differ.
type AssertFailure struct {
	Node        *ir.Node
	Index       []int
	Left, Right uint32
}

func (f *AssertFailure) Error() string { return "assert failed: %" + f.Node.Name }

// Run runs a listing. Its error is a *Fault, an *AssertFailure, an *ir.Error for a limit, ErrStepBudget or the
// context's.
func Run(ctx context.Context, listing *ir.Listing, options Options) error {
	_, err := Evaluate(ctx, listing, nil, options)
	return err
}

// Evaluate is Run, and returns the elements of result, a value at the top level of the listing.
func Evaluate(ctx context.Context, listing *ir.Listing, result *ir.Node, options Options) (words []uint32, err error) {
	m := &machine{ctx: ctx, Options: options, cells: map[*ir.Node]*cell{}, storages: map[*ir.Node]*storage{}}
	if m.MaxSteps <= 0 {
		m.MaxSteps = math.MaxInt64
	}
	_, m.written = listing.Accesses()
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case halt:
			err = thrown.err
		default:
			panic(thrown)
		}
	}()
	if result != nil {
		m.cell(result)
	}
	m.runTopLevel(listing.Root, result)
	if result == nil {
		return nil, nil
	}
	m.running = result
	return m.flatten(m.cell(result).value()), nil
}

type machine struct {
	ctx context.Context
	Options

	cells    map[*ir.Node]*cell
	storages map[*ir.Node]*storage
	written  map[*ir.Node]bool

	code        []instruction
	translating int      // which item of the top level
	running     *ir.Node // the last item to start that can fail
	failure     *AssertFailure

	steps, nextPoll int64
	held            int // bytes of temporaries, some of which may have been dropped since
}

// cell holds the current value of a node.
type cell struct {
	word     uint32
	tensor   *tensor // nil for a scalar
	lastUse  int     // an item of the top level
	mentions int     // by the item that sets it, and by those that read it
}

func (c *cell) value() *tensor {
	if c.tensor == nil {
		return dense(nil, []uint32{c.word})
	}
	return c.tensor
}

func (m *machine) set(c *cell, t *tensor) {
	switch {
	case len(t.shape) > 0:
		c.tensor = t
	case t.deferred():
		c.word = m.flatten(t)[0]
	default:
		c.word = t.words[t.offset]
	}
}

func (m *machine) cell(n *ir.Node) *cell {
	c := m.cells[n]
	if c == nil {
		c = &cell{word: n.Bits}
		m.cells[n] = c
	}
	c.lastUse = m.translating
	c.mentions++
	return c
}

func (m *machine) runTopLevel(root *ir.Block, result *ir.Node) {
	ends := make([]int, len(root.Items))
	for i, item := range root.Items {
		m.translating = i
		m.translate(item)
		ends[i] = len(m.code)
	}
	dropped := map[int][]*cell{}
	for n, c := range m.cells {
		if len(n.Shape) > 0 && n != result {
			dropped[c.lastUse] = append(dropped[c.lastUse], c)
		}
	}
	start := 0
	for i, end := range ends {
		m.spend(1)
		if m.execute(m.code[start:end]); m.failure != nil {
			m.stop(m.failure)
		}
		start = end
		for _, c := range dropped[i] {
			c.tensor = nil
		}
	}
}

// halt is the panic that ends a run early. Evaluate recovers it.
type halt struct{ err error }

func (m *machine) stop(err error) { panic(halt{err}) }

func (m *machine) fail(cause string) { m.stop(&Fault{m.running, cause}) }

func (m *machine) guard(o operation, a, b uint32) {
	if cause := o.fault(a, b); cause != "" {
		m.fail(cause)
	}
}

func (m *machine) spend(steps int) {
	if m.steps += int64(steps); m.steps > m.nextPoll {
		m.poll()
	}
}

func (m *machine) poll() {
	const interval = 1 << 16
	if m.steps > m.MaxSteps {
		m.stop(ErrStepBudget)
	}
	if err := m.ctx.Err(); err != nil {
		m.stop(err)
	}
	m.nextPoll = min(m.steps+interval, m.MaxSteps)
}

// allocate returns zeros for a temporary, if the memory limit leaves room for them.
func (m *machine) allocate(count int) []uint32 {
	if m.held += 4 * count; m.held > ir.MaxMemoryBytes {
		if m.held = 4*count + m.liveBytes(); m.held > ir.MaxMemoryBytes {
			m.stop(&ir.Error{Pos: m.running.Pos, Cause: fmt.Sprintf(
				"computing %%%s takes %d bytes of temporaries, past the memory limit of %d", m.running.Name, m.held, ir.MaxMemoryBytes)})
		}
	}
	return make([]uint32, count)
}

func (m *machine) liveBytes() int {
	counted := map[*uint32]bool{}
	for _, s := range m.storages {
		counted[unsafe.SliceData(s.words)] = true
	}
	total := 0
	for _, c := range m.cells {
		if c.tensor == nil {
			continue
		}
		for _, view := range c.tensor.views(nil) {
			if first := unsafe.SliceData(view.words); !counted[first] {
				counted[first] = true
				total += 4 * len(view.words)
			}
		}
	}
	return total
}
