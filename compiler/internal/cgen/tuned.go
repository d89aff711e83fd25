package cgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uirjit/uirjit/compiler/internal/cgen/helpers"
	"github.com/uirjit/uirjit/compiler/internal/loops"
)

// Tuned prints C with GCC and Clang vector extensions that defines uir_entry, for that many threads. It returns the C as
// one file, and again as units that can be compiled apart and linked. The last of those has uir_entry.
func Tuned(p *loops.Program, threads int) (whole string, units []string) {
	f := newFile("int64_t")
	f.tuned, f.threads, f.anonymous = true, threads, len(p.Functions) > maxNamedDefinitions
	main := f.newFunction(p)
	needed := map[*loops.Array]bool{}
	for _, a := range p.Captures.Arrays {
		needed[a] = true
	}
	var signature, arguments []string
	for i, buffer := range p.Buffers {
		if main.slots[buffer] = i; needed[buffer] {
			signature, arguments = append(signature, main.parameters(p.Buffers[i:i+1])...), append(arguments, fmt.Sprintf("buffers[%d]", i))
		}
	}
	if main.hasBufferTable = len(signature) == 0 && len(p.Functions) > 0; main.hasBufferTable {
		signature, arguments = []string{"void **buffers"}, []string{"buffers"}
	}
	main.block(p.Body)
	signature, arguments = append(signature, "uir_host host"), append(arguments, "(uir_host){arena, pool, &fault, 0}")
	main.finish(fmt.Sprintf(tunedEntry, strings.Join(signature, ", "), main.String(), strings.Join(arguments, ", ")))

	whole = helpers.Prelude + "\n" + f.whole()
	if units = f.units(); len(units) == 1 {
		units[0] = whole
	}
	return whole, units
}

const tunedEntry = `static void kernel(%s) {
%s}

int32_t uir_entry(void **buffers, char *arena, uir_pool pool) {
  int32_t fault = 0;
  kernel(%s);
  return fault;
}
`

func leadingCalls(body []loops.Stmt) (calls []*loops.Call) {
	for len(calls) < len(body) && loops.IsCall(body[len(calls)]) {
		calls = append(calls, body[len(calls)].(*loops.Call))
	}
	return calls
}

// calls prints a run of calls as a table, which costs the C compiler next to nothing. A row has the function's number,
// its fault base, a slot and a byte offset for each array, and the bits of each literal. Slot -1 is the arena, and
// function -1 ends the table.
func (fn *function) calls(run []*loops.Call) {
	var rows strings.Builder
	var names, passed []string
	functions, slots := loops.Numbering[*loops.Program]{}, loops.Numbering[*loops.Array]{}
	for _, call := range run {
		if functions[call.Function] == 0 {
			names = append(names, fn.refer(fn.callee(call.Function)))
		}
		fmt.Fprintf(&rows, "\n  %d, %d,", functions.Of(call.Function)-1, call.FaultBase)
		for _, span := range slices.Concat(call.Reads, call.Writes) {
			a, slot := span.Array, -1
			switch {
			case a.Home != loops.Caller:
			case fn.hasBufferTable:
				slot = fn.slots[a]
			default:
				// A restrict parameter's memory may only be reached through that parameter.
				if slot = slots.Of(a) - 1; slot == len(passed) {
					passed = append(passed, fn.arrays[a])
				}
			}
			fmt.Fprintf(&rows, " %d, %d,", slot, a.Offset+span.Index.Const*a.DType.Size())
		}
		for _, bits := range call.Literals {
			fmt.Fprintf(&rows, " %#x,", bits)
		}
	}
	buffers := "buffers"
	if !fn.hasBufferTable {
		buffers = "(void *[]){" + strings.Join(append(passed, "0"), ", ") + "}"
	}
	table := fn.refer(fn.define("calls", definition{text: fmt.Sprintf("static const int64_t %s[] = {%s\n  -1\n};\n", nameMark, rows.String())}))
	fn.line("%s;", fn.call("run_calls", table, "(const uir_callee[]){"+strings.Join(names, ", ")+"}", buffers, "host"))
}

// callee defines a function, and beside it the one that takes its arguments from a row of a table of calls.
func (f *file) callee(p *loops.Program) *definition {
	if f.functions[p] != nil {
		return f.functions[p]
	}
	fn := f.newFunction(p)
	parameters, width := fn.parameters(p.Buffers), 2
	var arguments []string
	for range p.Buffers {
		arguments, width = append(arguments, fn.call("array_at", fmt.Sprintf("row + %d", width), "buffers", "host.arena")), width+2
	}
	for _, literal := range p.Literals {
		fn.locals[literal] = fn.newName(literal.Name)
		ctype := fn.valueType(literal.DType, 1)
		parameters = append(parameters, ctype+" "+fn.locals[literal])
		arguments, width = append(arguments, fn.call("literal_at", ctype, fmt.Sprintf("row + %d", width))), width+1
	}
	fn.block(p.Body)
	const head = "UIR_LINKAGE const int64_t *" + nameMark + "(const int64_t *row, void **buffers, const uir_host *caller)"
	goesOn := "0"
	if p.Calls > 1 {
		goesOn = fmt.Sprintf("row[0] == row[-%d]", width) // so the items of a stack are one loop
	}
	text := fmt.Sprintf(calleeText, nameMark, strings.Join(append(parameters, "uir_host host"), ", "), fn.String(), head,
		strings.Join(append(arguments, "host"), ", "), width, goesOn)
	f.functions[p] = f.define("nest", definition{text: text, prototype: head, needs: fn.needs})
	return f.functions[p]
}

const calleeText = `static void %s_body(%s) {
%s}
%s {
  uir_host host = *caller;
  do {
    host.fault_base = caller->fault_base + row[1];
    %[1]s_body(%[5]s);
    row += %d;
  } while (%s);
  return row;
}
`
