// An accumulator in memory, a scale behind a pointer, and bounds known only at
// run time.
#include <stdio.h>

void gemm(int n, const double *restrict alpha, const double *restrict a,
          const double *restrict b, double *restrict c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += *alpha * a[i * n + k] * b[k * n + j];
}

double a[1600], b[1600], c[1600];

int main(void) {
  double alpha = 1.5, sum = 0;
  for (int i = 0; i < 1600; i++)
    a[i] = i % 7, b[i] = i % 11;
  gemm(0, 0, 0, 0, 0);
  gemm(40, &alpha, a, b, c);
  gemm(3, &alpha, b, b, c);
  for (int i = 0; i < 1600; i++)
    sum += c[i];
  printf("%f\n", sum);
}
