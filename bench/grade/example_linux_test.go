package grade_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/uirjit/uirjit/bench/grade"
)

func ExampleTest() {
	suite, err := grade.LoadSuite("", "../../testdata/grade/suite/holds.uir")
	if err != nil {
		log.Fatal(err)
	}
	// This "compiler" fails whatever it is asked.
	results, err := grade.Test(context.Background(), suite, "sh -c 'exit 1'", grade.TestOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Status, results[0])
	// Output: failed holds: run should exit 0, since every assert holds, but it exited with status 1
}

func ExampleClass() {
	suite, err := grade.LoadSuite("", "../../testdata/grade/suite/holds.uir")
	if err != nil {
		log.Fatal(err)
	}
	out, err := os.MkdirTemp("", "grades")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(out)

	class := []string{"../../testdata/grade/class/wrong", "../../testdata/grade/class/fast"}
	options := grade.ClassOptions{Options: grade.Options{Trust: true}} // only because these two are our own
	standings, err := grade.Class(context.Background(), suite, class, out, options)
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range standings.Rows {
		fmt.Println(row.Submission, row.Score, "of", row.MaxScore)
	}
	// Output:
	// fast 1 of 1
	// wrong 0 of 1
}
