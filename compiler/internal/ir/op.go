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
