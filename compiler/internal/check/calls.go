package check

import "github.com/uirjit/uirjit/compiler/internal/ir"

func (s *statement) param() *ir.Node {
	n := ir.Node{Op: ir.Param, Slot: number(s.Operands[0]), DType: s.dtype()}
	if s.given("shape") {
		if n.Shape = s.shape(); len(n.Shape) != 1 {
			refuse(s.attributeError("shape", "a param's shape is [k]").WithHint("leave out shape= for a scalar, and reshape a vector for more axes"))
		}
	}
	return s.graph.Make(n)
}

func (s *statement) call() *ir.Node {
	args := make([]*ir.Node, len(s.Operands))
	for i := range args {
		args[i] = s.closed(i)
	}
	body, arguments := args[0], args[1:]
	if body.Has(ir.HasMemory) {
		refuse(s.operandError(0, "has memory beneath it, so it cannot be the body of a call").WithHint("pass the loaded value as an argument"))
	}
	params, known := s.bodyParams[body]
	if !known {
		params = s.freeParams(body)
		s.bodyParams[body] = params
	}
	for _, param := range params {
		if param.Slot >= int64(len(arguments)) {
			refuse(s.errorf("the body needs an argument for param %d (%%%s on line %d), but the call has %d", param.Slot, param.Name, param.Pos.Line, len(arguments)))
		}
		if argument := arguments[param.Slot]; !argument.SameType(param) {
			refuse(s.operandError(int(param.Slot)+1, "is %s, but param %d (%%%s on line %d) is %s", argument.Type(), param.Slot, param.Name, param.Pos.Line, param.Type()))
		}
	}
	return s.graph.Op(ir.Call, args...)
}

// freeParams lists the params that root reaches without entering the body of a call.
func (c *checker) freeParams(root *ir.Node) []*ir.Node {
	var params []*ir.Node
	reached := ir.PostOrder([]*ir.Node{root}, func(n *ir.Node) bool { return n.Has(ir.HasParam) })
	c.graph.Spend(len(reached))
	for _, n := range reached {
		if n.Op == ir.Param {
			params = append(params, n)
		}
	}
	return params
}

// checkParamTypes refuses a statement whose free params give one slot two types. It takes one pass over the users of
// each slot that has two types anywhere in the file.
func (c *checker) checkParamTypes() *ir.Error {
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
