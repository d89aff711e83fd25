package ir

import (
	"iter"
	"slices"
)

// Listing is a program in running order, with calls inlined. Versions have done their work by now: a load takes a
// snapshot of its storage when its turn comes, and a store writes when its turn comes.
type Listing struct {
	Buffers []*Node // every buffer of the program, used or not, in slot order
	Root    *Block
}

// Block is the top level of a listing, or the body of one loop.
type Block struct {
	Range *Node // nil at the top level; its bound is computed in an enclosing block
	// Allocs are zeroed on entry: at the top level once, and in a thread loop (its private ones) for each iteration.
	Allocs []*Node
	// Items lists each store, load and computed value once, before its users and in a block that encloses them all.
	// Constants, ranges, memory, views and ends are not listed.
	Items []Item
}

// Item is a node or an inner loop.
type Item struct {
	Node *Node
	Loop *Block
	// DrawnIn is set for a node that lies deeper than its open ranges alone would put it.
	DrawnIn bool
}

// All yields the items of a block and of the loops in it, each loop before its body.
func (b *Block) All() iter.Seq[Item] {
	return func(yield func(Item) bool) { b.each(yield) }
}

func (b *Block) each(yield func(Item) bool) bool {
	for _, item := range b.Items {
		if !yield(item) || item.Loop != nil && !item.Loop.each(yield) {
			return false
		}
	}
	return true
}

// Accesses returns the buffers and allocs that the listing loads from, and those that it stores into.
func (s *Listing) Accesses() (read, written map[*Node]bool) {
	read, written = map[*Node]bool{}, map[*Node]bool{}
	for item := range s.Root.All() {
		switch n := item.Node; {
		case n == nil:
		case n.Op == Load:
			read[n.Storage] = true
		case n.Op == Store:
			written[n.Storage] = true
		}
	}
	return read, written
}

// Allocs lists the allocs of every block.
func (s *Listing) Allocs() []*Node {
	allocs := slices.Clone(s.Root.Allocs)
	for item := range s.Root.All() {
		if item.Loop != nil {
			allocs = append(allocs, item.Loop.Allocs...)
		}
	}
	return allocs
}
