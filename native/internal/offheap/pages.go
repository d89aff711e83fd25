//go:build linux || darwin

package offheap

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
	"modernc.org/libc"
)

// withLibc runs calls on a TLS of their own, since one serves a single goroutine, and returns errno if they fail.
func withLibc(name string, succeeds func(*libc.TLS) bool) error {
	tls := libc.NewTLS()
	defer tls.Close()
	if succeeds(tls) {
		return nil
	}
	return os.NewSyscallError(name, unix.Errno(*(*int32)(unsafe.Add(nil, errnoAddress(tls)))))
}

func mapPages(length uintptr) (address uintptr, err error) {
	err = withLibc("mmap", func(tls *libc.TLS) bool {
		address = libc.Xmmap(tls, 0, uint64(length), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON, -1, 0)
		return address != ^uintptr(0)
	})
	return address, err
}

func unmapPages(address, length uintptr) error {
	return withLibc("munmap", func(tls *libc.TLS) bool { return libc.Xmunmap(tls, address, uint64(length)) == 0 })
}
