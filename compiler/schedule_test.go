package compiler

import (
	"cmp"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler/internal/cgen"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
)

var (
	scheduledPrograms = flag.Int("scheduled-programs", 150, "how many random programs take random schedules")
	scheduleSeed      = flag.Int("schedule-seed", 0, "the seed of the first of them")
)

// stepWriter makes random steps for one site. Their axes and sizes are near enough to the site's that many are legal.
type stepWriter struct {
	*rand.Rand
	site         *schedule.Site
	axes, values int // the numbers in use
	steps        schedule.Schedule
}

func (w *stepWriter) axis() schedule.Axis {
	// The newest axis is the likeliest to be small enough to unroll or vectorize.
	return schedule.Axis(pick(w.Rand, w.axes, 1+w.IntN(w.axes), 1+w.IntN(w.axes)))
}

func (w *stepWriter) someAxes() []schedule.Axis {
	var axes []schedule.Axis
	for _, i := range w.Perm(w.axes)[:pick(w.Rand, w.axes, 1+w.IntN(w.axes))] {
		axes = append(axes, schedule.Axis(i+1))
	}
	return axes
}

// step makes a step of one kind. Kinds are numbered in the order in which they make sense.
func (w *stepWriter) step(kind int) schedule.Step {
	r, newAxis, place := w.Rand, schedule.Axis(w.axes+1), pick(w.Rand, 0, w.axis())
	if w.site.Loop != nil && kind > 3 && kind < stepKinds-1 && r.IntN(2) == 0 {
		return schedule.Carry{Axis: w.axis()} // a written loop refuses the other kinds
	}
	switch kind {
	case 0:
		with := pick(r, []int{1}, []int{1}, []int{2}, []int{1, 2}, []int{1, 3}, []int{1, 2, 3}, []int{1, 2, 3, 4, 5})
		strips := schedule.Strips{Size: 1 + r.IntN(pick(r, 4, 40)), Planes: pick(r, 0, 0, 2, 3, 4), Axis: newAxis, With: with}
		fuse := schedule.Fuse{Axis: pick(r, 1, 1, w.axis()), With: with}
		return pick[schedule.Step](r, fuse, fuse, fuse, schedule.Join{With: with}, strips)
	case 1, 2, 3:
		return schedule.Split{Axis: pick(r, 1, w.axis()), Size: pick(r, 1, 2, 3, 4, 4, 4, 8, 8, 16), Inner: newAxis, Tail: schedule.Tail(r.IntN(3))}
	case 4:
		first := w.axis()
		merge := schedule.Merge{Axes: pick(r, []schedule.Axis{first, first + 1}, []schedule.Axis{1, 2, 3}, w.someAxes())}
		return pick[schedule.Step](r, schedule.Reorder{Axes: w.someAxes()}, merge)
	case 5:
		return schedule.Shrink{Nest: pick(r, 0, 0, 1, 2), Pitch: pick(r, 0, 0, 1+r.IntN(40))}
	case 6:
		return schedule.SplitFold{Axis: w.axis(), Partial: schedule.Value(pick(r, 0, w.values+1))}
	case 7:
		return pick(r, schedule.Spill{Axis: w.axis(), Inside: place}, schedule.Spill{Axis: w.axis(), Every: 1 + r.IntN(5), Inner: newAxis, Inside: place})
	case 8:
		return schedule.ExactSum{Axis: w.axis(), Size: 1 + r.IntN(12), Lanes: pick(r, 4, 4, 8), Ahead: r.IntN(2) == 0, Relay: pick(r, 0, 0, 2, 5)}
	case 9:
		return schedule.Cut{Axis: w.axis(), At: []int{1 + r.IntN(4), 3 + r.IntN(9)}[:1+r.IntN(2)]}
	case 10, 11:
		value := schedule.Value(pick(r, 0, w.values, 1+r.IntN(w.values), 1+r.IntN(w.values)))
		return schedule.Stage{Value: value, Inside: place, Ahead: r.IntN(4) == 0, Layout: w.someAxes(), Pitch: pick(r, 0, 0, 1+r.IntN(40))}
	case 12, 14:
		return schedule.Unroll{Axis: w.axis(), By: pick(r, 0, 0, 2, 3, 4)}
	case 13, 15:
		return schedule.Vectorize{Axis: w.axis()}
	case 16:
		return schedule.Stream{}
	case 17:
		return pick[schedule.Step](r, schedule.Reschedule{Inside: place}, schedule.Reschedule{}, schedule.Interleave{})
	case 18:
		return schedule.Prefetch{}
	}
	return schedule.Parallelize{Axes: pick(r, []schedule.Axis{1}, []schedule.Axis{w.axis()}, []schedule.Axis{1, 2}, w.someAxes()), Chunk: r.IntN(4)}
}

