package compiler

import (
	"fmt"
	"io"
	"maps"

	"github.com/uirjit/uirjit/compiler/internal/plan"
)

// A Choice is a value that [Auto] is free either to fuse or to materialize.
type Choice struct {
	// Value is its name, without the %. A statement may expand to several ops: "e.1" is the op before "e".
	Value        string
	Line         int
	Elements     int
	Materialized bool
	// The estimated costs of each way, for one element, in units of an add. Both are 0 where a rule decides.
	FusedCost, MaterializedCost float64
}

// Choices lists what [Auto] chooses, in the program's order, for tuned C on a target or, if that is nil, for plain C.
func (p *Program) Choices(target *Target) ([]Choice, error) {
	l, err := p.newLowering(Auto, target)
	if err != nil {
		return nil, err
	}
	err = l.run(func(pass string) bool { return pass != "plan" })
	return choicesOf(l.choices), err
}

func choicesOf(planned *plan.Choices) []Choice {
	var choices []Choice
	for _, o := range planned.Options {
		choices = append(choices, Choice{o.Label, int(o.Node.Pos.Line), o.Node.Shape.Size(), planned.Kept[o.Node] != plan.Inlined, o.Fused, o.Stored})
	}
	return choices
}

// WithChoices returns the same program, of which [Auto] materializes the values that map to true and fuses those that
// map to false. A value that is no [Choice] is left to the planner, and the other plans are as they were.
func (p *Program) WithChoices(materialized map[string]bool) *Program {
	pinned := *p
	pinned.pins = maps.Clone(materialized)
	return &pinned
}

// writeChoices gives a row to each value for which there is a choice, with the estimates for plain C and for tuned.
func writeChoices(w io.Writer, plain, tuned []Choice) {
	type row struct {
		value, line string
		cells       [2]string
	}
	var rows []*row
	byValue := map[string]*row{}
	for i, choices := range [][]Choice{plain, tuned} {
		for _, c := range choices {
			if byValue[c.Value] == nil {
				byValue[c.Value] = &row{c.Value, fmt.Sprint("line ", c.Line), [2]string{noChoice, noChoice}}
				rows = append(rows, byValue[c.Value])
			}
			byValue[c.Value].cells[i] = c.cells()
		}
	}
	if len(rows) == 0 {
		return
	}
	fmt.Fprintln(w, "auto: choices, and the estimated cost of an element each way, in adds")
	fmt.Fprintln(w, "  \t\tfused\tmaterialized\tplain C takes\tfused\tmaterialized\ttuned C takes")
	for _, alike := range listed(rows, func(r *row) string { return r.cells[0] + r.cells[1] }) {
		r := alike[0]
		fmt.Fprintf(w, "  %%%s%s\t%s\t%s\t%s\n", r.value, times(len(alike)), r.line, r.cells[0], r.cells[1])
	}
}

const noChoice = "-\t-\t-"

func (c Choice) cells() string {
	way := Fused
	if c.Materialized {
		way = Materialized
	}
	if c.FusedCost == 0 {
		return fmt.Sprintf("-\t-\t%v, by rule", way)
	}
	return fmt.Sprintf("%.1f\t%.1f\t%v", c.FusedCost, c.MaterializedCost, way)
}
