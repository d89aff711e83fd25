package isolate

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/interp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// A program is a draft that has been pruned, spelled out and found valid.
type program struct {
	draft
	text    string
	length  int // in statements, as spelled
	checked *check.Program
	holds   map[string]string // by buffer: the input that it holds
	outputs []int             // for each probe, the position of its buffer
}

func (p *program) node(name string) *ir.Node { return p.checked.Named(name) }

// mostDeclared is the size of the largest buffer whose contents are worth reading in the text.
const mostDeclared = 128

// build returns nil if the draft is invalid.
func (d draft) build(ctx context.Context) *program {
	p := &program{draft: d.pruned(), holds: map[string]string{}}
	w := p.writer()
	for _, s := range p.statements {
		if s.input == nil {
			w.statements = append(w.statements, s)
		} else {
			p.holds[w.load(s.name, *s.input)] = s.name
		}
	}
	if !p.spell(ctx, w) {
		return nil
	}
	var probeBuffers []string
	for _, probe := range p.probes {
		n := p.node(probe.name)
		if n == nil || len(probe.at) > len(n.Shape) {
			return nil
		}
		probeBuffers = append(probeBuffers, w.store(probe, n))
	}
	p.finish(w)
	if !p.spell(ctx, w) {
		return nil
	}
	for _, name := range probeBuffers {
		p.outputs = append(p.outputs, slices.Index(p.checked.Buffers, p.node(name)))
	}
	return p
}

func (p *program) spell(ctx context.Context, w *writer) (valid bool) {
	var err error
	p.text, p.length = w.String(), len(w.statements)
	p.checked, err = check.Check(ctx, p.edition, p.text)
	return err == nil
}

// finish numbers the slots and declares the data, as the draft asks.
func (p *program) finish(w *writer) {
	slots := map[string]int{}
	for i, n := range p.checked.Buffers {
		slots[n.Name] = i
	}
	for i, s := range w.statements {
		if s.word != "buffer" {
			continue
		}
		n := p.node(s.name)
		if n == nil { // a probe's
			slots[s.name] = len(slots)
		} else if data := p.dataOf(n, p.data); p.declare && data != nil && n.Shape[0] <= mostDeclared && p.reads(n) {
			s = s.undeclared(p.edition).with(p.edition, edition.Data, literals(n.DType, data))
		}
		if !p.keepSlots {
			s = s.with(p.edition, edition.Slot, number(slots[s.name]))
		}
		w.statements[i] = s
	}
}

func (p *program) reads(buffer *ir.Node) bool {
	return slices.ContainsFunc(p.checked.Written(), func(n *ir.Node) bool { return n.Op == ir.Load && n.Storage == buffer })
}

func literals(dtype ir.DType, data []byte) syntax.Atom {
	list := syntax.Atom{IsList: true}
	for element := range slices.Chunk(data, dtype.Size()) {
		var bits [4]byte
		copy(bits[:], element)
		list.Items = append(list.Items, word(ir.Literal(dtype, binary.LittleEndian.Uint32(bits[:]))))
	}
	return list
}

func (p *program) dataName(buffer *ir.Node) string { return cmp.Or(p.holds[buffer.Name], buffer.Name) }

func (p *program) dataOf(buffer *ir.Node, data contents) []byte {
	if p.holds[buffer.Name] == "" && p.named(buffer.Name).word != "buffer" {
		return nil // a probe's, whatever once had its name
	}
	return data[p.dataName(buffer)]
}

// buffers returns new memory for a run on the data, in slot order.
func (p *program) buffers(data contents) [][]byte {
	buffers := make([][]byte, len(p.checked.Buffers))
	for i, n := range p.checked.Buffers {
		buffers[i] = make([]byte, n.Bytes())
		copy(buffers[i], p.dataOf(n, data))
	}
	return buffers
}

// interpret returns the buffers after a run on the draft's data, or nil if it has no result.
func (p *program) interpret(ctx context.Context) [][]byte {
	if p == nil || ir.CheckMemory(p.checked.Buffers) != nil {
		return nil
	}
	buffers, memory := p.buffers(p.data), map[*ir.Node][]byte{}
	for i, n := range p.checked.Buffers {
		memory[n] = buffers[i]
	}
	if interp.Run(ctx, p.checked.Outputs(), interp.Options{Buffers: memory}) != nil {
		return nil
	}
	return buffers
}

