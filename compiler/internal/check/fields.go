package check

import (
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/build"
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// decode gives a field of the statement its value. What a buffer holds is left to contents.
func (r *reader) decode(field edition.Field) {
	switch field {
	case edition.Size:
		r.Size = r.size(r.fields[field])
	case edition.Slot:
		r.Slot = digits(r.word(field))
	case edition.Pop:
		r.Pop = withinLimit(r.At[field], digits(r.word(field)))
	case edition.DType:
		names := []string{"bool", "i32", "f32"}
		if r.Edition.IntegerScalars {
			names = names[:2]
		}
		r.DType = [...]ir.DType{ir.Bool, ir.I32, ir.F32}[r.choice(field, names...)]
	case edition.Fold:
		r.Fold = [...]ir.Op{ir.Add, ir.Mul, ir.Max}[r.choice(field, "add", "mul", "max")]
	case edition.Axis:
		r.Axis = [...]ir.Axis{ir.AxisLoop, ir.AxisUpcast, ir.AxisThread}[r.choice(field, "loop", "upcast", "thread")]
	case edition.AddrSpace:
		r.choice(field, edition.OnlyAddrSpace)
	case edition.Shape:
		for _, item := range r.list(field) {
			r.Numbers = append(r.Numbers, r.size(item))
		}
	case edition.Order, edition.Pads:
		for _, item := range r.list(field) {
			r.Numbers = append(r.Numbers, r.count(item))
		}
	case edition.Limits:
		for _, item := range r.list(field) {
			r.Limits = append(r.Limits, build.Operand{Node: r.graph.Const(r.literal(item)), Text: item.String(), Pos: item.Pos})
		}
	}
}

func (r *reader) fieldError(field edition.Field, format string, args ...any) *ir.Error {
	return ir.Errorf(r.At[field], format, args...)
}

// word returns a field that is not a list.
func (r *reader) word(field edition.Field) syntax.Token {
	if r.fields[field].IsList {
		ir.Refuse(r.fieldError(field, "%s takes one value, not a list", r.Describe(field)))
	}
	return r.fields[field].Token
}

// choice returns the position among names of a field's value.
func (r *reader) choice(field edition.Field, names ...string) int {
	word := r.word(field).Text
	i := slices.Index(names, word)
	if i < 0 {
		wanted := strings.Join(names, ", ")
		if len(names) > 1 {
			wanted = "one of " + wanted
		}
		err := r.fieldError(field, "%s is %s, not %s", r.Describe(field), wanted, syntax.Abridge(word))
		ir.Refuse(suggest(err, word, "", slices.Values(names)))
	}
	return i
}

// list returns the items of a field. They stay out of the graph, where a buffer's data would take a node each.
func (r *reader) list(field edition.Field) []syntax.Atom {
	atom := r.fields[field]
	switch {
	case atom.IsList:
		return atom.Items
	case !r.Edition.FreeForm:
		ir.Refuse(r.fieldError(field, "%v= takes a list", field).WithHint("a list goes in square brackets: %v=[2 3]", field))
	}
	n := r.operand(atom).Node
	if n.Op != ir.Empty && (len(n.Shape) != 1 || !n.IsLiteral()) {
		ir.Refuse(r.fieldError(field, "%s is no list of literals, but %s needs one here for its %v", atom, r.Word, field).
			WithHint("a list goes in square brackets, as in [2 3], and nothing in it is computed"))
	}
	items := make([]syntax.Atom, len(n.Args))
	for i, item := range n.Args {
		items[i].Token = syntax.Token{Text: ir.Literal(item.DType, item.Bits), Pos: atom.Pos}
	}
	return items
}

// literal reads an item of a list. Free-form text may give it by a name.
func (r *reader) literal(atom syntax.Atom) (ir.DType, uint32) {
	if !r.Edition.FreeForm || !atom.IsList && !atom.IsReference() {
		dtype, bits, err := atom.Literal(r.Edition)
		ir.Refuse(err)
		return dtype, bits
	}
	n := r.operand(atom).Node
	if n.Op != ir.Const {
		ir.Refuse(ir.Errorf(atom.Pos, "%s is not a literal, but %s needs one here", atom, r.Word).
			WithHint("sizes and the items of a list are literals, or names for them"))
	}
	return n.DType, n.Bits
}

func digits(t syntax.Token) int64 {
	n, err := t.Number()
	ir.Refuse(err)
	return n
}

func withinLimit(pos ir.Pos, n int64) int {
	if n > ir.MaxElements {
		ir.Refuse(ir.Errorf(pos, "%d is past the limit of %d elements in a value", n, ir.MaxElements))
	}
	return int(n)
}

// count reads a number of elements, or an axis.
func (r *reader) count(atom syntax.Atom) int {
	if !r.Edition.FreeForm {
		return withinLimit(atom.Pos, digits(atom.Token))
	}
	dtype, bits := r.literal(atom)
	if dtype != ir.I32 || int32(bits) < 0 {
		ir.Refuse(ir.Errorf(atom.Pos, "%s is not an unsigned whole number", atom))
	}
	return int(bits)
}

func (r *reader) size(atom syntax.Atom) int {
	n := r.count(atom)
	if n == 0 {
		ir.Refuse(ir.Errorf(atom.Pos, "a size is at least 1"))
	}
	return n
}
