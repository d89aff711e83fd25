package ir

// The limits on a program. docs/limits.md lists them, and a test keeps the two in step.
const (
	// MaxSourceBytes bounds the text of a program.
	MaxSourceBytes = 256 << 20
	// MaxStatements bounds the statements of a program.
	MaxStatements = 4_000_000
	// MaxNodes bounds the graph once sugar, gradients and calls are expanded.
	MaxNodes = 8_000_000
	// MaxRank bounds the axes of a value.
	MaxRank = 64
	// MaxElements bounds the elements of a value, which may be a view that takes no memory.
	MaxElements = 1 << 40
	// MaxExtent bounds one axis and one piece of memory, so that an i32 can index them.
	MaxExtent = 1<<31 - 1
	// MaxMemoryBytes bounds the buffers and allocs of a run together, and likewise its temporaries.
	MaxMemoryBytes = 4 << 30
	// MaxOpenRanges bounds the ranges open in one node, and so the depth of nested loops.
	MaxOpenRanges = 64
	// MaxCallDepth bounds calls within the bodies of calls.
	MaxCallDepth = 10_000
)
