package equivalence

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/uirjit/uirjit/compiler/internal/ir"
)

// paramSource draws values for params: edge values, the neighbours of the programs' own constants, and random ones.
type paramSource struct {
	*rand.Rand
	params []*ir.Node
	edges  map[ir.DType][]uint32
}

func newParamSource(seed uint64, original, candidate *Function) *paramSource {
	edges := map[ir.DType][]uint32{ir.Bool: {0, 1}}
	for _, v := range []int32{0, 1, 2, 7, 31, 32, 1 << 16, 1<<24 + 1, 1 << 30, math.MaxInt32} {
		edges[ir.I32] = append(edges[ir.I32], uint32(v), uint32(^v))
	}
	for _, v := range []float64{0, 1, 0.1, 3, 1 << 24, 1 << 31, math.SmallestNonzeroFloat32, 0x1p-126, math.MaxFloat32, math.Inf(1), math.NaN()} {
		edges[ir.F32] = append(edges[ir.F32], math.Float32bits(float32(v)), math.Float32bits(float32(-v)))
	}
	for _, param := range original.params {
		for _, limit := range param.Ints {
			edges[param.DType] = append(edges[param.DType], uint32(limit))
		}
	}
	for _, n := range slices.Concat(original.constants, candidate.constants) {
		for _, near := range []uint32{n.Bits, n.Bits - 1, n.Bits + 1} {
			if n.DType != ir.Bool && len(edges[n.DType]) < 256 && !slices.Contains(edges[n.DType], near) {
				edges[n.DType] = append(edges[n.DType], near)
			}
		}
	}
	return &paramSource{rand.New(rand.NewPCG(seed, 0)), original.params, edges}
}

// draw returns the params of one trial. Even trials count through the combinations of edge values.
func (s *paramSource) draw(trial int) map[int64][]uint32 {
	params := map[int64][]uint32{}
	combination := trial / 2
	for _, param := range s.params {
		words := make([]uint32, param.Shape.Size())
		edges := s.edges[param.DType]
		for i := range words {
			if trial%2 == 0 {
				words[i], combination = edges[combination%len(edges)], combination/len(edges)
			} else {
				words[i] = s.random(param.DType)
			}
			words[i] = within(param.Interval, words[i])
		}
		params[param.Slot] = words
	}
	return params
}

// within folds a value into a param's limits, and leaves one that is within them as it is.
func within(limits ir.Interval, bits uint32) uint32 {
	width := limits.Hi - limits.Lo + 1
	return uint32(limits.Lo + ((int64(int32(bits))-limits.Lo)%width+width)%width)
}

func (s *paramSource) random(dtype ir.DType) uint32 {
	switch kind := s.IntN(3); {
	case kind == 0 || dtype == ir.Bool:
		return s.edges[dtype][s.IntN(len(s.edges[dtype]))]
	case kind == 1:
		return s.Uint32()
	case dtype == ir.I32:
		return uint32(s.IntN(81) - 40)
	}
	return math.Float32bits(float32(s.NormFloat64()))
}
