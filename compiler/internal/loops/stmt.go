package loops

import (
	"github.com/uirjit/uirjit/compiler/internal/affine"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// Program is a kernel, or a function that one calls.
type Program struct {
	*Builder
	Buffers   []*Array // a kernel's in slot order, or a function's parameters
	Literals  []*Local // a function's scalar parameters
	Body      []Stmt
	Functions []*Program // those that Body calls
	Calls     int        // the statements that call it
	Runs      float64    // in one run of the kernel

	Memory   Memory    // set once the temporaries are allocated
	Captures *Captures // the buffers that the body uses; set by closure conversion
	// SlidingStores is set, for plain C, if stores of successive iterations may overlap in part.
	SlidingStores bool
}

// Memory is what a program's temporaries take.
type Memory struct {
	Temporaries  []*Array
	StackBytes   int
	SharedBytes  int // in the arena, or static
	PrivateBytes int // for each thread
}

// Array is a buffer, a temporary or a table of constants.
type Array struct {
	Name   string
	DType  ir.DType
	Len    int
	Values []uint32 // of a table
	Why    string   // the reason that a temporary exists
	Pinned bool     // it must stay whole, at the top of its block
	// Unaligned is set for a function's parameter that may begin anywhere in a cache line.
	Unaligned bool
	// Scratch is set for a function's parameter that some call binds to a temporary.
	Scratch bool

	Home   Home
	Offset int // in bytes, within the Shared or Private region
}

// Bytes is the array's size.
func (a *Array) Bytes() int { return a.Len * a.DType.Size() }

// IsBuffer reports whether the array is always one of the kernel's buffers.
func (a *Array) IsBuffer() bool { return a.Home == Caller && !a.Scratch }

// Home says where an array's elements are.
type Home uint8

const (
	Unallocated Home = iota
	Caller           // a buffer
	Table
	Stack
	Static
	Shared  // in the arena
	Private // in a thread's own part of the arena
)

// Local is a variable that holds a value.
type Local struct {
	Name  string
	DType ir.DType
	Lanes int
}

// Stmt is a statement.
type Stmt interface{ stmt() }

// Nest does its stores for each point of Vars. No point reads what another writes, so any order is right. A point
// reads all that it needs before it writes.
type Nest struct {
	Vars   []*affine.Var
	Stores []Store
}

// Store writes a value, or the lanes of a vector one after another.
type Store struct {
	Array  *Array
	Index  *affine.Expr
	Value  *Expr
	Stream bool // an aligned vector that goes past the caches
	Stride int  // if set, how far apart the lanes go. Only a nest has such a store
}

// Let declares a local.
type Let struct {
	Local *Local
	Value *Expr
}

// Assign changes a local.
type Assign struct {
	Local *Local
	Value *Expr
}

// Symbol gives an index variable the value of an i32.
type Symbol struct {
	Var   *affine.Var
	Value *Expr
}

// Bind gives an index variable the value of Index or, without one, computes a non-linear atom.
type Bind struct {
	Atom  *affine.Atom
	Index *affine.Expr
}

// Mode says how the iterations of a loop run.
type Mode uint8

const (
	Serial Mode = iota
	Unrolled
	Parallel
)

// For runs Body for Var = 0, 1, ... Count-1.
type For struct {
	Var      *affine.Var
	Count    *affine.Expr
	Mode     Mode
	Body     []Stmt
	Captures *Captures // of a parallel loop, once it is converted to a closure
	Relay    *Relay    // of a parallel loop, if it has one
}

// Relay has a few threads claim the iterations of a parallel loop in order, so that each can pass a total to the next. An
// iteration may run more than once, and so has no effect but that of its ExactSum.
type Relay struct {
	// Total has RelayLen elements: the total, and then zeros in which the threads keep track of each other.
	Total   *Array
	Threads int
}

// The C helpers fix these.
const (
	RelayLen        = 16
	MaxRelayThreads = 4
	MaxRelayTerms   = 8192 // in one iteration
)

// unknownTrips stands in for a count that is only known at run time.
const unknownTrips = 1024

// Trips is about how many times the body runs.
func (loop For) Trips() int {
	if loop.Count.IsConst() {
		return max(loop.Count.Const, 0)
	}
	return min(max(loop.Count.Hi, 0), unknownTrips)
}

// Routine is a block that is compiled apart, since C compilers are slow on long functions.
type Routine struct {
	Body []Stmt
	// Interleaved has independent chains of vector math take turns, up to MaxInterleaved at a time. One long chain alone
	// fills the CPU's scheduler and leaves its execution ports idle.
	Interleaved bool
	Captures    *Captures // once it is converted to a closure
}

// MaxInterleaved is enough chains to hide the latency of an add, and few enough to stay in registers.
const MaxInterleaved = 4

// Captures is what a statement that becomes a function of its own must be passed, in order.
type Captures struct {
	Arrays []*Array
	Locals []*Local
	Atoms  []*affine.Atom
}

// Scope is a block whose definitions end with it.
type Scope struct{ Body []Stmt }

// Fence makes the streamed stores before it visible to other threads.
type Fence struct{}

// Declare brings a temporary into being.
type Declare struct {
	Array *Array
	Zero  bool
}

// Span is Len elements of an array, from Index on.
type Span struct {
	Array *Array
	Index *affine.Expr
	Len   int
}

// Prefetch asks for memory that will soon be needed. It may reach past its array.
type Prefetch struct{ Span }

// StreamCopy copies elements, and past the caches for each cache line that it fills whole.
type StreamCopy struct {
	To, From Span
	Lanes    int
}

// ExactSum adds Terms, but for the first Skip, to the one element of Total, with the bits of a fold in order.
type ExactSum struct {
	Total *Array
	// Misses is one i32, at first 0, in which the statement remembers how well its guesses have gone.
	Misses *Array
	// Turn is set in place of Misses in a loop with a Relay, and is the loop's counter.
	Turn  *affine.Expr
	Terms Span
	Skip  *affine.Expr
	Lanes int
	Ahead []Span // prefetched meanwhile; they may reach past their arrays
	// Shortcut first tries a quicker method, which suits terms of one sign once the total has outgrown them.
	Shortcut bool
}

func (ExactSum) stmt()   {}
func (Prefetch) stmt()   {}
func (StreamCopy) stmt() {}
func (Nest) stmt()       {}
func (Store) stmt()      {}
func (Let) stmt()        {}
func (Assign) stmt()     {}
func (Symbol) stmt()     {}
func (Bind) stmt()       {}
func (For) stmt()        {}
func (Routine) stmt()    {}
func (Declare) stmt()    {}
func (Scope) stmt()      {}
func (Fence) stmt()      {}

// Loop returns a serial loop over all values of a counter.
func (b *Builder) Loop(counter *affine.Var, body ...Stmt) For {
	return For{Var: counter, Count: b.Space.Const(counter.Extent()), Body: body}
}

// Loops wraps body in a loop for each counter that has more than one value.
func (b *Builder) Loops(counters []*affine.Var, body ...Stmt) []Stmt {
	for i := len(counters) - 1; i >= 0; i-- {
		if counters[i].Extent() > 1 {
			body = []Stmt{b.Loop(counters[i], body...)}
		}
	}
	return body
}

// NewNest returns a nest with one store, over those of vars that have more than one value.
func NewNest(vars []*affine.Var, array *Array, index *affine.Expr, value *Expr) Nest {
	nest := Nest{Stores: []Store{{Array: array, Index: index, Value: value}}}
	for _, v := range vars {
		if v.Extent() > 1 {
			nest.Vars = append(nest.Vars, v)
		}
	}
	return nest
}
