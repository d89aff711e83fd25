package plan

import (
	"fmt"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// String lists each value of the listing with what the plan does with it.
func (p *Choices) String() string {
	var text strings.Builder
	var list func(block *ir.Block)
	list = func(block *ir.Block) {
		for _, item := range block.Items {
			if n := item.Node; n == nil {
				list(item.Loop)
			} else if n.Op != ir.Store {
				fmt.Fprintf(&text, "%%%s = %v %v%v: %v\n", n.Name, n.Op, n.DType, []int(n.Shape), p.Kept[n])
			}
		}
	}
	list(p.Listing.Root)
	return text.String()
}
