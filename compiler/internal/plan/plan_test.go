package plan

import (
	"maps"
	"testing"

	"github.com/uirjit/uirjit/compiler/internal/check"
	"github.com/uirjit/uirjit/compiler/internal/edition"
)

const (
	input = `%xs = buffer 4096 dtype=f32 slot=0
		%ys = buffer 4096 dtype=f32 slot=1
		%x = load %xs
		`
	output = `
		%store = store %ys %y
		%done = after %ys %store`
	// broadcast repeats the 64 elements of %row along the rows of the output.
	broadcast = `
		%narrow = reshape %row shape=[1 64]
		%wide = expand %narrow shape=[64 64]
		%y = reshape %wide shape=[4096]` + output
)

func TestWhatEachPlanKeeps(t *testing.T) {
	type kept = map[string]Reason
	for name, c := range map[string]struct {
		text                      string
		fused, materialized, auto kept
	}{
		"a chain": {text: "%a = mul %x %x\n%y = add %a %x" + output, materialized: kept{"a": Computed}},
		"a stage": {"%a = mul %x %x\n%s = stage %a\n%y = add %s %x" + output, kept{"s": Staged}, kept{"s": Staged}, kept{"s": Staged}},
		"a broadcast reduce": {
			"%m = reshape %x shape=[64 64]\n%row = reduce %m op=add" + broadcast,
			kept{"row": RepeatedReduce}, kept{"row": Computed}, kept{"row": RepeatedReduce},
		},
		"a broadcast of costly values": {
			"%part = shrink %x 0 shape=[64]\n%row = sin %part" + broadcast,
			nil, kept{"row": Computed}, kept{"row": Cheaper},
		},
		"three windows of a value that reads one array twice": {
			text: `%square = mul %x %x
			%cube = mul %square %x
			%left = shrink %cube 0 shape=[4094]
			%middle = shrink %cube 1 shape=[4094]
			%right = shrink %cube 2 shape=[4094]
			%two = add %left %middle
			%three = add %two %right
			%y = pad %three pads=[1 1]` + output,
			materialized: kept{"square": Computed, "cube": Computed, "two": Computed, "three": Computed},
		},
		"a stack of strided windows": {
			text: `%pairs = reshape %x shape=[2048 2]
			%w0 = shrink %pairs 0 0 shape=[64 1]
			%w1 = shrink %pairs 0 1 shape=[64 1]
			%w2 = shrink %pairs 1 0 shape=[64 1]
			%w3 = shrink %pairs 1 1 shape=[64 1]
			%tail = shrink %x 4 shape=[127]
			%even = pad %tail pads=[0 1]
			%late = reshape %even shape=[64 2]
			%w4 = shrink %late 0 0 shape=[64 1]
			%taps = stack %w0 %w1 %w2 %w3 %w4
			%row = reduce %taps op=add` + broadcast,
			fused:        kept{"taps": WideStack, "row": RepeatedReduce},
			materialized: kept{"taps": WideStack, "row": Computed},
			auto:         kept{"row": RepeatedReduce},
		},
		"an update in place": {text: "%y = mul %x %x\n%store = store %xs %y\n%done = after %xs %store"},
		"a transpose in place": {
			`%m = reshape %x shape=[64 64]
			%t = permute %m order=[1 0]
			%y = reshape %t shape=[4096]
			%store = store %xs %y
			%done = after %xs %store`,
			kept{"x": Overwritten}, kept{"x": Overwritten}, kept{"x": Overwritten},
		},
	} {
		program, err := check.Check(t.Context(), edition.First, input+c.text)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		for plan, want := range map[Plan]kept{Fused: c.fused, Materialized: c.materialized, Auto: c.auto} {
			choices, got := New(program.Outputs(), plan, Cache{L2: 1 << 19, L3: 1 << 24}, false, nil), kept{}
			for n, reason := range choices.Kept {
				got[n.Name] = reason
			}
			if err := choices.Check(); err != nil || !maps.Equal(got, want) {
				t.Errorf("%s, plan %d: keeps %v, want %v (%v)", name, plan, got, want, err)
			}
		}
	}
}
