// Prints the CPU seconds that declaring COUNT ops takes, in a fresh context.

#include "mlir-c/Opfx/Declare.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char *const forms[] = {
    "(a, b) -> r : pure",
    "(mem, idx...) -> v : load mem[idx], ignore .cache",
    "(p, mask?) when not .volatile : write p in heap",
    "(src, dst) -> t : read src, write dst, captures dst, sync device",
};

int main(int argc, char **argv) {
  enum { LONGEST_LINE = 128, FORMS = sizeof forms / sizeof *forms };
  size_t count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
  char *text = count ? calloc(count + 1, LONGEST_LINE) : NULL;
  if (!text) {
    (void)fputs("usage: bench_declare COUNT\n", stderr);
    return 2;
  }
  size_t length = (size_t)snprintf(text, LONGEST_LINE, "resource heap\n");
  // Distinct names, in no order, in ten dialects.
  for (size_t i = 0; i < count; i++)
    length +=
        (size_t)snprintf(text + length, LONGEST_LINE, "d%zu.op%x%s\n", i % 10,
                         (unsigned)i * 2654435761u, forms[i % FORMS]);

  MlirContext context = mlirContextCreate();
  clock_t start = clock();
  MlirLogicalResult result =
      opfxDeclare(context, mlirStringRefCreate(text, length),
                  mlirStringRefCreateFromCString("bench.opfx"));
  printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
  mlirContextDestroy(context);
  free(text);
  return mlirLogicalResultIsFailure(result);
}
