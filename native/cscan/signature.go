package cscan

import (
	"fmt"
	"strings"

	"modernc.org/cc/v4"

	"github.com/uirjit/uirjit/compiler"
)

var elementTypes = map[compiler.DType]struct {
	name string
	kind cc.Kind
}{
	compiler.Bool: {"bool", cc.Bool},
	compiler.I32:  {"int32_t", cc.Int},
	compiler.F32:  {"float", cc.Float},
}

func (f *findings) checkSignature(ast *cc.AST, buffers []compiler.Buffer) {
	at, problem := f.atLine(1), "no function `kernel` is defined"
	for _, node := range ast.Scope.Nodes["kernel"] {
		if d, ok := node.(*cc.Declarator); ok && d.IsFuncDef() {
			at, problem = f.placeOfToken(d.NameTok()), signatureProblem(d, buffers)
		}
	}
	if problem != "" {
		f.add(Signature, at, "wrong signature: %s; want `%s`", problem, signature(buffers))
	}
}

func signatureProblem(kernel *cc.Declarator, buffers []compiler.Buffer) string {
	function, ok := kernel.Type().(*cc.FunctionType)
	switch {
	case !ok || function.Result().Kind() != cc.Void:
		return "`kernel` must return void"
	case kernel.IsStatic():
		return "`kernel` must not be static"
	case function.IsVariadic():
		return "`kernel` must not be variadic"
	}
	parameters := function.Parameters()
	if len(parameters) == 1 && parameters[0].Type().Kind() == cc.Void {
		parameters = nil
	}
	if len(parameters) != len(buffers) {
		return fmt.Sprintf("`kernel` has %d parameters for %d buffers, and needs one for each, used or not", len(parameters), len(buffers))
	}
	for i, buffer := range buffers {
		want := elementTypes[buffer.DType]
		pointer, ok := parameters[i].Type().Decay().(*cc.PointerType)
		if !ok || pointer.Elem().Kind() != want.kind || pointer.Elem().VectorSize() > 0 {
			return fmt.Sprintf("parameter %d is for slot %d, which holds %v, so it must be `%s *`", i+1, buffer.Slot, buffer.DType, want.name)
		}
	}
	return ""
}

func signature(buffers []compiler.Buffer) string {
	const shown = 12
	var parameters []string
	for i, buffer := range buffers[:min(len(buffers), shown)] {
		parameters = append(parameters, fmt.Sprintf("%s *b%d", elementTypes[buffer.DType].name, i))
	}
	switch {
	case len(buffers) == 0:
		parameters = []string{"void"}
	case len(buffers) > shown:
		parameters = append(parameters, "...")
	}
	return "void kernel(" + strings.Join(parameters, ", ") + ")"
}
