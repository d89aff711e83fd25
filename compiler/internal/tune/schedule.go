package tune

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// Along says how a fold is sped up along its own terms, where there are no outputs to put side by side.
type Along uint8

const (
	InOrder  Along = iota
	InLanes        // an order-free fold, in several vectors of partial results
	InBlocks       // an f32 sum, a provably exact block at a time
)

// Schedule is how one nest runs. The zero value is the scalar nest as it stands.
type Schedule struct {
	Along Along

	// A tile is Vectors vectors of Lanes outputs along Lane, times Rows outputs along Row, all in registers at once.
	Lane           *affine.Var
	Lanes, Vectors int
	Row            *affine.Var
	Rows           int

	Steps int  // terms that a fold takes in each trip of its loop
	Pack  bool // copy the operands that all rows share into a panel, in the order of use
	// Block, if set, is how many values of a fold's first counter go by before its totals are parked in memory.
	Block int
	// Sweep is the tile loop that runs innermost, and Span, if set, how many tiles it covers before the others advance.
	Sweep Direction
	Span  int

	Stream bool // store past the caches
}

// Direction is one of a tile's two axes.
type Direction uint8

const (
	AlongLanes Direction = iota
	AlongRows
)

func (s Schedule) describe(nest loops.Nest, fold *loops.Expr, threads int) string {
	var parts []string
	add := func(when bool, format string, args ...any) {
		if when {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(s.Along == InLanes, "vectors along the fold, whose order is free")
	add(s.Along == InBlocks, "exact sums of blocks of %d terms", sumBlock)
	add(s.Along == InOrder && s.Lane == nil, "scalar")
	if s.Lane != nil {
		add(true, "%d x %d lanes along an axis of %d", s.Vectors, s.Lanes, s.Lane.Extent())
		add(!s.Pack && transposes(value(nest), s.Lane, s.Row), "transposes in registers")
	}
	add(s.Rows > 1, "%d rows a tile", s.Rows)
	add(s.Pack, "packed panels")
	add(s.Block > 0, "totals parked every %d steps", s.Block)
	add(s.Stream, "streamed stores")
	add(threads > 1, "%d threads", threads)
	text := strings.Join(parts, ", ")
	if fold != nil && !orderFree(fold) {
		text += fmt.Sprintf("; the f32 %v fold %%%s keeps its %d terms in order, so no lane or thread shares them",
			fold.Op, foldName(nest, fold), affine.Volume(fold.Over)*len(fold.Terms()))
	}
	return text
}

func foldName(nest loops.Nest, fold *loops.Expr) string {
	if fold.Name != "" {
		return fold.Name
	}
	return nest.Stores[0].Array.Name
}

// transposes reports whether e has a load that is crosswise along lane, by row or by the last counter of a fold.
func transposes(e *loops.Expr, lane, row *affine.Var) bool {
	cross := []*affine.Var{row}
	for _, fold := range loops.Find(loops.Fold, e) {
		cross = append(cross, last(fold.Over))
	}
	return slices.ContainsFunc(loops.Find(loops.Load, e), func(load *loops.Expr) bool {
		return accessOf(load.Index, lane, cross...) == crosswise
	})
}