const stepKinds = 20

func (w *stepWriter) add(step schedule.Step) {
	w.steps = append(w.steps, step)
	switch step := step.(type) {
	case schedule.Split, schedule.Strips:
		w.axes++
	case schedule.Spill:
		w.axes = max(w.axes, int(step.Inner))
	case schedule.SplitFold:
		w.values = max(w.values, int(step.Partial))
	}
}

// blind returns a few steps of any kinds.
func (w *stepWriter) blind() schedule.Schedule {
	for range 1 + w.IntN(3) {
		w.add(w.step(w.IntN(stepKinds)))
	}
	return w.steps
}

// guided tries many steps, and keeps those that the site accepts. That reaches far deeper than blind lists do.
func (w *stepWriter) guided() {
	if carry := (schedule.Carry{Axis: 1}); w.site.Loop != nil && w.IntN(2) == 0 && w.site.Check(schedule.Schedule{carry}) == nil {
		w.add(carry) // few loops allow it
	}
	kinds := w.Perm(stepKinds)[:4+w.IntN(stepKinds-4)]
	switch w.IntN(8) {
	case 0, 1: // in any order
	case 2, 3:
		kinds = []int{0, 1, 5, 5, 17, 18, 19} // fusion, which any other first step would rule out
	case 4:
		kinds = append([]int{pick(w.Rand, 7, 8)}, slices.Sorted(slices.Values(kinds))...) // likewise for a fold's steps
	default:
		slices.Sort(kinds)
	}
	for _, kind := range kinds {
		for range 4 {
			tried := schedule.Schedule{w.step(kind)}
			if split, ok := tried[0].(schedule.Split); ok && w.site.Loop != nil {
				tried = append(tried, schedule.Vectorize{Axis: split.Inner})
			}
			if w.site.Check(slices.Concat(w.steps, tried)) == nil {
				for _, step := range tried {
					w.add(step)
				}
				break
			}
		}
	}
}

// tally counts what the random schedules came to.
type tally struct {
	blind, blindLegal, guided int
	steps                     map[string]int // in legal lists, by name
}

// proposer returns one that gives most sites a random schedule, and the others the tuner's.
func (c *tally) proposer(t *testing.T, r *rand.Rand, l *lowering) func(schedule.Pass, *schedule.Site) schedule.Schedule {
	left := 12 // a nest that is rescheduled at random need never end
	return func(pass schedule.Pass, site *schedule.Site) (steps schedule.Schedule) {
		w := &stepWriter{Rand: r, site: site, axes: max(len(site.Counters()), 1), values: max(len(site.Values()), 1)}
		if left--; left < 0 || r.IntN(8) == 0 || pass == schedule.Partitioning && r.IntN(3) > 0 {
			steps = l.target.Propose(pass, site)
			if err := site.Check(steps); err != nil {
				t.Errorf("the tuner's own schedule for %s is illegal: %v", site.Legend(), err)
			}
			return steps
		}
		if r.IntN(4) > 0 {
			c.guided++
			w.guided()
		} else if c.blind++; site.Check(w.blind()) == nil {
			c.blindLegal++
		}
		if steps = w.steps; site.Check(steps) == nil {
			for _, step := range steps {
				c.steps[schedule.Name(step)]++
			}
		}
		if parsed, err := schedule.Parse(steps.String()); err != nil || !reflect.DeepEqual(parsed, steps) {
			t.Errorf("%q parses as %q, %v", steps, parsed, err)
		}
		return steps
	}
}

// randomBuffers gives floats of many sizes, so that a sum in another order comes out different.
func randomBuffers(r *rand.Rand, p *Program) []Data {
	var buffers []Data
	for _, buffer := range p.Buffers() {
		data := NewData(buffer.DType, buffer.Len)
		for i := range buffer.Len {
			word := r.Uint32()
			if buffer.DType == F32 {
				word = math.Float32bits(float32(math.Ldexp(r.NormFloat64(), r.IntN(6)-3)))
			}
			binary.LittleEndian.PutUint32(data.Bytes[4*i:], word)
		}
		buffers = append(buffers, data)
	}
	return buffers
}

func wordsOf(buffers []Data) [][]uint32 {
	all := make([][]uint32, len(buffers))
	for i, data := range buffers {
		for word := range slices.Chunk(data.Bytes, 4) {
			all[i] = append(all[i], binary.LittleEndian.Uint32(word))
		}
	}
	return all
}

