package randprog

import (
	"fmt"
	"slices"
	"strings"
)

// Shrink returns a shorter program for which fails still holds. It works on statements, where rapid would work on the
// random draws and need many more trials, each of which costs a run of the C compiler. Fails must refuse an invalid program.
func (p Program) Shrink(fails func(Program) bool) Program {
	for progress := true; progress; {
		progress = false
		for _, s := range slices.Backward(slices.Clone(p)) {
			for _, candidate := range p.without(s.name) {
				if candidate = candidate.pruned(); len(candidate) < len(p) && fails(candidate) {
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
func (p Program) without(name string) []Program {
	at := slices.IndexFunc(p, func(s statement) bool { return s.name == name })
	if at < 0 {
		return nil
	}
	s := p[at]
	dropped := map[string]bool{name: true}
	candidates := []Program{slices.DeleteFunc(slices.Clone(p), func(user statement) bool {
		dropped[user.name] = dropped[user.name] || slices.ContainsFunc(user.words, func(word string) bool { return dropped[word] })
		return dropped[user.name]
	})}
	if s.dtype != "" {
		const firstSpareSlot = 1000
		candidates = append(candidates, slices.Replace(slices.Clone(p), at, at+1,
			statement{value{name: name + "_in"}, strings.Fields(fmt.Sprintf("buffer %d dtype=%s slot=%d%s", size(s.shape), s.dtype, firstSpareSlot, strings.TrimPrefix(name, "%v")))},
			statement{value{name: name + "_flat"}, []string{"load", name + "_in"}},
			statement{s.value, strings.Fields(fmt.Sprintf("reshape %s_flat shape=%v", name, s.shape))}))
	}
	for _, operand := range s.words {
		if strings.HasPrefix(operand, "%") {
			candidates = append(candidates, p.renamed(name, operand, at))
		}
	}
	return candidates
}

// renamed drops the statement at a position, and has its users use another name.
func (p Program) renamed(old, replacement string, at int) Program {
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
func (p Program) pruned() Program {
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
