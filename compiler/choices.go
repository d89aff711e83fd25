package compiler

import (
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
