package syntax

import (
	"iter"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// maxNesting keeps the recursion over brackets shallow. It is far past the greatest rank, because week 1 counts the
// nodes of a file before it looks at their shapes.
const maxNesting = 4096

const freeStatementForm = "a statement reads %name = op atoms attributes, or %name = atom"

// freeStatements reads text in which a statement ends where the next definition starts.
func freeStatements(text string) iter.Seq2[*Statement, *ir.Error] {
	return func(yield func(*Statement, *ir.Error) bool) {
		p := &freeParser{lexer: newLexer(text)}
		if p.advance(); p.now.kind == endOfText {
			yield(new(Statement), ir.Errorf(ir.Pos{Line: 1, Col: 1}, "the file has no statement").WithHint("%s", freeStatementForm))
		}
		for p.now.kind != endOfText {
			statement := new(Statement)
			err := p.statement(statement)
			for !p.atStatementEnd() {
				p.advance()
			}
			// A stray character explains more than whatever it made go wrong.
			if p.stray != nil {
				err, p.stray = p.stray, nil
			}
			if !yield(statement, err) {
				return
			}
		}
	}
}

type freeParser struct {
	*lexer
	now   lexeme
	stray *ir.Error // the first in this statement
}

// advance returns the present lexeme, and moves to the next.
func (p *freeParser) advance() lexeme {
	passed := p.now
	if at := strings.IndexFunc(passed.Text, isStray); at >= 0 && p.stray == nil {
		p.stray = strayCharacter(passed.after(at), passed.Text[at:])
	}
	p.now = p.next()
	return passed
}

func (p *freeParser) atStatementEnd() bool {
	return p.now.kind == definition || p.now.kind == endOfText
}

func (p *freeParser) statement(st *Statement) *ir.Error {
	first := p.advance()
	if first.kind != definition {
		return ir.Errorf(first.Pos, "a statement starts with %%name =").WithHint("%s", freeStatementForm)
	}
	st.Name, st.Op.Pos = first.Token, p.now.Pos
	if p.atStatementEnd() {
		return ir.Errorf(first.Pos, "expected an op or an atom after %%%s =", Abridge(first.Text)).WithHint("%s", freeStatementForm)
	}
	if p.now.kind == word && !p.now.looksLikeLiteral() && !strings.Contains(p.now.Text, "=") {
		st.Op = p.advance().Token
	}
	for !p.atStatementEnd() {
		if st.Op.Text == "" && len(st.Operands) > 0 {
			return ir.Errorf(p.now.Pos, "%s follows an atom, in a statement with no op", Abridge(p.now.Text)).WithHint("%s", freeStatementForm)
		}
		if err := p.operandOrAttribute(st); err != nil {
			return err
		}
	}
	return nil
}

func (p *freeParser) operandOrAttribute(st *Statement) *ir.Error {
	if p.now.kind == word && strings.Contains(p.now.Text, "=") {
		return p.attribute(st)
	}
	atom, err := p.atom(0)
	switch {
	case err != nil:
		return err
	case p.now.kind == word && strings.HasPrefix(p.now.Text, "=") && !atom.IsList && !atom.IsReference():
		if atom.Pos.Line > st.Name.Pos.Line {
			return ir.Errorf(atom.Pos, "a statement starts with %%name =").WithHint("did you mean %%%s?", atom)
		}
		return spacedAttribute(atom.Token)
	case len(st.Attributes) > 0:
		return ir.Errorf(atom.Pos, "the operand %s follows an attribute", atom).WithHint("operands and lists come first")
	}
	st.Operands = append(st.Operands, atom)
	return nil
}

func (p *freeParser) attribute(st *Statement) *ir.Error {
	token := p.advance().Token
	text, value, _ := strings.Cut(token.Text, "=")
	key := Token{text, token.Pos}
	switch {
	case key.Text == "":
		return ir.Errorf(key.Pos, "this = follows neither a %%name nor an attribute's key").
			WithHint("%s, and no comment may stand between a name and its =", nameRule)
	case st.Op.Text == "":
		return ir.Errorf(key.Pos, "expected an op or an atom, found an attribute").WithHint("%s", freeStatementForm)
	case value == "" && p.now.kind == openBracket:
		list, _ := p.atom(0)
		return listAttribute(st, key, list)
	case value == "":
		return spacedAttribute(key)
	}
	st.Attributes = append(st.Attributes, Attribute{key, Atom{Token: Token{value, token.after(len(text) + 1)}}})
	return nil
}

func (p *freeParser) atom(depth int) (Atom, *ir.Error) {
	first := p.advance()
	atom := Atom{Token: first.Token, IsList: first.kind == openBracket}
	switch {
	case first.kind == closeBracket:
		return atom, ir.Errorf(first.Pos, "this ] closes no list")
	case !atom.IsList:
		return atom, nil
	case depth == maxNesting:
		return atom, ir.Errorf(first.Pos, "brackets nest far past the limit of %d axes", ir.MaxRank)
	}
	for p.now.kind != closeBracket {
		if p.atStatementEnd() {
			return atom, ir.Errorf(first.Pos, "this list has no closing ]")
		}
		item, err := p.atom(depth + 1)
		if err != nil {
			return atom, err
		}
		atom.Items = append(atom.Items, item)
	}
	p.advance()
	return atom, nil
}

// looksLikeLiteral tells a word that is meant as a literal, well formed or not, from one that is meant as an op.
func (t Token) looksLikeLiteral() bool {
	_, _, err := t.Literal(edition.Second)
	return err == nil || strings.ContainsAny(t.Text[:1], "0123456789.+-")
}
