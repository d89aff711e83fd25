package schedule

import (
	"errors"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// Stream writes the nest's output past the caches. Either each store is a vector that is aligned to its size, or the
// nest is a scalar copy of contiguous runs that are at least a cache line long.
type Stream struct{}

func (step Stream) syntax(t *text) Step {
	t.word("stream")
	return step
}

func (Stream) apply(s *state) error {
	nests := s.nests()
	if nests[0].Stores[0].Array.DType == ir.Bool || s.block != nil {
		return errors.New("neither bools nor fused nests stream")
	}
	if len(nests) == 1 && isSimple(nests[0]) {
		return s.streamRuns(nests[0])
	}
	var err error
	s.change(func(nest loops.Nest) loops.Nest {
		streamed := loops.Nest{Vars: nest.Vars}
		for _, store := range nest.Stores {
			if lanes := store.Value.Lanes; lanes == 1 || store.Stride != 0 || store.Array.DType == ir.Bool || store.Array.Unaligned || !store.Index.MultipleOf(lanes) {
				err = errors.New("not every store is an aligned vector")
			}
			store.Stream = true
			streamed.Stores = append(streamed.Stores, store)
		}
		return streamed
	})
	return err
}

// streamRuns removes the innermost loops of a copy, as far as they are contiguous on both sides. What stays live is the
// copy of each run's first element.
func (s *state) streamRuns(nest loops.Nest) error {
	store, first := nest.Stores[0], s.Rewriter()
	if store.Value.Kind != loops.Load || store.Value.Array == store.Array || store.Value.Array.Values != nil {
		return errors.New("a scalar nest streams only if it is a copy from another array")
	}
	s.streamedRun = 1
	continues := func(index *affine.Expr, v *affine.Var) bool {
		stride, linear := index.Stride(v)
		return linear && stride == s.streamedRun
	}
	for n := len(nest.Vars) - 1; n >= 0 && continues(store.Index, nest.Vars[n]) && continues(store.Value.Index, nest.Vars[n]); n-- {
		first.Set(nest.Vars[n], s.Space.Const(0))
		s.streamedRun *= nest.Vars[n].Extent()
	}
	if s.streamedRun < LineLanes {
		return errors.New("its contiguous runs are shorter than a cache line")
	}
	s.change(first.Nest)
	return s.checkUnclaimed()
}

func (s *state) streamedCopy(nest loops.Nest) []loops.Stmt {
	store := nest.Stores[0]
	return s.Loops(nest.Vars, loops.StreamCopy{
		To:    loops.Span{Array: store.Array, Index: store.Index, Len: s.streamedRun},
		From:  loops.Span{Array: store.Value.Array, Index: store.Value.Index, Len: s.streamedRun},
		Lanes: s.site.run.Lanes,
	})
}
