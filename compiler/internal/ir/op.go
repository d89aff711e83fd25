package ir

// Op is a core operation. Sugar and gradients are expanded into these.
type Op uint8

const (
	Const Op = iota
	Param

	Add
	Mul
	Max
	CmpLT
	Xor
	Shl
	Div
	Mod
	Recip
	Where
	Cast
	Bitcast
	Detach
	Exp2
	Log2
	Sqrt
	Sin

	Stack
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
)

// Elementwise reports whether each element of the result depends only on the same element of each operand.
func (op Op) Elementwise() bool { return Add <= op && op <= Sin }

// IsMemory reports whether the op gives memory or a view of it.
func (op Op) IsMemory() bool { return op == Buffer || op == Alloc || op == View || op == After }

// IsEffect reports whether the op is a store or a loop of stores.
func (op Op) IsEffect() bool { return op == Store || op == End }

// IsValue reports whether the op gives a value.
func (op Op) IsValue() bool { return !op.IsMemory() && !op.IsEffect() && op != Assert }

// Listed reports whether a listing has an item for a node of this op.
func (op Op) Listed() bool { return op != Const && op != Range && op != End && !op.IsMemory() }

var opNames = [...]string{
	Const: "const", Param: "param",
	Add: "add", Mul: "mul", Max: "max", CmpLT: "cmplt", Xor: "xor", Shl: "shl", Div: "div", Mod: "mod",
	Recip: "recip", Where: "where", Cast: "cast", Bitcast: "bitcast", Detach: "detach",
	Exp2: "exp2", Log2: "log2", Sqrt: "sqrt", Sin: "sin",
	Stack: "stack", Index: "index", Reshape: "reshape", Permute: "permute", Expand: "expand", Pad: "pad",
	Shrink: "shrink", Reduce: "reduce", Stage: "stage", Call: "call",
	Buffer: "buffer", Alloc: "alloc", View: "shrink", Load: "load", Store: "store", After: "after",
	Range: "range", End: "end", Assert: "assert",
}

// String gives the op as a program spells it.
func (op Op) String() string { return opNames[op] }
