//go:build !linux && !darwin

package loader

import "github.com/uirjit/uirjit/native/internal/toolchain"

// ProvideMath has nothing to provide for on this system.
func ProvideMath() {}

// MathFunction finds none on this system.
func MathFunction(string) func(float32) float32 { return nil }

func open(string) (uintptr, error)            { return 0, toolchain.Supported() }
func symbol(uintptr, string) (uintptr, error) { return 0, toolchain.Supported() }
func unload(uintptr) error                    { return toolchain.Supported() }

// Call cannot be reached on this system, where no library opens.
func Call(uintptr, []uintptr) int32 { panic(toolchain.Supported()) }
