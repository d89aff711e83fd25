package schedule

import (
	"cmp"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// shuffleStores finds the runs of a nest's strided stores that start side by side. A few that leave no gaps are shuffled
// into whole vectors. Otherwise each four are the columns of a block whose rows are contiguous, so they are transposed in
// registers. A run whose length is no multiple of four ends in a block that overlaps the one before.
func shuffleStores(b *loops.Builder, nest loops.Nest) loops.Nest {
	first := nest.Stores[0]
	// The stores change their order, which only those of one statement are sure to allow.
	if first.Stride == 0 || first.Array.DType == ir.Bool || slices.ContainsFunc(nest.Stores, func(s loops.Store) bool {
		return s.Array != first.Array || s.Stride != first.Stride || !s.Index.Sub(first.Index).IsConst()
	}) {
		return nest
	}
	stores := slices.SortedStableFunc(slices.Values(nest.Stores), func(x, y loops.Store) int { return cmp.Compare(x.Index.Const, y.Index.Const) })
	result := loops.Nest{Vars: nest.Vars}
	for len(stores) > 0 {
		run := 1
		for run < len(stores) && stores[run].Index.Const == stores[0].Index.Const+run {
			run++
		}
		switch {
		case run == first.Stride && run <= max(first.Value.Lanes/4, 3):
			result.Stores = append(result.Stores, interleavedStores(b, stores[:run])...)
		case run < 4:
			result.Stores = append(result.Stores, stores[:run]...)
		default:
			for at := 0; at < run; at += 4 {
				result.Stores = append(result.Stores, rowStores(b, stores[min(at, run-4):][:4])...)
			}
		}
		stores = stores[run:]
	}
	return result
}

// interleavedStores returns stores of whole vectors, for strided stores that fill a stretch of memory between them.
func interleavedStores(b *loops.Builder, columns []loops.Store) (stores []loops.Store) {
	first, lanes := columns[0], columns[0].Value.Lanes
	for start := 0; start < len(columns)*lanes; start += lanes {
		offsets := make(Offsets, lanes) // among the columns, laid end to end
		for lane := range offsets {
			offsets[lane] = (start+lane)%len(columns)*lanes + (start+lane)/len(columns)
		}
		value := offsets.shuffled(b, Strided(lanes, len(columns)), lanes, func(at int) *loops.Expr { return columns[at/lanes].Value })
		stores = append(stores, loops.Store{Array: first.Array, Index: first.Index.Plus(start), Value: value})
	}
	return stores
}

// rowStores returns a store of four elements for each lane of four strided stores that start side by side.
func rowStores(b *loops.Builder, columns []loops.Store) (stores []loops.Store) {
	first := columns[0]
	rows := transpose(b, [4]*loops.Expr(loops.Values(loops.Nest{Stores: columns})))
	for lane := range first.Value.Lanes {
		row := rows[lane%4]
		if row.Lanes > 4 {
			at := byte(lane &^ 3)
			row = b.Make(loops.Form{Kind: loops.Shuffle, DType: row.DType, Lanes: 4, Picks: loops.Picks([]byte{at, at + 1, at + 2, at + 3})}, row, row)
		}
		stores = append(stores, loops.Store{Array: first.Array, Index: first.Index.Plus(lane * first.Stride), Value: row})
	}
	return stores
}
