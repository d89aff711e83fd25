// Package objfile reads what the linker made of a kernel: ELF, or Mach-O on macOS. The file may be hostile.
package objfile

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"slices"
	"strings"
)

// Summary describes a shared object. Its names are spelled as in C.
type Summary struct {
	Imports     []string          // what it needs and does not define
	Functions   map[string]uint64 // the address of each that it exports
	RunsUnasked bool              // it has a constructor or destructor
	StaticBytes uint64            // all its writable memory
	Variables   Segment           // the last part of that, which has the static variables
}

// Segment is a range of addresses.
type Segment struct{ Start, Bytes uint64 }

// Summarize returns the zero Summary for a damaged object.
func Summarize(object []byte) (summary Summary) {
	defer func() { _ = recover() }() // the debug packages make no promise about hostile files
	if file, err := macho.NewFile(bytes.NewReader(object)); err == nil {
		return summarizeMachO(file)
	}
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil || slices.ContainsFunc(file.Sections, func(s *elf.Section) bool { return isCompressed(s) && s.Type != elf.SHT_PROGBITS }) {
		return Summary{}
	}
	return summarizeELF(file)
}

// ELF returns nil for an object that is no ELF file, or compressed so that reading it could take any amount of memory.
// It and the file's methods may panic on a hostile one.
func ELF(object []byte) *elf.File {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil || slices.ContainsFunc(file.Sections, isCompressed) {
		return nil
	}
	return file
}

func isCompressed(s *elf.Section) bool {
	return s.Flags&elf.SHF_COMPRESSED != 0 || strings.HasPrefix(s.Name, ".zdebug")
}

func summarizeELF(file *elf.File) Summary {
	s := Summary{Functions: map[string]uint64{}}
	symbols, _ := file.DynamicSymbols()
	for _, symbol := range symbols {
		if symbol.Name == "" {
			continue
		} else if symbol.Section == elf.SHN_UNDEF {
			s.Imports = append(s.Imports, symbol.Name)
		} else if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC {
			s.Functions[symbol.Name] = symbol.Value
		}
	}
	for _, tag := range []elf.DynTag{elf.DT_INIT, elf.DT_INIT_ARRAY, elf.DT_PREINIT_ARRAY, elf.DT_FINI, elf.DT_FINI_ARRAY} {
		values, _ := file.DynValue(tag)
		s.RunsUnasked = s.RunsUnasked || len(values) > 0
	}
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_W != 0 {
			s.Variables = Segment{segment.Vaddr, segment.Memsz}
			s.StaticBytes += segment.Memsz
		}
	}
	return s
}

// These are from <mach-o/nlist.h>, <mach-o/loader.h> and <mach/vm_prot.h>.
const (
	undefinedExternal, definedExternal = 0x01, 0x0f

	sectionTypeMask                              = 0xff
	initPointers, terminatePointers, initOffsets = 0x09, 0x0a, 0x16
	pureInstructions                             = 0x80000000

	writable = 2
)

func summarizeMachO(file *macho.File) Summary {
	s := Summary{Functions: map[string]uint64{}}
	for _, symbol := range file.Symtab.Syms {
		name, fromC := strings.CutPrefix(symbol.Name, "_")
		switch {
		case !fromC: // such as dyld_stub_binder
		case symbol.Type == undefinedExternal:
			s.Imports = append(s.Imports, name)
		case symbol.Type == definedExternal && file.Sections[symbol.Sect-1].Flags&pureInstructions != 0:
			s.Functions[name] = symbol.Value
		}
	}
	for _, section := range file.Sections {
		kind := section.Flags & sectionTypeMask
		s.RunsUnasked = s.RunsUnasked || kind == initPointers || kind == terminatePointers || kind == initOffsets
	}
	for _, load := range file.Loads {
		if segment, ok := load.(*macho.Segment); ok && segment.Prot&writable != 0 {
			s.Variables = Segment{segment.Addr, segment.Memsz}
			s.StaticBytes += segment.Memsz
		}
	}
	return s
}
