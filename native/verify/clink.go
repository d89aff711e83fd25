package verify

import (
	"runtime"
	"slices"

	"github.com/uirjit/uirjit/native/internal/jail"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

// A linker is the way to ask a system's linker for a kernel that a worker runs.
type linker struct {
	flags   []string // end those of every kernel
	pruning []string // drop all that exportsFile does not reach
	exports string   // the text of exportsFile
	wraps   bool     // it takes worker.GuardedHeapFlag; else worker.GuardedHeapSource does that job
}

// Without -fno-semantic-interposition, a helper that is not static could not be inlined, as it can in a program. libgcc
// has the arithmetic that a CPU lacks.
var elfLinker = linker{
	flags:   append(toolchain.ObjectFlags(), "-fno-semantic-interposition", "-g1", "-lgcc"),
	pruning: []string{"-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections,--version-script=" + exportsFile},
	exports: "{ global: kernel; uir_entry*; local: *; };",
	wraps:   jail.Confines, // so that the build tag portable tests the way of macOS
}

// With the standard libraries, clang would bind UBSan's checks to its own runtime, and not to the worker's. An export
// that is no pattern would have to exist. Debugging data would stay outside the object, so none is made.
var machOLinker = linker{
	flags:   []string{"-pipe", "-fPIC", "-dynamiclib", "-Wl,-undefined,dynamic_lookup", "-nostdlib", "-lSystem"},
	pruning: []string{"-Wl,-dead_strip,-exported_symbols_list," + exportsFile},
	exports: "_kerne[l]\n_uir_entry*\n",
}

func hostLinker() linker {
	if runtime.GOOS == "darwin" {
		return machOLinker
	}
	return elfLinker
}

func linkFlags() []string { return slices.Clone(hostLinker().flags) }
