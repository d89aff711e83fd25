//go:build linux || darwin

package offheap

import (
	"errors"
	"slices"
	"syscall"
	"testing"

	"github.com/uirjit/uirjit/native/internal/toolchain"
)

func allocate(t *testing.T, sizes ...int64) (*Region, [][]byte) {
	t.Helper()
	region, blocks, err := Allocate(sizes, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := region.Free(); err != nil {
			t.Error(err)
		}
	})
	return region, blocks
}

func TestBlocksAreAlignedZeroedAndApart(t *testing.T) {
	for _, sizes := range [][]int64{{0}, {1, 3, 64, 65, 0, 4096, 5000, 1}, {1 << 20, 7, 3<<20 + 1}} {
		region, blocks := allocate(t, sizes...)
		for i, block := range blocks {
			if int64(len(block)) != sizes[i] || Address(block)%Alignment != 0 || !region.Holds(block) {
				t.Errorf("sizes %v: block %d has %d bytes at %#x", sizes, i, len(block), Address(block))
			}
			// Filling each block in turn shows any overlap with a later one.
			if slices.ContainsFunc(block, func(b byte) bool { return b != 0 }) {
				t.Errorf("sizes %v: block %d is not zero", sizes, i)
			}
			for j := range block {
				block[j] = 0xff
			}
		}
	}
}

func TestLargeBlocksStartOnAHugePageAndDoNotAlias(t *testing.T) {
	_, blocks := allocate(t, slices.Repeat([]int64{1 << 20}, 20)...)
	if start := Address(blocks[0]); start%hugePageBytes != 0 {
		t.Errorf("the region starts at %#x", start)
	}
	taken := map[uintptr]bool{ArenaOffset: true}
	for i, block := range blocks {
		offset := Address(block) % aliasBytes
		if taken[offset] {
			t.Errorf("block %d is the second to start at %d in its page", i, offset)
		}
		taken[offset] = true
	}
}

func TestTooMuchMemoryIsAnError(t *testing.T) {
	_, _, err := Allocate([]int64{1 << 60}, 0)
	if _, ok := errors.AsType[*toolchain.EnvironmentError](err); !ok || !errors.Is(err, syscall.ENOMEM) {
		t.Errorf("got %v, want an EnvironmentError for ENOMEM", err)
	}
}
