//go:build linux || darwin

package jit

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/internal/toolchain"
)

func TestInvalidCIsBlamedOnUirjit(t *testing.T) {
	t.Setenv("UIRJIT_CACHE", t.TempDir())
	program, err := compiler.Parse(t.Context(), "empty.uir", []byte("%b = buffer 2 dtype=f32 slot=0"))
	if err != nil {
		t.Fatal(err)
	}
	for damage, ours := range map[string]bool{"int x = ;": true, "#include <no_such_header.h>": false} {
		for _, target := range []*compiler.Target{nil, {VectorBytes: 16}} {
			_, err := Build(t.Context(), program, compiler.Auto, target, func(unit Unit) (*struct{}, error) {
				return nil, unit.Compiler.Build(t.Context(), unit.Source+damage, unit.Flags, filepath.Join(t.TempDir(), "object"))
			})
			_, environment := errors.AsType[*toolchain.EnvironmentError](err)
			_, refusal := errors.AsType[*toolchain.CompileError](err)
			if !environment || !refusal || strings.Contains(err.Error(), "fault in uirjit") != ours {
				t.Errorf("%s: got %v", damage, err)
			}
		}
	}
}
