package template

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"math"
	"slices"
	"strconv"
	"strings"
)

// These two bound the numbers that an expression can make.
const (
	maxExpressionBytes = 200
	maxShift           = 62
)

var errNotFinite = errors.New("its value is not a finite f32")

var errForm = errors.New("an expression has only sizes, numbers, parentheses, + - * / % << >>, min, max and sqrt")

// evaluate computes a constant expression exactly, as Go does: a quotient of whole numbers is truncated.
func evaluate(text string, sizes []Size) (constant.Value, error) {
	if len(text) > maxExpressionBytes {
		return nil, fmt.Errorf("an expression has at most %d bytes", maxExpressionBytes)
	}
	// Go's parser would drop the rest as a comment, and {n//2} would be n.
	if strings.Contains(text, "//") {
		return nil, errors.New("there is no //: a / of whole numbers already truncates")
	}
	tree, err := parser.ParseExpr(text)
	if err != nil || strings.Contains(text, "/*") {
		return nil, errForm
	}
	return scope(sizes).value(tree)
}

type scope []Size

func (s scope) value(tree ast.Expr) (constant.Value, error) {
	switch e := tree.(type) {
	case *ast.ParenExpr:
		return s.value(e.X)
	case *ast.Ident:
		if i := indexOf(s, e.Name); i >= 0 {
			return constant.MakeInt64(int64(s[i].Value)), nil
		}
		return nil, fmt.Errorf("there is no size %s", e.Name)
	case *ast.BasicLit:
		if n, err := strconv.ParseInt(e.Value, 10, 64); err == nil {
			return constant.MakeInt64(n), nil // as in a statement, a leading 0 does not mean octal
		} else if e.Kind == token.INT || e.Kind == token.FLOAT {
			return constant.MakeFromLiteral(e.Value, e.Kind, 0), nil
		}
	case *ast.UnaryExpr:
		return s.apply(e.Op.String(), &ast.BasicLit{Value: "0"}, e.X)
	case *ast.BinaryExpr:
		return s.apply(e.Op.String(), e.X, e.Y)
	case *ast.CallExpr:
		if name, ok := e.Fun.(*ast.Ident); ok {
			return s.apply(name.Name, e.Args...)
		}
	}
	return nil, errForm
}

var operators = map[string]token.Token{
	"+": token.ADD, "-": token.SUB, "*": token.MUL, "/": token.QUO, "%": token.REM, "<<": token.SHL, ">>": token.SHR,
}

// apply computes an operator or a function.
func (s scope) apply(name string, operands ...ast.Expr) (constant.Value, error) {
	values := make([]constant.Value, len(operands))
	for i, operand := range operands {
		var err error
		if values[i], err = s.value(operand); err != nil {
			return nil, err
		} else if values[i].Kind() == constant.Unknown {
			return nil, errNotFinite
		}
	}
	whole := !slices.ContainsFunc(values, func(v constant.Value) bool { return v.Kind() != constant.Int })
	if op, ok := operators[name]; ok {
		return arithmetic(values[0], op, values[1], whole)
	}
	switch {
	case name == "sqrt" && len(values) == 1:
		x, _ := constant.Float64Val(values[0])
		return constant.MakeFloat64(math.Sqrt(x)), nil
	case (name == "min" || name == "max") && len(values) == 2:
		chosen := values[0]
		if constant.Compare(values[0], token.LSS, values[1]) == (name == "max") {
			chosen = values[1]
		}
		if !whole {
			chosen = constant.ToFloat(chosen)
		}
		return chosen, nil
	}
	return nil, errForm
}

func arithmetic(x constant.Value, op token.Token, y constant.Value, whole bool) (constant.Value, error) {
	shifts := op == token.SHL || op == token.SHR
	switch {
	case !whole && (shifts || op == token.REM):
		return nil, fmt.Errorf("%v takes whole numbers", op)
	case shifts:
		count, exact := constant.Uint64Val(y)
		if !exact || count > maxShift {
			return nil, fmt.Errorf("the count of a shift is from 0 to %d, not %v", maxShift, y)
		}
		return constant.Shift(x, op, uint(count)), nil
	case (op == token.QUO || op == token.REM) && constant.Sign(y) == 0:
		return nil, errors.New("division by zero")
	case op == token.QUO && whole:
		op = token.QUO_ASSIGN // how go/constant is asked to truncate
	}
	return constant.BinaryOp(x, op, y), nil
}

// literal spells a value as an i32 literal, or as the shortest f32 literal that has its bits.
func literal(value constant.Value) (string, error) {
	if value.Kind() == constant.Int {
		return value.ExactString(), nil
	}
	double, _ := constant.Float64Val(value)
	single := float32(double)
	if value.Kind() == constant.Unknown || math.IsInf(float64(single), 0) {
		return "", errNotFinite
	}
	text := strconv.FormatFloat(float64(single), 'g', -1, 32)
	// A literal is read as a double and then rounded again, which a rare shortest form does not survive.
	if read, _ := strconv.ParseFloat(text, 64); float32(read) != single {
		text = strconv.FormatFloat(float64(single), 'g', -1, 64)
	}
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text, nil
}
