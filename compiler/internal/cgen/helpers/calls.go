package helpers

// calls helpers run a table of calls. Each callee reads its rows, and returns the next.
var calls = []helper{
	{"uir_run_calls", nil, `
static void uir_run_calls(const int64_t *row, const uir_callee *callees, void **buffers, uir_host host) {
  while (*row >= 0) row = callees[*row](row, buffers, &host);
}`},

	{"uir_array_at", nil, `
#define uir_array_at(cell, buffers, arena) (void *)(((cell)[0] < 0 ? arena : (char *)buffers[(cell)[0]]) + (cell)[1])`},

	{"uir_literal_at", nil, `
#define uir_literal_at(type, cell) (union { uint32_t bits; type value; }){*(cell)}.value`},
}
