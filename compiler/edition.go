package compiler

import (
	"context"
	"errors"
	"fmt"

	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/convert"
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// Edition is an edition of the course. They spell some statements differently, and give a few another meaning.
type Edition uint8

// The editions. The zero Edition is none of them, and leaves the choice to the file.
const (
	FirstEdition  Edition = 1
	SecondEdition Edition = 2
)

var editions = map[Edition]*edition.Edition{FirstEdition: edition.First, SecondEdition: edition.Second}

// String gives "first edition" or "second edition".
func (e Edition) String() string {
	if rules := editions[e]; rules != nil {
		return rules.Name
	}
	return fmt.Sprintf("Edition(%d)", uint8(e))
}

// EditionOf returns the edition that a file's spelling belongs to, or 0 if both spell it alike. A test of an invalid
// program may wear the wrong spelling on purpose, so for a suite go by all of its files.
func EditionOf(text []byte) Edition {
	decoded, _ := DecodeText(filledIfValid(text)) // Parse reports a file that is not text
	return numberOf(syntax.Marked(string(decoded)))
}

func numberOf(rules *edition.Edition) Edition {
	for e := range editions {
		if editions[e] == rules {
			return e
		}
	}
	return 0
}

// ErrLaterWeek matches the [*InvalidError] for a file of the course's weeks 8 to 10, which may well be valid.
var ErrLaterWeek = errors.New("weeks 8 to 10 of the course are not supported yet")

// Edition returns the edition that the program was read as.
func (p *Program) Edition() Edition { return numberOf(p.checked.Edition) }

// Warnings lists the ways in which the program may not have been read as its author meant. Each has the form
// "FILE:LINE:COL: cause", and a hint on a further line.
func (p *Program) Warnings(ctx context.Context) []string {
	var doubt *ir.Error
	if p.checked.Edition.FreeForm {
		doubt = syntax.SwallowedLine(p.text)
	} else if p.unmarked && convert.MayDiffer(p.checked) {
		doubt = p.otherMeaning(ctx)
	}
	if doubt == nil {
		return nil
	}
	return []string{fmt.Sprintf("%s:%d:%d: %s\n  hint: %s", p.path, doubt.Pos.Line, doubt.Pos.Col, doubt.Cause, doubt.Hint)}
}

const unmarkedHint = "nothing in the file shows its edition, so it was read as the first; --edition 1 or --edition 2 settles that"

// otherMeaning finds the first statement that the second edition would accept, and read differently.
func (p *Program) otherMeaning(ctx context.Context) *ir.Error {
	second, err := check.Check(ctx, edition.Second, p.text)
	if err != nil {
		return nil
	}
	differences, _ := convert.Differences(ctx, p.checked, second) // whatever needs the calls inlined reports the limit
	if len(differences) == 0 {
		return nil
	}
	return differences[0].WithHint(unmarkedHint)
}
