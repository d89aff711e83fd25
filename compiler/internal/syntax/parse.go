package syntax

import (
	"iter"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Token is a word of a statement.
type Token struct {
	Text string
	Pos  ir.Pos
}

// Attribute is key=value, or key=[a list].
type Attribute struct {
	Key    Token
	Value  Token // of a list, just its opening bracket
	IsList bool
	List   []Token
}

// Statement is one line: %name = op operands attributes.
type Statement struct {
	Name       Token // without the %
	Op         Token
	Operands   []Token
	Attributes []Attribute
}

// Statements yields the statements of decoded text in order. A line that is not well formed comes with an error, and
// with as much of its statement as was read.
func Statements(text string) iter.Seq2[*Statement, *ir.Error] {
	return func(yield func(*Statement, *ir.Error) bool) {
		var number int32
		for line := range strings.SplitSeq(text, "\n") {
			number++
			code, _, _ := strings.Cut(line, "#")
			s := scanner{line: code, number: number}
			if !s.more() {
				continue
			}
			statement := new(Statement)
			err := s.statement(statement)
			// A stray character explains more than whatever it made go wrong.
			if at := strings.IndexFunc(code, func(r rune) bool { return r > '~' || r < ' ' && r != '\t' }); at >= 0 {
				s.at = at
				err = strayCharacter(s.pos(), code[at:])
			}
			if !yield(statement, err) {
				return
			}
		}
	}
}

type scanner struct {
	line   string
	number int32
	at     int
}

func (s *scanner) pos() ir.Pos { return ir.Pos{Line: s.number, Col: int32(s.at + 1)} }

// more skips blanks and reports whether anything follows them.
func (s *scanner) more() bool {
	s.take(isBlank)
	return s.at < len(s.line)
}

func (s *scanner) take(wanted func(byte) bool) Token {
	start, pos := s.at, s.pos()
	for s.at < len(s.line) && wanted(s.line[s.at]) {
		s.at++
	}
	return Token{s.line[start:s.at], pos}
}

func (s *scanner) next(c byte) bool { return s.at < len(s.line) && s.line[s.at] == c }

func (s *scanner) accept(c byte) bool {
	if !s.next(c) {
		return false
	}
	s.at++
	return true
}

func (s *scanner) statement(st *Statement) *ir.Error {
	const form = "a statement reads %%name = op operands attributes, all on one line"
	start := s.pos()
	if !s.accept('%') {
		return ir.Errorf(start, "a statement starts with %%name").WithHint(form)
	}
	st.Name = Token{s.take(isNameByte).Text, start}
	if st.Name.Text == "" {
		return ir.Errorf(s.pos(), "a name must follow the %%").WithHint(nameRule)
	}
	if s.at < len(s.line) && !isBlank(s.line[s.at]) && !s.next('=') {
		return ir.Errorf(s.pos(), "%q cannot appear in a name", s.line[s.at]).WithHint(nameRule)
	}
	if s.more(); !s.accept('=') {
		return ir.Errorf(s.pos(), "expected = after %%%s", Abridge(st.Name.Text)).WithHint(form)
	}
	if s.more(); s.next('%') {
		return ir.Errorf(s.pos(), "expected an op, found a name").
			WithHint("%s: use the first name itself, or write %%y = detach %%x", LaterEdition("%y = %x"))
	}
	if st.Op = s.take(func(c byte) bool { return !isBlank(c) && c != '%' }); st.Op.Text == "" {
		return ir.Errorf(s.pos(), "expected an op after the =").WithHint(form)
	}
	for s.more() {
		if err := s.operandOrAttribute(st); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) operandOrAttribute(st *Statement) *ir.Error {
	if s.next('[') {
		return bracketOperand(s.pos(), st.Op.Text, s.line[s.at:])
	}
	word := s.take(func(c byte) bool { return !isBlank(c) && c != '=' })
	if !s.accept('=') {
		if rest := strings.TrimLeft(s.line[s.at:], " \t"); strings.HasPrefix(rest, "=") {
			return spacedAttribute(word)
		}
		if len(st.Attributes) > 0 {
			return ir.Errorf(word.Pos, "the operand %s follows an attribute", Abridge(word.Text)).
				WithHint("operands come first, and a list goes in brackets: shape=[2 3]")
		}
		st.Operands = append(st.Operands, word)
		return nil
	}
	if word.Text == "" {
		return ir.Errorf(word.Pos, "an attribute needs a key before its =")
	}
	attribute := Attribute{Key: word, Value: Token{"[", s.pos()}}
	if attribute.IsList = s.accept('['); attribute.IsList {
		for s.more() && !s.next(']') {
			attribute.List = append(attribute.List, s.take(func(c byte) bool { return !isBlank(c) && c != ']' }))
		}
		if !s.accept(']') {
			return ir.Errorf(attribute.Value.Pos, "this list has no closing ]").WithHint("a list stays on one line")
		}
	} else if attribute.Value = s.take(func(c byte) bool { return !isBlank(c) }); attribute.Value.Text == "" {
		return spacedAttribute(word)
	}
	st.Attributes = append(st.Attributes, attribute)
	return nil
}

func spacedAttribute(key Token) *ir.Error {
	return ir.Errorf(key.Pos, "an attribute's value must touch its =").
		WithHint("write %s=VALUE with no space around the =", Abridge(key.Text))
}

const nameRule = "names hold only A-Z, a-z, 0-9 and _"

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// Abridge shortens a word for a message.
func Abridge(word string) string {
	const longest = 60
	if len(word) > longest {
		return word[:longest] + "..."
	}
	return word
}
