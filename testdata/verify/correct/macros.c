// program: transpose
#define EACH(i, n) for (int i = 0; i < (n); i++)

enum { ROWS = 6, COLUMNS = 8 };

void kernel(const float x[static ROWS * COLUMNS], float out[]) {
    EACH(row, ROWS) EACH(column, COLUMNS) out[column * ROWS + row] = x[row * COLUMNS + column];
}
