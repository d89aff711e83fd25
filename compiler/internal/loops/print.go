package loops

import (
	"fmt"
	"math"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// String prints the program for people. A node that several others share is printed once, as $N.
func (p *Program) String() string {
	d := &dumper{locals: Numbering[*Local]{}, functions: Numbering[*Program]{}}
	for _, function := range p.WithFunctions() {
		if function == p {
			d.block(p.Body, "")
			break
		}
		parameters := &Captures{Arrays: function.Buffers, Locals: function.Literals}
		fmt.Fprintf(d, "function %d(%s)\n", d.functions.Of(function), d.names(parameters))
		d.block(function.Body, "  ")
	}
	return d.String()
}

type dumper struct {
	strings.Builder
	locals    Numbering[*Local]
	functions Numbering[*Program]
	shared    map[*Expr]bool
}

func (d *dumper) block(body []Stmt, indent string) {
	for _, s := range body {
		line := func(format string, args ...any) { fmt.Fprintf(d, indent+format+"\n", args...) }
		if nest, ok := s.(Nest); ok && len(nest.Vars) > 0 {
			line("nest %s", formatCounters(nest.Vars))
			d.block([]Stmt{Nest{Stores: nest.Stores}}, indent+"  ")
			continue
		}
		d.shared = map[*Expr]bool{}
		for _, e := range sharedNodes(Values(s)) {
			line("$%d = %s", e.ID, d.expr(e))
			d.shared[e] = true
		}
		for _, store := range Stores(s) {
			if store.Stride != 0 {
				line("%s[%v by %d] = %s", store.Array.Name, store.Index, store.Stride, d.expr(store.Value))
			} else {
				line("%s[%v] = %s", store.Array.Name, store.Index, d.expr(store.Value))
			}
		}
		switch s := s.(type) {
		case Let:
			line("let %s = %s", d.local(s.Local), d.expr(s.Value))
		case Assign:
			line("%s = %s", d.local(s.Local), d.expr(s.Value))
		case Symbol:
			line("let %v = %s", s.Var, d.expr(s.Value))
		case Bind:
			if s.Index != nil {
				line("let %v = %v", s.Atom, s.Index)
			}
		case For:
			line("%s %v < %v%s", [...]string{"for", "unrolled", "parallel"}[s.Mode], s.Var, s.Count, d.captures(s.Captures))
		case ExactSum:
			line("exactsum %s += %v from %v", s.Total.Name, s.Terms, s.Skip)
		case Prefetch:
			line("prefetch %v", s.Span)
		case StreamCopy:
			line("stream %v = %v", s.To, s.From)
		case Routine:
			line("routine%s", d.captures(s.Captures))
		case *Call:
			line("call function %d, reading %v, writing %v", d.functions.Of(s.Function), s.Reads, s.Writes)
		case Scope:
			line("scope")
		case Fence:
			line("fence")
		case Declare:
			line("temporary %s: %v[%d]", s.Array.Name, s.Array.DType, s.Array.Len)
		}
		for _, block := range Blocks(s) {
			d.block(block, indent+"  ")
		}
	}
}

func (d *dumper) captures(c *Captures) string {
	if c == nil {
		return ""
	}
	return ", capturing (" + d.names(c) + ")"
}

func (d *dumper) names(c *Captures) string {
	var names []string
	for _, a := range c.Arrays {
		names = append(names, a.Name)
	}
	for _, local := range c.Locals {
		names = append(names, d.local(local))
	}
	for _, atom := range c.Atoms {
		names = append(names, atom.String())
	}
	return strings.Join(names, ", ")
}

func (s Span) String() string { return fmt.Sprintf("%s[%v :%d]", s.Array.Name, s.Index, s.Len) }

func sharedNodes(roots []*Expr) []*Expr {
	nodes, uses := Nodes(roots...), map[*Expr]int{}
	for _, e := range nodes {
		for _, arg := range e.Args {
			uses[arg]++
		}
	}
	var shared []*Expr
	for _, e := range nodes {
		if uses[e] > 1 && len(e.Args) > 0 {
			shared = append(shared, e)
		}
	}
	return shared
}

func formatCounters(counters []*affine.Var) string {
	var parts []string
	for _, v := range counters {
		parts = append(parts, fmt.Sprintf("%v < %d", v, v.Extent()))
	}
	return strings.Join(parts, ", ")
}

func (d *dumper) local(l *Local) string {
	return fmt.Sprintf("%s.%d", l.Name, d.locals.Of(l))
}

func (d *dumper) expr(e *Expr) string {
	if d.shared[e] {
		return fmt.Sprintf("$%d", e.ID)
	}
	var parts []string
	for _, arg := range e.Args {
		parts = append(parts, d.expr(arg))
	}
	args := strings.Join(parts, ", ")
	switch e.Kind {
	case Const:
		if e.DType == ir.F32 {
			return fmt.Sprintf("%vf", math.Float32frombits(e.Bits))
		}
		return fmt.Sprint(int32(e.Bits))
	case Read:
		return d.local(e.Local)
	case Load:
		if e.Lanes > 1 {
			return fmt.Sprintf("%s[%v :%d]", e.Array.Name, e.Index, e.Lanes)
		}
		return fmt.Sprintf("%s[%v]", e.Array.Name, e.Index)
	case Position:
		return fmt.Sprintf("(%v)", e.Index)
	case Negative:
		return fmt.Sprintf("(%v < 0)", e.Index)
	case Apply:
		return fmt.Sprintf("%v(%s)", e.Op, args)
	case Fold:
		return fmt.Sprintf("fold %v over %s (%s)", e.Op, formatCounters(e.Over), args)
	case Horizontal:
		return fmt.Sprintf("horizontal %v(%s)", e.Op, args)
	case Broadcast:
		return fmt.Sprintf("broadcast(%s)", args)
	case Assemble:
		return fmt.Sprintf("{%s}", args)
	case Shuffle:
		return fmt.Sprintf("shuffle(%s, %d)", args, []byte(e.Picks))
	}
	return fmt.Sprintf("%s(%s, %d)", map[Kind]string{Checked: "checked", Lane: "lane"}[e.Kind], args, e.Number)
}
