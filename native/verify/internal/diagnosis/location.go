package diagnosis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native/verify/internal/compare"
)

// Location places a mismatch in the value that the program stores.
type Location struct {
	Value       string // its name, without the %
	Shape       []int
	Coordinates []int  // of the first wrong element
	Pattern     string // of all the wrong ones, such as "the last column", or ""
	Moved       string // where else the wrong value stands, or ""
}

// Lines returns what the location adds to a mismatch's own text, which may be nothing.
func (l *Location) Lines() (lines []string) {
	if l == nil {
		return nil
	}
	if len(l.Shape) > 1 {
		lines = append(lines, fmt.Sprintf("at: %%%s%s, whose shape is %v", l.Value, subscript(l.Coordinates), l.Shape))
	}
	if l.Pattern != "" {
		lines = append(lines, "wrong: "+l.Pattern)
	}
	if l.Moved != "" {
		lines = append(lines, "moved: "+l.Moved)
	}
	return lines
}

func subscript(coordinates []int) string {
	return strings.ReplaceAll(fmt.Sprint(coordinates), " ", ", ")
}

func coordinatesOf(index int, shape []int) []int {
	coordinates := make([]int, len(shape))
	for axis, extent := range slices.Backward(shape) {
		coordinates[axis], index = index%extent, index/extent
	}
	return coordinates
}

// Locate places the mismatch of a failure. An element of a faulty part can be right by luck, so the pattern takes in
// the kernel's other outcomes on ordinary inputs too.
func Locate(program *compiler.Program, mismatch *compare.Mismatch, failure Outcome, others []Outcome) *Location {
	buffers := program.Buffers()
	slot := slices.Index(buffers, mismatch.Buffer)
	l := new(Location)
	l.Value, l.Shape = program.Layout(mismatch.Buffer.Slot)
	l.Coordinates = coordinatesOf(mismatch.Index, l.Shape)

	wrong := make([]bool, mismatch.Buffer.Len)
	mark := func(t Outcome) {
		for i := range wrong {
			wrong[i] = wrong[i] || !compare.Same(compare.ValueAt(t.Got[slot], i), compare.ValueAt(t.Want[slot], i))
		}
	}
	mark(failure)
	l.Moved = moved(program, slot, mismatch, failure, wrong)
	own := slices.Clone(wrong)
	for _, t := range others {
		if t.Wrong && (t.isOrdinary() || t.Name == "all negative") {
			mark(t)
		}
	}
	if l.Pattern = pattern(wrong, l.Shape); l.Pattern != "" && !slices.Equal(own, wrong) {
		l.Pattern += ", on these or other inputs"
	}
	return l
}

// moved says where else the first wrong value stands, in the right output or in an input. Values coincide by chance,
// so most of a sample of the other wrong ones must stand in that buffer too.
func moved(program *compiler.Program, slot int, mismatch *compare.Mismatch, failure Outcome, wrong []bool) string {
	const sampled = 32
	isTelling := func(v compare.Value) bool { return v.Bits<<1 != 0 && !compare.IsNaN(v) && v.DType != compiler.Bool }
	if distance, isFloat := mismatch.ULPs(); !isTelling(mismatch.Got) || isFloat && distance <= compare.RoundingULPs {
		return ""
	}
	sample, seen := map[compare.Value]bool{}, 0
	for i, isWrong := range wrong {
		if got := compare.ValueAt(failure.Got[slot], i); isWrong && isTelling(got) {
			if seen%max(1, mismatch.Count/sampled) == 0 {
				sample[got] = true
			}
			seen++
		}
	}
	// find names the one element of data that has the value.
	find := func(value compare.Value, buffer compiler.Buffer, data compiler.Data) string {
		var places []int
		found := map[compare.Value]bool{}
		for i := range data.Len() {
			element := compare.ValueAt(data, i)
			if element == value {
				places = append(places, i)
			}
			if sample[element] {
				found[element] = true
			}
		}
		if len(places) != 1 || 10*len(found) < 9*len(sample) {
			return ""
		}
		name, shape := program.Layout(buffer.Slot)
		return "%" + name + subscript(coordinatesOf(places[0], shape))
	}
	var facts []string
	if place := find(mismatch.Got, mismatch.Buffer, failure.Want[slot]); place != "" {
		facts = append(facts, "belongs at "+place)
	}
	for i, buffer := range program.Buffers() {
		if !buffer.Read || buffer.DType != mismatch.Buffer.DType {
			continue
		}
		if source := find(mismatch.Got, buffer, failure.Data[i]); source != "" {
			fact := fmt.Sprintf("comes from %s of the input in slot %d", source, buffer.Slot)
			if right := find(mismatch.Want, buffer, failure.Data[i]); right != "" {
				fact += ", in place of " + right
			}
			facts = append(facts, fact)
			break
		}
	}
	if len(facts) == 0 {
		return ""
	}
	return "this value " + strings.Join(facts, ", and ")
}
