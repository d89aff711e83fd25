package randprog

import (
	"slices"
	"strconv"
	"strings"
)

// Shrink returns a shorter program for which fails still holds. It works on statements, where rapid would work on the
// random draws and need many more trials, each of which costs a run of the C compiler. Fails must refuse an invalid program.
func (p Program) Shrink(fails func(Program) bool) Program {
	for progress := true; progress; {
		progress = false
		for _, s := range slices.Backward(slices.Clone(p.statements)) {
			for _, fewer := range p.statements.without(s.name, p.Edition) {
				if candidate := (Program{p.Edition, fewer.pruned()}); len(candidate.statements) < len(p.statements) && fails(candidate) {
					p, progress = candidate, true
					break
				}
			}
		}
	}
	return p
}

// without lists ways to do without a statement: drop its users too, read its value from a new buffer, or use one of its
// operands instead.
func (p statements) without(name string, edition Edition) []statements {
	at := slices.IndexFunc(p, func(s statement) bool { return s.name == name })
	if at < 0 {
		return nil
	}
	s := p[at]
	dropped := map[string]bool{name: true}
	candidates := []statements{slices.DeleteFunc(slices.Clone(p), func(user statement) bool {
		dropped[user.name] = dropped[user.name] || slices.ContainsFunc(user.words, func(word string) bool { return dropped[word] })
		return dropped[user.name]
	})}
	if s.dtype != "" {
		const firstSpareSlot = 1000
		number, _ := strconv.Atoi(strings.TrimPrefix(name, "%v"))
		candidates = append(candidates, slices.Replace(slices.Clone(p), at, at+1,
			statement{value: value{name: name + "_in"}, words: strings.Fields(edition.buffer(s.dtype, size(s.shape), firstSpareSlot+number, nil))},
			statement{value: value{name: name + "_flat"}, words: []string{"load", name + "_in"}},
			statement{value: s.value, words: strings.Fields("reshape " + name + "_flat " + edition.list("shape", s.shape))}))
	}
	for _, operand := range s.words {
		if strings.HasPrefix(operand, "%") {
			candidates = append(candidates, p.renamed(name, operand, at))
		}
	}
	return candidates
}

// renamed drops the statement at a position, and has its users use another name.
func (p statements) renamed(old, replacement string, at int) statements {
	result := slices.Delete(slices.Clone(p), at, at+1)
	for i := at; i < len(result); i++ {
		result[i].words = slices.Clone(result[i].words)
		for k, word := range result[i].words {
			if word == old {
				result[i].words[k] = replacement
			}
		}
	}
	return result
}

// pruned drops what lies beneath no after.
func (p statements) pruned() statements {
	needed := map[string]bool{}
	for _, s := range slices.Backward(p) {
		if needed[s.name] = needed[s.name] || s.words[0] == "after"; needed[s.name] {
			for _, word := range s.words {
				needed[word] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(p), func(s statement) bool { return !needed[s.name] })
}
