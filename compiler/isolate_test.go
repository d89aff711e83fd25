package compiler

import (
	"slices"
	"strings"
	"testing"
)

func parsed(t *testing.T, text string) *Program {
	t.Helper()
	p, err := ParseOptions{}.Parse(t.Context(), "p.uir", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

const isolated = `%in = buffer 600 dtype=f32 slot=3
%flat = load %in
%x = reshape %flat shape=[20 30]
%roots = sqrt %x
%waves = sin %roots
%sums = reduce %waves op=add
%out = buffer 30 dtype=f32 slot=7
%write = store %out %sums
%done = after %out %write`

// The compiler crashes on a sin, and in another way on a small sqrt, which is no reason to blame that.
func TestIsolateTellsFailuresApart(t *testing.T) {
	p := parsed(t, isolated)
	inputs, _ := p.Initial()
	found, err := p.Isolate(t.Context(), inputs, func(edited *Program, _ [][]Data) Trial {
		if !strings.Contains(edited.text, "= sin") {
			return Trial{Inconclusive: strings.Contains(edited.text, "= sqrt")}
		}
		return Trial{Fails: edited.Buffers()[0].Len > 16, Inconclusive: edited.Buffers()[0].Len <= 16}
	})
	if err != nil || found.Culprit.Name != "waves" || found.Culprit.Line != 5 {
		t.Fatalf("got %+v, %v", found, err)
	}
	if size := found.Program.Buffers()[0].Len; found.Statements != 6 || size != 17 {
		t.Errorf("want 6 statements on 17 elements, got\n%s", found.Program.text)
	}
}

func TestExpose(t *testing.T) {
	p, shapes, err := parsed(t, isolated+" # no line end").Expose(t.Context(), "roots", "done")
	if err != nil || !slices.EqualFunc(shapes, [][]int{{20, 30}, {30}}, slices.Equal) {
		t.Fatalf("got %v, %v", shapes, err)
	}
	data, _ := p.Initial()
	data[0].F32()[31] = 4
	if err := p.Interpret(t.Context(), data, InterpretOptions{}); err != nil || data[2].F32()[31] != 2 || !slices.Equal(data[3].Bytes, data[1].Bytes) {
		t.Errorf("got %v, %v", data[2].F32()[31], err)
	}
}
