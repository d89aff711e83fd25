package isolate

import (
	"maps"
	"slices"
	"strconv"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// A draft is a program with its inputs, in a form that is easy to edit: the statements may be in any order, and those
// that no root or probe needs are left out when it is built. Edits return copies.
type draft struct {
	edition    *edition.Edition
	statements []statement
	roots      []string
	probes     []probe
	data       contents

	keepSlots bool // otherwise they are numbered from 0, with no gaps
	declare   bool // small inputs are written into the text
}

// contents is what buffers and inputs hold, by name. One that is missing holds zeros.
type contents map[string][]byte

// A probe stores a value, or a version of memory, in a buffer of its own.
type probe struct {
	name string
	at   []int // if not empty, only the part at this index on the first axes
}

func (c contents) with(more contents) contents {
	both := contents{}
	maps.Copy(both, c)
	maps.Copy(both, more)
	return both
}

func (d draft) find(name string) (statement, bool) {
	if i := slices.IndexFunc(d.statements, func(s statement) bool { return s.name == name }); i >= 0 {
		return d.statements[i], true
	}
	return statement{}, false
}

func (d draft) named(name string) statement {
	s, _ := d.find(name)
	return s
}

// with adds statements, in place of any that have their names.
func (d draft) with(statements ...statement) draft {
	d.statements = slices.Clone(d.statements)
	for _, s := range statements {
		if i := slices.IndexFunc(d.statements, func(old statement) bool { return old.name == s.name }); i >= 0 {
			d.statements[i] = s
		} else {
			d.statements = append(d.statements, s)
		}
	}
	return d
}

func (d draft) edited(edit func(statement) statement) draft {
	d.statements = slices.Clone(d.statements)
	for i, s := range d.statements {
		d.statements[i] = edit(s)
	}
	return d
}

// replaced has the users of a statement take an atom instead.
func (d draft) replaced(name string, with syntax.Atom) draft {
	if i := slices.Index(d.roots, name); i >= 0 && with.IsReference() {
		d.roots = slices.Replace(slices.Clone(d.roots), i, i+1, with.Text[1:])
	}
	replacements := map[string]syntax.Atom{name: with}
	return d.edited(func(s statement) statement {
		s.atoms = replaceIn(s.atoms, replacements)
		return s
	})
}

// probing gives the draft no outputs but these, and those that they need.
func (d draft) probing(probes ...probe) draft {
	d.roots, d.probes = nil, probes
	return d
}

func (d draft) rootedAt(roots ...string) draft {
	d.roots, d.probes = roots, nil
	return d
}

// beneath returns the names of some statements and of all that they need. It goes past only those that enter allows.
func (d draft) beneath(enter func(statement) bool, names ...string) map[string]bool {
	byName, found := d.byName(), map[string]bool{}
	for pending := slices.Clone(names); len(pending) > 0; {
		name := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; found[name] {
			continue
		}
		if found[name] = true; enter == nil || enter(byName[name]) {
			pending = append(pending, byName[name].uses()...)
		}
	}
	return found
}

func (d draft) byName() map[string]statement {
	byName := make(map[string]statement, len(d.statements))
	for _, s := range d.statements {
		byName[s.name] = s
	}
	return byName
}

// pruned keeps the statements that are needed, each after those that it uses, and otherwise in their order.
func (d draft) pruned() draft {
	tops := slices.Clone(d.roots)
	for _, p := range d.probes {
		tops = append(tops, p.name)
	}
	waiting, byName := d.beneath(nil, tops...), d.byName()
	var ordered []statement
	var place func(name string)
	place = func(name string) {
		if s, defined := byName[name]; defined && waiting[name] {
			waiting[name] = false
			for _, used := range s.uses() {
				place(used)
			}
			ordered = append(ordered, s)
		}
	}
	for _, s := range d.statements {
		place(s.name)
	}
	d.statements = ordered
	return d
}

// A namer gives out names that are not yet taken.
type namer map[string]bool

func (d draft) namer() namer {
	taken := namer{}
	for _, s := range d.statements {
		taken[s.name] = true
	}
	return taken
}

func (taken namer) fresh(wanted string) string {
	name := wanted
	for n := 2; taken[name]; n++ {
		name = wanted + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}
