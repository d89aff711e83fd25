package compiler

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// repeat formats a statement for each i from 1 to n. In it, %[1]d is i and %[2]d is i-1, and $ stands for %.
func repeat(n int, statement string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&text, statement+"%.0[3]s\n", i, i-1, "")
	}
	return strings.ReplaceAll(text.String(), "$", "%")
}

func TestPastALimit(t *testing.T) {
	huge := "%x = expand 1.0 shape=[1048576 1048576]\n"
	for name, c := range map[string]struct{ text, want string }{
		"rank":              {"%x = expand 1 shape=[" + strings.Repeat("1 ", ir.MaxRank+1) + "]", "limit of 64 axes"},
		"rank by stacking":  {"%s0 = const 1\n" + repeat(ir.MaxRank+1, "$s%[1]d = stack $s%[2]d"), "limit of 64 axes"},
		"elements":          {"%x = expand 1 shape=[1048576 1048577]", "elements in a value"},
		"wrapping product":  {"%x = expand 1 shape=[4294967296 4294967296]", "elements in a value"},
		"size":              {"%x = alloc 99999999999999999999 dtype=i32", "limit on a number"},
		"padding":           {huge + "%y = pad %x pads=[0 1 0 0]", "elements in a value"},
		"stack":             {huge + "%y = stack %x %x", "elements in a value"},
		"matmul":            {huge + "%y = matmul %x %x", "elements in a value"},
		"alloc":             {"%m = alloc 2000000000 dtype=i32\n%x = load %m\n%t = assert %x %x", "memory limit"},
		"data file":         {"%m = buffer 2000000000 dtype=i32 slot=0 url=a sha256=" + strings.Repeat("0", 64), "memory limit"},
		"temporary":         {"%x = expand 1 shape=[2000000000]\n%y = pad %x pads=[1 0]\n%t = assert %y %y", "memory limit"},
		"open ranges":       {"%s0 = const 0\n" + repeat(ir.MaxLoopDepth+1, "$r%[1]d = range 1\n$s%[1]d = add $s%[2]d $r%[1]d"), "limit of 256"},
		"growing gradients": {"%x = detach 1.0\n%s = sin %x\n%g0 = recip %s\n" + repeat(60, "$g%[1]d = gradient $g%[2]d $x"), "expansion limit"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := parseAndCheck(t, FirstEdition, "test.uir", c.text)
			if _, invalid := errors.AsType[*InvalidError](err); !invalid || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error about %q", err, c.want)
			}
		})
	}
}

func TestExponentialCallsAreRefusedBeforeTheyAreBuilt(t *testing.T) {
	const (
		composed  = "$g%[1]d = call $f%[2]d $p\n$f%[1]d = call $f%[2]d $g%[1]d"
		branching = "$a%[1]d = add $p 1\n$b%[1]d = mul $p 3\n$g%[1]d = call $f%[2]d $a%[1]d\n$h%[1]d = call $f%[2]d $b%[1]d\n$f%[1]d = add $g%[1]d $h%[1]d"
	)
	check := func(level string, levels int) (allocated uint64, err error) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err = parseAndCheck(t, FirstEdition, "test.uir", "%p = param 0 dtype=i32\n%f0 = add %p 1\n"+repeat(levels, level)+
			fmt.Sprintf("%%y = call %%f%d 0\n%%t = assert %%y %d", levels, 1<<min(levels, 30)))
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc, err
	}
	for _, level := range []string{composed, branching} {
		if allocated, err := check(level, 60); err == nil || !strings.Contains(err.Error(), "expansion limit") || allocated > 200<<20 {
			t.Errorf("got %v, after allocating %d MiB", err, allocated>>20)
		}
	}
	if _, err := check(composed, 15); err != nil {
		t.Errorf("calls that are large enough for a forecast, but within the limit: %v", err)
	}
}

func TestSourceAndMemoryLimits(t *testing.T) {
	if _, err := Parse(t.Context(), "big.uir", make([]byte, MaxSourceBytes+1)); err == nil || !strings.Contains(err.Error(), "source size limit") {
		t.Errorf("a huge source: %v", err)
	}
	p := mustParse(t, "%a = buffer 1000000000 dtype=f32 slot=0\n%b = buffer 1000000000 dtype=f32 slot=1")
	if err := p.CheckAsserts(t.Context()); err != nil {
		t.Errorf("buffers that nothing touches take no memory, but: %v", err)
	}
	_, initialErr := p.Initial()
	_, renderErr := p.Render(Auto)
	for _, err := range []error{initialErr, renderErr} {
		if err == nil || !strings.Contains(err.Error(), "test.uir:2:6: with %b") {
			t.Errorf("got %v, want the memory limit at %%b", err)
		}
	}
}

