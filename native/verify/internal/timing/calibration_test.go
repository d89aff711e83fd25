package timing

import "testing"

func TestDisturbanceIsJudgedByTheQuietestMoments(t *testing.T) {
	const quiet, shared = 0.75, 1.3
	var h calibrations
	see := func(c Calibration, times int) {
		for range times {
			h.add(c)
		}
	}
	see(shared, 5000)
	if see(quiet/4, 2); h.disturbed(shared) {
		t.Error("two flukes made every other moment a disturbed one")
	}
	if see(quiet, 20); !h.disturbed(shared) || h.disturbed(quiet) || h.disturbed(1.1*quiet) {
		t.Error("a few quiet moments did not show that the core had been shared")
	}
}
