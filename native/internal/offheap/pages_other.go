//go:build !linux && !darwin

package offheap

import "github.com/uirjit/uirjit/native/internal/toolchain"

func mapPages(uintptr) (uintptr, error) { return 0, toolchain.Supported() }
func unmapPages(_, _ uintptr) error     { return toolchain.Supported() }
func adviseHugePages(_, _ uintptr)      {}
