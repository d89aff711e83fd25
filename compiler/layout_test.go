package compiler

import (
	"slices"
	"testing"
)

func TestLoopsGiveALayoutAndALongestMax(t *testing.T) {
	p := mustParse(t, `
		%x = buffer 60 dtype=f32 slot=0
		%tops = buffer 3 dtype=f32 slot=1
		%i = range 3
		%j = range 20
		%row = mul %i 20
		%at = add %row %j
		%from = shrink %x %at shape=[]
		%term = load %from
		%to = shrink %tops %i shape=[]
		%old = load %to
		%new = max %old %term
		%put = store %to %new
		%inner = end %put %j
		%outer = end %inner %i
		%done = after %tops %outer`)
	for slot, want := range [][]int{{3, 20}, {3}} {
		if _, shape := p.Layout(int64(slot)); !slices.Equal(shape, want) {
			t.Errorf("slot %d has the shape %v, want %v", slot, shape, want)
		}
	}
	if terms, results := p.LongestMax(); terms != 20 || results != 3 {
		t.Errorf("got %d maxima of %d terms", results, terms)
	}
}
