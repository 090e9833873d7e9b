// Times one operation of an async runtime, and prints the seconds that it
// takes.
//
//   async_runtime LIBRARY tasks|values COUNT

#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static struct {
  void *(*create_token)(void);
  void *(*create_value)(int64_t size);
  void *(*create_group)(int64_t size);
  int64_t (*add_to_group)(void *token, void *group);
  void *(*storage)(void *value);
  void (*emplace_token)(void *token);
  void (*emplace_value)(void *value);
  void (*await_value)(void *value);
  void (*await_group)(void *group);
  void (*execute)(void *handle, void (*resume)(void *handle));
  void (*drop)(void *object, int64_t count);
} runtime;

static void bind_to(void *library, const char *name, void *field) {
  void *function = dlsym(library, name);
  if (!function) {
    (void)fprintf(stderr, "the library has no %s\n", name);
    exit(1);
  }
  memcpy(field, (const void *)&function, sizeof function);
}

static void bind_all(void *library) {
#define BIND(field, name)                                                      \
  bind_to(library, "mlirAsyncRuntime" name, (void *)&runtime.field)
  BIND(create_token, "CreateToken");
  BIND(create_value, "CreateValue");
  BIND(create_group, "CreateGroup");
  BIND(add_to_group, "AddTokenToGroup");
  BIND(storage, "GetValueStorage");
  BIND(emplace_token, "EmplaceToken");
  BIND(emplace_value, "EmplaceValue");
  BIND(await_value, "AwaitValue");
  BIND(await_group, "AwaitAllInGroup");
  BIND(execute, "Execute");
  BIND(drop, "DropRef");
}

static void run_tasks(int64_t count) {
  void *group = runtime.create_group(count);
  for (int64_t i = 0; i < count; i++) {
    void *token = runtime.create_token();
    runtime.execute(token, runtime.emplace_token);
    runtime.add_to_group(token, group);
    runtime.drop(token, 1);
  }
  runtime.await_group(group);
  runtime.drop(group, 1);
}

static void run_values(int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    void *value = runtime.create_value(sizeof i);
    *(int64_t *)runtime.storage(value) = i;
    runtime.emplace_value(value);
    runtime.await_value(value);
    runtime.drop(value, 1);
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
  int64_t count = argc == 4 ? strtoll(argv[3], NULL, 10) : 0;
  if (count <= 0) {
    (void)fputs("usage: async_runtime LIBRARY tasks|values COUNT\n", stderr);
    return 2;
  }
  void *library = dlopen(argv[1], RTLD_NOW);
  if (!library) {
    (void)fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  bind_all(library);
  // Starts the threads. Until a process has one, libc skips its atomics.
  run_tasks(1000);
  double start = now();
  (strcmp(argv[2], "tasks") == 0 ? run_tasks : run_values)(count);
  printf("%.6e\n", (now() - start) / (double)count);
  return 0;
}
