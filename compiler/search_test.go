package compiler

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler/internal/schedule"
	"github.com/uirjit/uirjit/compiler/internal/tune"
)

var errEnough = errors.New("enough candidates")

// searchUntil returns the first candidate whose move has some words in it.
func searchUntil(t *testing.T, p *Program, target Target, words string) (usual, found Candidate) {
	t.Helper()
	err := p.Search(Auto, target, func(best Candidate, rivals []Candidate) ([]float64, error) {
		if i := slices.IndexFunc(rivals, func(c Candidate) bool { return strings.Contains(c.Move, words) }); i >= 0 {
			usual, found = best, rivals[i]
			return nil, errEnough
		}
		return nil, nil
	})
	if !errors.Is(err, errEnough) {
		t.Fatalf("no candidate has %q: %v", words, err)
	}
	return usual, found
}

// mapOf is a program of one nest, whose names end in a suffix.
func mapOf(suffix, op string, size, slot int) string {
	return strings.ReplaceAll(fmt.Sprintf(`%%xs@ = buffer %d dtype=f32 slot=%d
%%ys@ = buffer %[1]d dtype=f32 slot=%[3]d
%%x@ = load %%xs@
%%y@ = %s %%x@ %%x@
%%store@ = store %%ys@ %%y@
%%done@ = after %%ys@ %%store@
`, size, slot, slot+1, op), "@", suffix)
}

func with(target Target, winners ...string) *Target {
	target.Winners = strings.Join(winners, "")
	return &target
}

var searchTarget = Target{VectorBytes: 32, Threads: 2}

