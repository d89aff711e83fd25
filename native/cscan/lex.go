package cscan

import "github.com/uirjit/uirjit/native/internal/ctoken"

type place struct {
	file      string
	line      int
	unreached bool // in a declaration that kernel has no way to use
}

type token struct {
	text string
	place
	system bool // from a system header
}

func (t token) isWord() bool { return ctoken.IsWord(t.text) }

func lex(file, text string) []token {
	split := ctoken.Split(file, text)
	tokens := make([]token, len(split))
	for i, t := range split {
		tokens[i] = token{t.Text, place{file: t.File, line: t.Line}, t.System}
	}
	return tokens
}
