package profile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/native/internal/ctoken"
)

// Source is a preprocessed kernel, with its own loops found.
type Source struct {
	text   string
	tokens []ctoken.Token
	loops  []*loop
}

// A loop is a for, while or do statement, and all that is measured of it.
type loop struct {
	id, depth           int
	parent              *loop
	first, last         int // its tokens
	bodyFirst, bodyLast int
	line, lastLine      int
	text                string
	hasInner            bool
	assignsElements     bool // of an array, or through a pointer
	accumulators        int  // the variables that its body updates from their own values

	samples int
	remarks
	trace
}

// Read finds the loops of a kernel that the C compiler has accepted.
func Read(source, preprocessed string) *Source {
	s := &Source{text: preprocessed, tokens: ctoken.Split("", preprocessed)}
	var open *loop
	endsDo := map[int]bool{}
	for i, t := range s.tokens {
		if t.System || t.Text != "for" && t.Text != "while" && t.Text != "do" || endsDo[i] {
			continue
		}
		l := &loop{id: len(s.loops), first: i, last: s.statementEnd(i), bodyFirst: s.closing(i+1) + 1}
		if l.bodyLast = l.last; t.Text == "do" {
			l.bodyFirst, l.bodyLast = i+1, s.statementEnd(i+1)
			if endsDo[l.bodyLast+1] = true; s.at(l.bodyLast+3) == "0" { // a macro's wrapper
				continue
			}
		}
		for open != nil && open.last < i {
			open = open.parent
		}
		if l.parent = open; open != nil {
			l.depth, open.hasInner = open.depth+1, true
		}
		l.line, l.lastLine = t.Line, s.tokens[l.last].Line
		s.findAssignments(l)
		open, s.loops = l, append(s.loops, l)
	}
	s.quoteLoops(strings.Split(source, "\n"))
	return s
}

func (s *Source) at(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].Text
}

// closing returns the token that closes the bracket at i, or i if that is none.
func (s *Source) closing(i int) int {
	for depth := 0; i < len(s.tokens)-1; i++ {
		if text := s.at(i); len(text) == 1 {
			depth += strings.Count("([{", text) - strings.Count(")]}", text)
		}
		if depth <= 0 {
			return i
		}
	}
	return len(s.tokens) - 1
}

// statementEnd returns the last token of the statement that starts at i.
func (s *Source) statementEnd(i int) int {
	switch word := s.at(i); {
	case word == "{":
		return s.closing(i)
	case word == "for" || word == "while" || word == "switch":
		return s.statementEnd(s.closing(i+1) + 1)
	case word == "do":
		return s.statementEnd(s.statementEnd(i+1) + 2)
	case word == "if":
		end := s.statementEnd(s.closing(i+1) + 1)
		if s.at(end+1) == "else" {
			return s.statementEnd(end + 2)
		}
		return end
	case s.at(i+1) == ":":
		return s.statementEnd(i + 2)
	}
	for ; i < len(s.tokens) && s.at(i) != ";"; i++ {
		i = s.closing(i)
	}
	return min(i, len(s.tokens)-1)
}

var assignments = strings.Fields("= += -= *= /= |= &= ^=")

func (s *Source) findAssignments(l *loop) {
	declared, updated, mentioned := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i := l.bodyFirst; i <= l.bodyLast; i++ {
		name, before := s.at(i), s.at(i-1)
		startsStatement := slices.Contains([]string{";", "{", "}", ")", ",", ":", "else", "do"}, before)
		switch {
		case !slices.Contains(assignments, s.at(i+1)):
			mentioned[name] = true
		case name == "]" || name == ")":
			l.assignsElements = true
		case !startsStatement:
			declared[name] = true
		default:
			updated[name], mentioned[name] = true, mentioned[name] || s.at(i+1) != "="
		}
	}
	for name := range updated {
		if mentioned[name] && !declared[name] {
			l.accumulators++
		}
	}
}

// quoteLoops gives each loop the line that its author wrote, or its expanded heading if it shares that line.
func (s *Source) quoteLoops(lines []string) {
	const widest = 56
	starting := map[int]int{}
	for _, l := range s.loops {
		starting[l.line]++
	}
	for _, l := range s.loops {
		text := s.text[s.tokens[l.first].Offset:s.end(l.bodyFirst-1)]
		if starting[l.line] == 1 && 0 < l.line && l.line <= len(lines) {
			text = lines[l.line-1]
		}
		words := []rune(strings.TrimSuffix(strings.Join(strings.Fields(lineMarker.ReplaceAllString(text, "")), " "), " {"))
		if l.text = string(words); len(words) > widest {
			l.text = string(words[:widest-3]) + "..."
		}
	}
}

func (s *Source) end(token int) int {
	t := s.tokens[min(token, len(s.tokens)-1)]
	if s.text[t.Offset] != t.Text[0] { // a digraph
		return t.Offset + 2
	}
	return t.Offset + len(t.Text)
}

var (
	lineMarker = regexp.MustCompile(`(?m)^# \d+.*$`)
	loopPragma = regexp.MustCompile(`(?m)^[ \t]*#pragma (GCC (unroll|ivdep|novector)|(no)?unroll|clang loop|omp)\b.*$`)
)

// An insertion is text that goes in at an offset, after which the code belongs to a loop.
type insertion struct {
	offset int
	text   string
	within *loop
}

// rewrite makes the insertions and drops the line markers. It returns the innermost loop of each line too, from line 1.
func (s *Source) rewrite(insertions []insertion) (text string, loopOfLine []*loop) {
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	unmarked := lineMarker.ReplaceAllStringFunc(s.text, func(marker string) string { return strings.Repeat(" ", len(marker)) })
	var out strings.Builder
	var within *loop
	from := 0
	loopOfLine = []*loop{nil}
	for _, in := range append(insertions, insertion{offset: len(unmarked), text: "\n"}) {
		piece := unmarked[from:in.offset] + in.text
		out.WriteString(piece)
		loopOfLine = append(loopOfLine, slices.Repeat([]*loop{within}, strings.Count(piece, "\n"))...)
		from, within = in.offset, in.within
	}
	return out.String(), loopOfLine
}

// Lined returns the same C with a new line at each end of each loop, so that a line number tells the loop exactly.
func (s *Source) Lined() string {
	text, _ := s.lined()
	return text
}

func (s *Source) lined() (text string, loopOfLine []*loop) {
	var insertions []insertion
	for _, l := range slices.Backward(s.loops) { // inner loops end first
		insertions = append(insertions, insertion{s.end(l.last), "\n", l.parent})
	}
	for _, l := range s.loops {
		insertions = append(insertions, insertion{s.tokens[l.first].Offset, "\n", l})
	}
	return s.rewrite(insertions)
}

// Traced returns the same C with each loop telling the tracer when it starts, repeats and ends.
func (s *Source) Traced() string {
	insertions := []insertion{{text: "int uir_enter(int); void uir_repeat(void), uir_leave(int *);\n"}}
	for _, l := range slices.Backward(s.loops) {
		insertions = append(insertions, insertion{offset: s.end(l.bodyLast), text: "}"}, insertion{offset: s.end(l.last), text: "}"})
	}
	for _, l := range s.loops {
		enter := fmt.Sprintf("{ int uir_loop __attribute__((cleanup(uir_leave))) = uir_enter(%d); ", l.id)
		insertions = append(insertions, insertion{offset: s.tokens[l.first].Offset, text: enter}, insertion{offset: s.end(l.bodyFirst - 1), text: "{ uir_repeat(); "})
	}
	text, _ := s.rewrite(insertions)
	return loopPragma.ReplaceAllString(text, "")
}
