// Package edition holds all that differs between the editions of the language: how each statement is written, which op
// each word stands for, and which of the rules apply. No other package asks for an edition's number.
package edition

import (
	"maps"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Edition is one dialect of the language.
type Edition struct {
	Name string

	// FreeForm text has no use for lines. Brackets make a stack, a statement may be a bare atom, a number among the
	// operands is any i32 literal, and literals may be hex. Otherwise each statement is a line.
	FreeForm bool
	// Forms gives the statements by the word for their op.
	Forms map[string]Form

	Intervals     ir.IntervalRule
	CastToInteger ir.Op // from f32

	StaticIndex      bool // an index must be provably in range, and so cannot fail
	LiteralAssert    bool // an assert compares with literals
	ClosedShrink     bool // a shrink that gives a shaped value has no open range
	OneOutputChain   bool // a version has at most one after with no open range
	EndsHold         bool // what an end lists runs inside its loop, and draws in whatever uses it
	UncalledMayClash bool // two params may share a slot, unless a call binds them
	IntegerScalars   bool // there is no f32, and params, stack items, calls and asserts are scalar
}

// First is the edition that the lessons teach.
var First = &Edition{
	Name: "first edition",
	Forms: withCommonForms(map[string]Form{
		"add":   elementwise(ir.Add, ir.F32, ir.I32),
		"mul":   elementwise(ir.Mul, ir.F32, ir.I32),
		"max":   elementwise(ir.Max, ir.F32, ir.I32),
		"cmplt": elementwise(ir.CmpLT, ir.F32, ir.I32),
		"shl":   elementwise(ir.Shl),
		"div":   elementwise(ir.Div),
		"mod":   elementwise(ir.Mod),

		"const":   {Op: ir.Const, Operands: 1, Keys: []Field{DType}, Optional: []Field{DType}},
		"param":   {Op: ir.Param, Placed: []Field{Slot}, Keys: []Field{DType, Shape}, Optional: []Field{Shape}},
		"buffer":  {Op: ir.Buffer, Placed: []Field{Size}, Keys: []Field{DType, Slot, Data, URL, SHA256}, Optional: []Field{Data, URL, SHA256}},
		"stack":   {Op: ir.Stack, Operands: 1, Variadic: true},
		"reshape": {Op: ir.Reshape, Operands: 1, Keys: []Field{Shape}},
		"expand":  {Op: ir.Expand, Operands: 1, Keys: []Field{Shape}},
		"permute": {Op: ir.Permute, Operands: 1, Keys: []Field{Order}},
		"pad":     {Op: ir.Pad, Operands: 1, Keys: []Field{Pads}},
		"shrink":  {Op: ir.Shrink, Operands: 1, Variadic: true, Keys: []Field{Shape}},
	}),
	Intervals:     coarseInterval,
	CastToInteger: ir.Cast,
}

// Second is the course's present edition.
var Second = &Edition{
	Name:     "second edition",
	FreeForm: true,
	Forms: withCommonForms(map[string]Form{
		"add":   elementwise(ir.Add),
		"mul":   elementwise(ir.Mul),
		"max":   elementwise(ir.Max),
		"cmplt": elementwise(ir.CmpLT),
		"shl":   elementwise(ir.MaskedShl),
		"div":   elementwise(ir.FloorDiv),
		"mod":   elementwise(ir.FloorMod),

		"param":   {Op: ir.Param, Placed: []Field{Shape, Limits}, Keys: []Field{Slot, DType, AddrSpace}, Optional: []Field{Limits}},
		"buffer":  {Op: ir.Buffer, Placed: []Field{Size, Data}, Keys: []Field{DType, Slot, URL, SHA256}, Optional: []Field{Data, URL, SHA256}},
		"stack":   {Op: ir.Stack, Variadic: true},
		"reshape": {Op: ir.Reshape, Operands: 1, Placed: []Field{Shape}},
		"expand":  {Op: ir.Expand, Operands: 1, Placed: []Field{Shape}},
		"permute": {Op: ir.Permute, Operands: 1, Placed: []Field{Order}},
		"pad":     {Op: ir.Pad, Operands: 1, Placed: []Field{Pads}},
		"shrink":  {Op: ir.Shrink, Operands: 1, Variadic: true, Placed: []Field{Shape}},
	}),
	Intervals:     ir.RecordedInterval,
	CastToInteger: ir.SaturatingCast,

	StaticIndex:      true,
	LiteralAssert:    true,
	ClosedShrink:     true,
	OneOutputChain:   true,
	EndsHold:         true,
	UncalledMayClash: true,
}

// WeekOne is the narrower language in which the second edition judges the outcome tests of its first week.
var WeekOne = narrowed(*Second, "language of week 1",
	"param", "call", "stack", "index", "cast", "add", "mul", "max", "div", "mod", "xor", "shl", "cmplt", "where", "assert")

func narrowed(e Edition, name string, words ...string) *Edition {
	forms := map[string]Form{}
	for _, word := range words {
		forms[word] = e.Forms[word]
	}
	e.Name, e.Forms, e.IntegerScalars = name, forms, true
	return &e
}

// withCommonForms adds the statements that both editions write alike.
func withCommonForms(forms map[string]Form) map[string]Form {
	maps.Copy(forms, map[string]Form{
		"xor":     elementwise(ir.Xor),
		"recip":   elementwise(ir.Recip),
		"exp2":    elementwise(ir.Exp2),
		"log2":    elementwise(ir.Log2),
		"sqrt":    elementwise(ir.Sqrt),
		"sin":     elementwise(ir.Sin),
		"detach":  elementwise(ir.Detach),
		"where":   elementwise(ir.Where),
		"cast":    conversion(ir.Cast),
		"bitcast": conversion(ir.Bitcast),

		"neg":      sugar(Neg, 1, ir.F32, ir.I32),
		"relu":     sugar(Relu, 1, ir.F32, ir.I32),
		"exp":      sugar(Exp, 1, ir.F32),
		"log":      sugar(Log, 1, ir.F32),
		"floor":    sugar(Floor, 1, ir.F32),
		"sub":      sugar(Sub, 2, ir.F32, ir.I32),
		"fdiv":     sugar(FDiv, 2, ir.F32),
		"cmpeq":    sugar(CmpEq, 2, ir.I32, ir.Bool),
		"matmul":   sugar(Matmul, 2, ir.F32, ir.I32),
		"gradient": sugar(Gradient, 2, ir.F32),

		"index":  {Op: ir.Index, Operands: 2, Variadic: true},
		"reduce": {Op: ir.Reduce, Operands: 1, Takes: []ir.DType{ir.F32, ir.I32}, Keys: []Field{Fold, Pop}, Optional: []Field{Pop}},
		"stage":  {Op: ir.Stage, Operands: 1},
		"call":   {Op: ir.Call, Operands: 1, Variadic: true},
		"assert": {Op: ir.Assert, Operands: 2},

		"alloc": {Op: ir.Alloc, Placed: []Field{Size}, Keys: []Field{DType}},
		"load":  {Op: ir.Load, Operands: 1},
		"store": {Op: ir.Store, Operands: 2},
		"after": {Op: ir.After, Operands: 2},
		"range": {Op: ir.Range, Operands: 1, Keys: []Field{Axis}, Optional: []Field{Axis}},
		"end":   {Op: ir.End, Operands: 2, Variadic: true},
	})
	return forms
}

// coarseInterval is the first edition's table, which knows less than the records do.
func coarseInterval(n *ir.Node) ir.Interval {
	switch {
	case n.Op == ir.Const:
		return ir.RecordedInterval(n)
	case n.DType == ir.Bool, n.Op == ir.Cast && n.Args[0].DType == ir.Bool:
		return ir.Either
	case n.Op == ir.Index && n.Args[0].Op == ir.Stack:
		return n.Args[0].Items
	}
	switch n.Op {
	case ir.Where:
		return n.Args[1].Interval.Hull(n.Args[2].Interval)
	case ir.Add, ir.Mul, ir.Max, ir.Div, ir.Mod, ir.Range:
		return ir.RecordedInterval(n)
	}
	return ir.Full
}
