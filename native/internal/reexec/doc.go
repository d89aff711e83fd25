// Package reexec starts the current binary again in another role.
//
// A role is entered from an init function, so it works from any program that imports its package, a test binary
// included, with nothing to set up. It needs Linux or macOS.
package reexec
