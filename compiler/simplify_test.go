package compiler

import (
	"fmt"
	"strings"
	"testing"
)

const someParams = "%i = param 0 dtype=i32\n%x = param 1 dtype=f32\n%c = param 2 dtype=bool\n%v = param 3 dtype=f32 shape=[4]\n%bit = cast %c dtype=i32\n"

func overParams(t *testing.T, statements string) *Program {
	t.Helper()
	return mustParse(t, someParams+strings.ReplaceAll(statements, "; ", "\n"))
}

func TestSimplify(t *testing.T) {
	for statements, want := range map[string]int{
		"%out = add %x -0.0":                                       0,
		"%out = add %x 0.0":                                        1,
		"%out = mul %x 0.0":                                        1,
		"%out = mul 0 %i":                                          0,
		"%out = exp2 3.0":                                          0,
		"%out = div 1 0":                                           1,
		"%out = sub %i %i":                                         0,
		"%a = mul %i 2; %out = div %a 2":                           2,
		"%a = mul %bit 6; %out = div %a 3":                         2,
		"%a = add %x 1e8; %out = add %a -1e8":                      2,
		"%a = add 1 %i; %b = add %a 2; %out = add -3 %b":           0,
		"%a = neg %v; %out = neg %a":                               0,
		"%a = relu %i; %b = mod %a 8; %out = cmplt %b 8":           0,
		"%a = relu %i; %b = add %a 1; %out = cmplt %b 0":           3,
		"%a = mul %x %x; %b = mul %x %x; %out = add %a %b":         2,
		"%s = stack %i %bit; %out = index %s 0":                    0,
		"%f = add %i 0; %out = call %f %bit":                       1,
		"%out = stage %x":                                          1,
		"%y = mul %x 3.0; %out = gradient %y %x":                   0,
		"%a = reshape %v shape=[2 2]; %out = reshape %a shape=[4]": 0,
		"%a = relu %i; %b = mod %a 3; %c3 = mul %b 1; %out = shrink %v %c3 shape=[2]": 3,
		"%out_2 = floor %x; %out = floor %out_2":                                      20,
	} {
		original := overParams(t, statements)
		text, err := original.Simplify()
		if err != nil {
			t.Fatal(err)
		}
		if ops, err := original.CheckSimplified(t.Context(), mustParse(t, text), 1); err != nil || ops != want {
			t.Errorf("%s: %d ops, want %d; error %v\n%s", statements, ops, want, err, text)
		}
	}
}

const secondEditionParams = `
%i = param [] slot=0 dtype=i32 addrspace=ALU
%digit = param [] [0 9] slot=1 dtype=i32 addrspace=ALU
%c = param [] slot=2 dtype=bool addrspace=ALU
%small = param [] [-50 50] slot=3 dtype=i32 addrspace=ALU
%three = param [] [3 3] slot=4 dtype=i32 addrspace=ALU
%yes = param [] [true true] slot=5 dtype=bool addrspace=ALU
`

func TestSimplifyTheSecondEdition(t *testing.T) {
	for statements, want := range map[string]int{
		"%out = div %i 0":                                            0,
		"%out = mod %i 0":                                            0,
		"%out = div 0 %i":                                            1,
		"%out = mod 0 %i":                                            0,
		"%out = div %i %i":                                           1,
		"%out = mod %digit 10":                                       0,
		"%out = mod %small 51":                                       1,
		"%out = shl %i 64":                                           0,
		"%a = shl %i 17 %out = shl %a 48":                            0,
		"%a = mod %i 8 %out = cmplt %a 0":                            0,
		"%a = mod %i 12 %out = mod %a 4":                             1,
		"%a = div %i 3 %out = div %a 5":                              1,
		"%a = mul %i 4 %out = mod %a 4":                              0,
		"%a = mul %i 3 %out = mod %a 3":                              2,
		"%a = mul %small 10 %b = add %a %digit %out = div %b 10":     0,
		"%a = mul %small 10 %b = add %a %digit %out = mod %b 10":     0,
		"%a = cast %small dtype=f32 %out = cast %a dtype=i32":        0,
		"%a = mul %c %c %b = add %a false %out = cmplt false %b":     0,
		"%out = add %c %yes":                                         0,
		"%out = mul %three %three":                                   0,
		"%a = neg %i %out = stack %a %digit":                         1,
		"%a = mod %i 2 %v = stack %i 5 %out = index %v %a":           2,
		"%a = expand %i [2 3] %b = pad %a [0 1 1 0] %out = stage %b": 3,
	} {
		original := mustParseAs(t, SecondEdition, secondEditionParams+statements)
		text, err := original.Simplify()
		if err != nil {
			t.Fatal(err)
		}
		if ops, err := original.CheckSimplified(t.Context(), mustParseAs(t, SecondEdition, text), 1); err != nil || ops != want {
			t.Errorf("%s: %d ops, want %d; error %v\n%s", statements, ops, want, err, text)
		}
	}
}

