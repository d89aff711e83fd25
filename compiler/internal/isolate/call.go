package isolate

import (
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// locateInCall writes a wrong call's body out in its place. If the failure stays, the culprit is in the body, and
// otherwise it is the call.
func (s *search) locateInCall(f *failure, call statement) (string, *failure) {
	body, namer := f.body(call), f.namer()
	bound := map[string]syntax.Atom{}
	var copies []statement
	for _, st := range body {
		if st.word == "param" {
			bound[st.name] = call.atoms[1+f.node(st.name).Slot]
			continue
		}
		skipped := 0
		if st.word == "call" { // its own body binds other params
			skipped = 1
		}
		st.atoms = slices.Concat(st.atoms[:skipped], replaceIn(st.atoms[skipped:], bound))
		name := st.name
		st.name = namer.fresh(name + "_inlined")
		bound[name], copies = reference(st.name), append(copies, st)
	}
	result := replaceIn(call.atoms[:1], bound)[0]
	if len(copies) == 0 || !result.IsReference() || result.IsList {
		return call.name, f
	}
	inlined := s.fails(f.with(copies...).probing(probe{name: result.Text[1:], at: f.partProbed(call.name)}))
	if inlined == nil {
		return call.name, f
	}
	if call.origin != nil {
		s.calls = append(s.calls, *call.origin)
	}
	return s.locate(inlined, func(st statement) bool {
		return slices.ContainsFunc(copies, func(c statement) bool { return c.name == st.name })
	})
}

func (d draft) partProbed(name string) []int {
	if i := slices.IndexFunc(d.probes, func(p probe) bool { return p.name == name }); i >= 0 {
		return d.probes[i].at
	}
	return nil
}

// body lists, in order, the statements of a call's body that depend on its params.
func (p *program) body(call statement) (body []statement) {
	withoutBodies := p.edited(func(s statement) statement {
		if s.word == "call" {
			s.atoms = s.atoms[1:]
		}
		return s
	})
	reached := withoutBodies.beneath(nil, namesIn(call.atoms[0])...)
	for _, s := range p.statements {
		if reached[s.name] && p.node(s.name).Has(ir.HasParam) {
			body = append(body, s)
		}
	}
	return body
}
