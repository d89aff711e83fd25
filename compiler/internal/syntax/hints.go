package syntax

import (
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// InSecondEdition opens the hint for a spelling of the second edition in a file that is read as the first.
func InSecondEdition(spelling string) string { return inEdition(spelling, edition.Second, "2") }

// InFirstEdition opens the hint for a spelling of the first edition in a file that is read as the second.
func InFirstEdition(spelling string) string { return inEdition(spelling, edition.First, "1") }

func inEdition(spelling string, e *edition.Edition, flag string) string {
	return spelling + " belongs to the " + e.Name + ", which --edition " + flag + " reads; in this one,"
}

// Example shows how an edition writes a statement that has a list, or is "" for an op that has none.
func Example(e *edition.Edition, op, list string) string {
	fields := edition.Fields{edition.Shape: list, edition.Order: list, edition.Pads: list, edition.DType: "f32", edition.Slot: "0", edition.Size: "4"}
	operands := []string{"%x"}
	switch e.Forms[op].Op {
	case ir.Reshape, ir.Expand, ir.Permute, ir.Pad:
	case ir.Shrink:
		operands = append(operands, "OFFSET...")
	case ir.Param, ir.Alloc:
		operands = nil
	case ir.Buffer:
		operands, fields[edition.Data] = nil, "[1.0 2.0 3.0 4.0]"
	default:
		return ""
	}
	return e.Spell(op, operands, fields)
}

// bracketOperand explains a list where the first edition has an operand, and shows the statement as it spells it.
func bracketOperand(pos ir.Pos, op, rest string) *ir.Error {
	items, _, _ := strings.Cut(rest[1:], "]")
	items = Abridge(strings.TrimSpace(items))
	working := Example(edition.First, op, "["+items+"]")
	if working == "" {
		working = "%list = stack " + items + ", and use %list here"
	}
	return ir.Errorf(pos, "a list cannot be an operand").WithHint("%s write %s", InSecondEdition("a bracket operand"), working)
}

// listAttribute explains a list where the second edition has an attribute's value.
func listAttribute(st *Statement, key Token, list Atom) *ir.Error {
	err := ir.Errorf(key.Pos, "no attribute holds a list")
	if working := Example(edition.Second, st.Op.Text, list.String()); working != "" {
		err.WithHint("%s write %s", InFirstEdition(Abridge(key.Text)+"=[...]"), working)
	}
	return err
}