func TestASimplificationIsJudgedWithinTheLimits(t *testing.T) {
	original := mustParseAs(t, SecondEdition, secondEditionParams+"%out = cmplt %digit 9")
	for candidate, want := range map[string]string{
		"%out = true": "param 1 = 9",
		"%p = param [] [0 8] slot=1 dtype=i32 addrspace=ALU %out = cmplt %p 9":                  "limits param 1 to [0, 8]",
		"%p = param [] slot=1 dtype=i32 addrspace=ALU %q = mod %p 10 %a = cmplt %q 9 %out = %a": "<nil>",
	} {
		if _, err := original.CheckSimplified(t.Context(), mustParseAs(t, SecondEdition, candidate), 1); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", candidate, err, want)
		}
	}
}

func TestSimplifyNeedsAnOutOverParams(t *testing.T) {
	for _, statements := range []string{"", "%m = alloc 1 dtype=i32; %out = load %m", "%out = range 3", "%out = assert 1 1"} {
		if text, err := overParams(t, statements).Simplify(); err == nil || !strings.HasPrefix(err.Error(), "invalid: ") {
			t.Errorf("%q: got %q and %v", statements, text, err)
		}
	}
}

func TestWrongSimplificationsAreCaught(t *testing.T) {
	for _, c := range []struct{ original, candidate, want string }{
		{"%out = add %x 0.0", "%out = detach %x", "%out is -0.0 (0x80000000), but must be 0.0 (0x00000000), with param 1 = -0.0"},
		{"%out = mul %x 0.0", "%out = const 0.0", "but must be"},
		{"%a = mul %i 2; %out = div %a 2", "%out = detach %i", "but must be"},
		{"%a = add %i -1; %out = cmplt %a %i", "%out = const true", "param 0 = -2147483648"},
		{"%out = cmplt %i 12345", "%out = cmplt %i 12346", "param 0 = 12345"},
		{"%out = relu %v", "%out = detach %v", " of %out is -"},
		{"%out = mul %i 0", "%out = const 0.0", "%out is f32, but must be i32"},
		{"%out = mul %i 0", "%out = mod %i %i", "fails where the original does not"},
		{"%out = mul %i 0", "%out = mul %bit 0", "uses param 2"},
		{"%out = mul %i 0", "%other = const 0", "no statement defines %out"},
	} {
		_, err := overParams(t, c.original).CheckSimplified(t.Context(), overParams(t, c.candidate), 1)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s as %s: got %v, want %q", c.original, c.candidate, err, c.want)
		}
	}
	// Where the original fails, anything goes. Repeated statements each count, and dead ones do not.
	ops, err := overParams(t, "%out = div %i %i").CheckSimplified(t.Context(), overParams(t, "%a = add 0 1; %b = add 0 1; %out = mul %a %b"), 1)
	if ops != 3 || err != nil {
		t.Errorf("got %d ops and %v", ops, err)
	}
}

func TestTheBaselineLeavesTheCastOfABoolToC(t *testing.T) {
	p := mustParse(t, "%m = buffer 1 dtype=f32 slot=0\n%x = cast true dtype=f32\n%v = stack %x\n%s = store %m %v\n%done = after %m %s")
	if code := mustRender(t, p, Fused, nil); !strings.Contains(code.Source, "(float)true") {
		t.Errorf("got\n%s", code.Source)
	}
}

// The sunk load has no open range of its own. Folding i * 0 would leave its user with none either, and hoist it.
func TestLoweringLeavesASunkLoadsUsersInTheLoop(t *testing.T) {
	schedule, err := mustParse(t, `
		%m = buffer 1 dtype=i32 slot=0
		%cell = shrink %m 0 shape=[]
		%total = load %cell
		%i = range 3
		%zero = mul %i 0
		%same = add %total %zero
		%step = add 1 1
		%next = add %same %step
		%s = store %cell %next
		%e = end %s %i
		%done = after %m %e`).lowered()
	if err != nil {
		t.Fatal(err)
	}
	if items := schedule.Root.Items; len(items) != 1 || len(items[0].Loop.Items) != 5 {
		t.Errorf("want the load, a mul, two adds and the store in one loop, got\n%v", schedule)
	}
}
