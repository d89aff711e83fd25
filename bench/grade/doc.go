// Package grade tests compilers for the .uir language against a suite, and grades a class of them on correctness and
// speed.
//
// [SuiteOptions.Load] reads the tests and their rubric. [Test] runs one compiler on them, and [Class] grades many, confined,
// into a folder of records from which it can resume. The interpreter decides what is right.
//
// A [Suite] never changes once loaded, and may be shared by goroutines. Calls that time kernels should not overlap,
// since each would disturb the other's clock.
package grade
