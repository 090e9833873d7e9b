// Runs a program again and again for 20 ms, and prints the seconds of the
// fastest run. The program's own output is dropped.

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

void program(void);

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(void) {
  int output = dup(STDOUT_FILENO), nowhere = open("/dev/null", O_WRONLY);
  if (output < 0 || nowhere < 0 || dup2(nowhere, STDOUT_FILENO) < 0)
    return 1;
  double fastest = INFINITY, spent = 0;
  for (int runs = 0; runs < 3 || spent < 0.02; runs++) {
    double start = now();
    program();
    double taken = now() - start;
    fastest = fmin(fastest, taken);
    spent += taken;
  }
  return dprintf(output, "%.9f\n", fastest) < 0;
}
