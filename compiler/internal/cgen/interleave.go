package cgen

import (
	"fmt"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// likeCalls returns the statements at the start of body that apply one math op to independent vectors.
func likeCalls(body []loops.Stmt) []loops.Let {
	var calls []loops.Let
	for _, s := range body[:min(len(body), loops.MaxInterleaved)] {
		let, ok := s.(loops.Let)
		if !ok || !loops.IsVectorMath(let.Value) || len(calls) > 0 && let.Value.Form != calls[0].Value.Form {
			break
		}
		operand := let.Value.Args[0]
		if operand.Kind != loops.Read || slices.ContainsFunc(calls, func(call loops.Let) bool { return call.Local == operand.Local }) {
			break
		}
		calls = append(calls, let)
	}
	return calls
}

// interleaved prints like calls as one, of the helper that takes their vectors in turns and works in place.
func (fn *function) interleaved(calls []loops.Let) {
	var places []string
	for _, call := range calls {
		fn.stmt(loops.Let{Local: call.Local, Value: call.Value.Args[0]})
		places = append(places, "&"+fn.locals[call.Local])
	}
	e := calls[0].Value
	text, _ := textFor(e.Op, e.DType, e.DType, e.Lanes, 0)
	fn.line("%s;", fn.call(fmt.Sprintf("%s_by%d", wide(text.Helper, e.Lanes), len(calls)), places...))
}
