// Package workcount counts the loops, arithmetic and memory traffic of a loop program, for explain.
package workcount

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// maxTracedReads bounds the reads that are followed one by one to the element that they hit.
const maxTracedReads = 1 << 23

// Counts is what one run of a scalar, linearized program does. Both sides of a where count.
type Counts struct {
	Loops      int // thread loops included, but not those that are unrolled
	FLOPs      float64
	BytesMoved float64 // loaded and stored, temporaries included
	Reads      map[*loops.Array]Reads
	// Dynamic is set if some loop's count is only known at run time. Such a loop counts once.
	Dynamic bool
}

// Reads says how often an array's elements are read.
type Reads struct {
	Total float64
	// Fewest and Most are the reads of a single element, if Traced.
	Fewest, Most int
	Traced       bool
}

// Of counts the work of a scalar, linearized program whose unrolled loops are not expanded yet.
func Of(p *loops.Program) Counts {
	counts := Counts{Reads: map[*loops.Array]Reads{}}
	sites := map[*loops.Array][]readSite{}
	var count func(body []loops.Stmt, around []loops.For, runs float64)
	count = func(body []loops.Stmt, around []loops.For, runs float64) {
		for _, s := range body {
			if loop, ok := s.(loops.For); ok {
				if loop.Mode != loops.Unrolled {
					counts.Loops++
				}
				counts.Dynamic = counts.Dynamic || !loop.Count.IsConst()
				count(loop.Body, append(slices.Clip(around), loop), runs*float64(tripsOf(loop)))
				continue
			}
			for _, block := range loops.Blocks(s) {
				count(block, around, runs)
			}
			for _, store := range loops.Stores(s) {
				counts.BytesMoved += runs * float64(store.Array.DType.Size())
			}
			for _, e := range loops.Nodes(loops.Values(s)...) {
				if e.Kind == loops.Apply && e.Op.Record().FLOP {
					counts.FLOPs += runs
				} else if e.Kind == loops.Load {
					counts.BytesMoved += runs * float64(e.DType.Size())
					sites[e.Array] = append(sites[e.Array], readSite{e.Index, around, runs})
				}
			}
		}
	}
	count(p.Body, nil, 1)
	for _, buffer := range p.Buffers {
		counts.Reads[buffer] = trace(buffer, sites[buffer])
	}
	return counts
}

func tripsOf(loop loops.For) int {
	if loop.Count.IsConst() {
		return max(loop.Count.Const, 0)
	}
	return 1
}

type readSite struct {
	index  *affine.Expr
	around []loops.For
	runs   float64
}

// moving returns the loops that change which element is read, or false if data decides that.
func (s readSite) moving() ([]loops.For, bool) {
	loops := slices.DeleteFunc(slices.Clone(s.around), func(loop loops.For) bool { return !s.index.Vars.Has(loop.Var) })
	return loops, len(loops) == len(s.index.Vars)
}

func trace(array *loops.Array, sites []readSite) Reads {
	reads := Reads{Traced: len(sites) == 0 || array.Len <= maxTracedReads}
	steps := 0.0
	for _, site := range sites {
		reads.Total += site.runs
		moving, static := site.moving()
		steps += volumeOf(moving)
		reads.Traced = reads.Traced && static && steps <= 4*maxTracedReads && reads.Total < 1<<53
	}
	if !reads.Traced || reads.Total == 0 {
		return reads
	}
	perElement, values := make([]int, array.Len), map[*affine.Var]int{}
	valueOf := func(v *affine.Var) int { return values[v] }
	for _, site := range sites {
		moving, _ := site.moving()
		repeats := int(site.runs / max(volumeOf(moving), 1))
		var visit func(loops []loops.For)
		visit = func(loops []loops.For) {
			if len(loops) == 0 {
				perElement[site.index.Eval(valueOf)] += repeats
				return
			}
			for i := range tripsOf(loops[0]) {
				values[loops[0].Var] = i
				visit(loops[1:])
			}
		}
		visit(moving)
	}
	reads.Fewest, reads.Most = slices.Min(perElement), slices.Max(perElement)
	return reads
}

func volumeOf(loops []loops.For) float64 {
	volume := 1.0
	for _, loop := range loops {
		volume *= float64(tripsOf(loop))
	}
	return volume
}
