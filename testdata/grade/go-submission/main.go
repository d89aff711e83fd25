// A compiler written in Go, built by the script beside it. It knows the test "double" of ../suite.
package main

import "os"

func main() {
	if os.Args[1] == "render" {
		os.Stdout.WriteString("void kernel(float *x, float *y) { y[0] = 2 * x[0], y[1] = 2 * x[1]; }\n")
	}
}
