package ir

// Op is a core operation. Sugar and gradients are expanded into these. An op has one meaning in every edition of the
// language: where the editions give one word two meanings, there are two ops.
type Op uint8

const (
	Const Op = iota
	Param

	Add
	Mul
	Max
	CmpLT
	Xor
	Shl // fails on a count outside 0..31
	MaskedShl
	Div // truncates, and fails on a divisor of 0
	Mod
	FloorDiv
	FloorMod
	Recip
	Where
	Cast // fails on a float that no i32 holds
	SaturatingCast
	Bitcast
	Detach
	Exp2
	Log2
	Sqrt
	Sin

	Stack
	Empty // a stack of nothing, which can only be a list
	Index
	Reshape
	Permute
	Expand
	Pad
	Shrink // of a value
	Reduce
	Stage
	Call

	Buffer
	Alloc
	View // a shrink of memory
	Load
	Store
	After
	Range
	End
	Assert

	// OpCount is the number of ops.
	OpCount
)

// Class is what kind of thing an op does.
type Class uint8

const (
	Source      Class = iota + 1 // gives a value that it computes from no other
	Elementwise                  // each element of the result depends only on the same element of each operand
	Movement                     // only takes elements from its first operand
	Combining                    // gives a value from whole operands in some other way
	Memory                       // gives memory or a view of it
	Effect                       // is a store or a loop of stores
	Valueless
)

// Record is all that the compiler knows of an op. The interpreter has its own evaluation, so that each checks the other.
type Record struct {
	Name  string // in dumps; each edition has its own words
	Class Class

	// Arity is the number of operands of an elementwise op. Takes lists the dtypes that they may have, the likeliest
	// first; the condition of a where does not count.
	Arity int
	Takes []DType
	// Type gives the result's type, and is nil if an attribute does.
	Type func(args []*Node) (DType, Shape)
	// Interval bounds an i32 or bool result. Which programs are valid depends on it, so it must get no sharper.
	Interval func(n *Node) Interval

	// Cost is the time for one element, in vector adds.
	Cost float64
	FLOP bool // choices and conversions are not counted as arithmetic
	Math bool // it is defined by a long chain of arithmetic

	// Fault is the runtime error that the op can raise, if any.
	Fault string
	// Plain is set for an op that C's own operator only matches on some operands, and Safe tells whether intervals
	// keep to those. The op can then be computed as Plain, with no guard and no fault.
	Plain Op
	Safe  func(a, b Interval) bool

	// Gradient is what the f32 operand i of u receives when u has received sum.
	Gradient func(g *Graph, u *Node, i int, sum *Node) *Node

	// C lists the ways to write an elementwise op. The first that fits is used.
	C []CForm
}

// Record returns what is known of the op.
func (op Op) Record() *Record { return &records[op] }

func (op Op) String() string { return records[op].Name }

// Elementwise reports whether each element of the result depends only on the same element of each operand.
func (op Op) Elementwise() bool { return records[op].Class == Elementwise }

// Moves reports whether the op only takes elements from its first operand.
func (op Op) Moves() bool { return records[op].Class == Movement || op == Detach }

// IsMemory reports whether the op gives memory or a view of it.
func (op Op) IsMemory() bool { return records[op].Class == Memory }

// IsEffect reports whether the op is a store or a loop of stores.
func (op Op) IsEffect() bool { return records[op].Class == Effect }

// IsValue reports whether the op gives a value.
func (op Op) IsValue() bool { return records[op].Class <= Combining }

// Listed reports whether a listing has an item for a node of this op.
func (op Op) Listed() bool { return op != Const && op != Range && op != End && !op.IsMemory() }

// CForm is one way to write an op in C, for scalars and for vectors. It fits if the operands have the dtype On and the
// result has the dtype To, Void standing for any, and if all that it needs is known.
type CForm struct {
	On, To         DType
	Needs          Facts
	Scalar, Vector CText // the zero CText leaves that width to a later form
}

// CText is the call of a helper, or else a format. In a format, {0}, {1} and {2} are the operands, {T} is the result's
// type, and {U} its unsigned twin. A vector of bools holds a mask in each lane.
type CText struct {
	Helper string // without its prefix or lane count
	Format string
}

// Facts is a set of things that are known about one use of an op.
type Facts uint8

const (
	NoWrap       Facts = 1 << iota // i32 arithmetic stays within i32
	MayFail                        // Safe does not hold, so the helper has to guard the op and report its fault
	ByPositive                     // the second operand is a positive i32 constant
	ByPowerOfTwo                   // and a power of two
	ByBound                        // the second operand is an f32 constant that is neither NaN nor -0.0
)
