package check

import "github.com/uirjit/uirjit/compiler/internal/ir"

// checkParamTypes refuses a statement whose free params give one slot two types. It takes one pass over the users of
// each slot that has two types anywhere in the file.
func (c *checker) checkParamTypes() *ir.Error {
	if c.Edition.UncalledMayClash {
		return nil
	}
	bySlot := map[int64][]*ir.Node{}
	var contested []int64
	var users []*ir.Node
	for _, n := range c.written {
		if n.Op == ir.Param {
			if bySlot[n.Slot] = append(bySlot[n.Slot], n); len(bySlot[n.Slot]) == 2 {
				contested = append(contested, n.Slot)
			}
		} else if n.Has(ir.HasParam) {
			users = append(users, n)
		}
	}
	for _, slot := range contested {
		c.graph.Spend(len(users))
		if err := c.graph.CheckExpansion(bySlot[slot][1].Pos); err != nil {
			return err
		}
		reaches := map[*ir.Node]*ir.Node{}
		for _, param := range bySlot[slot] {
			reaches[param] = param
		}
		for _, n := range users {
			for _, operand := range n.Operands() {
				switch a, b := reaches[n], reaches[operand]; {
				case b == nil, a == b:
				case a == nil:
					reaches[n] = b
				default:
					return ir.Errorf(n.Pos, "param %d has two types here: %s (line %d) and %s (line %d)", slot, a.Type(), a.Pos.Line, b.Type(), b.Pos.Line)
				}
			}
		}
	}
	return nil
}
