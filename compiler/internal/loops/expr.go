// Package loops is the loop IR, with the means to build, walk, rewrite and print it. Its passes are elsewhere.
//
// A program starts as nests: perfect loops around a store of one pure expression, in which a reduce is a single Fold
// node. Expressions are hash-consed, so tiling and unrolling are substitutions, and the copies share whatever they
// have in common. The linearize pass ends that stage: it turns folds into loops and shared nodes into variables.
package loops

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Kind is the form of an expression.
type Kind uint8

const (
	Const    Kind = iota // Bits
	Read                 // Local
	Load                 // Array at Index; a vector's lanes lie Stride apart
	Position             // Index, as an i32
	Negative             // Index < 0
	Apply                // the elementwise Op on Args
	Checked              // Args[0] if it lies in [0, Number); otherwise 0, and a fault
	Fold                 // Args[0], then Op with each further Arg in turn, for each point of Over in row-major order

	Broadcast  // Args[0] in every lane
	Assemble   // a vector of the scalars, or the joined vectors, in Args
	Lane       // lane Number of Args[0]
	Shuffle    // the lanes of Args[0] and Args[1] that Picks names, which may be fewer than either has
	Horizontal // the lanes of Args[0], folded by Op in any order
)

// Picks has a byte for each lane of a shuffle: the place of its source among the lanes of both operands.
type Picks string

// Form is all that identifies an expression, besides its operands and a fold's counters.
type Form struct {
	Kind   Kind
	Op     ir.Op
	DType  ir.DType
	Exact  bool // i32 arithmetic that cannot wrap
	Bits   uint32
	Fault  int32 // what to report if the op fails; 0 if it cannot
	Lanes  int
	Number int
	Stride int
	Picks  Picks
	Local  *Local
	Array  *Array
	Index  *affine.Expr
}

// Expr is a pure expression. A vector of bools holds a mask of 32 equal bits in each lane.
type Expr struct {
	Form
	ID   int
	Args []*Expr
	Over []*affine.Var
	Vars affine.VarSet // the variables that it depends on
	Name string        // a hint for printing

	lastWalk uint64
}

// Builder hash-conses expressions, and folds what their indexes make constant.
type Builder struct {
	Space *affine.Space
	exprs map[exprKey]*Expr
}

type exprKey struct {
	Form
	links string
}

// NewBuilder returns a builder whose indexes live in space.
func NewBuilder(space *affine.Space) *Builder {
	return &Builder{Space: space, exprs: map[exprKey]*Expr{}}
}

// Make returns the expression of that form, or a simpler equal one.
func (b *Builder) Make(form Form, args ...*Expr) *Expr { return b.make(form, nil, args) }

func (b *Builder) make(form Form, over []*affine.Var, args []*Expr) *Expr {
	form.Lanes = max(form.Lanes, 1)
	if simpler := b.simplify(form, over, args); simpler != nil {
		return simpler
	}
	links := make([]byte, 0, 16)
	for _, arg := range args {
		links = binary.AppendVarint(links, int64(arg.ID))
	}
	for _, v := range over {
		links = binary.AppendVarint(links, int64(-v.ID))
	}
	key := exprKey{form, string(links)}
	if e := b.exprs[key]; e != nil {
		return e
	}
	e := &Expr{Form: form, ID: len(b.exprs), Args: args, Over: over}
	if form.Index != nil {
		e.Vars = form.Index.Vars
	}
	for _, arg := range args {
		e.Vars = e.Vars.Union(arg.Vars)
	}
	if len(over) > 0 {
		e.Vars = e.Vars.Without(over...)
	}
	b.exprs[key] = e
	return e
}

func (b *Builder) simplify(form Form, over []*affine.Var, args []*Expr) *Expr {
	switch {
	case form.Kind == Negative && form.Index.Hi < 0:
		return b.Const(ir.Bool, 1)
	case form.Kind == Negative && form.Index.Lo >= 0:
		return b.Const(ir.Bool, 0)
	case form.Kind == Position && form.Index.IsConst():
		return b.Const(ir.I32, uint32(form.Index.Const))
	case form.Kind == Load && form.Lanes == 1 && form.Array.Values != nil && form.Index.IsConst():
		return b.Const(form.DType, form.Array.Values[form.Index.Const])
	case form.Kind == Apply && form.Op == ir.Where && args[0].Kind == Const:
		return args[2-args[0].Bits]
	case form.Kind == Apply && form.Op == ir.Where && args[1] == args[2]:
		return args[1]
	case form.Kind == Apply && form.Op == ir.Add && b.Space.Tuned:
		return withoutZero(args[0], args[1])
	case form.Kind == Lane && args[0].Kind == Broadcast:
		return args[0].Args[0]
	case form.Kind == Lane && args[0].Kind == Assemble && len(args[0].Args) == args[0].Lanes:
		return args[0].Args[form.Number]
	case form.Kind == Assemble && len(args) == 1:
		return args[0]
	case form.Kind == Fold && len(over) == 0:
		total := args[0]
		for _, term := range args[1:] {
			total = b.Combine(form.Op, total, term)
		}
		return total
	}
	return nil
}

