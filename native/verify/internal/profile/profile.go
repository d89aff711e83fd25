package profile

import (
	"slices"

	"github.com/uirjit/uirjit/compiler"
)

// Profile gathers the measurements of one kernel.
type Profile struct {
	source  *Source
	buffers []compiler.Buffer
	fewest  []float64 // reads of an element of each, under any plan
	// unshared is those of the materialized plan. It recomputes nothing and tiles nothing, so more means recomputing.
	unshared []float64

	maxTerms, maxResults int
	hasSum               bool

	nanoseconds float64
	samples     int
	counts      []bufferCounts // nil without a trace
	partial     bool           // the trace ran out of time
}

// New returns a profile with no measurements yet.
func New(program *compiler.Program, source *Source) (p *Profile, err error) {
	p = &Profile{source: source, buffers: program.Buffers()}
	p.maxTerms, p.maxResults = program.LongestMax()
	// Only where the order of a fold matters can it be a mistake.
	p.hasSum = slices.ContainsFunc(program.Mistakes(), func(m compiler.Mistake) bool { return m.String() == "a fold from the right" })
	if p.unshared, err = program.Reads(compiler.Materialized); err != nil {
		return nil, err
	}
	p.fewest = slices.Clone(p.unshared)
	for _, plan := range []compiler.Plan{compiler.Auto, compiler.Fused} {
		reads, err := program.Reads(plan)
		if err != nil {
			return nil, err
		}
		for i := range reads {
			p.fewest[i] = min(p.fewest[i], reads[i])
		}
	}
	return p, nil
}

func (p *Profile) share(samples int) float64 { return float64(samples) / float64(max(p.samples, 1)) }

// nearEnough is the most times as slow as uirjit's own C that a kernel may be, and be left alone.
const nearEnough = 1.1

// Fill completes a report that has its times.
func (p *Profile) Fill(r *Report) {
	r.Samples, r.Loops, r.Reads = p.samples, []Loop{}, []Reads{}
	p.nanoseconds = r.Nanoseconds
	outside := p.samples
	for _, l := range p.source.loops {
		if outside -= l.samples; p.counts != nil && !p.partial && l.Iterations == 0 {
			continue // it never ran
		}
		row := Loop{Line: l.line, LastLine: l.lastLine, Depth: l.depth, Source: l.text, Share: p.share(l.samples), Iterations: l.Iterations}
		row.Vectorized, row.Remark = p.vectorization(l)
		r.Loops = append(r.Loops, row)
	}
	r.OutsideLoops = p.share(outside)
	for i, buffer := range p.buffers {
		if buffer.Read && p.counts != nil {
			r.Reads = append(r.Reads, Reads{buffer.Slot, buffer.Name, p.readsOf(i), p.counts[i].Fewest, p.counts[i].Most, p.fewest[i]})
		}
	}
	if r.ReadsArePartial = p.partial; p.partial {
		r.Notes = append(r.Notes, "the trace ran out of time, so its counts cover only the start of a call: try a smaller size")
	}
	r.Changes = p.changes()
	// The guesses rank loops against each other. Beside code that is as fast as uirjit's, they say nothing.
	if r.Nanoseconds <= nearEnough*r.ReachableNanoseconds {
		r.Changes = []Change{}
	}
}
