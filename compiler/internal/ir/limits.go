package ir

// The limits on a program. docs/limits.md lists them, and a test keeps the two in step.
const (
	// MaxSourceBytes bounds the text of a program.
	MaxSourceBytes = 256 << 20
	// MaxStatements bounds the statements of a program.
	MaxStatements = 4_000_000
	// BaseNodes, and NodesPerStatement more for each statement, bound what calls and gradients may expand to.
	BaseNodes         = 1_000_000
	NodesPerStatement = 24
	// StepsPerNode bounds the work of expanding them, for each node allowed: it may revisit nodes and add none.
	StepsPerNode = 16
	// MaxCallDepth bounds calls within the bodies of calls.
	MaxCallDepth = 250_000
	// MaxRank bounds the axes of a value.
	MaxRank = 64
	// MaxElements bounds the elements of a value, which may be a view that takes no memory.
	MaxElements = 1 << 40
	// MaxMemoryBytes bounds the buffers and allocs of a run together, and likewise its temporaries.
	MaxMemoryBytes = 4 << 30
	// MaxLoopDepth bounds nested loops, and the ranges open in one node.
	MaxLoopDepth = 256
)

// CheckMemory returns an error if these buffers and allocs together are past the memory limit.
func CheckMemory(storages []*Node) *Error {
	total := 0
	for _, n := range storages {
		if total += n.Bytes(); total > MaxMemoryBytes {
			return Errorf(n.Pos, "with %%%s, buffers and allocs take %d bytes, past the memory limit of %d", n.Name, total, MaxMemoryBytes)
		}
	}
	return nil
}
