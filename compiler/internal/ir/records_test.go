package ir_test

import (
	"slices"
	"testing"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// The back ends are held to the records by TestEveryOpOnEveryBackEnd, in package compiler.
func TestRecordsAreComplete(t *testing.T) {
	typedByAttribute := []ir.Op{
		ir.Const, ir.Param, ir.Cast, ir.Bitcast, ir.Reshape, ir.Permute, ir.Expand, ir.Pad, ir.Shrink, ir.Reduce, ir.Buffer, ir.Alloc, ir.View, ir.Range,
	}
	// These give no f32 from an f32, or else the language lets no gradient through them.
	withoutGradient := []ir.Op{ir.CmpLT, ir.SaturatingCast, ir.Detach, ir.Call}
	free := []ir.Op{ir.Bitcast, ir.Detach}
	for op := range ir.OpCount {
		r := op.Record()
		fromFloats := r.Class == ir.Movement || r.Class == ir.Combining || slices.Contains(r.Takes, ir.F32)
		for what, lacks := range map[string]bool{
			"a name":                r.Name == "",
			"a class":               r.Class == 0,
			"a word in any edition": edition.First.Word(op) == "" && edition.Second.Word(op) == "",
			"a type":                r.Type == nil && !slices.Contains(typedByAttribute, op),
			"an interval":           r.Interval == nil && op.IsValue(),
			"a gradient":            r.Gradient == nil && fromFloats && !slices.Contains(withoutGradient, op),
			"operands":              op.Elementwise() && (r.Arity == 0 || len(r.Takes) == 0),
			"a cost":                op.Elementwise() && r.Cost == 0 && !slices.Contains(free, op),
			"C":                     op.Elementwise() && len(r.C) == 0,
			"safe operands":         op.Elementwise() && r.Fault != "" && r.Safe == nil,
			"a plain op":            r.Safe != nil && !r.Plain.Elementwise(),
		} {
			if lacks {
				t.Errorf("op %d (%s) lacks %s", op, op, what)
			}
		}
	}
}
