package cscan

import "github.com/uirjit/uirjit/native/internal/objfile"

// checkObject checks what the linker made of the kernel, which no spelling in the source can disguise.
func (f *findings) checkObject() {
	if f.Object == nil {
		return
	}
	kernelPlace, _ := f.placeOf("kernel")
	object, alreadyCalls := objfile.Summarize(f.Object), f.count(Calls) > 0
	for _, name := range object.Imports {
		at, named := f.placeOf(name)
		at.unreached = false // the linker has kept it
		// A name that the source lacks may be the compiler's stand-in for a call already reported, as puts is for printf.
		standsIn := emittedByCompilers[name] || alreadyCalls || f.rules.excuses(name)
		if !mayCall(name) && (named || !standsIn || openMPFunction.MatchString(name)) {
			f.forbidCall(at, name)
		}
	}
	if _, exported := object.Functions["kernel"]; !exported && f.count(Signature) == 0 {
		f.add(Signature, kernelPlace, "the signature is missing: no function `kernel` is exported (it must not be static or inline)")
	}
	if object.RunsUnasked && f.count(Attributes) == 0 {
		f.add(Attributes, kernelPlace, "the object has a constructor or destructor, which is not allowed")
	}
}
