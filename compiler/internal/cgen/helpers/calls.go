package helpers

// calls helpers run a table of calls. Each callee reads the rest of its row, and returns the next.
var calls = []helper{
	{"uir_run_calls", nil, `
static void uir_run_calls(const int64_t *row, int64_t rows, const uir_callee *callees, void **buffers, uir_host host) {
  for (; rows > 0; rows--) row = callees[*row](row + 1, buffers, &host);
}`},

	{"uir_array_at", nil, `
#define uir_array_at(cell, buffers, arena) (void *)(((cell)[0] < 0 ? arena : (char *)buffers[(cell)[0]]) + (cell)[1])`},

	{"uir_literal_at", nil, `
#define uir_literal_at(cell) (union { uint32_t bits; float value; }){*(cell)}.value`},
}
