package bench

import (
	"context"
	"slices"
)

// Beyond these, a size that nobody asked for would take too long.
const (
	maxUsualFLOPs  = 1 << 29
	maxUsualBytes  = 256 << 20
	maxUsualPoints = 16 // on each side of the default
)

// usualPoints halves and doubles the default size until the buffers have passed through all the caches.
func (s *sweeper) usualPoints(ctx context.Context) ([]int, error) {
	defaults, err := s.template.Resolve(s.Fixed)
	if err != nil {
		return nil, err
	}
	points := []int{defaults[s.Size]}
	// cost returns zeros for a size at which the program is invalid.
	cost := func(size int) (flops, bytes int64) {
		if at, err := s.stopAt(ctx, size); err == nil {
			flops, _, _ = at.program.Work()
			bytes = bufferBytes(at.program)
		}
		return flops, bytes
	}
	for range maxUsualPoints {
		_, now := cost(points[0])
		if _, next := cost(points[0] / 2); next == 0 || next == now || now <= int64(s.host.L1Bytes)/4 {
			break
		}
		points = slices.Insert(points, 0, points[0]/2)
	}
	for range maxUsualPoints {
		last := points[len(points)-1]
		_, now := cost(last)
		if flops, next := cost(2 * last); next <= now || now >= 2*int64(s.host.L3Bytes) || next > maxUsualBytes || flops > maxUsualFLOPs {
			break
		}
		points = append(points, 2*last)
	}
	return points, nil
}
