package check

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// statement reads the operands and attributes of one statement. A method that finds a fault does not return.
type statement struct {
	*syntax.Statement
	*checker
}

type refusal struct{ err *ir.Error }

func refuse(err *ir.Error) {
	if err != nil {
		panic(refusal{err})
	}
}

// errorf places an error at the op.
func (s *statement) errorf(format string, args ...any) *ir.Error {
	return ir.Errorf(s.Op.Pos, format, args...)
}

// operandError places an error at operand i, which is the subject of its sentence.
func (s *statement) operandError(i int, format string, args ...any) *ir.Error {
	return ir.Errorf(s.Operands[i].Pos, "%s %s", s.spelling(i), fmt.Sprintf(format, args...))
}

func (s *statement) spelling(i int) string { return syntax.Abridge(s.Operands[i].Text) }

func (s *statement) build() *ir.Node {
	form, known := forms[s.Op.Text]
	if !known {
		refuse(s.unknownOp())
	}
	for i, attribute := range s.Attributes {
		key := attribute.Key
		if !slices.Contains(form.keys, key.Text) {
			refuse(s.unknownKey(key, form.keys))
		}
		if s.attribute(key.Text) != &s.Attributes[i] {
			refuse(ir.Errorf(key.Pos, "%s= is given twice", key.Text))
		}
	}
	if count := len(s.Operands); count < form.operands || count > form.operands && !form.variadic {
		refuse(s.wrongCount(form))
	}
	return form.build(s)
}

func (s *statement) wrongCount(form form) *ir.Error {
	for _, operand := range s.Operands {
		if strings.Contains(operand.Text, ",") || strings.LastIndex(operand.Text, "%") > 0 {
			s.resolve(operand) // operands that have run together explain the count
		}
	}
	wanted := fmt.Sprintf("%d operands", form.operands)
	if form.operands == 1 {
		wanted = "1 operand"
	}
	if form.variadic {
		wanted = "at least " + wanted
	}
	return s.errorf("%s takes %s, not %d", s.Op.Text, wanted, len(s.Operands))
}

func (s *statement) unknownOp() *ir.Error {
	op := syntax.Abridge(s.Op.Text)
	if _, known := forms[strings.ToLower(op)]; known {
		return s.errorf("the op %s has uppercase letters", op).WithHint("ops are lowercase: write %s", strings.ToLower(op))
	}
	if _, _, err := s.Op.Literal(); err == nil {
		return s.errorf("expected an op, found a literal").WithHint("write const %s", op)
	}
	return suggest(s.errorf("unknown op %s", op), op, "", maps.Keys(forms))
}

func (s *statement) unknownKey(key syntax.Token, keys []string) *ir.Error {
	err := ir.Errorf(key.Pos, "%s has no attribute %s", s.Op.Text, syntax.Abridge(key.Text))
	switch {
	case key.Text == "addrspace", key.Text == "slot" && s.Op.Text == "param":
		return err.WithHint("%s: write param 0 dtype=f32 for an argument, or buffer 4 dtype=f32 slot=0 for memory", syntax.LaterEdition(key.Text+"="))
	case len(keys) > 0:
		err.WithHint("it takes %s=", strings.Join(keys, "=, "))
	}
	return suggest(err, key.Text, "", slices.Values(keys))
}

// suggest adds a hint that names the candidate closest to a misspelt word, if one is close.
func suggest(err *ir.Error, word, sigil string, candidates iter.Seq[string]) *ir.Error {
	if word != syntax.Abridge(word) {
		return err
	}
	best, bestDistance := "", min(len(word)/2, 2)+1
	for candidate := range candidates {
		if len(candidate) > len(word)+2 {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate))
		if distance < bestDistance || distance == bestDistance && candidate < best {
			best, bestDistance = candidate, distance
		}
	}
	if best != "" {
		err.WithHint("did you mean %s%s?", sigil, best)
	}
	return err
}

func (s *statement) resolve(operand syntax.Token) *ir.Node {
	if !operand.IsReference() {
		dtype, bits, err := operand.Literal()
		if err != nil && s.names[operand.Text].node != nil {
			err.WithHint("did you mean %%%s?", syntax.Abridge(operand.Text))
		}
		refuse(err)
		return s.graph.Const(dtype, bits)
	}
	name, err := operand.Reference()
	refuse(err)
	n := s.names[name].node
	switch {
	case n == nil && s.failed[name]:
		refuse(errFollowOn)
	case n == nil:
		s.failed[name] = true
		err := ir.Errorf(operand.Pos, "%%%s is not defined", syntax.Abridge(name)).WithHint("a name is defined above its first use")
		refuse(suggest(err, name, "%", maps.Keys(s.names)))
	}
	return n
}

