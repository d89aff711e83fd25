package cscan

import (
	"fmt"
	"reflect"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"modernc.org/cc/v4"
)

// prelude gives the parser what compilers have built in. Builtins that take a type become expressions.
const prelude = `
#define __extension__
#define _Nullable
#define _Nonnull
#define _Null_unspecified
#define __builtin_va_arg(list, type) (*(type *)(list))
#define __builtin_offsetof(type, member) sizeof(type)
#define __builtin_types_compatible_p(a, b) 1
#define __builtin_convertvector(value, type) ((type)(value))
#define __builtin_bit_cast(type, value) ((type)(value))
typedef void *__builtin_va_list;
int __predefined_declarator;
`

// The parser gets one token a line, so that its line numbers are indices of unit.tokens.
const tokensFile = "<tokens>"

type tree struct {
	ast       *cc.AST
	typeError error // if not nil, the declarators have no types
}

func parse(u *unit) (result tree, err error) {
	defer func() {
		if recover() != nil {
			err = fmt.Errorf("the C parser failed")
		}
	}()
	abi, err := cc.NewABI(runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return tree{}, err
	}
	var text strings.Builder
	for _, t := range u.tokens {
		text.WriteString(t.text + "\n")
	}
	// Header: only declarations need types. The C compiler has judged the bodies, and knows its extensions better.
	config := &cc.Config{
		ABI: abi, Header: true, IgnoreStaticAssert: true,
		DefaultSizeT: cc.ULong, DefaultPtrdiffT: cc.Long, DefaultWcharT: cc.Int,
	}
	sources := []cc.Source{{Name: "<predefined>", Value: prelude}, {Name: tokensFile, Value: text.String()}}
	if result.ast, err = cc.Translate(config, sources); err == nil {
		return result, nil
	}
	result.typeError = u.stumble(err)
	if result.ast, err = cc.Parse(config, sources); err != nil {
		return tree{}, u.stumble(err)
	}
	return result, nil
}

// stumble restates the parser's complaint in terms of the source.
func (u *unit) stumble(err error) error {
	if match := regexp.MustCompile(tokensFile + `:(\d+):`).FindStringSubmatch(err.Error()); match != nil {
		if line, _ := strconv.Atoi(match[1]); 0 < line && line <= len(u.tokens) {
			t := u.tokens[line-1]
			return fmt.Errorf("the C parser does not understand `%s` at %s:%d", t.text, t.file, t.line)
		}
	}
	return fmt.Errorf("the C parser does not understand the file")
}

func (u *unit) placeOfToken(t cc.Token) place {
	if at := t.Position(); at.Filename == tokensFile && 0 < at.Line && at.Line <= len(u.tokens) {
		return u.tokens[at.Line-1].place
	}
	return u.atLine(1)
}

// inspect calls visit for node and, wherever visit returns true, for the nodes beneath.
func inspect(node cc.Node, visit func(cc.Node) bool) {
	value := reflect.ValueOf(node)
	if value.Kind() != reflect.Pointer || value.IsNil() || !visit(node) {
		return
	}
	for i, fields := 0, value.Elem(); i < fields.NumField(); i++ {
		field := fields.Field(i)
		if kind := field.Kind(); field.CanInterface() && (kind == reflect.Pointer || kind == reflect.Interface) {
			if child, ok := field.Interface().(cc.Node); ok {
				inspect(child, visit)
			}
		}
	}
}
