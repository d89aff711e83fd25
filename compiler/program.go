package compiler

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/plan"
	"github.com/uirjit/uirjit/compiler/internal/simplify"
)

// Program is a valid program, with its data files read. Get one from [Load] or [Parse].
type Program struct {
	source
	checked  *check.Program
	declared map[*ir.Node][]byte
	unmarked bool // it was read as the first edition only because nothing said otherwise
	pins     plan.Pins

	// These are worked out on first use.
	outputs    func() *ir.Listing
	runnable   func() error
	buffers    func() []Buffer
	simplified func() (*ir.Listing, *ir.Graph)
	asserts    func() ([][]*ir.Node, *ir.Error)
	out        func() ([]*ir.Node, error)
}

func newProgram(src source, checked *check.Program) *Program {
	p := &Program{source: src, checked: checked, declared: map[*ir.Node][]byte{}}
	p.outputs = sync.OnceValue(checked.Outputs)
	p.runnable = sync.OnceValue(p.checkRunnable)
	p.buffers = sync.OnceValue(p.describeBuffers)
	p.simplified = sync.OnceValues(func() (*ir.Listing, *ir.Graph) { return simplify.Listing(p.outputs(), checked.Edition.Intervals) })
	p.asserts = sync.OnceValues(checked.Asserts)
	p.out = sync.OnceValues(p.inlineOut)
	return p
}

// Name is the name of the program's file, without its folder and without .uir.
func (p *Program) Name() string { return strings.TrimSuffix(filepath.Base(p.path), ".uir") }

// Source returns the path that the program was parsed under, and its text as UTF-8.
func (p *Program) Source() (path, text string) { return p.path, p.text }

// Digest is the same for two programs only if this build of the package renders them alike, and with the same checks.
func (p *Program) Digest() [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%s %v %t\n%s", p.checked.Edition.Name, p.pins, checksPasses(), p.text))
}

// Buffers describes the program's buffers in slot order, which is the order of every []Data.
func (p *Program) Buffers() []Buffer { return slices.Clone(p.buffers()) }

func (p *Program) describeBuffers() []Buffer {
	read, written := p.outputs().Accesses()
	control := controlStorages(p.outputs(), !p.checked.Edition.StaticIndex)
	buffers := make([]Buffer, len(p.checked.Buffers))
	for i, n := range p.checked.Buffers {
		buffers[i] = Buffer{
			Slot: n.Slot, Name: n.Name, DType: DType(n.DType), Len: n.Shape[0],
			Read: read[n], Written: written[n], Declared: p.declared[n] != nil, Control: control[n] && n.DType == ir.I32,
		}
	}
	return buffers
}

// controlStorages finds the memory whose contents reach a loop bound, or an index, a divisor or a shift count that can
// fail, directly or by way of other memory. An offset does not count, since any contents keep it in bounds.
func controlStorages(listing *ir.Listing, indexCanFail bool) map[*ir.Node]bool {
	var pending []*ir.Node
	stored := map[*ir.Node][]*ir.Node{}
	for item := range listing.Root.All() {
		switch n := item.Node; {
		case n == nil:
			pending = append(pending, item.Loop.Range.Args[0])
		case n.Op.Record().Fault != "" && (n.Op != ir.Index || indexCanFail):
			pending = append(pending, n.Args[1:]...)
		case n.Op == ir.Store:
			stored[n.Storage] = append(stored[n.Storage], n.Args[1])
		}
	}
	reached := map[*ir.Node]bool{}
	for len(pending) > 0 {
		n := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; reached[n] {
			continue
		}
		reached[n] = true
		if n.Op == ir.Load {
			pending = append(pending, n.Storage)
		} else {
			pending = append(append(pending, n.Args...), stored[n]...)
		}
	}
	return reached
}

// Initial returns new copies of the buffers as the program declares them. It fails only past the memory limit.
func (p *Program) Initial() ([]Data, error) {
	return p.InitialIn(func(sizes []int64) (blocks [][]byte, _ error) {
		for _, size := range sizes {
			blocks = append(blocks, NewData(Bool, int(size)).Bytes)
		}
		return blocks, nil
	})
}

// InitialIn is Initial in the caller's memory. allocate gets each buffer's size in bytes, and returns zeroed blocks of those
// sizes, aligned to four bytes. Those without declared contents stay untouched.
func (p *Program) InitialIn(allocate func(sizes []int64) ([][]byte, error)) ([]Data, error) {
	if err := ir.CheckMemory(p.checked.Buffers); err != nil {
		return nil, p.invalid(err)
	}
	sizes := make([]int64, len(p.checked.Buffers))
	for i, buffer := range p.checked.Buffers {
		sizes[i] = int64(buffer.Shape[0]) * int64(buffer.DType.Size())
	}
	blocks, err := allocate(sizes)
	if err != nil {
		return nil, err
	}
	data := make([]Data, len(sizes))
	for i, buffer := range p.checked.Buffers {
		data[i] = Data{DType: DType(buffer.DType), Bytes: blocks[i]}
		copy(blocks[i], p.declared[buffer])
	}
	return data, nil
}

func (p *Program) initial(buffer *ir.Node) Data {
	data := NewData(DType(buffer.DType), buffer.Shape[0])
	copy(data.Bytes, p.declared[buffer])
	return data
}

// LoopsAllowed reports whether the course lets C that is rendered from the program hold a for loop.
func (p *Program) LoopsAllowed() bool {
	const longestUnrolled = 32
	return slices.ContainsFunc(p.checked.Written(), func(n *ir.Node) bool {
		switch n.Op {
		case ir.Range, ir.Expand, ir.Reduce, ir.Reshape, ir.Permute, ir.Pad, ir.Stage, ir.Shrink:
			return true
		}
		return n.Op.IsValue() && len(n.Shape) > 0 && (n.Op.Elementwise() || len(n.Shape) > 1 || n.Shape[0] > longestUnrolled)
	})
}

// HasThreadLoop reports whether the outputs need a loop with axis=thread.
func (p *Program) HasThreadLoop() bool {
	for item := range p.outputs().Root.All() {
		if item.Loop != nil && item.Loop.Range.Axis == ir.AxisThread {
			return true
		}
	}
	return false
}

// checkRunnable says why the outputs cannot be computed, whatever the data.
func (p *Program) checkRunnable() error {
	listing := p.outputs()
	for item := range listing.Root.All() {
		if n := item.Node; n != nil && n.Op == ir.Param {
			return p.invalidAt(n, "an output needs param %d, which no call binds", n.Slot)
		}
	}
	if err := ir.CheckMemory(slices.Concat(listing.Buffers, listing.Allocs())); err != nil {
		return p.invalid(err)
	}
	return nil
}

// lowered returns the listing that code is generated from: that of the outputs, simplified.
func (p *Program) lowered() (*ir.Listing, error) {
	if err := p.runnable(); err != nil {
		return nil, err
	}
	listing, _ := p.simplified()
	return listing, nil
}

// Fault returns the error that a nonzero result of the program's tuned C stands for.
func (p *Program) Fault(code int32) *RuntimeError {
	_, graph := p.simplified()
	if nodes := graph.Nodes(); code >= 1 && int(code) <= len(nodes) {
		if n := nodes[code-1]; n.Op.Record().Fault != "" {
			return p.runtimeError(n, n.Op.Record().Fault)
		}
	}
	return &RuntimeError{p.problem(ir.Errorf(ir.Pos{}, "runtime error with the unknown code %d", code))}
}
