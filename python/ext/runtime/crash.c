// For the command line: saying so when MLIR crashes, as some of its verifiers
// and passes do on IR that they did not expect.

#include "runtime/runtime.h"

#include <signal.h>
#include <unistd.h>

static const struct {
  int number;
  const char *ending;
} crashes[] = {
    {SIGSEGV, " (SIGSEGV)\n"}, {SIGBUS, " (SIGBUS)\n"},
    {SIGABRT, " (SIGABRT)\n"}, {SIGILL, " (SIGILL)\n"},
    {SIGFPE, " (SIGFPE)\n"},   {SIGTRAP, " (SIGTRAP)\n"},
};

static MlirStringRef crash_message;

static void on_crash(int number) {
  // Other threads may crash too.
  static atomic_flag reported = ATOMIC_FLAG_INIT;
  while (atomic_flag_test_and_set(&reported))
    pause();
  size_t i = 0;
  while (crashes[i].number != number)
    i++;
  if (write(STDERR_FILENO, crash_message.data, crash_message.length) >= 0)
    (void)!write(STDERR_FILENO, crashes[i].ending, strlen(crashes[i].ending));
  _exit(1);
}

static PyObject *report_crashes(PyObject *Py_UNUSED(module),
                                PyObject *message) {
  if (!as_bytes(message, &crash_message))
    return NULL;
  Py_INCREF(message);
  // The crash may be an overflow of the ordinary stack.
  static char room[1 << 16];
  stack_t stack;
  if (!sigaltstack(NULL, &stack) && (stack.ss_flags & SS_DISABLE))
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
  const struct sigaction ours = {.sa_handler = on_crash,
                                 .sa_flags = SA_ONSTACK};
  for (size_t i = 0; i < COUNT_OF(crashes); i++) {
    // A sanitizer's handler, or Python's faulthandler, says more.
    struct sigaction before;
    if (!sigaction(crashes[i].number, NULL, &before) &&
        before.sa_handler == SIG_DFL)
      sigaction(crashes[i].number, &ours, NULL);
  }
  return Py_NewRef(Py_None);
}

bool crash_init(PyObject *module) {
  static PyMethodDef functions[] = {
      {"report_crashes", report_crashes, METH_O, NULL},
      {0},
  };
  return !PyModule_AddFunctions(module, functions);
}
