package check

import (
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// attribute returns the first attribute with the key, or nil.
func (s *statement) attribute(key string) *syntax.Attribute {
	for i := range s.Attributes {
		if s.Attributes[i].Key.Text == key {
			return &s.Attributes[i]
		}
	}
	return nil
}

func (s *statement) given(key string) bool { return s.attribute(key) != nil }

func (s *statement) required(key string) *syntax.Attribute {
	attribute := s.attribute(key)
	if attribute == nil {
		refuse(s.errorf("%s needs %s=", s.Op.Text, key))
	}
	return attribute
}

// attributeError places an error at the value of an attribute.
func (s *statement) attributeError(key, format string, args ...any) *ir.Error {
	return ir.Errorf(s.required(key).Value.Pos, format, args...)
}

// word returns the value of an attribute that is not a list.
func (s *statement) word(key string) syntax.Token {
	attribute := s.required(key)
	if attribute.IsList {
		refuse(s.attributeError(key, "%s= takes one value, not a list", key))
	}
	return attribute.Value
}

// choice returns the position among names of an attribute's value.
func (s *statement) choice(key string, names ...string) int {
	word := s.word(key).Text
	i := slices.Index(names, word)
	if i < 0 {
		err := s.attributeError(key, "%s= is one of %s, not %s", key, strings.Join(names, ", "), syntax.Abridge(word))
		refuse(suggest(err, word, "", slices.Values(names)))
	}
	return i
}

func (s *statement) dtype() ir.DType {
	return [...]ir.DType{ir.Bool, ir.I32, ir.F32}[s.choice("dtype", "bool", "i32", "f32")]
}

func number(t syntax.Token) int64 {
	n, err := t.Number()
	refuse(err)
	return n
}

// count reads a number of elements, or an axis.
func count(t syntax.Token) int {
	n := number(t)
	if n > ir.MaxElements {
		refuse(ir.Errorf(t.Pos, "%d is past the limit of %d elements in a value", n, ir.MaxElements))
	}
	return int(n)
}

func size(t syntax.Token) int {
	n := count(t)
	if n == 0 {
		refuse(ir.Errorf(t.Pos, "a size is at least 1"))
	}
	return n
}

func (s *statement) list(key string, read func(syntax.Token) int) []int {
	attribute := s.required(key)
	if !attribute.IsList {
		refuse(s.attributeError(key, "%s= takes a list", key).WithHint("a list goes in square brackets: %s=[2 3]", key))
	}
	numbers := make([]int, len(attribute.List))
	for i, item := range attribute.List {
		numbers[i] = read(item)
	}
	return numbers
}

func (s *statement) shape() ir.Shape {
	shape := s.list("shape", size)
	withinLimits(s.attribute("shape").Value.Pos, shape)
	return shape
}

// withinLimits refuses a shape that is too large, before anything multiplies its sizes.
func withinLimits(pos ir.Pos, shape ir.Shape) {
	if len(shape) > ir.MaxRank {
		refuse(ir.Errorf(pos, "rank %d is past the limit of %d axes", len(shape), ir.MaxRank))
	}
	room := ir.MaxElements
	for _, extent := range shape {
		if room /= extent; room == 0 {
			refuse(ir.Errorf(pos, "shape %v is past the limit of %d elements in a value", shape, ir.MaxElements))
		}
	}
}
