package edition

import (
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Form is what a statement means, and how it is written: its operands, then its placed fields, then its attributes.
type Form struct {
	Op    ir.Op
	Sugar Sugar // if set, it takes the place of Op

	Operands int
	Variadic bool       // more operands may follow
	Takes    []ir.DType // of an elementwise op, sugar or a reduce

	Placed   []Field // written as operands are
	Keys     []Field // written as key=value
	Optional []Field
}

// Sugar is a statement that stands for several ops.
type Sugar uint8

const (
	Neg Sugar = iota + 1
	Relu
	Exp
	Log
	Floor
	Sub
	FDiv
	CmpEq
	Matmul
	Gradient
)

// Field is something that a statement gives besides the nodes that it operates on.
type Field uint8

const (
	Size Field = iota
	Slot
	DType
	Shape
	Order
	Pads
	Data
	Limits
	Fold
	Pop
	Axis
	URL
	SHA256
	AddrSpace

	// FieldCount is the number of fields.
	FieldCount
)

// String gives the field's key.
func (f Field) String() string {
	return [...]string{
		Size: "size", Slot: "slot", DType: "dtype", Shape: "shape", Order: "order", Pads: "pads", Data: "data", Limits: "limits",
		Fold: "op", Pop: "pop", Axis: "axis", URL: "url", SHA256: "sha256", AddrSpace: "addrspace",
	}[f]
}

// OnlyAddrSpace is the one address space that a param can have.
const OnlyAddrSpace = "ALU"

// elementwise takes the dtypes of the op's record, unless the edition allows fewer.
func elementwise(op ir.Op, takes ...ir.DType) Form {
	if takes == nil {
		takes = op.Record().Takes
	}
	return Form{Op: op, Operands: op.Record().Arity, Takes: takes}
}

func conversion(op ir.Op) Form {
	form := elementwise(op)
	form.Keys = []Field{DType}
	return form
}

func sugar(kind Sugar, operands int, takes ...ir.DType) Form {
	return Form{Sugar: kind, Operands: operands, Takes: takes}
}

// Is reports whether the statement is the op itself, and no sugar.
func (f Form) Is(op ir.Op) bool { return f.Sugar == 0 && f.Op == op }

// Key returns the field that an attribute with this key gives.
func (f Form) Key(key string) (Field, bool) {
	i := slices.IndexFunc(f.Keys, func(field Field) bool { return field.String() == key })
	if i < 0 {
		return 0, false
	}
	return f.Keys[i], true
}

// Describe names a field in a message, as the statement writes it.
func (f Form) Describe(field Field) string {
	if slices.Contains(f.Keys, field) {
		return field.String() + "="
	}
	return "the " + field.String()
}

// Word returns how the edition writes an op, or "" if it has no word for it.
func (e *Edition) Word(op ir.Op) string {
	switch op {
	case ir.View:
		op = ir.Shrink
	case ir.Empty:
		op = ir.Stack
	case e.CastToInteger:
		op = ir.Cast
	}
	for word, form := range e.Forms {
		if form.Is(op) {
			return word
		}
	}
	return ""
}

// Fields holds the text of each field that a statement gives.
type Fields [FieldCount]string

// Spell writes what follows the = of a statement. It is the inverse of reading one by its form.
func (e *Edition) Spell(word string, operands []string, fields Fields) string {
	form, known := e.Forms[word]
	if !known { // a literal, in an edition that needs no op for one
		return strings.Join(operands, " ")
	}
	if form.Is(ir.Param) {
		fields.completeParam(form)
	}
	words := append([]string{word}, operands...)
	for _, field := range form.Placed {
		if fields[field] != "" {
			words = append(words, fields[field])
		}
	}
	for _, field := range form.Keys {
		if fields[field] != "" {
			words = append(words, field.String()+"="+fields[field])
		}
	}
	return strings.Join(words, " ")
}

// completeParam gives a scalar its empty shape where the form needs one, and takes it away where that is an error.
func (f *Fields) completeParam(form Form) {
	f[AddrSpace] = OnlyAddrSpace
	if f[Shape] == "" || f[Shape] == "[]" {
		f[Shape] = "[]"
		if slices.Contains(form.Optional, Shape) {
			f[Shape] = ""
		}
	}
}
