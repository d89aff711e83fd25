package cgen

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/cgen/helpers"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// file collects the definitions of a program, each after those that it uses. The kernel comes last.
type file struct {
	tuned     bool
	threads   int
	indexType string
	// anonymous leaves the program's names out. The text of a function then depends only on what it does, so equal ones
	// are shared, and an edit elsewhere leaves it as it was.
	anonymous bool

	definitions []*definition
	byText      map[string]*definition
	functions   map[*loops.Program]*definition
}

func newFile(indexType string) *file {
	return &file{indexType: indexType, byText: map[string]*definition{}, functions: map[*loops.Program]*definition{}}
}

// definition is a function or a table.
type definition struct {
	name, text string
	// prototype declares a function to another unit. A table has none, and goes into each unit that uses it.
	prototype string
	needs
}

// needs is what a definition's text mentions, in its order.
type needs struct {
	helpers     []string
	definitions []*definition
}

// nameMark stands for a definition's name until it has one.
const nameMark = "@"

// define names a definition and adds it, unless there is an equal one.
func (f *file) define(kind string, d definition) *definition {
	if equal := f.byText[d.text]; equal != nil {
		return equal
	}
	f.byText[d.text], f.definitions = &d, append(f.definitions, &d)
	d.name = fmt.Sprintf("uir_%s%d", kind, len(f.definitions)-1)
	if f.anonymous {
		d.name = fmt.Sprintf("uir_%s_%.8x", kind, sha256.Sum256([]byte(d.text)))
	}
	d.text, d.prototype = strings.ReplaceAll(d.text, nameMark, d.name)+"\n", strings.ReplaceAll(d.prototype, nameMark, d.name)
	return &d
}

// whole returns all the definitions, after the helpers that they need.
func (f *file) whole() string {
	var used []string
	var code strings.Builder
	for _, d := range f.definitions {
		used = append(used, d.helpers...)
		code.WriteString(d.text)
	}
	if len(used) == 0 {
		return code.String()
	}
	return helpers.Link(used) + "\n" + code.String()
}
