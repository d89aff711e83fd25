package compiler

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
)

// growthCases make programs of any size, with an assert that holds and an output.
var growthCases = []struct {
	name  string
	usual int
	text  func(n int) string
}{
	{"chain", 200_000, func(n int) string {
		return scalarInput("f32", "1.0") + repeat(n, "$v%[1]d = add $v%[2]d 1.0") + scalarOutput("f32", n, fmt.Sprintf("%d.0", n+1))
	}},
	{"vectors", 20_000, func(n int) string {
		return vectorInput + repeat(n, "$x%[1]d = add $x%[2]d $ones") + vectorOutput(n, fmt.Sprintf("%d.0", n))
	}},
	{"movement", 5000, func(n int) string {
		return vectorInput + repeat(n, "$a%[1]d = reshape $x%[2]d shape=[4 16]\n$b%[1]d = permute $a%[1]d order=[1 0]\n$x%[1]d = reshape $b%[1]d shape=[64]") +
			vectorOutput(n, "0.0")
	}},
	{"stencil", 1000, func(n int) string {
		return vectorInput + repeat(n, "$a%[1]d = pad $x%[2]d pads=[1 0]\n$b%[1]d = shrink $a%[1]d 0 shape=[64]\n$x%[1]d = add $b%[1]d $x%[2]d") +
			vectorOutput(n, "0.0")
	}},
	{"reduces", 2000, func(n int) string {
		return vectorInput + repeat(n, "$a%[1]d = reduce $x%[2]d op=max\n$b%[1]d = expand $a%[1]d shape=[64]\n$x%[1]d = add $b%[1]d $x%[2]d") +
			vectorOutput(n, "0.0")
	}},
	{"gradient", 5000, func(n int) string {
		return scalarInput("f32", "0.0") + repeat(n, "$v%[1]d = sin $v%[2]d") + fmt.Sprintf("%%v%d = gradient %%v%d %%v0\n%%v%d = mul %%v%[1]d %%v0\n", n+1, n, n+2) +
			scalarOutput("f32", n+2, "0.0")
	}},
	{"stack", 20_000, func(n int) string {
		return scalarInput("f32", "1.0") + repeat(n, "$a%[1]d = add $v0 %[1]d.0") + "%x0 = stack " + strings.ReplaceAll(repeat(n, "$a%[1]d"), "\n", " ") +
			"\n%v1 = reduce %x0 op=max\n" + scalarOutput("f32", 1, fmt.Sprintf("%d.0", n+1))
	}},
	{"loops", 2000, func(n int) string {
		return "%m0 = buffer 64 dtype=f32 slot=0\n" +
			repeat(n, "$i%[1]d = range 64\n$c%[1]d = shrink $m%[2]d $i%[1]d shape=[]\n$a%[1]d = load $c%[1]d\n$b%[1]d = add $a%[1]d 1.0\n"+
				"$s%[1]d = store $c%[1]d $b%[1]d\n$e%[1]d = end $s%[1]d $i%[1]d\n$m%[1]d = after $m%[2]d $e%[1]d") +
			fmt.Sprintf("%%x0 = load %%m%d\n", n) + vectorOutput(0, fmt.Sprintf("%d.0", n))
	}},
	{"body", 20_000, func(n int) string {
		return "%m = buffer 64 dtype=f32 slot=0\n%i = range 64\n%c = shrink %m %i shape=[]\n%a0 = load %c\n" + repeat(n, "$a%[1]d = add $a%[2]d 1.0") +
			fmt.Sprintf("%%s = store %%c %%a%d\n%%e = end %%s %%i\n%%filled = after %%m %%e\n%%x0 = load %%filled\n", n) + vectorOutput(0, fmt.Sprintf("%d.0", n))
	}},
	{"outputs", 1100, func(n int) string {
		return vectorInput + repeat(n, "$x%[1]d = add $x%[2]d $ones\n$b%[1]d = buffer 64 dtype=f32 slot=%[1]d\n$s%[1]d = store $b%[1]d $x%[1]d\n$d%[1]d = after $b%[1]d $s%[1]d") +
			vectorOutput(n, fmt.Sprintf("%d.0", n))
	}},
	{"cells", 2000, func(n int) string {
		return fmt.Sprintf("%%m0 = buffer %d dtype=i32 slot=0\n", n+1) +
			repeat(n, "$a%[1]d = shrink $m%[2]d %[2]d shape=[]\n$b%[1]d = load $a%[1]d\n$v%[1]d = add $b%[1]d 1\n"+
				"$c%[1]d = shrink $m%[2]d %[1]d shape=[]\n$s%[1]d = store $c%[1]d $v%[1]d\n$m%[1]d = after $m%[2]d $s%[1]d") + scalarOutput("i32", n, fmt.Sprint(n))
	}},
	{"data", 1_000_000, func(n int) string {
		return fmt.Sprintf("%%in = buffer %d dtype=f32 slot=0 data=[%s]\n%%x = load %%in\n%%v0 = reduce %%x op=max\n", n, strings.Repeat("0.25 0.75 ", n/2)) +
			scalarOutput("f32", 0, "0.75")
	}},
	{"doubling", 300, func(n int) string {
		return vectorInput + repeat(n, "$x%[1]d = add $x%[2]d $x%[2]d") + vectorOutput(n, "0.0")
	}},
	{"buffers", 1100, func(n int) string {
		return scalarInput("i32", "0") +
			repeat(n, "$b%[1]d = buffer 1 dtype=i32 slot=%[1]d data=1\n$c%[1]d = shrink $b%[1]d 0 shape=[]\n$x%[1]d = load $c%[1]d\n$v%[1]d = add $v%[2]d $x%[1]d") +
			scalarOutput("i32", n, fmt.Sprint(n))
	}},
	{"stores", 2000, func(n int) string {
		return "%m0 = buffer 64 dtype=i32 slot=0\n%one = expand 1 shape=[64]\n" +
			repeat(n, "$x%[1]d = load $m%[2]d\n$y%[1]d = add $x%[1]d $one\n$s%[1]d = store $m%[2]d $y%[1]d\n$m%[1]d = after $m%[2]d $s%[1]d") +
			fmt.Sprintf("%%last = load %%m%d\n%%v0 = index %%last 63\n", n) + scalarOutput("i32", 0, fmt.Sprint(n))
	}},
	{"calls", 20_000, func(n int) string {
		return scalarInput("f32", "1.0") + "%p = param 0 dtype=f32\n%f0 = add %p 1.0\n" + repeat(n, "$a%[1]d = add $p 1.0\n$f%[1]d = call $f%[2]d $a%[1]d") +
			fmt.Sprintf("%%v1 = call %%f%d %%v0\n", n) + scalarOutput("f32", 1, fmt.Sprintf("%d.0", n+2))
	}},
	{"asserts", 20_000, func(n int) string {
		return scalarInput("i32", "0") + repeat(n, "$v%[1]d = add $v%[2]d 1\n$t%[1]d = assert $v%[1]d %[1]d") + scalarOutput("i32", n, fmt.Sprint(n))
	}},
}

