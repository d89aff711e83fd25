// Package looppass holds the passes over the loop IR that involve no choice of schedule. Package compiler has their
// order, and the postcondition of each.
package looppass
