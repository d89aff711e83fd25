package timing

import (
	"math"
	"sync"
	"time"
)

// A Calibration tells whether a thread had its core to itself. It is the time of a loop that keeps the core's units busy,
// over that of a loop that waits for each result. A change of clock speed slows both alike. Work on the core's other
// hardware thread slows only the first, as it slows a vector kernel more than its baseline.
type Calibration float64

// calibrate takes about 20 µs.
func calibrate() Calibration {
	// An interruption must not pass for a quiet core, so the divisor is the lesser of two.
	before, busy, after := timeOf(waitingLoop), timeOf(busyLoop), timeOf(waitingLoop)
	c := Calibration(busy) / Calibration(min(before, after))
	seen.add(c)
	return c
}

func timeOf(loop func(uint64) uint64) time.Duration {
	start := time.Now()
	loop(3)
	return max(1, time.Since(start))
}

//go:noinline
func waitingLoop(x uint64) uint64 {
	for range 4000 {
		x *= x
		x *= x
	}
	return x
}

//go:noinline
func busyLoop(x uint64) uint64 {
	one := float64(x & 1)
	a, b, c, d, e, f, g, h, i, j, k, l := 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0
	var p, q, r uint64
	for n := range uint64(6000) {
		a, b, c, d, e, f = a+one, b*one, c+one, d*one, e+one, f*one
		g, h, i, j, k, l = g+one, h*one, i+one, j*one, k+one, l*one
		p, q, r = p+n, q^n, r-n
	}
	return uint64(a+b+c+d+e+f+g+h+i+j+k+l) + p + q + r
}

// Disturbed compares c with the quietest moments that this process has seen. It can become true when a quieter one comes.
func (c Calibration) Disturbed() bool { return seen.disturbed(c) }

// awaitQuiet returns once the core is undisturbed, or after a few milliseconds: a neighbour often pauses that soon.
func awaitQuiet() {
	const patience = 3 * time.Millisecond
	for start := time.Now(); calibrate().Disturbed() && time.Since(start) < patience; {
	}
}

var seen calibrations

// calibrations is a histogram, with steps of 2% from 1/64 to 64.
type calibrations struct {
	sync.Mutex
	counts [2 * middleStep]int
	total  int
}

const middleStep, stepsPerDoubling = 210, 35

func stepOf(c Calibration) int {
	return int(min(max(middleStep+stepsPerDoubling*math.Log2(float64(c)), 0), 2*middleStep-1))
}

func (h *calibrations) add(c Calibration) {
	h.Lock()
	defer h.Unlock()
	h.counts[stepOf(c)]++
	h.total++
}

func (h *calibrations) disturbed(c Calibration) bool {
	// A quiet core's values lie within 15% of its least, and a shared one's start at about 35% above it.
	const tolerance = 1.2
	// The few lowest values may be flukes, in which both waiting loops were interrupted.
	const flukes, rarest = 2, 1000
	h.Lock()
	defer h.Unlock()
	quieter := 0
	for _, count := range h.counts[:stepOf(c/tolerance)] {
		quieter += count
	}
	return quieter > flukes+h.total/rarest
}
