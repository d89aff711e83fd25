// Package bench times a program under several plans, and beside other people's
// C, after checking each against the interpreter. It embeds a set of workloads.
package bench
