package offheap

import (
	"golang.org/x/sys/unix"
	"modernc.org/libc"
)

func errnoAddress(tls *libc.TLS) uintptr { return libc.X__errno_location(tls) }

func adviseHugePages(address, length uintptr) {
	// A system without huge pages refuses, and is only slower.
	_ = withLibc("madvise", func(tls *libc.TLS) bool {
		return libc.Xmadvise(tls, address, uint64(length), unix.MADV_HUGEPAGE) == 0
	})
}
