package isolate

import (
	"slices"
	"strconv"

	"github.com/uirjit/uirjit/compiler/internal/edition"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// gradientPath lists, in order, the statements that a gradient passes through: those beneath y that depend on x.
func (p *program) gradientPath(gradient statement) (path []string) {
	beneath, reached := p.beneath(nil, namesIn(gradient.atoms[0])...), map[string]bool{}
	for _, name := range namesIn(gradient.atoms[1]) {
		reached[name] = true
	}
	for _, s := range p.statements {
		if beneath[s.name] && !reached[s.name] && slices.ContainsFunc(s.uses(), func(name string) bool { return reached[name] }) {
			reached[s.name], path = true, append(path, s.name)
		}
	}
	return path
}

// shortenGradient moves both ends of a wrong gradient inwards, until what lies between them is the op whose rule is wrong.
func (k *shrinker) shortenGradient() {
	floats := func() []string {
		return slices.DeleteFunc(k.best.gradientPath(k.best.named(k.culprit)), func(name string) bool { return k.best.node(name).DType != ir.F32 })
	}
	path := floats()
	for _, name := range slices.Backward(path[:max(0, len(path)-1)]) {
		gradient := k.best.named(k.culprit)
		gradient = gradient.withOperands(k.best.edition, gradient.atoms[0], reference(name))
		if k.adopt(k.best.with(gradient).probing(probe{name: k.culprit}), anyway) {
			break
		}
	}
	k.cutOperands()
	path = floats()
	for _, name := range path[:max(0, len(path)-1)] {
		if k.adopt(k.endingAt(name, false), k.shorter) || k.adopt(k.endingAt(name, true), k.shorter) {
			break
		}
	}
}

// endingAt differentiates the sum of a value on the path. With weights, that value receives the gradient that it did.
func (k *shrinker) endingAt(name string, weighted bool) draft {
	d, none := k.best.draft, edition.Fields{}
	w := d.writer()
	gradient, n, y := d.named(k.culprit), k.best.node(name), "%"+name
	if weighted {
		weights := gradient.withOperands(d.edition, gradient.atoms[0], reference(name))
		weights.name = w.fresh(name + "_weights")
		d.data = d.data.with(d.with(weights).evaluate(k.ctx, weights.name))
		d = d.with(statement{name: weights.name, input: new(typeOf(n))})
		y = w.add(name+"_weighted", "mul", none, y, "%"+weights.name)
	}
	if sum := (edition.Fields{edition.Fold: "add"}); len(n.Shape) > 0 {
		if len(n.Shape) > 1 {
			sum[edition.Pop] = strconv.Itoa(len(n.Shape))
		}
		y = w.add(name+"_sum", "reduce", sum, y)
	}
	return d.with(w.statements...).with(gradient.withOperands(d.edition, word(y), gradient.atoms[1]))
}
