package profile

import (
	"cmp"
	"fmt"
	"slices"
)

// A suggestion is a change to one loop, with a guess at the part of that loop's time that it would save.
type suggestion struct {
	kind, text string
	saves      float64
}

// changes returns the one or two changes that would save the most, each of another kind or in another loop.
func (p *Profile) changes() []Change {
	const leastSaving, most = 0.06, 2
	type ranked struct {
		Change
		saving float64
	}
	var all []ranked
	for _, l := range p.source.loops {
		// The first that applies goes deepest: work that need not be done, then its order, then its width.
		for _, suggest := range []func(*loop) *suggestion{p.recomputed, p.strided, p.serial, p.reread, p.scalar, p.spilled} {
			if s := suggest(l); s != nil {
				all = append(all, ranked{Change{s.kind, l.line, p.share(l.samples), s.text}, s.saves * p.share(l.samples)})
				break
			}
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(b.saving, a.saving) })
	changes := []Change{}
	for _, r := range all[:min(len(all), most)] {
		if r.saving >= leastSaving {
			changes = append(changes, r.Change)
		}
	}
	return changes
}

func (p *Profile) nameOf(s site) string {
	if int(s.Buffer) == len(p.buffers) {
		return "a temporary"
	}
	return "%" + p.buffers[s.Buffer].Name
}

func (p *Profile) stepOf(s site) string {
	stride, _ := s.stride(0)
	size := int64(4)
	if int(s.Buffer) < len(p.buffers) {
		size = int64(p.buffers[s.Buffer].DType.Size())
	}
	return fmt.Sprintf("%s %d elements at a time", p.nameOf(s), stride/size)
}

// lineOf returns the line of the loop at one of a site's levels.
func (p *Profile) lineOf(s site, level int) int {
	return cmp.Or(p.loop(s.Levels[level].Loop), new(loop)).line
}

// excess returns the loop's site whose buffer is read most often beside the materialized plan, and how many times as often.
func (p *Profile) excess(l *loop) (worst site, factor float64) {
	for _, s := range l.sites {
		if i := int(s.Buffer); i < len(p.buffers) && s.Writes == 0 && p.unshared[i] > 0 {
			if f := p.readsOf(i) / p.unshared[i]; f > factor {
				worst, factor = s, f
			}
		}
	}
	return worst, factor
}

func (p *Profile) readsOf(buffer int) float64 {
	return float64(p.counts[buffer].Reads) / float64(p.buffers[buffer].Len)
}

func (p *Profile) compareReads(s site) string {
	return fmt.Sprintf("each element of %s is read %s, where uirjit reads it %s", p.nameOf(s), times(p.readsOf(int(s.Buffer))), times(p.fewest[s.Buffer]))
}

// idleLevel returns the nearest loop around l that repeats, and moves none of the sites, or -1.
func idleLevel(sites []site, from int) int {
	for level := from; level < maxLevels && len(sites) > 0; level++ {
		if !slices.ContainsFunc(sites, func(s site) bool { return s.Levels[level].Votes == 0 || s.Levels[level].Moves > 0 }) {
			return level
		}
	}
	return -1
}

const notableExcess = 1.4

// recomputed finds a fold that runs again on the same values. The same reads can feed another result, by way of a
// variable, so where the fold reads a buffer that plan must agree that it is read too often.
func (p *Profile) recomputed(l *loop) *suggestion {
	worst, factor := p.excess(l)
	if !l.isFold() || 5*l.Repeats < 2*l.Entries || factor > 0 && factor < notableExcess {
		return nil
	}
	distinct := l.Entries - l.Repeats
	text := fmt.Sprintf("this reduce is recomputed: it runs %d times, and %d of those would do", l.Entries, distinct)
	if factor > 0 {
		text += ". So " + p.compareReads(worst)
	}
	reads := slices.DeleteFunc(slices.Clone(l.sites), func(s site) bool { return s.Writes != 0 })
	if level := idleLevel(reads, 1); level > 0 {
		text += fmt.Sprintf(". What it reads does not depend on the loop at line %d: compute it once before that loop", p.lineOf(reads[0], level))
	} else {
		text += ". Compute it only when what it reads changes, or for every case in an earlier loop"
	}
	return &suggestion{"recomputed", text + ", and keep the result in a temporary.", float64(l.Repeats) / float64(l.Entries)}
}

// strided finds a walk that takes one element from each cache line, and misses.
func (p *Profile) strided(l *loop) *suggestion {
	const manyMisses = 0.25
	at := slices.IndexFunc(l.sites, func(s site) bool {
		return s.jumps() && float64(s.Misses) >= manyMisses*float64(s.Count) && s.Count*2 >= l.Iterations
	})
	if at < 0 {
		return nil
	}
	s := l.sites[at]
	text := fmt.Sprintf("this is a strided walk: it steps through %s, and %.0f%% of those accesses miss a model of the first-level cache. ",
		p.stepOf(s), 100*float64(s.Misses)/float64(s.Count))
	level := s.sequentialLevel()
	// If the loop that suits this access would make another jump, no order of the two suits both.
	rival := slices.IndexFunc(l.sites, func(other site) bool {
		stride, _ := other.stride(max(level, 0))
		return other.sequentialLevel() == 0 && stride >= cacheLineBytes
	})
	switch {
	case level < 0:
		text += "Walk it in the order of memory, or copy what the loop needs into a dense temporary first."
	case rival >= 0:
		text += fmt.Sprintf("The loop at line %d walks it in sequence, but jumps through %s. So tile the two loops, and move a block of about 16×16 at a time.",
			p.lineOf(s, level), p.nameOf(l.sites[rival]))
	default:
		text += p.interchange(l, s, level)
	}
	return &suggestion{"strided", text, 0.7}
}

