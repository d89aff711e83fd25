package profile

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	_ "embed"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/objfile"
)

//go:embed c/sampler.c
var samplerSource string

const (
	enoughSamples = 2000
	maxSamples    = 1 << 16
	stackDepth    = 5
)

// sampled mirrors struct sampled in c/sampler.c. A stack is where the kernel was, and then what may be its callers.
type sampled struct {
	Count  int64
	Stacks [maxSamples][stackDepth]uint32
}

// Sampler returns the probe to link with [Source.Lined].
func Sampler(buffers []compiler.Buffer) Probe {
	constants := map[string]int{"ENOUGH_SAMPLES": enoughSamples, "MAX_SAMPLES": maxSamples, "STACK_DEPTH": stackDepth, "BUDGET_SECONDS": int(Budget.Seconds() / 2)}
	return Probe{prelude(buffers, constants) + samplerSource, binary.Size(new(sampled))}
}

// AddSamples gives each sample in the sampler's results to the loop that it fell in.
func (p *Profile) AddSamples(object, results []byte) (err error) {
	unreadable := errors.New("the C compiler left no line numbers that can be read")
	defer func() {
		if recover() != nil { // packages elf and dwarf make no promise about hostile files
			err = unreadable
		}
	}()
	taken := new(sampled)
	if _, err := binary.Decode(results, binary.LittleEndian, taken); err != nil {
		return err
	}
	code := readCode(objfile.ELF(object))
	if len(code.rows) == 0 {
		return unreadable
	}
	_, loopOfLine := p.source.lined()
	known := map[uint32]*loop{}
	loopAt := func(address uint32) *loop {
		if _, ok := known[address]; !ok {
			for _, line := range code.linesAt(uint64(address)) {
				if line < len(loopOfLine) {
					known[address] = cmp.Or(known[address], loopOfLine[line])
				}
			}
		}
		return known[address]
	}
	for _, stack := range taken.Stacks[:min(max(taken.Count, 0), maxSamples)] {
		var within *loop
		for _, address := range stack {
			// Past the kernel's own frame, a word is only left over from an earlier call.
			if within = loopAt(address); within != nil || code.kernel.holds(uint64(address)) {
				break
			}
		}
		if p.samples++; within != nil {
			within.samples++
		}
	}
	return nil
}

// A span of code has a line: its own, or that of the call that it was inlined for.
type span struct {
	start, end uint64
	line       int
}

func (s span) holds(address uint64) bool { return s.start <= address && address < s.end }

type code struct {
	rows    []span // by address
	inlined []span // outer calls before inner ones
	kernel  span
}

func readCode(file *elf.File) (c code) {
	debug, err := file.DWARF()
	if err != nil {
		return c
	}
	symbols, _ := file.DynamicSymbols()
	for _, symbol := range symbols {
		if symbol.Name == "kernel" {
			c.kernel = span{start: symbol.Value, end: symbol.Value + symbol.Size}
		}
	}
	entries := debug.Reader()
	for entry, _ := entries.Next(); entry != nil; entry, _ = entries.Next() {
		if line, ok := entry.Val(dwarf.AttrCallLine).(int64); ok && entry.Tag == dwarf.TagInlinedSubroutine {
			ranges, _ := debug.Ranges(entry)
			for _, r := range ranges {
				c.inlined = append(c.inlined, span{r[0], r[1], int(line)})
			}
		} else if entry.Tag == dwarf.TagCompileUnit {
			c.readRows(debug, entry)
		}
	}
	slices.SortFunc(c.rows, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return c
}

func (c *code) readRows(debug *dwarf.Data, unit *dwarf.Entry) {
	lines, _ := debug.LineReader(unit)
	previous, dropped := dwarf.LineEntry{EndSequence: true}, false
	for next := (dwarf.LineEntry{}); lines != nil && lines.Next(&next) == nil; previous = next {
		if previous.EndSequence {
			dropped = next.Address == 0 // by the linker, since kernel cannot reach it
		} else if !dropped && previous.Address < next.Address {
			if next.Line == 0 { // Clang's mark for code that several lines share
				next.Line = previous.Line
			}
			c.rows = append(c.rows, span{previous.Address, next.Address, previous.Line})
		}
	}
}

// linesAt returns the line of an address, and then those of the calls that it was inlined for, from the innermost out.
func (c *code) linesAt(address uint64) (lines []int) {
	after, _ := slices.BinarySearchFunc(c.rows, address+1, func(row span, start uint64) int { return cmp.Compare(row.start, start) })
	if after == 0 || !c.rows[after-1].holds(address) {
		return nil
	}
	lines = append(lines, c.rows[after-1].line)
	for _, call := range slices.Backward(c.inlined) {
		if call.start > 0 && call.holds(address) {
			lines = append(lines, call.line)
		}
	}
	return lines
}
