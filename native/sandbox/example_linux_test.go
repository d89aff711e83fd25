//go:build !portable

package sandbox_test

import (
	"context"
	"fmt"
	"log"

	"github.com/uirjit/uirjit/native/sandbox"
)

func ExampleRun() {
	result, err := sandbox.Run(context.Background(), sandbox.Command{
		Args:   []string{"yes", "flood"},
		Limits: sandbox.Limits{Output: 12},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%syes %v\n", result.Stdout, result)
	// Output:
	// flood
	// flood
	// yes printed more than the output limit of 12 bytes
}
