package verify

import (
	"context"
	"fmt"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/randprog"
)

// RandomProgram returns a small valid program that uses only what the course has taught by a week, from 2 to 7. With
// week 0 it may use the whole language. In one release, the same arguments give the same program.
func RandomProgram(ctx context.Context, edition compiler.Edition, week int, seed uint64) (*compiler.Program, error) {
	if week == 0 {
		week = randprog.LastWeek
	}
	if week < randprog.FirstWeek {
		return nil, fmt.Errorf("week %d has nothing to render: random programs are for weeks %d to %d", week, randprog.FirstWeek, randprog.LastWeek)
	} else if week > randprog.LastWeek {
		return nil, compiler.ErrLaterWeek
	}
	text := randprog.Small(randprog.Edition(edition), week, seed).String()
	return compiler.ParseOptions{Edition: edition}.Parse(ctx, fmt.Sprintf("seed_%d.uir", seed), []byte(text))
}
