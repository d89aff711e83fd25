package toolchain

import (
	"debug/elf"
	"path/filepath"
	"slices"
	"testing"
)

func TestATunedKernelsAtomicsNeedNoLibrary(t *testing.T) {
	const source = `long claim(long *word, long old) {
  __atomic_compare_exchange_n(word, &old, 0, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return __atomic_fetch_add(word, 1, __ATOMIC_RELAXED);
}`
	cc, err := Find()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "kernel.so")
	if err := cc.Build(t.Context(), source, slices.Concat(TunedFlags(16), ObjectFlags()), path); err != nil {
		t.Fatal(err)
	}
	object, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer object.Close()
	if needed, err := object.ImportedSymbols(); err != nil || len(needed) > 0 {
		t.Errorf("the kernel needs %v, and reading it gives %v", needed, err)
	}
}
