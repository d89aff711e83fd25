package check

import (
	"maps"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/build"
	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
	"github.com/uirjit/uirjit/compiler/internal/syntax"
)

// reader takes one statement from its spelling to its types, by the edition's form for its op. A method that finds a
// fault does not return.
type reader struct {
	*checker
	build.Statement
	fields [edition.FieldCount]syntax.Atom
}

// node returns what a statement defines.
func (c *checker) node(st *syntax.Statement) *ir.Node {
	r := &reader{checker: c}
	if st.Op.Text == "" {
		return r.operand(st.Operands[0]).Node
	}
	var known bool
	if r.Form, known = c.Edition.Forms[st.Op.Text]; !known {
		ir.Refuse(c.unknownOp(st))
	}
	r.Word, r.Pos = st.Op.Text, st.Op.Pos
	r.takeAttributes(st.Attributes)
	for _, atom := range r.takePlaced(st.Operands) {
		r.Operands = append(r.Operands, r.operand(atom))
	}
	for _, field := range slices.Concat(r.Placed, r.Keys) {
		if r.Given(field) {
			r.decode(field)
		} else if !slices.Contains(r.Optional, field) {
			ir.Refuse(ir.Errorf(r.Pos, "%s needs %s", r.Word, r.Describe(field)))
		}
	}
	contents := r.contents()
	n := c.add(&r.Statement)
	if r.Is(ir.Buffer) {
		c.Buffers = append(c.Buffers, n)
	}
	if contents != nil {
		c.Contents[n] = *contents
	}
	return n
}

func (c *checker) add(st *build.Statement) *ir.Node {
	n, err := c.builder.Add(st)
	ir.Refuse(err)
	return n
}

func (r *reader) set(field edition.Field, atom syntax.Atom) {
	r.fields[field], r.At[field] = atom, atom.Pos
}

func (r *reader) takeAttributes(attributes []syntax.Attribute) {
	for _, attribute := range attributes {
		field, known := r.Key(attribute.Key.Text)
		switch {
		case !known:
			ir.Refuse(r.unknownKey(attribute.Key))
		case r.Given(field):
			ir.Refuse(ir.Errorf(attribute.Key.Pos, "%v= is given twice", field))
		}
		r.set(field, attribute.Value)
	}
}

// takePlaced takes the fields that end the atoms, and returns the operands before them.
func (r *reader) takePlaced(atoms []syntax.Atom) []syntax.Atom {
	most := r.Form.Operands + len(r.Placed)
	least := most
	for _, field := range r.Placed {
		if slices.Contains(r.Optional, field) {
			least--
		}
	}
	if len(atoms) < least || len(atoms) > most && !r.Variadic {
		ir.Refuse(r.wrongCount(atoms, least, most))
	}
	operands := max(r.Form.Operands, len(atoms)-len(r.Placed))
	for i, atom := range atoms[operands:] {
		r.set(r.Placed[i], atom)
	}
	return atoms[:operands]
}

// operand returns the node that an atom stands for.
func (c *checker) operand(atom syntax.Atom) build.Operand {
	operand := build.Operand{Text: atom.String(), Pos: atom.Pos}
	switch {
	case atom.IsList:
		word := c.Edition.Word(ir.Stack)
		stack := build.Statement{Form: c.Edition.Forms[word], Word: word, Pos: atom.Pos}
		c.graph.Allow(1 + len(atom.Items))
		for _, item := range atom.Items {
			stack.Operands = append(stack.Operands, c.operand(item))
		}
		operand.Node = c.add(&stack)
	case atom.IsReference():
		operand.Node = c.lookUp(atom.Token)
	default:
		dtype, bits, err := atom.Literal(c.Edition)
		if err != nil && c.names[atom.Text].node != nil {
			err.WithHint("did you mean %%%s?", atom)
		}
		ir.Refuse(err)
		operand.Node, operand.InPlace = c.graph.Const(dtype, bits), true
	}
	return operand
}

func (c *checker) lookUp(reference syntax.Token) *ir.Node {
	name, err := reference.Reference()
	ir.Refuse(err)
	n := c.names[name].node
	switch {
	case n == nil && c.failed[name]:
		ir.Refuse(errFollowOn)
	case n == nil:
		c.failed[name] = true
		err := ir.Errorf(reference.Pos, "%%%s is not defined", syntax.Abridge(name)).WithHint("a name is defined above its first use")
		ir.Refuse(suggest(err, name, "%", maps.Keys(c.names)))
	}
	return n
}
