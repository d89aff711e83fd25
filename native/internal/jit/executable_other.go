//go:build !linux && !darwin

package jit

// executable is unknown where no kernel can be loaded.
const executable = ""
