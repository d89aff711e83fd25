//go:build linux || darwin

package native_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uirjit/uirjit/compiler"
	"github.com/uirjit/uirjit/native"
)

// part loads some elements of a buffer.
func (p *tensors) part(buffer tensor, offset any, shape ...int) tensor {
	return p.load(p.op([]int{volume(shape)}, "shrink %v %v shape=[%d]", buffer, offset, volume(shape)), shape...)
}

// storeAt returns the buffer with x stored from an offset on.
func (p *tensors) storeAt(buffer tensor, offset int, x tensor) tensor {
	view := p.op(nil, "shrink %v %d shape=[%d]", buffer, offset, volume(x.shape))
	return p.op(buffer.shape, "after %v %v", buffer, p.op(nil, "store %v %v", view, p.reshape(x, volume(x.shape))))
}

func (p *tensors) scaled(x tensor, by float64) tensor {
	return p.apply("mul", x, p.op(x.shape, "expand %.6f shape=%v", by, x.shape))
}

func (p *tensors) stack(items []tensor) tensor {
	return p.op(slices.Concat([]int{len(items)}, items[0].shape), "stack %s", strings.Trim(fmt.Sprint(items), "[]"))
}

// longPrograms repeat a step any number of times.
var longPrograms = map[string]func(p *tensors, steps int){
	"training, with a falling rate": func(p *tensors, steps int) {
		images, weights := p.buffer(steps*12*20), p.buffer(20*10)
		for step := range steps {
			x, w := p.part(images, step*12*20, 12, 20), p.load(weights, 20, 10)
			gradient := p.matmul(p.permute(x, 1, 0), p.softmax(p.matmul(x, w)))
			weights = p.store(weights, p.apply("sub", w, p.scaled(gradient, 0.5/float64(step+1))))
		}
	},
	"a recurrent net's gradient": func(p *tensors, steps int) {
		inputs, w, state := p.buffer(steps*4*16), p.input(16, 16), p.input(4, 16)
		for step := range steps {
			state = p.apply("sin", p.apply("add", p.matmul(state, w), p.part(inputs, step*4*16, 4, 16)))
		}
		p.output(p.op(w.shape, "gradient %v %v", p.reduce("add", state, 2), w))
	},
	"weights and biases in one buffer": func(p *tensors, steps int) {
		all, x := p.buffer(steps*(17*17+17)), p.input(1, 17)
		for step := range steps {
			x = p.apply("add", p.matmul(x, p.part(all, step*17*17, 17, 17)), p.part(all, steps*17*17+step*17, 1, 17))
		}
		p.output(x)
	},
	"scalars between the steps": func(p *tensors, steps int) {
		x := p.input(40)
		first := p.reduce("max", x, 1)
		for range steps {
			most := p.apply("add", p.reduce("max", x, 1), first)
			x = p.apply("sub", p.apply("stage", p.apply("sin", x)), p.op(x.shape, "expand %v shape=[40]", most))
		}
		p.output(x)
	},
	"each row from the one before": func(p *tensors, steps int) {
		const row = 4099 // so that most begin inside a cache line
		rows, copies := p.buffer((steps+1)*row), p.buffer(steps*row)
		for step := range steps {
			rows = p.storeAt(rows, (step+1)*row, p.scaled(p.part(rows, step*row, row), 0.75))
			copies = p.storeAt(copies, step*row, p.apply("sin", p.part(rows, (step+1)*row, row)))
		}
	},
	"columns": func(p *tensors, steps int) {
		var columns []tensor
		for range steps {
			columns = append(columns, p.input(50))
		}
		p.output(p.permute(p.stack(columns), 1, 0))
	},
	"gathered rows": func(p *tensors, steps int) {
		table, picks := p.input(30, 24), p.op(nil, "load %v", p.op(nil, "buffer %d dtype=i32 slot=0", steps))
		var rows []tensor
		for step := range steps {
			rows = append(rows, p.op([]int{24}, "index %v %v", table, p.op(nil, "index %v %d", picks, step)))
		}
		p.output(p.stack(rows))
	},
	"a stack of scalars": func(p *tensors, steps int) {
		x := p.input(7)
		var items []tensor
		for step := range steps {
			item := p.op(nil, "add %v %d.5", p.op(nil, "index %v %d", x, step*step%7), step)
			items = append(items, p.apply("mul", item, item))
		}
		p.output(p.stack(items))
	},
	"stores in a loop": func(p *tensors, steps int) {
		in, out, i := p.buffer(21), p.buffer(21*steps), p.op(nil, "range 21")
		x, version, store := p.op(nil, "load %v", p.op(nil, "shrink %v %v shape=[]", in, i)), out, tensor{}
		for step := range steps {
			cell := p.op(nil, "shrink %v %v shape=[]", version, p.op(nil, "add %v %d", i, 21*step))
			store = p.op(nil, "store %v %v", cell, p.op(nil, "mul %v %d.5", x, step))
			version = p.op(nil, "after %v %v", version, store)
		}
		p.op(nil, "after %v %v", out, p.op(nil, "end %v %v", store, i))
	},
	"loops in a loop": func(p *tensors, steps int) {
		rates, state, round := p.buffer(3), p.buffer(20*(steps+1)), p.op(nil, "range 3")
		cell := func(memory tensor, at any) tensor { return p.op(nil, "shrink %v %v shape=[]", memory, at) }
		rate, version, end := p.op(nil, "load %v", cell(rates, round)), state, tensor{}
		for step := range steps {
			i := p.op(nil, "range 20")
			x := p.op(nil, "load %v", cell(version, p.op(nil, "add %v %d", i, 20*step)))
			y := p.apply("add", p.apply("mul", x, rate), p.op(nil, "cast %v dtype=f32", round))
			end = p.op(nil, "end %v %v", p.op(nil, "store %v %v", cell(version, p.op(nil, "add %v %d", i, 20*step+20)), y), i)
			version = p.op(nil, "after %v %v", version, end)
		}
		p.op(nil, "after %v %v", state, p.op(nil, "end %v %v", end, round))
	},
	"a mask and a floor that move with the step": func(p *tensors, steps int) {
		x, w := p.input(4, 16), p.input(16, 16)
		lengths := p.op(x.shape, "cast %v dtype=i32", p.apply("mul", p.apply("sin", p.input(4, 16)), p.op(x.shape, "expand 60.0 shape=[4 16]")))
		for step := range steps {
			running := p.apply("cmplt", p.op(x.shape, "expand %d shape=[4 16]", step-30), lengths)
			next := p.apply("max", p.apply("sin", p.matmul(x, w)), p.op(x.shape, "expand %.3f shape=[4 16]", float64(-step)/100))
			x = p.apply("where", running, next, x)
		}
		p.output(x)
	},
	"a stack of every step's loss": func(p *tensors, steps int) {
		x, w := p.input(1, 16), p.input(16, 16)
		var losses []tensor
		for range steps {
			x = p.apply("sin", p.matmul(x, w))
			losses = append(losses, p.reduce("add", x, 2))
			x = p.apply("sub", x, p.op(x.shape, "expand %v shape=[1 16]", losses[len(losses)-1]))
		}
		p.output(p.stack(losses))
	},
	"an iteration on one array": func(p *tensors, steps int) {
		x := p.input(100)
		for range steps {
			x = p.apply("add", x, p.scaled(p.apply("sin", x), 0.25))
		}
		p.output(x)
	},
}

