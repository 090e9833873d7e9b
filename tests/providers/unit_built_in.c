// A built-in description is compiled once in a process, when first needed. So
// each test here needs dialects that no earlier one has touched.

#include "facts.h"

#include "interfaces/types.h"
#include "mlir-c/Opfx/Arithmetic.h"
#include "providers/built_in.h"
#include "providers/declare/source.h"
#include "support/memory.h"

#include <pthread.h>

static struct fixture f;

/// Calls `attempt` with each allocation failing in turn, until none does.
static void fail_each_allocation(void (*attempt)(MlirModule), const char *ir) {
  fixture_open(&f, false);
  MlirModule module = parse_with_values(&f, ir);
  long nth = 0;
  do {
    fixture_clear_log(&f);
    mem_fail_nth(++nth);
    attempt(module);
  } while (!mem_failure_pending());
  mem_fail_nth(0);
  CHECK(nth > 3);
  mlirModuleDestroy(module);
  fixture_close(&f);
}

static void ask_about_sum(MlirModule module) {
  const char *said =
      facts(find_op(module, "arith.addi"), opfxArithmeticInterfaceGet());
  check_same("sum", said,
             mem_failure_pending() ? "{kind=2 a=o0 b=o1}" : "failed");
  CHECK_CONTAINS(f.log.data, mem_failure_pending() ? "" : "out of memory");
}

static void ask_about_token(MlirModule module) {
  MlirValue token = mlirOperationGetResult(find_op(module, "my.op"), 0);
  CHECK_EQ(traits_of_type(mlirValueGetType(token)), TYPE_TOKEN);
}

static void describe_without_override(MlirModule module) {
  CHECK(!declare_bytes(&f, ref("memref.get_global -> m : view m of .name")));
  CHECK_CONTAINS(f.log.data, mem_failure_pending() ? "native" : "memory");
}

static void a_lack_of_memory_promises_nothing(void) {
  fail_each_allocation(ask_about_sum, "arith.addi %i, %j : index");
  fail_each_allocation(ask_about_token, OP("", "", "() -> !async.token"));
  fail_each_allocation(describe_without_override, "");
}

enum { THREADS = 4 };
static pthread_barrier_t start;

/// The name on the first line about an op; empty if there is none.
static MlirStringRef first_op_in(const struct embedded_text *text) {
  for (MlirStringRef rest = {text->text, text->length}; rest.length;) {
    MlirStringRef line = source_take_line(&rest);
    const char *name = line.data + (*line.data == '"');
    if (line.length && !strncmp(name, text->name, strlen(text->name)) &&
        name[strlen(text->name)] == '.')
      return (MlirStringRef){name, strcspn(name, "\"( :")};
  }
  return ref("");
}

static void *look_up_all(void *found) {
  for (size_t i = 0; i < upstream_text_count; i++) {
    MlirStringRef name = first_op_in(&upstream_texts[i]);
    pthread_barrier_wait(&start);
    ((const struct entry **)found)[i] = built_in_entry(name);
  }
  return NULL;
}

static void every_text_compiles_once_for_all_threads(void) {
  static const struct entry *found[THREADS][MOST_UPSTREAM_TEXTS];
  pthread_t threads[THREADS];
  CHECK(upstream_text_count <= MOST_UPSTREAM_TEXTS);
  pthread_barrier_init(&start, NULL, THREADS);
  for (size_t k = 0; k < THREADS; k++)
    CHECK(!pthread_create(&threads[k], NULL, look_up_all, (void *)found[k]));
  for (size_t k = 0; k < THREADS; k++)
    pthread_join(threads[k], NULL);
  for (size_t i = 0; i < upstream_text_count; i++) {
    if (first_op_in(&upstream_texts[i]).length &&
        (!found[0][i] || !found[0][i]->name.data))
      check_failed(__FILE__, __LINE__, upstream_texts[i].name);
    for (size_t k = 1; k < THREADS; k++)
      CHECK(found[k][i] == found[0][i]);
  }
}

int main(void) {
  RUN(a_lack_of_memory_promises_nothing);
  RUN(every_text_compiles_once_for_all_threads);
  return 0;
}