func (p *Profile) interchange(l *loop, s site, level int) string {
	text := fmt.Sprintf("The loop at line %d walks %s in sequence: make that one innermost", p.lineOf(s, level), p.nameOf(s))
	if l.isFold() {
		return text + ", with an accumulator for each of its outputs. Each fold keeps its order, so no bit changes, and neighbouring outputs can share a vector."
	}
	return text + "."
}

// mayReorder reports whether the fold is as long as the program's longest max, and no more often run.
func (p *Profile) mayReorder(l *loop) bool {
	const slack = 1 // a fold may start from its first element
	return p.maxTerms > 0 && l.Entries == 1 && p.maxResults == 1 && l.trips() >= int64(p.maxTerms-slack) && !p.hasSum
}

// serial finds a fold with too few chains to hide the latency of each step.
func (p *Profile) serial(l *loop) *suggestion {
	const enoughChains = 4
	if !l.isFold() || l.chains() >= enoughChains {
		return nil
	}
	if costly := p.costlyTerms(l); costly != nil {
		return costly
	}
	text := fmt.Sprintf("each of this fold's %d steps waits for the one before. ", l.trips())
	jumping := slices.IndexFunc(l.sites, func(s site) bool { return s.jumps() && s.sequentialLevel() > 0 })
	switch onVectors := l.usesVectors() || l.parent != nil && l.parent.vectorized; {
	case p.mayReorder(l):
		text += "A max may be folded in any order: keep several vectors of running maxima, pick with masks in place of branches, and join them at the end."
	case l.Entries < enoughChains:
		return nil // its order is fixed, and there is nothing to run beside it
	case onVectors:
		return &suggestion{"serial", text + "It fills a vector already: give it four or more vectors of accumulators, for neighbouring outputs or rows.", 0.5}
	case jumping >= 0:
		s := l.sites[jumping]
		text = fmt.Sprintf("each of this fold's %d steps waits for the one before, and it steps through %s. ", l.trips(), p.stepOf(s)) + p.interchange(l, s, s.sequentialLevel())
	default:
		text += fmt.Sprintf("It runs %d times, so fold 4 to 8 of those outputs in one loop, each in its own accumulator and in its own order.", l.Entries)
	}
	return &suggestion{"serial", text, 0.6}
}

// costlyTerms finds a fold whose steps take far longer than the wait for an add, though they hit the cache.
func (p *Profile) costlyTerms(l *loop) *suggestion {
	const costlyNanoseconds = 5
	step := p.nanoseconds * p.share(l.samples) / float64(l.Iterations)
	if step < costlyNanoseconds || p.partial || l.usesVectors() || p.mayReorder(l) {
		return nil
	}
	text := fmt.Sprintf("a step of this fold takes %.0f ns, so the time goes to its terms, which the fold keeps from vectors. "+
		"Compute them first, into a temporary and with no branches, and then fold that.", step)
	if s, factor := p.excess(l); factor >= notableExcess {
		text += fmt.Sprintf(" Other loops may want the same terms: %s.", p.compareReads(s))
	}
	return &suggestion{"costly", text, 0.7}
}

// reread finds an input that is read, and so probably worked on, more often than it need be.
func (p *Profile) reread(l *loop) *suggestion {
	const largeExcess = 4
	s, factor := p.excess(l)
	level := idleLevel([]site{s}, 0)
	if factor < largeExcess || level == 0 && l.ifNoOverlap || p.buffers[s.Buffer].Written {
		return nil
	}
	text := p.compareReads(s)
	if level >= 0 {
		text += fmt.Sprintf(", since the loop at line %d goes over the same ones again", p.lineOf(s, level))
	}
	text += ". Compute what depends on them alone once, in an earlier loop, and keep it in a temporary."
	return &suggestion{"reread", text, 0.7}
}

// scalar finds an elementwise loop that only its spelling keeps from vectors.
func (p *Profile) scalar(l *loop) *suggestion {
	vectorized, _ := p.vectorization(l)
	obstacle := p.obstacleTo(l)
	if vectorized || l.hasInner || obstacle.cure == "" {
		return nil
	}
	return &suggestion{"scalar", fmt.Sprintf("this loop is not vectorized, because %s. To cure that, %s.", obstacle.why, obstacle.cure), 0.6}
}

// spilled finds running totals that go through memory at every step.
func (p *Profile) spilled(l *loop) *suggestion {
	const manyWrites = 8
	for _, s := range l.sites {
		level := idleLevel([]site{s}, 1)
		if s.Writes == 0 || level != 1 || l.parent == nil || l.parent.trips() < manyWrites || l.trips() < manyWrites {
			continue
		}
		text := fmt.Sprintf("it loads and stores the same elements of %s on each of the %d iterations of the loop at line %d. "+
			"Keep a tile of them, such as 4 rows of 8, in local vectors while that loop runs, and store it once.", p.nameOf(s), l.parent.trips(), l.parent.line)
		return &suggestion{"spilled", text, 0.4}
	}
	return nil
}
