// Package offheap gives kernels memory that Go's collector neither scans nor moves.
package offheap

import (
	"unsafe"

	"github.com/uirjit/uirjit/native/internal/toolchain"
)

const (
	// Alignment is that of every block: a cache line, and the widest vector.
	Alignment = 64

	hugePageBytes = 2 << 20
	// hugeFromBytes is the size from which a region gets huge pages. Besides sparing the TLB, they are physically
	// contiguous, so the region spreads evenly over the cache's sets and times alike from run to run.
	hugeFromBytes = 256 << 10

	// Addresses that agree modulo aliasBytes share an L1 set, and a load is taken to depend on an earlier store to such
	// an address. So each large block starts staggerBytes lower in its page than the one before: an odd number of lines
	// visits every offset, and going down keeps an output, which tends to come last, behind the loads of its inputs.
	aliasBytes   = 4096
	staggerBytes = 9 * Alignment

	// ArenaOffset is where in its page an arena starts, midway between two of the first blocks.
	ArenaOffset = aliasBytes - 4*staggerBytes - 5*Alignment
)

// Region is one mapping, zeroed at first.
type Region struct {
	mapping     uintptr
	mappedBytes uintptr
}

// Allocate maps one region that holds a block of each size. The first large block starts at firstOffset in its page.
func Allocate(sizes []int64, firstOffset int64) (*Region, [][]byte, error) {
	offsets := make([]int64, len(sizes))
	var total int64
	inPage := firstOffset
	for i, size := range sizes {
		if size >= aliasBytes {
			total += (inPage - total) & (aliasBytes - 1)
			inPage -= staggerBytes
		}
		offsets[i] = total
		total += roundUp(max(size, 1), Alignment)
	}

	used, alignment := max(total, Alignment), int64(1)
	if total >= hugeFromBytes {
		used, alignment = roundUp(total, hugePageBytes), hugePageBytes
	}
	region := &Region{mappedBytes: uintptr(used + alignment - 1)}
	var err error
	if region.mapping, err = mapPages(region.mappedBytes); err != nil {
		return nil, nil, toolchain.Errorf("out of memory: the system refused %d bytes (%w)", total, err)
	}
	start := uintptr(roundUp(int64(region.mapping), alignment))
	if alignment == hugePageBytes {
		adviseHugePages(start, uintptr(used))
	}

	blocks := make([][]byte, len(sizes))
	for i, size := range sizes {
		blocks[i] = unsafe.Slice((*byte)(unsafe.Add(nil, start+uintptr(offsets[i]))), size)
	}
	return region, blocks, nil
}

// Free unmaps the region and all its blocks.
func (r *Region) Free() error { return unmapPages(r.mapping, r.mappedBytes) }

// Holds reports whether a slice starts inside the region.
func (r *Region) Holds(bytes []byte) bool { return Address(bytes)-r.mapping < r.mappedBytes }

// Address returns where a block starts.
func Address(block []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(block))) }

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }
