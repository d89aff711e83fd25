package verify

import (
	"cmp"
	"context"
	"fmt"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/randprog"
)

// RandomProgram returns a small valid program that uses only what the course has taught by a week, from 1 to 7. With
// week 0 it may use the whole language. In one release, the same arguments give the same program.
//
// A program of week 1 has no buffers, and ends in an assert that holds. If it has no result to assert, the error is a
// [*compiler.RuntimeError].
func RandomProgram(ctx context.Context, edition compiler.Edition, week int, seed uint64) (*compiler.Program, error) {
	if week = cmp.Or(week, randprog.LastWeek); week < randprog.FirstWeek {
		return nil, fmt.Errorf("there is no week %d", week)
	} else if week > randprog.LastWeek {
		return nil, compiler.ErrLaterWeek
	}
	parse := func(text string) (*compiler.Program, error) {
		return compiler.ParseOptions{Edition: edition}.Parse(ctx, fmt.Sprintf("seed_%d.uir", seed), []byte(text))
	}
	text := randprog.Small(randprog.Edition(edition), week, seed).String()
	program, err := parse(text)
	if err != nil || week > randprog.FirstWeek {
		return program, err
	}
	if program, _, err = program.Expose(ctx, "out"); err != nil {
		return nil, err
	}
	data, err := program.Initial()
	if err = cmp.Or(err, program.Interpret(ctx, data, compiler.InterpretOptions{})); err != nil {
		return nil, err
	}
	return parse(text + "%ok = assert %out " + ValueAt(data[0], 0).Literal() + "\n")
}
