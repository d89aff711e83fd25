package grade

import (
	"context"
	"errors"
	"time"

	"github.com/uirjit/uirjit/bench/grade/internal/submission"
	"github.com/uirjit/uirjit/bench/grade/internal/suite"
	"github.com/uirjit/uirjit/bench/grade/internal/text"
	"github.com/uirjit/uirjit/compiler"
)

// A Compiler is a compiler under test, run on single programs as [Test] runs it. It is safe for concurrent use.
type Compiler struct{ opened *submission.Compiler }

// OpenCompiler takes a command line, split as a shell would, or a submission's folder. The compiler is not confined.
func OpenCompiler(ctx context.Context, command string) (*Compiler, error) {
	opened, err := submission.OpenAny(ctx, command, submission.Policy{BuildTime: DefaultBuildTime})
	if err != nil {
		return nil, err
	}
	return &Compiler{opened}, nil
}

// Close removes the private copy of a submission.
func (c *Compiler) Close() { c.opened.Close() }

// A RenderError says that a compiler under test gave no C. Its texts hold no control codes.
type RenderError struct {
	Cause  string // in one line
	Stderr string // without its middle, if it is long
}

func (e *RenderError) Error() string { return paragraphs(e.Cause, e.Stderr) }

// Render returns the C that the compiler prints for a program, within the program's "# time". The compiler gets the
// program's text without its comments, and its data files. If it fails, the error is a [*RenderError].
func (c *Compiler) Render(ctx context.Context, program *compiler.Program) ([]byte, error) {
	headers, err := headersOf(program)
	if err != nil {
		return nil, err
	}
	return c.render(ctx, program, headers.Time)
}

func headersOf(program *compiler.Program) (compiler.Headers, error) {
	_, source := program.Source()
	return compiler.ParseOptions{Edition: program.Edition()}.ReadHeaders([]byte(source))
}

func (c *Compiler) render(ctx context.Context, program *compiler.Program, limit time.Duration) ([]byte, error) {
	files, err := suite.HandoutOf(program)
	if err != nil {
		return nil, err
	}
	request := submission.Request{Test: program.Name(), Files: files, Time: limit, Edition: program.Edition()}
	printed, err := c.opened.Output(ctx, submission.Render, request)
	if refusal := asRenderError(err); refusal != nil {
		return nil, refusal
	} else if err != nil {
		return nil, err
	}
	return printed.Stdout, nil
}

// asRenderError returns nil unless the compiler is to blame.
func asRenderError(err error) *RenderError {
	if failure, ok := errors.AsType[*submission.Failure](err); ok {
		return &RenderError{text.Short(failure.Cause), text.Block(failure.Detail)}
	}
	return nil
}
