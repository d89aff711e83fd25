package diagnosis

import (
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	// Spaces end rows, and bars end planes.
	for picture, want := range map[string]string{
		"xxxx":                "",
		"x.xx...x.":           "",
		"....xxx":             "elements from 4 on",
		"xx..":                "elements 0 to 1",
		"x...x":               "the first and the last element",
		".x.x.x.x":            "element 1 of every 2",
		"..xx..xx..xx.":       "elements 2 to 3 of every 4",
		"..x ..x":             "the last column",
		"... xxx ...":         "row 1",
		"... .xx .xx":         "rows from 1 on, in columns from 1 on",
		"... .xx xxx":         "elements from 4 on",
		".xx x.x xx.":         "all but the diagonal",
		"xxxx x..x x..x xxxx": "all but rows 1 to 2, in columns 1 to 2",
		".. ..|xx xx":         "the last position of axis 0",
		".xx.x .x.xx .xxx.":   "some of columns from 1 on",
	} {
		planes := strings.Split(picture, "|")
		rows := strings.Fields(planes[0])
		shape := []int{len(planes), len(rows), len(rows[0])}
		for shape[0] == 1 {
			shape = shape[1:]
		}
		var marked []bool
		for _, c := range picture {
			if c == 'x' || c == '.' {
				marked = append(marked, c == 'x')
			}
		}
		if got := pattern(marked, shape); got != want {
			t.Errorf("%s: got %q, want %q", picture, got, want)
		}
	}
}
