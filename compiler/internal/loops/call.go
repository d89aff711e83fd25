package loops

// LineElements is the size of a cache line, in elements of four bytes. An array begins one, unless it is Unaligned.
const LineElements = 16

// Call runs a function. Its arguments are all constant, so that a run of calls is a table.
type Call struct {
	Function      *Program
	Reads, Writes []Span   // one after the other, these are the function's Buffers
	Literals      []uint32 // the bits of its Literals
	FaultBase     int32    // is added to each fault code in it
}

func (*Call) stmt() {}

// IsCall reports whether s is a call.
func IsCall(s Stmt) bool {
	_, call := s.(*Call)
	return call
}

// WithFunctions lists the program and every function beneath it, each after those that it calls.
func (p *Program) WithFunctions() []*Program {
	var all []*Program
	for _, function := range p.Functions {
		all = append(all, function.WithFunctions()...)
	}
	return append(all, p)
}