func longText(name string, steps int) string {
	p := &tensors{dtype: "f32"}
	longPrograms[name](p, steps)
	return p.String()
}

// codeLines counts the lines of tuned C that are statements, and so leaves out the rows of tables.
func codeLines(t *testing.T, program *compiler.Program) int {
	code, err := program.RenderTuned(compiler.Auto, compiler.Target{VectorBytes: 32, Threads: 2})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Count(code.Source, ";\n")
}

func TestMoreStepsTakeNoMoreCode(t *testing.T) {
	for name := range longPrograms {
		short, long := codeLines(t, parseText(t, longText(name, 256))), codeLines(t, parseText(t, longText(name, 768)))
		if long > short+short/4 {
			t.Errorf("%s: 256 steps take %d statements, and 768 take %d", name, short, long)
		}
	}
}

func TestLongProgramsKeepTheBits(t *testing.T) {
	t.Setenv("UIRJIT_CHECK_PASSES", "1")
	t.Setenv("UIRJIT_CPU_CACHES", "4096,8192,16384") // so that rows are worth streaming
	for name := range longPrograms {
		if name != "gathered rows" {
			t.Run(name, func(t *testing.T) { agree(t, parseText(t, longText(name, 70)), native.Options{Threads: 2}) })
		}
	}
}

