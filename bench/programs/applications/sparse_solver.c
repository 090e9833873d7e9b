// A sparse matrix behind a struct of pointers, from malloc and with no
// `restrict`.
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  int rows, *start, *column;
  double *value;
} matrix;

static matrix *make_band(int rows) {
  matrix *m = malloc(sizeof *m);
  m->rows = rows;
  m->start = malloc((rows + 1) * sizeof *m->start);
  m->column = malloc(5 * rows * sizeof *m->column);
  m->value = malloc(5 * rows * sizeof *m->value);
  m->start[0] = 0;
  for (int r = 0; r < m->rows; r++) {
    m->start[r + 1] = m->start[r];
    for (int c = r - 2; c <= r + 2; c++)
      if (c >= 0 && c < m->rows) {
        m->column[m->start[r + 1]] = c;
        m->value[m->start[r + 1]++] = c == r ? 6 : -1;
      }
  }
  return m;
}

void multiply(const matrix *m, const double *x, double *y) {
  for (int r = 0; r < m->rows; r++) {
    y[r] = 0;
    for (int k = m->start[r]; k < m->start[r + 1]; k++)
      y[r] += m->value[k] * x[m->column[k]];
  }
}

double relax(const matrix *m, const double *b, double *x) {
  double *product = malloc(m->rows * sizeof *product), error = 0;
  multiply(m, x, product);
  for (int r = 0; r < m->rows; r++) {
    product[r] = b[r] - product[r];
    x[r] += product[r] / 8;
    error += product[r] * product[r];
  }
  free(product);
  return error;
}

int main(void) {
  matrix *m = make_band(400);
  double *b = malloc(m->rows * sizeof *b), *x = calloc(m->rows, sizeof *x),
         error = 0;
  for (int r = 0; r < m->rows; r++)
    b[r] = r % 9;
  for (int step = 0; step < 12; step++)
    error = relax(m, b, x);
  printf("%f %f\n", error, x[100]);
  free(b), free(x), free(m->start), free(m->column), free(m->value), free(m);
}
