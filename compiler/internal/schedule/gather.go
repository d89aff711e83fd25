package schedule

import (
	"cmp"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// This file loads the vectors whose lanes are not side by side in memory. Where it can, it loads windows, which are whole
// vectors, and shuffles the wanted lanes together. A window may hold elements that no lane wants, but never leaves its array.

// Offsets says where each lane of a vector lies in memory, counted from some one element.
type Offsets []int

// Strided returns the offsets of evenly spaced lanes.
func Strided(stride, lanes int) Offsets {
	offsets := make(Offsets, lanes)
	for lane := range offsets {
		offsets[lane] = lane * stride
	}
	return offsets
}

// Plain reports whether one load fills the vector, since its lanes are side by side or all at one place.
func (o Offsets) Plain() bool { return o.spaced(1) || o.spaced(0) }

func (o Offsets) spaced(stride int) bool {
	for lane, offset := range o {
		if offset != o[0]+lane*stride {
			return false
		}
	}
	return true
}

// Windows is the fewest windows that hold all lanes.
func (o Offsets) Windows() int { return len(o.cover(len(o), func(offset int) int { return offset })) }

// MostWindows is how many windows a vector may be shuffled from. With more, it is gathered lane by lane.
func MostWindows(lanes int) int { return lanes/2 + 1 }

// cover returns the starts of windows that hold all lanes. place says where the window for an offset starts.
func (o Offsets) cover(width int, place func(offset int) int) (starts []int) {
	for _, offset := range slices.Sorted(slices.Values(o)) {
		if len(starts) == 0 || offset >= last(starts)+width {
			starts = append(starts, place(offset))
		}
	}
	return starts
}

// uneven vectorizes a load, a position or a condition whose index is not linear in the lane.
func (v *vectorizer) uneven(e *loops.Expr) *loops.Expr {
	scalars := make([]*loops.Expr, len(v.lanes))
	for lane, r := range v.lanes {
		scalars[lane] = r.Expr(e)
	}
	if len(slices.Compact(slices.Clone(scalars))) == 1 {
		return scalars[0]
	}
	return gather(v.Builder, scalars)
}

// gather returns the vector of some scalars. Loads at fixed distances from each other come from windows, if few will do.
func gather(b *loops.Builder, scalars []*loops.Expr) *loops.Expr {
	first, lanes := scalars[0], len(scalars)
	var offsets Offsets
	for _, e := range scalars {
		if first.Kind == loops.Load && e.Kind == loops.Load && slices.Equal(e.Index.Terms, first.Index.Terms) {
			offsets = append(offsets, e.Index.Const)
		}
	}
	if len(offsets) == lanes {
		base := first.Index.Plus(-first.Index.Const)
		if starts, width := offsets.placeWindows(base, first.Array); len(starts) <= MostWindows(lanes) {
			return offsets.shuffled(b, starts, width, func(start int) *loops.Expr {
				if width == 1 {
					return b.Make(loops.Form{Kind: loops.Broadcast, DType: first.DType, Lanes: lanes}, b.Load(first.Array, base.Plus(start)))
				}
				return window(b, first.Array, base.Plus(start), lanes)
			})
		}
	}
	return assemble(b, first.DType, lanes, lanes, func(lane int) *loops.Expr { return scalars[lane] })
}

// placeWindows chooses windows that lie inside the array for every value of base. If it has no room for a whole vector,
// each window is one element.
func (o Offsets) placeWindows(base *affine.Expr, array *loops.Array) (starts []int, width int) {
	width = len(o)
	lowest, highest := -base.Lo, array.Len-width-base.Hi
	if lowest > highest || slices.Min(o) < lowest || slices.Max(o) >= highest+width {
		return o.cover(1, func(offset int) int { return offset }), 1
	}
	// Windows on a grid are shared with neighbouring gathers, and straddle fewer cache lines.
	tight := o.cover(width, func(offset int) int { return min(offset, highest) })
	grid := o.cover(width, func(offset int) int { return min(max(offset&-width, lowest), highest) })
	if len(grid) == len(tight) {
		return grid, width
	}
	return tight, width
}

// shuffled brings the lanes together from their windows, with one shuffle for each window after the first.
func (o Offsets) shuffled(b *loops.Builder, starts []int, width int, load func(start int) *loops.Expr) *loops.Expr {
	lanes, vector := len(o), load(starts[0])
	// within returns the place of a lane in a window. Any place will do for a broadcast, and its own makes a mere blend.
	within := func(start, lane int) (place int, held bool) {
		if place = o[lane] - start; place < 0 || place >= width || width == 1 {
			return lane, place == 0
		}
		return place, true
	}
	places := make(Offsets, lanes) // of each lane in vector
	for lane := range places {
		places[lane], _ = within(starts[0], lane)
	}
	for _, start := range starts[1:] {
		vector = b.Shuffle(vector, load(start), func(lane int) int {
			if place, held := within(start, lane); held {
				return lanes + place
			}
			return places[lane]
		})
		places = Strided(1, lanes)
	}
	if places.spaced(1) {
		return vector
	}
	return b.Shuffle(vector, vector, func(lane int) int { return places[lane] })
}

func window(b *loops.Builder, array *loops.Array, index *affine.Expr, lanes int) *loops.Expr {
	return b.Make(loops.Form{Kind: loops.Load, DType: array.DType, Lanes: lanes, Stride: 1, Array: array, Index: index})
}

// lowerStrides returns a rewriter that removes the strided vector loads beneath roots. Those that start side by side are
// the columns of a block whose rows are contiguous, so unless a few windows hold them, they become row loads and a
// transpose in registers. Any other is gathered.
func lowerStrides(b *loops.Builder, roots ...*loops.Expr) *loops.Rewriter {
	strided := slices.DeleteFunc(loops.Find(loops.Load, roots...), func(e *loops.Expr) bool { return e.Lanes == 1 || e.Stride == 1 })
	slices.SortStableFunc(strided, func(x, y *loops.Expr) int { return cmp.Compare(x.Index.Const, y.Index.Const) })
	pending := map[loops.Form]bool{}
	for _, load := range strided {
		pending[load.Form] = true
	}
	lowered := map[loops.Form]*loops.Expr{}
	for _, load := range strided {
		if !pending[load.Form] {
			continue
		}
		if first, found := blockAround(load, pending); found {
			for i, column := range transposed(b, first, blockWidth(first, pending)) {
				if form := columnOf(first, i); pending[form] {
					lowered[form], pending[form] = column, false
				}
			}
			continue
		}
		scalars := make([]*loops.Expr, load.Lanes)
		for lane := range scalars {
			scalars[lane] = b.Load(load.Array, load.Index.Plus(lane*load.Stride))
		}
		lowered[load.Form], pending[load.Form] = gather(b, scalars), false
	}
	r := b.Rewriter()
	r.Replace = func(e *loops.Expr) *loops.Expr { return lowered[e.Form] }
	return r
}

// columnOf returns the strided load that starts i elements after first.
func columnOf(first loops.Form, i int) loops.Form {
	first.Index = first.Index.Plus(i)
	return first
}

// blockAround returns the first column of a block of four that is worth transposing for load and those pending after it.
func blockAround(load *loops.Expr, pending map[loops.Form]bool) (first loops.Form, found bool) {
	wanted, offsets := 0, Strided(load.Stride, load.Lanes)
	for i := range 4 {
		if pending[columnOf(load.Form, i)] {
			wanted++
		}
	}
	first = columnOf(load.Form, min(0, load.Array.Len-4-load.Index.Hi-slices.Max(offsets)))
	inside := first.Index.Lo+slices.Min(offsets) >= 0 && first.Index.Const > load.Index.Const-4
	// A block takes about as many shuffles as its vectors have lanes.
	return first, load.DType != ir.Bool && inside && wanted > 1 && wanted*offsets.Windows() > load.Lanes
}

// blockWidth returns how many columns to transpose at once. The widest vectors take fewer instructions with longer loads,
// and return to each cache line less often.
func blockWidth(first loops.Form, pending map[loops.Form]bool) int {
	for i := range 8 {
		if first.Lanes < LineLanes || !pending[columnOf(first, i)] {
			return 4
		}
	}
	return 8
}

// transposed returns a strided load and those after it, width in all. Each group of four lanes is transposed apart, since
// loads can fill the groups for free, and shuffles within a group are the cheapest on every CPU.
func transposed(b *loops.Builder, first loops.Form, width int) (columns []*loops.Expr) {
	// load joins the parts of rows that lie four apart.
	load := func(row int) *loops.Expr {
		return assemble(b, first.DType, first.Lanes, first.Lanes/width, func(part int) *loops.Expr {
			return window(b, first.Array, first.Index.Plus((4*part+row)*first.Stride), width)
		})
	}
	for block := range width / 4 {
		var rows [4]*loops.Expr
		for row := range rows {
			if rows[row] = load(row); width > 4 {
				// Each part holds a group of each block in turn.
				rows[row] = b.Shuffle(rows[row], load(row+first.Lanes/2), func(lane int) int { return lane/4*8 + block*4 + lane%4 })
			}
		}
		rows = transpose(b, rows)
		columns = append(columns, rows[:]...)
	}
	return columns
}

// transpose transposes each 4 × 4 block that a group of lanes makes across four vectors.
func transpose(b *loops.Builder, rows [4]*loops.Expr) [4]*loops.Expr {
	// In a pattern, 0 to 3 are the lanes of x's group, and 4 to 7 those of y's.
	mix := func(x, y *loops.Expr, pattern ...int) *loops.Expr {
		return b.Shuffle(x, y, func(lane int) int { return pattern[lane%4]/4*x.Lanes + lane/4*4 + pattern[lane%4]%4 })
	}
	low01, low23 := mix(rows[0], rows[1], 0, 4, 1, 5), mix(rows[2], rows[3], 0, 4, 1, 5)
	high01, high23 := mix(rows[0], rows[1], 2, 6, 3, 7), mix(rows[2], rows[3], 2, 6, 3, 7)
	return [4]*loops.Expr{
		mix(low01, low23, 0, 1, 4, 5), mix(low01, low23, 2, 3, 6, 7),
		mix(high01, high23, 0, 1, 4, 5), mix(high01, high23, 2, 3, 6, 7),
	}
}
