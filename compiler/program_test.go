package compiler

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/uirjit/uirjit/compiler/internal/ir"
)

const quotients = `
	%y = buffer 2 dtype=i32 slot=9
	%x = buffer 2 dtype=i32 slot=1 data=[6 8]
	%d = buffer 2 dtype=i32 slot=2 data=[3 2]
	%unused = buffer 1 dtype=bool slot=3
	%scratch = alloc 2 dtype=i32
	%loaded = load %d
	%park = store %scratch %loaded
	%parked = after %scratch %park
	%divisors = load %parked
	%dividends = load %x
	%q = div %dividends %divisors
	%s = store %y %q
	%done = after %y %s`

func TestBuffers(t *testing.T) {
	want := []Buffer{
		{Slot: 1, Name: "x", DType: I32, Len: 2, Read: true, Declared: true},
		{Slot: 2, Name: "d", DType: I32, Len: 2, Read: true, Declared: true, Control: true},
		{Slot: 3, Name: "unused", DType: Bool, Len: 1},
		{Slot: 9, Name: "y", DType: I32, Len: 2, Written: true},
	}
	if diff := cmp.Diff(want, mustParse(t, quotients).Buffers()); diff != "" {
		t.Error(diff)
	}
}

func TestInterpretRefusesWhatCannotRun(t *testing.T) {
	p := mustParse(t, quotients)
	good, _ := p.Initial()
	for want, buffers := range map[string][]Data{
		"has 4 buffers, but was given 3":         good[:3],
		"needs i32[2], but was given 4 bytes":    append(slices.Clone(good[:3]), NewData(I32, 1)),
		"but was given 8 bytes of f32":           append(slices.Clone(good[:3]), NewData(F32, 2)),
		"slots 1 and 9 of test were given the":   append(slices.Clone(good[:3]), good[0]),
		"12:7: runtime error in %q: division by": {good[0], NewData(I32, 2), good[2], good[3]},
	} {
		if err := p.Interpret(t.Context(), buffers, InterpretOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	free := mustParse(t, "%p = param 0 dtype=i32 shape=[1]\n%y = buffer 1 dtype=i32 slot=0\n%s = store %y %p\n%done = after %y %s")
	if err := free.Interpret(t.Context(), []Data{NewData(I32, 1)}, InterpretOptions{}); err == nil || !strings.Contains(err.Error(), "1:6: an output needs param 0") {
		t.Errorf("a free param: %v", err)
	}
}

func TestFaultNamesTheStatement(t *testing.T) {
	p := mustParse(t, quotients)
	_, graph := p.simplified()
	code := slices.IndexFunc(graph.Nodes(), func(n *ir.Node) bool { return n.Op == ir.Div }) + 1
	if fault := p.Fault(int32(code)); fault.Line != 12 || !strings.Contains(fault.Cause, "%q: division by zero") {
		t.Errorf("got %v", fault)
	}
	if fault := p.Fault(-5); !strings.Contains(fault.Error(), "unknown code -5") {
		t.Errorf("got %v", fault)
	}
}

func TestLoopsAllowed(t *testing.T) {
	for text, want := range map[string]bool{
		"%m = buffer 4096 dtype=f32 slot=0\n%v = shrink %m 0 shape=[32]\n%x = load %v\n%y = index %x 1\n%z = exp %y": false,
		"%m = buffer 33 dtype=f32 slot=0\n%x = load %m":                                                              true,
		"%v = stack 1 2\n%t = assert %v %v":                                                                          false,
		"%v = stack 1 2\n%m = stack %v %v":                                                                           true,
		"%v = stack 1 2\n%w = detach %v":                                                                             true,
		"%v = stack 1 2\n%w = shrink %v 0 shape=[1]":                                                                 true,
		"%x = detach 1.0\n%v = stack %x %x\n%y = index %v 0\n%g = gradient %y %x":                                    true,
		"%x = stage 1": true,
		"%i = range 1": true,
	} {
		if got := mustParse(t, text).LoopsAllowed(); got != want {
			t.Errorf("got %t for\n%s", got, text)
		}
	}
}

func TestAProgramIsSafeForConcurrentUse(t *testing.T) {
	p := mustParse(t, quotients+"\n%p = param 0 dtype=i32\n%f = add %p 1\n%out = call %f %f\n%two = call %out 0\n%t = assert %two 2")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			_, simplifyErr := p.Simplify()
			_, renderErr := p.Render(Auto)
			data, _ := p.Initial()
			errs := []error{simplifyErr, renderErr, p.CheckAsserts(t.Context()), p.Interpret(t.Context(), data, InterpretOptions{})}
			if got := data[3].I32(); !slices.Equal(errs, make([]error, 4)) || !slices.Equal(got, []int32{2, 4}) {
				t.Errorf("got %v and %v", got, errs)
			}
		})
	}
	group.Wait()
}

