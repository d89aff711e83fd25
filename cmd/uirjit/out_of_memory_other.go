//go:build !linux

package main

// exitWhenOutOfMemory leaves Go's own report as it is.
func exitWhenOutOfMemory() {}
