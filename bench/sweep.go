package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
	"github.com/uirjit/uirjit/native/verify"
)

// SweepOptions says what [Sweep] times. The zero value is that of `uirjit sweep`.
type SweepOptions struct {
	Edition compiler.Edition
	// Size names the size that varies, and Points its values. By default the template's first size that is not Fixed
	// doubles from where the buffers fit the L1 cache to where they outgrow the last one.
	Size   string
	Points []int
	Fixed  compiler.Sizes
	// Values are those of [compiler.Choice], without the %. Empty means each for which there is a choice.
	Values  []string
	Tuned   bool // C tuned for this CPU, in place of plain C at the baseline's flags
	Threads int  // 0 means GOMAXPROCS
	Seed    uint64
	Inputs  verify.Distribution
	Budget  time.Duration // to aim for, all told; 0 means DefaultSweepBudget
	Samples int           // the most for each way at each size; 0 means DefaultSamples
	// Progress, if not nil, is called before each value at each size, and never while anything is being timed.
	Progress func(value string, size int)
}

// DefaultSweepBudget is enough for a few values at the usual sizes.
const DefaultSweepBudget = 30 * time.Second

// refinements is how many more sizes are timed between the two that a flip lies between.
const refinements = 2

// Sweep times each value fused and materialized, at each size. All other values stay as the auto plan has them at that
// size, so one of the two kernels is that plan's own. Each is verified first, as in [Run].
//
// With an error, or if ctx is cancelled, the report still holds what was finished; it is nil if nothing could be started.
func Sweep(ctx context.Context, workload Workload, options SweepOptions) (*SweepReport, error) {
	s, err := newSweeper(workload, options)
	if err != nil {
		return nil, err
	}
	stops, err := s.plan(ctx)
	if err != nil {
		return nil, err
	}
	for i, stop := range stops {
		// A size gets the time that those before it left, and keeps a share for the search for flips.
		if err = s.measure(ctx, stop, s.report.values(), time.Until(s.deadline)/time.Duration(len(stops)-i+1)); err != nil {
			break
		}
	}
	for range refinements {
		if err == nil {
			err = s.refine(ctx, s.Budget/time.Duration(4*len(stops)))
		}
	}
	for i := range s.report.Values {
		s.report.Values[i].Flips = flipsOf(s.report.Values[i].Points)
	}
	return s.report, err
}

type sweeper struct {
	SweepOptions
	path     string
	template *compiler.Template
	bench    Options
	host     compiler.Target
	deadline time.Time
	report   *SweepReport
}

func newSweeper(workload Workload, options SweepOptions) (*sweeper, error) {
	options.Budget = cmp.Or(options.Budget, DefaultSweepBudget)
	s := &sweeper{SweepOptions: options, path: workload.Path, deadline: time.Now().Add(options.Budget)}
	var err error
	s.bench, err = Options{
		Variants: []Variant{Fused, Materialized}, Plain: !s.Tuned, Threads: s.Threads, Seed: s.Seed, Inputs: s.Inputs,
		Budget: s.Budget, Samples: s.Samples, DefaultSchedules: true,
	}.resolve(1)
	if err != nil {
		return nil, err
	}
	if s.host, err = (native.Options{Threads: s.Threads}).Target(); err != nil {
		return nil, err
	}
	if s.template, err = compiler.ParseTemplate(workload.Path, workload.Source); err != nil {
		return nil, err
	}
	if _, fixed := s.Fixed[s.Size]; fixed || s.Size == "" && len(s.Points) > 0 {
		return nil, fmt.Errorf("the size that varies needs a name, and cannot also be fixed: %q", s.Size)
	}
	for _, name := range s.template.Names() {
		if _, fixed := s.Fixed[name]; !fixed {
			s.Size = cmp.Or(s.Size, name)
		}
	}
	s.report = &SweepReport{
		Version: SweepVersion, Machine: HostMachine(), Date: time.Now().UTC().Truncate(time.Second), Program: workload.Name(),
		Size: s.Size, Fixed: maps.Clone(s.Fixed), Tuned: s.Tuned, Threads: s.host.Threads, VectorBytes: s.host.VectorBytes,
		Seed: s.Seed, Inputs: s.Inputs.String(), CacheBytes: []int{s.host.L1Bytes, s.host.L2Bytes, s.host.L3Bytes},
	}
	return s, nil
}

// A stop is the program at one size, with what the auto plan chooses there.
type stop struct {
	size    int
	program *compiler.Program
	choices []compiler.Choice
}

func (s *sweeper) stopAt(ctx context.Context, size int) (stop, error) {
	sizes := compiler.Sizes{}
	if maps.Copy(sizes, s.Fixed); s.Size != "" {
		sizes[s.Size] = size
	}
	source, err := s.template.Fill(sizes)
	if err != nil {
		return stop{}, err
	}
	program, err := compiler.ParseOptions{Edition: s.Edition}.Parse(ctx, s.path, source)
	if err != nil {
		return stop{}, err
	}
	target := &s.host
	if !s.Tuned {
		target = nil
	}
	choices, err := program.Choices(target)
	return stop{size, program, choices}, err
}

// plan checks the program at every size, and lists the values to be timed in the report.
func (s *sweeper) plan(ctx context.Context) ([]stop, error) {
	points := slices.Compact(slices.Sorted(slices.Values(s.Points)))
	if len(points) == 0 {
		var err error
		if points, err = s.usualPoints(ctx); err != nil {
			return nil, err
		}
	}
	var stops []stop
	var firstErr error
	for _, size := range points {
		next, err := s.stopAt(ctx, size)
		if firstErr = cmp.Or(firstErr, err); err == nil {
			stops = append(stops, next)
		} else if !s.skip(size, err) {
			return nil, err
		}
	}
	if len(stops) == 0 {
		return nil, firstErr
	}
	return stops, s.chooseValues(stops)
}

