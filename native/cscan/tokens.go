package cscan

import (
	"bytes"
	"slices"
	"strings"
)

func (f *findings) checkSize(limit int) {
	if limit > 0 && len(f.Source) > limit {
		line := 1 + bytes.Count(f.Source[:limit], []byte("\n"))
		f.add(Size, f.atLine(line), "the file has %d bytes, and passes the size limit of %d here "+
			"(if it grows with the buffers, a vector was unrolled where it needs a loop)", len(f.Source), limit)
	}
}

// checkTokens checks the rules that forbid a reserved word, for which a tree has nothing to add.
func (f *findings) checkTokens(rules Rules) {
	// Some macros of the system, such as _MM_TRANSPOSE4_PS, are wrapped in do { } while (0).
	spellsDo := slices.ContainsFunc(lex(f.Name, string(f.Source)), func(t token) bool { return t.text == "do" })
	for _, d := range f.declarations {
		tokens, isSystem := d.tokens, d.isSystem()
		isSystem = isSystem && (!f.posesAsHeader || !rules.NoOptimizePragmas && !rules.NoTargetAttributes)
		if isSystem && !assemblyWords[tokens[0].text] {
			tokens = tokens[d.body:]
		}
		endsDo := map[int]bool{}
		for i, t := range tokens {
			switch rest := tokens[i+1:]; {
			case t.text == "for" && rules.Loopless:
				f.add(Loopless, t.place, "`for` breaks the loop rule: this program has only scalars and short vectors, so its kernel must be loopless")
			case t.text == "do" && startsWith(rest, "{") && !rules.AnyLoop:
				end := closing(tokens, i+1) + 1
				endsDo[end] = true
				if spellsDo || !startsWith(tokens[end:], "while", "(", "0", ")") {
					f.add(ControlFlow, t.place, "`do` ... `while` is not allowed: a kernel may loop only with `for`")
				}
			case (t.text == "while" || t.text == "do" || t.text == "goto") && !rules.AnyLoop && !endsDo[i]:
				f.add(ControlFlow, t.place, "`%s` is not allowed: a kernel may loop only with `for`", t.text)
			case assemblyWords[t.text] && len(rest) > 0 && (rest[0].text == "(" || rest[0].isWord()):
				f.add(Assembly, t.place, "inline assembly (`%s`) is not allowed", t.text)
			case attributeWords[t.text] && startsWith(rest, "(", "(") && !isSystem:
				f.checkAttributes(rest[2:max(2, closing(rest, 1))])
			case t.text == "[" && startsWith(rest, "["):
				f.checkAttributes(rest[1:max(1, closing(rest, 0))])
			case t.text == "#" || t.text == `\`:
				f.add(Attributes, t.place, "a macro leaves `%s` in the preprocessed text, which is not allowed", t.text)
			}
		}
	}
}

func startsWith(tokens []token, texts ...string) bool {
	return len(tokens) >= len(texts) &&
		slices.EqualFunc(tokens[:len(texts)], texts, func(t token, text string) bool { return t.text == text })
}

func (f *findings) checkAttributes(list []token) {
	for i := 0; i < len(list); i = closing(list, i) + 1 {
		name := strings.Trim(list[i].text, "_")
		if list[i].isWord() && !allowedAttributes[name] && !startsWith(list[i+1:], ":") {
			f.add(Attributes, list[i].place, "the attribute `%s` is not allowed: only those that tune a function or a type are", name)
		}
		f.checkTuning(list[i].place, name, name == "optimize", name == "target")
	}
}

// checkBuiltinTokens stands in for the tree: builtins leave no symbol in the object.
func (f *findings) checkBuiltinTokens() {
	for i, t := range f.tokens {
		if strings.HasPrefix(t.text, builtinPrefix) && startsWith(f.tokens[i+1:], "(") && !mayCall(t.text) {
			f.forbidCall(t.place, t.text)
		}
	}
}
