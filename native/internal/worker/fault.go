package worker

import (
	"debug/dwarf"
	"debug/elf"
	"slices"
	"strings"
	"syscall"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/objfile"
)

// FaultKind is a way for a call not to return.
type FaultKind uint8

// The kinds of fault.
const (
	Crashed     FaultKind = iota // Detail says how
	OutOfBounds                  // of Buffer, at Index
	WroteInput                   // Buffer, at Index
	Unaligned                    // an access that needs more alignment than its address has
	Undefined                    // UBSan stopped it; Detail says why
	Raced                        // thread iterations share scratch
	StrayOnHeap                  // an access outside the live blocks from malloc
	StackOverflow
	Forbidden // Detail names the system call, if that is known
	Exited    // with Status
	TimedOut
	Flooded
	NotLoaded    // Detail is the loader's message
	RuntimeError // tuned code returned Status
)

// Access is what a faulting instruction did to memory.
type Access int64

// The accesses. Zero means that the CPU does not say.
const (
	Read Access = iota + 1
	Write
)

// Fault is how a call failed. A hostile kernel can choose its Detail.
type Fault struct {
	Kind   FaultKind
	Detail string
	Line   int // in the C source, or 0
	Buffer compiler.Buffer
	Index  int
	Access Access
	Status int
}

func (f *Fault) Error() string {
	what := [...]string{
		Crashed: "crashed", OutOfBounds: "went out of bounds", WroteInput: "wrote to an input", Unaligned: "assumed alignment",
		Undefined: "has undefined behaviour", Raced: "raced", StrayOnHeap: "strayed on the heap", StackOverflow: "overflowed its stack",
		Forbidden: "made a forbidden system call", Exited: "exited", TimedOut: "timed out", Flooded: "printed too much",
		NotLoaded: "could not be loaded", RuntimeError: "reported an error",
	}[f.Kind]
	return strings.TrimSuffix("the kernel "+what+": "+f.Detail, ": ")
}

// explain adds what the harness recorded to what the host saw, which may be nothing.
func (w *Worker) explain(seen *Fault) *Fault {
	c := w.control
	switch text := c.message(); {
	case seen != nil && (seen.Kind == TimedOut || seen.Kind == Flooded):
		return seen
	case c.signal != 0:
		fault := w.explainSignal()
		fault.Line = sourceLine(w.config.Object, c.kernelAddress, c.pc, c.caller)
		return fault
	case text == misaligned:
		return &Fault{Kind: Unaligned, Detail: text, Line: w.undefinedLine()}
	case text == strayOnHeap:
		return &Fault{Kind: StrayOnHeap, Detail: text}
	case text == raced:
		return &Fault{Kind: Raced, Detail: text}
	case text != "" && c.kernelAddress == 0:
		return &Fault{Kind: NotLoaded, Detail: text}
	case text != "":
		return &Fault{Kind: Undefined, Detail: text, Line: w.undefinedLine()}
	case seen != nil:
		return seen
	case c.result != 0:
		return &Fault{Kind: RuntimeError, Status: int(c.result)}
	}
	return &Fault{Kind: Crashed, Detail: "it stopped its own process"}
}

func (w *Worker) undefinedLine() int {
	if c := w.control; c.line == 0 {
		return sourceLine(w.config.Object, c.kernelAddress, c.pc)
	}
	return int(w.control.line)
}

func (w *Worker) explainSignal() *Fault {
	const generalProtection = 0x80 // SI_KERNEL: x86's answer to a misaligned vector, or to a wild address
	c := w.control
	signal := syscall.Signal(c.signal)
	buffer, index, nearBuffer := w.layout.locate(int(c.address - c.memoryAddress))
	switch {
	case c.stackOverflow != 0:
		return &Fault{Kind: StackOverflow}
	case c.message() == strayOnHeap:
		return &Fault{Kind: StrayOnHeap, Detail: strayOnHeap}
	case signal != syscall.SIGSEGV:
		return signalFault(signal, int(c.syscall))
	case c.code == generalProtection:
		return &Fault{Kind: Crashed, Detail: "segmentation fault (a wild pointer, or a vector access that is not aligned)"}
	case nearBuffer && (index < 0 || index >= buffer.Len):
		return &Fault{Kind: OutOfBounds, Buffer: buffer, Index: index, Access: c.access}
	case nearBuffer && !buffer.Written:
		return &Fault{Kind: WroteInput, Buffer: buffer, Index: index}
	case c.address < 4096:
		return &Fault{Kind: Crashed, Detail: "segmentation fault (a null pointer)"}
	}
	return &Fault{Kind: Crashed, Detail: "segmentation fault (an address outside every buffer)"}
}

// sourceLine returns the line of the first of the addresses that lies in the kernel's own file, or 0.
func sourceLine(object Object, entryAddress uint64, addresses ...uint64) int {
	defer func() { _ = recover() }() // package elf makes no promise about hostile files
	file := objfile.ELF(object.ELF)
	if file == nil {
		return 0
	}
	symbols, _ := file.DynamicSymbols()
	entry := slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == object.entry() })
	debug, err := file.DWARF()
	if err != nil || entry < 0 {
		return 0
	}
	own, ok := lineAt(debug, symbols[entry].Value)
	for _, address := range addresses {
		address += symbols[entry].Value - entryAddress
		if line, found := lineAt(debug, address); ok && found && line.File.Name == own.File.Name {
			return line.Line
		} else if found {
			return inlinedAt(debug, address)
		}
	}
	return 0
}

// inlinedAt returns the line of the outermost inlined call that holds the address, such as an intrinsic's, or 0.
func inlinedAt(debug *dwarf.Data, address uint64) int {
	for entries := debug.Reader(); ; {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			return 0
		}
		if line, ok := entry.Val(dwarf.AttrCallLine).(int64); ok && entry.Tag == dwarf.TagInlinedSubroutine {
			ranges, _ := debug.Ranges(entry)
			if slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= address && address < r[1] }) {
				return int(line)
			}
		}
	}
}

// lineAt reads the whole table, since an optimizer leaves its sequences out of order.
func lineAt(debug *dwarf.Data, address uint64) (dwarf.LineEntry, bool) {
	unit, err := debug.Reader().SeekPC(address)
	if err != nil {
		return dwarf.LineEntry{}, false
	}
	lines, err := debug.LineReader(unit)
	if err != nil || lines == nil {
		return dwarf.LineEntry{}, false
	}
	previous := dwarf.LineEntry{EndSequence: true}
	for next := (dwarf.LineEntry{}); lines.Next(&next) == nil; previous = next {
		if !previous.EndSequence && previous.Address <= address && address < next.Address {
			return previous, true
		}
	}
	return dwarf.LineEntry{}, false
}
