//go:build !linux && !darwin

package offheap

import "sync"

// No kernel runs on these systems, so Go's heap will do for the interpreter. mappings keeps each block alive.
var mappings sync.Map

func mapPages(length uintptr) (uintptr, error) {
	block := make([]byte, length)
	mappings.Store(Address(block), block)
	return Address(block), nil
}

func unmapPages(address, _ uintptr) error {
	mappings.Delete(address)
	return nil
}

func adviseHugePages(_, _ uintptr) {}