// checkBits lowers a program, and compares its loops with the interpreter on random inputs.
func checkBits(t *testing.T, r *rand.Rand, p *Program, l *lowering) error {
	t.Helper()
	l.checked = true
	if err := l.run(func(pass string) bool { return pass != "place" }); err != nil {
		return err
	}
	buffers := randomBuffers(r, p)
	got := wordsOf(buffers)
	if err := p.Interpret(t.Context(), buffers, InterpretOptions{}); err != nil {
		return err
	}
	if err := evaluate(l.loops, got); err != nil {
		return err
	}
	isNaN := func(word uint32) bool { return word<<1 > 0xff000000 }
	for i, want := range wordsOf(buffers) {
		if !slices.EqualFunc(got[i], want, func(a, b uint32) bool { return a == b || buffers[i].DType == F32 && isNaN(a) && isNaN(b) }) {
			return fmt.Errorf("slot %d differs from the interpreter's", i)
		}
	}
	return nil
}

// An illegal list leaves its site as it is, and the other sites go on, so every program reaches the comparison.
func TestRandomSchedulesAreRefusedOrKeepTheBits(t *testing.T) {
	counts := tally{steps: map[string]int{}}
	for seed := *scheduleSeed; seed < *scheduleSeed+*scheduledPrograms && !t.Failed(); seed++ {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		text := randomNests(r)
		p := mustParse(t, text)
		for range 4 {
			// With a tiny first cache each nest becomes a function, which leaves a random step no others to fuse with.
			target := &Target{VectorBytes: 16 << r.IntN(3), Threads: 2, L1Bytes: pick(r, 1, 1<<15, 1<<15), L2Bytes: 1, L3Bytes: 1}
			plan := pick(r, Plans()...)
			if r.IntN(8) == 0 {
				target, plan = nil, Auto
			}
			l, err := p.newLowering(plan, target)
			if err != nil {
				t.Fatal(err)
			}
			l.propose = counts.proposer(t, r, l)
			if err := checkBits(t, r, p, l); err != nil || t.Failed() {
				sites := slices.Concat(l.sites[schedule.Reordering], l.sites[schedule.Partitioning], l.sites[schedule.Tuning])
				t.Fatalf("seed %d, %v: %v\n%s\n%s", seed, plan, err, text, strings.Join(scheduleLines(sites, "", true), "\n"))
			}
		}
	}
	t.Logf("%d of %d blind lists were legal, beside %d guided ones; their steps: %v", counts.blindLegal, counts.blind, counts.guided, counts.steps)
	if len(counts.steps) != len(schedule.Names()) || counts.blindLegal == 0 || counts.blindLegal == counts.blind {
		t.Errorf("the lists do not cover all of %v, legal and not", schedule.Names())
	}
}

// Random steps seldom reach far, so here each nest takes in as many later ones as it may, whatever that costs.
func TestLongestStripsAndJoinsKeepTheBits(t *testing.T) {
	longest := map[string]int{}
	for seed := *scheduleSeed; seed < *scheduleSeed+*scheduledPrograms; seed++ {
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		text := randomNests(r)
		p := mustParse(t, text)
		l, err := p.newLowering(pick(r, Auto, Auto, Materialized), &Target{VectorBytes: 16, Threads: 2})
		if err != nil {
			t.Fatal(err)
		}
		l.propose = func(pass schedule.Pass, site *schedule.Site) schedule.Schedule {
			best := l.target.Propose(pass, site)
			strips := schedule.Strips{Size: 1 + r.IntN(pick(r, 3, 30)), Planes: pick(r, 0, 0, 0, 2, 3), Axis: 99}
			for place, joins := 1, r.IntN(4) == 0; place < len(site.Statements); place++ {
				more := strips
				more.With = append(slices.Clip(strips.With), place)
				tried := schedule.Schedule{more, schedule.Prefetch{}, schedule.Parallelize{Axes: []schedule.Axis{more.Axis}}}
				if joins {
					tried = schedule.Schedule{schedule.Join{With: more.With}}
				}
				if name := schedule.Name(tried[0]); site.Check(tried) == nil {
					best, strips, longest[name] = tried, more, max(longest[name], len(more.With))
				}
			}
			return best
		}
		if err := checkBits(t, r, p, l); err != nil {
			t.Fatalf("seed %d: %v\n%s\n%s", seed, err, text, strings.Join(scheduleLines(l.sites[schedule.Tuning], "", true), "\n"))
		}
	}
	if longest["strips"] < 5 || longest["join"] < 2 {
		t.Errorf("the longest took in only %v", longest)
	}
}