// operand returns operand i, whose op must be of the kind that wanted describes.
func (s *statement) operand(i int, accepts func(ir.Op) bool, wanted string) *ir.Node {
	n := s.resolve(s.Operands[i])
	if accepts(n.Op) {
		return n
	}
	err := s.operandError(i, "is %s, but %s needs %s here", describe(n), s.Op.Text, wanted)
	if n.Op.IsMemory() && accepts(ir.Load) {
		err.WithHint("read it first: load %s", s.spelling(i))
	}
	refuse(err)
	return nil
}

func describe(n *ir.Node) string {
	switch n.Op {
	case ir.View:
		return "a view of memory"
	case ir.Buffer, ir.Alloc, ir.After:
		return "memory"
	case ir.Store, ir.End:
		return "an effect"
	case ir.Assert:
		return "an assert"
	case ir.Range:
		return "a range"
	}
	return "a value"
}

// value returns operand i, which must have one of the dtypes, if any are given.
func (s *statement) value(i int, dtypes ...ir.DType) *ir.Node {
	n := s.operand(i, ir.Op.IsValue, "a value")
	if len(dtypes) == 0 || slices.Contains(dtypes, n.DType) {
		return n
	}
	names := make([]string, len(dtypes))
	for k, dtype := range dtypes {
		names[k] = dtype.String()
	}
	err := s.operandError(i, "is %v, but %s needs %s here", n.DType, s.Op.Text, strings.Join(names, " or "))
	if s.Op.Text == "div" && n.DType == ir.F32 {
		refuse(err.WithHint("fdiv divides floats"))
	}
	refuse(err.WithHint("%s", s.conversion(i, n, dtypes[0])))
	return nil
}

// conversion says how to give operand i another dtype.
func (s *statement) conversion(i int, n *ir.Node, dtype ir.DType) string {
	if !s.Operands[i].IsReference() && n.DType == ir.I32 && dtype == ir.F32 {
		return fmt.Sprintf("%s is an i32 literal; write %[1]s.0 for an f32", s.spelling(i))
	}
	return fmt.Sprintf("there is no implicit conversion: use cast %s dtype=%v", s.spelling(i), dtype)
}

// closed returns operand i as value does, and refuses one with an open range.
func (s *statement) closed(i int, dtypes ...ir.DType) *ir.Node {
	n := s.value(i, dtypes...)
	if len(n.Open) > 0 {
		refuse(s.operandError(i, "depends on the open range %%%s, which this %s may not", n.Open[0].Name, s.Op.Text).
			WithHint("inside a loop use scalar ops, loads, stores, stack, index and shrink"))
	}
	return n
}

// scalar returns operand i, an offset or a bound.
func (s *statement) scalar(i int) *ir.Node {
	n := s.value(i, ir.I32)
	if len(n.Shape) > 0 {
		refuse(s.operandError(i, "is %s, but %s needs an i32 scalar here", n.Type(), s.Op.Text))
	}
	return n
}

// sameDType refuses operands i and j, which are a and b, unless they have one dtype.
func (s *statement) sameDType(i int, a *ir.Node, j int, b *ir.Node) {
	if a.DType == b.DType {
		return
	}
	if a.Op == ir.Const && a.DType != ir.F32 && (b.Op != ir.Const || b.DType == ir.F32) {
		i, a, j, b = j, b, i, a // blame the literal
	}
	refuse(s.operandError(j, "is %v, but %s is %v", b.DType, s.spelling(i), a.DType).WithHint("%s", s.conversion(j, b, a.DType)))
}

// sameShape refuses operands i and j, which are a and b, unless they have one shape.
func (s *statement) sameShape(i int, a *ir.Node, j int, b *ir.Node) {
	if slices.Equal(a.Shape, b.Shape) {
		return
	}
	if a.Op.IsValue() && (a.Shape.Size() < b.Shape.Size() || len(a.Shape) == 0) {
		i, a, j, b = j, b, i, a // blame the smaller
	}
	err := s.operandError(j, "has shape %v, but %s has shape %v", b.Shape, s.spelling(i), a.Shape)
	switch {
	case len(a.Shape) > 0 && expandable(b.Shape, a.Shape):
		err.WithHint("there is no implicit broadcast: use expand %s shape=%v", s.spelling(j), a.Shape)
	case a.Shape.Size() == b.Shape.Size():
		err.WithHint("use reshape %s shape=%v", s.spelling(j), a.Shape)
	case a.Shape.Size()%b.Shape.Size() == 0:
		err.WithHint("there is no implicit broadcast: reshape %s to have size-1 axes, then expand them", s.spelling(j))
	}
	refuse(err)
}

// alike returns the operands from the first on, which must have one type.
func (s *statement) alike(first int, dtypes ...ir.DType) []*ir.Node {
	args := make([]*ir.Node, len(s.Operands)-first)
	for k := range args {
		args[k] = s.value(first+k, dtypes...)
		s.sameDType(first, args[0], first+k, args[k])
		s.sameShape(first, args[0], first+k, args[k])
	}
	return args
}