// vectorInput defines %x0, which is zeros, and %ones.
const vectorInput = "%in = buffer 64 dtype=f32 slot=0\n%x0 = load %in\n%ones = expand 1.0 shape=[64]\n"

// vectorOutput asserts the largest element of %xN, and stores it.
func vectorOutput(n int, literal string) string {
	return fmt.Sprintf("%%v0 = reduce %%x%d op=max\n", n) + scalarOutput("f32", 0, literal)
}

// scalarInput defines %v0.
func scalarInput(dtype, literal string) string {
	return fmt.Sprintf("%%in = buffer 1 dtype=%s slot=0 data=%s\n%%cell = shrink %%in 0 shape=[]\n%%v0 = load %%cell\n", dtype, literal)
}

// scalarOutput asserts the value of %vN, and stores it.
func scalarOutput(dtype string, n int, literal string) string {
	return fmt.Sprintf("%%t = assert %%v%d %s\n%%out = buffer 1 dtype=%s slot=99999999\n%%one_out = stack %%v%[1]d\n", n, literal, dtype) +
		"%store = store %out %one_out\n%done = after %out %store\n"
}

// growthStages are the commands whose cost must be linear. Each starts from the text.
var growthStages = []struct {
	name string
	run  func(context.Context, *Program) error
}{
	{"check", func(context.Context, *Program) error { return nil }},
	{"run", func(ctx context.Context, p *Program) error { return p.CheckAsserts(ctx) }},
	{"render", func(_ context.Context, p *Program) error { _, err := p.Render(Auto); return err }},
	{"tuned", func(_ context.Context, p *Program) error {
		_, err := p.RenderTuned(Auto, Target{Threads: 2})
		return err
	}},
}

// BenchmarkGrowth runs each program at its usual size and at ten times that, where it should take ten times as much.
func BenchmarkGrowth(b *testing.B) {
	for _, c := range growthCases {
		for _, stage := range growthStages {
			for _, n := range []int{c.usual, 10 * c.usual} {
				b.Run(fmt.Sprintf("%s/%s/%d", c.name, stage.name, n), func(b *testing.B) {
					text := c.text(n)
					b.ReportAllocs()
					for b.Loop() {
						if err := stage.run(b.Context(), mustParse(b, text)); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}

// A small stack shows recursion that follows the length of a program, and the bytes allocated stand in for the time.
func TestGrowthIsLinear(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(8 << 20))
	for _, c := range growthCases {
		t.Run(c.name, func(t *testing.T) {
			checkLinear(t, max(c.usual/40, min(c.usual/4, 200)), c.text, func(text string) {
				p := mustParse(t, text)
				for _, stage := range growthStages {
					if err := stage.run(t.Context(), p); err != nil {
						t.Fatalf("%s: %v", stage.name, err)
					}
				}
			})
		})
	}
}

func TestComparingTheEditionsIsLinear(t *testing.T) {
	quotients := func(n int) string {
		return "%v0 = neg 5\n" + repeat(n, "$a%[1]d = detach $v%[2]d\n$v%[1]d = div $a%[1]d -1")
	}
	checkLinear(t, 400, quotients, func(text string) {
		p, err := ParseOptions{}.Parse(t.Context(), "test.uir", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		p.Warnings(t.Context())
	})
}

// checkLinear compares what use allocates for the programs of size n and 4n.
func checkLinear(t *testing.T, n int, program func(n int) string, use func(text string)) {
	allocated := func(text string) float64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		use(text)
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	if ratio := allocated(program(4*n)) / allocated(program(n)); ratio > 6 {
		t.Errorf("four times the program allocates %.1f times as much", ratio)
	}
}