// Two products of equal shapes, which read other arrays at other offsets.
const twoProducts = `
%as = buffer 200 dtype=f32 slot=0
%bs = buffer 200 dtype=f32 slot=1
%cs = buffer 54 dtype=f32 slot=2
%ds = buffer 54 dtype=f32 slot=3
%a_at = shrink %as 0 shape=[30]
%b_at = shrink %bs 0 shape=[45]
%c_at = shrink %bs 70 shape=[30]
%d_at = shrink %as 99 shape=[45]
%a_flat = load %a_at
%b_flat = load %b_at
%c_flat = load %c_at
%d_flat = load %d_at
%a = reshape %a_flat shape=[6 5]
%b = reshape %b_flat shape=[5 9]
%c = reshape %c_flat shape=[6 5]
%d = reshape %d_flat shape=[5 9]
%ab = matmul %a %b
%cd = matmul %c %d
%ab_flat = reshape %ab shape=[54]
%cd_flat = reshape %cd shape=[54]
%put_ab = store %cs %ab_flat
%put_cd = store %ds %cd_flat
%ab_done = after %cs %put_ab
%cd_done = after %ds %put_cd
`

func TestAGivenScheduleReplacesTheProposal(t *testing.T) {
	p := mustParse(t, twoProducts)
	lowered := func(given map[schedule.Key]schedule.Schedule) ([]*schedule.Site, error) {
		l, err := p.newLowering(Fused, &Target{Threads: 2})
		if err != nil {
			t.Fatal(err)
		}
		l.given = given
		err = checkBits(t, rand.New(rand.NewPCG(1, 0)), p, l)
		return l.sites[schedule.Tuning], err
	}
	sites, err := lowered(nil)
	if err != nil || len(sites) != 2 || sites[0].Key() != sites[1].Key() {
		t.Fatalf("want two sites with one key, not %v, %v", scheduleLines(sites, "", true), err)
	}
	key := sites[0].Key()
	for text, refusal := range map[string]string{
		"split a2 by 4 into a4 overlap; reorder a2 a1; stage v3 inside a2 layout a3 a4; vectorize a4; parallelize a2 by 1": "",
		"split a3 by 4 into a4 peel; vectorize a4": `the schedule of %cs: step 2, "vectorize a4": the f32 add fold must take its terms in order`,
		"reschedule": "the schedule of %cs leads to new nests without end",
	} {
		steps, err := schedule.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		sites, err := lowered(map[schedule.Key]schedule.Schedule{key: steps})
		if refusal != "" {
			if err == nil || err.Error() != refusal {
				t.Errorf("%s: got %v, want %s", text, err, refusal)
			}
		} else if err != nil || sites[0].Steps.String() != text || sites[1].Steps.String() != text {
			t.Errorf("%s: got %v, %v", text, scheduleLines(sites, "", true), err)
		}
	}
}

// What explain prints is the real schedule: handed back, with nothing else proposed, it gives the same code.
func TestPrintedSchedulesGiveTheSameCode(t *testing.T) {
	target := &Target{VectorBytes: 32, Threads: 2}
	for name, p := range samplePrograms(t) {
		var printed []string
		lowered := func(propose func(l *lowering, pass schedule.Pass, site *schedule.Site) string) string {
			l, err := p.newLowering(Auto, target)
			if err != nil {
				t.Fatal(err)
			}
			l.propose = func(pass schedule.Pass, site *schedule.Site) schedule.Schedule {
				steps, err := schedule.Parse(propose(l, pass, site))
				if err = cmp.Or(err, site.Check(steps)); err != nil {
					t.Errorf("%s: %v", name, err)
				}
				return steps
			}
			if err := l.run(nil); err != nil {
				t.Fatal(err)
			}
			code, _ := cgen.Tuned(l.loops, target.Threads)
			return code
		}
		first := lowered(func(l *lowering, pass schedule.Pass, site *schedule.Site) string {
			printed = append(printed, strings.Join(wrapSteps(l.target.Propose(pass, site)), "\n"))
			return printed[len(printed)-1]
		})
		second := lowered(func(*lowering, schedule.Pass, *schedule.Site) (text string) {
			text, printed = printed[0], printed[1:]
			return text
		})
		if first != second || first != mustRender(t, p, Auto, target).Source {
			t.Errorf("%s: the code differs", name)
		}
	}
}
