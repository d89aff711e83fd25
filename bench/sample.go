package bench

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/uirjit/uirjit/bench/internal/stats"
)

// Sampling goes in rounds, each of which gives every variant a turn, so that
// whatever drifts during a run affects all alike. A turn is a warm-up, which
// refills the caches and wakes the pool's workers after the other variants'
// turns, and then one timed batch of calls. Slow variants sit out some rounds.
const (
	// batchTime hides the cost of entering C, yet lets most batches miss the system's interruptions.
	batchTime = 2 * time.Millisecond
	// A call longer than warmLimit gains nothing measurable from a warm-up.
	warmLimit = 25 * time.Millisecond
	// The last cache takes about settleCalls passes to keep data that nearly fills it, so a warm-up has that many if they fit
	// in maxWarmTime.
	settleCalls, maxWarmTime = 16, 8 * time.Millisecond
	// The first call pays for faulting its temporaries in, which is lost in one longer than coldLimit. That is kept as a sample.
	coldLimit = time.Second
	// A variant whose call is shorter than quickCall gets enough samples for an interval, whatever the budget.
	quickCall = 100 * time.Millisecond
	// settleTime is spent on a variant before its first sample.
	settleTime = 20 * time.Millisecond
)

// A batch makes some calls and says how long they took, and how long it took
// itself, which is longer if it had to restore buffers.
type batch func(calls int) (timed, spent time.Duration, err error)

// A sampler collects one variant's samples.
type sampler struct {
	// take has one turn, which is cold if the last was another variant's, and returns the nanoseconds of a call.
	take   func(cold bool) (float64, error)
	calls  int           // in each sample
	cost   time.Duration // of a turn
	quick  bool          // its call is shorter than quickCall, whatever else a turn costs
	wanted int           // samples
	times  []float64
	visits stats.Visits // the same turns, if they are taken in confined workers
}

func (s *sampler) samples() []float64 {
	if s.visits != nil {
		return s.visits.Samples()
	}
	return s.times
}

// newSampler warms a variant up and sizes its batches, given the time of its first call.
func newSampler(run batch, first time.Duration) (*sampler, error) {
	s := &sampler{calls: 1, cost: first}
	if first > coldLimit {
		s.times = []float64{float64(first)}
	} else if err := s.settle(run); err != nil {
		return nil, err
	}
	s.quick = s.cost < quickCall
	warmCalls := 0
	if s.cost < warmLimit {
		warmCalls = max(s.calls, min(settleCalls, int(maxWarmTime*time.Duration(s.calls)/max(s.cost, 1))))
		s.cost += s.cost * time.Duration(warmCalls) / time.Duration(s.calls)
	}
	s.take = func(cold bool) (float64, error) {
		if cold && warmCalls > 0 {
			if _, _, err := run(warmCalls); err != nil {
				return 0, err
			}
		}
		timed, _, err := run(s.calls)
		return float64(max(timed, 1)) / float64(s.calls), err
	}
	return s, nil
}

// settle sizes a batch by the fastest rate that it sees, so that one interruption does not shorten them all.
func (s *sampler) settle(run batch) error {
	perCall := math.Inf(1)
	for total := time.Duration(0); total < settleTime; {
		_, spent, err := run(s.calls)
		if err != nil {
			return err
		}
		spent = max(spent, 1)
		total += spent
		perCall = min(perCall, float64(spent)/float64(s.calls))
		s.calls = min(100*s.calls, int(math.Ceil(float64(batchTime)/perCall)))
	}
	s.cost = time.Duration(perCall * float64(s.calls))
	return nil
}

// allot first gives enough samples for an interval to each variant that is quick, or that the budget has room for. It
// shares the rest equally, passing on what the quick variants do not need.
func allot(samplers []*sampler, budget time.Duration, most int) {
	byCost := slices.SortedFunc(slices.Values(samplers), func(a, b *sampler) int { return cmp.Compare(a.cost, b.cost) })
	raise := func(s *sampler, samples int) {
		more := max(0, min(samples, most)-s.wanted)
		s.wanted, budget = s.wanted+more, budget-time.Duration(more)*s.cost
	}
	for _, s := range byCost {
		s.wanted = len(s.times)
		raise(s, 1)
	}
	for _, s := range byCost {
		if s.quick || time.Duration(stats.MinSamples-s.wanted)*s.cost <= budget {
			raise(s, stats.MinSamples)
		}
	}
	for i, s := range byCost {
		raise(s, s.wanted+int(budget/time.Duration(len(byCost)-i)/s.cost))
		s.times = slices.Grow(s.times, s.wanted)
	}
}

// interleave takes the samples allotted. It allocates nothing, so that it starts no garbage collection.
func interleave(ctx context.Context, samplers []*sampler) error {
	rounds := 0
	for _, s := range samplers {
		rounds = max(rounds, s.wanted)
	}
	var last *sampler
	for round := range rounds {
		for i := range samplers {
			s := samplers[(i+round)%len(samplers)] // so that none always goes first
			if len(s.times)*rounds >= s.wanted*(round+1) {
				continue
			}
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			ns, err := s.take(s != last)
			if err != nil {
				return err
			}
			s.times, last = append(s.times, ns), s
		}
	}
	return nil
}
