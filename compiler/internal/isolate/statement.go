package isolate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// Origin is a statement of the program as it was given.
type Origin struct {
	Name string `json:"name"` // without the %
	Line int    `json:"line"`
	Text string `json:"text"` // on one line, with long lists abridged
}

// A statement keeps its author's spelling, since that may be what a compiler gets wrong. Edits return copies.
type statement struct {
	name, word string
	atoms      []syntax.Atom // the operands, then the placed fields
	attributes []syntax.Attribute

	origin *Origin // nil if the search made it up
	input  *tensor // if not nil, the value is loaded from a buffer of its own, and has no word
}

type tensor struct {
	dtype ir.DType
	shape ir.Shape
}

func typeOf(n *ir.Node) tensor { return tensor{n.DType, n.Shape} }

// parse reads valid text.
func parse(e *edition.Edition, text string) (statements []statement) {
	for st := range syntax.Statements(e, text) {
		s := statement{name: st.Name.Text, word: st.Op.Text, atoms: slices.Clone(st.Operands), attributes: slices.Clone(st.Attributes)}
		s.origin = &Origin{s.name, int(st.Name.Pos.Line), s.spell(syntax.Atom.String)}
		statements = append(statements, s)
	}
	return statements
}

// madeUp returns a statement that is no part of the original.
func madeUp(e *edition.Edition, name, word string, fields edition.Fields, operands ...string) statement {
	s := parse(e, "%"+name+" = "+e.Spell(word, operands, fields))[0]
	s.origin = nil
	return s
}

func (s statement) spell(atom func(syntax.Atom) string) string {
	words := []string{"%" + s.name, "="}
	if s.word != "" {
		words = append(words, s.word)
	}
	for _, a := range s.atoms {
		words = append(words, atom(a))
	}
	for _, a := range s.attributes {
		words = append(words, a.Key.Text+"="+atom(a.Value))
	}
	return strings.Join(words, " ")
}

func word(text string) syntax.Atom { return syntax.Atom{Token: syntax.Token{Text: text}} }

func reference(name string) syntax.Atom { return word("%" + name) }

func number(n int) syntax.Atom { return word(strconv.Itoa(n)) }

func numbers(ns []int) syntax.Atom {
	list := syntax.Atom{IsList: true}
	for _, n := range ns {
		list.Items = append(list.Items, number(n))
	}
	return list
}

// namesIn lists the statements that atoms refer to, in brackets too.
func namesIn(atoms ...syntax.Atom) (names []string) {
	for _, a := range atoms {
		if a.IsList {
			names = append(names, namesIn(a.Items...)...)
		} else if a.IsReference() {
			names = append(names, a.Text[1:])
		}
	}
	return names
}

func (s statement) uses() []string {
	names := namesIn(s.atoms...)
	for _, a := range s.attributes {
		names = append(names, namesIn(a.Value)...)
	}
	return names
}

func replaceIn(atoms []syntax.Atom, replacements map[string]syntax.Atom) []syntax.Atom {
	atoms = slices.Clone(atoms)
	for i, a := range atoms {
		if a.IsList {
			atoms[i].Items = replaceIn(a.Items, replacements)
		} else if with, found := replacements[strings.TrimPrefix(a.Text, "%")]; found && a.IsReference() {
			atoms[i] = with
		}
	}
	return atoms
}

// operands leaves out the placed fields.
func (s statement) operands(e *edition.Edition) []syntax.Atom {
	form, known := e.Forms[s.word]
	if !known {
		return s.atoms
	}
	return s.atoms[:max(form.Operands, len(s.atoms)-len(form.Placed))]
}

func (s statement) withOperands(e *edition.Edition, operands ...syntax.Atom) statement {
	s.atoms = slices.Concat(operands, s.atoms[len(s.operands(e)):])
	return s
}

// with sets a field, or with no value removes it. A placed field that is missing must be the last.
func (s statement) with(e *edition.Edition, field edition.Field, value ...syntax.Atom) statement {
	if i := slices.Index(e.Forms[s.word].Placed, field); i >= 0 {
		i += len(s.operands(e))
		s.atoms = slices.Concat(s.atoms[:i], value, s.atoms[min(i+1, len(s.atoms)):])
		return s
	}
	s.attributes = slices.Clone(s.attributes)
	i := slices.IndexFunc(s.attributes, func(a syntax.Attribute) bool { return a.Key.Text == field.String() })
	switch {
	case i >= 0 && value == nil:
		s.attributes = slices.Delete(s.attributes, i, i+1)
	case i >= 0:
		s.attributes[i].Value = value[0]
	case value != nil:
		s.attributes = append(s.attributes, syntax.Attribute{Key: syntax.Token{Text: field.String()}, Value: value[0]})
	}
	return s
}

// undeclared takes a buffer's contents out of its text.
func (s statement) undeclared(e *edition.Edition) statement {
	if s.word != "buffer" {
		return s
	}
	return s.with(e, edition.Data).with(e, edition.URL).with(e, edition.SHA256)
}
