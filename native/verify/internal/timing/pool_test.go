package timing

import (
	"slices"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify/internal/inputs"
)

func TestPoolFallsBackToDeclaredIndices(t *testing.T) {
	t.Parallel()
	// Only the declared pair of values gives an index in range.
	program, err := compiler.Parse(t.Context(), "test.uir", []byte(`
		%k_buf = buffer 2 dtype=i32 slot=0 data=[1000000 -1000000]
		%x_buf = buffer 1 dtype=f32 slot=1
		%k = load %k_buf
		%at = reduce %k op=add
		%x = load %x_buf
		%picked = index %x %at
		%y = stack %picked
		%out = buffer 1 dtype=f32 slot=2
		%put = store %out %y
		%done = after %out %put`))
	if err != nil {
		t.Fatal(err)
	}
	pool := newInputPool(program, inputs.Signed, 1)
	warmUp, batch, err := pool.draw(t.Context(), 3)
	if err != nil {
		t.Fatal(err)
	}
	var answers []float32
	for _, c := range append(batch, warmUp) {
		answers = append(answers, c.Want[2].F32()[0])
	}
	if slices.Sort(answers); len(slices.Compact(answers)) != 4 {
		t.Errorf("the answers repeat: %v", answers)
	}
}