func TestEveryCandidateKeepsTheBits(t *testing.T) {
	checked := 0
	for seed := *scheduleSeed; seed < *scheduleSeed+*scheduledPrograms/30; seed++ {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		text := randomNests(r)
		p, left := mustParse(t, text), 30
		target := Target{VectorBytes: 16 << r.IntN(3), Threads: 2, L1Bytes: pick(r, 1, 1<<15), L2Bytes: pick(r, 1, 1<<19), L3Bytes: 1}
		err := p.Search(Auto, target, func(_ Candidate, rivals []Candidate) (speeds []float64, _ error) {
			for _, c := range rivals {
				l, err := p.newLowering(Auto, with(target, c.Winners))
				if err == nil {
					err = checkBits(t, r, p, l)
				}
				if err != nil || l.changes() != c.Changes {
					return nil, fmt.Errorf("%v\nthe candidate:\n%sits winners lead to:\n%s", err, c.Changes, l.changes())
				}
				speeds, left, checked = append(speeds, pick(r, 0, 0, 0, 1.5)), left-1, checked+1
			}
			if left <= 0 {
				return nil, errEnough
			}
			return speeds, nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
	}
	if checked < *scheduledPrograms/4 {
		t.Errorf("only %d candidates", checked)
	}
}

// A long search piles up moves, and so runs the recipes on tiles that they were not written for.
func TestAnyMovesAreRefusedOrKeepTheBits(t *testing.T) {
	varied := 0
	for seed := *scheduleSeed; seed < *scheduleSeed+*scheduledPrograms; seed++ {
		r := rand.New(rand.NewPCG(uint64(seed), 2))
		text := randomNests(r)
		p := mustParse(t, text)
		l, err := p.newLowering(Auto, &Target{VectorBytes: 16 << r.IntN(3), Threads: 2, L1Bytes: pick(r, 1, 1<<15), L2Bytes: 1, L3Bytes: 1})
		if err != nil {
			t.Fatal(err)
		}
		l.propose = func(pass schedule.Pass, site *schedule.Site) schedule.Schedule {
			usual := l.target.Propose(pass, site)
			if site.Parent != nil && site.Parent.Parent != nil { // or they could lead to new nests without end
				return usual
			}
			var moves []*tune.Move
			for range 1 + r.IntN(12) {
				moves = append(moves, pick(r, tune.Moves...))
			}
			steps := l.target.Vary(pass, site, moves)
			if steps.String() != usual.String() && site.Check(steps) == nil {
				varied++
			}
			return steps
		}
		if err := checkBits(t, r, p, l); err != nil {
			t.Fatalf("seed %d: %v\n%s\n%s", seed, err, text, strings.Join(scheduleLines(l.sites[schedule.Tuning], "", true), "\n"))
		}
	}
	if varied < *scheduledPrograms/2 {
		t.Errorf("only %d nests changed", varied)
	}
}

func TestTheSearchClimbsFromTheQuickestRivalAndEnds(t *testing.T) {
	p, seen := mustParse(t, mapOf("", "mul", 1<<16, 0)), map[string]bool{}
	// The quickest kernel has no threads and four lanes, which is two moves from the default.
	speed := func(c Candidate) (speed float64) {
		_, winner, _ := strings.Cut(c.Changes, "winner:")
		if speed = 1; winner != "" && !strings.Contains(winner, "parallelize") {
			speed *= 2
		}
		if regexp.MustCompile(`by 4 into (a\d)[^v]*vectorize`).MatchString(winner) {
			speed *= 3
		}
		return speed
	}
	var last Candidate
	err := p.Search(Auto, searchTarget, func(best Candidate, rivals []Candidate) (speeds []float64, _ error) {
		for _, c := range rivals {
			if seen[c.Winners] {
				t.Errorf("tried twice:\n%s", c.Changes)
			}
			seen[c.Winners], speeds = true, append(speeds, speed(c)/speed(best))
		}
		last = best
		return speeds, nil
	})
	if err != nil || speed(last) != 6 {
		t.Errorf("%v, with the best:\n%s", err, last.Changes)
	}
}

func TestTheHottestNestGetsTheMostCandidates(t *testing.T) {
	p, counts := mustParse(t, mapOf("_cool", "add", 1<<14, 0)+mapOf("_hot", "mul", 1<<18, 2)), map[string]int{}
	_ = p.Search(Auto, searchTarget, func(_ Candidate, rivals []Candidate) ([]float64, error) {
		subject, _, _ := strings.Cut(rivals[0].Move, ":")
		if counts[subject] += len(rivals); counts["%ys_hot"] >= 4 {
			return nil, errEnough
		}
		return nil, nil
	})
	if counts["%ys_hot"] < 4 || counts["%ys_cool"] > 0 {
		t.Errorf("got %v", counts)
	}
}

func TestAValueCanWinTheOtherWay(t *testing.T) {
	p, err := Load(t.Context(), "../bench/workloads/softmax_1024.uir")
	if err != nil {
		t.Fatal(err)
	}
	_, fused := searchUntil(t, p, searchTarget, "%e: fused")
	want := mustRender(t, p.WithChoices(map[string]bool{"e": false}), Auto, &searchTarget)
	if got := mustRender(t, p, Auto, with(searchTarget, fused.Winners)); got.Source != want.Source || !got.Searched || want.Searched {
		t.Errorf("the winner does not fuse %%e:\n%s", fused.Changes)
	}
}

func TestWhichProgramsTakeAWinner(t *testing.T) {
	text, other := mapOf("", "mul", 1<<16, 0), mapOf("_other", "add", 1<<15, 2)
	p, larger := mustParse(t, text), mustParse(t, text+other)
	_, winner := searchUntil(t, p, searchTarget, "narrower vectors")
	largerDefault, joint := searchUntil(t, larger, searchTarget, "all nests: narrower vectors")
	for name, c := range map[string]struct {
		program  *Program
		plan     Plan
		winners  []string
		searched bool
	}{
		"itself":                        {p, Auto, []string{winner.Winners}, true},
		"with other names":              {mustParse(t, "# again\n"+mapOf("2", "mul", 1<<16, 0)), Auto, []string{winner.Winners}, true},
		"one with the same nest":        {larger, Auto, []string{winner.Winners}, true},
		"one that has its own record":   {larger, Auto, []string{largerDefault.Winners, winner.Winners}, false},
		"a winner that needs the other": {p, Auto, []string{joint.Winners}, false},
		"another size":                  {mustParse(t, mapOf("", "mul", 1<<17, 0)), Auto, []string{winner.Winners}, false},
		"another plan":                  {p, Fused, []string{winner.Winners}, false},
		"after nonsense":                {p, Auto, []string{"\x00 {\n\nx []\n", winner.Winners}, true},
		"an illegal schedule":           {p, Auto, []string{strings.Replace(winner.Winners, "vectorize a", "vectorize a9", 1)}, false},
		"an unknown step":               {p, Auto, []string{strings.Replace(winner.Winners, "vectorize", "levitate", 1)}, false},
		"a schedule without end":        {p, Auto, []string{regexp.MustCompile(`"split[^"]*"`).ReplaceAllString(winner.Winners, `"reschedule"`)}, false},
	} {
		got := mustRender(t, c.program, c.plan, with(searchTarget, c.winners...))
		if differs := got.Source != mustRender(t, c.program, c.plan, &searchTarget).Source; differs != c.searched || got.Searched != c.searched {
			t.Errorf("%s: the C differs: %v, Searched: %v, want %v", name, differs, got.Searched, c.searched)
		}
	}

	explained, err := p.Explain(*with(searchTarget, winner.Winners), Auto)
	if _, listed, _ := strings.Cut(explained, "winners of uirjit tune"); err != nil || !strings.Contains(listed, "winner:  split a1 by") {
		t.Errorf("%v\n%s", err, explained)
	}
	if _, again := searchUntil(t, p, *with(searchTarget, winner.Winners), ""); again.Winners != winner.Winners {
		t.Errorf("the first rival is not the earlier winner, but %s", again.Move)
	}
}
