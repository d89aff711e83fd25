package compiler

import (
	"context"
	"errors"
	"fmt"

	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/convert"
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Convert returns the program's text in the spelling of the second edition, with its names, lines and comments. The
// result gives the same bits on all data on which the program has no runtime error. If no respelling can, or if the
// program meets a runtime error on its declared data, the error is an [*InvalidError] that names the line.
func (p *Program) Convert(ctx context.Context, to Edition) (string, error) {
	switch {
	case to == p.Edition():
		return p.text, nil
	case to != SecondEdition:
		return "", fmt.Errorf("cannot convert %s to the %v: only the %v is written", p.path, to, SecondEdition)
	}
	converted := source{p.path, convert.Respell(p.checked, p.text)}
	second, err := check.Check(ctx, edition.Second, converted.text)
	if errs, invalid := errors.AsType[check.Errors](err); invalid {
		for _, err := range errs {
			err.Cause = "the second edition would refuse this: " + err.Cause
		}
	}
	if err != nil {
		return "", converted.public(err)
	}
	differences, limit := convert.Differences(ctx, p.checked, second)
	if limit != nil {
		return "", p.invalid(limit)
	}
	for _, difference := range differences {
		if !difference.OnlyIfItFails {
			return "", p.invalid(difference.Error)
		}
	}
	if len(differences) > 0 {
		if fault := p.firstFault(ctx); fault != nil {
			pos := ir.Pos{Line: int32(fault.Line), Col: int32(fault.Col)}
			return "", p.invalid(ir.Errorf(pos, "the second edition would give a result where the first has a %s", fault.Cause))
		}
	}
	return converted.text, ctx.Err()
}

// firstFault returns the runtime error that the asserts or the outputs meet on the declared data, if any.
func (p *Program) firstFault(ctx context.Context) *RuntimeError {
	fault, _ := errors.AsType[*RuntimeError](p.CheckAsserts(ctx))
	if data, err := p.Initial(); fault == nil && err == nil {
		fault, _ = errors.AsType[*RuntimeError](p.Interpret(ctx, data, InterpretOptions{}))
	}
	return fault
}
