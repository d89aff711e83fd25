package grade

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize/english"
)

// Speed compares a kernel with the baseline, and with what the test asks of it.
type Speed struct {
	// Ratio is the baseline's time over the kernel's, and Low and High are its 95% interval. Samples counts the pairs
	// of samples behind it, and the two times are for one call.
	Ratio      float64 `json:"ratio"`
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
	Samples    int     `json:"samples"`
	KernelNS   float64 `json:"kernel_ns"`
	BaselineNS float64 `json:"baseline_ns"`
	// Goal is the rubric's target, or if Required, the threshold of a "# speed:" header.
	Goal     float64 `json:"goal"`
	Required bool    `json:"required,omitempty"`
	// Undecided means that the interval still held the goal when sampling stopped. A goal up to 5% above Ratio then
	// counts as reached.
	Undecided bool `json:"undecided,omitempty"`
	// CPUs is how many both kernels could use, for a "# speed" test with a thread loop. For any other test it is 0.
	CPUs int `json:"cpus,omitempty"`
	// Disturbed means that other work shared the core during nearly all samples.
	Disturbed bool `json:"disturbed,omitempty"`
	// Provisional means that noise may have decided the score, so that [Class] will time the kernel again.
	Provisional bool `json:"provisional,omitempty"`
}

const (
	// enoughCPUs is how many the course needs to tell a kernel that runs its thread loops in parallel from one that does not.
	enoughCPUs = 4
	// benefitOfDoubt is how far above the estimate a goal may lie and still count as reached.
	benefitOfDoubt = 1.05
	// An interval whose ends are further apart than noisyWidth is wider than an idle machine leaves it.
	noisyWidth = 1.2
	// A busy neighbour can halve a kernel's speed, or the baseline's, and no interval shows that.
	worstDisturbance = 2
)

func (s Speed) tooFewCPUs() bool { return 0 < s.CPUs && s.CPUs < enoughCPUs }

// String gives the speed-up, its interval and its goal.
func (s Speed) String() string {
	goal := "target"
	if s.Required {
		goal = "needs"
	}
	line := fmt.Sprintf("%.2fx the baseline [%.2f, %.2f], %s %gx", s.Ratio, s.Low, s.High, goal, s.Goal)
	if s.CPUs > 0 {
		line += ", on " + english.Plural(s.CPUs, "CPU", "CPUs")
	}
	if s.tooFewCPUs() {
		line += fmt.Sprintf(" (too few to tell whether its thread loops run in parallel: that takes %d)", enoughCPUs)
	}
	switch {
	case s.Provisional && s.Disturbed:
		line += "; provisional, since the machine was busy"
	case s.Provisional:
		line += "; provisional, since the timing was noisy"
	case s.Undecided && s.reached():
		line += "; too close to tell, so counted as reached"
	case s.Disturbed:
		line += "; the machine was busy"
	}
	return line
}

// straddles reports whether the samples cannot tell on which side of the goal the kernel is.
func (s Speed) straddles() bool { return s.Low < s.Goal && s.Goal <= s.High }

func (s Speed) reached() bool { return min(s.High, s.Ratio*benefitOfDoubt) >= s.Goal }

func (s Speed) nearGoal() bool { return max(s.Ratio/s.Goal, s.Goal/s.Ratio) <= benefitOfDoubt }

// credit is the part of a test's weight that a right kernel earns, given the part that is for speed.
func (s Speed) credit(share float64) float64 {
	if s.reached() {
		return 1
	}
	return s.creditAt(s.Ratio, share)
}

func (s Speed) creditAt(ratio, share float64) float64 {
	switch {
	case ratio >= s.Goal:
		return 1
	case s.Required:
		return 0
	}
	return 1 - share + share*max(0, math.Log(ratio)/math.Log(s.Goal))
}

// judged says whether the speed is undecided, and whether its score is provisional.
func (s Speed) judged(share float64) *Speed {
	low, high := s.Low, s.High
	if s.Disturbed {
		low, high = min(low, s.Ratio/worstDisturbance), max(high, s.Ratio*worstDisturbance)
	}
	s.Undecided = s.straddles()
	s.Provisional = s.creditAt(low, share) != s.creditAt(high, share) && (high > noisyWidth*low || s.Undecided && !s.nearGoal())
	return &s
}
