//go:build !portable

package verify

import (
	"fmt"
	"strings"
	"testing"
)

func TestProfilePointsAtTheSlowLoop(t *testing.T) {
	eachSpecimen(t, "slow", func(t *testing.T, s specimen) {
		checked, report, err := Profile(t.Context(), s.program, s.source, s.options)
		if err != nil || report == nil {
			t.Fatal(checked, err)
		}
		var reads []string
		for _, r := range report.Reads {
			reads = append(reads, fmt.Sprint(r.Mean))
		}
		if len(report.Changes) == 0 || strings.Join(reads, " ") != s.comments["reads"][0] {
			t.Fatalf("want a change, and the reads %s:\n%v", s.comments["reads"][0], report)
		}
		if first := report.Changes[0]; fmt.Sprint(first.Kind, " at ", first.Line) != s.comments["change"][0] || first.Share < 0.5 {
			t.Errorf("want the change %q, in most of the time:\n%v", s.comments["change"][0], report)
		}
		for _, text := range s.comments["says"] {
			if !strings.Contains(report.String(), text) {
				t.Errorf("the report does not say %q:\n%v", text, report)
			}
		}
	})
}
