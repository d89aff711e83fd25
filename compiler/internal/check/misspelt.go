package check

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// These explain a statement that fits none of its edition's forms.

func (c *checker) unknownOp(st *syntax.Statement) *ir.Error {
	op, forms := syntax.Abridge(st.Op.Text), c.Edition.Forms
	if _, known := forms[strings.ToLower(op)]; known {
		return ir.Errorf(st.Op.Pos, "the op %s has uppercase letters", op).WithHint("ops are lowercase: write %s", strings.ToLower(op))
	}
	if _, _, err := st.Op.Literal(edition.Second); err == nil {
		return ir.Errorf(st.Op.Pos, "expected an op, found a literal").WithHint("%s write const %s", syntax.InSecondEdition("a bare literal"), op)
	}
	err := ir.Errorf(st.Op.Pos, "unknown op %s", op)
	if _, later := edition.Second.Forms[op]; later {
		return err.WithHint("the %s has only %s", c.Edition.Name, strings.Join(slices.Sorted(maps.Keys(forms)), ", "))
	}
	if _, earlier := edition.First.Forms[op]; earlier {
		return err.WithHint("%s write the literal alone, as in %%%s = 5", syntax.InFirstEdition(op), syntax.Abridge(st.Name.Text))
	}
	return suggest(err, op, "", maps.Keys(forms))
}

func (r *reader) unknownKey(key syntax.Token) *ir.Error {
	err := ir.Errorf(key.Pos, "%s has no attribute %s", r.Word, syntax.Abridge(key.Text))
	if _, later := edition.Second.Forms[r.Word].Key(key.Text); later {
		return err.WithHint("%s write param 0 dtype=f32 for an argument, or buffer 4 dtype=f32 slot=0 for memory", syntax.InSecondEdition(key.Text+"="))
	}
	if _, earlier := edition.First.Forms[r.Word].Key(key.Text); earlier {
		return err.WithHint("%s that list is an operand, in brackets", syntax.InFirstEdition(key.Text+"="))
	}
	keys := make([]string, len(r.Keys))
	for i, field := range r.Keys {
		keys[i] = field.String()
	}
	if len(keys) > 0 {
		err.WithHint("it takes %s=", strings.Join(keys, "=, "))
	}
	return suggest(err, key.Text, "", slices.Values(keys))
}

func (r *reader) wrongCount(atoms []syntax.Atom, least, most int) *ir.Error {
	for _, atom := range atoms {
		if strings.Contains(atom.Text, ",") || strings.LastIndex(atom.Text, "%") > 0 {
			r.operand(atom) // operands that have run together explain the count
		}
	}
	wanted := fmt.Sprintf("%d operands", least)
	if least < most {
		wanted = fmt.Sprintf("%d or %d operands", least, most)
	} else if least == 1 {
		wanted = "1 operand"
	}
	if r.Variadic {
		wanted = "at least " + wanted
	}
	err := ir.Errorf(r.Pos, "%s takes %s, not %d", r.Word, wanted, len(atoms))
	if r.Edition.FreeForm && len(r.Placed) > 0 {
		err.WithHint("write %s", syntax.Example(r.Edition, r.Word, "[...]"))
	}
	return err
}

// suggest adds a hint that names the candidate closest to a misspelt word, if one is close.
func suggest(err *ir.Error, word, sigil string, candidates iter.Seq[string]) *ir.Error {
	if word != syntax.Abridge(word) {
		return err
	}
	best, bestDistance := "", min(len(word)/2, 2)+1
	for candidate := range candidates {
		if len(candidate) > len(word)+2 {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate))
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	if best != "" {
		err.WithHint("did you mean %s%s?", sigil, best)
	}
	return err
}
