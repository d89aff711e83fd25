// Package convert writes a program of the first edition in the spelling of the second, and finds where that would
// change its meaning.
package convert

import (
	"regexp"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// expectHeader would make the result a file of the first edition again.
var expectHeader = regexp.MustCompile(`^([ \t]*#[ \t]*expect)([ \t]*:)`)

// Respell returns the text of a valid first-edition program as the second edition writes it. Each statement keeps its
// line, the place of its op, and its comment.
func Respell(p *check.Program, text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = expectHeader.ReplaceAllString(line, "${1}ed$2")
	}
	for st := range syntax.Statements(p.Edition, text) {
		spelling, changed := respell(p, st)
		line := &lines[st.Op.Pos.Line-1]
		code, _, commented := strings.Cut(*line, "#")
		end := len(strings.TrimRight(code, " \t"))
		rest := (*line)[end:]
		if commented && end == len(code) && strings.Contains(code, "url=") {
			rest = " " + rest // a URL would swallow the #
		}
		if !changed {
			spelling = code[st.Op.Pos.Col-1 : end]
		}
		*line = code[:st.Op.Pos.Col-1] + spelling + rest
	}
	return strings.Join(lines, "\n")
}

// respell returns what follows the = of a statement, unless both editions write it alike.
func respell(p *check.Program, st *syntax.Statement) (spelling string, changed bool) {
	word, n := st.Op.Text, p.Named(st.Name.Text)
	from, to := p.Edition.Forms[word], edition.Second.Forms[word]
	var fields edition.Fields
	var operands []string
	for i, atom := range st.Operands {
		if placed := i - (len(st.Operands) - len(from.Placed)); placed >= 0 {
			fields[from.Placed[placed]] = atom.Text
		} else {
			operands = append(operands, atom.Text)
		}
	}
	for _, attribute := range st.Attributes {
		field, _ := from.Key(attribute.Key.Text)
		if fields[field] = attribute.Value.Whole(); field == edition.Data && !attribute.Value.IsList {
			fields[field] = "[" + fields[field] + "]"
		}
		_, kept := to.Key(attribute.Key.Text)
		changed = changed || !kept
	}
	switch {
	case from.Is(ir.Const) && strings.HasPrefix(operands[0], "{"): // an expression of a template
		if len(st.Attributes) > 0 && n.DType == ir.F32 {
			return "{1.0*(" + strings.Trim(operands[0], "{}") + ")}", true
		}
		return operands[0], true
	case from.Is(ir.Const):
		if dtype, _, _ := st.Operands[0].Literal(p.Edition); dtype != n.DType {
			return ir.Literal(n.DType, n.Bits), true
		}
		return operands[0], true
	case from.Is(ir.Assert) && n.Args[0].IsLiteral() && !n.Args[1].IsLiteral():
		operands[0], operands[1], changed = operands[1], operands[0], true
	case from.Is(ir.Param):
		changed = true
	}
	return edition.Second.Spell(word, operands, fields), changed
}