// evaluate returns the right values of closed statements, or nil.
func (d draft) evaluate(ctx context.Context, names ...string) contents {
	var probes []probe
	for _, name := range names {
		probes = append(probes, probe{name: name})
	}
	p := d.probing(probes...).build(ctx)
	buffers := p.interpret(ctx)
	if buffers == nil {
		return nil
	}
	values := contents{}
	for i, name := range names {
		values[name] = buffers[p.outputs[i]]
	}
	return values
}

// A writer adds the statements that move values between buffers and a program.
type writer struct {
	edition *edition.Edition
	namer
	statements []statement
	slot       int64 // the next that is free
}

func (d draft) writer() *writer {
	w := &writer{edition: d.edition, namer: d.namer()}
	for _, s := range d.statements {
		for _, a := range s.attributes {
			if s.word == "buffer" && a.Key.Text == edition.Slot.String() {
				slot, _ := a.Value.Number()
				w.slot = max(w.slot, slot+1)
			}
		}
	}
	return w
}

func (w *writer) String() string {
	var text strings.Builder
	for _, s := range w.statements {
		text.WriteString(s.spell(syntax.Atom.Whole) + "\n")
	}
	return text.String()
}

// add returns a reference to the new statement, which is called name unless that is taken.
func (w *writer) add(name, word string, fields edition.Fields, operands ...string) string {
	name = w.fresh(name)
	w.statements = append(w.statements, madeUp(w.edition, name, word, fields, operands...))
	return "%" + name
}

func shaped(shape ...int) edition.Fields {
	return edition.Fields{edition.Shape: ir.Shape(shape).String()}
}

func (w *writer) buffer(name string, dtype ir.DType, size int) string {
	w.slot++
	return w.add(name, "buffer", edition.Fields{
		edition.Size: strconv.Itoa(size), edition.DType: dtype.String(), edition.Slot: strconv.FormatInt(w.slot-1, 10),
	})
}

// load defines name as the contents of a new buffer, and returns that buffer's name.
func (w *writer) load(name string, t tensor) string {
	buffer := w.buffer(name+"_in", t.dtype, t.shape.Size())
	word, operand, fields := "load", buffer, edition.Fields{}
	if len(t.shape) == 0 {
		operand = w.add(name+"_cell", "shrink", shaped(), buffer, "0")
	} else if len(t.shape) > 1 {
		word, operand, fields = "reshape", w.add(name+"_loaded", "load", fields, buffer), shaped(t.shape...)
	}
	w.statements = append(w.statements, madeUp(w.edition, name, word, fields, operand))
	return buffer[1:]
}

// part returns as much of a value as a probe asks for.
func (w *writer) part(p probe, value string, shape ir.Shape) string {
	if len(p.at) == 0 {
		return value
	}
	operands := []string{value}
	for axis, i := range p.at {
		operands = append(operands, strconv.Itoa(min(i, shape[axis]-1)))
	}
	return w.add(p.name+"_part", "index", edition.Fields{}, operands...)
}

// store writes out a probe of the node, and returns its buffer's name.
func (w *writer) store(p probe, n *ir.Node) string {
	value, shape, none := "%"+p.name, n.Shape[len(p.at):], edition.Fields{}
	if n.Op.IsMemory() {
		value = w.add(p.name+"_loaded", "load", none, value)
	}
	value = w.part(p, value, n.Shape)
	if len(shape) > 1 {
		value = w.add(p.name+"_flat", "reshape", shaped(shape.Size()), value)
	}
	buffer := w.buffer(p.name+"_out", n.DType, shape.Size())
	target := buffer
	if len(shape) == 0 {
		target = w.add(p.name+"_place", "shrink", shaped(), buffer, "0")
	}
	w.add(p.name+"_done", "after", none, buffer, w.add(p.name+"_store", "store", none, target, value))
	return buffer[1:]
}
