package tune

import (
	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

const (
	// sumBlock is how many terms of a long sum are tried at once.
	sumBlock = 256
	// minLongSum leaves shorter sums alone: their totals keep crossing powers of two, and the code costs compile time.
	minLongSum = 32 * sumBlock
)

func longSum(fold *loops.Expr) bool {
	return fold.Op == ir.Add && fold.DType == ir.F32 && len(fold.Terms()) == 1 &&
		last(fold.Over).Extent() >= sumBlock && affine.Volume(fold.Over) >= minLongSum
}

// exactSum is the recipe for a long f32 sum with too few outputs to fill a vector.
func (p *proposal) exactSum() {
	// Blocks that fail the test are summed serially, which a lower clock would slow. Squares have one sign, and few fail.
	lanes, term := p.Lanes, p.fold.Terms()[0]
	if square := term.Kind == loops.Apply && term.Op == ir.Mul && term.Args[0] == term.Args[1]; !square {
		lanes = min(lanes, p.FullClockLanes)
	}
	p.add(schedule.ExactSum{Axis: p.site.Axis(last(p.fold.Over)), Size: sumBlock, Lanes: lanes})
	if len(loops.Find(loops.Fold, p.value())) > 1 {
		p.add(schedule.Reschedule{})
	}
	p.parallelize(p.outputs, p.cycles(p.nest, tile{}))
}
