package schedule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// Site is a nest that takes a schedule, or a loop that the program writes out with range and end.
type Site struct {
	Nest loops.Nest
	Loop *loops.For // set in place of Nest; its counter is axis 1
	// Statements runs from the nest, before its loops were merged, to the end of its block. It is empty for a nest that
	// a step made, unless that is one of a block of fused rows.
	Statements []loops.Stmt

	Parent   *Site   // the site whose steps made this one, or the written loop around it
	Staged   bool    // it fills a temporary for its parent
	Threaded bool    // it lies inside a parallel loop
	Block    *Block  // the block of fused rows around it, if any
	Runs     float64 // about how often it runs in one run of the kernel
	Calls    int     // for an outermost site of a function, the statements that call it

	// The rest is filled in as the site is scheduled.
	Steps    Schedule
	Refused  error // why the proposed steps were dropped, if they were illegal
	Children []*Site

	run      *run
	counters []*affine.Var
}

// SiteAt returns the site of the nest that statements begin with, given how often their program uses each array. It
// answers questions, but takes no schedule.
func SiteAt(b *loops.Builder, uses map[*loops.Array]int, statements []loops.Stmt) *Site {
	return &Site{Nest: merged(b, statements[0].(loops.Nest)), Statements: statements, Runs: 1, run: &run{Builder: b, uses: uses}}
}

// Counters returns the site's counters, in the order of their axis numbers.
func (site *Site) Counters() []*affine.Var {
	if site.Loop != nil {
		return []*affine.Var{site.Loop.Var}
	}
	if site.counters == nil {
		for _, v := range slices.Concat(loops.Counters(site.Nest)...) {
			if !slices.Contains(site.counters, v) {
				site.counters = append(site.counters, v)
			}
		}
	}
	return site.counters
}

// Axis returns the number of one of the site's counters.
func (site *Site) Axis(v *affine.Var) Axis { return Axis(slices.Index(site.Counters(), v) + 1) }

// Values returns the nodes of the nest's expression, in the order of their numbers.
func (site *Site) Values() []*loops.Expr { return loops.Nodes(loops.Values(site.Nest)...) }

// Value returns the number of a node of the nest's expression.
func (site *Site) Value(e *loops.Expr) Value { return Value(slices.Index(site.Values(), e) + 1) }

// Check returns the error that applying a schedule would give. It changes nothing.
func (site *Site) Check(schedule Schedule) error {
	_, err := site.apply(schedule)
	return err
}

// apply takes the steps, and returns the function that completes the work by scheduling the nests that they made.
func (site *Site) apply(schedule Schedule) (finish func() []loops.Stmt, err error) {
	if site.Loop != nil {
		w := &writtenLoop{site: site}
		if err := schedule.each(site.run.Pass, w.apply); err != nil {
			return nil, err
		}
		return w.finish, w.check()
	}
	if len(schedule) == 0 {
		return func() []loops.Stmt { return []loops.Stmt{site.Nest} }, nil
	}
	s := newState(site, schedule)
	return s.finish, schedule.each(site.run.Pass, s.apply)
}

// Name returns the name of the first array that the site writes.
func (site *Site) Name() string {
	if site.Loop == nil {
		return site.Nest.Stores[0].Array.Name
	}
	var names []string
	loops.EachStmt(site.Loop.Body, func(s loops.Stmt) {
		for _, store := range loops.Stores(s) {
			names = append(names, store.Array.Name)
		}
	})
	return append(names, site.Loop.Var.Name)[0]
}

// Legend says what the axes and values in the site's steps stand for.
func (site *Site) Legend() string {
	if site.Loop != nil {
		if count := site.Loop.Count; count.IsConst() {
			return fmt.Sprintf("loop a1=%d", count.Const)
		}
		return "loop a1, counted at run time"
	}
	extents := func(counters []*affine.Var) string {
		var words []string
		for _, v := range counters {
			words = append(words, fmt.Sprintf("%v=%d", site.Axis(v), v.Extent()))
		}
		return strings.Join(words, " ")
	}
	var parts []string
	if len(site.Nest.Vars) > 0 {
		parts = append(parts, "outputs "+extents(site.Nest.Vars))
	}
	for _, store := range site.Nest.Stores[1:] {
		parts = append(parts, "also %"+store.Array.Name)
	}
	for _, fold := range loops.Find(loops.Fold, ValueOf(site.Nest)) {
		order := "in order"
		if OrderFree(fold) {
			order = "in any order"
		}
		parts = append(parts, fmt.Sprintf("%v %v fold %%%s over %s %s", fold.DType, fold.Op, nameOf(fold, site.Nest), extents(fold.Over), order))
	}
	for _, step := range site.Steps {
		if stage, ok := step.(Stage); ok && stage.Value != Output && int(stage.Value) <= len(site.Values()) {
			parts = append(parts, fmt.Sprintf("%v is %%%s", stage.Value, nameOf(site.Values()[stage.Value-1], site.Nest)))
		}
	}
	return strings.Join(slices.Compact(parts), ", ")
}
