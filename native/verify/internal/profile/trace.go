package profile

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/uirjit/uirjit/compiler"
)

//go:embed c/tracer.c
var tracerSource string

const (
	maxSites  = 1 << 13
	maxLevels = 8
)

// These mirror the structs in c/tracer.c.
type (
	level struct {
		Loop, Stride, Votes, Moves int64
		Anchor                     uint64 // 0 if there is no such level
	}
	site struct {
		_, _                                       uint64
		Loop, Buffer, Writes, Bytes, Count, Misses int64
		Levels                                     [maxLevels]level
	}
	// A run of a loop is a repeat if an earlier one read the same values from the same places, and wrote to the same.
	loopCounts   struct{ Entries, Iterations, Repeats int64 }
	bufferCounts struct{ Reads, Fewest, Most, Writes int64 }
)

// trace is what the tracer saw of one loop.
type trace struct {
	loopCounts
	sites []site // of its own body, the most missed first
}

// Tracer returns the probe to link with [Source.Traced].
func (s *Source) Tracer(buffers []compiler.Buffer) Probe {
	constants := map[string]int{"SITES": maxSites, "LEVELS": maxLevels, "LOOPS": len(s.loops), "BUDGET_SECONDS": int(Budget.Seconds())}
	size := 8 + maxSites*binary.Size(site{}) + (len(s.loops)+1)*binary.Size(loopCounts{}) + (len(buffers)+1)*binary.Size(bufferCounts{})
	return Probe{prelude(buffers, constants) + tracerSource, size}
}

// AddTrace takes the tracer's results.
func (p *Profile) AddTrace(results []byte) error {
	var complete int64
	sites, loops, buffers := make([]site, maxSites), make([]loopCounts, len(p.source.loops)+1), make([]bufferCounts, len(p.buffers)+1)
	reader := bytes.NewReader(results)
	read := func(into any) error { return binary.Read(reader, binary.LittleEndian, into) }
	if err := errors.Join(read(&complete), read(sites), read(loops), read(buffers)); err != nil {
		return err
	}
	p.counts, p.partial = buffers, complete == 0
	slices.SortStableFunc(sites, func(a, b site) int { return int(b.Misses - a.Misses) })
	for _, s := range sites {
		if l := p.loop(s.Loop); l != nil && s.Count > 0 && p.isArray(s) {
			l.sites = append(l.sites, s)
			if outer := p.loop(s.Levels[1].Loop); outer != nil && s.Levels[1].Anchor != 0 {
				outer.hasInner = true // even by way of a call
			}
		}
	}
	for i, l := range p.source.loops {
		l.loopCounts = loops[i]
	}
	return nil
}

// isArray is false for a site of a variable whose address is taken, which never moves.
func (p *Profile) isArray(s site) bool {
	moves := slices.ContainsFunc(s.Levels[:], func(l level) bool { return l.Moves > 0 })
	return 0 <= s.Buffer && s.Buffer < int64(len(p.buffers)) || s.Buffer == int64(len(p.buffers)) && moves
}

// loop returns nil for a number that is no loop's. The kernel could have written anything.
func (p *Profile) loop(id int64) *loop {
	if id < 0 || id >= int64(len(p.source.loops)) {
		return nil
	}
	return p.source.loops[id]
}

func (t trace) trips() int64 { return t.Iterations / max(t.Entries, 1) }

const (
	leastVectorBytes = 16
	cacheLineBytes   = 64
)

func (t trace) usesVectors() bool {
	const widestVector = 64
	return slices.ContainsFunc(t.sites, func(s site) bool { return leastVectorBytes <= s.Bytes && s.Bytes <= widestVector })
}

// stride returns the bytes that a site moves when the loop at a level repeats, if it has been seen to.
func (s site) stride(level int) (bytes int64, known bool) {
	return max(s.Levels[level].Stride, -s.Levels[level].Stride), s.Levels[level].Votes > 0
}

// jumps reports whether the site's own loop moves it by more than it takes.
func (s site) jumps() bool {
	stride, known := s.stride(0)
	return known && stride >= max(2*s.Bytes, cacheLineBytes/2)
}

// sequentialLevel returns the nearest level that walks the site through memory in sequence, or -1.
func (s site) sequentialLevel() int {
	for level := range s.Levels {
		if stride, known := s.stride(level); known && stride == s.Bytes {
			return level
		}
	}
	return -1
}

// isFold reports whether an innermost loop only gathers its reads into a few values.
func (l *loop) isFold() bool {
	const leastTrips = 2
	inMemory := 0
	for _, s := range l.sites {
		if s.Writes != 0 && s.Levels[0].Moves > 0 {
			return false
		}
		inMemory += int(s.Writes)
	}
	// The tracer does not see a local array.
	hidden := l.assignsElements && inMemory == 0
	return !l.hasInner && !hidden && len(l.sites) > 0 && l.trips() >= leastTrips && l.accumulators+inMemory > 0
}

// chains is the number of values that a fold carries.
func (l *loop) chains() int {
	chains := l.accumulators
	for _, s := range l.sites {
		chains += int(s.Writes)
	}
	return chains
}
