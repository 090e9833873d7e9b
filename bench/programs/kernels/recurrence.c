// Neighbouring elements: a[i] is not a[i + 1], but it is the next iteration's
// a[i - 1].
#include <stdio.h>

void smooth(int n, const double *restrict in, double *restrict out) {
  for (int i = 0; i + 1 < n; i += 2) {
    out[i] = in[i];
    out[i + 1] = in[i + 1];
    out[i] += 0.5 * out[i + 1];
    out[i + 1] -= 0.25 * out[i];
  }
}

void prefix_sum(int n, double *a) {
  for (int i = 1; i < n; i++)
    a[i] += a[i - 1];
}

void overlap(int n, double *a, const double *b) {
  for (int i = 0; i < n; i++)
    a[i] += b[0];
}

int main(void) {
  static double in[4000], out[4000];
  for (int i = 0; i < 4000; i++)
    in[i] = i % 13;
  for (int t = 0; t < 4; t++)
    smooth(4000, in, out), prefix_sum(4000, out);
  overlap(50, out, out + 20);
  printf("%f %f %f\n", out[3999], out[10], out[30]);
}