// withoutZero returns x + y if that is one of them, or else nil. Pieces that are padded and added up leave many such
// zeros. One of them must stay in an f32 sum, since it turns -0.0 into +0.0.
func withoutZero(x, y *Expr) *Expr {
	switch {
	case y.isZero() && !x.mayBeNegativeZero():
		return x
	case x.isZero() && !y.mayBeNegativeZero():
		return y
	}
	return nil
}

func (e *Expr) isZero() bool { return e.Kind == Const && e.Bits == 0 }

// mayBeNegativeZero looks no further than e's operands. A sum is -0.0 only if both of them are.
func (e *Expr) mayBeNegativeZero() bool {
	return e.DType == ir.F32 && !e.isZero() && !(e.Kind == Apply && e.Op == ir.Add && slices.ContainsFunc(e.Args, (*Expr).isZero))
}

// Const returns a scalar literal.
func (b *Builder) Const(dtype ir.DType, bits uint32) *Expr {
	return b.Make(Form{Kind: Const, DType: dtype, Bits: bits})
}

// Read returns the present value of a local.
func (b *Builder) Read(local *Local) *Expr {
	return b.Make(Form{Kind: Read, DType: local.DType, Lanes: local.Lanes, Local: local})
}

// Load returns one element of an array.
func (b *Builder) Load(array *Array, index *affine.Expr) *Expr {
	return b.Make(Form{Kind: Load, DType: array.DType, Array: array, Index: index})
}

// Negative returns the bool index < 0.
func (b *Builder) Negative(index *affine.Expr) *Expr {
	return b.Make(Form{Kind: Negative, DType: ir.Bool, Index: index})
}

// Where chooses between two values.
func (b *Builder) Where(condition, yes, no *Expr) *Expr {
	return b.Make(Form{Kind: Apply, Op: ir.Where, DType: yes.DType, Lanes: yes.Lanes}, condition, yes, no)
}

// Shuffle returns the vector whose lane i is lane pick(i) of x and y, laid end to end.
func (b *Builder) Shuffle(x, y *Expr, pick func(lane int) int) *Expr {
	picks := make([]byte, x.Lanes)
	for lane := range picks {
		picks[lane] = byte(pick(lane))
	}
	return b.Make(Form{Kind: Shuffle, DType: x.DType, Lanes: x.Lanes, Picks: Picks(picks)}, x, y)
}

// Combine returns one step of a fold.
func (b *Builder) Combine(op ir.Op, total, term *Expr) *Expr {
	if total == b.Identity(op, total.DType) {
		return term
	}
	return b.Make(Form{Kind: Apply, Op: op, DType: total.DType, Lanes: total.Lanes}, total, term)
}

// Identity returns the start with which a fold gives the same bits as one that starts from its first term.
func (b *Builder) Identity(op ir.Op, dtype ir.DType) *Expr {
	integer, float := int32(0), math.Copysign(0, -1) // +0.0 would turn a sum of -0.0 into +0.0
	switch op {
	case ir.Mul:
		integer, float = 1, 1
	case ir.Max:
		integer, float = math.MinInt32, math.Inf(-1)
	}
	if dtype == ir.I32 {
		return b.Const(dtype, uint32(integer))
	}
	return b.Const(dtype, math.Float32bits(float32(float)))
}

// Fold returns start folded with terms over the counters.
func (b *Builder) Fold(op ir.Op, over []*affine.Var, start *Expr, terms ...*Expr) *Expr {
	over = slices.DeleteFunc(slices.Clone(over), func(v *affine.Var) bool { return v.Extent() == 1 })
	form := Form{Kind: Fold, Op: op, DType: start.DType, Lanes: start.Lanes}
	return b.make(form, over, append([]*Expr{start}, terms...))
}

// Like returns an expression of the given form and operands, with e's counters and name.
func (b *Builder) Like(e *Expr, form Form, args []*Expr) *Expr {
	return b.make(form, e.Over, args).Named(e.Name)
}

// Named gives e a name, unless it has one.
func (e *Expr) Named(name string) *Expr {
	if e.Name == "" {
		e.Name = name
	}
	return e
}

// Start is what a fold begins with.
func (e *Expr) Start() *Expr { return e.Args[0] }

// Terms is what a fold takes in at each step.
func (e *Expr) Terms() []*Expr { return e.Args[1:] }

// Scaling returns the operands of a product of the widest f32 vector and a broadcast load, which is one instruction. For
// any other expression it returns nil.
func (e *Expr) Scaling() (vector, broadcast *Expr) {
	if e.Kind == Apply && e.Op == ir.Mul && e.DType == ir.F32 && e.Lanes == 16 {
		for i, arg := range e.Args {
			if arg.Kind == Broadcast && arg.Args[0].Kind == Load {
				return e.Args[1-i], arg
			}
		}
	}
	return nil, nil
}
