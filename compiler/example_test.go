package compiler_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/uirjit/uirjit/compiler"
)

func mustParse(name, text string) *compiler.Program {
	program, err := compiler.Parse(context.Background(), name, []byte(text))
	if err != nil {
		log.Fatal(err)
	}
	return program
}

// Load a program, fill its input, and interpret it.
func Example() {
	ctx := context.Background()
	program, err := compiler.Parse(ctx, "normalize.uir", []byte(`
		%in = buffer 4 dtype=f32 slot=0
		%x = load %in
		%total = reduce %x op=add
		%totals = expand %total shape=[4]
		%y = fdiv %x %totals
		%out = buffer 4 dtype=f32 slot=1
		%store = store %out %y
		%done = after %out %store`))
	if err != nil {
		log.Fatal(err)
	}
	buffers, err := program.Initial()
	if err != nil {
		log.Fatal(err)
	}
	copy(buffers[0].F32(), []float32{1, 3, 4, 8})
	if err := program.Interpret(ctx, buffers, compiler.InterpretOptions{}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(buffers[1].F32())
	// Output: [0.0625 0.1875 0.25 0.5]
}

func ExampleInvalidError() {
	_, err := compiler.Parse(context.Background(), "half.uir", []byte("%half = mul 0.5 3"))
	if invalid, ok := errors.AsType[*compiler.InvalidError](err); ok {
		problem := invalid.Problems[0]
		fmt.Printf("line %d, column %d: %s\n%s\n", problem.Line, problem.Col, problem.Cause, problem.Hint)
	}
	// Output:
	// line 1, column 17: 3 is i32, but 0.5 is f32
	// 3 is an i32 literal; write 3.0 for an f32
}

func ExampleProgram_CheckAsserts() {
	program := mustParse("order.uir", `
		%terms = stack 1e8 1.0 -1e8
		%sum = reduce %terms op=add
		%exact = assert %sum 1.0`)
	fmt.Println(program.CheckAsserts(context.Background()))
	// Output:
	// assert failed: %exact
	//   order.uir:4: the values differ
	//   left:  0.0 (0x00000000)
	//   right: 1.0 (0x3f800000)
}

func ExampleProgram_Simplify() {
	program := mustParse("zeros.uir", `
		%x = param 0 dtype=f32
		%same = add %x -0.0
		%out = add %same 0.0`)
	text, err := program.Simplify()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(text)
	// Output:
	// %x = param 0 dtype=f32
	// %out = add %x 0.0
}
