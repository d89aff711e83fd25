package tune

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

const (
	// maxChained bounds how far ahead the search for a chain looks. A padded stencil is five statements.
	maxChained = 64
	// maxChainTries is how many ever shorter chains are tried.
	maxChainTries = 4
	// maxTaps is the most terms that a fold in a chain may have. Longer ones are bound by arithmetic, not by memory.
	maxTaps = 25
	// Strips grow until they compute little twice, and are given up if that stays above the second bound.
	goodRepeats, maxRepeats = 1.15, 1.5
)

// stripped is a way to run a chain of stencils strip by strip.
type stripped struct {
	schedule.Strips
	count  int // of strips in all planes
	cycles float64
	bytes  int // of the arrays that stay whole
}

// strips is the recipe for a chain of stencils. Each temporary holds one strip, which stays in cache.
func (p *proposal) strips(s stripped) {
	s.Axis = p.nextAxis()
	p.axes = append(p.axes, axis{extent: s.count})
	p.add(s.Strips)
	// The next strip must fit in cache beside this one.
	if s.bytes > 2*p.threadsFor(s.cycles)*p.L2 && s.bytes/s.count < p.L2*3/8 {
		p.add(schedule.Prefetch{})
	}
	p.parallelize([]schedule.Axis{s.Axis}, s.cycles)
}

// longestChain returns the strips that take in the most statements, if that is more than least.
func (p *proposal) longestChain(least int) (best stripped, found bool) {
	statements := p.site.Statements[:min(len(p.site.Statements), maxChained)]
	first := statements[0].(loops.Nest)
	if a := first.Stores[0].Array; !p.outgrowsCache(a) || a.Pinned {
		return best, false
	}
	for n := range max(len(first.Vars), 1) {
		planes, candidates := affine.Volume(first.Vars[:n]), statements
		for range maxChainTries {
			c, places, end := p.gatherChain(planes, candidates)
			if end < last(places) {
				c, places, _ = p.gatherChain(planes, candidates[:end+1])
			}
			if len(places) <= least {
				break
			}
			if s, ok := p.sizeStrips(c, planes, statements, places); ok {
				best, found, least = s, true, len(places)
				break
			}
			// Each stencil widens the overlap of all before it, so a shorter chain may do.
			candidates = statements[:places[len(places)*2/3]]
		}
	}
	return best, found
}

func (p *proposal) outgrowsCache(a *loops.Array) bool { return a.Bytes() > p.L2/2 }

// gatherChain adds statements to a chain for as long as it can, and returns their places. It takes in other large
// temporaries in the hope that a later nest needs them, so end is the place of the last one that is surely of use.
func (p *proposal) gatherChain(planes int, statements []loops.Stmt) (c *schedule.Chain, places []int, end int) {
	c, places = p.site.Chain(planes), []int{0}
	if !p.isStencil(statements[0]) || c.Add(statements[0]) != nil {
		return c, places, 0
	}
	for i := 1; i < len(statements); i++ {
		s := statements[i]
		related := slices.ContainsFunc(loops.Arrays(s), func(a *loops.Array) bool { return c.Touched[a] > 0 && p.outgrowsCache(a) })
		if p.isStencil(s) && (related || p.outgrowsCache(loops.Stores(s)[0].Array)) && c.Add(s) == nil {
			if places = append(places, i); related {
				end = i
			}
		} else if !c.Passes(s) {
			break
		}
	}
	return c, places, end
}

// isStencil reports whether a statement is a nest that does little for each point.
func (p *proposal) isStencil(s loops.Stmt) bool {
	nest, ok := s.(loops.Nest)
	return ok && !slices.ContainsFunc(loops.Find(loops.Fold, loops.Values(nest)...), func(fold *loops.Expr) bool {
		return affine.Volume(fold.Over) > maxTaps
	})
}

// sizeStrips finds the shortest strips that compute little twice. It fails if they would not keep a large temporary in cache.
func (p *proposal) sizeStrips(c *schedule.Chain, planes int, statements []loops.Stmt, places []int) (s stripped, ok bool) {
	var owned []*loops.Array
	for _, place := range places {
		nest := statements[place].(loops.Nest)
		s.cycles += p.cycles(nest, tile{}) / float64(p.Lanes)
		if a := nest.Stores[0].Array; c.Owns(a) && !slices.Contains(owned, a) {
			owned = append(owned, a)
		}
	}
	if !slices.ContainsFunc(owned, p.outgrowsCache) {
		return s, false
	}
	for a := range c.Touched {
		if !c.Owns(a) {
			s.bytes += a.Bytes()
		}
	}
	// Strips are whole rows of the last nest's array, or else whole cache lines.
	output, row := statements[last(places)].(loops.Nest).Stores[0].Array, lineLanes
	for _, place := range places {
		nest := statements[place].(loops.Nest)
		if n := len(nest.Vars); nest.Stores[0].Array == output && n > 1 {
			if stride := strideAlong(nest.Stores[0].Index, nest.Vars[n-2]); stride < output.Len/planes {
				row = max(stride, 1)
			}
		}
	}
	// A strip takes whole iterations of each nest's first loop, and a few of those may not go round the threads.
	if parts := c.Rows(); 4*schedule.CeilDiv(parts, p.Threads)*p.Threads > 5*parts {
		return s, false
	}
	rows := schedule.CeilDiv(output.Len/planes, row)
	fewest := max(schedule.CeilDiv(2*p.Threads, planes), 2)
	for count := min(max(rows*row*laneBytes/(p.L2/8), fewest), rows, schedule.MaxStrips/2); count >= fewest; count = count * 2 / 3 {
		size := schedule.CeilDiv(rows, count) * row
		t, err := c.Tiling(size)
		if err != nil {
			break
		}
		window := 0
		for _, a := range owned {
			window = max(window, t.Window(a)*a.DType.Size())
		}
		if window > p.L2 || ok && window > p.L2/2 {
			break
		}
		s.Strips, s.count = schedule.Strips{Size: size, With: places[1:]}, planes*t.Strips
		if planes > 1 {
			s.Planes = planes
		}
		if ok = t.Repeats() <= maxRepeats; t.Repeats() <= goodRepeats {
			break
		}
	}
	return s, ok
}
