package compiler

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEditionOf(t *testing.T) {
	for want, texts := range map[Edition][]string{
		0: {
			"", "# reshape %x [1 2], shape=[2]\n%a = add 1 2", "%shape=add 1 2\n%data =stack 1\r%const = neg %shape",
			"%m = buffer 1 dtype=i32 slot=0 url=https://example.org/a?data=[1]&x=0x1 sha256=0",
		},
		FirstEdition: {
			"%a = const 1", "%p = param 0 dtype=i32", "%a = pad %x pads=[1 1]", "%m = buffer 1 data=5", "# expect: invalid\n%a = 0x10",
			"%m = buffer 2 data=[1\n2]", "%a = const 1\n%b = const 2\n%c = reshape %a [1]",
		},
		SecondEdition: {
			"%a = 5", "%a = true", "%b = %a", "%a=[1]", "%a = add [1] [2]", "%a = add 0x1 1", "%p = param %none addrspace=ALU",
			"%a = neg 1 %b = neg 2", "%a = add 1\n  2", "%a = 1\n%b = [2]\n%c = reshape %a shape=[1]", "\ufeff%a = 5",
		},
	} {
		for _, text := range texts {
			if got := EditionOf([]byte(text)); got != want {
				t.Errorf("%q is %v, want %v", text, got, want)
			}
		}
	}
}

func TestReleasedFunctionsReadTheFirstEdition(t *testing.T) {
	if _, err := Parse(t.Context(), "test.uir", []byte("%a = 5")); err == nil {
		t.Error("Parse took a bare literal")
	}
	if p, err := (ParseOptions{}).Parse(t.Context(), "test.uir", []byte("%a = 5")); err != nil || p.Edition() != SecondEdition {
		t.Errorf("the zero options give %v", err)
	}
	if _, err := (ParseOptions{3}).Parse(t.Context(), "test.uir", nil); err == nil {
		t.Error("there is a third edition")
	}
}

const (
	loaded   = "%m = buffer 1 dtype=i32 slot=0\n%x = load %m\n"
	heldLoop = loaded + "%c = alloc 1 dtype=i32\n%i = range 3\n%v = stack %i\n%sc = store %c %v\n%s = store %m %x\n%e = end %s %sc %i\n%c1 = after %c %e"
)

func TestAFileWithNoMarkerWarnsIfItsMeaningDependsOnTheEdition(t *testing.T) {
	for text, want := range map[string]string{
		"%a = div 7 2\n%b = div -8 2\n%c = floor 2.5\n%d = shl 1 31":  "",
		loaded + "%y = relu %x\n%three = stack 3\n%z = mod %y %three": "",
		"%a = const -7\n%b = div %a 2":                                "",
		"%a = div -7 2\n%b = neg %a\n%t = assert %a %b":               "", // the second edition refuses it
		"%a = neg 1\n%b = div -7 2":                                   "test.uir:2:6: %b gives -3 in the first edition, but gives -4 in the second",
		"%a = shl 1 32":                                               "is a runtime error in the first edition, but gives 1",
		loaded + "%y = mod %x %x":                                     "3:6: %y may give another result",
		heldLoop:                                                      "7:6: the store %s runs inside the loops over %i",
		"%a = 5 # five\r%b = 6":                                       "1:14: this comment runs on past a carriage return",
	} {
		p, err := ParseOptions{}.Parse(t.Context(), "test.uir", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(p.Warnings(t.Context()), "\n"); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if warnings := mustParse(t, "%a = div -7 2").Warnings(t.Context()); warnings != nil {
		t.Errorf("an edition that was asked for gives %q", warnings)
	}
	if _, err := (ParseOptions{}).Parse(t.Context(), "test.uir", []byte("%a = add true true")); err == nil || !strings.Contains(err.Error(), "the second edition accepts this") {
		t.Errorf("got %v", err)
	}
}

func TestConvertKeepsNamesLinesAndComments(t *testing.T) {
	first, second := `# expect: pass
%five  = const 5 dtype=f32   # five
%tenth = const 1e-1

%p=param 2 dtype=i32
%v = param 0 dtype=f32 shape=[ 3 ]
%m = buffer 1 data=7 slot=0 dtype=i32# seven
%cell = shrink %m 0 shape=[]
%x = load    %cell
%e = expand %x shape=[1 2]
%o = permute %e order=[1 0]
%z = pad %o pads=[0 0 1 1]
%t = assert 7 %x
`, `# expected: pass
%five  = 5.0   # five
%tenth = 1e-1

%p=param [] slot=2 dtype=i32 addrspace=ALU
%v = param [3] slot=0 dtype=f32 addrspace=ALU
%m = buffer 1 [7] dtype=i32 slot=0# seven
%cell = shrink %m 0 []
%x = load    %cell
%e = expand %x [1 2]
%o = permute %e [1 0]
%z = pad %o [0 0 1 1]
%t = assert %x 7
`
	got, err := mustParse(t, first).Convert(t.Context(), SecondEdition)
	if diff := cmp.Diff(second, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestConvertRefusesAChangeOfMeaning(t *testing.T) {
	const half = "%p = param 0 dtype=i32\n%half = div %p 2\n"
	const shift = "%m = buffer 1 dtype=i32 slot=0 data=?\n%x = load %m\n%y = shl %x %x\n%s = store %m %y\n%m1 = after %m %s"
	for text, line := range map[string]int{
		"%a = const 1\n%b = mod -7 2":                     2,
		loaded + "%y = div %x %x":                         3,
		heldLoop:                                          7,
		loaded + "%y = neg %x\n%t = assert %x %y":         4,
		"%s = stack 1 2\n%x = index %s 2":                 2,
		half + "%out = neg %half":                         2,
		half + "%x = call %half -7":                       2,
		half + "%x = call %half 7":                        0,
		strings.Replace(shift, "?", "40", 1):              3,
		strings.Replace(shift, "?", "4", 1):               0,
		"%x = expand 1 shape=[4294967296]":                1,
		"%a = stack -8 6\n%b = stack 2 3\n%c = div %a %b": 0,
	} {
		_, err := mustParse(t, text).Convert(t.Context(), SecondEdition)
		if invalid, refused := errors.AsType[*InvalidError](err); refused != (line > 0) || refused && invalid.Problems[0].Line != line {
			t.Errorf("%q: got %v, want a refusal on line %d", text, err, line)
		}
	}
}

// Speeds are compared across editions, so the respelling must not show in the C.
func TestConvertedProgramsRenderAlike(t *testing.T) {
	for name, p := range samplePrograms(t) {
		text, err := p.Convert(t.Context(), SecondEdition)
		if err != nil && strings.Contains(err.Error(), "an assert compares with a literal") {
			continue // some lessons compare two computed values
		} else if err != nil {
			t.Fatal(err)
		}
		converted := mustParseAs(t, SecondEdition, text)
		for _, target := range []*Target{nil, {VectorBytes: 32, Threads: 2}} {
			want, _, _ := p.render(Fused, target)
			if got, _, err := converted.render(Fused, target); err != nil || !cmp.Equal(got, want) {
				t.Errorf("%s: %v (-first +second):\n%s", name, err, cmp.Diff(want, got))
			}
		}
	}
}
