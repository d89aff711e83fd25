// Package compiler loads .uir tensor programs, checks them, interprets them and renders them as C. It is pure Go and
// starts no process.
//
// A [Program] never changes once loaded, and all its methods are safe for concurrent use. The interpreter defines what
// is right: rendered code leaves the same bits, any NaN matching any NaN.
package compiler
