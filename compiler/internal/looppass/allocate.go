package looppass

import (
	"cmp"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/loops"
)

const (
	cacheLine = 64
	// privateGap keeps a core's prefetcher, which runs on past the end of a temporary, from taking lines of the next thread's.
	privateGap = 4096
	// Small temporaries go on the stack, where the C compiler can turn them into registers, up to a total.
	maxStackArray = 1 << 10
	maxStackTotal = 1 << 16
)

// lifetime is the part of a block in which a temporary is needed.
type lifetime struct {
	array         *loops.Array
	first, last   *visit
	declared      bool
	passed, named bool // to a call, and by any other statement
}

// visit is a statement, with its position in the tree and in the order of the text.
type visit struct {
	parent     *visit
	block      *loops.Stmt // the first of its block
	depth      int
	begin, end int
	thread     *loops.Stmt // the first statement of the thread loop around it, if any
	routine    bool        // it is a routine, or lies anywhere inside one
}

// Allocate declares each temporary in the innermost block that holds all its uses, and gives it storage. So a temporary
// that only one tile needs belongs to the thread that runs the tile. With an arena, temporaries whose lifetimes do not
// overlap share space; without one, the large ones are static, except in a thread loop.
//
// The program's functions must be allocated already. Their temporaries all lie at the start of the arena.
func Allocate(p *loops.Program, arena bool, threads int) {
	lifetimes := findLifetimes(p.Body)
	for _, l := range lifetimes {
		l.widen()
	}
	slices.SortStableFunc(lifetimes, func(a, b *lifetime) int { return cmp.Compare(a.first.begin, b.first.begin) })

	var shared, private region
	stackBelow := 0
	for _, function := range p.Functions {
		shared.start = max(shared.start, function.Memory.SharedBytes+threads*function.Memory.PrivateBytes)
		shared.size, stackBelow = shared.start, max(stackBelow, function.Memory.StackBytes)
	}
	declares := map[int][]loops.Stmt{}
	for _, l := range lifetimes {
		a := l.array
		small := !l.passed && a.Bytes() <= maxStackArray && p.Memory.StackBytes+a.Bytes() <= maxStackTotal
		switch {
		case small || !arena && l.first.thread != nil:
			a.Home = loops.Stack
			p.Memory.StackBytes += a.Bytes()
		case !arena:
			a.Home = loops.Static
			shared.size += a.Bytes()
		case l.first.thread != nil:
			a.Home, a.Offset = loops.Private, private.allocate(l)
		default:
			a.Home, a.Offset = loops.Shared, shared.allocate(l)
		}
		p.Memory.Temporaries = append(p.Memory.Temporaries, a)
		if !l.declared && l.named {
			declares[l.first.begin] = append(declares[l.first.begin], loops.Declare{Array: a})
		}
	}
	if private.size > 0 {
		private.size += privateGap
	}
	p.Memory.SharedBytes, p.Memory.PrivateBytes = shared.size, private.size
	p.Memory.StackBytes += stackBelow

	time := 0
	var insert func([]loops.Stmt) []loops.Stmt
	insert = func(block []loops.Stmt) []loops.Stmt {
		var result []loops.Stmt
		for _, s := range block {
			time++
			result = append(result, declares[time]...)
			result = append(result, loops.MapBlocks(s, insert))
		}
		return result
	}
	p.Body = insert(p.Body)
}

func findLifetimes(body []loops.Stmt) []*lifetime {
	var lifetimes []*lifetime
	byArray := map[*loops.Array]*lifetime{}
	time := 0
	var walk func(block []loops.Stmt, parent *visit, thread *loops.Stmt)
	walk = func(block []loops.Stmt, parent *visit, thread *loops.Stmt) {
		for _, s := range block {
			time++
			here := &visit{parent: parent, block: &block[0], depth: parent.depth + 1, begin: time, thread: thread}
			_, routine := s.(loops.Routine)
			here.routine = routine || parent.routine
			for _, a := range loops.Arrays(s) {
				if a.Home != loops.Unallocated {
					continue
				}
				if byArray[a] == nil {
					_, declared := s.(loops.Declare)
					byArray[a] = &lifetime{array: a, first: here, declared: declared}
					lifetimes = append(lifetimes, byArray[a])
				}
				l := byArray[a]
				_, call := s.(*loops.Call)
				l.last, l.passed, l.named = here, l.passed || call, l.named || !call
			}
			loop, _ := s.(loops.For)
			for _, inner := range loops.Blocks(s) {
				if loop.Mode == loops.Parallel && len(inner) > 0 {
					walk(inner, here, &inner[0])
				} else {
					walk(inner, here, thread)
				}
			}
			here.end = time
		}
	}
	walk(body, &visit{}, nil)
	return lifetimes
}

// widen moves the ends of a lifetime outward until they are statements of one block. That is never inside a routine,
// which cannot see its thread's part of the arena.
func (l *lifetime) widen() {
	for l.first.block != l.last.block || l.first.parent.routine {
		if l.first.depth >= l.last.depth {
			l.first = l.first.parent
		} else {
			l.last = l.last.parent
		}
	}
}

// region hands out the first gap that is free for a whole lifetime. Lifetimes come in the order in which they begin.
type region struct {
	live        []*lifetime // by offset
	start, size int
}

func (r *region) allocate(l *lifetime) int {
	r.live = slices.DeleteFunc(r.live, func(other *lifetime) bool { return other.last.end < l.first.begin })
	offset, i := r.start, 0
	for ; i < len(r.live) && offset+footprint(l.array) > r.live[i].array.Offset; i++ {
		offset = r.live[i].array.Offset + footprint(r.live[i].array)
	}
	r.live = slices.Insert(r.live, i, l)
	r.size = max(r.size, offset+footprint(l.array))
	return offset
}

// footprint rounds up to an odd number of cache lines, so that neighbours do not compete for the same cache sets.
func footprint(a *loops.Array) int { return ((a.Bytes()+cacheLine-1)/cacheLine | 1) * cacheLine }
