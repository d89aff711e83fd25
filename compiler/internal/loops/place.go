package loops

import (
	"cmp"
	"slices"
)

const (
	cacheLine = 64
	// Small temporaries go on the stack, where the C compiler can turn them into registers, up to a total.
	maxStackArray = 1 << 10
	maxStackTotal = 1 << 16
)

// Memory is what a program's temporaries take.
type Memory struct {
	Temporaries  []*Array
	StackBytes   int
	SharedBytes  int // in the arena, or static
	PrivateBytes int // for each thread
}

// life is the stretch of a block in which a temporary is needed.
type life struct {
	array       *Array
	first, last *visit
	declared    bool
}

// visit is a statement, with its place in the tree and in the order of the text.
type visit struct {
	parent     *visit
	block      *Stmt // the first of its block
	depth      int
	begin, end int
	thread     *Stmt // the first statement of the thread loop around it, if any
	routine    bool  // it is a routine, or lies anywhere inside one
}

// Place declares each temporary in the innermost block that holds all its uses, and gives it a home. So a temporary
// that only one tile needs belongs to the thread that runs the tile. With an arena, temporaries whose lives do not
// overlap share space; without one, the large ones are static, except in a thread loop.
func (p *Program) Place(arena bool) {
	lives := findLives(p.Body)
	for _, l := range lives {
		l.widen()
	}
	slices.SortStableFunc(lives, func(a, b *life) int { return cmp.Compare(a.first.begin, b.first.begin) })

	var shared, private region
	declares := map[int][]Stmt{}
	for _, l := range lives {
		a := l.array
		small := a.Bytes() <= maxStackArray && p.Memory.StackBytes+a.Bytes() <= maxStackTotal
		switch {
		case small || !arena && l.first.thread != nil:
			a.Home = Stack
			p.Memory.StackBytes += a.Bytes()
		case !arena:
			a.Home = Static
			shared.size += a.Bytes()
		case l.first.thread != nil:
			a.Home, a.Offset = Private, private.allocate(l)
		default:
			a.Home, a.Offset = Shared, shared.allocate(l)
		}
		p.Memory.Temporaries = append(p.Memory.Temporaries, a)
		if !l.declared {
			declares[l.first.begin] = append(declares[l.first.begin], Declare{Array: a})
		}
	}
	p.Memory.SharedBytes, p.Memory.PrivateBytes = shared.size, private.size

	time := 0
	var insert func([]Stmt) []Stmt
	insert = func(block []Stmt) []Stmt {
		var result []Stmt
		for _, s := range block {
			time++
			result = append(result, declares[time]...)
			result = append(result, MapBlocks(s, insert))
		}
		return result
	}
	p.Body = insert(p.Body)
}

func findLives(body []Stmt) []*life {
	var lives []*life
	byArray := map[*Array]*life{}
	time := 0
	var walk func(block []Stmt, parent *visit, thread *Stmt)
	walk = func(block []Stmt, parent *visit, thread *Stmt) {
		for _, s := range block {
			time++
			here := &visit{parent: parent, block: &block[0], depth: parent.depth + 1, begin: time, thread: thread}
			_, routine := s.(Routine)
			here.routine = routine || parent.routine
			for _, a := range Arrays(s) {
				if a.Home != Unplaced {
					continue
				}
				if byArray[a] == nil {
					_, declared := s.(Declare)
					byArray[a] = &life{array: a, first: here, declared: declared}
					lives = append(lives, byArray[a])
				}
				byArray[a].last = here
			}
			loop, _ := s.(For)
			for _, inner := range Blocks(s) {
				if loop.Mode == Parallel && len(inner) > 0 {
					walk(inner, here, &inner[0])
				} else {
					walk(inner, here, thread)
				}
			}
			here.end = time
		}
	}
	walk(body, &visit{}, nil)
	return lives
}

// widen moves the ends of a life outward until they are statements of one block. That is never inside a routine,
// which cannot see its thread's part of the arena.
func (l *life) widen() {
	for l.first.block != l.last.block || l.first.parent.routine {
		if l.first.depth >= l.last.depth {
			l.first = l.first.parent
		} else {
			l.last = l.last.parent
		}
	}
}

// region hands out the first gap that is free for a whole life. Lives come in the order in which they begin.
type region struct {
	live []*life // by offset
	size int
}

func (r *region) allocate(l *life) int {
	r.live = slices.DeleteFunc(r.live, func(other *life) bool { return other.last.end < l.first.begin })
	offset, i := 0, 0
	for ; i < len(r.live) && offset+footprint(l.array) > r.live[i].array.Offset; i++ {
		offset = r.live[i].array.Offset + footprint(r.live[i].array)
	}
	r.live = slices.Insert(r.live, i, l)
	r.size = max(r.size, offset+footprint(l.array))
	return offset
}

// footprint rounds up to an odd number of cache lines, so that neighbours do not compete for the same cache sets.
func footprint(a *Array) int { return ((a.Bytes()+cacheLine-1)/cacheLine | 1) * cacheLine }
