package compiler

import (
	"os"
	"slices"
	"testing"
)

// Both uses of %d read x anyway, so beyond the caches its temporary is the only further traffic.
func TestAChoiceFollowsTheSize(t *testing.T) {
	text, err := os.ReadFile("../docs/examples/two_uses.uir")
	if err != nil {
		t.Fatal(err)
	}
	for n, want := range map[int]bool{1 << 10: true, 1 << 18: false, 1 << 24: false} {
		source, _ := filled(string(text), Sizes{"n": n})
		choices, err := mustParse(t, source).Choices(nil)
		if d := choices[len(choices)-1]; err != nil || d.Value != "d" || d.Materialized != want {
			t.Errorf("at %d: %+v, %v", n, d, err)
		}
	}
}

func TestEachChoiceCanGoTheOtherWay(t *testing.T) {
	p, err := Load(t.Context(), "../bench/workloads/softmax_1024.uir")
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range []*Target{nil, {}} {
		choices, err := p.Choices(target)
		i := slices.IndexFunc(choices, func(c Choice) bool { return c.Value == "e" })
		if err != nil || i < 0 || !choices[i].Materialized || choices[i].MaterializedCost >= choices[i].FusedCost || choices[i].Line != 12 {
			t.Fatalf("want %%e of line 12 to be cheaper materialized: %+v, %v", choices, err)
		}
		for _, choice := range choices {
			pinned := p.WithChoices(map[string]bool{choice.Value: !choice.Materialized})
			after, _ := pinned.Choices(target)
			if !slices.ContainsFunc(after, func(c Choice) bool { return c.Value == choice.Value && c.Materialized != choice.Materialized }) {
				t.Errorf("%%%s stays as it was: %+v", choice.Value, after)
			}
			if pinned.Digest() == p.Digest() {
				t.Errorf("%%%s: the cache would give the C of the other choice", choice.Value)
			}
			if mustRender(t, pinned, Fused, nil).Source != mustRender(t, p, Fused, nil).Source {
				t.Errorf("%%%s changes the baseline", choice.Value)
			}
		}
	}
}
