package mistake

import (
	"math"
	"testing"
)

func TestFusedMultiplyAddRoundsOnce(t *testing.T) {
	// The exact result is a hair under a tie. Rounded to a double first it would be the tie, and go up to even.
	a, b, c := float32(1+0x1p-23), float32((1-0x1p-23)*0x1p-24), float32(1+0x1p-23)
	if got := float(fusedMultiplyAdd(word(a), word(b), word(c))); got != c || float32(math.FMA(float64(a), float64(b), float64(c))) == c {
		t.Errorf("got %x, want %x", got, c)
	}
}
