package cscan

import (
	"slices"
	"strings"
)

// A unit is the kernel's own declarations, with those of the system's headers that it uses.
//
// Leaving the rest out makes parsing quick, and spares the parser most of what it cannot read. Keeping what is used
// means that code gains nothing by posing as a header.
type unit struct {
	Kernel
	tokens        []token
	declarations  []declaration
	posesAsHeader bool
}

// A declaration is one item at file scope.
type declaration struct {
	tokens []token
	body   int // where a function's body starts, else len(tokens)
}

func (d declaration) isSystem() bool {
	return !slices.ContainsFunc(d.tokens, func(t token) bool { return !t.system })
}

type wordSet map[string]bool

func words(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

var (
	attributeWords = words("__attribute__ __attribute")
	assemblyWords  = words("asm __asm __asm__")
	tagWords       = words("struct union enum")
	// Parentheses after these are not a function's.
	operatorWords = words("__attribute__ __attribute asm __asm __asm__ _Alignas _Atomic _Static_assert typeof __typeof __typeof__")
	typeWords     = words(`void char short int long float double signed unsigned _Bool _Complex const volatile restrict
		static extern inline typedef struct union enum __inline __inline__ __extension__ __restrict __signed__ __int128`)
)

func newUnit(kernel Kernel) *unit {
	all := splitDeclarations(lex(kernel.Name, string(kernel.Preprocessed)))
	declaredBy, typeNames := map[string][]int{}, wordSet{}
	var own, unnamed []int
	for i, d := range all {
		if !d.isSystem() || assemblyWords[d.tokens[0].text] {
			own = append(own, i)
		}
		isTypedef := slices.ContainsFunc(d.tokens[:d.body], func(t token) bool { return t.text == "typedef" })
		names := d.declaredNames(typeNames)
		for _, name := range names {
			declaredBy[name] = append(declaredBy[name], i)
			typeNames[name] = isTypedef && d.isSystem()
		}
		if len(names) == 0 && (!d.isSystem() || assemblyWords[d.tokens[0].text]) {
			unnamed = append(unnamed, i)
		}
	}
	kept := usedBy(append(own, declaredBy["kernel"]...), all, declaredBy)
	reached := usedBy(append(unnamed, declaredBy["kernel"]...), all, declaredBy)
	u := &unit{Kernel: kernel, posesAsHeader: lineMarker.Match(kernel.Source)}
	for i, d := range all {
		if kept[i] {
			for j := range d.tokens {
				d.tokens[j].unreached = !reached[i]
			}
			u.declarations = append(u.declarations, d)
			u.tokens = append(u.tokens, d.tokens...)
		}
	}
	return u
}

// usedBy marks the declarations in queue, those of every name that they mention, and so on.
func usedBy(queue []int, all []declaration, declaredBy map[string][]int) []bool {
	used, mentioned := make([]bool, len(all)), wordSet{}
	for ; len(queue) > 0; queue = queue[1:] {
		if i := queue[0]; !used[i] {
			used[i] = true
			for _, t := range all[i].tokens {
				if !mentioned[t.text] {
					queue, mentioned[t.text] = append(queue, declaredBy[t.text]...), true
				}
			}
		}
	}
	return used
}

func (u *unit) atLine(line int) place { return place{file: u.Name, line: line} }

// closing returns the index of the bracket that closes tokens[open], or the last index.
func closing(tokens []token, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i].text {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return len(tokens) - 1
}

func splitDeclarations(tokens []token) []declaration {
	var all []declaration
	for len(tokens) > 0 {
		d := firstDeclaration(tokens)
		all, tokens = append(all, d), tokens[len(d.tokens):]
	}
	return all
}

func firstDeclaration(tokens []token) declaration {
	var afterParameters, initialized bool
	for i := 0; i < len(tokens); i = closing(tokens, i) + 1 {
		switch text := tokens[i].text; {
		case text == ";":
			return declaration{tokens[:i+1], i + 1}
		case text == "{" && (i == 0 || afterParameters && !initialized):
			return declaration{tokens[:closing(tokens, i)+1], i}
		case text == "(" && i > 0 && !operatorWords[tokens[i-1].text]:
			afterParameters = true
		case text == "=":
			initialized = true
		case tagWords[text]:
			afterParameters = false
		}
	}
	return declaration{tokens, len(tokens)}
}

// declaredNames returns the names that a declaration introduces, and at worst a few more.
func (d declaration) declaredNames(typeNames wordSet) []string {
	var names []string
	tokens, isEnum := d.tokens[:d.body], false
	for i := 0; i+1 < len(tokens); i++ {
		t, next := tokens[i], tokens[i+1]
		switch {
		case t.text == "enum":
			isEnum = true
		case t.text == "(" && next.text == "*" && (i == 0 || tokens[i-1].text != ")"):
			// the name is inside, as in int (*name)(void)
		case t.text == "(" || t.text == "[" || t.text == "{" && !isEnum:
			i = closing(tokens, i)
		case !t.isWord() || typeWords[t.text] || operatorWords[t.text] || typeNames[t.text]:
		case operatorWords[next.text] || !next.isWord() && next.text != "*":
			names = append(names, t.text)
		}
	}
	return names
}

// placeOf returns where a name is first used: in a body of the kernel's own, or failing that anywhere.
func (u *unit) placeOf(name string) (at place, found bool) {
	if at, found = u.ownUseOf(name); found {
		return at, true
	}
	if i := slices.IndexFunc(u.tokens, func(t token) bool { return t.text == name }); i >= 0 {
		return u.tokens[i].place, true
	}
	return u.atLine(1), false
}

func (u *unit) ownUseOf(name string) (at place, found bool) {
	for _, d := range u.declarations {
		if i := slices.IndexFunc(d.tokens[d.body:], func(t token) bool { return t.text == name }); i >= 0 && !d.isSystem() {
			return d.tokens[d.body+i].place, true
		}
	}
	return place{}, false
}

// ownPlace moves a place within a header's inline function to where the kernel uses that function.
func (u *unit) ownPlace(at place) place {
	for _, d := range u.declarations {
		if d.isSystem() && slices.ContainsFunc(d.tokens[d.body:], func(t token) bool { return t.place == at }) {
			for _, name := range d.declaredNames(nil) {
				if use, found := u.ownUseOf(name); found {
					use.unreached = at.unreached
					return use
				}
			}
		}
	}
	return at
}
