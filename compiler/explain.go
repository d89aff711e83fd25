package compiler

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/uirjit/uirjit/compiler/internal/loops"
	"github.com/uirjit/uirjit/compiler/internal/schedule"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
	"github.com/uirjit/uirjit/compiler/internal/workcount"
)

// explained is one plan's plain program, counted, and the way to its tuned one.
type explained struct {
	plan   Plan
	plain  *lowering
	counts workcount.Counts
	tuned  *lowering
}

// Explain reports, for people, what each plan costs: the loops, temporaries, reads, FLOPs and bytes of its plain C,
// side by side, and then the schedule that each loop nest takes on the target.
func (p *Program) Explain(target Target, plans ...Plan) (string, error) {
	all, err := p.explain(target, plans)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	writeCounts(w, all)
	for _, e := range all {
		e.writeDetails(w)
	}
	err = w.Flush()
	return text.String(), err
}

func (p *Program) explain(target Target, plans []Plan) ([]explained, error) {
	if len(plans) == 0 {
		plans = Plans()
	}
	var all []explained
	for _, plan := range plans {
		plain, err := p.newLowering(plan, nil)
		if err != nil {
			return nil, err
		}
		tuned, err := p.newLowering(plan, &target)
		if err != nil {
			return nil, err
		}
		plain.run(func(pass string) bool { return pass != "outline" }) // work is counted before upcast loops are expanded
		tuned.run(func(pass string) bool { return pass != "tune" })
		all = append(all, explained{plan, plain, workcount.Of(plain.loops), tuned})
	}
	return all, nil
}

func writeCounts(w *tabwriter.Writer, all []explained) {
	cells := func(cell func(explained) string) (text string) {
		for _, e := range all {
			text += "\t" + cell(e)
		}
		return text
	}
	row := func(label string, cell func(explained) string) { fmt.Fprintln(w, label+cells(cell)) }
	row("plain C", func(e explained) string { return e.plan.String() })
	row("loops", func(e explained) string { return fmt.Sprint(e.counts.Loops) })
	row("temporaries", func(e explained) string { return fmt.Sprint(len(e.plain.loops.Memory.Temporaries)) })
	row("temporary bytes", func(e explained) string { return fmt.Sprint(e.plain.tempBytes()) })
	type readBuffer struct{ name, cells string }
	var read []readBuffer
	for i, buffer := range all[0].plain.loops.Buffers {
		reads := func(e explained) workcount.Reads { return e.counts.Reads[e.plain.loops.Buffers[i]] }
		if slices.ContainsFunc(all, func(e explained) bool { return reads(e).Total > 0 }) {
			read = append(read, readBuffer{buffer.Name, cells(func(e explained) string { return formatReads(reads(e), buffer.Len) })})
		}
	}
	for _, alike := range listed(read, func(b readBuffer) string { return b.cells }) {
		fmt.Fprintf(w, "reads of each element of %%%s%s%s\n", alike[0].name, times(len(alike)), alike[0].cells)
	}
	row("FLOPs", func(e explained) string { return fmt.Sprintf("%.0f", e.counts.FLOPs) })
	row("bytes moved", func(e explained) string { return fmt.Sprintf("%.0f", e.counts.BytesMoved) })
	if len(all[0].plain.loops.Body) == 0 {
		fmt.Fprintln(w, "The program leaves nothing in a buffer, so its kernel is empty. Asserts are no part of a kernel.")
	}
	if all[0].counts.Dynamic {
		fmt.Fprintln(w, "A loop whose count is only known at run time is counted once.")
	}
}

func formatReads(reads workcount.Reads, elements int) string {
	switch {
	case !reads.Traced:
		return fmt.Sprintf("%v on average", math.Round(100*reads.Total/float64(elements))/100)
	case reads.Fewest == reads.Most:
		return fmt.Sprint(reads.Most)
	}
	return fmt.Sprintf("%d to %d", reads.Fewest, reads.Most)
}

// listed gives each item a line of its own, unless there are many. Those of one description then share a line.
func listed[T any](items []T, describe func(T) string) [][]T {
	const many = 40
	if len(items) > many {
		return groupBy(items, describe)
	}
	return slices.Collect(slices.Chunk(items, 1))
}

// groupBy gathers the items of equal keys, in the order of the first of each.
func groupBy[T any](items []T, key func(T) string) [][]T {
	var groups [][]T
	numbers := loops.Numbering[string]{}
	for _, item := range items {
		n := numbers.Of(key(item))
		if n > len(groups) {
			groups = append(groups, nil)
		}
		groups[n-1] = append(groups[n-1], item)
	}
	return groups
}