// skip notes a size at which the program is invalid or past a limit, and reports whether the error says that.
func (s *sweeper) skip(size int, err error) bool {
	invalid, ok := errors.AsType[*compiler.InvalidError](err)
	if ok {
		s.report.Skipped = append(s.report.Skipped, SkippedSize{size, invalid.Problems[0].Cause})
	}
	return ok
}

func (s *sweeper) chooseValues(stops []stop) error {
	var open []SweptValue
	var names, usual []string
	for _, stop := range stops {
		for _, c := range stop.choices {
			// The ops inside a statement mean little to its author, unless one has a temporary.
			if !strings.Contains(c.Value, ".") || c.Materialized {
				usual = append(usual, c.Value)
			}
			if !slices.Contains(names, "%"+c.Value) {
				open, names = append(open, SweptValue{Value: c.Value, Line: c.Line, Points: []Point{}}), append(names, "%"+c.Value)
			}
		}
	}
	const mostNamed = 12
	const others = "Scalars, views, stages, results, the terms of a matrix product, and reduces that are used again go the same way in every plan"
	if len(open) == 0 {
		return fmt.Errorf("%s has no value that could be either fused or materialized. %s", s.path, others)
	}
	for _, value := range s.Values {
		if !slices.Contains(names, "%"+value) {
			if len(names) > mostNamed {
				names = append(names[:mostNamed], "and more that `uirjit explain` lists")
			}
			return fmt.Errorf("%s has no choice for %%%s, only for %s. %s", s.path, value, strings.Join(names, ", "), others)
		}
	}
	slices.SortStableFunc(open, func(a, b SweptValue) int { return cmp.Compare(a.Line, b.Line) })
	wanted := s.Values
	if len(wanted) == 0 {
		wanted = usual
	}
	s.report.Values = slices.DeleteFunc(open, func(v SweptValue) bool { return len(wanted) > 0 && !slices.Contains(wanted, v.Value) })
	return nil
}

// measure times the values at one size, which share the inputs and the expected outputs.
func (s *sweeper) measure(ctx context.Context, at stop, values []*SweptValue, budget time.Duration) error {
	j := job{Options: s.bench, name: s.report.Program, program: at.program}
	deadline := time.Now().Add(budget)
	var t *trial
	for i, value := range values {
		choice := slices.IndexFunc(at.choices, func(c compiler.Choice) bool { return c.Value == value.Value })
		if choice < 0 {
			continue
		}
		if s.Progress != nil {
			s.Progress(value.Value, at.size)
		}
		if t == nil {
			var err error
			if t, err = j.newTrial(ctx); s.skip(at.size, err) {
				return nil
			} else if err != nil {
				return err
			}
			defer t.buffers.Close()
		}
		point, err := j.measurePoint(ctx, t, at, at.choices[choice], time.Until(deadline)/time.Duration(len(values)-i))
		if err == nil {
			value.add(point)
		} else if !s.skip(at.size, err) {
			return err
		}
	}
	return nil
}

// alignLoops starts each loop on a cache line. At the baseline's flags a short loop may happen to straddle two, and on
// some CPUs it then takes nearly twice as long.
const alignLoops = "-falign-loops=64"

// measurePoint times the program with a value fused and with it materialized. A winner in plain C must win again with
// its loops aligned, or it owes its lead to luck that would not carry over to another compiler's C.
func (j job) measurePoint(ctx context.Context, t *trial, at stop, choice compiler.Choice, budget time.Duration) (Point, error) {
	j.reserve = budget / 2
	point, err := j.measureBothWays(ctx, t, at, choice, func(ctx context.Context, way Variant) (*native.Kernel, error) {
		// Were the others free, the planner might answer a fused value by materializing its operand.
		materialized := map[string]bool{}
		for _, c := range at.choices {
			materialized[c.Value] = c.Materialized
		}
		materialized[choice.Value] = way == Materialized
		return native.Compile(ctx, j.program.WithChoices(materialized), j.compileOptions(Auto))
	})
	if err != nil || point.Winner == "" || !j.Plain {
		return point, err
	}
	sources := map[Variant]string{Fused: point.Fused.CSource, Materialized: point.Materialized.CSource}
	aligned, err := j.measureBothWays(ctx, t, at, choice, func(ctx context.Context, way Variant) (*native.Kernel, error) {
		return native.CompileC(ctx, j.program, sources[way], alignLoops)
	})
	point.confirm(aligned)
	return point, err
}

func (j job) measureBothWays(ctx context.Context, t *trial, at stop, choice compiler.Choice, build builder) (Point, error) {
	kernels, err := j.compileEach(ctx, build)
	defer closeAll(kernels)
	if err != nil {
		return Point{}, err
	}
	results, err := j.measure(ctx, t, kernels)
	if err != nil {
		return Point{}, err
	}
	return newPoint(at, choice, results[0], results[1]), nil
}

// refine times one more size inside each flip's interval.
func (s *sweeper) refine(ctx context.Context, budget time.Duration) error {
	wanted := map[int][]*SweptValue{}
	for _, value := range s.report.values() {
		for _, flip := range flipsOf(value.Points) {
			if size, ok := flip.next(value.Points); ok {
				wanted[size] = append(wanted[size], value)
			}
		}
	}
	for _, size := range slices.Sorted(maps.Keys(wanted)) {
		at, err := s.stopAt(ctx, size)
		if errors.As(err, new(*compiler.InvalidError)) {
			continue // nobody asked for this size
		} else if err != nil {
			return err
		}
		if err := s.measure(ctx, at, wanted[size], budget); err != nil {
			return err
		}
	}
	return nil
}