func TestASharedFunctionReportsTheStatementThatFailed(t *testing.T) {
	program := parseText(t, longText("gathered rows", 70))
	kernel, err := native.Compile(t.Context(), program, native.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer kernel.Close()
	buffers, err := native.NewBuffers(program)
	if err != nil {
		t.Fatal(err)
	}
	defer buffers.Close()
	for _, bad := range [][]int{{0}, {41}, {69}, {3, 41, 68}} {
		picks := buffers.Data()[0].I32()
		clear(picks)
		for _, step := range bad {
			picks[step] = 30
		}
		got, _ := errors.AsType[*compiler.RuntimeError](kernel.Run(buffers))
		want, _ := errors.AsType[*compiler.RuntimeError](program.Interpret(t.Context(), buffers.Data(), compiler.InterpretOptions{}))
		if got == nil || want == nil || got.Line != want.Line {
			t.Errorf("with picks %v out of range, got %v, want %v", bad, got, want)
		}
	}
}

func TestExplainGivesARepeatedStepOnce(t *testing.T) {
	text, err := parseText(t, longText("training, with a falling rate", 50)).Explain(compiler.Target{Threads: 2}, compiler.Auto)
	if err != nil || strings.Count(text, "\n") > 70 || !strings.Contains(text, "(the first of 50 alike): outputs") {
		t.Errorf("got %v and\n%s", err, text)
	}
}

// layers is a net in which no two layers are alike. The last has an activation of choice.
func layers(activation string) string {
	p := &tensors{dtype: "f32"}
	x := p.input(48, 32)
	for layer := range 8 {
		x = p.apply("stage", p.matmul(x, p.input(x.shape[1], 48+16*layer)))
	}
	p.output(p.apply(activation, p.permute(x, 1, 0)))
	return p.String()
}

func TestAnEditRebuildsLittle(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("UIRJIT_CACHE", cache)
	build := func(text string) (cached, reports, units int) {
		ctx := native.WithProgress(t.Context(), func(built, of int) {
			if reports, units = reports+1, of; built != reports {
				t.Errorf("report %d says %d of %d", reports, built, of)
			}
		})
		kernel, err := native.Compile(ctx, parseText(t, text), native.Options{Threads: 4, VectorBytes: 16})
		if err != nil {
			t.Fatal(err)
		}
		defer kernel.Close()
		objects, _ := filepath.Glob(filepath.Join(cache, "objects", "*.o"))
		return len(objects), reports, units
	}
	first, reports, units := build(layers("recip"))
	if first < 4 || reports != first || units != first {
		t.Fatalf("%d units are cached, after %d reports of %d", first, reports, units)
	}
	if second, _, _ := build("# Names and comments may change too.\n" + strings.ReplaceAll(layers("neg"), "%v", "%w")); second != first+1 {
		t.Errorf("an edit of the last layer builds %d of %d units again", second-first, first)
	}
	if _, reports, _ := build(layers("recip")); reports != 0 {
		t.Errorf("a cached program builds %d units", reports)
	}
}

// BenchmarkFirstRun compiles each long program on an empty cache, and then one ten times as long.
func BenchmarkFirstRun(b *testing.B) {
	for name := range longPrograms {
		for _, steps := range []int{100, 1000} {
			b.Run(fmt.Sprintf("%s/%d", name, steps), func(b *testing.B) {
				text := []byte(longText(name, steps))
				for b.Loop() {
					b.Setenv("UIRJIT_CACHE", b.TempDir())
					program, err := compiler.Parse(b.Context(), "long.uir", text)
					if err != nil {
						b.Fatal(err)
					}
					kernel, err := native.Compile(b.Context(), program, native.Options{})
					if err != nil {
						b.Fatal(err)
					}
					kernel.Close()
				}
			})
		}
	}
}
