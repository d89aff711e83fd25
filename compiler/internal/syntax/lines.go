package syntax

import (
	"iter"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// lineStatements reads text in which each statement is a line.
func lineStatements(text string) iter.Seq2[*Statement, *ir.Error] {
	return func(yield func(*Statement, *ir.Error) bool) {
		var number int32
		for line := range strings.SplitSeq(text, "\n") {
			number++
			code, _, _ := strings.Cut(line, "#")
			s := lineScanner{line: code, number: number}
			if !s.more() {
				continue
			}
			statement := new(Statement)
			err := s.statement(statement)
			// A stray character explains more than whatever it made go wrong.
			if at := strings.IndexFunc(code, isStray); at >= 0 {
				s.at = at
				err = strayCharacter(s.pos(), code[at:])
			}
			if !yield(statement, err) {
				return
			}
		}
	}
}

type lineScanner struct {
	line   string
	number int32
	at     int
}

func (s *lineScanner) pos() ir.Pos { return ir.Pos{Line: s.number, Col: int32(s.at + 1)} }

// more skips blanks and reports whether anything follows them.
func (s *lineScanner) more() bool {
	s.take(isBlank)
	return s.at < len(s.line)
}

func (s *lineScanner) take(wanted func(byte) bool) Token {
	start, pos := s.at, s.pos()
	for s.at < len(s.line) && wanted(s.line[s.at]) {
		s.at++
	}
	return Token{s.line[start:s.at], pos}
}

func (s *lineScanner) next(c byte) bool { return s.at < len(s.line) && s.line[s.at] == c }

func (s *lineScanner) accept(c byte) bool {
	if !s.next(c) {
		return false
	}
	s.at++
	return true
}

func (s *lineScanner) statement(st *Statement) *ir.Error {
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
			WithHint("%s use the first name itself, or write %%y = detach %%x", InSecondEdition("%y = %x"))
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

func (s *lineScanner) operandOrAttribute(st *Statement) *ir.Error {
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
		st.Operands = append(st.Operands, Atom{Token: word})
		return nil
	}
	if word.Text == "" {
		return ir.Errorf(word.Pos, "an attribute needs a key before its =")
	}
	value := Atom{Token: Token{"[", s.pos()}}
	if value.IsList = s.accept('['); value.IsList {
		list, _, _ := strings.Cut(s.line[s.at:], "]")
		value.Items = make([]Atom, 0, min(strings.Count(list, " "), len(list)/2)+1)
		for s.more() && !s.next(']') {
			value.Items = append(value.Items, Atom{Token: s.take(func(c byte) bool { return !isBlank(c) && c != ']' })})
		}
		if !s.accept(']') {
			return ir.Errorf(value.Pos, "this list has no closing ]").WithHint("a list stays on one line")
		}
	} else if value.Token = s.take(func(c byte) bool { return !isBlank(c) }); value.Text == "" {
		return spacedAttribute(word)
	}
	st.Attributes = append(st.Attributes, Attribute{word, value})
	return nil
}

func spacedAttribute(key Token) *ir.Error {
	return ir.Errorf(key.Pos, "an attribute's value must touch its =").
		WithHint("write %s=VALUE with no space around the =", Abridge(key.Text))
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }
