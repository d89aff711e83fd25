package build

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

func (s *statement) param() *ir.Node {
	n := ir.Node{Op: ir.Param, Slot: s.Slot, DType: s.DType, Shape: s.shape()}
	switch rank := len(n.Shape); {
	case slices.Contains(s.Optional, edition.Shape) && s.Given(edition.Shape) && rank != 1:
		ir.Refuse(s.fieldError(edition.Shape, "a param's shape is [k]").WithHint("leave out shape= for a scalar, and reshape a vector for more axes"))
	case rank > 0 && s.edition.IntegerScalars:
		ir.Refuse(s.fieldError(edition.Shape, "in the %s a param's shape is []", s.edition.Name))
	case rank > 1:
		ir.Refuse(s.fieldError(edition.Shape, "a param's shape is [] or [k]").WithHint("reshape a vector for more axes"))
	}
	if s.Given(edition.Limits) {
		n.Ints = s.limits()
	}
	return s.graph.Make(n)
}

func (s *statement) limits() []int {
	switch {
	case s.DType == ir.F32:
		ir.Refuse(s.fieldError(edition.Limits, "only an i32 or a bool param has limits"))
	case len(s.Limits) != 2:
		ir.Refuse(s.fieldError(edition.Limits, "a param's limits are two literals, [low high], not %d", len(s.Limits)))
	}
	for _, limit := range s.Limits {
		if limit.Node.DType != s.DType {
			ir.Refuse(ir.Errorf(limit.Pos, "%s is %v, but the param is %v", limit.Text, limit.Node.DType, s.DType))
		}
	}
	low, high := s.Limits[0], s.Limits[1]
	if low.Node.Int() > high.Node.Int() {
		ir.Refuse(s.fieldError(edition.Limits, "the low limit, %s, is above the high one, %s", low.Text, high.Text))
	}
	return []int{low.Node.Int(), high.Node.Int()}
}

func (s *statement) call() *ir.Node {
	args := make([]*ir.Node, len(s.Operands))
	for i := range args {
		args[i] = s.closed(i)
	}
	s.narrow()
	body, arguments := args[0], args[1:]
	if body.Has(ir.HasMemory) {
		ir.Refuse(s.operandError(0, "has memory beneath it, so it cannot be the body of a call").WithHint("pass the loaded value as an argument"))
	}
	params, known := s.bodyParams[body]
	if !known {
		params = s.freeParams(body)
		if a, b := Clash(params); a != nil && s.edition.UncalledMayClash {
			ir.Refuse(s.operandError(0, "has two params in slot %d: %%%s on line %d, and %%%s on line %d", a.Slot, a.Name, a.Pos.Line, b.Name, b.Pos.Line).
				WithHint("a param's dtype, shape and limits are all part of what it is"))
		}
		s.bodyParams[body] = params
	}
	for _, param := range params {
		if param.Slot >= int64(len(arguments)) {
			ir.Refuse(s.errorf("the body needs an argument for param %d (%%%s on line %d), but the call has %d", param.Slot, param.Name, param.Pos.Line, len(arguments)))
		}
		switch argument, i := arguments[param.Slot], int(param.Slot)+1; {
		case !argument.SameType(param):
			ir.Refuse(s.operandError(i, "is %s, but param %d (%%%s on line %d) is %s", argument.Type(), param.Slot, param.Name, param.Pos.Line, param.Type()))
		case !argument.Interval.Within(param.Interval):
			ir.Refuse(s.operandError(i, "is not provably within the limits of param %d (%%%s on line %d)", param.Slot, param.Name, param.Pos.Line).
				WithHint("its interval is %v, and must lie within %v", argument.Interval, param.Interval))
		}
	}
	return s.graph.Op(ir.Call, args...)
}

// freeParams lists the params that root reaches without entering the body of a call.
func (b *Builder) freeParams(root *ir.Node) []*ir.Node {
	var params []*ir.Node
	reached := ir.PostOrder([]*ir.Node{root}, func(n *ir.Node) bool { return n.Has(ir.HasParam) })
	b.graph.Spend(len(reached))
	for _, n := range reached {
		if n.Op == ir.Param {
			params = append(params, n)
		}
	}
	return params
}

// Clash returns two of the params that share a slot, or nils.
func Clash(params []*ir.Node) (a, b *ir.Node) {
	bySlot := map[int64]*ir.Node{}
	for _, param := range params {
		if other := bySlot[param.Slot]; other != nil {
			return other, param
		}
		bySlot[param.Slot] = param
	}
	return nil, nil
}
