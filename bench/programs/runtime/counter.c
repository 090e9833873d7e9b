// Counts the accesses of each function, and at exit writes the counts to the
// file that $COUNTS names.

#include <stdio.h>
#include <stdlib.h>

enum { MOST_FUNCTIONS = 1024 };
static long counts[MOST_FUNCTIONS];

void count_access(int function) {
  if (function >= MOST_FUNCTIONS)
    abort();
  counts[function]++;
}

__attribute__((destructor)) static void report(void) {
  const char *path = getenv("COUNTS");
  FILE *file = path ? fopen(path, "w") : NULL;
  if (!file)
    abort();
  for (int i = 0; i < MOST_FUNCTIONS; i++)
    fprintf(file, "%ld\n", counts[i]);
  if (fclose(file))
    abort();
}