// times follows the name of the first of n things that are alike.
func times(n int) string {
	if n == 1 {
		return ""
	}
	return fmt.Sprintf(" (the first of %d alike)", n)
}

func (e explained) writeDetails(w *tabwriter.Writer) {
	fmt.Fprintf(w, "\n%v: temporaries\n", e.plan)
	temporaries := e.plain.loops.Memory.Temporaries
	describe := func(a *loops.Array) string {
		return fmt.Sprintf("%d x %v, %d bytes\t%s", a.Len, a.DType, a.Bytes(), a.Why)
	}
	for _, alike := range listed(temporaries, describe) {
		fmt.Fprintf(w, "  %%%s%s\t%s\n", alike[0].Name, times(len(alike)), describe(alike[0]))
	}
	if len(temporaries) == 0 {
		fmt.Fprintln(w, "  none")
	}
	writeChoices(w, choicesOf(e.plain.choices), choicesOf(e.tuned.choices))
	section := func(title string, sites []*schedule.Site, all bool) {
		if lines := scheduleLines(sites, "  ", all); len(lines) > 0 {
			fmt.Fprintf(w, "%v: %s\n%s\n", e.plan, title, strings.Join(lines, "\n"))
		}
	}
	section("schedules of plain C", e.plain.sites[schedule.Reordering], false)
	section("partitions of tuned C", e.tuned.sites[schedule.Partitioning], false)
	section("schedules of tuned C", e.tuned.sites[schedule.Tuning], true)
	if changes := e.tuned.changes(); changes != "" {
		fmt.Fprintf(w, "%v: winners of uirjit tune, which tuned C uses in place of the default\n", e.plan)
		for line := range strings.Lines(changes) {
			fmt.Fprint(w, "  ", line)
		}
	}
}

// scheduleLines names each site and gives its steps beneath it, followed by the sites that those steps make. A site
// without steps is left out unless all is set. Sites of one structure and schedule are given once, with their number.
func scheduleLines(sites []*schedule.Site, indent string, all bool) []string {
	var lines []string
	for _, alike := range groupBy(sites, func(site *schedule.Site) string { return fmt.Sprint(site.Key(), site.Steps, site.Refused) }) {
		site, count := alike[0], 0
		for _, other := range alike {
			count += max(other.Calls, 1)
		}
		steps := wrapSteps(site.Steps)
		switch {
		case site.Refused != nil:
			steps = []string{fmt.Sprintf("(no steps, since the proposal was illegal: %v)", site.Refused)}
		case len(steps) == 0 && !all:
			continue
		case len(steps) == 0:
			steps = []string{"(no steps)"}
		}
		lines = append(lines, fmt.Sprintf("%s%%%s%s: %s", indent, site.Name(), times(count), site.Legend()))
		for _, line := range steps {
			lines = append(lines, indent+"  "+line)
		}
		lines = append(lines, scheduleLines(site.Children, indent+"  ", all)...)
	}
	return lines
}

// wrapSteps gives a line to each run of steps of one kind, which shows a schedule's stages at a glance.
func wrapSteps(steps schedule.Schedule) []string {
	var lines []string
	for len(steps) > 0 {
		n := 1
		for n < len(steps) && schedule.Name(steps[n]) == schedule.Name(steps[0]) {
			n++
		}
		lines, steps = append(lines, steps[:n].String()), steps[n:]
	}
	return lines
}

// The passes that come before the table in passes.go, which work on the tensor graph.
const (
	passCheck    = "check"
	passSimplify = "simplify"
)

// Passes names the passes that Dump knows, in the order in which they run.
func Passes() []string {
	names := []string{passCheck, passSimplify}
	for _, pass := range passes {
		names = append(names, pass.name)
	}
	return names
}

// Dump prints the program as it stands after a pass, on the way to tuned C for a target or, if that is nil, to plain
// C. The text is for people, and may change from one release to the next.
func (p *Program) Dump(pass string, plan Plan, target *Target) (string, error) {
	if !slices.Contains(Passes(), pass) {
		return "", fmt.Errorf("unknown pass %q: choose from %s", pass, strings.Join(Passes(), ", "))
	}
	l, err := p.newLowering(plan, target)
	if err != nil {
		return "", err
	}
	switch pass {
	case passCheck:
		return syntax.SpellListing(p.checked.Edition, p.outputs()), nil
	case passSimplify:
		return syntax.SpellListing(p.checked.Edition, l.listing), nil
	}
	l.run(func(done string) bool { return done != pass })
	if l.loops == nil {
		return l.choices.String(), nil
	}
	return l.loops.String(), nil
}
