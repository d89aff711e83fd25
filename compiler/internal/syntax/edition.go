package syntax

import (
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// LaterEdition opens the hint for a spelling that the course took up after the edition that uirjit reads.
func LaterEdition(spelling string) string {
	return spelling + " belongs to a later edition of the course, which is not supported yet"
}

// bracketOperand explains a list where an operand should be, and shows the statement as this edition spells it.
func bracketOperand(pos ir.Pos, op, rest string) *ir.Error {
	items, _, _ := strings.Cut(rest[1:], "]")
	items = Abridge(strings.TrimSpace(items))
	working := "%list = stack " + items + ", and use %list here"
	switch op {
	case "reshape", "expand":
		working = op + " %x shape=[" + items + "]"
	case "permute":
		working = "permute %x order=[" + items + "]"
	case "pad":
		working = "pad %x pads=[l0 r0 l1 r1 ...]"
	case "shrink":
		working = "shrink %x OFFSET... shape=[SIZE...]"
	case "reduce":
		working = "reduce %x op=add pop=1"
	case "index":
		working = "index %x " + items
	case "param":
		working = "param 0 dtype=f32 (with shape=[4] for a vector), or buffer 4 dtype=f32 slot=0 for memory"
	case "buffer":
		working = "buffer 4 dtype=f32 slot=0 data=[1.0 2.0 3.0 4.0]"
	case "alloc":
		working = "alloc 4 dtype=f32"
	}
	return ir.Errorf(pos, "a list cannot be an operand").WithHint("%s: write %s", LaterEdition("a bracket operand"), working)
}
