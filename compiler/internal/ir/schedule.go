package ir

import "iter"

// Schedule is a program in running order, with calls inlined. Versions have done their work by now: a load takes a
// snapshot of its storage when its turn comes, and a store writes when its turn comes.
type Schedule struct {
	Buffers []*Node // every buffer of the program, used or not, in slot order
	Root    *Block
}

// Block is the top level of a schedule, or the body of one loop.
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
