package diagnosis

import (
	"fmt"
	"slices"
	"strings"
)

// pattern describes the elements of a shape that are marked, or is "" if they are all or make no simple figure.
func pattern(marked []bool, shape []int) string {
	if !slices.Contains(marked, false) {
		return ""
	}
	unmarked := make([]bool, len(marked))
	for i := range marked {
		unmarked[i] = !marked[i]
	}
	if text, exact := block(marked, shape); exact {
		return text
	}
	if isDiagonal(unmarked, shape) {
		return "all but the diagonal"
	}
	if text, exact := block(marked, []int{len(marked)}); exact {
		return text
	}
	if text, exact := block(unmarked, shape); exact {
		return "all but " + text
	}
	// A few elements always lie within some block.
	const many = 8
	if text, _ := block(marked, shape); text != "" && len(indicesOf(marked)) >= many {
		return "some of " + text
	}
	return ""
}

func indicesOf(marked []bool) (indices []int) {
	for i, isMarked := range marked {
		if isMarked {
			indices = append(indices, i)
		}
	}
	return indices
}

func isDiagonal(marked []bool, shape []int) bool {
	if len(shape) != 2 || shape[0] != shape[1] || shape[0] < 3 {
		return false
	}
	for i, isMarked := range marked {
		if isMarked != (i/shape[1] == i%shape[1]) {
			return false
		}
	}
	return true
}

// block describes the least product of a set on each axis that holds the marked elements, and reports whether they fill it.
func block(marked []bool, shape []int) (text string, exact bool) {
	var parts []string
	indices, stride, volume := indicesOf(marked), len(marked), 1
	for axis, extent := range shape {
		stride /= extent
		along := make([]bool, extent)
		for _, index := range indices {
			along[index/stride%extent] = true
		}
		positions := indicesOf(along)
		if volume *= len(positions); len(positions) == extent {
			continue
		}
		noun, suffix := "position", fmt.Sprintf(" of axis %d", axis)
		switch {
		case len(shape) == 1:
			noun, suffix = "element", ""
		case axis == len(shape)-1:
			noun, suffix = "column", ""
		case axis == len(shape)-2:
			noun, suffix = "row", ""
		}
		part := describePositions(positions, extent, noun)
		if part == "" {
			return "", false
		}
		parts = append(parts, part+suffix)
	}
	return strings.Join(parts, ", in "), len(parts) > 0 && volume == len(indices)
}

// describePositions describes some but not all of the positions on an axis, or is "".
func describePositions(positions []int, extent int, noun string) string {
	first, last, count := positions[0], positions[len(positions)-1], len(positions)
	run := 1
	for run < count && positions[run] == first+run {
		run++
	}
	switch {
	case count == 1 && first == 0:
		return "the first " + noun
	case count == 1 && last == extent-1:
		return "the last " + noun
	case count == 1:
		return fmt.Sprintf("%s %d", noun, first)
	case run == count && last == extent-1:
		return fmt.Sprintf("%ss from %d on", noun, first)
	case run == count:
		return fmt.Sprintf("%ss %d to %d", noun, first, last)
	case count == 2 && first == 0 && last == extent-1:
		return fmt.Sprintf("the first and the last %s", noun)
	}
	period, repeated := positions[run]-first, []int(nil)
	for position := range extent {
		if offset := position%period - first; 0 <= offset && offset < run {
			repeated = append(repeated, position)
		}
	}
	const leastRepeats = 3
	switch {
	case !slices.Equal(positions, repeated) || count < leastRepeats*run:
		return ""
	case run == 1:
		return fmt.Sprintf("%s %d of every %d", noun, first, period)
	}
	return fmt.Sprintf("%ss %d to %d of every %d", noun, first, first+run-1, period)
}
