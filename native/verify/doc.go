// Package verify runs kernels beside the interpreter on chosen inputs, and compares their results bit for bit.
//
// [Plans] checks uirjit's own code for a program. [InputSets] and [Compare] are its parts, for checks of your own.
// Any NaN matches any NaN; everything else, the sign of a zero included, must be equal.
//
// All functions may be called from several goroutines at once, on the same program too.
package verify
