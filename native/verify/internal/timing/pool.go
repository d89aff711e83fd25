package timing

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
	"github.com/uirjit/uirjit/native/verify/internal/oracle"
)

// inputPool holds the input sets of timed calls. Its first is for warming up only.
type inputPool struct {
	program      *compiler.Program
	judge        *oracle.Oracle // nil until the first set is needed
	distribution inputs.Distribution
	seeds        *rand.ChaCha8 // a kernel that sees one set must not be able to work out the next
	cases        []*oracle.Case
	misses       int // sets on which the program had no result
	caution      int // see missesPerHit
}

func newInputPool(program *compiler.Program, distribution inputs.Distribution, seed uint64) inputPool {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	return inputPool{program: program, distribution: distribution, seeds: rand.NewChaCha8(key)}
}

// draw returns the set to warm up on, and n others in an order that nobody can foresee.
func (p *inputPool) draw(ctx context.Context, n int) (warmUp *oracle.Case, batch []*oracle.Case, err error) {
	const leastChoice = 2
	for size := 1 + max(n, leastChoice); len(p.cases) < size; {
		if err := p.grow(ctx, size-len(p.cases)); err != nil {
			return nil, nil, err
		}
	}
	batch = slices.Clone(p.cases[1:])
	rand.Shuffle(len(batch), func(i, j int) { batch[i], batch[j] = batch[j], batch[i] })
	return p.cases[0], batch[:n], nil
}

// Random inputs may nearly always be a runtime error, as when an index is computed from them. After this many misses
// for each hit, the buffers that steer the program keep their declared data; after twice as many, all do that have any.
const missesPerHit = 8

// grow tries n more sets.
func (p *inputPool) grow(ctx context.Context, n int) (err error) {
	if p.judge == nil {
		if p.judge, err = oracle.New(ctx, p.program, 0); err != nil {
			return err
		}
	}
	p.caution = max(p.caution, min(p.caution+1, p.misses/(missesPerHit*(1+len(p.cases)))))
	cases := make([]*oracle.Case, n)
	for i := range cases {
		set, err := p.generate()
		if err != nil {
			return err
		}
		set.Name = fmt.Sprintf("timed set %d", len(p.cases)+p.misses+i)
		inputs.PoisonOutputs(p.program, set.Data, i)
		cases[i] = &oracle.Case{Set: set}
	}
	cases, skipped, err := p.judge.ExpectAll(ctx, cases)
	if err != nil {
		return err
	}
	if len(skipped) > 0 && p.caution > 2 {
		return fmt.Errorf("cannot time %s, which has no result on random inputs: %w", p.program.Name(), skipped[0].Reason)
	}
	p.cases, p.misses = append(p.cases, cases...), p.misses+len(skipped)
	return nil
}

func (p *inputPool) generate() (inputs.Set, error) {
	if p.caution > 1 {
		return inputs.Filled(p.program, p.distribution, p.seeds.Uint64())
	}
	set, err := inputs.Random(p.program, p.distribution, p.seeds.Uint64())
	if err != nil || p.caution == 0 {
		return set, err
	}
	declared, err := p.program.Initial()
	if err != nil {
		return inputs.Set{}, err
	}
	for i, buffer := range p.program.Buffers() {
		if buffer.Control && buffer.Declared {
			set.Data[i] = declared[i]
		}
	}
	return set, nil
}
