package randprog

import (
	"fmt"
	"strconv"
	"strings"
)

// Edition is an edition of the language. The generator's steps serve both, and this file holds how each spells them.
type Edition int

// The editions.
const (
	First Edition = 1 + iota
	Second
)

// bracketed makes words of the brackets too, so that each name between them stays a word.
func bracketed[T any](items ...T) string { return "[ " + spaced(items) + " ]" }

func spaced[T any](items []T) string {
	text := fmt.Sprint(items)
	return text[1 : len(text)-1]
}

// list spells what the first edition has as an attribute, and the second as a last operand.
func (e Edition) list(key string, items []int) string {
	if e == First {
		return fmt.Sprintf("%s=%v", key, items)
	}
	return bracketed(items...)
}

func (e Edition) buffer(dtype dtype, n, slot int, data []value) string {
	switch attributes := fmt.Sprintf("dtype=%s slot=%d", dtype, slot); {
	case data == nil:
		return fmt.Sprintf("buffer %d %s", n, attributes)
	case e == First:
		return fmt.Sprintf("buffer %d %s data=%v", n, attributes, data)
	default:
		return fmt.Sprintf("buffer %d %s %s", n, bracketed(data...), attributes)
	}
}

// param spells a param with the type of x. Only the second edition has limits.
func (e Edition) param(slot int, x value, limits ...value) string {
	if e == Second {
		operands := bracketed(x.shape...)
		if limits != nil {
			operands += " " + bracketed(limits...)
		}
		return fmt.Sprintf("param %s slot=%d dtype=%s addrspace=ALU", operands, slot, x.dtype)
	}
	if len(x.shape) == 0 {
		return fmt.Sprintf("param %d dtype=%s", slot, x.dtype)
	}
	return fmt.Sprintf("param %d dtype=%s shape=%v", slot, x.dtype, x.shape)
}

// respell now and then writes an integer of the second edition in hex, or gives it a name.
func (g *generator) respell(word string) string {
	n, err := strconv.Atoi(word)
	if err != nil || !g.oneIn(8) {
		return word
	}
	if n >= 0 && !g.oneIn(4) {
		return fmt.Sprintf(oneOf(g, "0x%x", "0x%X", "0x%08x"), n)
	}
	return g.add(value{dtype: i32}, word).name
}

// layout is how a statement's words are set out. The first edition allows only ownLine.
type layout int

const (
	ownLine    layout = iota
	sharedLine        // the next statement follows on the same line
	wordALine         // with a comment on each
	tight             // no space but what separates two words
	layouts
)

var (
	closeBrackets = strings.NewReplacer("[ ]", "[]", "[ ", "[", " ]", "]")
	dropSpaces    = strings.NewReplacer(" %", "%", " [", "[", "] ", "]")
)

func (s statement) text() string {
	words := closeBrackets.Replace(strings.Join(s.words, " "))
	switch s.layout {
	case sharedLine:
		return s.name + " = " + words + "\t"
	case wordALine:
		return s.name + "\r\n=\t" + strings.Join(s.words, " # %x = [\n  ") + "\r\n"
	case tight:
		return s.name + "=" + dropSpaces.Replace(words) + "\n"
	}
	return s.name + " = " + words + "\n"
}
