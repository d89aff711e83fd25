package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/uirjit/uirjit/bench/grade/internal/text"
	"github.com/uirjit/uirjit/bench/grade/internal/tomlfile"
	"github.com/uirjit/uirjit/native/verify"
)

const (
	// A target leaves a good student room, and another machine too.
	targetShare = 2.0 / 3
	// Below leastTarget, noise would decide too much of the score.
	leastTarget = 1.3
)

// SuggestTargets times uirjit's own kernels for each render test, at the grading flags and on one thread. It returns a
// rubric's tables, with a target of two thirds of what they reach.
func (s *Suite) SuggestTargets(ctx context.Context) (string, error) {
	j, err := newJudge(ctx, s, Options{Threads: 1}, false)
	if err != nil {
		return "", err
	}
	own, faults := map[*test][]*finding{}, map[*test]string{}
	var tests []*test
	var all []*finding
	for _, t := range j.tests {
		if t.skip != nil || !t.Render && t.malformed == nil {
			continue
		}
		untargeted := *t.Case
		untargeted.Target, untargeted.SpeedShare = math.MaxFloat32, 0 // it is timed, and no score waits on its speed
		t.Case, tests = &untargeted, append(tests, t)
		own[t], err = j.ownKernels(ctx, t)
		if fault, ok := errors.AsType[*fault](err); ok {
			faults[t] = text.Short(strings.TrimSuffix(fault.Cause+": "+fault.Detail, ": "))
		} else if err != nil {
			return "", fmt.Errorf("%s: %w", text.Line(t.Name), err)
		}
		all = append(all, own[t]...)
	}
	if len(tests) == 0 {
		return "", fmt.Errorf(`%s has no test with a "# render" header, so there is nothing to time`, s.name())
	} else if err := j.timeAll(ctx, all, func([]*finding) error { return nil }); err != nil {
		return "", err
	}
	tables := fmt.Sprintf("# From one thread of %s.\n", j.conditions.Machine)
	for _, t := range tests {
		if heading := "[tests." + tomlfile.Key(t.Name) + "]"; faults[t] != "" {
			tables += fmt.Sprintf("\n# %s has a %s\n", heading, faults[t])
		} else {
			tables += suggestion(heading, own[t])
		}
	}
	return tables, nil
}

func (j *judge) ownKernels(ctx context.Context, t *test) (findings []*finding, err error) {
	if err := j.prepareOnce(ctx, t); err != nil || t.key.fault != nil {
		return nil, cmp.Or(err, t.key.fault)
	}
	t.key.reference = nil // each timed call is checked
	kernels, err := verify.BuildReachable(ctx, t.key.program)
	for _, kernel := range kernels {
		findings = append(findings, &finding{test: t, kernel: kernel})
	}
	return findings, err
}

func suggestion(heading string, own []*finding) string {
	var best Speed
	for _, f := range own {
		if f.Speed != nil && f.Speed.Ratio > best.Ratio {
			best = *f.Speed
		}
	}
	reached := fmt.Sprintf("uirjit reaches %.1fx", best.Ratio)
	if best.Disturbed {
		reached += ", on a busy machine"
	}
	if target := math.Floor(10*targetShare*best.Ratio) / 10; target >= leastTarget {
		return fmt.Sprintf("\n%s\ntarget = %.1f   # %s\n", heading, target, reached)
	}
	return fmt.Sprintf("\n# %s leaves too little to gain: %s\n", heading, reached)
}
