package bench

import (
	"context"
	"time"

	"github.com/uirjit/uirjit/bench/internal/stats"
)

const (
	// A kernel counts as quicker if the median of its speed-up reaches leastGain, and its whole interval is above sureGain.
	leastGain, sureGain = 1.02, 1.005
	// A duel takes this many pairs of samples before it believes in a gain, and gives up on one after that many.
	leastPairs, mostPairs = 9, 41
)

func quicker(speedup stats.Estimate) bool {
	return speedup.Samples >= leastPairs && speedup.Value >= leastGain && speedup.Low > sureGain
}

// pairs times two kernels in turns.
type pairs struct {
	samplers [2]*sampler
	times    [2][]float64
}

// add takes one more sample of each, and returns the speed-up of the second over the first so far.
func (p *pairs) add(ctx context.Context) (stats.Estimate, error) {
	for turn, first := 0, len(p.times[0]); turn < 2; turn++ {
		if ctx.Err() != nil {
			return stats.Estimate{}, context.Cause(ctx)
		}
		i := (first + turn) % 2 // so that neither always goes first
		ns, err := p.samplers[i].take(true)
		if err != nil {
			return stats.Estimate{}, err
		}
		p.times[i] = append(p.times[i], ns)
	}
	return stats.PairedRatio(p.times[0], p.times[1]), nil
}

// duel returns the rival's speed-up over the holder, or 0 unless it is surely quicker. It stops as soon as it can tell,
// which favours lucky rivals, so the winner of a search must be confirmed.
func duel(ctx context.Context, holder, rival *sampler, deadline time.Time) (float64, error) {
	const hopeless = 0.6
	p := pairs{samplers: [2]*sampler{holder, rival}}
	for {
		speedup, err := p.add(ctx)
		switch n := speedup.Samples; {
		case err != nil:
			return 0, err
		case quicker(speedup):
			return speedup.Value, nil
		case speedup.High < hopeless && (n > 1 || rival.cost > quickCall), n >= 3 && speedup.High < leastGain,
			n >= leastPairs && (speedup.Value < sureGain || time.Now().After(deadline)), n == mostPairs:
			return 0, nil
		}
	}
}