func TestMistakes(t *testing.T) {
	const cancelling = "1e8 1.0 -1e8 1.0"
	for _, c := range []struct {
		mistake, data, body string
		right               string
		wrong               []string // by each variant
	}{
		{"a fold from zero", "-3.0 -2.0", "%y = reduce %x op=max", "-2.0", []string{"0.0", "0.0"}},
		{"a fold from zero", "3.0 2.0", "%y = reduce %x op=mul", "6.0", []string{"6.0", "0.0"}},
		{"a fold from the right", cancelling, "%y = reduce %x op=add", "1.0", []string{"0.0"}},
		{"a pairwise fold", cancelling, "%y = reduce %x op=add", "1.0", []string{"0.0", "0.0", "2.0"}},
		{"a fold in lanes (2 of them)", cancelling + " 4.0", "%y = reduce %x op=add", "5.0", []string{"6.0", "6.0", "6.0"}},
		{"a fold in lanes (4 of them)", cancelling + " 0.0 0.0 0.0 0.0 4.0", "%y = reduce %x op=add", "5.0", []string{"5.0", "4.0", "6.0", "1.0", "1.0", "0.0", "0.0", "2.0", "2.0"}},
		{"a max that skips NaN", "nan 1.0", "%y = reduce %x op=max", "nan", []string{"1.0", "nan", "1.0"}},
		{"a max that skips NaN", "1.0 nan", "%y = reduce %x op=max", "nan", []string{"1.0", "1.0", "nan"}},
		{"a max that mishandles signed zero", "-0.0", "%r = relu %x\n%y = index %r 0", "0.0", []string{"-0.0", "0.0"}},
		{"a contracted multiply-add", "1.000244140625", "%e = index %x 0\n%m = mul %e %e\n%y = sub 1.00048828125 %m", "0.0", []string{"-5.9604645e-08", "-5.9604645e-08"}},
		{"a contracted multiply-add", "1.000244140625 1.000244140625", "%w = stack -1.000244140625 1.000244140625\n%m = mul %x %w\n%y = reduce %m op=add", "0.0", []string{"5.9604645e-08", "5.9604645e-08"}},
		{"a reshape in place of a permute", "1.0 2.0 3.0 4.0", "%m = reshape %x shape=[2 2]\n%p = permute %m order=[1 0]\n%y = index %p 0 1", "3.0", []string{"2.0"}},
		{"element 0 read for every index", "1.0 2.0", "%d = add %x %x\n%y = index %d 1", "4.0", []string{"2.0"}},
		{"an expand that gives zeros", "1.0 2.0", "%n = neg %x\n%y = index %n 1", "-2.0", []string{"0.0"}},
		{"a stage that zeroes its temporary", "1.0 2.0", "%k = stage %x\n%y = index %k 1", "2.0", []string{"0.0"}},
		{"a stage that reads the wrong element", "1.0 2.0", "%k = stage %x\n%y = index %k 1", "2.0", []string{"1.0"}},
	} {
		p := mustParse(t, fmt.Sprintf("%%in = buffer %d dtype=f32 slot=0 data=[%s]\n%%x = load %%in\n%s\n", len(strings.Fields(c.data)), c.data, c.body)+
			"%out = buffer 1 dtype=f32 slot=1\n%cell = shrink %out 0 shape=[]\n%s = store %cell %y\n%done = after %out %s")
		var wrong []string
		for _, mistake := range Mistakes() {
			if got := outputsOf(t, p, InterpretOptions{Mistake: mistake})[1]; mistake.String() == c.mistake {
				wrong = append(wrong, got)
			}
		}
		if right := outputsOf(t, p, InterpretOptions{})[1]; right != c.right || !slices.Equal(wrong, c.wrong) {
			t.Errorf("%s on %s: got %s and, mistaken, %v; want %s and %v", c.mistake, c.data, right, wrong, c.right, c.wrong)
		}
	}
}
