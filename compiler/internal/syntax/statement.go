// Package syntax turns the text of a program into statements with positions, and nodes back into text. It has a parser
// for each edition's grammar. It knows how names, literals and lists are spelt, and nothing of what the ops mean.
package syntax

import (
	"iter"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Token is a word of a statement.
type Token struct {
	Text string
	Pos  ir.Pos
}

// Atom is a reference, a literal, any other word, or a list in brackets, whose token is its opening bracket.
type Atom struct {
	Token
	IsList bool
	Items  []Atom
}

// Attribute is key=value.
type Attribute struct {
	Key   Token
	Value Atom
}

// Statement is %name = op operands attributes. One that is a bare atom has an op with no text, and one operand.
type Statement struct {
	Name       Token // without the %
	Op         Token
	Operands   []Atom
	Attributes []Attribute
}

// Statements yields the statements of decoded text in order. One that is not well formed comes with an error, and with
// as much of it as was read.
func Statements(e *edition.Edition, text string) iter.Seq2[*Statement, *ir.Error] {
	if e.FreeForm {
		return freeStatements(text)
	}
	return lineStatements(text)
}

// Whole spells all of the atom.
func (a Atom) Whole() string {
	if !a.IsList {
		return a.Text
	}
	items := make([]string, len(a.Items))
	for i, item := range a.Items {
		items[i] = item.Whole()
	}
	return "[" + strings.Join(items, " ") + "]"
}

// String spells the atom for a message, with the middle of a long or nested list left out.
func (a Atom) String() string {
	const mostItems = 6
	if !a.IsList {
		return Abridge(a.Text)
	}
	var items []string
	for _, item := range a.Items[:min(len(a.Items), mostItems)] {
		if item.IsList {
			item.Text = "[...]"
		}
		items = append(items, Abridge(item.Text))
	}
	if len(a.Items) > mostItems {
		items = append(items, "...")
	}
	return "[" + strings.Join(items, " ") + "]"
}

// Abridge shortens a word for a message.
func Abridge(word string) string {
	const longest = 60
	if len(word) > longest {
		return word[:longest] + "..."
	}
	return word
}

const nameRule = "names hold only A-Z, a-z, 0-9 and _"

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
