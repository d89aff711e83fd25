package cscan

import (
	"bytes"
	"debug/elf"
)

// checkObject checks what the linker made of the kernel, which no spelling in the source can disguise.
func (f *findings) checkObject() {
	if f.Object == nil {
		return
	}
	kernelPlace, _ := f.placeOf("kernel")
	object, err := elf.NewFile(bytes.NewReader(f.Object))
	var symbols []elf.Symbol
	if err == nil {
		symbols, err = object.DynamicSymbols()
	}
	exported, alreadyCalls := false, f.count(Calls) > 0
	for _, symbol := range symbols {
		if symbol.Section != elf.SHN_UNDEF {
			exported = exported || symbol.Name == "kernel" && elf.ST_TYPE(symbol.Info) == elf.STT_FUNC
			continue
		}
		at, named := f.placeOf(symbol.Name)
		at.unreached = false // the linker has kept it
		// A name that the source lacks may be the compiler's stand-in for a call already reported, as puts is for printf.
		standsIn := emittedByCompilers[symbol.Name] || alreadyCalls || f.rules.excuses(symbol.Name)
		if symbol.Name != "" && !mayCall(symbol.Name) && (named || !standsIn || openMPFunction.MatchString(symbol.Name)) {
			f.forbidCall(at, symbol.Name)
		}
	}
	if !exported && f.count(Signature) == 0 {
		f.add(Signature, kernelPlace, "the signature is missing: no function `kernel` is exported (it must not be static or inline)")
	}
	if err != nil || f.count(Attributes) > 0 {
		return
	}
	for _, tag := range []elf.DynTag{elf.DT_INIT, elf.DT_INIT_ARRAY, elf.DT_PREINIT_ARRAY, elf.DT_FINI, elf.DT_FINI_ARRAY} {
		if values, _ := object.DynValue(tag); len(values) > 0 {
			f.add(Attributes, kernelPlace, "the object has a constructor or destructor, which is not allowed")
		}
	}
}
