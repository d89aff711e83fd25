package schedule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// String prints the steps on one line, with semicolons between them.
func (schedule Schedule) String() string {
	var parts []string
	for _, step := range schedule {
		parts = append(parts, strings.Join(wordsOf(step), " "))
	}
	return strings.Join(parts, "; ")
}

// Name returns the word that a step's text begins with.
func Name(step Step) string { return wordsOf(step)[0] }

// Names lists the kinds of step.
func Names() []string {
	var names []string
	for _, step := range steps {
		names = append(names, Name(step))
	}
	return names
}

func wordsOf(step Step) []string {
	var t text
	step.syntax(&t)
	return t.words
}

// Parse is the inverse of Schedule.String. A new line also ends a step.
func Parse(source string) (Schedule, error) {
	var schedule Schedule
	for _, line := range strings.FieldsFunc(source, func(c rune) bool { return c == ';' || c == '\n' }) {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		step, err := parseStep(words)
		if err != nil {
			return nil, fmt.Errorf("step %d, %q: %w", len(schedule)+1, strings.TrimSpace(line), err)
		}
		schedule = append(schedule, step)
	}
	return schedule, nil
}

func parseStep(words []string) (Step, error) {
	kind := slices.Index(Names(), words[0])
	if kind < 0 {
		return nil, fmt.Errorf("no step is called %q: choose from %s", words[0], strings.Join(Names(), ", "))
	}
	t := text{reading: true, words: words}
	step := steps[kind].syntax(&t)
	if len(t.words) > 0 {
		t.want("the end of the step")
	}
	return step, t.err
}

// text either writes a step's words or reads them. Each step describes its form once, so the two cannot disagree.
type text struct {
	reading bool
	words   []string // those written so far, or those left to read
	err     error
}

func (t *text) want(what string) {
	switch {
	case t.err != nil:
	case len(t.words) == 0:
		t.err = fmt.Errorf("want %s at its end", what)
	default:
		t.err = fmt.Errorf("want %s, not %q", what, t.words[0])
	}
}

// optional handles a word that is written only if present is set, and reports whether the word is there.
func (t *text) optional(word string, present bool) bool {
	if !t.reading {
		if present {
			t.words = append(t.words, word)
		}
		return present
	}
	present = len(t.words) > 0 && t.words[0] == word
	if present {
		t.words = t.words[1:]
	}
	return present
}

func (t *text) word(word string) *text {
	if !t.optional(word, true) {
		t.want(strconv.Quote(word))
	}
	return t
}

// numbered handles a number behind a prefix, and reports whether there is one.
func numbered[N ~int](t *text, prefix string, n *N) bool {
	if !t.reading {
		t.words = append(t.words, prefix+strconv.Itoa(int(*n)))
		return true
	}
	if len(t.words) == 0 {
		return false
	}
	digits, prefixed := strings.CutPrefix(t.words[0], prefix)
	number, err := strconv.ParseInt(digits, 10, 64)
	if !prefixed || err != nil {
		return false
	}
	*n, t.words = N(number), t.words[1:]
	return true
}

func list[N ~int](t *text, prefix string, items *[]N) {
	for _, item := range *items {
		numbered(t, prefix, &item)
	}
	for item := N(0); t.reading && numbered(t, prefix, &item); {
		*items = append(*items, item)
	}
}

func (t *text) number(n *int) *text {
	if !numbered(t, "", n) {
		t.want("a number")
	}
	return t
}

func (t *text) axis(a *Axis) *text {
	if !numbered(t, "a", a) {
		t.want("an axis such as a1")
	}
	return t
}

func (t *text) value(v *Value) *text {
	if !t.optional(Output.String(), *v == Output) && !numbered(t, "v", v) {
		t.want("a value such as v1")
	}
	return t
}

func (t *text) numbers(numbers *[]int) { list(t, "", numbers) }

func (t *text) axes(axes *[]Axis) { list(t, "a", axes) }

// numberAfter handles a word and a number, which are left out if the number is zero.
func (t *text) numberAfter(word string, n *int) {
	if t.optional(word, *n != 0) {
		t.number(n)
	}
}

// axisAfter is numberAfter for an axis.
func (t *text) axisAfter(word string, a *Axis) {
	if t.optional(word, *a != 0) {
		t.axis(a)
	}
}

func (t *text) tail(tail *Tail) {
	for i, name := range tailNames {
		if t.optional(name, *tail == Tail(i)) {
			*tail = Tail(i)
			return
		}
	}
	t.want("a tail strategy: " + strings.Join(tailNames, ", "))
}
