package verify

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/uirjit/uirjit/compiler"
)

// readsEverything reads two f32 buffers, an i32 and a divisor, and never reads slot 4.
const readsEverything = `
%a = buffer 600 dtype=f32 slot=0
%b = buffer 2 dtype=f32 slot=1 data=[5.0 6.0]
%n = buffer 4 dtype=i32 slot=2
%d = buffer 4 dtype=i32 slot=3 data=[-2 3 1 1]
%idle = buffer 1 dtype=f32 slot=4 data=9.0
%av = load %a
%a2 = add %av %av
%as = store %a %a2
%a_done = after %a %as
%bv = load %b
%b2 = add %bv %bv
%bs = store %b %b2
%b_done = after %b %bs
%nv = load %n
%dv = load %d
%q = div %nv %dv
%ns = store %n %q
%n_done = after %n %ns`

func setsByName(t *testing.T, program *compiler.Program, seed uint64) map[string][]compiler.Data {
	t.Helper()
	sets := map[string][]compiler.Data{}
	for set, err := range InputSets(program, seed) {
		if err != nil || sets[set.Name] != nil || (len(sets) == 0) != (set.Name == "declared") {
			t.Fatalf("set %d is %q: %v", len(sets), set.Name, err)
		}
		sets[set.Name] = set.Data
	}
	return sets
}

func TestInputSetsHoldWhatTheirNamesSay(t *testing.T) {
	sets := setsByName(t, parseSource(t, readsEverything), 1)
	const all, some = 602, -1
	isNaN := func(x float32) bool { return x != x }
	isInf := func(x float32) bool { return math.IsInf(float64(x), 0) }
	hasBits := func(bits uint32) func(float32) bool {
		return func(x float32) bool { return math.Float32bits(x) == bits }
	}
	for _, test := range []struct {
		set   string
		holds func(float32) bool
		count int
	}{
		{"random signed", func(x float32) bool { return -1 <= x && x < 1 }, all},
		{"random signed", func(x float32) bool { return x < 0 }, some},
		{"random positive", func(x float32) bool { return 0 <= x && x < 1 }, all},
		{"all negative", func(x float32) bool { return x < 0 }, all},
		{"zeros", hasBits(0), all},
		{"negative zeros", hasBits(signBit), all},
		{"mixed zeros", hasBits(0), some},
		{"mixed zeros", hasBits(signBit), some},
		{"subnormals", func(x float32) bool { return 0 < x && x < 0x1p-126 }, some},
		{"finite edges", func(x float32) bool { return isNaN(x) || isInf(x) }, 0},
		{"one NaN", isNaN, 1},
		{"one infinity", isInf, 1},
		{"all edges", isNaN, some},
		{"all edges", isInf, some},
	} {
		count := 0
		for _, x := range slices.Concat(sets[test.set][0].F32(), sets[test.set][1].F32()) {
			if test.holds(x) {
				count++
			}
		}
		if count != test.count && (test.count != some || count == 0 || count == all) {
			t.Errorf("%s: %d elements, want %d", test.set, count, test.count)
		}
	}
	if !slices.Contains(sets["negative zeros"][2].I32(), math.MinInt32) {
		t.Error("INT_MIN is not tried")
	}
}

func TestInputSetsRespectControlAndUnreadBuffers(t *testing.T) {
	program := parseSource(t, readsEverything)
	for seed := range uint64(5) {
		for name, data := range setsByName(t, program, seed) {
			if idle := data[4].F32()[0]; idle != 9 {
				t.Errorf("%s: a buffer that is not read became %v", name, idle)
			}
			divisors := data[3].I32()
			inRange := slices.Min(divisors) >= -2 && slices.Max(divisors) <= 3 && !slices.Contains(divisors, 0)
			if !inRange && name[:min(len(name), 8)] != "controls" {
				t.Errorf("%s: the divisors are %v", name, divisors)
			}
		}
	}
}

func TestInputSetsFollowTheSeed(t *testing.T) {
	program := parseSource(t, readsEverything)
	if first := setsByName(t, program, 7); !reflect.DeepEqual(first, setsByName(t, program, 7)) {
		t.Error("one seed gave two results")
	} else if reflect.DeepEqual(first["random signed"], setsByName(t, program, 8)["random signed"]) {
		t.Error("two seeds gave one result")
	}
}

func TestAProgramThatReadsNothingHasOneSet(t *testing.T) {
	if sets := setsByName(t, parseSource(t, "%b = buffer 3 dtype=f32 slot=0"), 1); len(sets) != 1 {
		t.Errorf("got %d sets", len(sets))
	}
}

func TestOnlyFilledInputsKeepDeclaredData(t *testing.T) {
	program := parseSource(t, readsEverything)
	filled, err := FilledInputs(program, Positive, 1)
	if err != nil || filled.Data[1].F32()[0] != 5 || slices.Min(filled.Data[0].F32()) <= 0 {
		t.Errorf("FilledInputs: %v, %v", filled.Data[1].F32(), err)
	}
	random, err := RandomInputs(program, Positive, 1)
	if err != nil || random.Data[1].F32()[0] >= 1 {
		t.Errorf("RandomInputs: %v, %v", random.Data[1].F32(), err)
	}
}
