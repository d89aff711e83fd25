package compiler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/written"
)

// Verdict is the outcome of a test of the second edition.
type Verdict struct {
	Outcome Outcome
	Reason  error // nil for a match
}

// The most that week 1 allows a test.
const (
	weekOneBytes = 4096
	weekOneNodes = 99
	weekOneEdges = 299
	weekOneCost  = 999_999
)

// Judge is the second edition's outcome command, for a test of the given week. Week 1 has a narrower language and
// budgets, and any other number means the whole language. The error is the context's, or matches [ErrLaterWeek].
func Judge(ctx context.Context, path string, text []byte, week int) (Verdict, error) {
	reason := judge(ctx, path, text, week == 1)
	if ctx.Err() != nil {
		return Verdict{}, ctx.Err()
	}
	switch {
	case reason == nil:
		return Verdict{Outcome: Match}, nil
	case errors.Is(reason, ErrLaterWeek):
		return Verdict{}, reason
	case errors.As(reason, new(*AssertError)):
		return Verdict{Mismatch, reason}, nil
	case errors.As(reason, new(*overBudget)):
		return Verdict{OverBudget, reason}, nil
	}
	return Verdict{Rejected, reason}, nil
}

type overBudget struct {
	path, what string
	most       int
}

func (e *overBudget) Error() string {
	return fmt.Sprintf("over budget: %s: %s, and week 1 allows at most %d", e.path, e.what, e.most)
}

// judge takes the course's steps in order, and returns the reason why the test is no match.
func judge(ctx context.Context, path string, text []byte, weekOne bool) error {
	text, err := atDefaults(path, text)
	if err != nil {
		return err
	}
	rules := edition.Second
	if weekOne {
		if rules = edition.WeekOne; len(text) > weekOneBytes {
			return &overBudget{path, fmt.Sprintf("the file has %d bytes", len(text)), weekOneBytes}
		}
	}
	if !utf8.Valid(text) || bytes.HasPrefix(text, []byte("\ufeff")) {
		return source{path: path}.invalid(ir.Errorf(ir.Pos{}, "an outcome test is plain UTF-8").
			WithHint("save the file as UTF-8, with no byte order mark"))
	}
	src, err := decodeSource(rules, path, text)
	if err != nil {
		return err
	}
	graph, parsed := written.Read(rules, src.text)
	if parsed && weekOne {
		if nodes, edges := graph.Size(); nodes > weekOneNodes {
			return &overBudget{path, fmt.Sprintf("the program has %d nodes", nodes), weekOneNodes}
		} else if edges > weekOneEdges {
			return &overBudget{path, fmt.Sprintf("the program has %d edges", edges), weekOneEdges}
		}
	}
	p, err := src.parse(ctx, rules)
	if err != nil {
		return err
	}
	assert, broken := graph.Assert()
	if broken == nil {
		broken = freeParam(p.checked.Named(assert))
	}
	if broken != nil {
		return src.withSwallowedLine(p.invalid(broken))
	}
	if weekOne && graph.Cost(assert, weekOneCost+1) > weekOneCost {
		return &overBudget{path, "the assert costs a million or more", weekOneCost}
	}
	return p.CheckAsserts(ctx)
}

func freeParam(assert *ir.Node) *ir.Error {
	for _, n := range ir.PostOrder([]*ir.Node{assert}, func(n *ir.Node) bool { return n.Has(ir.HasParam) }) {
		if n.Op == ir.Param {
			return ir.Errorf(n.Pos, "the test's assert needs param %d, which no call binds", n.Slot)
		}
	}
	return nil
}
