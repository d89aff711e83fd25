package compiler

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/convert"
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/template"
)

// Sizes gives values to the sizes of a [Template], by name.
type Sizes map[string]int

// String gives "m=64,n=1024".
func (s Sizes) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		pairs = append(pairs, template.Size{Name: name, Value: s[name]}.String())
	}
	return strings.Join(pairs, ",")
}

// ParseSize reads the value of a size: a whole number, which k, m or g after it multiplies by 2^10, 2^20 or 2^30.
func ParseSize(text string) (int, error) { return template.ParseValue(text) }

// A Template is the text of a program whose sizes are parameters: it has a header such as "# size: n=1024 m=64", and
// expressions such as {n*m}. Any other program is a template with no sizes. All that reads a program, as [Parse] does,
// takes a template at its defaults.
type Template struct {
	source
	raw    []byte
	parsed *template.Template // nil if it has no sizes
	names  []string
}

// ParseTemplate reads a template's header. The error is an [*InvalidError].
func ParseTemplate(path string, text []byte) (*Template, error) {
	t := &Template{source: source{path: path}, raw: text}
	if !bytes.ContainsRune(text, '{') {
		return t, nil
	}
	var err error
	if t.source, err = decodeSource(edition.First, path, text); err != nil {
		return nil, err
	}
	var problem *ir.Error
	if t.parsed, problem = template.Read(t.text); t.parsed != nil {
		var defaults []template.Size
		defaults, problem = t.parsed.Resolve(nil)
		for _, size := range defaults {
			t.names = append(t.names, size.Name)
		}
	}
	if problem != nil {
		return nil, t.invalid(problem)
	}
	return t, nil
}

// Names lists the template's sizes, in the order of its header.
func (t *Template) Names() []string { return slices.Clone(t.names) }

// Known returns those of the given sizes that the template has.
func (t *Template) Known(given Sizes) Sizes {
	known := maps.Clone(given)
	maps.DeleteFunc(known, func(name string, _ int) bool { return !slices.Contains(t.names, name) })
	return known
}

// Resolve returns the value of every size: the given one, or else its default, which may follow from the others.
func (t *Template) Resolve(given Sizes) (Sizes, error) {
	resolved, err := t.resolve(given)
	sizes := Sizes{}
	for _, size := range resolved {
		sizes[size.Name] = size.Value
	}
	return sizes, err
}

func (t *Template) resolve(given Sizes) ([]template.Size, error) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if t.parsed == nil {
			return nil, t.invalid(ir.Errorf(ir.Pos{}, "there is no size %s, since this is no template", name).WithHint(templateHint))
		} else if !slices.Contains(t.names, name) {
			return nil, t.invalidAt(nil, "there is no size %s, only %s", name, strings.Join(t.names, ", "))
		}
	}
	if t.parsed == nil {
		return nil, nil
	}
	sizes, problem := t.parsed.Resolve(given)
	if problem != nil {
		return nil, t.invalid(problem)
	}
	return sizes, nil
}

const templateHint = "a template has a header such as \"# size: n=1024\", and expressions such as {n*2}"

// Fill returns the program at the given sizes, and at the defaults of the others. Each statement keeps its line, and a
// program with no sizes keeps every byte. The error is an [*InvalidError].
func (t *Template) Fill(given Sizes) ([]byte, error) {
	sizes, err := t.resolve(given)
	if err != nil || t.parsed == nil {
		return t.raw, err
	}
	text, problem := t.parsed.Fill(sizes)
	if problem != nil {
		return nil, t.invalid(problem)
	}
	return []byte(text), nil
}

// Convert is [Program.Convert] to the second edition, but keeps the header and the expressions. It checks the meaning
// at the default sizes.
func (t *Template) Convert(ctx context.Context, options ParseOptions) (string, error) {
	program, err := options.Parse(ctx, t.path, t.raw)
	if err != nil {
		return "", err
	}
	filled, err := program.Convert(ctx, SecondEdition)
	switch {
	case err != nil || t.parsed == nil:
		return filled, err
	case program.Edition() == SecondEdition:
		return t.text, nil
	}
	// With no spaces an expression is one word, which respelling moves as it would a literal.
	lines := strings.Split(t.text, "\n")
	for i, line := range lines {
		code, _, _ := strings.Cut(line, "#")
		lines[i] = template.Expression.ReplaceAllStringFunc(code, func(e string) string { return strings.Join(strings.Fields(e), "") }) + line[len(code):]
	}
	converted := convert.Respell(program.checked, strings.Join(lines, "\n"))
	refilled, err := atDefaults(t.path, []byte(converted))
	if err != nil || string(refilled) != filled {
		return "", cmp.Or(err, fmt.Errorf("cannot respell the expressions of %s: convert it at one size, with --size", t.path))
	}
	return converted, nil
}

// atDefaults fills in a template, and leaves any other text as it is.
func atDefaults(path string, text []byte) ([]byte, error) {
	t, err := ParseTemplate(path, text)
	if err != nil {
		return nil, err
	}
	return t.Fill(nil)
}

// filledIfValid is atDefaults for those that read any text, and leave the errors to [Parse].
func filledIfValid(text []byte) []byte {
	if filled, err := atDefaults("", text); err == nil {
		return filled
	}
	return text
}

// withMissingHeader says that an expression needs a header, if the first problem of an invalid program is beside one.
func withMissingHeader(err error) error {
	if invalid, ok := errors.AsType[*InvalidError](err); ok && template.HasExpression(invalid.Problems[0].excerpt) {
		invalid.Problems[0].Hint = templateHint
	}
	return err
}
