// Package template fills in the sizes of a program that has a "# size:" header and expressions in braces.
package template

import (
	"errors"
	"fmt"
	"go/constant"
	"go/token"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// A Size is a parameter of a template, with a value.
type Size struct {
	Name  string
	Value int
}

func (s Size) String() string { return fmt.Sprintf("%s=%d", s.Name, s.Value) }

func indexOf(sizes []Size, name string) int {
	return slices.IndexFunc(sizes, func(s Size) bool { return s.Name == name })
}

var (
	headerLine   = regexp.MustCompile(`^\s*#\s*size\s*:([^#=]*=[^#]*)`) // with no = it is prose
	spacedEqual  = regexp.MustCompile(`\s*=\s*`)
	commaAndName = regexp.MustCompile(`,(\w+=)`) // as --size lists them
	braceInCode  = regexp.MustCompile(`(?m)^[^#\n]*\{`)
	// Expression matches a pair of braces, and what is between them.
	Expression = regexp.MustCompile(`\{[^{}#\n]*\}`)
	count      = regexp.MustCompile(`^(\d+)([kKmMgG]?)$`)
)

// ParseValue reads a whole number, which k, m or g after it multiplies by 2^10, 2^20 or 2^30.
func ParseValue(text string) (int, error) {
	if match := count.FindStringSubmatch(text); match != nil {
		shift := map[string]int{"k": 10, "m": 20, "g": 30}[strings.ToLower(match[2])]
		if n, err := strconv.Atoi(match[1]); err == nil && n <= math.MaxInt32>>shift {
			return n << shift, nil
		}
	}
	return 0, errValue
}

var errValue = errors.New("a size is a whole number from 0 to 2^31-1, such as 100, 4k or 16m")

// A Template is decoded text, and the sizes that it declares.
type Template struct {
	lines    []string
	declared []declaration
}

type declaration struct {
	name, value string // the value may be an expression of earlier sizes
	pos         ir.Pos
}

// HasExpression reports whether a line of the text has a brace before any comment.
func HasExpression(text string) bool {
	return strings.Contains(text, "{") && braceInCode.MatchString(text) // the pattern is slow on a long text
}

// Read returns nil if the text is no template. One needs both a header and an expression, so that a program in which
// "# size:" starts an ordinary comment stays as it is.
func Read(text string) (*Template, *ir.Error) {
	if !HasExpression(text) {
		return nil, nil
	}
	t := &Template{lines: strings.Split(text, "\n")}
	for i, line := range t.lines {
		header := headerLine.FindStringSubmatch(line)
		if header == nil {
			continue
		}
		at := strings.IndexByte(line, ':')
		fields := commaAndName.ReplaceAllString(spacedEqual.ReplaceAllString(header[1], "="), " $1")
		for field := range strings.FieldsSeq(fields) {
			name, value, paired := strings.Cut(strings.TrimSuffix(field, ","), "=")
			at += strings.Index(line[at:], name)
			pos := ir.Pos{Line: int32(i + 1), Col: int32(at + 1)}
			at += len(name)
			switch {
			case !paired || !token.IsIdentifier(name):
				return nil, ir.Errorf(pos, "expected a size and its default, found %q", syntax.Abridge(field)).
					WithHint("write the header like this: # size: n=1024 m=4k k=n/2")
			case slices.ContainsFunc(t.declared, func(d declaration) bool { return d.name == name }):
				return nil, ir.Errorf(pos, "the size %s is declared twice", name)
			}
			t.declared = append(t.declared, declaration{name, value, pos})
		}
	}
	if t.declared == nil {
		return nil, nil
	}
	return t, nil
}

// Resolve gives each size its value: the given one, or else its default.
func (t *Template) Resolve(given map[string]int) ([]Size, *ir.Error) {
	var sizes []Size
	for _, d := range t.declared {
		value, ok := given[d.name]
		if !ok {
			var err error
			if value, err = d.defaultAfter(sizes); err != nil {
				return nil, ir.Errorf(d.pos, "the default of %s is %q: %v", d.name, syntax.Abridge(d.value), err)
			}
		}
		sizes = append(sizes, Size{d.name, value})
	}
	return sizes, nil
}

func (d declaration) defaultAfter(earlier []Size) (int, error) {
	if count.MatchString(d.value) {
		return ParseValue(d.value)
	}
	value, err := evaluate(strings.Trim(d.value, "{}"), earlier)
	if errors.Is(err, errForm) || err == nil && value.Kind() != constant.Int {
		return 0, errValue
	} else if err != nil {
		return 0, err
	}
	return ParseValue(value.ExactString())
}

// filledNote starts the comment that takes the place of a header, so that each statement keeps its line.
const filledNote = "# filled in with"

// Fill returns the text with a literal for each expression. Braces in a comment may be prose, so they stay unless
// they hold an expression.
func (t *Template) Fill(sizes []Size) (string, *ir.Error) {
	lines := slices.Clone(t.lines)
	for i, d := range t.declared {
		line := &lines[d.pos.Line-1]
		if !strings.HasPrefix(*line, filledNote) {
			*line = filledNote
		}
		*line += " " + sizes[i].String()
	}
	for i, line := range lines {
		var err *ir.Error
		if lines[i], err = fillLine(line, int32(i+1), sizes); err != nil {
			return "", err
		}
	}
	return strings.Join(lines, "\n"), nil
}

func fillLine(line string, number int32, sizes []Size) (string, *ir.Error) {
	code, _, _ := strings.Cut(line, "#")
	pos := func(at int) ir.Pos { return ir.Pos{Line: number, Col: int32(at + 1)} }
	unpaired := Expression.ReplaceAllStringFunc(code, func(pair string) string { return strings.Repeat(" ", len(pair)) })
	if at := strings.IndexAny(unpaired, "{}"); at >= 0 {
		return "", ir.Errorf(pos(at), "this %c has no partner", code[at]).WithHint("an expression stays on one line, and groups with parentheses")
	}
	var filled strings.Builder
	copied := 0
	for _, span := range Expression.FindAllStringIndex(line, -1) {
		value, err := evaluate(line[span[0]+1:span[1]-1], sizes)
		var text string
		if err == nil {
			text, err = literal(value)
		}
		if err == nil {
			filled.WriteString(line[copied:span[0]] + text)
			copied = span[1]
		} else if span[0] < len(code) {
			return "", ir.Errorf(pos(span[0]), "cannot fill in %s: %v", syntax.Abridge(line[span[0]:span[1]]), err).
				WithHint("the sizes are %s", strings.Trim(fmt.Sprint(sizes), "[]"))
		}
	}
	return filled.String() + line[copied:], nil
}
