package schedule

import (
	"errors"
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// Chain is a list of nests that may legally run strip by strip. A proposer can grow one to learn how far Strips may reach.
type Chain struct {
	group
	plane *affine.Var
	links []link
}

// link is one nest of a chain. Its first counter counts its rows, and the chain's plane is free in it.
type link struct {
	loops.Nest
	row   *affine.Var
	store access
	loads []access // those that are linear in the row and the plane
}

// access is the elements that row r of plane p touches: they lie in p*planeStride + r*stride + within.
type access struct {
	array               *loops.Array
	planeStride, stride int
	within              interval
}

// interval is the numbers from lo to hi, both included.
type interval struct{ lo, hi int }

var nothing = interval{math.MaxInt, math.MinInt}

func (i interval) isEmpty() bool { return i.lo > i.hi }

func (i interval) len() int {
	if i.isEmpty() {
		return 0
	}
	return i.hi - i.lo + 1
}

func (i interval) hull(other interval) interval {
	if other.isEmpty() {
		return i
	}
	return interval{min(i.lo, other.lo), max(i.hi, other.hi)}
}

// reach returns the elements that some rows touch, within their plane.
func (a access) reach(rows interval) interval {
	if rows.isEmpty() {
		return nothing
	}
	first, last := a.stride*rows.lo, a.stride*rows.hi
	return interval{min(first, last) + a.within.lo, max(first, last) + a.within.hi}
}

func (l link) rows() interval { return interval{0, l.row.Extent() - 1} }

// Chain returns an empty chain, of nests whose first axes go through that many independent planes.
func (site *Site) Chain(planes int) *Chain {
	return &Chain{group: newGroup(site.run), plane: site.run.Space.Counter("plane", planes)}
}

// Add takes in a statement, unless it may not be the next.
func (c *Chain) Add(s loops.Stmt) error {
	l, err := c.link(s)
	if err != nil {
		return err
	}
	if l.store.stride <= 0 || ReadsOutput(l.Nest) || !c.staysInPlane(l, l.store) {
		return errors.New("it must write its rows in order, and not read them")
	}
	for _, earlier := range c.links {
		// Strips overlap, so nothing that one reads or writes may change afterwards.
		reads := slices.ContainsFunc(loops.Find(loops.Load, ValueOf(earlier.Nest)), func(e *loops.Expr) bool { return e.Array == l.store.array })
		if reads || earlier.store.array == l.store.array && !disjoint(earlier, l) {
			return errors.New("it overwrites what an earlier nest uses")
		}
	}
	for _, load := range loops.Find(loops.Load, ValueOf(l.Nest)) {
		a, linear := c.access(l.row, load.Array, load.Index)
		if c.written[load.Array] && !(linear && c.staysInPlane(l, a)) {
			return errors.New("it must read an earlier nest's result at even steps, within one plane")
		}
		if linear {
			l.loads = append(l.loads, a)
		}
	}
	c.links = append(c.links, l)
	c.note(s)
	return nil
}

// Rows is the most rows that any nest writing the last one's array has, in all planes together.
func (c *Chain) Rows() (most int) {
	for _, l := range c.links {
		if l.store.array == last(c.links).store.array {
			most = max(most, c.plane.Extent()*l.row.Extent())
		}
	}
	return most
}

// link splits the planes off the first counter of a nest.
func (c *Chain) link(s loops.Stmt) (link, error) {
	nest, ok := s.(loops.Nest)
	if !ok || len(nest.Stores) != 1 || c.plane.Extent() > 1 && len(nest.Vars) == 0 {
		return link{}, errors.New("it is not a nest with rows")
	}
	if nest = merged(c.run.Builder, nest); c.plane.Extent() > 1 {
		first := nest.Vars[0]
		if first.Extent()%c.plane.Extent() != 0 {
			return link{}, errors.New("its first axis is no multiple of the planes")
		}
		within := c.run.Space.Counter(first.Name, first.Extent()/c.plane.Extent())
		nest = c.run.Rewriter().Set(first, c.plane.Expr().Times(within.Extent()).Add(within.Expr()), within).Nest(nest)
	}
	l := link{Nest: nest, row: c.run.Space.Counter("i", 1)}
	if len(nest.Vars) > 0 {
		l.row = nest.Vars[0]
	}
	if l.store, ok = c.access(l.row, nest.Stores[0].Array, nest.Stores[0].Index); !ok {
		return l, errors.New("it does not write at even steps")
	}
	if len(nest.Vars) == 0 {
		l.store.stride = 1 // any will do for a single row
	}
	return l, nil
}

func (c *Chain) access(row *affine.Var, array *loops.Array, index *affine.Expr) (_ access, linear bool) {
	planeStride, inPlanes := index.Stride(c.plane)
	stride, inRows := index.Stride(row)
	within := index.Sub(c.plane.Expr().Times(planeStride)).Sub(row.Expr().Times(stride))
	return access{array, planeStride, stride, interval{within.Lo, within.Hi}}, inPlanes && inRows
}

// staysInPlane reports whether an access keeps to its own plane, as the earlier nests that write the array lay them out.
func (c *Chain) staysInPlane(l link, a access) bool {
	all := a.reach(l.rows())
	return c.plane.Extent() == 1 || all.lo >= 0 && all.hi < a.planeStride && !slices.ContainsFunc(c.links, func(earlier link) bool {
		return earlier.store.array == a.array && earlier.store.planeStride != a.planeStride
	})
}

// disjoint reports whether two nests write different rows of one array, or different columns, as the pieces of a pad do.
func disjoint(x, y link) bool {
	a, b := x.store, y.store
	if first, second := a.reach(x.rows()), b.reach(y.rows()); first.hi < second.lo || second.hi < first.lo {
		return true
	}
	gap := b.within.lo - a.within.lo
	gap -= floorDiv(gap, a.stride) * a.stride
	return a.stride == b.stride && a.within.len() <= gap && gap+b.within.len() <= a.stride
}

func floorDiv(a, b int) int { return (a - (a%b+b)%b) / b }
