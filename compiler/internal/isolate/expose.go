package isolate

import (
	"fmt"

	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Expose returns a valid program's text with statements added that store each named value in a new buffer. Those take
// the last slots, in order.
func Expose(checked *check.Program, text string, names []string) (string, error) {
	p := &program{draft: draft{edition: checked.Edition, statements: parse(checked.Edition, text)}, checked: checked}
	w := p.writer()
	nest := p.nest()
	for _, name := range names {
		switch n := p.node(name); {
		case n == nil:
			return "", fmt.Errorf("the program has no %%%s", name)
		case !hasElements(n):
			return "", fmt.Errorf("%%%s is neither a value nor memory", name)
		case n.Has(ir.HasParam):
			return "", fmt.Errorf("%%%s depends on a param, so it has a value only in a call", name)
		case nest.inLoop(n):
			return "", fmt.Errorf("%%%s is computed inside a loop, so it has a value for each iteration", name)
		default:
			w.store(probe{name: name}, n)
		}
	}
	return text + "\n" + w.String(), nil
}

func hasElements(n *ir.Node) bool {
	return n.Op.IsValue() && n.Op != ir.Empty || n.Op == ir.Range || n.Op.IsMemory()
}
