package syntax

import (
	"math"
	"strconv"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// IsReference reports whether the token is meant as a %name.
func (t Token) IsReference() bool { return strings.HasPrefix(t.Text, "%") }

// Reference returns the name in a %name.
func (t Token) Reference() (string, *ir.Error) {
	name := t.Text[1:]
	for i := range len(name) {
		if name[i] == '%' {
			return "", t.errorAt(i+1, "a space must separate operands")
		}
		if !isNameByte(name[i]) {
			return "", t.malformed("a name").WithHint("%s", t.hintOr(nameRule))
		}
	}
	if name == "" {
		return "", t.errorAt(0, "a name must follow the %")
	}
	return name, nil
}

// Number reads bare digits: a size, a slot or an axis.
func (t Token) Number() (int64, *ir.Error) {
	if !isDigits(t.Text) {
		return 0, t.malformed("an unsigned whole number").WithHint("%s", t.hintOr("sizes, slots and axes are bare digits, never names"))
	}
	n, err := strconv.ParseInt(t.Text, 10, 64)
	if err != nil {
		return 0, ir.Errorf(t.Pos, "%s is past the limit on a number, %d", Abridge(t.Text), math.MaxInt64)
	}
	return n, nil
}

// Literal reads an i32, f32 or bool literal.
func (t Token) Literal(e *edition.Edition) (ir.DType, uint32, *ir.Error) {
	dtype, bits, err := t.decimalLiteral()
	switch {
	case err != nil && strings.HasPrefix(strings.ToLower(strings.TrimLeft(t.Text, "+-")), "0x"):
		return t.hexLiteral(e)
	case dtype == ir.F32 && e.IntegerScalars:
		return 0, 0, ir.Errorf(t.Pos, "%s is a float, and the %s has none", Abridge(t.Text), e.Name)
	}
	return dtype, bits, err
}

func (t Token) hexLiteral(e *edition.Edition) (ir.DType, uint32, *ir.Error) {
	if v, err := strconv.ParseUint(strings.TrimPrefix(t.Text, "0x"), 16, 31); err == nil && e.FreeForm {
		return ir.I32, uint32(v), nil
	}
	decimal := "it in decimal"
	if v, err := strconv.ParseInt(t.Text, 0, 64); err == nil && math.MinInt32 <= v && v <= math.MaxUint32 {
		decimal = strconv.Itoa(int(int32(v)))
	}
	if e.FreeForm {
		return 0, 0, t.malformed("a literal").WithHint("hex is 0x and its digits, with no sign, up to 0x7fffffff: write %s", decimal)
	}
	return 0, 0, t.malformed("a literal").WithHint("%s write %s", InSecondEdition("a hex literal"), decimal)
}

func (t Token) decimalLiteral() (ir.DType, uint32, *ir.Error) {
	switch unsigned := strings.TrimPrefix(t.Text, "-"); {
	case t.Text == "false":
		return ir.Bool, 0, nil
	case t.Text == "true":
		return ir.Bool, 1, nil
	case t.Text == "nan":
		return ir.F32, ir.NaN, nil
	case isDigits(unsigned):
		v, err := strconv.ParseInt(t.Text, 10, 32)
		if err != nil {
			return 0, 0, ir.Errorf(t.Pos, "%s does not fit in i32", Abridge(t.Text)).WithHint("for an f32, write %s.0", Abridge(t.Text))
		}
		return ir.I32, uint32(v), nil
	case unsigned == "inf" || isDecimal(unsigned):
		v, _ := strconv.ParseFloat(t.Text, 64) // the only error left is overflow, which rightly gives an infinity
		return ir.F32, math.Float32bits(float32(v)), nil
	}
	return 0, 0, t.malformed("a literal").WithHint("%s", t.hintOr("literals look like 7, -1.5, 1e8, inf, nan, true and false; a name starts with %"))
}

func isDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

func isDecimal(s string) bool {
	if e := strings.IndexAny(s, "eE"); e >= 0 {
		exponent := s[e+1:]
		if !isDigits(exponent) && (exponent == "" || !strings.Contains("+-", exponent[:1]) || !isDigits(exponent[1:])) {
			return false
		}
		s = s[:e]
	}
	whole, fraction, _ := strings.Cut(s, ".")
	return (whole != "" || fraction != "") && (whole == "" || isDigits(whole)) && (fraction == "" || isDigits(fraction))
}

// after returns the place that many bytes into the token.
func (t Token) after(offset int) ir.Pos {
	return ir.Pos{Line: t.Pos.Line, Col: t.Pos.Col + int32(offset)}
}

func (t Token) errorAt(offset int, cause string) *ir.Error {
	return &ir.Error{Pos: t.after(offset), Cause: cause}
}

func (t Token) malformed(wanted string) *ir.Error {
	if comma := strings.IndexByte(t.Text, ','); comma >= 0 {
		return t.errorAt(comma, "unexpected comma in "+Abridge(t.Text))
	}
	return t.errorAt(0, Abridge(t.Text)+" is not "+wanted)
}

// hintOr returns advice on a common slip in the token, or else the general rule.
func (t Token) hintOr(rule string) string {
	lower := strings.ToLower(t.Text)
	unsigned := strings.TrimLeft(lower, "+-")
	switch {
	case strings.Contains(lower, ","):
		return "spaces separate operands and the items of a list, as in [2 3], and a decimal point is a dot"
	case t.IsReference():
		return rule
	case strings.HasPrefix(lower, "+"):
		return "leave out the +"
	case unsigned == "nan", unsigned == "true", unsigned == "false":
		return "write " + unsigned
	case unsigned == "infinity", unsigned == "inf":
		return "write inf or -inf"
	case strings.HasSuffix(unsigned, "f") && isDecimal(strings.TrimSuffix(unsigned, "f")):
		return "leave out the f"
	}
	return rule
}