func TestAViewOfAHugeExpandIsRight(t *testing.T) {
	p, err := parseAndCheck(t, FirstEdition, "test.uir", `
		%pair = stack 3 4
		%narrow = reshape %pair shape=[2 1 1]
		%huge = expand %narrow shape=[2 524288 1048576]
		%sum = add %huge %huge
		%same = assert %sum %sum
		%rows = reshape %sum shape=[2 549755813888]
		%turned = permute %rows order=[1 0]
		%far = index %turned 2147483647
		%y = buffer 2 dtype=i32 slot=0
		%s = store %y %far
		%done = after %y %s`)
	if err != nil {
		t.Fatal(err)
	}
	if got := outputsOf(t, p, InterpretOptions{})[0]; got != "6 8" {
		t.Errorf("got %s, want 6 8", got)
	}
}

const endless = `
	%y = buffer 1 dtype=i32 slot=0
	%i = range 2147483647
	%j = range 2147483647
	%sum = add %i %j
	%cell = shrink %y 0 shape=[]
	%s = store %cell %sum
	%inner = end %s %j
	%outer = end %inner %i
	%done = after %y %outer`

func TestLongWorkStops(t *testing.T) {
	p := mustParse(t, endless)
	data, _ := p.Initial()
	if err := p.Interpret(t.Context(), data, InterpretOptions{MaxSteps: 1000}); !errors.Is(err, ErrStepBudget) {
		t.Errorf("with a budget: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if err := p.Interpret(ctx, data, InterpretOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("interpreting, cancelled: %v", err)
	}
	if _, err := Parse(ctx, "test.uir", []byte(endless)); !errors.Is(err, context.Canceled) {
		t.Errorf("parsing, cancelled: %v", err)
	}
}

// A product has 256^3 elements, over a hundred times what the buffers hold. The gradient has a permute between its
// product and the fold, and %sums a reshape that no strides can express.
func TestABroadcastProductIsFoldedInPieces(t *testing.T) {
	p := mustParse(t, `
		%in = buffer 65536 dtype=f32 slot=0
		%flat = load %in
		%a = reshape %flat shape=[256 256]
		%product = matmul %a %a
		%squares = mul %product %product
		%loss = reduce %squares op=add pop=2
		%g = gradient %loss %flat
		%columns = reshape %flat shape=[256 256 1]
		%rows = reshape %flat shape=[256 1 256]
		%left = expand %columns shape=[256 256 256]
		%right = expand %rows shape=[256 256 256]
		%terms = mul %left %right
		%joined = reshape %terms shape=[256 65536]
		%sums = reduce %joined op=add
		%both = add %g %sums
		%out = buffer 65536 dtype=f32 slot=1
		%s = store %out %both
		%done = after %out %s`)
	data, _ := p.Initial()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if err := p.Interpret(t.Context(), data, InterpretOptions{}); err != nil {
		t.Fatal(err)
	}
	runtime.ReadMemStats(&after)
	if allocated, buffers := after.TotalAlloc-before.TotalAlloc, uint64(2*len(data[0].Bytes)); allocated > 10*buffers {
		t.Errorf("allocated %d bytes for buffers of %d", allocated, buffers)
	}
}

func TestTheDocsStateTheLimits(t *testing.T) {
	text, err := os.ReadFile("../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	plain := strings.ReplaceAll(string(text), ",", "")
	for name, limit := range map[string]int{
		"MaxSourceBytes": ir.MaxSourceBytes, "MaxStatements": ir.MaxStatements, "BaseNodes": ir.BaseNodes,
		"NodesPerStatement": ir.NodesPerStatement, "StepsPerNode": ir.StepsPerNode, "MaxCallDepth": ir.MaxCallDepth, "MaxRank": ir.MaxRank,
		"MaxElements": ir.MaxElements, "MaxMemoryBytes": ir.MaxMemoryBytes, "MaxLoopDepth": ir.MaxLoopDepth,
	} {
		if !strings.Contains(plain, " "+strconv.Itoa(limit)+" ") {
			t.Errorf("docs/limits.md does not give %s, %d", name, limit)
		}
	}
}
